//! The loop: pick a draft, ask for an edit, settle it, write it down.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::path::Path;

use groundgate_core::format::checksum;
use itertools::Itertools;

use crate::journal::Journal;
use crate::replay::traces;
use crate::split::split;
use crate::trace::{Case, Trace};
use crate::tree::{Node, Tree};
use crate::vet::Vet;
use crate::{Benchmark, Brief, Draft, Error, Examples, Figures, Manifest, Part, Proposer, Report, Round, Run};

/// Once the best draft has no edits left, the others get this many rounds to beat it.
const LAST_CHANCES: usize = 3;

/// A proposer that has the same idea so many times in a row has no other.
const MAX_REPEATS: usize = 3;

/// What decides the course of a search.
#[derive(Clone, Debug)]
pub struct Settings {
    /// For the split and the sampling.
    pub seed: u64,
    /// The fold of tasks that the search never sees, below [`FOLDS`](crate::FOLDS).
    pub unseen: Option<u8>,
    /// The percentage of passed trials that all edits together may stop.
    pub max_stopped: f64,
    /// The percentage that they may send to read.
    pub max_read: f64,
    /// Has the last word on each edit.
    pub benchmark: Option<Benchmark>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 0, unseen: Some(0), max_stopped: 1.0, max_read: 20.0, benchmark: None }
    }
}

/// A search that has been set up, or taken up again.
pub struct Search<'a> {
    pub(crate) settings: Settings,
    pub(crate) runs: &'a [Run],
    pub(crate) parts: BTreeMap<String, Part>,
    pub(crate) vet: Vet<'a>,
    pub(crate) tree: Tree,
    pub(crate) journal: Journal,
    proposer: &'a mut dyn Proposer,
}

impl<'a> Search<'a> {
    /// Replays the runs under the input. If the `journal` has this very search, its rounds are not run again.
    pub fn new(
        input: Draft,
        runs: &'a [Run],
        examples: Examples<'a>,
        proposer: &'a mut dyn Proposer,
        settings: Settings,
        journal: Option<&Path>,
    ) -> Result<Self, Error> {
        let checksums = Vec::from_iter(runs.iter().map(|run| run.checksum));
        let Draft { policy, catalogue, options, skills } = &input;
        let course =
            format!("{:?}", (policy, catalogue.to_full_json(), options, skills, checksums, proposer.name(), &settings));
        let journal = Journal::open(journal, format!("{:08x}", checksum(course.as_bytes())))?;

        let mut packs = input.packs()?;
        let traces = traces(&mut packs, runs)?;
        let parts = split(Case::each(runs, &traces), settings.seed, settings.unseen);
        let vet = Vet::new(&input, packs, examples);
        let mut search = Self { settings, runs, parts, vet, tree: Tree(Vec::new()), journal, proposer };
        let benchmark = search.journal.baseline().cloned();
        search.tree.0.push(Node { benchmark, ..search.node(0, input, traces) });
        (1..=search.journal.rounds.len()).try_for_each(|number| search.restore(number))?;
        Ok(search)
    }

    /// Goes on until there are `budget` rounds or no edits left. `progress` gets the rounds so far, and may stop it.
    pub fn run(
        mut self,
        budget: usize,
        progress: &mut dyn FnMut(&[Round]) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        let mut chances = LAST_CHANCES;
        while self.journal.rounds.len() < budget && chances > 0 && !self.is_stuck() {
            if progress(&self.journal.rounds).is_break() {
                return Err(Error::Interrupted);
            }
            let Some((parent, manifest)) = self.next_proposal()? else { break };
            let (round, node) = self.settle(parent, manifest)?;
            self.journal.push(round)?;
            self.tree.0.extend(node);
            chances = if self.tree.best().is_exhausted { chances - 1 } else { LAST_CHANCES };
        }
        Ok(self.report())
    }

    fn is_stuck(&self) -> bool {
        let last = self.journal.rounds.last_chunk::<MAX_REPEATS>();
        last.is_some_and(|rounds| rounds.iter().map(|round| (round.parent, round.manifest.edit.idea())).all_equal())
    }

    fn next_proposal(&mut self) -> Result<Option<(usize, Manifest)>, Error> {
        for index in self.tree.draw(self.settings.seed, &self.journal.rounds) {
            let node = &self.tree.0[index];
            if node.is_exhausted {
                continue;
            }
            let (runs, traces) = node.later.as_ref().map_or((self.runs, &node.traces), |(runs, traces)| (runs, traces));
            let is_training = |case: &Case<'_>| self.parts.get(&case.run.task) == Some(&Part::Training);
            let brief = Brief {
                round: node.round,
                draft: &node.draft,
                input: &self.tree.0[0].draft,
                failures: self.journal.failures().collect(),
                cases: Case::each(runs, traces).filter(is_training).collect(),
                tried: self.tried_from(node),
                vet: &self.vet,
            };
            match self.proposer.propose(&brief)? {
                Some(manifest) => return Ok(Some((index, manifest))),
                None => self.tree.0[index].is_exhausted = true,
            }
        }
        Ok(None)
    }

    /// Failed ideas, the node's own, and those that would lead to a node that there is, or to a part of one.
    pub(crate) fn tried_from(&self, node: &Node) -> HashSet<String> {
        let further = self.tree.0.iter().filter(|other| other.ideas.is_superset(&node.ideas));
        let failed = self.journal.failures().map(|round| round.manifest.edit.idea());
        further.flat_map(|other| other.ideas.iter().cloned()).chain(failed).collect()
    }

    /// Makes the node of a round in the journal again, if it was kept.
    fn restore(&mut self, number: usize) -> Result<(), Error> {
        let round = &self.journal.rounds[number - 1];
        if round.dropped.is_some() {
            return Ok(());
        }
        let parent = self.tree.0.iter().find(|node| node.round == round.parent);
        let damaged = |problem| self.journal.fault(format!("round {number} cannot be taken up again: {problem}"));
        let parent = parent.ok_or_else(|| damaged("its parent was not kept".to_owned()))?;
        let (draft, mut packs) = self.vet.check(&parent.draft, &round.manifest.edit, &[]).map_err(damaged)?;
        let node = self.node(number, draft, traces(&mut packs, self.runs)?);
        let node = node.after(parent, round);
        self.tree.0.push(node);
        Ok(())
    }

    pub(crate) fn node(&self, round: usize, draft: Draft, traces: Vec<Trace>) -> Node {
        let merit = Figures::of(self.seen(&traces)).score;
        Node {
            round,
            draft,
            ideas: Default::default(),
            traces,
            merit,
            benchmark: None,
            later: None,
            is_exhausted: false,
        }
    }

    /// The runs that settle an edit.
    pub(crate) fn seen<'t>(&'t self, traces: &'t [Trace]) -> impl Iterator<Item = Case<'t>> {
        Case::each(self.runs, traces).filter(|case| self.parts[&case.run.task] != Part::Unseen)
    }
}
