//! The car policy against the simulated car: every state, every batch of up to three writes, and every trouble.
//!
//! `spaces` lists the cases, `episode` follows the remedies of each to the end, and `judge` says what should come of it.

mod episode;
mod judge;
mod spaces;
mod trouble;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use groundgate_compile::{Limits, OwnedPack};
use groundgate_core::Outcome;
use groundgate_simulator::{car, effort};
use itertools::{Itertools, iproduct};

use crate::rig::{CAR_PACK, CAR_POLICY, Rig, car_pack};
use episode::Episode;
use spaces::Space;
use trouble::Trouble;

/// Tries one pair of a state and a batch in `one_in`, and counts the episodes by their endings.
fn explore(pack: &'static OwnedPack, space: &Space, one_in: u64) -> BTreeMap<&'static str, u64> {
    let mut rig = Rig::new(pack);
    for lookup in &space.known {
        let result = car::run(&mut space.states[0].clone(), &lookup.tool, &lookup.arguments).to_string();
        let ticket = rig.gate().dispatched(lookup.call());
        rig.gate().tool_returned(ticket, Outcome::Result(&result)).unwrap();
    }
    rig.gate().user_said("Hello.");

    let batches = (1..=space.most_in_a_batch).flat_map(|size| space.writes.iter().combinations(size)).collect_vec();
    let (mut rng, mut tried, mut tally) = (fastrand::Rng::with_seed(0), 0, BTreeMap::new());
    for (batch, state) in iproduct!(&batches, &space.states) {
        if rng.u64(..one_in) != 0 {
            continue;
        }
        let mut batch = batch.iter().copied().cloned().collect_vec();
        rng.shuffle(&mut batch);
        let mut follow = |trouble| {
            let episode = Episode::follow(rig.clone(), state, &batch, trouble);
            *tally.entry(episode.ending).or_default() += 1;
            (episode.ending, episode.touched.clone())
        };
        // A trouble changes nothing for a tool that is never called, or for a lone call that is wrong anyway.
        let (ending, touched) = follow(Trouble::None);
        if batch.len() > 1 || ending != "revised" {
            touched.iter().flat_map(|tool| Trouble::all_with(tool)).for_each(|it| drop(follow(it)));
        }
        tried += 1;
    }
    let (all, episodes) = (space.states.len() * batches.len(), tally.values().sum::<u64>());
    println!("{tried} of {all} pairs of a state and a batch, in {episodes} episodes: {tally:?}");
    tally
}

/// With `EFFORT=100` every case is tried.
fn check(space: Space, one_in: u64) {
    let tally = explore(&CAR_PACK, &space, one_in.div_ceil(effort()));
    assert!(
        ["allowed", "told", "failure told"].iter().all(|ending| tally.contains_key(ending)),
        "too little was tried"
    );
}

#[test]
fn the_roof() {
    check(spaces::roof(), 1);
}

#[test]
fn the_lights() {
    check(spaces::lights(), 1);
}

#[test]
fn the_climate_with_every_single_write() {
    check(spaces::climate_singly(), 16);
}

#[test]
fn the_climate_with_batches() {
    check(spaces::climate_in_batches(), 100);
}

#[test]
fn a_trip_with_every_single_edit() {
    check(spaces::trips_singly(), 1);
}

#[test]
fn a_trip_with_batches() {
    check(spaces::trips_in_batches(), 1);
}

#[test]
fn all_parts_together() {
    check(spaces::all_parts(), 20);
}

/// So the check can fail, and no rule on a write is beyond its reach.
#[test]
fn a_policy_that_lacks_any_one_rule_is_found_out() {
    let spaces = [spaces::roof(), spaces::lights(), spaces::climate_singly(), spaces::trips_singly()];
    let (mut caught, mut missed) = (0, Vec::new());
    for rule in CAR_POLICY.split("[[rules]]\n").skip(1) {
        let (id, rest) = rule.split_once('\n').unwrap();
        let tool = rest.split('"').nth(1).unwrap();
        let Some(space) = spaces.iter().find(|space| space.writes.iter().any(|act| act.tool == tool)) else { continue };
        let writes = space.writes.iter().filter(|act| act.tool == tool).cloned().collect();
        let space = Space { states: space.states.clone(), writes, most_in_a_batch: 1, known: space.known.clone() };
        let weakened = car_pack(&CAR_POLICY.replace(id, &format!("{id}\nstrength = 'off'")), Limits::FIRMWARE);
        let pack = &*Box::leak(Box::new(weakened));
        match catch_unwind(AssertUnwindSafe(|| explore(pack, &space, 1))) {
            Ok(_) => missed.push(id),
            Err(_) => caught += 1,
        }
    }
    assert_eq!((caught, missed), (33, Vec::new()));
}
