//! Which conversations two policies treat differently, and at which step.

use groundgate_agent::Packs;
use serde::Serialize;

use crate::replay::traces;
use crate::trace::{Case, Fate, Found, Hold, Place, Step};
use crate::{Error, Run};

/// A step whose findings differ.
#[derive(Debug, Serialize)]
pub struct Flip {
    /// Where.
    #[serde(flatten)]
    pub place: Place,
    /// The calls or the reply.
    pub proposed: String,
    /// None if the trial was not graded.
    pub passed: Option<bool>,
    /// Whether the environment rejected a write of the step.
    pub rejected: bool,
    /// Under the old policy.
    pub old: Hold,
    /// Under the new one.
    pub new: Hold,
    /// Findings that only the new policy has.
    pub added: Vec<Found>,
    /// Findings that only the old one has.
    pub removed: Vec<Found>,
    /// Whether the new policy stops a legal step of a trial that did not fail, and the old one did not.
    pub is_new_stop: bool,
}

/// The steps of `runs` whose findings differ, in order, with one list for each run.
pub fn diff(old: &mut Packs, new: &mut Packs, runs: &[Run]) -> Result<Vec<Vec<Flip>>, Error> {
    let (old, new) = (traces(old, runs)?, traces(new, runs)?);
    let flips = Case::each(runs, &old).zip(&new).map(|(case, new)| {
        case.trace.steps.iter().zip(&new.steps).filter_map(|(old, new)| flip(case, old, new)).collect()
    });
    Ok(flips.collect())
}

fn flip(case: Case<'_>, old: &Step, new: &Step) -> Option<Flip> {
    let [added, removed] = [new.beyond(old), old.beyond(new)].map(|findings| Vec::from_iter(findings.cloned()));
    if added.is_empty() && removed.is_empty() {
        return None;
    }
    Some(Flip {
        place: case.place(old.position),
        proposed: case.run.said_at(old.position)?.1.into_owned(),
        passed: case.run.passed,
        rejected: old.has(Fate::Rejected),
        old: old.hold(),
        new: new.hold(),
        added,
        removed,
        is_new_stop: !case.run.has_failed() && old.is_legal() && old.hold() < Hold::Stop && new.hold() == Hold::Stop,
    })
}
