//! The gate on the device, as if it were here.

use std::io;

use groundgate_agent::{Proposal, Receiver};
use groundgate_core::{Call, Decision, Error, Event, Outcome, Ticket};
use groundgate_protocol::{FRAME_BYTES, Request, Response};

use crate::link::Link;

type Done = Result<Option<Ticket>, Error>;

pub(crate) struct Remote {
    pub(crate) link: Link,
    /// Once the line has failed, nothing more is sent.
    pub(crate) failure: Option<io::Error>,
    /// How long each check took.
    pub(crate) ticks: Vec<u32>,
}

impl Remote {
    fn ask<T>(
        &mut self,
        request: &Request<'_>,
        calls: &[Call<'_>],
        read: impl FnOnce(Response<'_>) -> Option<T>,
    ) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        self.link.ask(request, calls, read).unwrap_or_else(|error| self.failure.replace(error).and(None))
    }

    fn tell(&mut self, request: &Request<'_>) -> Option<Done> {
        self.ask(request, &[], |response| if let Response::Done(done) = response { Some(done) } else { None })
    }

    /// Starts a conversation, or goes on with a snapshot.
    pub(crate) fn start(&mut self, snapshot: Option<&[u8]>) -> Option<Done> {
        self.tell(&Request::Start(snapshot))
    }

    pub(crate) fn snapshot(&mut self) -> Option<Vec<u8>> {
        self.ask(&Request::Snapshot, &[], |response| {
            if let Response::Snapshot(bytes) = response { Some(bytes.to_vec()) } else { None }
        })
    }

    /// The checksum of the device's pack, and the most stack that it has used.
    pub(crate) fn status(&mut self) -> Option<(u32, u32)> {
        self.ask(&Request::Status, &[], |response| match response {
            Response::Status { pack_checksum, stack_bytes } => Some((pack_checksum, stack_bytes)),
            _ => None,
        })
    }

    /// The decision, and the verdict as JSON. There is none if the proposal or the verdict does not fit a frame.
    pub(crate) fn check(&mut self, proposal: &Proposal<'_>) -> Option<(Decision, Vec<u8>)> {
        let (request, calls) = match proposal {
            Proposal::Calls(calls) => (Request::CheckCalls(calls.len() as u32), calls.as_slice()),
            Proposal::Reply { text, is_final } => (Request::CheckReply(text, *is_final), [].as_slice()),
        };
        let read = |response: Response<'_>| {
            if let Response::Verdict { decision, json, ticks } = response {
                Some((decision, json.to_vec(), ticks))
            } else {
                None
            }
        };
        let (decision, json, ticks) = self.ask(&request, calls, read)?;
        self.ticks.push(ticks);
        (!json.is_empty()).then_some((decision, json))
    }
}

impl Receiver for Remote {
    /// An event that does not fit a frame has still happened, so it is sent in its safest form.
    fn apply(&mut self, event: &Event<'_>) -> Done {
        if let Some(done) = self.tell(&Request::Event(*event)) {
            return done;
        }
        let (instead, error) = match *event {
            Event::UserSaid(_) => (Some(Event::UserSaid("")), None),
            Event::Dispatched(Call { name, .. }) => {
                (Some(Event::Dispatched(Call { name: &name[..name.floor_char_boundary(256)], arguments: "?" })), None)
            }
            Event::ToolReturned(ticket, _) => {
                (Some(Event::ToolReturned(ticket, Outcome::Unknown)), Some(Error::ResultTooLarge(FRAME_BYTES)))
            }
            Event::Set { name, .. } => (Some(Event::Forget(name)), Some(Error::BadValue)),
            Event::AgentSaid(_) => (None, Some(Error::ReplyTooLong(FRAME_BYTES))),
            _ => (None, Some(Error::UnknownVariable)),
        };
        let done = instead.and_then(|event| self.tell(&Request::Event(event))).unwrap_or(Ok(None));
        done.and_then(|ticket| error.map_or(Ok(ticket), Err))
    }
}
