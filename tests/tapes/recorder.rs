//! A gate that writes a tape of all that it is told and asked.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::mem::offset_of;
use std::ops::Deref;
use std::path::PathBuf;

use groundgate_agent::Receiver;
use real::format::{Header, checksum};
use real::{Call, Error, Event, Outcome, Pack, StateEntry, Ticket, ToolOption, Verdict};

use crate::tape::Step;

thread_local! {
    /// The tape that led to each snapshot. A gate that restores one goes on from there.
    static SNAPSHOTS: RefCell<HashMap<Vec<u8>, Vec<u8>>> = RefCell::default();
}

/// Writes its tape when it is dropped.
struct Tape {
    shelf: PathBuf,
    steps: Vec<u8>,
}

impl Drop for Tape {
    fn drop(&mut self) {
        let test = std::thread::current().name().unwrap_or_default().replace("::", ".");
        fs::write(self.shelf.join(format!("tapes/{test}.{:08x}", checksum(&self.steps))), &self.steps).unwrap();
    }
}

pub struct Gate<'a> {
    gate: real::Gate<'a>,
    tape: RefCell<Tape>,
}

fn bytes_of<'a>(pack: &Pack<'a>) -> &'a [u8] {
    // SAFETY: a pack is read in place, so its capacity lies in its header, which starts its bytes and has their length.
    unsafe {
        let header = std::ptr::from_ref(pack.capacity()).byte_sub(offset_of!(Header, capacity)).cast::<Header>();
        std::slice::from_raw_parts(header.cast(), (*header).length.get() as usize)
    }
}

macro_rules! events {
    ($($name:ident($($parameter:ident: $kind:ty),*) $(-> $result:ty)? = $event:expr;)*) => {$(
        pub fn $name(&mut self, $($parameter: $kind),*) $(-> $result)? {
            self.note(Step::Event($event));
            self.gate.$name($($parameter),*)
        }
    )*};
}

impl<'a> Gate<'a> {
    pub fn new(pack: &'a Pack<'a>, state: &'a mut [u8], scratch: &'a mut [u8]) -> Result<Self, Error> {
        let folder = std::env::var_os("GROUNDGATE_TAPES").expect("GROUNDGATE_TAPES names the folder for tapes");
        let shelf = PathBuf::from(folder).join(format!("{:08x}", pack.checksum()));
        if !shelf.exists() {
            fs::create_dir_all(shelf.join("tapes")).unwrap();
            fs::write(shelf.join("pack"), bytes_of(pack)).unwrap();
        }
        Ok(Self { gate: real::Gate::new(pack, state, scratch)?, tape: Tape { shelf, steps: Vec::new() }.into() })
    }

    fn note(&self, step: Step<'_>) {
        step.write(&mut self.tape.borrow_mut().steps);
    }

    events! {
        user_said(text: &str) = Event::UserSaid(text);
        agent_said(text: &str) -> Result<(), Error> = Event::AgentSaid(text);
        dispatched(call: Call<'_>) -> Ticket = Event::Dispatched(call);
        tool_returned(ticket: Ticket, outcome: Outcome<'_>) -> Result<(), Error> = Event::ToolReturned(ticket, outcome);
        set(name: &str, value: &str) -> Result<(), Error> = Event::Set { name, value };
        forget(name: &str) -> Result<(), Error> = Event::Forget(name);
        tick(now: u64) -> Result<(), Error> = Event::Tick(now);
        set_available(tool: &str, parameter: Option<&str>, available: bool) -> Result<(), Error> =
            Event::SetAvailable { tool, parameter, available };
        clear_debts() = Event::ClearDebts;
        set_shadow(shadow: bool) = Event::SetShadow(shadow);
        reset() = Event::Reset;
        confirm(call: Call<'_>) -> Result<(), Error> = Event::Confirm(call);
        accept(appeal: u32) = Event::Accept(appeal);
        apply(event: &Event<'_>) -> Result<Option<Ticket>, Error> = *event;
    }

    pub fn check_calls(&mut self, calls: &[Call<'_>]) -> Verdict<'_> {
        self.note(Step::CheckCalls(calls.to_vec()));
        self.gate.check_calls(calls)
    }

    pub fn check_reply(&mut self, text: &str, is_final: bool) -> Verdict<'_> {
        self.note(Step::CheckReply(text, is_final));
        self.gate.check_reply(text, is_final)
    }

    pub fn passes_schema(&mut self, call: Call<'_>) -> bool {
        self.note(Step::PassesSchema(call));
        self.gate.passes_schema(call)
    }

    pub fn options(&mut self, visit: &mut dyn FnMut(ToolOption<'_>)) {
        self.note(Step::Options);
        self.gate.options(visit);
    }

    pub fn write_options(&mut self, buffer: &mut [u8]) -> Result<usize, usize> {
        self.note(Step::Options);
        self.gate.write_options(buffer)
    }

    pub fn for_each_entry(&self, visit: &mut dyn FnMut(StateEntry<'_>)) {
        self.note(Step::Inspect);
        self.gate.for_each_entry(visit);
    }

    pub fn is_settled(&self) -> bool {
        self.note(Step::Inspect);
        self.gate.is_settled()
    }

    pub fn snapshot(&self, buffer: &mut [u8]) -> Result<usize, usize> {
        let length = self.gate.snapshot(buffer)?;
        SNAPSHOTS.with_borrow_mut(|tapes| tapes.insert(buffer[..length].to_vec(), self.tape.borrow().steps.clone()));
        Ok(length)
    }

    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.gate.restore(snapshot)?;
        self.change_tape(SNAPSHOTS.with_borrow(|tapes| tapes.get(snapshot).cloned()).unwrap_or_default());
        self.note(Step::Restart);
        Ok(())
    }

    pub fn start_over(&mut self) {
        self.gate.start_over();
        self.change_tape(Vec::new());
    }

    fn change_tape(&mut self, steps: Vec<u8>) {
        let tape = self.tape.get_mut();
        *tape = Tape { shelf: tape.shelf.clone(), steps };
    }
}

impl<'a> Deref for Gate<'a> {
    type Target = real::Gate<'a>;

    fn deref(&self) -> &Self::Target {
        &self.gate
    }
}

impl Receiver for Gate<'_> {
    fn apply(&mut self, event: &Event<'_>) -> Result<Option<Ticket>, Error> {
        Gate::apply(self, event)
    }
}
