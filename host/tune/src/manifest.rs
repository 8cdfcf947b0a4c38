//! What a proposer claims for an edit, and what came of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Edit, Place};

/// An edit has to serve this many tasks.
pub(crate) const MIN_TASKS: usize = 2;

/// An edit, with the reasons for it and a prediction that can turn out wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The steps that it rests on.
    pub evidence: Vec<Place>,
    /// Why they went wrong.
    pub cause: String,
    /// What to change.
    pub edit: Edit,
    /// The tasks that it should fix.
    pub fixes: BTreeSet<String>,
    /// The tasks that it might harm.
    pub at_risk: BTreeSet<String>,
}

/// How an edit has turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It fixes every task that it predicted, and harms none.
    Effective,
    /// It fixes some, and harms none.
    PartlyEffective,
    /// It fixes some and harms some.
    Mixed,
    /// It does neither.
    Ineffective,
    /// It only harms.
    Harmful,
    /// It was not fit to be tried.
    Refused,
    /// It would drop or loosen something.
    Suggested,
}

impl Outcome {
    pub(crate) fn of(predicted: &BTreeSet<String>, fixed: &BTreeSet<String>, harmed: &BTreeSet<String>) -> Self {
        match (fixed.is_empty(), harmed.is_empty()) {
            (false, true) if predicted.is_subset(fixed) => Self::Effective,
            (false, true) => Self::PartlyEffective,
            (false, false) => Self::Mixed,
            (true, true) => Self::Ineffective,
            (true, false) => Self::Harmful,
        }
    }

    /// As reports spell it.
    pub fn name(self) -> &'static str {
        ["effective", "partly effective", "mixed", "ineffective", "harmful", "refused", "suggested"][self as usize]
    }
}

/// The percentage of each task's trials that passed in the user's benchmark.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PassRates(pub BTreeMap<String, f64>);

impl PassRates {
    /// Pass^1, in points.
    pub fn mean(&self) -> f64 {
        self.0.values().sum::<f64>() / self.0.len().max(1) as f64
    }
}

/// One candidate of the search. Rounds count from 1, and 0 stands for the input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// The round whose draft was edited.
    pub parent: usize,
    /// The proposal.
    pub manifest: Manifest,
    /// How it turned out.
    pub outcome: Outcome,
    /// The tasks that it did fix.
    pub fixed: BTreeSet<String>,
    /// The tasks that it did harm.
    pub harmed: BTreeSet<String>,
    /// Why it was dropped. None if it was kept.
    pub dropped: Option<String>,
    /// On training and validation tasks, if it got as far as a replay.
    pub score: Option<f64>,
    /// If it got as far as the user's benchmark.
    pub benchmark: Option<PassRates>,
}

impl Round {
    /// A round that has ended before its replay.
    pub(crate) fn untried(parent: usize, manifest: Manifest, outcome: Outcome, reason: String) -> Self {
        let (fixed, harmed) = Default::default();
        Self { parent, manifest, outcome, fixed, harmed, dropped: Some(reason), score: None, benchmark: None }
    }
}
