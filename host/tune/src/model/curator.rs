//! Starts a bank of skills from runs, and improves one from later runs.
//!
//! The evaluator's data goes only into a diagnosis, whose answer is a choice and some numbers. The model that writes a
//! skill is asked afresh and never sees it.

use std::collections::{BTreeMap, BTreeSet};

use groundgate_agent::Skill;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::excerpt::excerpt;
use super::{Endpoint, MAX_SHOWN};
use crate::evidence::by_task;
use crate::manifest::MIN_TASKS;
use crate::text::clipped;
use crate::trace::Case;
use crate::words::WORDS;
use crate::{Brief, Edit, Error, Manifest, Place, Proposer};

/// The most messages of a trial that are shown, and the most characters of the evaluator's data.
const MAX_MESSAGES: usize = 60;
const MAX_PRIVILEGED: usize = 4000;

/// Asks a model for skills.
pub struct Curator(pub Endpoint);

#[derive(Deserialize)]
struct Written {
    #[serde(default)]
    cause: String,
    #[serde(default)]
    remove: Vec<String>,
    skills: Vec<Skill>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Rewrite,
    Split,
    Add,
}

#[derive(Deserialize)]
struct Diagnosis {
    action: Action,
    faults: Vec<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    contrast: usize,
    message: usize,
}

/// Two trials of one task. At least one is there.
#[derive(Clone, Copy)]
struct Contrast<'a> {
    task: &'a str,
    failed: Option<Case<'a>>,
    passed: Option<Case<'a>>,
}

impl Contrast<'_> {
    fn shown(&self) -> Value {
        let [failed, passed] =
            [self.failed, self.passed].map(|case| case.map(|case| excerpt(case.run, 0..MAX_MESSAGES)));
        json!({"failed_trial": failed, "passed_trial": passed})
    }
}

impl Proposer for Curator {
    fn name(&self) -> String {
        format!("skills by {}", self.0.model)
    }

    fn propose(&mut self, brief: &Brief<'_>) -> Result<Option<Manifest>, Error> {
        if brief.draft.skills.is_empty() { self.start(brief) } else { self.improve(brief) }
    }
}

impl Curator {
    /// A draft for each task, merged into one skill for each operation. A task's operation is its last write.
    fn start(&self, brief: &Brief<'_>) -> Result<Option<Manifest>, Error> {
        let mut operations = BTreeMap::<&str, Vec<Contrast<'_>>>::new();
        for (task, cases) in by_task(&brief.cases) {
            let [failed, passed] =
                [true, false].map(|failed| cases.iter().find(|case| case.run.has_failed() == failed).copied());
            if let Some(operation) = passed.into_iter().chain(failed).find_map(|case| case.written().last()) {
                operations.entry(operation).or_default().push(Contrast { task, failed, passed });
            }
        }
        let (mut bank, mut used) = (Vec::<Skill>::new(), Vec::new());
        for (operation, mut contrasts) in operations.into_iter().filter(|(_, contrasts)| contrasts.len() >= MIN_TASKS) {
            contrasts.sort_by_key(|contrast| (contrast.failed.is_none(), contrast.passed.is_none()));
            contrasts.truncate(MAX_SHOWN);
            let draft =
                |contrast: &Contrast<'_>| Ok(self.write(&WORDS.prompts.draft, &contrast.shown(), |_| None)?.skills);
            let drafts = contrasts.iter().map(draft).collect::<Result<Vec<_>, Error>>()?.concat();
            let data = json!({"operation": operation, "drafts": drafts, "names_taken": bank.iter().map(|it| &it.name).collect_vec()});
            let with_bank =
                |new: &Written| Edit::Skills { remove: Vec::new(), write: [&bank[..], &new.skills].concat() };
            let merged = self.write(&WORDS.prompts.merge, &data, |new| brief.fault_of(&with_bank(new)))?;
            bank.extend(merged.skills);
            used.extend(contrasts);
        }
        let edit = Edit::Skills { remove: Vec::new(), write: bank };
        let evidence = used
            .iter()
            .filter_map(|it| it.failed)
            .filter_map(|case| Some(case.place(case.trace.steps.last()?.position)));
        let manifest = manifest(brief, "There are no skills yet".to_owned(), edit, evidence.collect());
        Ok((!used.is_empty() && !brief.has_tried(&manifest.edit)).then_some(manifest))
    }

