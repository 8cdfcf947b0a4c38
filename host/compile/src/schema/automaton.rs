//! Builds the automaton of a regular expression, as the plain table that the core walks.

use std::collections::HashMap;
use std::hash::Hash;

use groundgate_core::format::START_STATE;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::start;

const MAX_TABLE_BYTES: usize = 256 << 10;

/// The library's own tables have wider rows and cells than ours.
const LIBRARY_LIMIT: Option<usize> = Some(8 * MAX_TABLE_BYTES);

pub(super) const REJECT: u16 = 0;
pub(super) const ACCEPT: u16 = 1;
pub(super) const START: u16 = START_STATE as u16;

pub(super) enum Next<S> {
    Reject,
    Accept,
    State(S),
}

/// A row for each state, with a column for each class of bytes and one for the end of the text.
pub(super) struct Table {
    classes: Vec<u8>,
    rows: Vec<Vec<u16>>,
}

impl Table {
    /// Numbers the states that can be reached from `start`. Bytes of one `class` have to lead to the same.
    pub(super) fn explore<S: Clone + Eq + Hash, C: Eq + Hash>(
        start: S,
        class: impl Fn(u8) -> C,
        next: impl Fn(&S, u8) -> Result<Next<S>, String>,
        accepts_at_end: impl Fn(&S) -> Result<bool, String>,
    ) -> Result<Self, String> {
        let (mut columns, mut samples) = (HashMap::new(), Vec::new());
        let column = |byte| *columns.entry(class(byte)).or_insert_with(|| (samples.len() as u8, samples.push(byte)).0);
        let classes = (0..=255).map(column).collect();
        let width = samples.len() + 1;
        let (mut states, mut numbers) = (vec![start.clone()], HashMap::from([(start, START)]));
        let mut rows = vec![vec![REJECT; width], vec![ACCEPT; width]];
        while let Some(state) = states.get(rows.len() - START_STATE).cloned() {
            let mut row = Vec::new();
            for byte in &samples {
                row.push(match next(&state, *byte)? {
                    Next::Reject => REJECT,
                    Next::Accept => ACCEPT,
                    Next::State(target) => *numbers.entry(target).or_insert_with_key(|target| {
                        states.push(target.clone());
                        (START_STATE + states.len() - 1) as u16
                    }),
                });
            }
            row.push(if accepts_at_end(&state)? { ACCEPT } else { REJECT });
            rows.push(row);
            if 2 * (START_STATE + states.len()) * width > MAX_TABLE_BYTES {
                return Err(too_large());
            }
        }
        Ok(Self { classes, rows })
    }

    pub(super) fn class(&self, byte: u8) -> u8 {
        self.classes[usize::from(byte)]
    }

    pub(super) fn next(&self, state: u16, byte: u8) -> u16 {
        self.rows[usize::from(state)][usize::from(self.class(byte))]
    }

    pub(super) fn at_end(&self, state: u16) -> u16 {
        self.rows[usize::from(state)][self.rows[0].len() - 1]
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        let cells = [self.rows[0].len() as u16].into_iter().chain(self.rows.into_iter().flatten());
        self.classes.into_iter().chain(cells.flat_map(u16::to_le_bytes)).collect()
    }
}

pub(super) fn too_large() -> String {
    format!("its automaton is over the limit of {MAX_TABLE_BYTES} bytes")
}

pub(super) fn nfa_config() -> thompson::Config {
    thompson::Config::new().nfa_size_limit(LIBRARY_LIMIT)
}

/// The last line of the innermost error, which is without a drawing of the translated expression.
pub(super) fn cause(error: &dyn std::error::Error) -> String {
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    cause.lines().last().unwrap_or_default().replace("error: ", "")
}

pub(super) fn build(regex: &str) -> Result<Table, String> {
    let config = dense::Config::new().start_kind(StartKind::Unanchored).accelerate(false);
    let built = dense::Builder::new()
        .configure(config.dfa_size_limit(LIBRARY_LIMIT).determinize_size_limit(LIBRARY_LIMIT))
        .thompson(nfa_config())
        .build(regex);
    let dfa = built.map_err(|error| if error.is_size_limit_exceeded() { too_large() } else { cause(&error) })?;
    Table::explore(
        dfa.start_state(&start::Config::new()).map_err(|error| error.to_string())?,
        |byte| dfa.byte_classes().get(byte),
        |state, byte| {
            Ok(match dfa.next_state(*state, byte) {
                target if dfa.is_match_state(target) => Next::Accept,
                target if dfa.is_dead_state(target) => Next::Reject,
                target => Next::State(target),
            })
        },
        |state| Ok(dfa.is_match_state(dfa.next_eoi_state(*state))),
    )
}
