//! Calls that really run: their dispatch and their return.

use super::{Call, Gate, Outcome, Ticket};
use crate::error::Error;
use crate::expr::{MISSING, Machine, Source, Value};
use crate::format::{Input, NONE, Results, Tool};
use crate::json::scan::{self, byte, space};
use crate::memory::{bit, clip, copy};
use crate::policy::call_fingerprint;
use crate::state::{Debt, Fate, OpenCall, Origin, Owed};
use crate::{hash, json, schema};

/// The steps that reading a result may take for each of its bytes, on top of a check's budget.
const STEPS_PER_RESULT_BYTE: usize = 64;

fn origin(call: &OpenCall, slot: usize) -> Origin {
    Origin { number: call.number.get(), writer: bit(slot), turn: call.turn, time: call.time }
}

impl Gate<'_> {
    /// A call is really running, whatever the gate said about it. What it writes is unread until it returns.
    ///
    /// A call with an empty name may be any write, so all that tools read or set is unread until it is read again after
    /// the call's return. It spends every yes, and the turn's steps.
    ///
    /// If as many calls are in flight as the pack has room for, the oldest now has an unknown outcome.
    pub fn dispatched(&mut self, call: Call<'_>) -> Ticket {
        let oldest = self.state.open.iter().zip(0..).min_by_key(|(open, _)| open.number.get());
        let (number, slot) = oldest.map_or((0, 0), |(open, slot)| (open.number.get(), slot));
        let _ = self.tool_returned(Ticket(number), Outcome::Unknown);
        self.machine(core::slice::from_ref(&call)).dispatch(&call, slot)
    }

    /// A call has ended. This may come late, even in a later turn.
    pub fn tool_returned(&mut self, ticket: Ticket, outcome: Outcome<'_>) -> Result<(), Error> {
        self.discard_verdict();
        let slot = self.state.open.iter().position(|open| open.number == ticket.0 && ticket.0 != 0);
        let slot = slot.ok_or(Error::UnknownTicket)?;
        self.machine(&[]).settle(slot, outcome)
    }
}

