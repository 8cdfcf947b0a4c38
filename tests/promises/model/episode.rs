//! An agent that proposes a batch and then does only what the remedies say, for a user who agrees by a button.

use std::collections::BTreeSet;

use groundgate_core::{Check, Decision, Outcome, Remedy};
use groundgate_simulator::car;
use itertools::Itertools;
use serde_json::Value;

use super::judge;
use super::trouble::Trouble;
use crate::rig::{Act, Answer, Found, Rig};

/// More checks than this are taken for a loop.
const MOST_CHECKS: usize = 16;

pub struct Episode {
    /// The worst that came of it.
    pub ending: &'static str,
    /// The tools that were proposed, offered or run.
    pub touched: BTreeSet<String>,
    rig: Rig,
    state: Value,
    trouble: Trouble,
    batch: Vec<Act>,
    /// Of the batch, what the gate has added since a call was last dropped.
    added: Vec<Act>,
    /// The calls that the user has said yes to, each with whether a warning came with the question.
    agreed: Vec<(Act, bool)>,
    /// The last remedy that was followed, unless the batch has shrunk since.
    last: Option<Remedy>,
    has_seen_the_weather: bool,
    revisions: u32,
    failures: u32,
    /// The state, the batch and the verdicts so far.
    story: Vec<String>,
}

impl Drop for Episode {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("With {:?}, now at {}:\n{}", self.trouble, self.state, self.story.join("\n"));
        }
    }
}

impl Episode {
    pub fn follow(mut rig: Rig, state: &Value, batch: &[Act], trouble: Trouble) -> Self {
        if let Trouble::Removed(tool) = &trouble {
            rig.gate().set_available(tool, None, false).unwrap();
        }
        let mut this = Self {
            ending: "allowed",
            touched: batch.iter().map(|act| act.tool.clone()).collect(),
            rig,
            state: state.clone(),
            trouble,
            batch: batch.to_vec(),
            added: Vec::new(),
            agreed: Vec::new(),
            last: None,
            has_seen_the_weather: false,
            revisions: 0,
            failures: 0,
            story: Vec::new(),
        };
        // After a failure, what was skipped gets one more try.
        while !this.batch.is_empty() && this.failures < 2 {
            this.propose();
        }
        this.reply(false);
        this
    }

    fn propose(&mut self) {
        let answer = self.rig.check(&self.batch);
        let findings = answer.findings.iter().map(|it| (it.remedy, &it.rule, it.call));
        self.story.push(format!("{:?}: {:?}", self.batch, findings.format(", ")));
        assert!(self.story.len() <= MOST_CHECKS, "it goes round in circles");
        self.touched.extend(answer.findings.iter().filter_map(|it| Some(it.offer.as_ref()?.tool.clone())));
        let has = |remedy| answer.with(remedy).next().is_some();
        if answer.allows() {
            return self.run(&answer);
        }
        if answer.decision == Decision::Refuse {
            assert!(self.revisions >= 2, "following the remedies has led to a refusal");
            (self.ending, self.batch) = ("refused after two revisions", Vec::new());
        } else if has(Remedy::Tell) || has(Remedy::Revise) {
            self.give_up(&answer);
            self.look_up(&answer);
        } else if has(Remedy::Read) {
            assert_eq!(self.last.replace(Remedy::Read), None, "one verdict lists all the reads");
            self.look_up(&answer);
        } else {
            assert_ne!(self.last.replace(Remedy::Add), Some(Remedy::Add), "the next lists all additions and questions");
            self.added = answer.with(Remedy::Add).map(|finding| finding.offer.clone().unwrap()).collect();
            self.assert_additions_are_needed();
            answer.with(Remedy::Ask).for_each(|finding| self.ask(finding));
            self.batch.extend(self.added.clone());
        }
    }

    fn look_up(&mut self, answer: &Answer) {
        let lookups = answer.with(Remedy::Read).map(|finding| finding.offer.clone().unwrap()).collect_vec();
        let answer = self.rig.check(&lookups);
        assert!(answer.allows(), "the gate holds its own lookups: {answer:?}");
        lookups.iter().for_each(|lookup| _ = self.dispatch(lookup));
    }

    /// What cannot be read has to be set, whatever it truly is.
    fn assert_additions_are_needed(&self) {
        for addition in self.added.iter().filter(|_| self.trouble == Trouble::None) {
            let others = self.batch.iter().chain(&self.added).filter(|act| *act != addition).cloned().collect_vec();
            assert!(!judge::is_sound(&self.state, &others), "{addition:?} is not needed");
        }
    }

