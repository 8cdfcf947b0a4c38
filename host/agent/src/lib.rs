//! The gate for hosts that have chat messages.
//!
//! [`read_recordings`] turns files into [`Conversation`]s of [`Message`]s. [`Packs`] finds the pack for a
//! conversation's tools, and [`Replayer`] runs it through a [`Chat`], which turns messages into the core's events.
//! A [`ReplayLine`] writes the verdicts. `formats` reads each provider's messages and writes its feedback.
//!
//! A live host starts from [`SharedPolicy`], whose gates own their memory and take any provider's messages as JSON.
//! A [`Dialogue`] is the whole turn loop around such a gate, and a [`Relay`] puts it under a framework.

#![forbid(unsafe_code)]

mod chat;
mod dialogue;
mod embed;
mod error;
mod formats;
mod grade;
mod line;
mod message;
mod packs;
mod recording;
mod replay;
mod skills;
mod speech;
mod terminal;

pub use chat::{Chat, Receiver};
pub use dialogue::{Action, Api, Aside, Dialogue, DialogueOptions, DialogueStep, Ending, Input, Relay, Selection};
pub use embed::{OwnedGate, OwnedVerdict, SharedPolicy, now};
pub use error::{Error, ErrorKind};
pub use grade::Grade;
pub use line::ReplayLine;
pub use message::{HostEvent, Message, OwnedCall, Proposal, ToolCall};
pub use packs::{Packs, Setup};
pub use recording::{Conversation, Recording, map_recordings, read_recordings};
pub use replay::{Replayer, Step, Warning, replay_through};
pub use skills::Skill;
pub use speech::plain_speech;
pub use terminal::{plain, plain_json};
