//! Calls in flight, the calls of this turn, and the calls that the gate has asked for.

use zerocopy::little_endian::{U32, U64};

use super::snapshot::SavedWrite;
use super::{Debt, Owed, State, Turn};
use crate::format::NONE;
use crate::memory::{between, compact, record};

record! {
    /// A call that was dispatched and has not returned.
    pub(crate) struct OpenCall {
        /// 0 in a free slot.
        pub(crate) number: U32,
        pub(crate) tool: U32,
        pub(crate) writes: u8,
        /// 1 if its arguments passed the schema. If not, nothing is known about what it touches.
        pub(crate) valid: u8,
        pub(crate) fingerprint: U64,
        /// 0 if its arguments do not even show what it was meant for.
        pub(crate) aimed: u8,
        /// A hash of what it acts on, and the set of its tool's effects that apply.
        pub(crate) target: U64,
        pub(crate) effects: U32,
        /// The set of its tool's notices that are owed if it succeeds.
        pub(crate) notices: U32,
        pub(crate) turn: U32,
        pub(crate) time: U64,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Open,
    Succeeded,
    Failed,
    Unknown,
}

record! {
    /// All dispatches of one tool with equal arguments.
    pub(crate) struct Past {
        pub(crate) fingerprint: U64,
        pub(crate) tool: U32,
        pub(crate) writes: u8,
        /// The number and the [`Fate`] of the latest.
        pub(crate) number: U32,
        fate: u8,
        /// 1 if any of them succeeded.
        pub(crate) succeeded: u8,
        /// The plain variables that it writes, and 1 if another write to one of them has been dispatched since.
        variables: U64,
        pub(crate) overtaken: u8,
        /// How many there have been since something changed.
        pub(crate) repeats: u8,
        /// A hash of the latest result.
        result: U32,
    }
}

impl Past {
    pub(super) fn saved(&self) -> SavedWrite {
        SavedWrite {
            fingerprint: self.fingerprint.get(),
            tool: self.tool.get(),
            succeeded: self.succeeded == 1,
            unsettled: self.is(Fate::Open) || self.is(Fate::Unknown),
            variables: self.variables.get(),
            overtaken: self.overtaken == 1,
            repeats: self.repeats,
        }
    }

    pub(super) fn restored(write: &SavedWrite) -> Self {
        Self {
            fingerprint: write.fingerprint.into(),
            tool: write.tool.into(),
            writes: 1,
            fate: if write.unsettled { Fate::Unknown } else { Fate::Failed } as u8,
            succeeded: write.succeeded.into(),
            variables: write.variables.into(),
            overtaken: write.overtaken.into(),
            repeats: write.repeats,
            ..Self::default()
        }
    }

    pub(crate) fn is(&self, fate: Fate) -> bool {
        self.fate == fate as u8
    }
}

record! {
    /// A call that a finding has offered.
    pub(crate) struct Asked {
        fingerprint: U64,
        /// 1 if it is a lookup or a fix that has not been dispatched since.
        wanted: u8,
    }
}

fn has_untold_outcome(debts: &[Debt], tool: U32) -> bool {
    debts.iter().any(|debt| debt.is(Owed::UnknownOutcome) && debt.tool == tool)
}

impl State<'_> {
    #[inline]
    pub(crate) fn history(&self) -> &[Past] {
        self.history.get(..self.head.history_length.get().into()).unwrap_or_default()
    }

    fn history_mut(&mut self) -> &mut [Past] {
        self.history.get_mut(..self.head.history_length.get().into()).unwrap_or_default()
    }

    pub(crate) fn past(&self, fingerprint: u64) -> Option<&Past> {
        self.history().iter().find(|past| past.fingerprint == fingerprint)
    }

    /// The set of the plain variables that this turn's calls have been aimed at.
    pub(crate) fn variables_written(&self) -> u64 {
        self.history()
            .iter()
            .filter(|past| past.succeeded == 1 || !past.is(Fate::Failed))
            .fold(0, |set, past| set | past.variables.get())
    }

