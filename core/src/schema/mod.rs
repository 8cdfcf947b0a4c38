//! Whether a call names a tool that is there, with arguments that its JSON Schema admits.

mod apply;
mod assert;
mod duplicates;
mod explain;
mod repair;
mod similar;
mod walk;

pub(crate) use walk::{Failure, Frame, MAX_FAILURES, Room};

use crate::expr::Machine;
use crate::format::{NONE, Span, Tool};
use crate::gate::Call;
use crate::pack::Pack;
use crate::policy::Step;
use crate::scratch::Scratch;
use crate::state::State;

/// Whether the schema admits the arguments. If not, the scratch has the failures, or the error says why not.
#[inline]
fn admits(pack: &Pack<'_>, tool: &Tool, arguments: &[u8], scratch: &mut Scratch<'_>) -> Result<bool, walk::Stop> {
    let (mut room, arena) = scratch.for_schema();
    walk::walk(pack, tool.schema.get(), arguments, &mut room, arena.split().1)?;
    Ok(room.failures.is_empty())
}

/// The whole schema check of one call to a known tool, without the reasons.
#[inline]
pub(crate) fn passes(
    pack: &Pack<'_>,
    tool: &Tool,
    call: &Call<'_>,
    state: &State<'_>,
    scratch: &mut Scratch<'_>,
) -> bool {
    let arguments = call.argument_bytes();
    arguments.len() <= pack.capacity().argument_bytes.get() as usize
        && state.lack(pack, tool, arguments).is_none()
        && matches!(admits(pack, tool, arguments, scratch), Ok(true))
}

impl Machine<'_, '_> {
    /// Makes each call a step, and reports those that fail.
    #[inline]
    pub(crate) fn check_schemas(&mut self) {
        for (index, call) in self.calls.iter().enumerate() {
            let found = self.pack.find_tool(call.name.as_bytes());
            self.scratch.steps.push(Step::proposed(found.map_or(NONE, |(tool, _)| tool), index));
            if !found.is_some_and(|(_, tool)| passes(self.pack, tool, call, self.state, self.scratch)) {
                self.explain_schema(index, call, found);
            }
        }
    }

    /// Whether the schema admits arguments that the gate has written itself.
    pub(crate) fn admits_offer(&mut self, tool: &Tool, arguments: Span) -> bool {
        let (mut room, arena) = self.scratch.for_schema();
        let (kept, free) = arena.split();
        walk::walk(self.pack, tool.schema.get(), arguments.of(kept), &mut room, free).is_ok()
            && room.failures.is_empty()
    }
}
