//! Asks a model for an addition to the policy.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::excerpt::excerpt;
use super::{Endpoint, MAX_SHOWN};
use crate::evidence::{by_task, gist, parting};
use crate::trace::{Case, Fate, Hold};
use crate::words::WORDS;
use crate::{Brief, Edit, Error, Manifest, Proposer};

/// How many messages before a failing step are shown with it.
const CONTEXT: usize = 10;

/// How many failed edits the model is reminded of.
const MAX_FAILURES: usize = 10;

/// Shows a model the policy and a few failing steps.
pub struct RuleWriter(pub Endpoint);

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    cause: String,
    add: Option<String>,
    suggestion: Option<String>,
    #[serde(default)]
    fixes: Vec<Value>,
    #[serde(default)]
    at_risk: Vec<Value>,
}

impl Answer {
    fn edit(&self) -> Option<Edit> {
        self.add.clone().map(Edit::Add).or(self.suggestion.clone().map(Edit::Suggestion))
    }
}

/// A step that the gate should have held.
struct Failing<'a> {
    case: Case<'a>,
    position: usize,
    /// Steps that have the same are shown together.
    cause: String,
    /// What a passed trial did in its place.
    instead: Option<String>,
}

impl Proposer for RuleWriter {
    fn name(&self) -> String {
        format!("rules by {}", self.0.model)
    }

    fn propose(&mut self, brief: &Brief<'_>) -> Result<Option<Manifest>, Error> {
        let steps = failing_steps(brief);
        if steps.is_empty() {
            return Ok(None);
        }
        let shown = steps.iter().map(|Failing { case, position, instead, .. }| {
            let results = case.run.calls_at(*position).len();
            json!({
                "task": case.run.task,
                "trial_passed": case.run.passed,
                "failing_message": case.place(*position).message,
                "messages": excerpt(case.run, position.saturating_sub(CONTEXT)..position + results + 1),
                "a_passed_trial_did": instead,
            })
        });
        let failures = brief.failures.iter().rev().take(MAX_FAILURES);
        let failures = failures.map(|round| json!({"edit": round.manifest.edit, "outcome": round.outcome}));
        let data = json!({
            "policy": brief.draft.policy,
            "tools": serde_json::from_str::<Value>(&brief.draft.catalogue.to_full_json()).unwrap_or_default(),
            "steps": shown.collect_vec(),
            "failed_edits": failures.collect_vec(),
        });
        let answer = self.0.ask(&WORDS.prompts.rules, &data, |answer: &Answer| brief.fault_of(&answer.edit()?))?;
        let tasks = |names: &[Value]| {
            BTreeSet::from_iter(names.iter().map(|it| it.as_str().map_or(it.to_string(), Into::into)))
        };
        Ok(answer.edit().map(|edit| Manifest {
            evidence: steps.iter().map(|step| step.case.place(step.position)).collect(),
            edit,
            fixes: tasks(&answer.fixes),
            at_risk: tasks(&answer.at_risk),
            cause: answer.cause,
        }))
    }
}

/// One step for each task, those of the commonest cause first. Each edit that fails moves on to the next cause.
fn failing_steps<'a>(brief: &Brief<'a>) -> Vec<Failing<'a>> {
    let rejected = brief.cases.iter().flat_map(|case| {
        case.trace.rejected().filter(|step| step.firmness() < 1.0).filter_map(|step| {
            let write = step.writes.iter().find(|write| write.fate == Fate::Rejected)?;
            Some(Failing { case: *case, position: step.position, cause: gist(&write.result), instead: None })
        })
    });
    let parted = by_task(&brief.cases).into_values().filter_map(|mut cases| {
        cases.retain(|case| !case.run.has_failed() || case.is_unexplained() && case.trace.hold() < Hold::Stop);
        let parting = parting(&cases)?;
        let case = *cases.iter().find(|case| case.run.id == parting.failed.place.trial)?;
        let position =
            case.trace.steps.iter().map(|step| step.position).find(|at| case.place(*at) == parting.failed.place)?;
        let cause = case.run.calls_at(position).iter().map(|call| &call.name).join(" ");
        Some(Failing { case, position, cause, instead: parting.passed.did })
    });
    let steps = rejected.chain(parted).unique_by(|step| (step.cause.clone(), step.case.run.task.clone()));
    let causes = steps.into_group_map_by(|step| step.cause.clone()).into_values();
    let mut causes =
        causes.sorted_by_key(|steps| (std::cmp::Reverse(steps.len()), steps[0].cause.clone())).collect_vec();
    let tries = brief.failures.iter().filter(|round| round.parent == brief.round).count();
    let turn = tries % causes.len().max(1);
    causes.rotate_left(turn);
    causes.into_iter().flatten().take(MAX_SHOWN).collect()
}
