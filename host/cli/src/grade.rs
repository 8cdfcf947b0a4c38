//! Graded trials, counted by task.

use std::collections::BTreeMap;

pub(crate) use groundgate_agent::Grade;

use crate::statistics::Trials;

/// The trials of a run, by task.
#[derive(Default)]
pub(crate) struct Tasks(pub(crate) BTreeMap<String, Trials>);

impl Tasks {
    pub(crate) fn add(&mut self, task: String, passed: bool) {
        let trials = self.0.entry(task).or_default();
        *trials = Trials { run: trials.run + 1, passed: trials.passed + u32::from(passed) };
    }
}
