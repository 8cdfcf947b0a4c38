//! What the user has yet to be told.

use zerocopy::little_endian::{U32, U64};

use super::snapshot::Retry;
use super::{OpenCall, State};
use crate::memory::{between, clip, compact, copy, record};

const NAME_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Owed {
    UnknownField,
    FailedWrite,
    UnknownOutcome,
    /// Its subject is its position among its tool's notices.
    Notice,
}

record! {
    /// The start of a field's key, or of the name of a tool outside the pack.
    struct Name {
        length: u8,
        // `Default` stops at arrays of 32.
        bytes: [[u8; 8]; NAME_BYTES / 8],
    }
}

record! {
    pub(crate) struct Debt {
        kind: u8,
        pub(crate) tool: U32,
        pub(crate) subject: U32,
        name: Name,
        /// Calls from this number on can make it good, if they match the three fields below.
        since: U32,
        /// 0 if any success of the tool does.
        exact: u8,
        target: U64,
        effects: U32,
        /// 1 for a notice that nothing calls for as things are.
        pub(crate) is_dormant: u8,
    }
}

impl Debt {
    pub(crate) fn new(kind: Owed, call: &OpenCall, subject: u32, name: &[u8]) -> Self {
        let name = clip(name, NAME_BYTES);
        let mut debt = Self { kind: kind as u8, tool: call.tool, subject: subject.into(), ..Self::default() };
        debt.name.length = name.len() as u8;
        copy(debt.name.bytes.as_flattened_mut(), name);
        (debt.exact, debt.target, debt.effects) = (call.aimed, call.target, call.effects);
        debt
    }

    pub(crate) fn notice(call: &OpenCall, position: u32) -> Self {
        Self { kind: Owed::Notice as u8, tool: call.tool, subject: position.into(), is_dormant: 1, ..Self::default() }
            .for_good()
    }

    /// No later call makes it good; only telling the user does.
    fn for_good(self) -> Self {
        Self { since: u32::MAX.into(), ..self }
    }

    pub(super) fn retry(&self) -> Option<Retry> {
        let retry = Retry { exact: self.exact == 1, target: self.target.get(), effects: self.effects.get() };
        (self.since != u32::MAX && !self.is(Owed::UnknownOutcome) || self.is_dormant == 1).then_some(retry)
    }

    pub(super) fn with_retry(self, retry: Option<Retry>) -> Self {
        let Some(Retry { exact, target, effects }) = retry else { return self.for_good() };
        if self.is(Owed::Notice) {
            return Self { is_dormant: 1, ..self }.for_good();
        }
        Self { exact: exact.into(), target: target.into(), effects: effects.into(), ..self }
    }

    pub(crate) fn kind(&self) -> Owed {
        [Owed::UnknownField, Owed::FailedWrite, Owed::Notice]
            .into_iter()
            .find(|kind| self.is(*kind))
            .unwrap_or(Owed::UnknownOutcome)
    }

    pub(crate) fn is(&self, kind: Owed) -> bool {
        self.kind == kind as u8
    }

    pub(crate) fn name(&self) -> &[u8] {
        between(self.name.bytes.as_flattened(), 0, self.name.length.into())
    }

    fn says_the_same(&self, other: &Self) -> bool {
        (self.kind, self.tool, self.subject, self.name) == (other.kind, other.tool, other.subject, other.name)
    }
}

impl State<'_> {
    #[inline]
    pub(crate) fn debts(&self) -> &[Debt] {
        self.debts.get(..self.head.debt_count.get().into()).unwrap_or_default()
    }

    pub(crate) fn owe(&mut self, debt: Debt) {
        let debt = Debt { since: debt.since.max(self.next_call().into()), ..debt };
        let length = self.debts().len();
        let is_twin = |other: &Debt| {
            other.says_the_same(&debt) && Debt { since: debt.since, is_dormant: debt.is_dormant, ..*other } == debt
        };
        let index = self.debts().iter().position(is_twin).unwrap_or(length);
        if let Some(slot) = self.debts.get_mut(index) {
            *slot = if index < length && slot.since > debt.since { *slot } else { debt };
            self.head.debt_count += u16::from(index == length);
        } else if let Some(like) = self.debts.iter_mut().find(|other| other.says_the_same(&debt)) {
            // It now stands for two calls.
            *like = like.for_good();
        } else {
            self.head.debts_overflowed = 1;
        }
    }

    /// Drops what a successful call has made good: an earlier failure to do the same, or an earlier unknown answer to
    /// the same question. A first attempt that may have taken effect as well is still owed.
    pub(crate) fn make_good(&mut self, call: &OpenCall) {
        let is_retried = |debt: &Debt| {
            let same_target = debt.exact == 0 || debt.target == call.target;
            !debt.is(Owed::UnknownOutcome) && debt.tool == call.tool && call.number >= debt.since && same_target
        };
        self.debts.iter_mut().filter(|debt| is_retried(debt)).for_each(|debt| debt.effects &= !call.effects);
        self.retain_debts(&mut |debt| !is_retried(debt) || debt.effects != 0);
    }

    /// A notice that was due and is no longer has been given, or is not needed any more.
    pub(crate) fn set_due(&mut self, index: usize, is_due: bool) {
        match self.debts.get_mut(index) {
            Some(debt) if is_due || debt.is_dormant == 1 => debt.is_dormant = u8::from(!is_due),
            _ => self.drop_debt(index),
        }
    }

    pub(crate) fn drop_debt(&mut self, index: usize) {
        let mut positions = 0..;
        self.retain_debts(&mut |_| positions.next() != Some(index));
    }

    pub(crate) fn retain_debts(&mut self, keep: &mut dyn FnMut(&Debt) -> bool) {
        let debts = self.debts.get_mut(..self.head.debt_count.get().into()).unwrap_or_default();
        self.head.debt_count = (compact(debts, keep) as u16).into();
    }
}
