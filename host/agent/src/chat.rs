//! The gate's events and checks, over messages.

use groundgate_core::{Call, Gate, Outcome, Ticket, Verdict};

use crate::{Error, HostEvent, Message, ToolCall};

/// A call that no result has been matched with yet.
struct Waiting {
    id: String,
    /// None if the call was held, so that its result is only feedback for the model.
    ticket: Option<Ticket>,
}

/// A gate that takes messages.
pub struct Chat<'a> {
    /// For the events that are no messages.
    pub gate: Gate<'a>,
    /// The latest batch first, each in its own order.
    waiting: Vec<Waiting>,
}

/// Calls whose results are this far overdue are no longer looked for.
const MAX_WAITING: usize = 1024;

impl<'a> Chat<'a> {
    /// Wraps a gate that has no calls in flight.
    pub fn new(gate: Gate<'a>) -> Self {
        Self { gate, waiting: Vec::new() }
    }

    /// The verdict on an assistant's message. Other messages have none.
    pub fn check(&mut self, message: &Message<'_>) -> Option<Verdict<'_>> {
        match message {
            Message::Calls { calls, .. } => {
                Some(self.gate.check_calls(&calls.iter().map(ToolCall::call).collect::<Vec<Call<'_>>>()))
            }
            Message::Reply { text, is_final, .. } => Some(self.gate.check_reply(text, *is_final)),
            _ => None,
        }
    }

    /// Takes a message as what really happened.
    pub fn observe(&mut self, message: &Message<'_>) -> Result<(), Error> {
        match message {
            Message::Instructions(_) => {}
            Message::User(text) => self.gate.user_said(text),
            Message::Calls { calls, held } => {
                self.waiting.retain(|waiting| waiting.ticket.is_some());
                self.waiting.truncate(MAX_WAITING);
                let dispatch = |call: &ToolCall<'_>| Waiting {
                    id: call.id.to_string(),
                    ticket: (!held).then(|| self.gate.dispatched(call.call())),
                };
                self.waiting.splice(..0, calls.iter().map(dispatch));
            }
            Message::Reply { text, heard, .. } => {
                self.gate.agent_said(heard.as_ref().unwrap_or(text)).map_err(Error::Doubtful)?
            }
            Message::Result { call_id, text, outcome } => {
                // Providers send empty and repeated ids, so the first call that fits is the one.
                let find = |id: &str| self.waiting.iter().position(|waiting| waiting.id == id);
                let index =
                    if call_id.is_empty() && !self.waiting.is_empty() { Some(0) } else { find(call_id).or(find("")) };
                let waiting = self.waiting.remove(index.ok_or_else(|| Error::NoSuchCall(call_id.to_string()))?);
                if let Some(ticket) = waiting.ticket {
                    self.gate
                        .tool_returned(ticket, outcome.unwrap_or(Outcome::Result(text)))
                        .map_err(Error::Doubtful)?;
                }
            }
            Message::Host(event) => self.host(event)?,
        }
        Ok(())
    }

    fn host(&mut self, event: &HostEvent) -> Result<(), Error> {
        let (name, result) = match event {
            HostEvent::Set { name, value } => (name.as_str(), self.gate.set(name, &value.to_string())),
            HostEvent::Forget { name } => (name.as_str(), self.gate.forget(name)),
            HostEvent::Tick { ms } => {
                let now = ms
                    .as_f64()
                    .filter(|now| *now >= 0.0)
                    .ok_or_else(|| Error::Unreadable("`ms` is below zero".to_owned()))?;
                ("tick", self.gate.tick(now as u64))
            }
            HostEvent::SetAvailable { tool, parameter, available } => {
                (tool.as_str(), self.gate.set_available(tool, parameter.as_deref(), *available))
            }
            HostEvent::ClearDebts => {
                self.gate.clear_debts();
                return Ok(());
            }
            HostEvent::Reset => {
                self.gate.reset();
                return Ok(());
            }
        };
        result.map_err(|error| Error::Event(name.to_owned(), error))
    }
}
