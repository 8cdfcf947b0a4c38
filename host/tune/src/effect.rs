//! Which runs an edit disturbs. This is computed, since the same runs are replayed before and after it.

use std::collections::BTreeSet;

use crate::score::{Share, surprise};
use crate::trace::{Case, Found, Hold, Step, Trace};

/// Holding failed trials counts once chance would do as well less than one time in a hundred.
const SIGNIFICANT_BITS: f64 = 6.65;

#[derive(Default)]
pub(crate) struct Effect {
    /// Tasks with a rejected write that is now held, or with a failed trial that is.
    pub(crate) fixed: BTreeSet<String>,
    /// Tasks with a new stop at a legal step of a passed trial.
    pub(crate) harmed: BTreeSet<String>,
    /// Of passed trials, those with such a stop.
    pub(crate) stopped: Share,
    /// Of passed trials, those that are newly sent to read.
    pub(crate) read: Share,
    /// Whether something that was held is now allowed.
    pub(crate) loosens: bool,
}

impl Effect {
    /// Each run as it was, with its new trace.
    pub(crate) fn of(pairs: &[(Case<'_>, &Trace)]) -> Self {
        let (mut effect, mut tools) = (Self::default(), BTreeSet::new());
        for (case @ Case { run, trace }, new) in pairs {
            let steps = || trace.steps.iter().zip(&new.steps);
            effect.loosens |= steps().any(|(old, new)| old.hold() != Hold::Allow && new.hold() == Hold::Allow);
            if trace.rejected().zip(new.rejected()).any(|(old, new)| new.firmness() > old.firmness()) {
                effect.fixed.insert(run.task.clone());
            }
            let changed = steps().filter(|(old, new)| new.beyond(old).next().is_some());
            tools.extend(changed.flat_map(|(old, _)| run.calls_at(old.position)).map(|call| &*call.name));
            if !run.has_failed() {
                let stops = new_findings(case.trace, new).any(Found::stops);
                effect.stopped.add(stops);
                effect.read.add(!stops && new_findings(case.trace, new).next().is_some());
                effect.harmed.extend(stops.then(|| run.task.clone()));
            }
        }
        effect.fixed.extend(caught(pairs, &tools));
        effect
    }
}

fn new_findings<'t>(old: &'t Trace, new: &'t Trace) -> impl Iterator<Item = &'t Found> {
    let is_legal = |(old, _): &(&Step, &Step)| old.is_legal();
    old.steps.iter().zip(&new.steps).filter(is_legal).flat_map(|(old, new)| new.beyond(old))
}

/// Any rule holds some failed trials by luck. So these count only if they stand out among the runs that call its tools.
fn caught(pairs: &[(Case<'_>, &Trace)], tools: &BTreeSet<&str>) -> BTreeSet<String> {
    let (mut tasks, mut failed, mut passed) = (BTreeSet::new(), 0, Share::default());
    for (case, new) in pairs.iter().filter(|(case, _)| case.written().any(|tool| tools.contains(tool))) {
        if case.is_unexplained() {
            failed += 1;
            tasks.extend((new.hold() > case.trace.hold()).then(|| case.run.task.clone()));
        } else if !case.run.has_failed() {
            passed.add(new_findings(case.trace, new).next().is_some());
        }
    }
    if surprise(Share { count: tasks.len(), of: failed }, passed) >= SIGNIFICANT_BITS { tasks } else { BTreeSet::new() }
}