    /// Takes the groups of runs that selected the same skills, the one with the most failed tasks first. Each edit that
    /// fails moves on to the next.
    fn improve(&self, brief: &Brief<'_>) -> Result<Option<Manifest>, Error> {
        let mut groups = BTreeMap::<Vec<&str>, Vec<Contrast<'_>>>::new();
        for (task, cases) in by_task(&brief.cases) {
            let passed = cases.iter().find(|case| !case.run.has_failed()).copied();
            let failed = cases.iter().filter(|case| case.run.has_failed());
            for (skills, case) in
                failed.map(|case| (selected(brief, case), case)).unique_by(|(skills, _)| skills.clone())
            {
                groups.entry(skills).or_default().push(Contrast { task, failed: Some(*case), passed });
            }
        }
        let groups = groups.into_iter().filter(|(_, contrasts)| contrasts.len() >= MIN_TASKS);
        let tries = brief.failures.iter().filter(|round| round.parent == brief.round).count();
        for (names, mut contrasts) in
            groups.sorted_by_key(|(_, contrasts)| std::cmp::Reverse(contrasts.len())).skip(tries)
        {
            contrasts.sort_by_key(|contrast| contrast.passed.is_none());
            contrasts.truncate(MAX_SHOWN);
            let skills = brief.draft.skills.iter().filter(|skill| names.contains(&skill.name.as_str())).collect_vec();
            let (action, faults) = self.diagnose(&skills, &contrasts)?;
            if faults.is_empty() {
                continue;
            }
            let shown = faults
                .iter()
                .map(|(contrast, place)| json!({"went_wrong_at": place.message, "trials": contrast.shown()}));
            let index = brief.draft.skills.iter().map(|skill| [&skill.name, &skill.description]).collect_vec();
            let data =
                json!({"action": action, "skills": skills, "whole_bank": index, "contrasts": shown.collect_vec()});
            let edit = |new: &Written| Edit::Skills { remove: new.remove.clone(), write: new.skills.clone() };
            let written = self.write(&WORDS.prompts.rewrite, &data, |new| brief.fault_of(&edit(new)))?;
            let (edit, evidence) = (edit(&written), faults.into_iter().map(|(_, place)| place).collect());
            return Ok(Some(manifest(brief, written.cause, edit, evidence)));
        }
        Ok(None)
    }

    fn diagnose<'a>(
        &self,
        skills: &[&Skill],
        contrasts: &[Contrast<'a>],
    ) -> Result<(Action, Vec<(Contrast<'a>, Place)>), Error> {
        let shown = contrasts.iter().enumerate().map(|(number, contrast)| {
            let privileged =
                contrast.failed.map(|case| clipped(&json!(case.run.privileged).to_string(), MAX_PRIVILEGED));
            json!({"contrast": number, "trials": contrast.shown(), "privileged": privileged})
        });
        let data = json!({"skills": skills, "contrasts": shown.collect_vec()});
        let Diagnosis { action, faults } = self.0.ask(&WORDS.prompts.diagnose, &data, |_| None)?;
        // Only the number of a message that there is gets through.
        let located = faults.iter().unique_by(|fault| fault.contrast).filter_map(|fault| {
            let contrast = *contrasts.get(fault.contrast)?;
            let failed = contrast.failed?;
            let position = failed.run.conversation.indexes.iter().position(|index| *index == fault.message)?;
            Some((contrast, Place { task: contrast.task.to_owned(), ..failed.place(position) }))
        });
        Ok((action, located.collect()))
    }

    fn write(
        &self,
        prompt: &str,
        data: &Value,
        fault_of: impl Fn(&Written) -> Option<String>,
    ) -> Result<Written, Error> {
        self.0.ask(&format!("{prompt}\n\n{}", WORDS.prompts.skills), data, fault_of)
    }
}

/// The skills that a run's log names. Without any, those that its tools would have selected.
fn selected<'a>(brief: &Brief<'a>, case: &Case<'_>) -> Vec<&'a str> {
    let is_selected = |skill: &&Skill| match case.run.skills.is_empty() {
        true => calls_any(case, &skill.tools),
        false => case.run.skills.contains(&skill.name),
    };
    brief.draft.skills.iter().filter(is_selected).map(|skill| skill.name.as_str()).collect()
}

fn calls_any(case: &Case<'_>, tools: &[String]) -> bool {
    let mut calls = case.trace.steps.iter().flat_map(|step| case.run.calls_at(step.position));
    calls.any(|call| tools.iter().any(|tool| *tool == call.name))
}

/// It should fix the tasks that it was written from. At risk are the passed ones that will select its skills.
fn manifest(brief: &Brief<'_>, cause: String, edit: Edit, evidence: Vec<Place>) -> Manifest {
    let tools = if let Edit::Skills { write, .. } = &edit {
        write.iter().flat_map(|it| it.tools.clone()).collect()
    } else {
        Vec::new()
    };
    let passed = brief.cases.iter().filter(|case| !case.run.has_failed() && calls_any(case, &tools));
    let fixes = BTreeSet::from_iter(evidence.iter().map(|place| place.task.clone()));
    Manifest { at_risk: passed.map(|case| case.run.task.clone()).collect(), evidence, cause, edit, fixes }
}
