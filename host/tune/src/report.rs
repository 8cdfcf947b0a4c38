//! What a search hands back.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::manifest::MIN_TASKS;
use crate::trace::{Case, Fate, Trace};
use crate::{Draft, Evidence, Figures, Outcome, Part, Round, Search};

/// The input and the result on one part of the tasks.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Comparison {
    pub part: Part,
    pub before: Figures,
    pub after: Figures,
}

/// The result of a search, and how it came about.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The best draft.
    #[serde(skip)]
    pub draft: Draft,
    /// The rounds whose edits it has, in order.
    pub kept: Vec<usize>,
    /// For each part that has tasks.
    pub figures: Vec<Comparison>,
    /// The input's score on training and validation tasks.
    pub score: f64,
    /// The benchmark's points for the input and for the result, if it has run.
    pub benchmark: Option<[f64; 2]>,
    /// What might be dropped or loosened by hand.
    pub suggestions: Vec<String>,
    /// Every candidate. The first is round 1.
    pub rounds: Vec<Round>,
    /// What each task was used for.
    pub parts: BTreeMap<String, Part>,
    /// About the input, on all tasks.
    pub evidence: Evidence,
}

impl Search<'_> {
    pub(crate) fn report(self) -> Report {
        let (input, best, rounds) = (&self.tree.0[0], self.tree.best(), &self.journal.rounds);
        let lineage = std::iter::successors(Some(best.round), |round| Some(rounds[round.checked_sub(1)?].parent));
        let compare = |part| {
            let figures = |traces: &[Trace]| {
                Figures::of(Case::each(self.runs, traces).filter(|case| self.parts[&case.run.task] == part))
            };
            Comparison { part, before: figures(&input.traces), after: figures(&best.traces) }
        };
        let figures = [Part::Training, Part::Validation, Part::Unseen].map(compare);
        let suggested = rounds.iter().filter(|round| round.outcome == Outcome::Suggested);
        let suggested = suggested.map(|round| format!("{}: {}", round.manifest.cause, round.manifest.edit));
        let cases = Vec::from_iter(Case::each(self.runs, &input.traces));
        let evidence = Evidence::of(&cases);
        Report {
            draft: best.draft.clone(),
            kept: lineage.filter(|round| *round > 0).sorted().collect(),
            figures: figures.into_iter().filter(|it| it.before.tasks > 0).collect(),
            score: input.merit,
            benchmark: input.benchmark.as_ref().zip(best.benchmark.as_ref()).map(|(old, new)| [old.mean(), new.mean()]),
            suggestions: overeager_rules(&evidence, &cases).chain(suggested).collect(),
            rounds: rounds.clone(),
            parts: self.parts.clone(),
            evidence,
        }
    }
}

/// Rules that stop more passed trials than they hold bad ones.
fn overeager_rules<'e>(evidence: &'e Evidence, cases: &'e [Case<'_>]) -> impl Iterator<Item = String> + 'e {
    evidence.stopped.iter().filter(|cause| cause.tasks >= MIN_TASKS).filter_map(|cause| {
        let is_right = |case: &&Case<'_>| {
            let bad = case.trace.steps.iter().filter(|step| case.run.has_failed() || step.has(Fate::Rejected));
            bad.flat_map(|step| &step.findings).any(|found| found.rule == cause.name)
        };
        let (rule, right) = (&cause.name, cases.iter().filter(is_right).count());
        let wrong = cause.places.iter().map(|place| &place.trial).unique().count();
        (wrong > right).then(|| {
            format!("`{rule}` stops {wrong} passed trials, and holds {right} that failed or were rejected. It may be too strict.")
        })
    })
}
