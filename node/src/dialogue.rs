//! The turn loop and its skills.

use groundgate_agent::{self as agent, DialogueOptions, Error, Skill, now};
use napi::bindgen_prelude::ObjectFinalize;
use napi::{Env, Result};
use napi_derive::napi;

use crate::gate::STATE_BYTES;
use crate::policy::Policy;
use crate::throw;

/// Empty once a relay has taken it back.
#[napi(custom_finalize)]
pub struct Dialogue(Option<agent::Dialogue>);

impl ObjectFinalize for Dialogue {
    fn finalize(mut self, env: Env) -> Result<()> {
        self.release(env);
        Ok(())
    }
}

impl Dialogue {
    fn hold(env: Env, dialogue: agent::Dialogue) -> Self {
        let _ = env.adjust_external_memory(STATE_BYTES);
        Self(Some(dialogue))
    }

    fn release(&mut self, env: Env) -> Option<agent::Dialogue> {
        self.0.take().inspect(|_| _ = env.adjust_external_memory(-STATE_BYTES))
    }

    fn with<T>(
        &mut self,
        run: impl FnOnce(&mut agent::Dialogue) -> std::result::Result<T, Error>,
    ) -> Result<T, &'static str> {
        self.0.as_mut().ok_or(Error::OutOfTurn("the step is over")).and_then(run).map_err(throw)
    }
}

#[napi]
impl Dialogue {
    #[napi(catch_unwind)]
    pub fn start(env: Env, policy: &Policy, options: String) -> Result<Dialogue, &'static str> {
        let dialogue = DialogueOptions::parse(&options).and_then(|it| agent::Dialogue::new(&policy.0, it, now()));
        dialogue.map(|dialogue| Self::hold(env, dialogue)).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn advance(&mut self, input: String, facts: Option<String>) -> Result<String, &'static str> {
        self.with(|dialogue| dialogue.advance_json(&input, facts.as_deref(), now()))
    }

    #[napi(catch_unwind)]
    pub fn host_event(&mut self, event: String) -> Result<(), &'static str> {
        self.with(|dialogue| dialogue.host_event(&event, now()))
    }

    #[napi(catch_unwind)]
    pub fn recall(&mut self, history: String) -> Result<(), &'static str> {
        self.with(|dialogue| dialogue.recall(&history))
    }

    #[napi(catch_unwind)]
    pub fn tool_names(&mut self) -> Result<Vec<String>, &'static str> {
        self.with(|dialogue| Ok(dialogue.tool_names()))
    }

    #[napi(catch_unwind)]
    pub fn log(&mut self) -> Result<String, &'static str> {
        self.with(|dialogue| dialogue.log())
    }
}

#[napi]
pub struct Relay(agent::Relay);

#[napi]
impl Relay {
    #[napi(constructor, catch_unwind)]
    pub fn new(policy: &Policy) -> Self {
        Self(agent::Relay::new(policy.0.clone()))
    }

    #[napi(catch_unwind)]
    pub fn resume(
        &self,
        env: Env,
        options: String,
        history: String,
        length: u32,
    ) -> Result<(Dialogue, String), &'static str> {
        let resumed =
            DialogueOptions::parse(&options).and_then(|it| self.0.resume(it, &history, length as usize, now()));
        resumed.map(|(dialogue, step)| (Dialogue::hold(env, dialogue), step.to_json())).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn keep(&self, env: Env, dialogue: &mut Dialogue) {
        dialogue.release(env).into_iter().for_each(|dialogue| self.0.keep(dialogue));
    }
}

#[napi(catch_unwind)]
pub fn builtin_skills(policy: String) -> Result<String, &'static str> {
    Skill::builtin(&policy).map(|skills| Skill::to_json(&skills)).map_err(throw)
}

#[napi(catch_unwind)]
pub fn load_skills(folder: String) -> Result<String, &'static str> {
    Skill::load(folder.as_ref()).map(|skills| Skill::to_json(&skills)).map_err(throw)
}
