//! Runs an allowed batch stage by stage. Each stage is a message of its own, so the history shows only what ran.

use std::collections::VecDeque;

use groundgate_core::Outcome;

use super::api::Returned;
use super::review::Review;
use super::words::WORDS;
use super::{Action, Dialogue, Draft, Ending, Phase, ids};
use crate::formats::{feedback, results};
use crate::{Error, OwnedCall};

#[derive(Debug)]
pub(super) struct Batch {
    pub(super) running: Vec<OwnedCall>,
    later: VecDeque<Vec<OwnedCall>>,
    /// The held proposal for which these are the lookups.
    waiting: Option<Draft>,
}

pub(super) fn unknown(id: &str) -> Returned {
    Returned { id: id.to_owned(), text: WORDS.timed_out.clone(), outcome: Some(Outcome::Unknown) }
}

impl Batch {
    /// A call without an ending, or with one that cannot be read, has an unknown outcome.
    pub(super) fn results_of(&self, endings: Vec<Ending<'_>>) -> Vec<Returned> {
        let mut endings = endings.into_iter();
        let result = |OwnedCall { id, .. }: &OwnedCall| {
            let (text, outcome) = match endings.next() {
                Some(Ending::Result(json)) => match results::of(Some(json)) {
                    Ok(Some(it)) => (feedback::unmarked(&it.text).into_owned(), it.outcome),
                    _ => return unknown(id),
                },
                Some(Ending::Failed(cause)) => (format!("{} {cause}", WORDS.failed), Some(Outcome::Failed)),
                Some(Ending::Unknown) | None => return unknown(id),
            };
            Returned { id: id.clone(), text, outcome }
        };
        self.running.iter().map(result).collect()
    }
}

impl Dialogue {
    pub(super) fn start(&mut self, mut review: Review, waiting: Option<Draft>) -> Result<Action, Error> {
        let order = review.fields.order.take().filter(|stages| stages.len() > 1 && !self.options.shadow);
        if self.place.is_some() {
            self.prepare_for_framework(&mut review.draft, order.is_some());
        }
        let advice = review.fields.advice.iter().filter(|_| !self.options.shadow);
        self.turn.advice.extend(advice.map(|finding| crate::plain(&finding.text)));
        let mut later = VecDeque::new();
        match order {
            None => self.journal.record(&review.entry(None))?,
            Some(order) => {
                self.journal.note(&review.entry(Some("staged")));
                let stage = |stage: &Vec<usize>| stage.iter().map(|at| review.draft.calls[*at].clone()).collect();
                later = order.iter().map(stage).collect();
                (review.draft.calls, review.draft.is_verbatim) = (later.pop_front().unwrap_or_default(), false);
                self.journal.dispatched(&review.draft.calls)?;
            }
        }
        Ok(self.hand_out(review.draft, later, waiting))
    }

    fn prepare_for_framework(&mut self, draft: &mut Draft, is_staged: bool) {
        // A framework shows the text that comes with calls, and nothing has checked it.
        draft.is_verbatim &= self.options.shadow || !(is_staged || draft.has_preamble()) && self.turn.asides.is_empty();
        for call in draft.calls.iter_mut().filter(|_| !draft.is_verbatim) {
            let is_agreed = self.turn.approvals.iter().any(|(asked, is_yes)| *is_yes && asked.is_like(call));
            let is_first = !self.turn.dispatched.iter().any(|earlier| earlier.is_like(call));
            call.id = ids::fresh(if is_agreed && is_first { ids::YES } else { "" });
        }
    }

    fn hand_out(&mut self, stage: Draft, later: VecDeque<Vec<OwnedCall>>, waiting: Option<Draft>) -> Action {
        let calls = stage.calls.clone();
        self.is_verbatim = stage.is_verbatim;
        self.show(stage.into_messages(self.api));
        self.turn.dispatched.extend(calls.iter().cloned());
        self.phase = Phase::Results(Batch { running: calls.clone(), later, waiting });
        Action::Run { calls }
    }

    pub(super) fn settle(&mut self, results: &[Returned]) -> Result<(), Error> {
        if self.place.is_none() {
            self.show(self.api.results(results));
        }
        results.iter().try_for_each(|result| self.journal.returned(result))
    }

    pub(super) fn go_on(&mut self, Batch { running, mut later, waiting }: Batch) -> Result<Action, Error> {
        let Some(next) = later.pop_front() else {
            return match waiting {
                Some(draft) => self.decide(draft),
                None => self.ask_model(),
            };
        };
        if running.iter().all(|call| self.journal.gate.has_succeeded(call.call())) {
            self.journal.dispatched(&next)?;
            return Ok(self.hand_out(Draft { calls: next, ..Draft::default() }, later, waiting));
        }
        let skipped = next.into_iter().chain(later.into_iter().flatten()).collect();
        self.feed_back(Draft { calls: skipped, ..Draft::default() }, &[(None, WORDS.skipped.clone())])
    }
}
