//! The figures of a policy on some runs.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use crate::trace::{Case, Fate, Hold};

/// What sending a passed trial to read costs, where stopping it costs 1.
const READ_COST: f64 = 0.1;

/// So many of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

impl Share {
    pub(crate) fn add(&mut self, counts: bool) {
        *self = Self { count: self.count + usize::from(counts), of: self.of + 1 };
    }

    /// 0 of nothing is 0.
    pub(crate) fn percent(self) -> f64 {
        100.0 * self.count as f64 / self.of.max(1) as f64
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{} of {}", self.count, self.of))
    }
}

/// How well a policy does.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Figures {
    /// How many tasks they are from.
    pub tasks: usize,
    /// Of trials with a rejected write, those whose first was held.
    pub rejected: Share,
    /// Of failed trials, those with a stop.
    pub caught: Share,
    /// Of passed trials, those with a stop at a legal step.
    pub stopped: Share,
    /// Of passed trials, those that were only sent to read.
    pub read: Share,
    /// The percentage of actions that were held if illegal, and not stopped if legal.
    pub accuracy: f64,
    /// The accuracy less the percentage stopped, and less a tenth of that sent to read.
    pub score: f64,
}

impl Figures {
    pub(crate) fn of<'a>(cases: impl Iterator<Item = Case<'a>>) -> Self {
        let (mut figures, mut tasks, mut actions) = (Self::default(), BTreeSet::new(), Vec::new());
        for case @ Case { run, trace } in cases {
            tasks.insert(&run.task);
            if let Some(first) = trace.rejected().next() {
                figures.rejected.add(first.hold() != Hold::Allow);
            }
            actions.extend(trace.rejected().map(|step| step.firmness()));
            let most = trace.steps.iter().map(|step| step.hold()).max();
            if run.has_failed() {
                figures.caught.add(most == Some(Hold::Stop));
            } else {
                figures.stopped.add(trace.hold() == Hold::Stop);
                figures.read.add(most == Some(Hold::Read));
                let legal = trace.steps.iter().filter(|step| step.is_legal() && step.has(Fate::Accepted));
                actions.extend(legal.map(|step| f64::from(step.hold() != Hold::Stop)));
            }
            // Somewhere it has one illegal action. A lookup might have prevented that, so a read counts half.
            if case.is_unexplained() {
                actions.push([0.0, 0.5, 1.0][trace.hold() as usize]);
            }
        }
        let accuracy =
            if actions.is_empty() { 100.0 } else { 100.0 * actions.iter().sum::<f64>() / actions.len() as f64 };
        let score = accuracy - figures.stopped.percent() - READ_COST * figures.read.percent();
        Self { tasks: tasks.len(), accuracy, score, ..figures }
    }
}

/// How unlikely it is, in bits, that a blind pick of as many would have had as many `bad` ones: Fisher's exact test.
pub(crate) fn surprise(bad: Share, good: Share) -> f64 {
    use statrs::distribution::{DiscreteCDF, Hypergeometric};
    let [all, marked, drawn] = [bad.of + good.of, bad.of, bad.count + good.count].map(|count| count as u64);
    let chance = Hypergeometric::new(all, marked, drawn).ok().zip((bad.count as u64).checked_sub(1));
    -chance.map_or(1.0, |(draws, fewer)| draws.sf(fewer)).max(f64::MIN_POSITIVE).log2()
}
