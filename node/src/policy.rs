//! A policy.

use groundgate_agent::SharedPolicy;
use napi::{Env, Result};
use napi_derive::napi;

use crate::gate::Gate;
use crate::throw;
use crate::verdict::{Verdict, wrapped};

#[napi]
pub struct Policy(pub(crate) SharedPolicy);

#[napi]
impl Policy {
    #[napi(catch_unwind)]
    pub fn builtin(name: String) -> Result<Policy, &'static str> {
        SharedPolicy::builtin(&name).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn none() -> Result<Policy, &'static str> {
        SharedPolicy::none().map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn load(path: String) -> Result<Policy, &'static str> {
        SharedPolicy::load(path.as_ref()).map(Self).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn gate(&self, env: Env, tools: Option<String>, facts: Option<String>) -> Result<Gate, &'static str> {
        self.0.gate(tools.as_deref(), facts.as_deref()).map(|gate| Gate::new(env, gate)).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn check(
        &self,
        messages: String,
        tools: Option<String>,
        facts: Option<String>,
    ) -> Result<Option<Verdict>, &'static str> {
        self.0.check(&messages, tools.as_deref(), facts.as_deref()).map(wrapped).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn replay(
        &self,
        conversations: String,
        tools: Option<String>,
        without: Vec<String>,
    ) -> Result<String, &'static str> {
        self.0.replay("conversations", conversations.as_bytes(), tools.as_deref(), without).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn replay_file(
        &self,
        path: String,
        tools: Option<String>,
        without: Vec<String>,
    ) -> Result<String, &'static str> {
        self.0.replay_file(path.as_ref(), tools.as_deref(), without).map_err(throw)
    }
}
