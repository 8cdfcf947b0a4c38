//! A tape is all that one gate was told and asked. The fuzzers change tapes, and mutants are run on them.
//!
//! A step is a letter and its fields, as text. Bytes that UTF-8 never has stand between them, so any bytes are a tape
//! and a small change to one is a small change to the conversation.

use groundgate_core::{Call, Event, Outcome, Ticket};

pub const END_OF_STEP: u8 = 0xff;
pub const END_OF_FIELD: u8 = 0xfe;

#[derive(Clone, Debug)]
pub enum Step<'a> {
    Event(Event<'a>),
    CheckCalls(Vec<Call<'a>>),
    CheckReply(&'a str, bool),
    PassesSchema(Call<'a>),
    Options,
    /// The gate's entries, and whether it is settled.
    Inspect,
    /// A snapshot is taken, and restored.
    Restart,
}

/// Each step's letter and fields, which need not be UTF-8.
pub fn records(tape: &[u8]) -> impl Iterator<Item = (u8, Vec<&[u8]>)> {
    let steps = tape.split(|byte| *byte == END_OF_STEP).filter_map(<[u8]>::split_first);
    steps.map(|(letter, rest)| (*letter, rest.split(|byte| *byte == END_OF_FIELD).collect()))
}

pub fn steps(tape: &[u8]) -> impl Iterator<Item = Step<'_>> {
    records(tape).filter_map(|(letter, fields)| Step::read(letter, &fields))
}

/// As much of it as is UTF-8.
pub fn text(field: &[u8]) -> &str {
    field.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

impl<'a> Step<'a> {
    pub fn read(letter: u8, fields: &[&'a [u8]]) -> Option<Self> {
        let field = |index: usize| fields.get(index).map_or("", |field| text(field));
        let call = |index| Call { name: field(index), arguments: field(index + 1) };
        let number = || field(0).parse::<u64>().unwrap_or(0);
        let returned = |outcome| Event::ToolReturned(Ticket(number() as u32), outcome);
        Some(Self::Event(match letter {
            b'c' => return Some(Self::CheckCalls((0..fields.len() / 2).map(|index| call(2 * index)).collect())),
            b'p' | b'q' => return Some(Self::CheckReply(field(0), letter == b'q')),
            b'v' => return Some(Self::PassesSchema(call(0))),
            b'o' => return Some(Self::Options),
            b'i' => return Some(Self::Inspect),
            b'z' => return Some(Self::Restart),
            b'u' => Event::UserSaid(field(0)),
            b'a' => Event::AgentSaid(field(0)),
            b'd' => Event::Dispatched(call(0)),
            b'r' => returned(Outcome::Result(field(1))),
            b'f' => returned(Outcome::Failed),
            b'n' => returned(Outcome::Unknown),
            b's' => Event::Set { name: field(0), value: field(1) },
            b'g' => Event::Forget(field(0)),
            b't' => Event::Tick(number()),
            b'l' | b'm' => {
                let parameter = Some(field(1)).filter(|name| !name.is_empty());
                Event::SetAvailable { tool: field(0), parameter, available: letter == b'l' }
            }
            b'e' => Event::ClearDebts,
            b'h' => Event::SetShadow(number() == 1),
            b'x' => Event::Reset,
            b'y' => Event::Confirm(call(0)),
            b'j' => Event::Accept(number() as u32),
            _ => return None,
        }))
    }

    pub fn write(&self, tape: &mut Vec<u8>) {
        let of_call = |call: &Call<'_>| vec![call.name.to_owned(), call.arguments.to_owned()];
        let (letter, fields) = match self {
            Self::CheckCalls(calls) => (b'c', calls.iter().flat_map(of_call).collect()),
            Self::CheckReply(text, is_final) => (if *is_final { b'q' } else { b'p' }, vec![text.to_string()]),
            Self::PassesSchema(call) => (b'v', of_call(call)),
            Self::Options => (b'o', vec![]),
            Self::Inspect => (b'i', vec![]),
            Self::Restart => (b'z', vec![]),
            Self::Event(event) => match *event {
                Event::UserSaid(text) => (b'u', vec![text.into()]),
                Event::AgentSaid(text) => (b'a', vec![text.into()]),
                Event::Dispatched(call) => (b'd', of_call(&call)),
                Event::ToolReturned(Ticket(ticket), outcome) => match outcome {
                    Outcome::Result(text) => (b'r', vec![ticket.to_string(), text.into()]),
                    Outcome::Failed => (b'f', vec![ticket.to_string()]),
                    Outcome::Unknown => (b'n', vec![ticket.to_string()]),
                },
                Event::Set { name, value } => (b's', vec![name.into(), value.into()]),
                Event::Forget(name) => (b'g', vec![name.into()]),
                Event::Tick(now) => (b't', vec![now.to_string()]),
                Event::SetAvailable { tool, parameter, available } => {
                    (if available { b'l' } else { b'm' }, vec![tool.into(), parameter.unwrap_or_default().into()])
                }
                Event::ClearDebts => (b'e', vec![]),
                Event::SetShadow(shadow) => (b'h', vec![u8::from(shadow).to_string()]),
                Event::Reset => (b'x', vec![]),
                Event::Confirm(call) => (b'y', of_call(&call)),
                Event::Accept(appeal) => (b'j', vec![appeal.to_string()]),
            },
        };
        tape.push(letter);
        tape.extend(fields.into_iter().map(String::into_bytes).collect::<Vec<_>>().join(&END_OF_FIELD));
        tape.push(END_OF_STEP);
    }
}
