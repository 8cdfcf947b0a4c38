//! The drafts that were kept, and which of them to edit next.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Beta, Distribution};

use crate::trace::Trace;
use crate::{Draft, Edit, PassRates, Round, Runs};

/// A draft whose benchmark is more than this many points below the best is reverted. The fraction allows for rounding.
pub(crate) const TOLERANCE: f64 = 2.0 + 1e-9;

/// How many tries a draft's standing weighs as much as.
const PRIOR_WEIGHT: f64 = 20.0;

pub(crate) struct Node {
    /// The round that made it.
    pub(crate) round: usize,
    pub(crate) draft: Draft,
    /// The ideas that lead to it from the input.
    pub(crate) ideas: BTreeSet<String>,
    pub(crate) traces: Vec<Trace>,
    /// The replay's score, with the points that its skills have gained.
    pub(crate) merit: f64,
    pub(crate) benchmark: Option<PassRates>,
    /// The benchmark's own runs of a bank of skills.
    pub(crate) later: Option<(Runs, Vec<Trace>)>,
    /// The proposer has no more edits for it.
    pub(crate) is_exhausted: bool,
}

impl Node {
    /// Takes its place under `parent`. A replay cannot judge skills, so their merit is what the benchmark has gained.
    pub(crate) fn after(self, parent: &Self, round: &Round) -> Self {
        let ideas = parent.ideas.iter().cloned().chain([round.manifest.edit.idea()]).collect();
        let merit = match (&round.manifest.edit, round.benchmark.as_ref().zip(parent.benchmark.as_ref())) {
            (Edit::Skills { .. }, Some((new, old))) => parent.merit + new.mean() - old.mean(),
            _ => self.merit,
        };
        Self { ideas, merit, benchmark: round.benchmark.clone(), ..self }
    }
}

/// The input comes first.
pub(crate) struct Tree(pub(crate) Vec<Node>);

impl Tree {
    pub(crate) fn best_benchmark(&self) -> Option<f64> {
        self.0.iter().filter_map(|node| Some(node.benchmark.as_ref()?.mean())).reduce(f64::max)
    }

    /// The earliest with the most merit, among those that the benchmark has not left behind.
    pub(crate) fn best(&self) -> &Node {
        let floor = self.best_benchmark().unwrap_or(0.0) - TOLERANCE;
        let standing = self.0.iter().filter(|node| node.benchmark.as_ref().is_none_or(|rates| rates.mean() >= floor));
        standing.rev().max_by(|one, other| one.merit.total_cmp(&other.merit)).expect("the best is within the tolerance")
    }

    /// Thompson sampling: the indexes of the nodes, by one draw each of the chance that editing it pays. The prior is
    /// its standing between the input and the best, and each edit that was dropped counts against it.
    pub(crate) fn draw(&self, seed: u64, rounds: &[Round]) -> Vec<usize> {
        // A stream for each round, so that a resumed search draws what an unbroken one would have.
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(rounds.len() as u64 + 1);
        let (low, high) = (self.0[0].merit, self.best().merit);
        let draws = self.0.iter().map(|node| {
            let standing = if high > low { ((node.merit - low) / (high - low)).clamp(0.0, 1.0) } else { 1.0 };
            let dropped = rounds.iter().filter(|round| round.parent == node.round && round.dropped.is_some()).count();
            let belief =
                Beta::new(1.0 + PRIOR_WEIGHT * standing, 1.0 + PRIOR_WEIGHT * (1.0 - standing) + dropped as f64);
            belief.expect("both are positive").sample(&mut random)
        });
        draws.enumerate().sorted_by(|one, other| other.1.total_cmp(&one.1)).map(|(index, _)| index).collect()
    }
}
