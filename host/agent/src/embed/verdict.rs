//! A verdict that outlasts its gate's next event.

use std::sync::Arc;

use groundgate_compile::OwnedPack;
use groundgate_core::{Decision, Verdict};

use crate::Error;
use crate::formats::feedback::{self, Line};

/// A verdict, and what to send back to the model. No text is put together until it is asked for.
#[derive(Clone, Debug)]
pub struct OwnedVerdict {
    /// Allow, hold or refuse.
    pub decision: Decision,
    /// None of an allow that has no advice and no order, as most have.
    details: Option<Box<Details>>,
}

#[derive(Clone, Debug)]
struct Details {
    pack: Arc<OwnedPack>,
    /// The verdict's parts, one after another, and their lengths.
    bytes: Vec<u8>,
    lengths: [usize; 4],
    is_reply: bool,
    /// The provider's message, if it was one and was not allowed.
    proposal: Option<String>,
}

pub(super) fn verdict_json(verdict: &Verdict<'_>) -> String {
    let mut buffer = vec![0; 64 + 384 * verdict.findings().len()];
    loop {
        match verdict.write_json(&mut buffer) {
            Ok(length) => return String::from_utf8_lossy(&buffer[..length]).into_owned(),
            Err(needed) => buffer.resize(needed, 0),
        }
    }
}

impl OwnedVerdict {
    /// An allow with nothing more to it. A binding needs only one object for all of these.
    pub const PLAIN_ALLOW: Self = Self { decision: Decision::Allow, details: None };

    pub(super) fn new(pack: &Arc<OwnedPack>, verdict: &Verdict<'_>, is_reply: bool, proposal: Option<&str>) -> Self {
        if verdict.allows() && verdict.advice().len() == 0 && verdict.order().len() <= 1 {
            return Self::PLAIN_ALLOW;
        }
        let (parts, proposal) = (verdict.parts(), proposal.filter(|_| !verdict.allows()).map(str::to_owned));
        let details =
            Details { pack: pack.clone(), bytes: parts.concat(), lengths: parts.map(<[u8]>::len), is_reply, proposal };
        Self { decision: verdict.decision(), details: Some(details.into()) }
    }

    /// None if it is [`PLAIN_ALLOW`](Self::PLAIN_ALLOW).
    pub fn unless_plain(self) -> Option<Self> {
        self.details.is_some().then_some(self)
    }

    fn view(&self) -> Option<Verdict<'_>> {
        let details = self.details.as_ref()?;
        let mut rest = details.bytes.as_slice();
        let parts = details.lengths.map(|length| rest.split_off(..length).unwrap_or_default());
        Some(Verdict::from_parts(details.pack.pack(), self.decision, parts).expect("they are a verdict's parts"))
    }

    /// As the core writes it.
    pub fn json(&self) -> String {
        self.view().map_or_else(|| r#"{"verdict":"allow","findings":[]}"#.to_owned(), |view| verdict_json(&view))
    }

    pub(crate) fn lines(&self) -> Vec<Line> {
        let line = |finding: groundgate_core::Finding<'_>| {
            // The text names a lookup, but not its arguments.
            let lookup = finding.offer.filter(|_| finding.remedy == groundgate_core::Remedy::Read);
            let spelled = lookup.map(|call| format!(" The call is: {} {}", call.name, call.arguments));
            // What a finding quotes must not start a line of its own, or command a terminal.
            (finding.call, crate::plain(format_args!("{}{}", finding.text, spelled.unwrap_or_default())))
        };
        self.view().iter().flat_map(Verdict::findings).map(line).collect()
    }

    /// All findings as one text for the model. Empty if it allows.
    pub fn feedback(&self) -> String {
        let held = self.details.as_ref().filter(|_| self.decision != Decision::Allow);
        held.map(|details| feedback::text(&self.lines(), details.is_reply)).unwrap_or_default()
    }

    /// A JSON array of the messages to add to the model's history: the assistant's turn, and then the feedback in the
    /// same format. Empty if it allows, or if the proposal was no provider's message.
    pub fn messages(&self) -> Result<String, Error> {
        let proposal = self.details.as_ref().and_then(|details| details.proposal.as_ref());
        proposal.map_or(Ok("[]".to_owned()), |proposal| feedback::messages(proposal, &self.lines()))
    }
}

impl std::fmt::Display for OwnedVerdict {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.decision.name())?;
        self.lines().iter().try_for_each(|(_, line)| write!(out, "\n  {line}"))
    }
}
