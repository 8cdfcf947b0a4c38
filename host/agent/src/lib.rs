//! The gate for hosts that have chat messages.
//!
//! [`read_recordings`] turns files into [`Conversation`]s of [`Message`]s. [`Packs`] finds the pack for a
//! conversation's tools, and [`Replayer`] runs it through a [`Chat`], which turns messages into the core's events.
//! A [`ReplayLine`] writes the verdicts. `formats` reads each provider's messages and writes its feedback.
//!
//! A live host starts from [`SharedPolicy`], whose gates own their memory and take any provider's messages as JSON.

#![forbid(unsafe_code)]

mod chat;
mod embed;
mod error;
mod formats;
mod line;
mod message;
mod packs;
mod recording;
mod replay;
mod terminal;

pub use chat::{Chat, Receiver};
pub use embed::{OwnedGate, OwnedVerdict, SharedPolicy};
pub use error::{Error, ErrorKind};
pub use line::ReplayLine;
pub use message::{HostEvent, Message, Proposal, ToolCall};
pub use packs::{Packs, Setup};
pub use recording::{Conversation, Recording, read_recordings};
pub use replay::{Replayer, Step, Warning, replay_through};
pub use terminal::plain;