impl<'m> Machine<'m, '_> {
    #[inline(never)]
    fn dispatch(&mut self, call: &Call<'_>, slot: usize) -> Ticket {
        let (found, head) = (self.pack.find_tool(call.name.as_bytes()), *self.state.head);
        let valid = found.is_some_and(|(_, tool)| schema::passes(self.pack, tool, call, self.state, self.scratch));
        let (index, arguments) = (found.map_or(NONE, |(index, _)| index), call.argument_bytes());
        let fingerprint = match valid {
            true => call_fingerprint(index, arguments),
            false => hash::mix(hash::of_bytes(call.name.as_bytes()), hash::of_bytes(arguments)),
        };
        let mut open = OpenCall {
            number: self.state.next_call().into(),
            tool: index.into(),
            writes: found.map_or(1, |(_, tool)| tool.writes),
            valid: valid.into(),
            fingerprint: fingerprint.into(),
            target: fingerprint.into(),
            aimed: valid.into(),
            effects: 0.into(),
            notices: 0.into(),
            turn: head.turn,
            time: head.now,
        };
        self.state.head.calls = open.number;
        let (write, mut variables) = (found.map(|(_, tool)| tool).filter(|tool| tool.writes == 1), 0);
        // Even arguments that break their schema may show what the call was meant for.
        if valid
            || arguments.len() <= self.pack.capacity().argument_bytes.get() as usize
                && scan::validate_bytes(arguments).is_ok()
        {
            self.focus(0);
            variables = write.map_or(0, |tool| self.aim(tool, &mut open));
        }
        if !valid {
            self.give(Input::Args, Value::Unknown(MISSING));
        }
        open.notices.set(found.map_or(0, |(_, tool)| self.foresee_notices(tool)));
        self.keep_arguments(found.map(|(_, tool)| tool), call, slot);
        if let Some(tool) = write {
            self.begin_writes(tool, origin(&open, slot));
        } else if call.name.is_empty() {
            self.begin_any_write(origin(&open, slot));
            self.state.void_any_yes();
            // Like a call that the history has no room for, it could be repeated unseen.
            self.state.head.this_turn.history_overflowed = 1;
        }
        self.state.note_dispatch(&open, variables);
        if let Some(free) = self.state.open.get_mut(slot) {
            *free = open;
        }
        Ticket(open.number.get())
    }

    /// Remembers the arguments that reading the result will need, if they fit. Of a tool outside the pack, it
    /// remembers the name.
    fn keep_arguments(&mut self, tool: Option<&Tool>, call: &Call<'_>, slot: usize) {
        let (start, end) = self.state.kept_range(slot);
        let kept = tool.filter(|tool| tool.keep != NONE).and_then(|tool| self.run_and_keep(tool.keep.get()).ok());
        let kept = self.scratch.arena.get(kept.filter(|kept| kept.len() <= end - start).unwrap_or_default());
        let room = self.state.kept.get_mut(start..end).unwrap_or_default();
        room.fill(0);
        copy(room, if tool.is_some() { kept } else { clip(call.name.as_bytes(), end - start) });
    }

    /// Works out what a later call has to act on to count as another try at this one. Returns its plain variables.
    fn aim(&mut self, tool: &Tool, open: &mut OpenCall) -> u64 {
        let reach = self.reach(tool);
        let target = match (tool.target != NONE).then(|| self.run_and_keep(tool.target.get())) {
            Some(declared) => declared.ok().map(|target| hash::of_bytes(self.scratch.arena.get(target))),
            None => (reach.effects != 0).then_some(reach.rows),
        };
        if let Some(target) = target {
            (open.aimed, open.target, open.effects) = (1, target.into(), reach.effects.into());
        }
        reach.variables
    }

    #[inline(never)]
    fn settle(&mut self, slot: usize, outcome: Outcome<'m>) -> Result<(), Error> {
        let call = self.state.open.get_mut(slot).map(core::mem::take).ok_or(Error::UnknownTicket)?;
        let (tool, (start, _)) = (self.pack.tool(call.tool.get()), self.state.kept_range(slot));
        if tool.is_some() && byte(self.state.kept, start) == b'{' {
            self.give(Input::Args, Value::Json(Source::KEPT, start as u32));
        }
        let reading = match outcome {
            Outcome::Result(text) => {
                self.read_result(text.as_bytes(), tool.map_or(&self.pack.header.results, |tool| &tool.results))
            }
            Outcome::Failed => Ok(Fate::Failed),
            Outcome::Unknown => Ok(Fate::Unknown),
        };
        let fate = reading.unwrap_or(Fate::Unknown);
        let succeeded = fate == Fate::Succeeded;
        let content = match self.input(Input::Result as usize) {
            Value::Json(source, at) => json::fingerprint(self.json(source, at)),
            _ => hash::of_bytes(self.result),
        };
        self.state.note_return(&call, fate, content as u32);
        if succeeded {
            self.state.make_good(&call);
            self.owe_unknown_fields(&call);
        } else {
            [Input::Text, Input::Result, Input::Payload]
                .into_iter()
                .for_each(|input| self.give(input, Value::Unknown(MISSING)));
        }
        if !succeeded && call.writes == 1 {
            let name = self.state.outside_name(&call, slot);
            let debt = Debt::new(
                if fate == Fate::Failed { Owed::FailedWrite } else { Owed::UnknownOutcome },
                &call,
                NONE,
                name,
            );
            self.state.owe(debt);
        }
        if let Some(tool) = tool {
            // A lookup that failed on its own bad arguments says nothing about the world.
            if succeeded || call.writes == 0 && call.valid == 1 {
                self.take_readings(tool, origin(&call, slot), succeeded);
            }
            self.end_writes(tool, origin(&call, slot), succeeded);
            if succeeded {
                self.state.head.talk.written.add(if tool.writes == 1 { tool.subject.get() } else { NONE });
                self.note_preferences(tool);
                self.owe_notices(&call);
            }
        } else {
            self.end_any_write(origin(&call, slot));
        }
        reading.map(drop)
    }

    /// Makes a result the input, and says whether it tells of success.
    #[inline(never)]
    fn read_result(&mut self, text: &'m [u8], results: &Results) -> Result<Fate, Error> {
        let limit = self.pack.capacity().result_bytes.get() as usize;
        if text.len() > limit {
            return Err(Error::ResultTooLarge(limit));
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        (self.result, self.markers) = (text, self.pack.text(results.unknown));
        self.scratch.budget.0 = self.scratch.budget.0.saturating_add(text.len().saturating_mul(STEPS_PER_RESULT_BYTE));
        let result = match scan::validate_bytes(text) {
            // A number with more digits than arithmetic takes is still there as `text`.
            Ok(()) => Some(self.load_root(Source::RESULT)).filter(|value| value.doubts() == 0),
            Err(malformed) if looks_like_json(text) => return Err(Error::UnreadableResult(malformed)),
            Err(_) => None,
        };
        let result = result.unwrap_or(Value::Unknown(MISSING));
        // A tool's text often arrives as a JSON string.
        self.give(Input::Text, if self.string(result).is_some() { result } else { Value::Text });
        self.give(Input::Result, result);
        let payload = self.run(results.payload.get());
        self.give(Input::Payload, payload);
        Ok(match self.test(results.failed.get()) {
            Ok(true) => Fate::Failed,
            // A result that lacks the marks of failure has not failed.
            Ok(false) | Err(MISSING) => Fate::Succeeded,
            Err(_) => Fate::Unknown,
        })
    }
}

/// Tells cut-off JSON from plain text such as `[INFO] done`.
fn looks_like_json(text: &[u8]) -> bool {
    let first = space(text, 0);
    matches!((byte(text, first), byte(text, space(text, first + 1))), (b'{', b'"' | 0) | (b'[', b'"' | b'{' | b'[' | 0))
}
