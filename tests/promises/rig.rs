//! A gate that can be copied, and verdicts that outlast it.

use std::sync::LazyLock;

use groundgate_compile::{Limits, Options, OwnedPack, Policy};
use groundgate_core::{Call, Check, Decision, Gate, Remedy, Verdict};
use groundgate_simulator::car::CAR;
use serde_json::Value;

pub const CAR_POLICY: &str = include_str!("../../policies/car/policy.toml");

/// With the firmware's limits, a gate is small enough to be copied for every check.
pub static CAR_PACK: LazyLock<OwnedPack> = LazyLock::new(|| car_pack(CAR_POLICY, Limits::FIRMWARE));

pub fn car_pack(policy: &str, limits: Limits) -> OwnedPack {
    let catalogue = Policy::builtin("car").unwrap().catalogue().cloned();
    Policy::new("car", policy, catalogue).compile(None, &Options { limits, ..Options::default() }).unwrap()
}

/// A call that owns its text.
#[derive(Clone, PartialEq)]
pub struct Act {
    pub tool: String,
    pub arguments: Value,
    text: String,
}

impl Act {
    pub fn new(tool: &str, arguments: Value) -> Self {
        Self { tool: tool.to_owned(), text: arguments.to_string(), arguments }
    }

    /// `name {arguments}`.
    pub fn parse(text: &str) -> Self {
        let (name, arguments) = text.split_once(' ').unwrap_or((text, "{}"));
        Self::of(Call { name, arguments })
    }

    fn of(call: Call<'_>) -> Self {
        Self::new(call.name, serde_json::from_str(call.arguments).unwrap())
    }

    /// With its arguments written as `text`.
    pub fn spelled(&self, text: String) -> Self {
        Self { text, ..self.clone() }
    }

    pub fn call(&self) -> Call<'_> {
        Call { name: &self.tool, arguments: &self.text }
    }
}

impl std::fmt::Debug for Act {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.tool, self.text)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub check: Check,
    pub rule: String,
    pub remedy: Remedy,
    pub call: Option<usize>,
    pub offer: Option<Act>,
    pub say: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub decision: Decision,
    pub findings: Vec<Found>,
    pub order: Vec<Vec<usize>>,
}

impl Answer {
    fn of(verdict: &Verdict<'_>) -> Self {
        let findings = verdict.findings().map(|finding| Found {
            check: finding.check,
            rule: finding.rule.to_owned(),
            remedy: finding.remedy,
            call: finding.call,
            offer: finding.offer.map(Act::of),
            say: finding.say.map(|say| say.to_string()),
        });
        let order = verdict.order().map(Iterator::collect).collect();
        Self { decision: verdict.decision(), findings: findings.collect(), order }
    }

    pub fn allows(&self) -> bool {
        self.decision == Decision::Allow
    }

    pub fn with(&self, remedy: Remedy) -> impl Iterator<Item = &Found> {
        self.findings.iter().filter(move |finding| finding.remedy == remedy)
    }
}

#[derive(Clone)]
pub struct Rig {
    pack: &'static OwnedPack,
    pub state: Vec<u8>,
    scratch: Vec<u8>,
}

impl Rig {
    /// With the simulated car's facts.
    pub fn new(pack: &'static OwnedPack) -> Self {
        let (mut state, mut scratch) = (vec![0; pack.pack().state_bytes()], vec![0; pack.pack().scratch_bytes()]);
        let mut gate = Gate::new(pack.pack(), &mut state, &mut scratch).unwrap();
        for (name, value) in CAR["facts"].as_object().unwrap() {
            gate.set(name, &value.to_string()).unwrap();
        }
        Self { pack, state, scratch }
    }

    pub fn gate(&mut self) -> Gate<'_> {
        Gate::resume(self.pack.pack(), &mut self.state, &mut self.scratch).unwrap()
    }

    pub fn check(&mut self, batch: &[Act]) -> Answer {
        Answer::of(&self.gate().check_calls(&batch.iter().map(Act::call).collect::<Vec<_>>()))
    }

    pub fn check_reply(&mut self, text: &str) -> Answer {
        Answer::of(&self.gate().check_reply(text, true))
    }
}
