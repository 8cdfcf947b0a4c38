//! The order in which a plan's calls keep their rules true.

use crate::expr::Machine;
use crate::format::Tool;
use crate::memory::bit;

impl Machine<'_, '_> {
    /// The step in focus runs after the writes that its rule counted on, and before those that it did not.
    pub(super) fn note_prerequisites(&mut self) {
        if self.providers | self.spoilers == 0 {
            return;
        }
        for (index, step) in self.scratch.steps.iter_mut().enumerate() {
            if index == self.step {
                step.prerequisites |= self.providers;
            } else if self.spoilers & bit(index) != 0 {
                step.prerequisites |= bit(self.step);
            }
        }
    }

    /// A write that builds on state runs before the other calls change that state.
    pub(super) fn order_relative_writes(&mut self, index: usize, tool: &Tool) {
        for effect in tool.effects.of(self.pack.tables.effects).iter().filter(|effect| effect.relative == 1) {
            let start = self.scratch.arena.top;
            self.focus(index);
            (self.providers, self.spoilers) = (0, 0);
            self.claim(effect);
            self.note_prerequisites();
            self.scratch.arena.top = start;
        }
    }

    pub(super) fn assign_stages(&mut self) {
        let steps = &mut *self.scratch.steps;
        let set_of = |steps: &[super::Step], test: &dyn Fn(&super::Step) -> bool| {
            steps.iter().enumerate().filter(|(_, step)| test(step)).fold(0, |set, (index, _)| set | bit(index))
        };
        let (mut waiting, mut stage) = (set_of(steps, &|step| step.dropped == 0), 0);
        while waiting != 0 {
            let ready = waiting & set_of(steps, &|step| step.prerequisites.get() & waiting == 0);
            // Calls that each count on the other can only run together.
            let ready = if ready == 0 { waiting } else { ready };
            steps
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| ready & bit(*index) != 0)
                .for_each(|(_, step)| step.stage = stage);
            (waiting, stage) = (waiting & !ready, stage + 1);
        }
    }
}
