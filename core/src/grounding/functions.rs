//! What conditions can ask about the words of the conversation.

use crate::expr::{Machine, Value};
use crate::format::{Op, Spoken};
use crate::language::{Remark, Topics, flag, search};
use crate::state::{Answer, Past};

impl Machine<'_, '_> {
    #[inline(never)]
    pub(crate) fn is_spoken_of(&self, operand: u32) -> bool {
        let (how, topic) = Spoken::decode(operand);
        let (talk, scratch) = (&self.state.head.talk, &*self.scratch);
        let any = |test: fn(&Remark) -> bool| self.state.remarks().iter().any(|it| it.topics.has(topic) && test(it));
        let is_wished = |remark: &Remark| remark.affirms() && !remark.has(flag::PREFERRED | flag::SPENT);
        match how {
            Spoken::Mentioned => any(is_wished),
            Spoken::Declined => any(|remark| !remark.affirms() && !remark.has(flag::PREFERRED | flag::SPENT)),
            Spoken::Preferred => any(|remark| remark.has(flag::PREFERRED)),
            Spoken::InPlay => {
                let is_of_it = |call| self.tool_of(call).is_some_and(|tool| tool.writes == 1 && tool.subject == topic);
                any(is_wished) || self.written_in_this_turn(false).has(topic) || (0..self.calls.len()).any(is_of_it)
            }
            Spoken::AnswerHas => talk.answered[0].has(topic),
            Spoken::AnswerAffirms => talk.answered[1].has(topic),
            Spoken::AnswerDenies => talk.answered[2].has(topic),
            Spoken::Says => scratch.says.has(topic),
            Spoken::Denies => scratch.denies.has(topic),
            Spoken::Told => scratch.says.has(topic) || talk.told.has(topic) || talk.told_before.has(topic),
        }
    }

    /// [`Op::Heard`], [`Op::Picked`], [`Op::AgreedTo`] and [`Op::Described`].
    #[inline(never)]
    pub(crate) fn is_heard(&mut self, op: Op, value: Value) -> bool {
        if let (Op::Described, Value::Number(number)) = (op, value) {
            return number.hundredths().is_some_and(|it| search::has_number(self.pack, self.state.last_reply(), it));
        }
        let start = self.scratch.arena.top;
        let text = self.fold_value(value);
        let (pack, state, text) = (self.pack, &*self.state, self.scratch.arena.get(text));
        let is_heard = match op {
            Op::Heard => search::has_literal(pack, state.heard(), text),
            Op::AgreedTo if state.head.talk.answer == Answer::NoYes as u8 => false,
            Op::Described => {
                search::has_literal(pack, state.last_reply(), text) || search::has_literal(pack, state.answer(), text)
            }
            _ => {
                search::tally(pack, if op == Op::Picked { state.heard() } else { self.described() }, text, false).found
                    > 0
            }
        };
        self.scratch.arena.top = start;
        is_heard
    }

    /// The subjects of the writes that were dispatched in this turn, or only of those that have succeeded.
    #[inline(never)]
    pub(crate) fn written_in_this_turn(&self, must_succeed: bool) -> Topics {
        let mut subjects = Topics::default();
        // The history also keeps earlier writes that are unsettled. Those of a restored gate have no number.
        let is_new = |past: &Past| past.number == 0 || past.number > self.state.head.this_turn.calls_before;
        let counts = |past: &&Past| past.writes == 1 && if must_succeed { past.succeeded == 1 } else { is_new(past) };
        for past in self.state.history().iter().filter(counts) {
            self.pack.tool(past.tool.get()).into_iter().for_each(|tool| subjects.add(tool.subject.get()));
        }
        subjects
    }
}
