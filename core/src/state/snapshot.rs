//! What outlasts a restart: debts, this turn's writes and limits, and missing capabilities.
//!
//! Readings and facts are left out, since the world has gone on meanwhile. A snapshot is [`MAGIC`], then in postcard its
//! version, a [`Summary`] and as many [`SavedDebt`]s and [`SavedWrite`]s as that says. If a notice is among the
//! debts, the set of the topics that the agent has just spoken of follows. Last comes a CRC-32 of all before.

use core::convert::Infallible;

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};
use zerocopy::{FromBytes, IntoBytes};

use super::{Debt, OpenCall, Owed, Past, State};
use crate::error::Error;
use crate::format::{NONE, checksum};
use crate::language::Topics;
use crate::memory::Writer;

const MAGIC: [u8; 4] = *b"GGSN";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Summary<'a> {
    /// The pack's checksum. Tools and subjects are indexes into that pack.
    pack: u32,
    calls: u32,
    holds: u8,
    steps: u16,
    failures: u16,
    history_overflowed: bool,
    debts_overflowed: bool,
    missing: &'a [u8],
    debts: u32,
    writes: u32,
}

#[derive(Serialize, Deserialize)]
struct SavedDebt<'a> {
    kind: Owed,
    tool: u32,
    subject: u32,
    name: &'a [u8],
    /// None if only telling the user pays it. A notice has one while it is dormant.
    retry: Option<Retry>,
}

/// What a later call has to act on to make a debt good.
#[derive(Serialize, Deserialize)]
pub(super) struct Retry {
    pub(super) exact: bool,
    pub(super) target: u64,
    pub(super) effects: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedWrite {
    pub(super) fingerprint: u64,
    pub(super) tool: u32,
    pub(super) succeeded: bool,
    pub(super) unsettled: bool,
    pub(super) variables: u64,
    pub(super) overtaken: bool,
    pub(super) repeats: u8,
}

impl Flavor for &mut Writer<'_> {
    type Output = ();
    type PushError = Infallible;
    type FinalizeError = Infallible;

    fn try_push(&mut self, byte: u8) -> Result<(), Infallible> {
        self.byte(byte);
        Ok(())
    }

    fn finalize(self) -> Result<(), Infallible> {
        Ok(())
    }
}

fn put(value: &impl Serialize, out: &mut Writer<'_>) {
    // A writer counts on when it is full, so this cannot fail.
    let _ = postcard::serialize_with_flavor(value, out);
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Error> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|_| Error::DamagedSnapshot)?;
    *bytes = rest;
    Ok(value)
}

impl State<'_> {
    #[inline(never)]
    pub(crate) fn save(&self, out: &mut Writer<'_>) {
        let (head, turn) = (&*self.head, &self.head.this_turn);
        let in_flight = || self.open.iter().zip(0..).filter(|(call, _)| call.number != 0 && call.writes == 1);
        let writes = || self.history().iter().filter(|past| past.writes == 1);
        out.bytes(&MAGIC);
        put(&VERSION, out);
        let summary = Summary {
            pack: head.pack.get(),
            calls: head.calls.get(),
            holds: turn.holds,
            steps: turn.steps.get(),
            failures: turn.failures.get(),
            history_overflowed: turn.history_overflowed == 1,
            debts_overflowed: head.debts_overflowed == 1,
            missing: self.missing,
            debts: (self.debts().len() + in_flight().count()) as u32,
            writes: writes().count() as u32,
        };
        put(&summary, out);
        for debt in self.debts() {
            let (tool, subject) = (debt.tool.get(), debt.subject.get());
            put(&SavedDebt { kind: debt.kind(), tool, subject, name: debt.name(), retry: debt.retry() }, out);
        }
        for (call, slot) in in_flight() {
            let name = self.outside_name(call, slot);
            put(
                &SavedDebt { kind: Owed::UnknownOutcome, tool: call.tool.get(), subject: NONE, name, retry: None },
                out,
            );
        }
        for past in writes() {
            put(&past.saved(), out);
        }
        if self.debts().iter().any(|debt| debt.is(Owed::Notice)) {
            let mut told = head.talk.told;
            told.add_all(&head.talk.told_before);
            out.bytes(told.as_bytes());
        }
        out.bytes(&checksum(out.written().unwrap_or_default()).to_le_bytes());
    }

    /// Changes nothing unless all of `snapshot` is good.
    #[inline(never)]
    pub(crate) fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        let (checked, sum) = snapshot.split_last_chunk().ok_or(Error::DamagedSnapshot)?;
        let body = checked.strip_prefix(&MAGIC).filter(|_| checksum(checked) == u32::from_le_bytes(*sum));
        let mut body = body.ok_or(Error::DamagedSnapshot)?;
        match take(&mut body)? {
            VERSION => [false, true].into_iter().try_for_each(|applies| self.read_saved(body, applies)),
            other => Err(Error::SnapshotVersion(other)),
        }
    }

    #[inline(never)]
    fn read_saved(&mut self, mut body: &[u8], applies: bool) -> Result<(), Error> {
        let summary: Summary<'_> = take(&mut body)?;
        if self.head.pack != summary.pack {
            return Err(Error::ForeignSnapshot);
        }
        if applies {
            self.wipe();
            let (head, calls) = (&mut *self.head, summary.calls.into());
            (head.calls, head.debts_overflowed) = (head.calls.max(calls), summary.debts_overflowed.into());
            let turn = &mut head.this_turn;
            (turn.holds, turn.steps, turn.failures) = (summary.holds, summary.steps.into(), summary.failures.into());
            turn.history_overflowed = summary.history_overflowed.into();
            self.missing.iter_mut().zip(summary.missing).for_each(|(now, then)| *now |= then);
        }
        for _ in 0..summary.debts {
            let SavedDebt { kind, tool, subject, name, retry } = take(&mut body)?;
            core::str::from_utf8(name).map_err(|_| Error::DamagedSnapshot)?;
            if applies {
                let debt = Debt::new(kind, &OpenCall { tool: tool.into(), ..OpenCall::default() }, subject, name);
                self.owe(debt.with_retry(retry));
            }
        }
        for _ in 0..summary.writes {
            let write = take(&mut body)?;
            if applies {
                self.remember(Past::restored(&write));
            }
        }
        match Topics::read_from_bytes(body) {
            Ok(told) if applies => self.head.talk.told_before = told,
            Err(_) if !body.is_empty() => return Err(Error::DamagedSnapshot),
            _ => {}
        }
        Ok(())
    }
}
