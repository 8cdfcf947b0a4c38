//! Checks a recorded conversation. The recording is what happened: its calls ran, held or not.

use groundgate_core::{Gate, Verdict};

use crate::{Chat, Conversation, Error, Message, Packs};

/// The verdict on one of the assistant's messages.
#[allow(missing_docs)]
pub struct Step<'s> {
    /// Among the conversation's messages.
    pub index: usize,
    pub message: &'s Message<'s>,
    pub verdict: Verdict<'s>,
}

/// Something that the gate could not take as it was, and did not take for good.
pub type Warning = Error;

/// Replays conversations one after another, in the same memory.
#[derive(Debug)]
pub struct Replayer {
    packs: Packs,
    state: Vec<u8>,
    scratch: Vec<u8>,
}

impl Replayer {
    /// For conversations under one policy.
    pub fn new(packs: Packs) -> Self {
        Self { packs, state: Vec::new(), scratch: Vec::new() }
    }

    /// Calls `visit` with each verdict, none of which is a refusal.
    pub fn replay(
        &mut self,
        conversation: &Conversation<'_>,
        mut visit: impl FnMut(Step<'_>),
    ) -> Result<Vec<Warning>, Error> {
        let setup = self.packs.get(conversation.tools)?;
        let pack = setup.pack.pack();
        self.state.resize(pack.state_bytes(), 0);
        self.scratch.resize(pack.scratch_bytes(), 0);
        let mut chat = Chat::new(
            Gate::new(pack, &mut self.state, &mut self.scratch)
                .map_err(|error| Error::Event(pack.name().to_owned(), error))?,
        );
        chat.gate.set_shadow(true);

        let mut warnings = Vec::new();
        let listed = setup.availability.iter().map(|(capability, is_there)| (capability, *is_there));
        for (capability, is_there) in listed.chain(conversation.missing.iter().map(|capability| (capability, false))) {
            if let Err(error) = chat.gate.set_available(&capability.tool, capability.parameter.as_deref(), is_there) {
                warnings.push(Error::Event(capability.to_string(), error));
            }
        }
        for (name, value) in &conversation.facts {
            // One recording serves many policies, and each takes the facts that it declares.
            match chat.gate.set(name, value) {
                Ok(()) | Err(groundgate_core::Error::UnknownVariable) => {}
                Err(error) => return Err(Error::Event(format!("facts.{name}"), error)),
            }
        }
        for (index, message) in conversation.messages.iter().enumerate() {
            if let Some(verdict) = chat.check(message) {
                visit(Step { index, message, verdict });
            }
            match chat.observe(message) {
                Ok(()) => {}
                Err(doubt @ Error::Doubtful(_)) => warnings.push(doubt.in_message(index)),
                Err(error) => return Err(error.in_message(index)),
            }
        }
        Ok(warnings)
    }
}
