//! Whether a reply pays a debt: it names the subject, and admits the trouble in that sentence or beside it.

use super::admission::{Admission, admission};
use super::words::{END, fold, mentions, phrase_at, word_starts};
use crate::expr::Machine;
use crate::format::{Span, Subject, WordList};
use crate::memory::{Writer, clip};
use crate::pack::Pack;
use crate::state::Debt;

impl Machine<'_, '_> {
    fn fold_reply(&mut self, reply: &str) -> Span {
        self.scratch.arena.keep(&mut |_, out| fold(reply.as_bytes(), false, out)).unwrap_or_default()
    }

    #[inline(never)]
    pub(crate) fn check_disclosure(&mut self, reply: &str) {
        let folded = self.fold_reply(reply);
        for index in 0..self.state.debts().len() {
            let (reply, debts) = (self.scratch.arena.get(folded), self.state.debts());
            if !debts.get(index).is_some_and(|debt| pays(self.pack, reply, debt)) {
                self.draft_debt(index);
                self.file();
            }
        }
    }

    #[inline(never)]
    pub(crate) fn pay_debts(&mut self, reply: &str) {
        let folded = self.fold_reply(reply);
        let (pack, folded) = (self.pack, self.scratch.arena.get(folded));
        self.state.retain_debts(&mut |debt| !pays(pack, folded, debt));
    }
}

fn subject_of<'p>(pack: &Pack<'p>, debt: &Debt) -> Option<&'p Subject> {
    let subject = |index: u32| pack.tables.subjects.get(index as usize);
    subject(debt.subject.get()).or_else(|| subject(pack.tool(debt.tool.get())?.subject.get()))
}

fn pays(pack: &Pack<'_>, reply: &[u8], debt: &Debt) -> bool {
    let subject = subject_of(pack, debt);
    // Where the policy has no words for it, the name of the field or of the tool has to do.
    let name = match (debt.name(), pack.tool(debt.tool.get())) {
        ([], Some(tool)) if subject.is_none_or(|subject| subject.label.is_empty()) => pack.text(tool.name),
        (name, _) => name,
    };
    let mut buffer = [0; 128];
    let mut folded = Writer::new(&mut buffer);
    fold(clip(name, 64), true, &mut folded);
    let name = folded.written().unwrap_or_default();
    let words = subject.map(|subject| pack.text(subject.words)).unwrap_or_default();
    let names = |rest: &[u8]| phrase_at(words, rest).is_some() || starts_with_name(pack, name, rest);
    let admits = |sentence: &[u8]| admission(pack, sentence, debt.kind(), &names);

    // "It isn't available" or "That didn't work" is about the sentence beside it, unless it has a subject of its own.
    let speaks_for_neighbour = |sentence: &[u8], follows: bool| {
        let needed = if follows && mentions(pack.words(WordList::Reference), sentence) {
            Admission::Denial
        } else {
            Admission::Plain
        };
        let is_about_another = || pack.tables.subjects.iter().any(|other| mentions(pack.text(other.words), sentence));
        admits(sentence) >= needed && !is_about_another()
    };
    let mut before: (&[u8], bool) = (&[], false);
    reply.split(|byte| *byte == END).any(|sentence| {
        let named = word_starts(sentence).any(names);
        match (core::mem::replace(&mut before, (sentence, named)), named) {
            (_, true) if admits(sentence) > Admission::None => true,
            ((earlier, false), true) => speaks_for_neighbour(earlier, false),
            ((_, true), false) => speaks_for_neighbour(sentence, true),
            _ => false,
        }
    })
}

/// Any telling word of the name counts, with any ending, and so does the whole name.
fn starts_with_name(pack: &Pack<'_>, name: &[u8], text: &[u8]) -> bool {
    let is_telling = |word: &[u8]| word.len() > 2 && phrase_at(pack.words(WordList::Filler), word).is_none();
    let mut words = name.split(|byte| *byte == b' ');
    !name.is_empty()
        && (text.starts_with(name)
            || words.any(|word| text.starts_with(word.strip_suffix(b"s").unwrap_or(word)) && is_telling(word)))
}
