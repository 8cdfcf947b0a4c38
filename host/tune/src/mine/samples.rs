//! Each write that the environment accepted or rejected, with what the gate knew when it was proposed.

use std::collections::{BTreeSet, HashMap};

use groundgate_agent::{Setup, replay_through};
use groundgate_core::{Check, Gate, Outcome};
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::datum::Datum;
use super::vocabulary::{Tool, Vocabulary};
use crate::replay::{Memory, found, setups};
use crate::trace::{Case, Fate, Found, Step, Write};
use crate::{Draft, Edit, Error};

/// Starts the ids of rules that are only there to ask the gate a question.
const PROBE: &str = "tune-probe";

/// Variables by name, and rows by the name of their table and their key. What is not there is unread.
pub(super) type State = HashMap<(String, Vec<String>), Datum>;

pub(super) struct Sample {
    /// Indexes the cases, and that case's steps.
    pub(super) case: usize,
    pub(super) step: usize,
    pub(super) tool: String,
    pub(super) is_rejected: bool,
    /// What the environment said against it, in lower case.
    pub(super) error: String,
    pub(super) has_failed: bool,
    pub(super) arguments: Datum,
    pub(super) state: State,
    /// Whether the gate would take it as confirmed.
    pub(super) is_confirmed: bool,
    /// The arguments whose text the user has not said.
    pub(super) unheard: BTreeSet<String>,
}

/// Only the gate can read a conversation's words. So it gets a policy that wants a yes for each write, and each text
/// from the user.
fn probe(vocabulary: &Vocabulary) -> Edit {
    let mut rules = Vec::new();
    for (number, tool) in vocabulary.tools.iter().enumerate() {
        for name in tool.arguments.iter().filter(|it| it.is_free_text && it.is_required).map(|it| &it.name) {
            let (id, require) = (format!("{PROBE} {number} {name}"), format!("heard(args.{name})"));
            rules.push(json!({"id": id, "on": tool.name, "require": require, "say": "?"}));
        }
    }
    let unconfirmed = vocabulary.tools.iter().filter(|tool| !tool.is_confirmed);
    let tools = serde_json::Map::from_iter(unconfirmed.map(|tool| (tool.name.clone(), json!({"confirm": true}))));
    let addition = if rules.is_empty() { json!({"tools": tools}) } else { json!({"tools": tools, "rules": rules}) };
    Edit::Add(toml_edit::ser::to_string_pretty(&addition).expect("it has only text and flags"))
}

pub(super) fn samples(draft: &Draft, vocabulary: &Vocabulary, cases: &[Case<'_>]) -> Result<Vec<Sample>, Error> {
    let probing = draft.with(&probe(vocabulary)).map_err(groundgate_agent::Error::Unreadable)?;
    let setups = setups(&mut probing.packs()?, cases.iter().map(|case| case.run))?;
    let cases = cases.par_iter().zip(setups).enumerate();
    let samples: Vec<_> = cases
        .map_init(<[Memory; 2]>::default, |memory, (index, (case, setup))| {
            of_case(memory, &setup, vocabulary, *case, index)
        })
        .collect();
    samples.into_iter().flatten_ok().collect()
}

fn of_case(
    [memory, spare]: &mut [Memory; 2],
    setup: &Setup,
    vocabulary: &Vocabulary,
    case @ Case { run, trace }: Case<'_>,
    index: usize,
) -> Result<Vec<Sample>, Error> {
    let (mut samples, mut steps) = (Vec::new(), trace.steps.iter().enumerate());
    let replayed =
        replay_through(&mut memory.gate(setup.pack.pack()), setup, &run.conversation, |gate, _, proposal| {
            let (number, step) = steps.next().expect("a trace has a step for each proposal");
            for write in step.writes.iter().filter(|write| matches!(write.fate, Fate::Accepted | Fate::Rejected)) {
                let call = &run.calls_at(step.position)[write.call];
                let Some(tool) = vocabulary.tools.iter().find(|tool| tool.name == call.name) else { continue };
                let findings =
                    proposal.check(gate).findings().map(found).filter(|it| it.call == Some(write.call)).collect_vec();
                let mut state = state_of(gate);
                if step.writes.len() > 1 {
                    let after = state_after(spare.gate(setup.pack.pack()), gate, case, step, write);
                    state = seen_by(tool, vocabulary, state, after);
                }
                let probed = |found: &Found| Some(found.rule.strip_prefix(PROBE)?.rsplit_once(' ')?.1.to_owned());
                samples.push(Sample {
                    case: index,
                    step: number,
                    tool: tool.name.clone(),
                    is_rejected: write.fate == Fate::Rejected,
                    error: if write.fate == Fate::Rejected { write.result.to_lowercase() } else { String::new() },
                    has_failed: run.has_failed(),
                    arguments: Datum::parse(&call.arguments),
                    state,
                    is_confirmed: findings.iter().all(|found| !found.is_from(Check::Confirmation)),
                    unheard: findings.iter().filter_map(probed).collect(),
                });
            }
            // As the trace has it, so that the probe's holds do not change what ran.
            step.findings.is_empty()
        });
    replayed.map(|_| samples).map_err(|error| run.fault(error))
}

fn state_of(gate: &Gate<'_>) -> State {
    let mut state = State::new();
    gate.for_each_entry(&mut |entry| {
        let key = entry.key.map_or(Datum::List([].into()), Datum::parse);
        let parts = key.items().unwrap_or(std::slice::from_ref(&key)).iter().filter_map(key_part).collect();
        state.insert((entry.name.to_owned(), parts), entry.value.map_or(Datum::Absent, Datum::parse));
    });
    state
}

pub(super) fn key_part(datum: &Datum) -> Option<String> {
    datum.text().map(str::to_owned).or(datum.number().map(|number| number.to_string()))
}

/// Once the batch's other writes have run.
fn state_after(mut copy: Gate<'_>, gate: &Gate<'_>, case: Case<'_>, step: &Step, own: &Write) -> State {
    copy.take_over(gate).expect("both have the same pack");
    for other in step.writes.iter().filter(|other| other.call != own.call && other.fate == Fate::Accepted) {
        let ticket = copy.dispatched(case.run.calls_at(step.position)[other.call].call());
        let _ = copy.tool_returned(ticket, Outcome::Result(&other.result));
    }
    state_of(&copy)
}

fn seen_by(tool: &Tool, vocabulary: &Vocabulary, before: State, after: State) -> State {
    let is_after = |name: &str| vocabulary.variables.iter().any(|it| it.name == name && it.is_seen_after(&tool.name));
    let before = before.into_iter().filter(|((name, _), _)| !is_after(name));
    before.chain(after.into_iter().filter(|((name, _), _)| is_after(name))).collect()
}