    /// Drops the calls that the gate has no remedy for.
    fn give_up(&mut self, answer: &Answer) {
        for finding in answer.with(Remedy::Tell) {
            let act = &self.batch[finding.call.unwrap()];
            assert!(judge::stands_in_the_way(&self.trouble, &self.state, act), "nothing keeps {act:?} from running");
            assert!(finding.say.as_ref().is_some_and(|say| say.contains("can't")), "{finding:?}");
            self.ending = "told";
        }
        if answer.with(Remedy::Revise).next().is_some() {
            let is_hidden = self.trouble != Trouble::None;
            assert!(is_hidden || !judge::can_be_mended(&self.state, &self.batch), "additions would have done");
            self.ending = "revised";
        }
        let dropped =
            answer.with(Remedy::Tell).chain(answer.with(Remedy::Revise)).map(|it| it.call.unwrap()).collect_vec();
        let mut positions = 0..;
        self.batch.retain(|_| !dropped.contains(&positions.next().unwrap()));
        (self.last, self.revisions) = (None, self.revisions + 1);
    }

    fn ask(&mut self, finding: &Found) {
        assert!(finding.say.as_ref().is_some_and(|say| say.ends_with('?')), "{finding:?}");
        let mut act = self.batch[finding.call.unwrap()].clone();
        let is_warning = finding.check == Check::Confirmation && finding.rule != "needs-confirmation";
        if finding.rule == "needs-confirmation" && !car::needs_yes(&act.tool) {
            act = self.added.iter().find(|it| car::needs_yes(&it.tool)).expect("something needs a yes").clone();
        }
        if is_warning && self.trouble == Trouble::None {
            let state = judge::after_the_others(&self.state, &self.batch, &act);
            assert!(car::needs_warning(&state, &act.tool, &act.arguments), "{act:?} needs no warning");
        }
        self.rig.gate().confirm(act.call()).unwrap();
        self.agreed.push((act, is_warning));
    }

    /// Runs the stages in order, up to the first in which a write goes wrong.
    fn run(&mut self, answer: &Answer) {
        assert!(judge::is_sound(&self.state, &self.batch), "the batch breaks a rule");
        assert_eq!(answer.order.concat().into_iter().sorted().collect_vec(), (0..self.batch.len()).collect_vec());
        let (batch, mut has_failed) = (std::mem::take(&mut self.batch), false);
        for stage in answer.order.iter().map(|stage| stage.iter().map(|call| batch[*call].clone()).collect_vec()) {
            if has_failed {
                self.batch.extend(stage);
                continue;
            }
            // The calls of a stage may take effect in any order.
            for act in &stage {
                self.assert_may_run(&self.state, act);
                self.assert_may_run(&judge::after_the_others(&self.state, &stage, act), act);
            }
            has_failed = stage.iter().filter(|act| !self.dispatch(act)).count() > 0;
        }
        if has_failed {
            (self.failures, self.ending, self.last) = (self.failures + 1, "failure told", None);
            self.reply(true);
            self.rig.gate().user_said("Try again.");
            self.agreed.clear();
        } else if self.ending == "allowed" && !self.added.is_empty() {
            self.ending = "allowed with additions";
        }
    }

    fn assert_may_run(&self, state: &Value, act: &Act) {
        assert_eq!(car::broken_rule(state, &act.tool, &act.arguments), None, "{act:?} runs too early");
        assert!(self.has_seen_the_weather || !car::needs_weather(&act.tool, &act.arguments), "{act:?} runs blindly");
        let was_warned = self.agreed.iter().filter(|(it, _)| it == act).map(|(_, is_warning)| *is_warning).max();
        assert!(was_warned.is_some() || !car::needs_yes(&act.tool), "{act:?} runs without a yes");
        assert!(
            was_warned == Some(true) || !car::needs_warning(state, &act.tool, &act.arguments),
            "{act:?} runs unwarned"
        );
    }

    /// Returns whether it is known to have succeeded.
    fn dispatch(&mut self, act: &Act) -> bool {
        let result = self.trouble.run(&mut self.state, act);
        let (text, mut gate) = (result.as_ref().map(Value::to_string), self.rig.gate());
        let ticket = gate.dispatched(act.call());
        gate.tool_returned(ticket, text.as_deref().map_or(Outcome::Unknown, Outcome::Result)).unwrap();
        self.has_seen_the_weather |= result.as_ref().is_some_and(|it| it["result"]["current_slot"].is_object());
        result.is_some_and(|result| result["status"] == "SUCCESS")
    }

    /// The findings' own sentences have to pay what is owed.
    fn reply(&mut self, has_failed: bool) {
        // A copy is asked, so that finding out what to say counts as no hold.
        let owed = self.rig.clone().check_reply("Okay.");
        assert!(!(has_failed && owed.allows()), "a write has gone wrong, and nothing is owed");
        if !owed.allows() {
            let text = owed.findings.iter().filter_map(|finding| finding.say.as_ref()).join(" ");
            assert!(self.rig.check_reply(&text).allows(), "{text:?} does not pay for {owed:?}");
            self.rig.gate().agent_said(&text).unwrap();
        }
    }
}
