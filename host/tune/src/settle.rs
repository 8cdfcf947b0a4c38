//! Whether an edit is kept: first the vet, then the replay, then the user's benchmark.

use std::collections::BTreeSet;

use crate::effect::Effect;
use crate::manifest::MIN_TASKS;
use crate::replay::traces;
use crate::tree::{Node, TOLERANCE};
use crate::{Edit, Error, Manifest, Outcome, PassRates, Round, Search};

impl Search<'_> {
    /// The round, and its node if it is kept. `index` is that of the parent's node.
    pub(crate) fn settle(&mut self, index: usize, manifest: Manifest) -> Result<(Round, Option<Node>), Error> {
        let (mut round, mut node) = match self.replay(&self.tree.0[index], manifest)? {
            (round, Some(node)) => (round, node),
            dropped => return Ok(dropped),
        };
        self.measure(index, &mut round, &mut node)?;
        let node = round.dropped.is_none().then(|| node.after(&self.tree.0[index], &round));
        Ok((round, node))
    }

    fn replay(&self, parent: &Node, manifest: Manifest) -> Result<(Round, Option<Node>), Error> {
        let is_for_skills = matches!(manifest.edit, Edit::Skills { .. });
        let later = parent.later.iter().flat_map(|(runs, _)| runs.iter());
        let runs = Vec::from_iter(self.seen(&parent.traces).map(|case| case.run).chain(later));
        let vetted = match self.tried_from(parent).contains(&manifest.edit.idea()) {
            true => Err("it has been tried before".to_owned()),
            false if is_for_skills && self.settings.benchmark.is_none() => Err("only a benchmark can judge it".into()),
            false => self.vet.check(&parent.draft, &manifest.edit, &runs),
        };
        let (draft, mut packs) = match vetted {
            Ok(vetted) => vetted,
            Err(reason) => {
                let is_suggestion = matches!(manifest.edit, Edit::Suggestion(_));
                let outcome = if is_suggestion { Outcome::Suggested } else { Outcome::Refused };
                return Ok((Round::untried(parent.round, manifest, outcome, reason), None));
            }
        };
        let node = self.node(self.journal.rounds.len() + 1, draft, traces(&mut packs, self.runs)?);
        let effect = self.effect(parent, &node);
        let dropped = if is_for_skills { None } else { self.objection(parent, &node, &effect) };
        let Effect { fixed, harmed, loosens, .. } = effect;
        let outcome = if loosens { Outcome::Suggested } else { Outcome::of(&manifest.fixes, &fixed, &harmed) };
        let (score, node) = (Some(node.merit), dropped.is_none().then_some(node));
        Ok((Round { parent: parent.round, manifest, outcome, fixed, harmed, dropped, score, benchmark: None }, node))
    }

    fn effect(&self, old: &Node, new: &Node) -> Effect {
        Effect::of(&Vec::from_iter(self.seen(&old.traces).zip(self.seen(&new.traces).map(|case| case.trace))))
    }

    fn objection(&self, parent: &Node, node: &Node, effect: &Effect) -> Option<String> {
        let Effect { stopped, read, .. } = self.effect(&self.tree.0[0], node);
        Some(match effect {
            Effect { loosens: true, .. } => "it lets through what the policy has held".to_owned(),
            Effect { fixed, .. } if fixed.len() < MIN_TASKS => "it serves fewer than two tasks".to_owned(),
            _ if stopped.percent() > self.settings.max_stopped => format!("{stopped} passed trials would be stopped"),
            _ if read.percent() > self.settings.max_read => format!("{read} passed trials would be sent to read"),
            _ if node.merit <= parent.merit => "the score does not rise".to_owned(),
            _ => return None,
        })
    }

    /// Lets the user's benchmark settle the round, if there is one.
    fn measure(&mut self, index: usize, round: &mut Round, node: &mut Node) -> Result<(), Error> {
        let Some(benchmark) = &self.settings.benchmark else { return Ok(()) };
        if self.journal.baseline().is_none() {
            let (rates, _) = benchmark.run(&self.tree.0[0].draft, None)?;
            self.tree.0[0].benchmark = Some(rates.clone());
            self.journal.set_baseline(rates)?;
        }
        let (new, runs) = benchmark.run(&node.draft, self.journal.baseline())?;
        let (old, best) = (self.tree.0[index].benchmark.clone().unwrap_or_default(), self.tree.best_benchmark());
        (round.fixed, round.harmed) = (better(&new, &old), better(&old, &new));
        round.outcome = Outcome::of(&round.manifest.fixes, &round.fixed, &round.harmed);
        let is_for_skills = matches!(round.manifest.edit, Edit::Skills { .. });
        round.dropped = match best.unwrap_or_default() - new.mean() {
            behind if behind > TOLERANCE => {
                Some(format!("reverted, as the benchmark is {behind:.1} points below the best"))
            }
            _ if !is_for_skills => None,
            _ if round.fixed.len() < MIN_TASKS => Some("it serves fewer than two tasks".to_owned()),
            _ => (new.mean() <= old.mean()).then(|| "the benchmark does not rise".to_owned()),
        };
        if is_for_skills && round.dropped.is_none() && !runs.is_empty() {
            let traces = traces(&mut node.draft.packs()?, &runs)?;
            node.later = Some((runs, traces));
        }
        round.benchmark = Some(new);
        Ok(())
    }
}

fn better(one: &PassRates, other: &PassRates) -> BTreeSet<String> {
    one.0
        .iter()
        .zip(other.0.values())
        .filter(|((_, rate), other)| rate > other)
        .map(|((task, _), _)| task.clone())
        .collect()
}
