//! From messages to the gate's events.

use groundgate_core::{Event, Gate, Outcome, Ticket};

use crate::{Error, HostEvent, Message};

/// A call that no result has been matched with yet.
struct Waiting {
    id: String,
    /// None if the call was held, so that its result is only feedback for the model.
    ticket: Option<Ticket>,
}

/// A gate, here or at the other end of a wire.
pub trait Receiver {
    /// As [`Gate::apply`].
    fn apply(&mut self, event: &Event<'_>) -> Result<Option<Ticket>, groundgate_core::Error>;
}

impl Receiver for Gate<'_> {
    fn apply(&mut self, event: &Event<'_>) -> Result<Option<Ticket>, groundgate_core::Error> {
        Gate::apply(self, event)
    }
}

/// Turns messages into events.
#[derive(Default)]
pub struct Chat {
    /// The latest batch first, each in its own order.
    waiting: Vec<Waiting>,
}

/// Calls whose results are this far overdue are no longer looked for.
const MAX_WAITING: usize = 1024;

impl Chat {
    /// Tells `gate` that a message is what really happened.
    pub fn observe(&mut self, message: &Message<'_>, gate: &mut impl Receiver) -> Result<(), Error> {
        let mut apply = |event| gate.apply(&event).map_err(Error::Doubtful);
        match message {
            Message::Instructions(_) => {}
            Message::User(text) => _ = apply(Event::UserSaid(text))?,
            Message::Calls { calls, held } => {
                self.waiting.retain(|waiting| waiting.ticket.is_some());
                self.waiting.truncate(MAX_WAITING);
                for (position, call) in calls.iter().enumerate() {
                    let ticket = if *held { None } else { apply(Event::Dispatched(call.call()))? };
                    self.waiting.insert(position, Waiting { id: call.id.to_string(), ticket });
                }
            }
            Message::Reply { text, heard, .. } => _ = apply(Event::AgentSaid(heard.as_ref().unwrap_or(text)))?,
            Message::Result { call_id, text, outcome } => {
                // Providers send empty and repeated ids, so the first call that fits is the one.
                let find = |id: &str| self.waiting.iter().position(|waiting| waiting.id == id);
                let index =
                    if call_id.is_empty() && !self.waiting.is_empty() { Some(0) } else { find(call_id).or(find("")) };
                let waiting = self.waiting.remove(index.ok_or_else(|| Error::NoSuchCall(call_id.to_string()))?);
                if let Some(ticket) = waiting.ticket {
                    apply(Event::ToolReturned(ticket, outcome.unwrap_or(Outcome::Result(text))))?;
                }
            }
            Message::Host(event) => host(event, gate)?,
        }
        Ok(())
    }
}

fn host(event: &HostEvent, gate: &mut impl Receiver) -> Result<(), Error> {
    let (name, event) = match event {
        HostEvent::Set { name, value } => (name.as_str(), Event::Set { name, value: &value.to_string() }),
        HostEvent::Forget { name } => (name.as_str(), Event::Forget(name)),
        HostEvent::Tick { ms } => {
            let now = ms
                .as_f64()
                .filter(|now| *now >= 0.0)
                .ok_or_else(|| Error::Unreadable("`ms` is below zero".to_owned()))?;
            ("tick", Event::Tick(now as u64))
        }
        HostEvent::SetAvailable { tool, parameter, available } => {
            (tool.as_str(), Event::SetAvailable { tool, parameter: parameter.as_deref(), available: *available })
        }
        HostEvent::ClearDebts => ("clear_debts", Event::ClearDebts),
        HostEvent::Reset => ("reset", Event::Reset),
    };
    gate.apply(&event).map(drop).map_err(|error| Error::Event(name.to_owned(), error))
}
