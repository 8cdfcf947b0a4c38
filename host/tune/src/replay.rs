//! Replays runs into traces. The gate itself says whether a result is a failure, by the policy's own `failed`.

use std::collections::HashMap;
use std::sync::Arc;

use groundgate_agent::{Packs, Proposal, Receiver, Setup, replay_through};
use groundgate_core::{Call, Event, Finding, Gate, Outcome, Pack, Ticket};
use rayon::prelude::*;

use crate::text::{clipped, has_whole, words};
use crate::trace::{Fate, Found, Step, Trace, Write};
use crate::words::WORDS;
use crate::{Error, Run};

/// How much of a result's start is searched for the marks of an outage.
const OUTAGE_MARK_CHARACTERS: usize = 120;

/// The statuses of HTTP that blame the server, or the moment.
const OUTAGE_STATUSES: [&str; 5] = ["429", "500", "502", "503", "504"];

/// The memory of one gate, to be used again and again.
#[derive(Default)]
pub(crate) struct Memory {
    state: Vec<u8>,
    scratch: Vec<u8>,
}

impl Memory {
    pub(crate) fn gate<'a>(&'a mut self, pack: &'a Pack<'a>) -> Gate<'a> {
        self.state.resize(pack.state_bytes(), 0);
        self.scratch.resize(pack.scratch_bytes(), 0);
        Gate::new(pack, &mut self.state, &mut self.scratch).expect("the memory has the pack's sizes")
    }
}

impl Run {
    pub(crate) fn fault(&self, problem: impl ToString) -> Error {
        Error::Run { place: self.place.clone(), problem: problem.to_string() }
    }
}

/// The pack of each run.
pub(crate) fn setups<'r>(packs: &mut Packs, runs: impl Iterator<Item = &'r Run>) -> Result<Vec<Arc<Setup>>, Error> {
    // Runs share their lists, so the address saves hashing each.
    let mut known = HashMap::new();
    let setup = |run: &Run| {
        let setup = known.entry(run.tools.as_ref().map(Arc::as_ptr)).or_insert_with(|| packs.get(run.tools.as_deref()));
        setup.as_ref().cloned().map_err(|error| run.fault(error))
    };
    runs.map(setup).collect()
}

pub(crate) fn traces(packs: &mut Packs, runs: &[Run]) -> Result<Vec<Trace>, Error> {
    let pairs = runs.par_iter().zip(setups(packs, runs.iter())?);
    let traces: Vec<_> = pairs.map_init(Memory::default, |memory, (run, setup)| trace(memory, &setup, run)).collect();
    // Collected twice, so that the error is always that of the first bad run.
    traces.into_iter().collect()
}

fn trace(memory: &mut Memory, setup: &Setup, run: &Run) -> Result<Trace, Error> {
    let pack = setup.pack.pack();
    let reads: Vec<_> = pack.tables().tools.iter().filter(|it| it.writes == 0).map(|it| pack.str(it.name)).collect();
    let mut watcher = Watcher { gate: memory.gate(pack), run, steps: Vec::new(), running: HashMap::new() };
    let replayed = replay_through(&mut watcher, setup, &run.conversation, |watcher, position, proposal| {
        watcher.check(position, proposal, &reads)
    });
    replayed.map_err(|error| run.fault(error))?;
    Ok(Trace { steps: watcher.steps })
}

pub(crate) fn found(finding: Finding<'_>) -> Found {
    let Finding { rule, remedy, text, check, call, .. } = finding;
    Found { rule: rule.to_owned(), remedy: remedy.name(), text: text.to_string(), check, call }
}

/// Stands before a gate, and follows each write from its proposal to its result.
struct Watcher<'a> {
    gate: Gate<'a>,
    run: &'a Run,
    steps: Vec<Step>,
    /// The step and the write of each ticket.
    running: HashMap<u32, (usize, usize)>,
}

impl Watcher<'_> {
    fn check(&mut self, position: usize, proposal: &Proposal<'_>, reads: &[&str]) -> bool {
        let findings: Vec<_> = proposal.check(&mut self.gate).findings().map(found).collect();
        let calls = self.run.calls_at(position).iter().enumerate().filter(|(_, call)| !reads.contains(&&*call.name));
        let writes = calls.map(|(index, call)| {
            let fate = if self.gate.passes_schema(call.call()) { Fate::NeverRan } else { Fate::Malformed };
            Write { call: index, fate, result: String::new() }
        });
        let (allows, writes) = (findings.is_empty(), writes.collect());
        self.steps.push(Step { position, findings, writes });
        allows
    }

    /// A staged batch is dispatched by the host's events, so the call is found by what it is.
    fn dispatched(&mut self, call: Call<'_>, ticket: Ticket) -> Option<()> {
        let last = self.steps.len().checked_sub(1)?;
        let (calls, writes) = (self.run.calls_at(self.steps[last].position), &mut self.steps[last].writes);
        let is_it =
            |write: &Write| (&*calls[write.call].name, &*calls[write.call].arguments) == (call.name, call.arguments);
        let index = writes.iter().position(|write| write.fate == Fate::NeverRan && is_it(write))?;
        writes[index].fate = Fate::Unknown;
        self.running.insert(ticket.0, (last, index));
        Some(())
    }

    fn returned(&mut self, ticket: Ticket, outcome: Outcome<'_>) {
        let Some((step, write)) = self.running.remove(&ticket.0) else { return };
        let step = &mut self.steps[step];
        let (is_alone, write) = (step.writes.len() == 1, &mut step.writes[write]);
        let text = match outcome {
            Outcome::Result(text) => text,
            _ => self.run.failure_of(step.position, write.call).unwrap_or_default(),
        };
        write.fate = match outcome {
            Outcome::Unknown => Fate::Unknown,
            _ if self.gate.has_succeeded(self.run.calls_at(step.position)[write.call].call()) => Fate::Accepted,
            _ if is_outage(text) => Fate::Unknown,
            _ => Fate::Rejected,
        };
        if write.fate == Fate::Rejected || !is_alone {
            text.clone_into(&mut write.result);
        }
    }
}

fn is_outage(result: &str) -> bool {
    let words = words(&clipped(result, OUTAGE_MARK_CHARACTERS));
    let start = format!("{} $", words.join(" "));
    let is_status = |pair: &[String]| WORDS.before_a_status.contains(&pair[0]) && OUTAGE_STATUSES.contains(&&*pair[1]);
    WORDS.outages.iter().any(|mark| has_whole(&start, mark)) || words.windows(2).any(is_status)
}

impl Receiver for Watcher<'_> {
    fn apply(&mut self, event: &Event<'_>) -> Result<Option<Ticket>, groundgate_core::Error> {
        let ticket = self.gate.apply(event)?;
        match (event, ticket) {
            (Event::Dispatched(call), Some(ticket)) => _ = self.dispatched(*call, ticket),
            (Event::ToolReturned(ticket, outcome), _) => self.returned(*ticket, *outcome),
            // The gate forgets a turn's calls, and could no longer say how a late one has ended.
            (Event::UserSaid(_) | Event::Reset, _) => self.running.clear(),
            _ => {}
        }
        Ok(ticket)
    }
}
