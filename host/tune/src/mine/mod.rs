//! The proposer that needs no model.
//!
//! `samples` takes each write with the gate's state. For each tool, `terms` grows the values that a rule could speak
//! of, `conditions` and `literals` relate them, and a `frame` holds the result. `contrast` finds the conditions that
//! good calls meet and bad ones break, and `ideas` ranks them and writes them down as rules.

mod conditions;
mod contrast;
mod datum;
mod frame;
mod ideas;
mod literals;
mod samples;
mod terms;
mod vocabulary;

use std::collections::{BTreeSet, HashMap, HashSet};

use contrast::{Contrast, Scales};
use frame::{Frame, Labelled, frames};
use ideas::{Idea, ideas};
use itertools::Itertools;
use samples::{Sample, samples};
use vocabulary::{Tool, Vocabulary};

use crate::evidence::gist;
use crate::trace::{Case, Fate, Hold};
use crate::{Brief, Error, Manifest, Proposer};

/// The most good and the most bad calls of one tool that are mined. The replay then has them all.
const MAX_CALLS: usize = 300;

/// The most ideas that are kept for one draft.
const MAX_IDEAS: usize = 64;

/// An idea with this much less evidence is no rival to another.
const RIVAL_BITS: f64 = 3.0;

/// The most steps that a manifest cites.
const MAX_EVIDENCE: usize = 5;

/// Mines rules from the contrast between accepted and rejected calls, and between passed and failed trials.
#[derive(Default)]
pub struct Miner {
    /// Rules change no state, so what the input shows holds for every draft.
    seam: Option<Seam>,
    /// For each round's draft, the best first.
    proposals: HashMap<usize, Vec<Proposal>>,
}

struct Proposal {
    manifest: Manifest,
    /// The numbers of the samples that it would hold, in order.
    held: Vec<usize>,
    worth: f64,
}

impl Proposal {
    /// Whether it explains most of the other's calls, and far better. The other could then only win by luck.
    fn outshines(&self, other: &Self) -> bool {
        let shared = other.held.iter().filter(|sample| self.held.binary_search(sample).is_ok()).count();
        self.worth >= other.worth + RIVAL_BITS && shared * 2 > other.held.len()
    }
}

struct Seam {
    /// Those of a task stand together.
    samples: Vec<Sample>,
    /// The number of each sample's task.
    tasks: Vec<usize>,
    vocabulary: Vocabulary,
}

impl Proposer for Miner {
    fn name(&self) -> String {
        "miner".to_owned()
    }

    fn propose(&mut self, brief: &Brief<'_>) -> Result<Option<Manifest>, Error> {
        let seam = match &mut self.seam {
            Some(seam) => seam,
            none => none.insert(Seam::open(brief)?),
        };
        let proposals = self.proposals.entry(brief.round).or_insert_with(|| seam.proposals(brief));
        let failed = HashSet::<_>::from_iter(brief.failures.iter().map(|round| round.manifest.edit.idea()));
        let standing = proposals.iter().filter(|it| !failed.contains(&it.manifest.edit.idea())).collect_vec();
        let is_next =
            |it: &&&Proposal| !brief.has_tried(&it.manifest.edit) && !standing.iter().any(|other| other.outshines(it));
        Ok(standing.iter().find(is_next).map(|proposal| proposal.manifest.clone()))
    }
}

/// Whether a sample is good or bad in a contrast, if it is part of it.
fn is_good(sample: &Sample, case: Case<'_>, contrast: Contrast) -> Option<bool> {
    match contrast {
        Contrast::Rejections => Some(!sample.is_rejected),
        Contrast::Outcomes if case.is_unexplained() => Some(false),
        Contrast::Outcomes => (!sample.is_rejected && !case.run.has_failed()).then_some(true),
    }
}

