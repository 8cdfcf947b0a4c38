//! Which tasks a search may see. Trials of one task are alike, so a task is never divided.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::Serialize;

use crate::trace::Case;

/// The tasks are dealt into this many folds.
pub const FOLDS: u8 = 5;

/// What a task is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// The proposer sees it.
    Training,
    /// It helps to settle an edit.
    Validation,
    /// It is only reported on.
    Unseen,
}

impl Part {
    /// As reports spell it.
    pub fn name(self) -> &'static str {
        ["training", "validation", "unseen"][self as usize]
    }
}

/// The fold after the unseen one is for validation. With no `unseen` fold, that is the first.
pub(crate) fn split<'a>(
    cases: impl Iterator<Item = Case<'a>>,
    seed: u64,
    unseen: Option<u8>,
) -> BTreeMap<String, Part> {
    let mut trouble = BTreeMap::<&str, u8>::new();
    for case in cases {
        let worst = trouble.entry(&case.run.task).or_default();
        *worst = (*worst).max(if case.trace.has_rejection() { 2 } else { case.run.has_failed().into() });
    }
    let mut tasks = Vec::from_iter(trouble);
    tasks.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    // Rejections are rare, so each fold gets its share. The first three go to what is by default training.
    tasks.sort_by_key(|(_, trouble)| std::cmp::Reverse(*trouble));
    let part = |fold| match fold {
        _ if Some(fold) == unseen => Part::Unseen,
        _ if fold == unseen.map_or(0, |unseen| (unseen + 1) % FOLDS) => Part::Validation,
        _ => Part::Training,
    };
    tasks.into_iter().zip((0..FOLDS).cycle().skip(2)).map(|((task, _), fold)| (task.to_owned(), part(fold))).collect()
}
