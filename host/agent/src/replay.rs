//! Checks a recorded conversation. The recording is what happened: its calls ran, held or not.

use groundgate_core::{Event, Gate, Verdict};

use crate::{Chat, Conversation, Error, Message, Packs, Proposal, Receiver, Setup};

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
        let mut gate = Gate::new(pack, &mut self.state, &mut self.scratch).expect("the memory has the pack's sizes");
        replay_through(&mut gate, &setup, conversation, |gate, index, proposal| {
            visit(Step { index, message: &conversation.messages[index], verdict: proposal.check(gate) });
        })
    }
}

/// Replays a conversation through a new gate of `setup`'s pack, wherever that gate is. `check` gets each proposal with
/// the index of its message.
pub fn replay_through<G: Receiver>(
    gate: &mut G,
    setup: &Setup,
    conversation: &Conversation<'_>,
    mut check: impl FnMut(&mut G, usize, &Proposal<'_>),
) -> Result<Vec<Warning>, Error> {
    let (mut chat, mut warnings) = (Chat::default(), Vec::new());
    gate.apply(&Event::SetShadow(true)).map_err(Error::Doubtful)?;
    let listed = setup.availability.iter().map(|(capability, is_there)| (capability, *is_there));
    for (capability, available) in listed.chain(conversation.missing.iter().map(|capability| (capability, false))) {
        if let Err(error) = gate.apply(&Event::SetAvailable {
            tool: &capability.tool,
            parameter: capability.parameter.as_deref(),
            available,
        }) {
            warnings.push(Error::Event(capability.to_string(), error));
        }
    }
    for (name, value) in &conversation.facts {
        // One recording serves many policies, and each takes the facts that it declares.
        match gate.apply(&Event::Set { name, value }) {
            Ok(_) | Err(groundgate_core::Error::UnknownVariable) => {}
            Err(error) => return Err(Error::Event(format!("facts.{name}"), error)),
        }
    }
    for (index, message) in conversation.messages.iter().enumerate() {
        if let Some(proposal) = message.proposal() {
            check(gate, index, &proposal);
        }
        match chat.observe(message, gate) {
            Ok(()) => {}
            Err(doubt @ Error::Doubtful(_)) => warnings.push(doubt.in_message(index)),
            Err(error) => return Err(error.in_message(index)),
        }
    }
    Ok(warnings)
}
