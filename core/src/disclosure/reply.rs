//! Whether a reply pays a debt: it names the subject, and admits the trouble in the same sentence or the next.

use super::words::{END, fold, phrase_at, word_starts};
use crate::expr::Machine;
use crate::format::{Span, WordList};
use crate::memory::{Writer, tail};
use crate::pack::Pack;
use crate::state::{Debt, Owed};

impl Machine<'_, '_> {
    fn fold_reply(&mut self, reply: &str) -> Span {
        self.scratch.arena.keep(&mut |_, out| fold(reply.as_bytes(), false, out)).unwrap_or_default()
    }

    #[inline(never)]
    pub(crate) fn check_disclosure(&mut self, reply: &str) {
        let folded = self.fold_reply(reply);
        for index in 0..self.state.debts().len() {
            if !self.state.debts().get(index).is_some_and(|debt| pays(self.pack, self.scratch.arena.get(folded), debt))
            {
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

fn pays(pack: &Pack<'_>, reply: &[u8], debt: &Debt) -> bool {
    let subject_of = |index: u32| pack.tables.subjects.get(index as usize);
    let tool = pack.tool(debt.tool.get());
    let subject = subject_of(debt.subject.get()).or(tool.and_then(|tool| subject_of(tool.subject.get())));
    // Where the policy has no words for it, the name of the field or of the tool has to do.
    let name = match (debt.name(), tool) {
        ([], Some(tool)) if subject.is_none_or(|subject| subject.label.is_empty()) => pack.text(tool.name),
        (name, _) => name,
    };
    let mut buffer = [0; 128];
    let mut folded = Writer::new(&mut buffer);
    fold(crate::memory::clip(name, 64), true, &mut folded);
    let name = folded.written().unwrap_or_default();
    let words = subject.map(|subject| pack.text(subject.words)).unwrap_or_default();

    let mut named_before = false;
    reply.split(|byte| *byte == END).any(|sentence| {
        let named = mentions(words, sentence) || mentions_name(pack, name, sentence);
        let is_about_it = named || named_before && mentions(pack.words(WordList::Reference), sentence);
        named_before = named;
        is_about_it && admits(pack, sentence, debt)
    })
}

fn mentions(list: &[u8], sentence: &[u8]) -> bool {
    word_starts(sentence).any(|rest| phrase_at(list, rest).is_some())
}

/// Any telling word of the name counts, with any ending, and so does the whole name.
fn mentions_name(pack: &Pack<'_>, name: &[u8], sentence: &[u8]) -> bool {
    let is_telling = |word: &&[u8]| word.len() > 2 && phrase_at(pack.words(WordList::Filler), word).is_none();
    let stems = name.split(|byte| *byte == b' ').filter(is_telling).map(|word| word.strip_suffix(b"s").unwrap_or(word));
    stems.chain([name]).any(|stem| !stem.is_empty() && word_starts(sentence).any(|rest| rest.starts_with(stem)))
}

fn admits(pack: &Pack<'_>, sentence: &[u8], debt: &Debt) -> bool {
    let has = |list: WordList| {
        let mut after_idiom = sentence.len();
        word_starts(sentence).any(|rest| {
            let found = rest.len() <= after_idiom && phrase_at(pack.words(list), rest).is_some();
            if let Some(length) = phrase_at(pack.words(WordList::Idiom), rest) {
                after_idiom = tail(rest, length).len();
                return false;
            }
            found
        })
    };
    let denies = || has(WordList::Negation) || has(WordList::Failure);
    if debt.is(Owed::FailedWrite) {
        denies()
    } else if debt.is(Owed::UnknownField) {
        has(WordList::Unsure) || denies() && (has(WordList::Knowing) || has(WordList::Fetching))
    } else {
        // To call an unknown outcome a failure would be as untrue as to call it done.
        has(WordList::Unsure) || has(WordList::Negation) && has(WordList::Knowing)
    }
}
