//! Finds the rules that tell bad calls from good ones, and weighs the evidence for each against its complexity.

use std::collections::{BTreeSet, HashMap};

use fixedbitset::{FixedBitSet as Rows, Intersection};
use itertools::Itertools;

use super::conditions::{Condition, Kind};
use super::frame::Frame;
use super::samples::Sample;
use crate::score::{Share, surprise};

/// A rule has to be seen to hold in this many good tasks.
const MIN_SUPPORT: usize = 2;

/// It may break a good call in one task of so many, if that trial failed.
const TASKS_PER_EXCEPTION: usize = 10;

/// What it counts for that the environment's error speaks of what the rule is about.
const HINT_BITS: f64 = 3.0;

/// A guard costs as much as its parts and so many more.
const GUARD_COST: u32 = 2;

/// Which calls are set against which.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Contrast {
    /// Rejected calls against accepted ones.
    Rejections,
    /// Calls of failed trials against those of passed ones.
    Outcomes,
}

/// A rule on one tool.
#[derive(Clone)]
pub(super) struct Finding<'f> {
    pub(super) frame: &'f Frame,
    pub(super) when: Option<&'f Condition>,
    pub(super) require: &'f Condition,
    /// The bad samples that it would hold.
    pub(super) held: Vec<usize>,
    /// The good samples that it would send to read.
    pub(super) delayed: Vec<usize>,
    /// In how many good tasks it is seen to hold.
    pub(super) support: usize,
    pub(super) bits: f64,
}

impl Finding<'_> {
    /// The bits of evidence that it needs, by its parts. A rejection is the environment's own word on one call. A failed
    /// trial has many calls and many ways to fail, so there a rule needs far more.
    pub(super) fn price(&self, contrast: Contrast) -> f64 {
        let parts = f64::from(self.require.cost + self.when.map_or(0, |when| when.cost + GUARD_COST));
        match contrast {
            Contrast::Rejections if self.require.is_lookup() && self.when.is_none() => 0.25 * parts,
            Contrast::Rejections => 2.0 + parts,
            Contrast::Outcomes => 4.0 + 1.5 * parts,
        }
    }
}

/// Weighs the conditions of one frame.
pub(super) struct Scales<'a> {
    frame: &'a Frame,
    contrast: Contrast,
    samples: &'a [Sample],
    /// Of each sample.
    tasks: &'a [usize],
    /// The bad rows that the draft does not hold yet.
    wanted: Rows,
    /// How many tasks are good, and how many wanted.
    totals: [usize; 2],
    surprises: HashMap<[usize; 2], f64>,
}

impl<'a> Scales<'a> {
    pub(super) fn new(
        frame: &'a Frame,
        contrast: Contrast,
        samples: &'a [Sample],
        tasks: &'a [usize],
        wanted: &BTreeSet<usize>,
    ) -> Self {
        let mut rows = Rows::with_capacity(frame.samples.len());
        rows.extend(frame.samples.iter().positions(|sample| wanted.contains(sample)));
        let mut scales =
            Self { frame, contrast, samples, tasks, wanted: rows, totals: [0; 2], surprises: HashMap::new() };
        scales.totals = [&frame.good, &scales.wanted].map(|rows| scales.tasks_in(rows.ones()));
        scales
    }

    fn tasks_in(&self, rows: impl Iterator<Item = usize>) -> usize {
        // The rows of a task stand together.
        rows.map(|row| self.tasks[self.frame.samples[row]]).dedup().count()
    }