/// The bad samples that the draft lets through.
fn wanted(samples: &[Sample], cases: &[Case<'_>], contrast: Contrast) -> BTreeSet<usize> {
    let is_wanted = |sample: &Sample| {
        let case = cases[sample.case];
        is_good(sample, case, contrast) == Some(false)
            && match contrast {
                Contrast::Rejections => case.trace.steps[sample.step].firmness() < 1.0,
                Contrast::Outcomes => case.trace.hold() == Hold::Allow,
            }
    };
    samples.iter().positions(is_wanted).collect()
}

impl Seam {
    fn open(brief: &Brief<'_>) -> Result<Self, Error> {
        let (cases, setup) = (&brief.cases, brief.input.packs()?.get(None)?);
        let vocabulary = Vocabulary::of(brief.input, setup.pack.pack());
        let mut samples = samples(brief.input, &vocabulary, cases)?;
        let task = |sample: &Sample| &cases[sample.case].run.task;
        samples.sort_by_key(task);
        let tasks = samples.chunk_by(|one, other| task(one) == task(other)).enumerate();
        let tasks = tasks.flat_map(|(number, same)| std::iter::repeat_n(number, same.len())).collect_vec();
        Ok(Self { samples, tasks, vocabulary })
    }

    /// Of the tools with bad calls, and of those that share an argument with one and so might share its rule.
    fn frames_for(&self, contrast: Contrast, cases: &[Case<'_>]) -> Vec<Frame> {
        let (wanted, vocabulary) = (wanted(&self.samples, cases, contrast), &self.vocabulary);
        let is_troubled = |tool: &&Tool| wanted.iter().any(|number| self.samples[*number].tool == tool.name);
        let troubled = vocabulary.tools.iter().filter(is_troubled).collect_vec();
        let shared =
            BTreeSet::from_iter(troubled.iter().flat_map(|tool| &tool.arguments).map(|argument| &argument.name));
        let is_related =
            |tool: &Tool| contrast == Contrast::Rejections && tool.arguments.iter().any(|it| shared.contains(&it.name));
        let frames_of = |tool: &Tool| {
            let labelled = self.samples.iter().enumerate().filter(|(_, sample)| sample.tool == tool.name);
            let labelled = labelled.filter_map(|(number, sample)| {
                let is_good = is_good(sample, cases[sample.case], contrast)?;
                (is_good || wanted.contains(&number)).then_some(Labelled {
                    number,
                    sample,
                    task: self.tasks[number],
                    is_good,
                })
            });
            let (good, bad): (Vec<_>, Vec<_>) = labelled.partition(|call| call.is_good);
            let thinned = [good, bad].into_iter().flat_map(|calls| {
                let step = calls.len().div_ceil(MAX_CALLS).max(1);
                calls.into_iter().step_by(step)
            });
            frames(tool, &vocabulary.variables, &thinned.sorted_by_key(|call| call.number).collect_vec())
        };
        vocabulary.tools.iter().filter(|tool| is_troubled(tool) || is_related(tool)).flat_map(frames_of).collect()
    }

    fn proposals(&self, brief: &Brief<'_>) -> Vec<Proposal> {
        // Each draft has frames of its own, since a call that it already holds must not move a bound.
        let frames = [Contrast::Rejections, Contrast::Outcomes].map(|it| (it, self.frames_for(it, &brief.cases)));
        let ideas = frames.iter().flat_map(|(contrast, frames)| {
            let wanted = wanted(&self.samples, &brief.cases, *contrast);
            let findings = frames
                .iter()
                .flat_map(|frame| Scales::new(frame, *contrast, &self.samples, &self.tasks, &wanted).findings());
            ideas(findings.collect(), *contrast)
        });
        let best = ideas.sorted_by(|one, other| other.worth.total_cmp(&one.worth)).take(MAX_IDEAS);
        best.map(|idea| Proposal { manifest: self.manifest(&idea, brief), held: idea.held(), worth: idea.worth })
            .collect()
    }

    fn manifest(&self, idea: &Idea<'_>, brief: &Brief<'_>) -> Manifest {
        let case = |number: &usize| brief.cases[self.samples[*number].case];
        let step = |number: &usize| &case(number).trace.steps[self.samples[*number].step];
        let (held, task) = (idea.held(), |number: &usize| case(number).run.task.clone());
        let errors = held.iter().flat_map(|number| &step(number).writes).filter(|write| write.fate == Fate::Rejected);
        let errors = errors.map(|write| gist(&write.result)).unique().take(3).join(" / ");
        let require = &idea.findings[0].require.text;
        let delayed = idea.findings.iter().flat_map(|finding| &finding.delayed);
        let cited = held.iter().unique_by(|number| task(number)).take(MAX_EVIDENCE);
        Manifest {
            evidence: cited.map(|number| case(number).place(step(number).position)).collect(),
            cause: match errors.as_str() {
                "" => format!("Calls without `{require}` stand out in failed trials"),
                _ => format!("Calls without `{require}` were rejected: {errors}"),
            },
            edit: idea.edit(&brief.draft.policy),
            fixes: held.iter().map(task).collect(),
            at_risk: delayed.filter(|number| !case(number).run.has_failed()).map(task).collect(),
        }
    }
}
