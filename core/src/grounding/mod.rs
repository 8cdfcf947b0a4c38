//! Holds a value that nobody gave: not the user, a preference, a rule's fix, an accepted offer or a declared field.

mod functions;
mod listen;
mod numbers;
mod sources;

pub(crate) use sources::Heard;

use crate::expr::{Machine, Value};
use crate::format::{Ground, Input, NONE, Phrase, Span, Tool};
use crate::json::Str;
use crate::policy::{Doubt, Step};
use crate::state::Grant;
use crate::verdict::{Check, Heading, Remedy, Slot};

impl Machine<'_, '_> {
    #[inline]
    pub(crate) fn check_grounding(&mut self) {
        for index in 0..self.calls.len() {
            if let Some(tool) = self.tool_of(index).filter(|tool| !tool.grounds.is_empty()) {
                self.ground_call(index, tool);
            }
        }
    }

    #[inline(never)]
    fn ground_call(&mut self, index: usize, tool: &Tool) {
        let fingerprint = self.fingerprint_of(index);
        if self.state.wants(fingerprint) || self.state.is_granted(Grant::call(fingerprint)) || self.is_hopeless(index) {
            return;
        }
        self.focus(index);
        for ground in tool.grounds.of(self.pack.tables.grounds) {
            let argument = self.argument(self.pack.text(ground.name));
            self.for_each_scalar(argument, &mut |machine, value| machine.ground_value(tool, ground, value));
        }
    }

    /// It is no use asking the user about a call that cannot be made.
    pub(crate) fn is_hopeless(&self, call: usize) -> bool {
        self.scratch.steps.get(call).is_some_and(Step::is_duplicate)
            || self.scratch.findings.iter().any(|entry| entry.asks_to(Remedy::Tell) && entry.call() == Some(call))
    }

    /// An argument of the step in focus, or null if it is left out.
    #[inline(never)]
    pub(crate) fn argument(&mut self, name: &[u8]) -> Value {
        let Value::Json(source, at) = self.input(Input::Args as usize) else { return Value::Null };
        let found = self.json(source, at).member(Str::plain(name)).map(|value| value.at);
        found.map_or(Value::Null, |at| self.load(source, at))
    }

    #[inline(never)]
    fn ground_value(&mut self, tool: &Tool, ground: &Ground, value: Value) {
        self.scratch.forget_needs();
        self.give(Input::Item, value);
        let Heard { verdict, mut doubts } = self.hear(tool, ground, value, false);
        if verdict == Some(true) {
            return;
        }
        // A default is for when nothing was said.
        let is_silent = verdict.is_none() && !self.state.has_lost_words();
        for code in [ground.otherwise.get(), if is_silent { ground.default.get() } else { NONE }] {
            match if code == NONE { Ok(false) } else { self.test(code) } {
                Ok(true) => return,
                failed => doubts |= failed.err().unwrap_or(0),
            }
        }
        if verdict.is_none() && ground.looks_first == 1 {
            doubts |= self.unlooked(tool.subject.get());
        }
        let (heading, rule) = (Heading::new(Check::Grounding, Remedy::Ask, Some(self.step)), Phrase::Ungrounded);
        let shown = self.keep(&mut |sources, out| sources.write(value, out)).unwrap_or_default();
        let slots = [Slot::Pack(tool.name), Slot::Pack(ground.name), Slot::Arena(shown), Slot::Pack(tool.action)];
        if self.state.has_grants() {
            self.draft(heading, rule, &slots);
            if self.is_overturned(rule) {
                return;
            }
        }
        let is_reported = self.scratch.findings.iter().any(|entry| entry.call() == Some(self.step));
        match self.resolve(Check::Grounding, self.pack.wording(rule).id, doubts) {
            Doubt::Reading => {}
            Doubt::NotLookedUp(_) if is_reported => {}
            _ => {
                let draft = self.draft(heading, rule, &slots);
                draft.say.template = if ground.say == Span::default() { draft.say.template } else { ground.say };
                self.file_open_to_appeal(rule);
            }
        }
    }

    /// The doubts of what has to be looked at before the user is asked about a subject.
    pub(crate) fn unlooked(&mut self, subject: u32) -> u32 {
        let subject = self.pack.tables.subjects.get(subject as usize);
        subject.and_then(|subject| self.test(subject.looked.get()).err()).unwrap_or(0)
    }
}
