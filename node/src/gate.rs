//! A gate.

use groundgate_agent::{OwnedGate, Proposal};
use groundgate_core::{Call, Event, Outcome, Ticket};
use napi::bindgen_prelude::{ObjectFinalize, Uint8Array};
use napi::{Env, Result};
use napi_derive::napi;

use crate::throw;
use crate::verdict::{Verdict, wrapped};

/// About the size of a gate's state. Unless the garbage collector is told of it, it lets dead gates pile up.
pub(crate) const STATE_BYTES: i64 = 256 * 1024;

#[napi(custom_finalize)]
pub struct Gate(OwnedGate);

impl ObjectFinalize for Gate {
    fn finalize(self, env: Env) -> Result<()> {
        env.adjust_external_memory(-STATE_BYTES).map(drop)
    }
}

impl Gate {
    pub(crate) fn new(env: Env, gate: OwnedGate) -> Self {
        // It is only a hint.
        let _ = env.adjust_external_memory(STATE_BYTES);
        Self(gate)
    }

    fn apply(&mut self, event: &Event<'_>) -> Result<(), &'static str> {
        self.0.apply(event).map(drop).map_err(throw)
    }
}

#[napi]
impl Gate {
    #[napi(catch_unwind)]
    pub fn observe(&mut self, message: String) -> Result<(), &'static str> {
        self.0.observe(&message).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn check(&mut self, message: String) -> Result<Option<Verdict>, &'static str> {
        self.0.check(&message).map(wrapped).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn check_calls(&mut self, calls: Vec<(String, String)>) -> Option<Verdict> {
        let calls = calls.iter().map(|(name, arguments)| Call { name, arguments }).collect();
        wrapped(self.0.decide(&Proposal::Calls(calls), None))
    }

    #[napi(catch_unwind)]
    pub fn check_reply(&mut self, text: String, is_final: bool) -> Option<Verdict> {
        wrapped(self.0.decide(&Proposal::Reply { text: &text, is_final }, None))
    }

    #[napi(catch_unwind)]
    pub fn passes_schema(&mut self, name: String, json: String) -> bool {
        self.0.passes_schema(Call { name: &name, arguments: &json })
    }

    #[napi(catch_unwind)]
    pub fn user_said(&mut self, text: String) -> Result<(), &'static str> {
        self.apply(&Event::UserSaid(&text))
    }

    #[napi(catch_unwind)]
    pub fn agent_said(&mut self, text: String) -> Result<(), &'static str> {
        self.apply(&Event::AgentSaid(&text))
    }

    #[napi(catch_unwind)]
    pub fn dispatched(&mut self, name: String, json: String) -> u32 {
        self.0.dispatched(Call { name: &name, arguments: &json }).0
    }

    #[napi(catch_unwind)]
    pub fn tool_returned(&mut self, ticket: u32, result: String) -> Result<(), &'static str> {
        self.0.tool_returned(Ticket(ticket), &result).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn tool_failed(&mut self, ticket: u32) -> Result<(), &'static str> {
        self.apply(&Event::ToolReturned(Ticket(ticket), Outcome::Failed))
    }

    #[napi(catch_unwind)]
    pub fn tool_timed_out(&mut self, ticket: u32) -> Result<(), &'static str> {
        self.apply(&Event::ToolReturned(Ticket(ticket), Outcome::Unknown))
    }

    #[napi(catch_unwind)]
    pub fn set(&mut self, name: String, value: String) -> Result<(), &'static str> {
        self.apply(&Event::Set { name: &name, value: &value })
    }

    #[napi(catch_unwind)]
    pub fn forget(&mut self, name: String) -> Result<(), &'static str> {
        self.apply(&Event::Forget(&name))
    }

    #[napi(catch_unwind)]
    pub fn tick(&mut self, milliseconds: f64) -> Result<(), &'static str> {
        self.0.tick(milliseconds).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn set_available(
        &mut self,
        tool: String,
        parameter: Option<String>,
        available: bool,
    ) -> Result<(), &'static str> {
        self.apply(&Event::SetAvailable { tool: &tool, parameter: parameter.as_deref(), available })
    }

    #[napi(catch_unwind)]
    pub fn set_tools(&mut self, tools: String) -> Result<(), &'static str> {
        self.0.set_tools(&tools).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn confirm(&mut self, name: String, json: String) -> Result<(), &'static str> {
        self.apply(&Event::Confirm(Call { name: &name, arguments: &json }))
    }

    #[napi(catch_unwind)]
    pub fn accept(&mut self, appeal_id: u32) -> Result<(), &'static str> {
        self.apply(&Event::Accept(appeal_id))
    }

    #[napi(catch_unwind)]
    pub fn clear_debts(&mut self) -> Result<(), &'static str> {
        self.apply(&Event::ClearDebts)
    }

    #[napi(catch_unwind)]
    pub fn set_shadow(&mut self, shadow: bool) -> Result<(), &'static str> {
        self.apply(&Event::SetShadow(shadow))
    }

    #[napi(catch_unwind)]
    pub fn reset(&mut self) -> Result<(), &'static str> {
        self.apply(&Event::Reset)
    }

    #[napi(catch_unwind)]
    pub fn options(&mut self) -> String {
        self.0.options()
    }

    #[napi(catch_unwind)]
    pub fn state(&mut self) -> String {
        self.0.state()
    }

    #[napi(catch_unwind)]
    pub fn is_settled(&mut self) -> bool {
        self.0.is_settled()
    }

    #[napi(catch_unwind)]
    pub fn snapshot(&mut self) -> Uint8Array {
        self.0.snapshot().into()
    }

    #[napi(catch_unwind)]
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), &'static str> {
        self.0.restore(snapshot).map_err(throw)
    }
}
