//! Where a clause ends, and what its number means.

use super::fold::{COMMA, END};
use super::lexicon::Word;
use super::remark::{Remark, flag, marks};
use super::search::has_word;
use crate::json::scan::byte;
use crate::memory::{between, tail};
use crate::pack::Pack;

const HALF: i32 = 50;
const TEN: i32 = 1000;

/// Each word that may be an echo costs a search of the whole reply. An answer that is longer than this is no bare yes.
const ECHO_BYTES: usize = 256;

/// The number of a clause, and the marks of the words around it. Units are passed over.
#[derive(Default)]
struct Number {
    /// The last part of a number that is still being spelled out, or 0.
    part: i32,
    has_unit_before: bool,
    has_unit_after: bool,
    before: u64,
    /// Whether a strange word stands before the "to", and so is what the number is for.
    is_for_stranger: bool,
    /// Nothing until a word has followed.
    after: Option<u64>,
}

/// Reads the clause at `at` and moves past it. Words that `known` has are not strange.
#[inline(never)]
pub(super) fn read(pack: &Pack<'_>, text: &[u8], at: &mut usize, known: &[u8]) -> Remark {
    let (mut clause, mut number, settings) = (Remark::default(), Number::default(), &pack.header.language.settings);
    let (mut last, mut second_last, mut is_empty, mut follows_unit, mut has_model) = (0, 0, true, false, false);
    if *at == 0 || byte(text, *at - 1) == END {
        clause.mark(flag::FIRST);
    } else if byte(text, *at) == COMMA {
        clause.mark(flag::COMMA);
        *at += 2;
    }
    while !matches!(byte(text, *at), 0 | COMMA) {
        let mut word = Word::at(pack, tail(text, *at), last & flag::DIGITS != 0 && !follows_unit);
        let end = *at + word.length.max(1);
        if word.marks & (flag::STRANGE | marks!(Verb)) != 0 && word.marks & marks!(Yes) == 0 && !known.is_empty() {
            let is_echo = end <= ECHO_BYTES && has_word(known, between(text, *at, end), 0).is_some();
            // "Cancel it" is no objection to "Shall I cancel it?"
            word.marks &= !(flag::STRANGE | if is_echo { marks!(Hedge) } else { 0 });
            word.marks |= if !is_echo {
                flag::STRANGE
            } else if word.marks != 0 {
                flag::ECHO
            } else {
                0
            };
        }
        let (is_number, is_unit) = (word.marks & flag::NUMBER != 0, word.marks & marks!(Unit) != 0);
        let goes_on = is_number && number.takes(&word, byte(text, at.wrapping_sub(1)) != b' ');
        if !is_empty && !goes_on && starts_clause(&clause, &word, pack) {
            break;
        }
        if goes_on {
            let scaled = word.marks & flag::SCALE != 0 && number.part < word.number;
            let (dropped, part) =
                if scaled { (number.part, number.part.saturating_mul(word.number / 100)) } else { (0, word.number) };
            clause.number.set((clause.number.get() - dropped).saturating_add(part));
            number.part = part;
        } else if is_number {
            // "Halfway" is its own "to".
            let before = last | word.marks & marks!(Target);
            let is_for_stranger =
                matches!(second_last, flag::STRANGE | flag::ELSEWHERE) && last & marks!(Target | By) != 0;
            number = Number {
                part: word.number,
                has_unit_before: follows_unit,
                before,
                is_for_stranger,
                ..Number::default()
            };
            clause.number.set(word.number);
            clause.mark(if clause.has(marks!(State)) { flag::REPORTED } else { 0 });
        } else {
            number.part = 0;
        }
        if clause.has(flag::NUMBER) || is_number {
            number.has_unit_after |= is_unit && number.after.is_none();
            number.after = number.after.or((!is_unit && !is_number).then_some(word.marks));
        }
        if word.has_topics {
            if clause.has_value() && word.topics.meets(settings) && !clause.topics.meets(settings) {
                clause.mark(flag::VALUE_FIRST);
            }
            // In "all windows to match the rear one", and in "blue instead of red", the last term is not wanted.
            clause.topics.add_all(&if has_model { word.topics.within(settings) } else { word.topics });
        }
        clause.mark(word.marks);
        if word.marks & marks!(Same | Target | Origin) != 0 {
            has_model = word.marks & marks!(Origin) != 0
                || clause.has(marks!(Same)) && clause.topics != clause.topics.within(settings);
        }
        if !is_unit || is_number {
            (second_last, last) = (last, word.marks);
        }
        (is_empty, follows_unit) = (false, is_unit && !is_number);
        *at = end + usize::from(byte(text, end) <= b' ');
        if byte(text, end) == END {
            break;
        }
    }
    if *at >= text.len() || byte(text, *at - 1) == END {
        clause.mark(flag::LAST);
    }
    number.settle(&mut clause, pack);
    clause
}

/// Speech recognisers leave out punctuation, so a second value or subject starts a clause as well.
fn starts_clause(clause: &Remark, word: &Word, pack: &Pack<'_>) -> bool {
    let settings = &pack.header.language.settings;
    let has_subject = || clause.topics.meets(settings);
    let is_new_subject = || word.topics.meets(settings) && !word.topics.within(settings).meets(&clause.topics);
    word.marks & marks!(Joiner | Or | Contrast | Aside | Negation) != 0
        || clause.has(flag::NUMBER)
            && (word.marks & (flag::NUMBER | marks!(Target)) != 0 || word.marks & marks!(Verb) != 0 && has_subject())
        || word.has_topics
            && word.marks & marks!(Unit) == 0
            && !clause.has(marks!(Same))
            && clause.has(flag::NUMBER | marks!(Zero | Most | Least | On))
            && has_subject()
            && is_new_subject()
}

impl Number {
    /// Whether the word is a further part of it: "twenty two", "two hundred", "and a half".
    fn takes(&self, word: &Word, is_joined: bool) -> bool {
        let is_smaller = self.part % TEN == 0 && word.number < self.part;
        let is_scale = word.marks & flag::SCALE != 0 && self.part < 100 * TEN;
        self.part > 0 && word.marks & flag::DIGITS == 0 && (is_joined || is_smaller || is_scale || word.number == HALF)
    }

    /// Drops a number that counts something else, and tells an amount from a value.
    fn settle(&self, clause: &mut Remark, pack: &Pack<'_>) {
        let (after, has_subject) = (self.after.unwrap_or(0), clause.topics.meets(&pack.header.language.settings));
        let is_led = self.before & marks!(Target | By) != 0 || self.has_unit_before;
        if self.before & marks!(Origin) != 0
            || after & marks!(Measure) != 0
            || !is_led && !self.has_unit_after && after == flag::STRANGE
            || self.is_for_stranger && !has_subject
        {
            clause.unmark(flag::NUMBER);
        } else if self.before & marks!(By) != 0 {
            clause.mark(flag::AMOUNT);
        }
        // From here on the mark says that the number is a value, whatever direction its clause has.
        clause.unmark(marks!(Target) | flag::SCALE | flag::DIGITS);
        if is_led && !clause.has(flag::AMOUNT) {
            clause.mark(marks!(Target));
        }
    }
}
