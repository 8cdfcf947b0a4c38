//! Whether what was said speaks for a value, against it, or neither.

use crate::expr::{Machine, Source, Value};
use crate::format::{Ground, Meaning, Span, Tool};
use crate::language::{Remark, Topics, flag, marks, search};

pub(crate) struct Heard {
    /// Nothing if nobody has said anything of the kind.
    pub(crate) verdict: Option<bool>,
    /// The state that might yet ground it.
    pub(crate) doubts: u32,
}

/// The meanings of an argument's choices, and the value that a call has.
pub(super) struct Pick<'p> {
    meanings: &'p [Meaning],
    /// Equal values have one place in the pack.
    own: Option<Span>,
}

impl Pick<'_> {
    /// Nothing if the topics name none of the choices. "Rear windows" outweighs "windows".
    #[inline(never)]
    pub(super) fn is_named(&self, topics: &Topics) -> Option<bool> {
        let (mut best, mut is_own) = (0, false);
        for meaning in self.meanings.iter().filter(|meaning| topics.has(meaning.first())) {
            let fit = meaning.fit(topics);
            if fit > best || fit == best && !is_own {
                (best, is_own) = (fit, Some(meaning.value) == self.own);
            }
        }
        (best > 0).then_some(is_own)
    }
}

impl<'a> Machine<'_, 'a> {
    /// With `just_now`, only the user's last words and the reply that they agreed to count.
    #[inline(never)]
    pub(crate) fn hear(&mut self, tool: &Tool, ground: &Ground, value: Value, just_now: bool) -> Heard {
        let start = self.scratch.arena.top;
        let heard = if !ground.choices.is_empty() {
            let pick = self.pick(ground, value);
            let verdict =
                self.weigh(tool, ground, just_now, &mut |remark| Some((pick.is_named(&remark.topics)?, true)));
            Heard { verdict, doubts: 0 }
        } else if let Value::Number(number) = value {
            self.hear_number(tool, ground, number, just_now)
        } else {
            let text = self.fold_value(value);
            let text = self.scratch.arena.get(text);
            let is_there = !just_now && value.doubts() == 0 && search::has_literal(self.pack, self.state.heard(), text);
            Heard { verdict: is_there.then_some(true), doubts: 0 }
        };
        self.scratch.arena.top = start;
        heard
    }

    pub(super) fn pick(&mut self, ground: &Ground, value: Value) -> Pick<'a> {
        let (meanings, mut last) = (ground.choices.of(self.pack.tables.meanings), Span::default());
        let own = meanings.iter().map(|meaning| meaning.value).find(|text| {
            core::mem::replace(&mut last, *text) != *text && {
                let choice = self.load(Source::PACK, text.start());
                self.equal(choice, value) == Ok(true)
            }
        });
        Pick { meanings, own }
    }

    /// The verdict of the weightiest remarks about the tool's subject. `judge` says whether one speaks for the value,
    /// and whether it is about this very call and not, say, about another seat.
    #[inline(never)]
    pub(super) fn weigh(
        &self,
        tool: &Tool,
        ground: &Ground,
        just_now: bool,
        judge: &mut dyn FnMut(&Remark) -> Option<(bool, bool)>,
    ) -> Option<bool> {
        let (mut best, mut verdict, settings) = (0, None, &self.pack.header.language.settings);
        for remark in self.state.remarks() {
            let is_about =
                ground.anywhere == 1 || remark.topics.has(tool.subject.get()) || !remark.topics.meets(settings);
            let is_left_out = just_now && (remark.age > 0 || remark.has(flag::PREFERRED))
                || remark.has(flag::PREFERRED | flag::SPENT) && self.state.has_lost_words();
            let counts = is_about && !is_left_out;
            let Some((is_named, is_apt)) = counts.then(|| judge(remark)).flatten() else { continue };
            // To rule out one value, or to say how things are, is no wish against any other.
            let is_stopped = remark.has(marks!(Zero)) && ground.looks_first == 1 && !ground.choices.is_empty();
            let is_ruled_out = is_named && (remark.has(marks!(Negation)) || is_stopped);
            if !is_ruled_out && (!remark.affirms() || is_stopped || !is_named && remark.has(marks!(State))) {
                continue;
            }
            let is_for = is_named && !is_ruled_out;
            // The user outweighs an offer, later words earlier ones, and a preference what has been acted on already.
            let standing = if remark.has(flag::SPENT) {
                1
            } else if remark.has(flag::PREFERRED) {
                2
            } else {
                3
            };
            let weight = u32::from_be_bytes([
                standing,
                is_apt.into(),
                !remark.age,
                if remark.has(flag::AGREED) { 0 } else { 1 + u8::from(is_ruled_out) },
            ]);
            if weight > best || weight == best && is_for {
                (best, verdict) = (weight, Some(is_for).filter(|is_for| *is_for || standing > 1));
            }
        }
        verdict
    }
}
