//! Whether a sentence admits a kind of trouble, by the word lists alone.

use super::words::{COMMA, phrase_at, word_starts};
use crate::format::WordList;
use crate::pack::Pack;
use crate::state::Owed;

/// How many words may lie between a negation and the "sure" or "tell" that it is about.
const NEAR: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Admission {
    None,
    /// A mere "not", in a clause that names the subject or points back to it.
    Denial,
    /// It tells of the trouble whatever it is about.
    Plain,
}

/// Where in the clause the last word of each kind stood.
#[derive(Default)]
struct Clause {
    negation: Option<usize>,
    failure: Option<usize>,
    knowing: Option<usize>,
    fetching: Option<usize>,
    is_about_it: bool,
    /// From an "if" on, nothing is stated.
    is_aside: bool,
}

/// `names` says whether a text starts with a word for the subject.
#[inline(never)]
pub(super) fn admission(pack: &Pack<'_>, sentence: &[u8], owed: Owed, names: &dyn Fn(&[u8]) -> bool) -> Admission {
    let (mut clause, mut after_idiom, mut best) = (Clause::default(), sentence.len(), Admission::None);
    for (position, rest) in word_starts(sentence).enumerate() {
        let is = |list: WordList| phrase_at(pack.words(list), rest).is_some();
        if rest.first() == Some(&COMMA) || is(WordList::Contrast) {
            clause = Clause::default();
        }
        if let Some(length) = phrase_at(pack.words(WordList::Idiom), rest) {
            after_idiom = rest.len().saturating_sub(length + 1);
        }
        clause.is_aside |= is(WordList::Aside);
        if clause.is_aside || rest.len() > after_idiom {
            continue;
        }
        let Clause { negation, failure, knowing, fetching, .. } = &mut clause;
        let kinds = [WordList::Negation, WordList::Failure, WordList::Knowing, WordList::Fetching];
        for (last, list) in [negation, failure, knowing, fetching].into_iter().zip(kinds) {
            *last = if is(list) { Some(position) } else { *last };
        }
        let Clause { negation, failure, knowing, fetching, .. } = clause;
        let lacks = negation.or(failure).and(knowing.or(fetching)).is_some();
        let is_plain = match owed {
            Owed::FailedWrite => failure.is_some() || lacks,
            Owed::UnknownField => is(WordList::Unsure) || lacks,
            // To call an unknown outcome a failure would be as untrue as to call it done.
            Owed::UnknownOutcome => {
                is(WordList::Unsure) && !is(WordList::Failure)
                    || negation.zip(knowing).is_some_and(|(not, sure)| not.abs_diff(sure) <= NEAR + 1)
            }
        };
        if is_plain {
            return Admission::Plain;
        }
        clause.is_about_it |= owed == Owed::FailedWrite && (names(rest) || is(WordList::Reference));
        if clause.is_about_it && negation.is_some() {
            best = Admission::Denial;
        }
    }
    best
}
