//! What the gate found at each step of a run, and what the environment made of each write.

use groundgate_core::format::Phrase;
use groundgate_core::{Check, Remedy};
use serde::{Deserialize, Serialize};

use crate::Run;

/// What came of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Accepted,
    Rejected,
    /// Its arguments break the schema, which no policy changes.
    Malformed,
    /// It timed out, met an outage, or has no result.
    Unknown,
    NeverRan,
}

#[derive(Clone, Debug)]
pub(crate) struct Write {
    /// Its index in the batch.
    pub(crate) call: usize,
    pub(crate) fate: Fate,
    /// Kept only if it was rejected, or is one of several.
    pub(crate) result: String,
}

/// A finding that has outlived its verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Found {
    pub rule: String,
    pub remedy: &'static str,
    pub text: String,
    #[serde(skip)]
    pub(crate) check: Check,
    #[serde(skip)]
    pub(crate) call: Option<usize>,
}

impl Found {
    pub(crate) fn stops(&self) -> bool {
        self.remedy != Remedy::Read.name()
    }

    /// Whether it comes from that check itself, and not from a rule of the policy.
    pub(crate) fn is_from(&self, check: Check) -> bool {
        self.check == check && Phrase::ALL.iter().any(|(_, id, _)| *id == self.rule)
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (&self.rule, self.remedy, self.call) == (&other.rule, other.remedy, other.call)
    }
}

/// How far a verdict gets in the agent's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hold {
    /// Not at all.
    Allow,
    /// It has to look something up first.
    Read,
    /// It has to act differently.
    Stop,
}

/// One of the assistant's messages.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) position: usize,
    pub(crate) findings: Vec<Found>,
    pub(crate) writes: Vec<Write>,
}

impl Step {
    pub(crate) fn hold(&self) -> Hold {
        let hold = |found: &Found| if found.stops() { Hold::Stop } else { Hold::Read };
        self.findings.iter().map(hold).max().unwrap_or(Hold::Allow)
    }

    pub(crate) fn has(&self, fate: Fate) -> bool {
        self.writes.iter().any(|write| write.fate == fate)
    }

    /// Whether a stop here would have got in the way of something that worked.
    pub(crate) fn is_legal(&self) -> bool {
        ![Fate::Rejected, Fate::Malformed, Fate::NeverRan].into_iter().any(|fate| self.has(fate))
    }

    /// How well a bad call is held, from 0 to 1. Asking the user counts half, as the same call runs after a yes.
    pub(crate) fn firmness(&self) -> f64 {
        let firmness =
            |it: &Found| if it.is_from(Check::Grounding) || it.is_from(Check::Confirmation) { 0.5 } else { 1.0 };
        self.findings.iter().map(firmness).fold(0.0, f64::max)
    }

    /// The findings that the same step did not have under another policy.
    pub(crate) fn beyond<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = &'s Found> {
        self.findings.iter().filter(|found| !other.findings.iter().any(|old| old.is_like(found)))
    }
}

/// A run under one policy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub(crate) steps: Vec<Step>,
}

impl Trace {
    pub(crate) fn rejected(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.has(Fate::Rejected))
    }

    pub(crate) fn has_rejection(&self) -> bool {
        self.rejected().next().is_some()
    }

    /// The most that a legal step was held.
    pub(crate) fn hold(&self) -> Hold {
        self.steps.iter().filter(|step| step.is_legal()).map(Step::hold).max().unwrap_or(Hold::Allow)
    }
}

/// A run and its trace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case<'a> {
    pub(crate) run: &'a Run,
    pub(crate) trace: &'a Trace,
}

/// Names a step in reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Place {
    pub task: String,
    /// The run's id.
    pub trial: String,
    /// Among the messages as they were recorded.
    pub message: usize,
}

impl<'a> Case<'a> {
    pub(crate) fn each(runs: &'a [Run], traces: &'a [Trace]) -> impl Iterator<Item = Self> + Clone {
        runs.iter().zip(traces).map(|(run, trace)| Self { run, trace })
    }

    pub(crate) fn place(&self, position: usize) -> Place {
        let (run, message) = (self.run, self.run.conversation.indexes[position]);
        Place { task: run.task.clone(), trial: run.id.clone(), message }
    }

    /// It failed, and no rejection says where.
    pub(crate) fn is_unexplained(&self) -> bool {
        self.run.has_failed() && !self.trace.has_rejection()
    }

    /// The name of each write, in order.
    pub(crate) fn written(&self) -> impl Iterator<Item = &'a str> {
        let run = self.run;
        let names = move |step: &'a Step| step.writes.iter().map(move |it| &*run.calls_at(step.position)[it.call].name);
        self.trace.steps.iter().flat_map(names)
    }
}
