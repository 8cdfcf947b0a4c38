//! What real calls do to the state: their writes when they are dispatched, and their readings when they return.

use crate::expr::Machine;
use crate::format::{Effect, NONE, Tool, Variable};
use crate::hash;
use crate::memory::bit;
use crate::state::{Origin, Stored};

impl<'a> Machine<'_, 'a> {
    fn effects_of(&self, tool: &Tool) -> impl Iterator<Item = (&'a Effect, &'a Variable)> + use<'a> {
        let pack = self.pack;
        tool.effects
            .of(pack.tables.effects)
            .iter()
            .filter_map(|effect| Some((effect, pack.variable(effect.variable.get())?)))
    }

    /// Marks what a write touches. Returns the set of its effects that apply, and a hash of their rows.
    pub(crate) fn begin_writes(&mut self, tool: &Tool, origin: Origin) -> (u32, u64) {
        // All values are worked out first, from the state as it was.
        let (mut applied, mut rows) = (0, 0);
        for (index, (effect, variable)) in self.effects_of(tool).enumerate() {
            let Some(claim) = self.claim(effect) else { continue };
            applied |= bit(index) as u32;
            if !claim.key.is_empty() {
                rows = hash::mix(rows, hash::of_bytes(self.scratch.arena.get(claim.key)));
            }
            if self.scratch.claims.push(claim).is_none() {
                self.state.claim(variable, &[], Stored::Unavailable, origin);
            }
        }
        for claim in self.scratch.claims.iter() {
            let value = match self.scratch.arena.get(claim.value) {
                [] if claim.predicted == 1 => Stored::Unavailable,
                [] => Stored::Unread,
                value => Stored::Value(value),
            };
            if let Some(variable) = self.pack.variable(claim.variable.get()) {
                self.state.claim(variable, self.scratch.arena.get(claim.key), value, origin);
            }
        }
        self.scratch.claims.truncate(0);
        (applied, rows)
    }

    pub(crate) fn end_writes(&mut self, tool: &Tool, origin: Origin, succeeded: bool) {
        for (_, variable) in self.effects_of(tool) {
            self.state.release(variable, origin.writer, succeeded);
        }
    }

    /// Stores what a result shows. Without a result, what the call would have read is no longer known.
    pub(crate) fn take_readings(&mut self, tool: &Tool, origin: Origin, succeeded: bool) {
        let missing = if succeeded && tool.writes == 0 { Stored::Unavailable } else { Stored::Unread };
        for (effect, variable) in self.effects_of(tool).filter(|(effect, _)| effect.predicted == 0) {
            let start = self.scratch.arena.top;
            match self.test(effect.when.get()) {
                Ok(true) if effect.each == NONE => self.take_reading(effect, variable, origin, missing),
                Ok(true) if succeeded => self.take_rows(effect, variable, origin, missing),
                Err(_) if tool.writes == 1 => self.state.lose_row(variable, origin),
                _ => {}
            }
            self.scratch.arena.top = start;
        }
    }

    fn take_rows(&mut self, effect: &Effect, variable: &Variable, origin: Origin, missing: Stored<'_>) {
        if effect.complete == 1 {
            self.state.start_listing(variable, true, origin);
        }
        let rows = self
            .for_each(effect.each.get(), true, &mut |machine| machine.take_reading(effect, variable, origin, missing));
        if rows.is_err() {
            self.state.lose_row(variable, origin);
            if effect.complete == 1 {
                self.state.start_listing(variable, false, origin);
            }
        }
    }

    fn take_reading(&mut self, effect: &Effect, variable: &Variable, origin: Origin, missing: Stored<'_>) {
        let start = self.scratch.arena.top;
        self.scratch.forget_needs();
        match self.key_of(effect) {
            Ok(key) => {
                let value = self.value_of(effect, variable);
                let arena = &self.scratch.arena;
                let value = value.map_or(missing, |value| Stored::Value(arena.get(value)));
                self.state.observe(variable, arena.get(key), value, origin);
            }
            Err(_) => self.state.lose_row(variable, origin),
        }
        self.scratch.arena.top = start;
    }
}
