//! Records tapes of the suite's scenarios and the policies' examples, into the folder that `GROUNDGATE_TAPES` names.
//!
//! The scenarios are compiled unchanged. Here their `groundgate_core` is this crate, whose `Gate` is the recorder.

#![allow(dead_code, reason = "the harness serves tests that are not recorded, too")]

extern crate groundgate_core as real;
extern crate self as groundgate_core;

mod recorder;
mod tape;

use groundgate_agent::{Packs, Proposal, read_recordings, replay_through};
use groundgate_compile::{Limits, Options, Policy};
pub use real::*;
pub use recorder::Gate;
pub(crate) use suite::*;

/// The tests that assert on each verdict that they ask for.
#[path = "../suite"]
mod suite {
    pub mod car;
    pub mod confirmation;
    pub mod corpus;
    pub mod dialogue;
    pub mod disclosure;
    pub mod expressions;
    pub mod grounding;
    pub mod harness;
    pub mod limits;
    pub mod meter;
    pub mod near_misses;
    pub mod notes;
    pub mod options;
    pub mod progress;
    pub mod remedies;
    pub mod replies;
    pub mod schemas;
    pub mod snapshots;
    pub mod state;
    pub mod strength;
    pub mod tables;
}

fn record(policy: &str, limits: Limits, file: &std::path::Path) {
    let options = Options { limits, ..Options::default() };
    let mut packs = Packs::of_policy(Policy::builtin(policy).unwrap(), None, options).unwrap();
    let recorded = read_recordings(std::fs::File::open(file).unwrap(), |recording| {
        let conversation = recording.conversation.unwrap();
        let setup = packs.get(conversation.tools).unwrap();
        let pack = setup.pack.pack();
        let (mut state, mut scratch) = (vec![0; pack.state_bytes()], vec![0; pack.scratch_bytes()]);
        let mut gate = Gate::new(pack, &mut state, &mut scratch).unwrap();
        let check = |gate: &mut Gate<'_>, _, proposal: &Proposal<'_>| match proposal {
            Proposal::Calls(calls) => gate.check_calls(calls).allows(),
            Proposal::Reply { text, is_final } => gate.check_reply(text, *is_final).allows(),
        };
        replay_through(&mut gate, &setup, &conversation, check).map(drop).map_err(std::io::Error::other)
    });
    recorded.unwrap();
}

/// Those whose rules need nothing but the core.
const POLICIES: [&str; 3] = ["car", "airline", "retail"];

#[test]
fn examples() {
    for policy in POLICIES {
        record(policy, Limits::HOST, &harness::project_file(&format!("policies/{policy}/examples.json")));
    }
}

/// No test asserts on the verdicts of a tape whose name starts with `probe`.
#[test]
fn probe_with_firmware_limits() {
    record("car", Limits::FIRMWARE, &harness::project_file("policies/car/examples.json"));
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn probe_with_recorded_runs() {
    for policy in POLICIES {
        record(policy, Limits::HOST, &corpus::shared(&format!("corpus/{policy}/conversations.jsonl")));
    }
}
