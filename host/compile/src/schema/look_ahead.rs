//! Builds the automaton of a regular expression that has look-aheads in its middle.
//!
//! It follows all ways through the expression at once. A way that passes a look-ahead starts that look-ahead's own
//! automaton, takes it along, and ends if that gives the wrong answer.

use std::collections::BTreeSet;

use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::{PatternID, StateID};

use super::automaton::{self, ACCEPT, Next, REJECT, START, Table};
use super::pattern::{LOOK_AHEAD, Part};

/// How many ways may be open at once, so that a pattern cannot take all memory before its table is too large.
const MAX_WAYS: usize = 256;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Way {
    state: StateID,
    /// The look-aheads that have not answered yet, and the state of each.
    open: BTreeSet<(usize, u16)>,
}

struct Search {
    nfa: NFA,
    /// Each look-ahead's automaton, and the answer that it has to give.
    looks: Vec<(Table, u16)>,
}

pub(super) fn build(part: &Part) -> Result<Table, String> {
    // With a prefix of whole characters, no look-ahead starts in the middle of one.
    let nfa = checked_nfa(&format!("(?s:.)*(?:{})", part.regex), &[Look::Start, Look::End])?;
    let look = |look: &Part| {
        checked_nfa(&look.regex, &[Look::End])?;
        Ok((automaton::build(&format!("^(?:{})", look.regex))?, if look.must_not_match { REJECT } else { ACCEPT }))
    };
    let search = Search { nfa, looks: part.look_aheads.iter().map(look).collect::<Result<_, String>>()? };
    let class = |byte| {
        let own = search.looks.iter().map(|(table, _)| table.class(byte));
        own.chain([search.nfa.byte_classes().get(byte)]).collect::<Vec<_>>()
    };
    let start = (true, BTreeSet::from([Way { state: search.nfa.start_anchored(), open: BTreeSet::new() }]));
    Table::explore(
        start,
        class,
        |(at_start, ways), byte| {
            let ways: BTreeSet<Way> =
                search.spread(ways, *at_start, false)?.into_iter().filter_map(|way| search.step(way, byte)).collect();
            Ok(match ways.iter().any(|way| search.has_matched(way) && way.open.is_empty()) {
                true => Next::Accept,
                false if ways.is_empty() => Next::Reject,
                false => Next::State((false, ways)),
            })
        },
        |(at_start, ways)| {
            let agrees = |(look, state): &(usize, u16)| search.looks[*look].0.at_end(*state) == search.looks[*look].1;
            Ok(search
                .spread(ways, *at_start, true)?
                .iter()
                .any(|it| search.has_matched(it) && it.open.iter().all(agrees)))
        },
    )
}

fn checked_nfa(regex: &str, anchors: &[Look]) -> Result<NFA, String> {
    let nfa =
        NFA::compiler().configure(automaton::nfa_config()).build(regex).map_err(|error| automaton::cause(&error))?;
    match nfa.look_set_any().iter().all(|look| anchors.contains(&look)) {
        true => Ok(nfa),
        false => {
            Err(r"a look-ahead in its middle is not supported together with `\b`, or with a `^` inside".to_owned())
        }
    }
}

impl Search {
    fn has_matched(&self, way: &Way) -> bool {
        matches!(self.nfa.state(way.state), State::Match { .. })
    }

    /// Adds the ways that lead on from these without a byte.
    fn spread(&self, ways: &BTreeSet<Way>, at_start: bool, at_end: bool) -> Result<BTreeSet<Way>, String> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(ways.iter().cloned()));
        while let Some(mut way) = waiting.pop() {
            if !found.insert(way.clone()) {
                continue;
            }
            if found.len() > MAX_WAYS {
                return Err(automaton::too_large());
            }
            let targets = match *self.nfa.state(way.state) {
                State::Union { ref alternates } => alternates.to_vec(),
                State::BinaryUnion { alt1, alt2 } => vec![alt1, alt2],
                State::Look { look: Look::Start, next } if at_start => vec![next],
                State::Look { look: Look::End, next } if at_end => vec![next],
                State::Capture { next, group_index, .. } => {
                    let name = self.nfa.group_info().to_name(PatternID::ZERO, group_index.as_usize());
                    let look = name.and_then(|name| name.strip_prefix(LOOK_AHEAD)?.parse().ok());
                    way.open.extend(look.filter(|look| *look < self.looks.len()).map(|look| (look, START)));
                    vec![next]
                }
                _ => Vec::new(),
            };
            waiting.extend(targets.into_iter().map(|state| Way { state, open: way.open.clone() }));
        }
        Ok(found)
    }

    fn step(&self, way: Way, byte: u8) -> Option<Way> {
        let state = match self.nfa.state(way.state) {
            State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next)?,
            State::Sparse(ranges) => ranges.matches_byte(byte)?,
            State::Dense(targets) => targets.matches_byte(byte)?,
            State::Match { .. } => way.state,
            _ => return None,
        };
        let mut open = BTreeSet::new();
        for (look, at) in way.open {
            let (table, wanted) = &self.looks[look];
            match table.next(at, byte) {
                answer @ (REJECT | ACCEPT) => (answer == *wanted).then_some(())?,
                next => _ = open.insert((look, next)),
            }
        }
        Some(Way { state, open })
    }
}