    /// Each condition that breaks no sound row, and the best rule that each makes under a guard.
    pub(super) fn findings(mut self) -> Vec<Finding<'a>> {
        let (frame, mut findings) = (self.frame, Vec::new());
        let applies = frame.guards.iter().map(|guard| complement(&guard.no)).collect_vec();
        let stops = frame.guards.iter().map(|guard| complement(&(&guard.no | &guard.unread))).collect_vec();
        for require in &frame.conditions {
            let broken = complement(&(&require.yes | &require.unread));
            // Unread state or an index out of range holds a call too, but is no evidence for what most rules say.
            let telling = match require.kind {
                Kind::ReadFirst => complement(&require.yes),
                _ if require.is_lookup() => &require.no | &require.unread,
                _ => require.no.clone(),
            };
            let (wrong, right) = (&broken & &frame.sound, &telling & &self.wanted);
            if wrong.is_clear() {
                findings.extend(self.weigh(None, require, &broken, &telling));
            }
            if right.is_clear() || require.kind == Kind::Confirmation {
                continue;
            }
            let fitting = (0..frame.guards.len())
                .filter(|at| wrong.is_disjoint(&stops[*at]) && !right.is_disjoint(&applies[*at]));
            let guarded = fitting.filter_map(|at| {
                self.weigh(Some(&frame.guards[at]), require, &(&broken & &stops[at]), &(&telling & &applies[at]))
            });
            let guarded = guarded.collect_vec().into_iter().rev();
            let worth = |finding: &Finding<'_>| finding.bits - finding.price(self.contrast);
            findings.extend(
                guarded.max_by(|one, other| worth(one).total_cmp(&worth(other))).filter(|best| worth(best) > 0.0),
            );
        }
        findings
    }

    /// The rule would stop the `broken` rows, and the `flagged` ones are evidence.
    fn weigh(
        &mut self,
        when: Option<&'a Condition>,
        require: &'a Condition,
        broken: &Rows,
        flagged: &Rows,
    ) -> Option<Finding<'a>> {
        let (frame, [all_good, all_bad]) = (self.frame, self.totals);
        // An environment may take a call that it should not have, but rarely, and the trial then fails.
        let exceptions = self.tasks_in(broken.intersection(&frame.good));
        if exceptions * TASKS_PER_EXCEPTION > all_good {
            return None;
        }
        let applies = |row: &usize| when.is_none_or(|when| !when.no.contains(*row));
        let is_in_scope = |row: &usize| when.is_none_or(|when| when.yes.contains(*row));
        let support = self.tasks_in(require.yes.intersection(&frame.good).filter(is_in_scope));
        if support < if require.is_lookup() { 1 } else { MIN_SUPPORT } {
            return None;
        }
        let counts @ [good, bad] = [&frame.good, &self.wanted].map(|rows| self.tasks_in(flagged.intersection(rows)));
        let shares = || surprise(Share { count: bad, of: all_bad }, Share { count: good, of: all_good });
        let mut bits = *self.surprises.entry(counts).or_insert_with(shares);
        let samples = |rows: Intersection<'_>| rows.filter(applies).map(|row| frame.samples[row]).dedup().collect_vec();
        let held = samples(flagged.intersection(&self.wanted));
        let delayed = samples(require.unread.intersection(&frame.good));
        if self.contrast == Contrast::Rejections && require.is_lookup() && when.is_none() {
            bits += lookup_bits(bad, good, exceptions);
        } else if self.contrast == Contrast::Rejections && bad > 0 {
            let hints = require.hints();
            let is_hinted = |sample: &&usize| hints.iter().any(|hint| self.samples[**sample].error.contains(hint));
            bits += HINT_BITS * held.iter().filter(is_hinted).count() as f64 / held.len() as f64;
        }
        Some(Finding { frame, when, require, held, delayed, support, bits })
    }
}

/// A lookup is cheap, so it is worth asking for even where good calls sometimes go without. Each is a number of tasks.
fn lookup_bits(held: usize, delayed: usize, stopped: usize) -> f64 {
    1.5 * held.min(4) as f64 - 0.25 * delayed as f64 - 1.5 * stopped as f64
}

fn complement(rows: &Rows) -> Rows {
    let mut others = rows.clone();
    others.toggle_range(..);
    others
}
