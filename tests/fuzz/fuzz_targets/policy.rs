//! A policy, a tool list and a tape. What compiles is linted and used, and what does not has its errors rendered.

#![no_main]

use groundgate_compile::{Error, Limits, Options, Policy, ToolList};
use groundgate_core::{Call, Event, Outcome, Ticket};
use groundgate_fuzz::tape::{Step, text};
use groundgate_fuzz::{END_OF_PART, Memory, play};

fn render(error: &Error) {
    assert!(!matches!(error, Error::Pack(_)), "the core refuses what the compiler wrote: {error}");
    miette::NarratableReportHandler::new().render_report(&mut String::new(), error).unwrap();
}

/// Checks and runs each tool, so that its code runs without a tape.
fn tour(tools: &ToolList) -> Vec<u8> {
    let mut tape = Vec::new();
    for (name, ticket) in tools.names().zip(1..) {
        let call = Call { name, arguments: r#"{"level": 2}"# };
        Step::CheckCalls(vec![call]).write(&mut tape);
        Step::Event(Event::Dispatched(call)).write(&mut tape);
        Step::Event(Event::ToolReturned(Ticket(ticket), Outcome::Result(r#"{"level": 1}"#))).write(&mut tape);
    }
    [Step::Options, Step::Inspect, Step::CheckReply("Done.", true)].iter().for_each(|step| step.write(&mut tape));
    tape
}

fn compile_and_use(policy: &str, tools: &str, tape: &[u8]) -> Result<(), Error> {
    let (tools, options) =
        (ToolList::parse("tools", tools)?, Options { limits: Limits::FIRMWARE, ..Options::default() });
    // A blank policy stands for the one that `init` drafts.
    let policy = if policy.is_empty() { tools.draft("draft", None)? } else { policy.to_owned() };
    let policy = Policy::new("policy", &policy, Some(tools.clone()));
    let compiled = policy.compile(None, &options)?;
    play(&mut Memory::new(compiled.pack()).gate(compiled.pack()), &[&tour(&tools), tape].concat());
    policy.lint(None, &options).map(drop)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(3, |byte| *byte == END_OF_PART);
    let [policy, tools, tape] = [(); 3].map(|()| parts.next().unwrap_or_default());
    if let Err(error) = compile_and_use(text(policy), text(tools), tape) {
        render(&error);
    }
});
