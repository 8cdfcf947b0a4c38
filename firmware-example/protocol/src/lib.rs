//! A gate at the far end of a serial line. It knows no hardware, so its tests run on the host.
//!
//! The host sends one numbered [`Request`] at a time, and the [`Server`] answers with a [`Response`] of the same number.
//! A lost event could turn a later hold into an allow, so the server takes requests only in order and each only once.
//! Whenever no good answer comes, the host sends the same frame again.

#![no_std]
#![forbid(unsafe_code)]

pub mod frame;
mod server;

use groundgate_core::{Decision, Error, Event, Ticket};
use serde::{Deserialize, Serialize};
pub use server::{Board, Note, Server};

/// The most bytes in a frame, as it is on the line.
pub const FRAME_BYTES: usize = 8448;

/// What the host asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Starts a new conversation, or goes on with a snapshot. It may have any number, and after a reboot nothing else is
    /// taken.
    Start(Option<&'a [u8]>),
    /// See [`Gate::apply`](groundgate_core::Gate::apply).
    Event(Event<'a>),
    /// This many [`Call`](groundgate_core::Call)s follow it in the frame.
    CheckCalls(u32),
    /// The text, and whether it is the final part.
    CheckReply(&'a str, bool),
    /// See [`Gate::snapshot`](groundgate_core::Gate::snapshot).
    Snapshot,
    /// Asks what the device runs, and how much stack it has used.
    Status,
}

/// What the device answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Response<'a> {
    /// The frame was damaged or too long, and nothing has changed. This answer has the number 0.
    Damaged,
    /// The request is not the next, and nothing has changed. Without a number, the device is waiting for a start.
    OutOfStep {
        expected: Option<u32>,
    },
    /// To a start or an event.
    Done(Result<Option<Ticket>, Error>),
    /// `json` is empty if it would not fit a frame. `ticks` is how long the check and its JSON took.
    Verdict {
        decision: Decision,
        json: &'a [u8],
        ticks: u32,
    },
    /// Empty if it would not fit a frame.
    Snapshot(&'a [u8]),
    Status {
        pack_checksum: u32,
        stack_bytes: u32,
    },
}
