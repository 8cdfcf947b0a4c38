//! Facts, state variables and tables: what is known, since when, and who is writing it.
//!
//! A variable is one cell followed by its value as JSON. A table's own cell says whether it is complete, and its rows
//! are further cells, each followed by its key and value.

use zerocopy::FromBytes;
use zerocopy::little_endian::{U16, U32, U64};

use super::State;
use crate::format::{NONE, Variable};
use crate::memory::{between, copy, record, tail};

const EMPTY: u8 = 0;
const UNREAD: u8 = 1;
const KNOWN: u8 = 2;
const UNAVAILABLE: u8 = 3;

record! {
    pub(crate) struct Cell {
        status: u8,
        /// 1 if the writes in flight leave the value in doubt even if they succeed.
        contested: u8,
        key_length: U16,
        value_length: U16,
        /// The slots of the open calls that write it. While there are any, it is unread.
        writers: U64,
        /// A reading counts only if its call has at least this number; an earlier one may show the value before.
        stamp: U32,
        /// Of a table, the last call that pushed out a row.
        evicted_by: U32,
        turn: U32,
        time: U64,
    }
}

pub(crate) enum Reading {
    /// The value is at this offset of the variable bytes.
    Known(usize),
    /// A lookup from the call with this number on would have shown it.
    Unread(u32),
    Unavailable,
    /// The table is complete and has no such row.
    Absent,
}

#[derive(Clone, Copy)]
pub(crate) enum Stored<'v> {
    Value(&'v [u8]),
    Unread,
    Unavailable,
}

/// The call that a value comes from.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) number: u32,
    /// The bit of its slot among the open calls.
    pub(crate) writer: u64,
    pub(crate) turn: U32,
    pub(crate) time: U64,
}

fn rows(variable: &Variable) -> impl Iterator<Item = usize> + use<> {
    let (first, step) = (own(variable) + size_of::<Cell>(), size_of::<Cell>() + usize::from(variable.size.get()));
    (0..usize::from(variable.rows.get())).map(move |row| first + row * step)
}

fn own(variable: &Variable) -> usize {
    variable.offset.get() as usize
}

