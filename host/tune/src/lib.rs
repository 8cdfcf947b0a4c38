//! Improves a policy from recorded runs. A policy is data and a replay is quick, so no generated code is run, and what
//! an edit disturbs is computed and not guessed.
//!
//! [`Runs`] are replayed into traces, which say what the gate found and what the environment made of each write.
//! [`diff()`] compares the traces of two policies, and [`Evidence`] sums up those of one.
//!
//! A [`Search`] keeps a tree of [`Draft`]s. Each [`Round`] picks one, asks a [`Proposer`] for a [`Manifest`], and
//! settles its [`Edit`]: by the vet, by a replay, and by the user's [`Benchmark`] if there is one. The proposers are in
//! `mine`, which needs no model, and in `model`.

#![forbid(unsafe_code)]

mod benchmark;
mod diff;
mod edit;
mod effect;
mod error;
mod evidence;
mod journal;
mod manifest;
mod mine;
mod model;
mod proposer;
mod replay;
mod report;
mod runs;
mod score;
mod search;
mod settle;
mod split;
mod text;
mod trace;
mod tree;
mod vet;
mod words;

pub use benchmark::Benchmark;
pub use diff::{Flip, diff};
pub use edit::{Draft, Edit};
pub use error::Error;
pub use evidence::{Cause, Evidence, Move, Parting, TaskReport};
pub use manifest::{Manifest, Outcome, PassRates, Round};
pub use mine::Miner;
pub use model::{Curator, Endpoint, RuleWriter};
pub use proposer::{Brief, Proposer};
pub use report::{Comparison, Report};
pub use runs::{Run, Runs};
pub use score::{Figures, Share};
pub use search::{Search, Settings};
pub use split::{FOLDS, Part};
pub use text::clipped;
pub use trace::{Found, Hold, Place};
pub use vet::Examples;
