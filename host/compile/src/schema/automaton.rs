//! Builds the automaton of a regular expression, as the plain table that the core walks.

use std::collections::HashMap;

use groundgate_core::format::START_STATE;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::start;

const MAX_TABLE_BYTES: usize = 256 << 10;
const REJECT: u16 = 0;
const ACCEPT: u16 = 1;

pub(super) fn build(regex: &str) -> Result<Vec<u8>, String> {
    let too_large = || format!("its automaton is over the limit of {MAX_TABLE_BYTES} bytes");
    // The library's own table has wider rows and cells than ours.
    let limit = Some(8 * MAX_TABLE_BYTES);
    let config = dense::Config::new().start_kind(StartKind::Unanchored).accelerate(false);
    let nfa = regex_automata::nfa::thompson::Config::new().nfa_size_limit(limit);
    let built = dense::Builder::new()
        .configure(config.dfa_size_limit(limit).determinize_size_limit(limit))
        .thompson(nfa)
        .build(regex);
    let dfa = built.map_err(|error| {
        let cause = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
        let cause = cause.map(ToString::to_string).unwrap_or_default();
        if error.is_size_limit_exceeded() {
            too_large()
        } else {
            cause.lines().last().unwrap_or_default().replace("error: ", "")
        }
    })?;

    let classes = dfa.byte_classes();
    let samples: Vec<u8> = classes.representatives(..).filter_map(|unit| unit.as_u8()).collect();
    let width = samples.len() + 1;
    let mut states = vec![dfa.start_state(&start::Config::new()).map_err(|error| error.to_string())?];
    let mut numbers = HashMap::from([(states[0], START_STATE as u16)]);
    let mut cells = [vec![width as u16], vec![REJECT; width], vec![ACCEPT; width]].concat();
    let mut next = 0;
    while let Some(state) = states.get(next).copied() {
        for target in samples.iter().map(|byte| dfa.next_state(state, *byte)) {
            cells.push(match (dfa.is_match_state(target), dfa.is_dead_state(target)) {
                (true, _) => ACCEPT,
                (_, true) => REJECT,
                _ => *numbers.entry(target).or_insert_with(|| {
                    states.push(target);
                    (START_STATE + states.len() - 1) as u16
                }),
            });
        }
        cells.push(if dfa.is_match_state(dfa.next_eoi_state(state)) { ACCEPT } else { REJECT });
        if 2 * (START_STATE + states.len()) * width > MAX_TABLE_BYTES {
            return Err(too_large());
        }
        next += 1;
    }
    Ok((0..=255).map(|byte| classes.get(byte)).chain(cells.into_iter().flat_map(u16::to_le_bytes)).collect())
}
