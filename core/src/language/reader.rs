//! Joins clauses that belong together, and gives each what it takes over from those before it.

use super::clause;
use super::fold::END;
use super::remark::{Remark, Topics, flag, marks};
use crate::memory::tail;
use crate::pack::Pack;

/// It borrows no text, so that findings can be filed between one remark and the next.
#[derive(Default)]
pub(crate) struct Reader {
    at: usize,
    ahead: Option<Remark>,
    /// Where the clause ahead starts.
    next: usize,
    /// Where the sentence of the last remark starts.
    pub(crate) sentence: usize,
    /// The marks that last to the end of the sentence.
    mood: u64,
    /// The settings that were named last.
    pub(crate) context: Topics,
}

impl Reader {
    #[inline(never)]
    pub(crate) fn about(context: Topics) -> Self {
        Self { context, ..Self::default() }
    }

    /// The next remark of folded `text`. Words that `known` has are not strange.
    #[inline(never)]
    pub(crate) fn next(&mut self, pack: &Pack<'_>, text: &[u8], known: &[u8]) -> Option<Remark> {
        let (settings, start, mut remark) = (&pack.header.language.settings, self.next, None::<Remark>);
        loop {
            if self.ahead.is_none() && self.at < text.len() {
                self.next = self.at;
                self.ahead = Some(clause::read(pack, text, &mut self.at, known));
            }
            match (&mut remark, &self.ahead) {
                (None, Some(first)) => remark = Some(*first),
                (Some(remark), Some(next)) if belong_together(remark, next, settings) => {
                    remark.topics.add_all(&next.topics);
                    remark.number = if remark.has(flag::NUMBER) { remark.number } else { next.number };
                    remark.mark(next.marks());
                }
                _ => break,
            }
            self.ahead = None;
        }
        let mut remark = remark?;
        if remark.has(flag::FIRST) {
            let is_question = tail(text, start).iter().find(|byte| matches!(**byte, END | b'?')) == Some(&b'?');
            (self.sentence, self.mood) = (start, if is_question { marks!(Request) } else { 0 });
        } else if remark.has(marks!(Contrast | State | Negation | Offer | Promise | Done)) {
            self.mood &= marks!(Request | Which);
        }
        remark.mark(self.mood);
        self.mood = remark.marks() & marks!(Request | Which | Offer | Promise | Done);
        if remark.has(marks!(Up | Down | More | Less)) && !remark.has(marks!(Target)) {
            remark.mark(flag::AMOUNT);
        }
        if remark.topics.meets(settings) {
            // "Match it to the seat" is about both.
            if remark.has(marks!(Same)) && remark.has(marks!(Reference)) {
                remark.topics.add_all(&self.context);
            }
            self.context = remark.topics.within(settings);
        } else {
            remark.topics.add_all(&self.context);
            remark.mark(flag::INHERITED);
        }
        Some(remark)
    }
}

fn belong_together(first: &Remark, next: &Remark, settings: &Topics) -> bool {
    let is_set_off = next.has(flag::COMMA | marks!(Joiner));
    if next.has(flag::FIRST | marks!(Or | Contrast | Aside)) || first.has(flag::NUMBER) && next.has(flag::NUMBER) {
        return false;
    }
    if next.has(marks!(Negation)) {
        // A denial with nothing of its own is about what came before it.
        return !is_set_off && next.topics.is_empty() && !next.has_value();
    }
    let stands_alone =
        marks!(Verb | Acted | State | Offer | Promise | Consent | Which | Inquiry | Done | Finished | Hedge);
    if next.has(stands_alone) || first.has(marks!(Negation | Aside | Yes | Okay)) && next.has(flag::COMMA) {
        return false;
    }
    let is_joined = next.has(marks!(Joiner)) && !next.has(flag::COMMA);
    match (first.topics.meets(settings), next.topics.meets(settings)) {
        // "The window, halfway", and "the driver and the passenger to 22".
        (_, false) => !(next.has(marks!(Joiner)) && first.has_value() && next.has_value()),
        // "Level 3, for the fan".
        (false, true) => first.has(flag::NUMBER) && !next.has_value(),
        _ if !is_joined || first.has(marks!(State)) => false,
        // "Close the window and the roof", but not "the seat to 2 and the fan".
        _ if first.has_value() => first.has(flag::VALUE_FIRST) && !next.has_value(),
        // "The seat and the wheel to 2", but not "turn on the fan and the seat to 2".
        _ => !(first.has(marks!(On)) && next.has_value()),
    }
}
