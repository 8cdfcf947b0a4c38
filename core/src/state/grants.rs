//! What the host has vouched for in this turn: calls that the user confirmed, and findings that a judge overturned.

use zerocopy::little_endian::U64;

use super::State;

/// Tells a call's fingerprint from an appeal's id.
const CALL: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub(crate) struct Grant(u64);

impl Grant {
    pub(crate) fn call(fingerprint: u64) -> Self {
        Self(fingerprint | CALL)
    }

    pub(crate) fn appeal(id: u32) -> Self {
        Self(u64::from(id) + 1)
    }
}

impl State<'_> {
    /// One that finds no room is not given.
    pub(crate) fn grant(&mut self, grant: Grant) {
        if !self.is_granted(grant)
            && let Some(free) = self.grants.iter_mut().find(|slot| **slot == 0)
        {
            free.set(grant.0);
            self.head.this_turn.has_grants = 1;
        }
    }

    pub(crate) fn has_grants(&self) -> bool {
        self.head.this_turn.has_grants == 1
    }

    pub(crate) fn is_granted(&self, grant: Grant) -> bool {
        self.has_grants() && self.grants.iter().any(|slot| *slot == grant.0)
    }

    /// Something has happened that may have been any call, another question, or the user's no.
    pub(crate) fn void_any_yes(&mut self) {
        self.grants.fill(U64::ZERO);
        (self.head.talk.answer, self.head.talk.agreed, self.head.talk.answered) = Default::default();
    }

    /// A proposal has taken effect, which ends every appeal, and the confirmation of this call.
    pub(crate) fn spend_grants(&mut self, fingerprint: u64) {
        let is_spent = |slot: u64| slot & CALL == 0 || slot == fingerprint | CALL;
        self.grants.iter_mut().filter(|slot| is_spent(slot.get())).for_each(|slot| slot.set(0));
    }
}