impl State<'_> {
    #[cfg_attr(target_os = "none", inline(never))]
    fn cell(&self, at: usize) -> &Cell {
        const NEW: &Cell = zerocopy::transmute_ref!(&[0u8; size_of::<Cell>()]);
        Cell::ref_from_prefix(tail(self.variables, at)).map_or(NEW, |(cell, _)| cell)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn cell_mut(&mut self, at: usize) -> Option<&mut Cell> {
        Cell::mut_from_prefix(self.variables.get_mut(at..)?).ok().map(|(cell, _)| cell)
    }

    fn update(&mut self, at: usize, change: impl FnOnce(&mut Cell)) {
        if let Some(cell) = self.cell_mut(at) {
            change(cell);
        }
    }

    #[inline]
    fn key(&self, at: usize) -> &[u8] {
        let start = at + size_of::<Cell>();
        between(self.variables, start, start + usize::from(self.cell(at).key_length.get()))
    }

    #[inline]
    fn value_offset(&self, at: usize) -> usize {
        at + size_of::<Cell>() + usize::from(self.cell(at).key_length.get())
    }

    fn holds(&self, at: usize, value: Stored<'_>) -> bool {
        let (start, cell) = (self.value_offset(at), self.cell(at));
        let stored = between(self.variables, start, start + usize::from(cell.value_length.get()));
        cell.status == KNOWN && matches!(value, Stored::Value(value) if value == stored)
    }

    /// The cell of a row, or with an empty key the variable's own.
    #[inline]
    fn find(&self, variable: &Variable, key: &[u8]) -> Option<usize> {
        if key.is_empty() {
            return Some(own(variable));
        }
        rows(variable).find(|at| self.key(*at) == key && self.cell(*at).status != EMPTY)
    }

    #[inline]
    fn judge(&self, variable: &Variable, at: usize) -> Reading {
        let (cell, head) = (self.cell(at), &*self.head);
        let unread = Reading::Unread(cell.stamp.get());
        if cell.status < KNOWN
            || cell.writers != 0
            || head.turn.get().wrapping_sub(cell.turn.get()) > variable.turns.get()
        {
            unread
        } else if variable.max_age != NONE
            && head.now.get().wrapping_sub(cell.time.get()) > variable.max_age.get().into()
        {
            Reading::Unread(u32::MAX)
        } else if cell.status == KNOWN {
            Reading::Known(self.value_offset(at))
        } else {
            Reading::Unavailable
        }
    }

    /// With an empty key, a table is known if it is complete.
    #[cfg_attr(target_os = "none", inline)]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn read(&self, variable: &Variable, key: &[u8]) -> Reading {
        let table = self.cell(own(variable));
        match (self.find(variable, key), self.judge(variable, own(variable))) {
            (Some(_), whole) if key.is_empty() => whole,
            (Some(row), _) if table.writers == 0 => self.judge(variable, row),
            (_, Reading::Known(_)) => Reading::Absent,
            (_, Reading::Unread(since)) => Reading::Unread(since.max(table.evicted_by.get())),
            (_, unavailable) => unavailable,
        }
    }

    /// Whether the variable or row is known to have another value.
    pub(crate) fn differs(&self, variable: &Variable, key: &[u8], value: &[u8]) -> bool {
        matches!(self.read(variable, key), Reading::Known(_))
            && self.find(variable, key).is_some_and(|at| !self.holds(at, Stored::Value(value)))
    }

    /// `origin` with the age of what is known now.
    pub(crate) fn aged(&self, variable: &Variable, key: &[u8], origin: Origin) -> Origin {
        let known = self.find(variable, key).filter(|at| matches!(self.judge(variable, *at), Reading::Known(_)));
        known.map_or(origin, |at| Origin { turn: self.cell(at).turn, time: self.cell(at).time, ..origin })
    }

    pub(crate) fn keys(&self, variable: &Variable) -> impl Iterator<Item = &[u8]> {
        rows(variable).filter(|at| self.cell(*at).status != EMPTY).map(|at| self.key(at))
    }

    /// Finds a row, or makes one in place of the oldest that is not being written.
    fn find_or_add(&mut self, variable: &Variable, key: &[u8], number: u32) -> Option<usize> {
        if let Some(at) = self.find(variable, key) {
            return Some(at);
        }
        let free = rows(variable).filter(|at| self.cell(*at).writers == 0 && key.len() < variable.size.get().into());
        let age = |at| (self.cell(at).status != EMPTY, self.cell(at).stamp.get());
        let at = free.reduce(|oldest, at| if age(at) < age(oldest) { at } else { oldest })?;
        let old = *self.cell(at);
        if old.status != EMPTY {
            self.update(own(variable), |table| {
                (table.status, table.stamp, table.evicted_by) = (UNREAD, table.stamp.max(old.stamp), number.into());
            });
        }
        self.update(at, |cell| {
            *cell = Cell { status: UNREAD, key_length: (key.len() as u16).into(), ..Cell::default() }
        });
        copy(self.variables.get_mut(at + size_of::<Cell>()..)?, key);
        Some(at)
    }

    /// A value that has no room is unavailable, never shortened. Returns whether it had room.
    fn store(&mut self, variable: &Variable, at: usize, value: Stored<'_>, origin: Origin) -> bool {
        let (start, end) = (self.value_offset(at), at + size_of::<Cell>() + usize::from(variable.size.get()));
        let room = self.variables.get_mut(start..end).unwrap_or_default();
        let (status, value, fitted) = match value {
            Stored::Value(value) if value.len() <= room.len() => (KNOWN, value, true),
            Stored::Value(_) => (UNAVAILABLE, [].as_slice(), false),
            Stored::Unavailable => (UNAVAILABLE, [].as_slice(), true),
            Stored::Unread => (UNREAD, [].as_slice(), true),
        };
        copy(room, value);
        self.update(at, |cell| {
            (cell.status, cell.value_length) = (status, (value.len() as u16).into());
            (cell.stamp, cell.turn, cell.time) = (cell.stamp.get().max(origin.number).into(), origin.turn, origin.time);
        });
        fitted
    }

    /// Whether what the call saw is newer than the cell, with no other write in between.
    fn admits(&self, at: usize, origin: Origin) -> bool {
        let cell = self.cell(at);
        if cell.writers == 0 { origin.number >= cell.stamp.get() } else { cell.writers == origin.writer }
    }

    /// Stores what a result showed, unless something newer is known.
    pub(crate) fn observe(&mut self, variable: &Variable, key: &[u8], value: Stored<'_>, origin: Origin) {
        if !self.admits(own(variable), origin) {
            // Another write to the table has overlapped this one, so the row may be stale.
            return self.contest(variable, origin.writer);
        }
        let at = match value {
            Stored::Unread => self.find(variable, key),
            _ => self.find_or_add(variable, key, origin.number),
        };
        match at {
            Some(at) if self.admits(at, origin) => drop(self.store(variable, at, value, origin)),
            Some(_) => {}
            None => self.lose_row(variable, origin),
        }
    }

    /// Notes that a result had a row that the table has not.
    pub(crate) fn lose_row(&mut self, variable: &Variable, origin: Origin) {
        self.update(own(variable), |table| table.status = UNREAD);
        self.contest(variable, origin.writer);
    }

    fn contest(&mut self, variable: &Variable, writer: u64) {
        self.update(own(variable), |cell| cell.contested |= u8::from(cell.writers.get() & writer != 0));
    }

    /// Empties a table for a listing of all its rows. It counts as complete unless one of them is then lost.
    pub(crate) fn start_listing(&mut self, variable: &Variable, listed: bool, origin: Origin) {
        if self.admits(own(variable), origin) {
            for at in rows(variable) {
                if self.admits(at, origin) {
                    self.update(at, |row| *row = Cell::default());
                }
            }
            self.store(variable, own(variable), if listed { Stored::Value(&[]) } else { Stored::Unavailable }, origin);
        }
    }

    /// Notes a write in flight. Its predicted value is stored at once, and shows when it has succeeded. With an empty
    /// key it writes unknown rows of a table, which only its result can name.
    pub(crate) fn claim(&mut self, variable: &Variable, key: &[u8], value: Stored<'_>, origin: Origin) {
        let at = self.find_or_add(variable, key, origin.number).unwrap_or(own(variable));
        let whole_table = variable.rows != 0 && at == own(variable);
        // Writes to one table overlap unless both know their rows.
        let overlaps = self.cell(at).writers.get() & !origin.writer != 0 && !self.holds(at, value)
            || self.cell(own(variable)).writers.get() & !origin.writer != 0 && variable.rows != 0
            || whole_table && rows(variable).any(|row| self.cell(row).writers.get() & !origin.writer != 0);
        let unplaced = whole_table && (!key.is_empty() || matches!(value, Stored::Unavailable));
        if !whole_table {
            self.store(variable, at, if let Stored::Value(_) = value { value } else { Stored::Unread }, origin);
        }
        self.update(at, |cell| {
            (cell.writers, cell.stamp) = (cell.writers | origin.writer, cell.stamp.max(origin.number.into()));
            cell.contested |= u8::from(overlaps || unplaced);
        });
    }

    /// Ends a call's writes to a variable. Unless it succeeded with nothing in the way, they are unread.
    pub(crate) fn release(&mut self, variable: &Variable, writer: u64, succeeded: bool) {
        let (stamp, table) = (self.next_call().into(), *self.cell(own(variable)));
        let spoils_table = table.writers.get() & writer != 0 && (!succeeded || table.contested == 1);
        for at in rows(variable).chain([own(variable)]) {
            self.update(at, |cell| {
                let written = cell.writers.get() & writer != 0;
                if cell.status != EMPTY && (spoils_table || written && (!succeeded || cell.contested == 1)) {
                    (cell.status, cell.stamp, cell.contested) = (UNREAD, stamp, 1);
                }
                if written {
                    (cell.writers, cell.stamp) = ((cell.writers.get() & !writer).into(), stamp);
                }
                cell.contested &= u8::from(cell.writers != 0);
            });
        }
    }

    /// Stores what the host says, or with [`Stored::Unread`] forgets a variable or all of a table.
    /// Returns whether the value had room.
    pub(crate) fn set(&mut self, variable: &Variable, value: Stored<'_>) -> bool {
        let origin = Origin { number: self.next_call(), writer: 0, turn: self.head.turn, time: self.head.now };
        let mut fitted = true;
        for at in rows(variable).chain([own(variable)]) {
            if self.cell(at).writers == 0 && at != own(variable) {
                self.update(at, |row| *row = Cell::default());
            } else if self.cell(at).writers == 0 {
                fitted = self.store(variable, at, value, origin);
            } else if !self.holds(at, value) {
                self.update(at, |cell| cell.contested = 1);
            }
        }
        fitted
    }
}
