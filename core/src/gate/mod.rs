//! The gate: one conversation, its checks and its events.

mod calls;
mod checks;
mod event;
mod host;
mod inspect;
mod options;
mod status;

pub use event::Event;
pub use inspect::StateEntry;
pub use options::{Readiness, ToolOption};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::expr::Machine;
use crate::memory::Writer;
use crate::pack::Pack;
use crate::scratch::Scratch;
use crate::state::{Fate, State};

/// A tool call, as the model wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call<'a> {
    /// The tool's name.
    pub name: &'a str,
    /// JSON text. Blank text means `{}`.
    pub arguments: &'a str,
}

impl<'a> Call<'a> {
    #[inline]
    pub(crate) fn argument_bytes(&self) -> &'a [u8] {
        let bytes = self.arguments.as_bytes();
        if crate::json::scan::space(bytes, 0) == bytes.len() { b"{}" } else { bytes }
    }
}

/// Names a call from its dispatch to its return. No ticket is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[must_use = "the gate needs it when the tool returns"]
pub struct Ticket(pub u32);

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome<'a> {
    /// The tool answered with this JSON or plain text. The policy says which answers mean failure.
    Result(&'a str),
    /// The tool failed, and changed nothing that can be counted on.
    Failed,
    /// Nobody knows whether it took effect, as after a timeout.
    Unknown,
}

/// One conversation, in memory that the caller owns.
///
/// A turn goes like this:
///
/// 1. [`user_said`](Self::user_said).
/// 2. [`check_calls`](Self::check_calls) for each batch that the model proposes. If it allows, then for each call
///    [`dispatched`](Self::dispatched) and later [`tool_returned`](Self::tool_returned). If it holds, the findings go
///    back to the model.
/// 3. [`check_reply`](Self::check_reply), and once the reply has been spoken, [`agent_said`](Self::agent_said).
///
/// The host's own events may come at any time.
pub struct Gate<'a> {
    pack: &'a Pack<'a>,
    state: State<'a>,
    scratch: Scratch<'a>,
}

impl<'a> Gate<'a> {
    /// Starts a conversation. The memory needs no alignment, and at least the sizes that the pack states.
    #[inline(never)]
    pub fn new(pack: &'a Pack<'a>, state: &'a mut [u8], scratch: &'a mut [u8]) -> Result<Self, Error> {
        let mut gate = Self::over(pack, state, scratch)?;
        gate.state.initialize(pack);
        gate.start_notes();
        Ok(gate)
    }

    /// Goes on with the conversation in `state`, which a gate of the same pack has left there.
    #[inline]
    pub fn resume(pack: &'a Pack<'a>, state: &'a mut [u8], scratch: &'a mut [u8]) -> Result<Self, Error> {
        let gate = Self::over(pack, state, scratch)?;
        if gate.state.head.pack == pack.header.checksum { Ok(gate) } else { Err(Error::ForeignState) }
    }

    #[inline]
    fn over(pack: &'a Pack<'a>, state: &'a mut [u8], scratch: &'a mut [u8]) -> Result<Self, Error> {
        let state = State::new(pack.capacity(), state).ok_or(Error::MemoryTooSmall)?;
        Ok(Self { pack, state, scratch: Scratch::new(pack.capacity(), scratch).ok_or(Error::MemoryTooSmall)? })
    }

    /// Wipes the conversation and all facts, for the next user. Missing capabilities stay missing.
    pub fn reset(&mut self) {
        self.state.wipe();
        self.start_notes();
        self.scratch.wipe();
    }

    /// Makes it as a new gate is: like [`reset`](Self::reset), but capabilities, the time and shadow mode start over too.
    pub fn start_over(&mut self) {
        let calls = self.state.head.calls;
        self.state.initialize(self.pack);
        self.state.head.calls = calls;
        self.start_notes();
        self.scratch.wipe();
    }

    /// Goes on with the conversation of a gate whose pack has the same policy and limits, and whose tools are the first of
    /// this pack's. Only what is missing stays this gate's own.
    pub fn take_over(&mut self, earlier: &Gate<'_>) -> Result<(), Error> {
        let (new, old) = (self.pack, earlier.pack);
        let layout = |pack: &Pack<'_>| {
            (
                pack.capacity().calls,
                pack.capacity().history,
                pack.capacity().debts,
                (pack.capacity().remarks, pack.capacity().heard_bytes, pack.capacity().speech_bytes),
                pack.tables.subjects.len(),
                pack.tables.variables.len(),
            )
        };
        let same_variables = new.tables.variables.iter().zip(old.tables.variables).all(|(one, other)| {
            (new.text(one.name), one.offset, one.rows, one.size)
                == (old.text(other.name), other.offset, other.rows, other.size)
        });
        let kept_tools = new
            .tables
            .tools
            .iter()
            .zip(old.tables.tools)
            .filter(|(one, other)| new.text(one.name) == old.text(other.name));
        if layout(new) != layout(old) || !same_variables || kept_tools.count() != old.tables.tools.len() {
            return Err(Error::ForeignState);
        }
        self.discard_verdict();
        self.state.copy_from(&earlier.state);
        Ok(())
    }

    /// Writes what has to outlast a restart, and returns its length, or fails with the length that `buffer` needs.
    pub fn snapshot(&self, buffer: &mut [u8]) -> Result<usize, usize> {
        let mut out = Writer::new(buffer);
        self.state.save(&mut out);
        out.finish()
    }

    /// Replaces the conversation with that of a snapshot from a gate of the same pack, or else changes nothing.
    ///
    /// The gate then owes what it owed, and the writes that were in flight have unknown outcomes. It knows no fact and
    /// no reading.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.state.restore(snapshot)?;
        self.scratch.wipe();
        Ok(())
    }

    /// Whether nothing is owed, no call is in flight and no write is held for its unknown outcome, so that none of these
    /// is lost by starting over with another pack.
    pub fn is_settled(&self) -> bool {
        let state = &self.state;
        state.debts().iter().all(|debt| debt.is_dormant == 1)
            && state.head.debts_overflowed == 0
            && state.open.iter().all(|call| call.number == 0)
            && !state.history().iter().any(|past| past.writes == 1 && past.is(Fate::Unknown))
    }

    /// The user has spoken, which starts a turn. Text past the limit for a reply is no yes, and grounds nothing.
    pub fn user_said(&mut self, text: &str) {
        self.machine(&[]).listen(text.as_bytes());
    }

    /// The user has really heard this, which after a barge-in is less than the reply.
    pub fn agent_said(&mut self, text: &str) -> Result<(), Error> {
        let limit = self.pack.capacity().reply_bytes.get() as usize;
        let readable = Some(text.as_bytes()).filter(|text| text.len() <= limit);
        self.machine(&[]).take_speech(readable);
        readable.map(drop).ok_or(Error::ReplyTooLong(limit))
    }

    #[inline]
    fn machine<'m>(&'m mut self, calls: &'m [Call<'m>]) -> Machine<'m, 'a> {
        self.scratch.begin(self.pack.capacity().steps.get() as usize);
        Machine::new(self.pack, &mut self.state, &mut self.scratch, calls)
    }
}