    pub(crate) fn note_dispatch(&mut self, call: &OpenCall, variables: u64) {
        self.history_mut().iter_mut().for_each(|past| past.overtaken |= u8::from(past.variables & variables != 0));
        let joins_a_step = self.open.iter().any(|open| open.number != 0 && open.turn == call.turn);
        let turn = &mut self.head.this_turn;
        if !joins_a_step {
            (turn.steps, turn.step_counted) = (turn.steps.get().saturating_add(1).into(), 0);
        }
        self.asked.iter_mut().filter(|asked| asked.fingerprint == call.fingerprint).for_each(|asked| asked.wanted = 0);

        let OpenCall { fingerprint, tool, writes, number, .. } = *call;
        self.spend_grants(fingerprint.get());
        let earlier =
            self.past(fingerprint.get()).copied().unwrap_or(Past { fingerprint, tool, writes, ..Past::default() });
        let (variables, repeats) = (variables.into(), earlier.repeats.saturating_add(1));
        self.remember(Past { number, fate: Fate::Open as u8, variables, overtaken: 0, repeats, ..earlier });
    }

    pub(super) fn remember(&mut self, past: Past) {
        let length = self.history().len();
        let index = self.history().iter().position(|other| other.fingerprint == past.fingerprint).unwrap_or(length);
        match self.history.get_mut(index) {
            Some(slot) => {
                *slot = past;
                self.head.history_length += u16::from(index == length);
            }
            None => self.head.this_turn.history_overflowed = 1,
        }
    }

    /// Where the kept arguments of an open call's slot start and end.
    pub(crate) fn kept_range(&self, slot: usize) -> (usize, usize) {
        let size = self.kept.len().checked_div(self.open.len()).unwrap_or(0);
        (slot * size, (slot + 1) * size)
    }

    /// Of a tool outside the pack, the name is kept in place of arguments.
    pub(crate) fn outside_name(&self, call: &OpenCall, slot: usize) -> &[u8] {
        let (start, end) = self.kept_range(slot);
        let name = between(self.kept, start, if call.tool == NONE { end } else { start });
        name.split(|byte| *byte == 0).next().unwrap_or_default()
    }

    pub(crate) fn note_return(&mut self, call: &OpenCall, fate: Fate, result: u32) {
        let succeeded = fate == Fate::Succeeded;
        if call.turn == self.head.turn {
            let turn = &mut self.head.this_turn;
            let failures = turn.failures.get().saturating_add(u16::from(turn.step_counted == 0));
            (turn.failures, turn.step_counted) = (if succeeded { 0 } else { failures }.into(), 1);
        }
        // A second try that fails does not show that the first had no effect.
        let kept =
            if fate == Fate::Failed && has_untold_outcome(self.debts(), call.tool) { Fate::Unknown } else { fate };
        for past in self.history_mut() {
            if past.fingerprint == call.fingerprint {
                past.succeeded |= u8::from(succeeded);
                if succeeded && past.result != result {
                    past.repeats = 1;
                }
                if past.number == call.number || fate == Fate::Unknown {
                    (past.fate, past.result) = (kept as u8, result.into());
                }
            } else if succeeded && call.writes == 1 {
                past.repeats = 0;
            }
        }
    }

    /// A write stays in the history while it may yet take effect unbeknown to the user.
    pub(crate) fn start_turn(&mut self) {
        self.head.turn = self.head.turn.get().wrapping_add(1).into();
        self.head.this_turn = Turn { calls_before: self.head.calls, ..Turn::default() };
        self.grants.fill(U64::ZERO);
        let debts = self.debts.get(..self.head.debt_count.get().into()).unwrap_or_default();
        let history = self.history.get_mut(..self.head.history_length.get().into()).unwrap_or_default();
        let length = compact(history, |past| {
            past.writes == 1 && (past.is(Fate::Open) || past.is(Fate::Unknown) && has_untold_outcome(debts, past.tool))
        });
        self.head.history_length = (length as u16).into();
        self.history_mut().iter_mut().for_each(|past| (past.succeeded, past.repeats) = (0, 0));
    }

    fn asked(&self) -> &[Asked] {
        self.asked.get(..self.head.this_turn.asked_count.get().into()).unwrap_or_default()
    }

    /// Whether the gate has asked for this call and is still waiting for it.
    pub(crate) fn wants(&self, fingerprint: u64) -> bool {
        self.asked().iter().any(|asked| asked.fingerprint == fingerprint && asked.wanted == 1)
    }

    /// Returns whether this is the first time in the turn. Once there is no room left, it never is.
    pub(crate) fn note_offer(&mut self, fingerprint: u64, wanted: bool) -> bool {
        let length = self.asked().len();
        let index = self.asked().iter().position(|asked| asked.fingerprint == fingerprint).unwrap_or(length);
        let Some(slot) = self.asked.get_mut(index) else { return false };
        *slot = Asked { fingerprint: fingerprint.into(), wanted: wanted.into() };
        self.head.this_turn.asked_count += u16::from(index == length);
        index == length
    }
}
