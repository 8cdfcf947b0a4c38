//! Whether a reply pays a debt: it names the subject, and admits the trouble in that sentence or beside it.

use super::sentence::{self, Admission, Reading, Topic};
use crate::expr::Machine;
use crate::format::{Class, NONE, Span, WordList};
use crate::language::{END, fold, phrases_at};
use crate::memory::{Writer, clip};
use crate::pack::Pack;
use crate::state::Debt;

impl Machine<'_, '_> {
    /// `reply` is folded.
    #[inline(never)]
    pub(crate) fn check_disclosure(&mut self, reply: Span) {
        for index in 0..self.state.debts().len() {
            let is_paid = match self.notice(index) {
                Some(rule) => self.gives_notice(rule, index),
                None => self.is_paid(reply, index),
            };
            if !is_paid && !self.draft_debt(index) {
                self.file();
            }
        }
    }

    #[inline(never)]
    pub(crate) fn pay_debts(&mut self, reply: Span) {
        for index in (0..self.state.debts().len()).rev() {
            if self.notice(index).is_none() && self.is_paid(reply, index) || self.draft_debt(index) {
                self.state.drop_debt(index);
            }
        }
    }

    fn is_paid(&self, reply: Span, debt: usize) -> bool {
        self.state.debts().get(debt).is_some_and(|debt| pays(self.pack, self.scratch.arena.get(reply), debt))
    }
}

fn pays(pack: &Pack<'_>, reply: &[u8], debt: &Debt) -> bool {
    let tool = pack.tool(debt.tool.get());
    let subject = tool.filter(|_| debt.subject == NONE).map_or(debt.subject, |tool| tool.subject).get();
    let is_declared = pack.tables.subjects.get(subject as usize).is_some_and(|subject| !subject.label.is_empty());
    // Where the policy has no words for it, the name of the field or of the tool has to do.
    let name = match (debt.name(), tool) {
        ([], Some(tool)) if !is_declared => pack.text(tool.name),
        (name, _) => name,
    };
    let mut buffer = [0; 128];
    let mut folded = Writer::new(&mut buffer);
    fold(clip(name, 64), true, &mut folded);
    let name = folded.written().unwrap_or_default();
    let topic =
        Topic { owed: debt.kind(), subject, is_name: &|text| !name.is_empty() && starts_with_name(pack, name, text) };

    let mut before = Reading::default();
    reply.split(|byte| *byte == END).any(|sentence| {
        let this = sentence::read(pack, sentence, &topic);
        let before = core::mem::replace(&mut before, this);
        // "That didn't work" or "It isn't available" is about the sentence beside it, unless it has a subject of its own.
        let needed = if this.points_back { Admission::Denial } else { Admission::Plain };
        this.names_it
            && (this.admission > Admission::None || before.admission == Admission::Plain && !before.names_a_subject)
            || before.names_it && this.admission >= needed && !this.names_a_subject
    })
}

/// Any telling word of the name counts, with any ending, and so does the whole name.
fn starts_with_name(pack: &Pack<'_>, name: &[u8], text: &[u8]) -> bool {
    let is_telling = |word: &[u8]| {
        let mut is_filler = false;
        phrases_at(pack, word, &mut |class, _| is_filler |= class == Class::List(WordList::Filler as u8));
        word.len() > 2 && !is_filler
    };
    let mut words = name.split(|byte| *byte == b' ').filter(|word| word.first() == text.first());
    words.any(|word| {
        text.starts_with(name) || text.starts_with(word.strip_suffix(b"s").unwrap_or(word)) && is_telling(word)
    })
}
