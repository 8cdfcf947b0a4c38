//! Where edits come from.

use std::collections::HashSet;

use crate::trace::Case;
use crate::vet::Vet;
use crate::{Draft, Edit, Error, Manifest, Round};

/// A source of edits: [`Miner`](crate::Miner), [`RuleWriter`](crate::RuleWriter) or [`Curator`](crate::Curator).
pub trait Proposer {
    /// Tells its searches from those of other proposers in a journal.
    fn name(&self) -> String;

    /// An edit to the brief's draft that has not been tried, or None if it has no more.
    fn propose(&mut self, brief: &Brief<'_>) -> Result<Option<Manifest>, Error>;
}

/// All that a proposer may see. It has only training tasks.
pub struct Brief<'a> {
    /// The round that made the draft.
    pub round: usize,
    /// What to edit.
    pub draft: &'a Draft,
    /// Rounds that were dropped, the latest last.
    pub failures: Vec<&'a Round>,
    /// What the search started from.
    pub(crate) input: &'a Draft,
    pub(crate) cases: Vec<Case<'a>>,
    /// Ideas that have failed, or would lead to a draft that there already is.
    pub(crate) tried: HashSet<String>,
    pub(crate) vet: &'a Vet<'a>,
}

impl Brief<'_> {
    /// Whether proposing it would be a waste.
    pub fn has_tried(&self, edit: &Edit) -> bool {
        self.tried.contains(&edit.idea())
    }

    /// What would get it refused, so that a proposer can mend it first.
    pub fn fault_of(&self, edit: &Edit) -> Option<String> {
        match edit {
            _ if self.has_tried(edit) => Some("it has been tried before".to_owned()),
            Edit::Suggestion(_) => None,
            _ => self.vet.check(self.draft, edit, &Vec::from_iter(self.cases.iter().map(|case| case.run))).err(),
        }
    }
}
