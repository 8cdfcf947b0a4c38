//! What the runs show about a policy: an overview by cause, and a report for each task.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use crate::text::clipped;
use crate::trace::{Case, Fate, Hold, Place};

/// Of a task's passed trials and of its failed ones, this many are compared.
const COMPARED_TRIALS: usize = 8;

/// Steps that went wrong in the same way.
#[derive(Debug, Default, Serialize)]
pub struct Cause {
    /// A tool and the environment's words, or a rule.
    pub name: String,
    /// The steps.
    pub places: Vec<Place>,
    /// How many tasks they are in.
    pub tasks: usize,
}

/// What one trial did where another did something else.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Move {
    pub place: Place,
    /// None if it ended there.
    pub did: Option<String>,
}

/// Where a passed and a failed trial part ways.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Parting {
    pub passed: Move,
    pub failed: Move,
}

/// The trials of one task.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct TaskReport {
    pub task: String,
    pub trials: usize,
    pub failed: usize,
    pub parting: Option<Parting>,
}

/// Each list has the cause with the most tasks first.
#[derive(Debug, Serialize)]
pub struct Evidence {
    /// Writes that the gate allowed and the environment rejected.
    pub missed: Vec<Cause>,
    /// Writes that the gate held, and that the environment rejected or that break their schema.
    pub held: Vec<Cause>,
    /// Legal steps of passed trials that the gate stopped, by rule.
    pub stopped: Vec<Cause>,
    /// Every task.
    pub tasks: Vec<TaskReport>,
}

impl Evidence {
    pub(crate) fn of(cases: &[Case<'_>]) -> Self {
        let [mut missed, mut held, mut stopped] = [const { BTreeMap::<String, Vec<Place>>::new() }; 3];
        for (case, step) in cases.iter().flat_map(|case| case.trace.steps.iter().map(move |step| (case, step))) {
            for write in step.writes.iter().filter(|write| matches!(write.fate, Fate::Rejected | Fate::Malformed)) {
                let words = if write.fate == Fate::Rejected { gist(&write.result) } else { "breaks the schema".into() };
                let name = format!("{}: {words}", case.run.calls_at(step.position)[write.call].name);
                let causes = if step.hold() == Hold::Allow { &mut missed } else { &mut held };
                causes.entry(name).or_default().push(case.place(step.position));
            }
            let is_wrong = step.is_legal() && !case.run.has_failed();
            for rule in step.findings.iter().filter(|found| is_wrong && found.stops()).map(|it| &it.rule).unique() {
                stopped.entry(rule.clone()).or_default().push(case.place(step.position));
            }
        }
        let report = |(task, cases): (&str, Vec<Case<'_>>)| TaskReport {
            task: task.to_owned(),
            trials: cases.len(),
            failed: cases.iter().filter(|case| case.run.has_failed()).count(),
            parting: parting(&cases),
        };
        let tasks = by_task(cases).into_iter().map(report).collect();
        Self { missed: ranked(missed), held: ranked(held), stopped: ranked(stopped), tasks }
    }
}

pub(crate) fn by_task<'a>(cases: &[Case<'a>]) -> BTreeMap<&'a str, Vec<Case<'a>>> {
    cases.iter().map(|case| (case.run.task.as_str(), *case)).into_group_map().into_iter().collect()
}

fn ranked(causes: BTreeMap<String, Vec<Place>>) -> Vec<Cause> {
    let cause = |(name, places): (String, Vec<Place>)| Cause {
        name,
        tasks: BTreeSet::from_iter(places.iter().map(|place| &place.task)).len(),
        places,
    };
    causes.into_iter().map(cause).sorted_by_key(|cause| std::cmp::Reverse(cause.tasks)).collect()
}

/// An error without the ids and amounts that differ from call to call.
pub(crate) fn gist(error: &str) -> String {
    let words = error.split_whitespace().map(|word| if word.contains(char::is_numeric) { "…" } else { word });
    clipped(&words.dedup().join(" ").to_lowercase(), 120)
}

/// A call and its position. The order of keys and the spacing make no difference.
type Deed<'a> = (usize, &'a str, Option<Value>);

fn deeds<'a>(case: &Case<'a>, with_reads: bool) -> Vec<Deed<'a>> {
    let mut deeds = Vec::new();
    for step in &case.trace.steps {
        for (index, call) in case.run.calls_at(step.position).iter().enumerate() {
            if with_reads || step.writes.iter().any(|write| write.call == index && write.fate != Fate::NeverRan) {
                deeds.push((step.position, &*call.name, serde_json::from_str(&call.arguments).ok()));
            }
        }
    }
    deeds
}

/// The first write that differs between the two trials that agree longest. If all writes agree it is the first
/// lookup that differs, and otherwise their last messages.
pub(crate) fn parting(cases: &[Case<'_>]) -> Option<Parting> {
    let graded = |passed| cases.iter().filter(move |case| case.run.passed == Some(passed)).take(COMPARED_TRIALS);
    let agreed = |one: &[Deed<'_>], other: &[Deed<'_>]| {
        one.iter().zip(other).take_while(|(one, other)| (one.1, &one.2) == (other.1, &other.2)).count()
    };
    let pairs = graded(true).cartesian_product(graded(false));
    let (passed, failed) = pairs.max_by_key(|(one, other)| agreed(&deeds(one, false), &deeds(other, false)))?;
    let at = |case: &Case<'_>, position: Option<usize>| {
        let place = case.place(position.or(case.trace.steps.last().map(|step| step.position))?);
        Some(Move { place, did: position.and_then(|at| case.run.said_at(at)).map(|(_, text)| clipped(&text, 400)) })
    };
    let differing = [false, true].into_iter().find_map(|with_reads| {
        let both = [passed, failed].map(|case| deeds(case, with_reads));
        let next = agreed(&both[0], &both[1]);
        Some(both.map(|deeds| deeds.get(next).map(|deed| deed.0))).filter(|positions| *positions != [None, None])
    });
    let [one, other] = differing.unwrap_or([passed, failed].map(|case| Some(case.trace.steps.last()?.position)));
    Some(Parting { passed: at(passed, one)?, failed: at(failed, other)? })
}
