//! A pack's number, a tool's name and a text. The text is read by itself, as arguments and as a result.

#![no_main]

use groundgate_core::json::{Malformed, Problem, validate};
use groundgate_core::{Call, Event, Outcome, Ticket};
use groundgate_fuzz::tape::{END_OF_FIELD, Step, text};
use groundgate_fuzz::{Memory, choose_pack, play};
use serde_json::Value;

/// The reader's stated limits: nesting, and the digits of an exponent.
fn is_past_a_limit(json: &str, Malformed { problem, at }: Malformed) -> bool {
    let digits = json.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    problem == Problem::TooDeep || digits > 8 && json[..at].trim_end_matches(['+', '-']).ends_with(['e', 'E'])
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((_, pack, rest)) = choose_pack(input) else { return };
    let mut fields = rest.splitn(2, |byte| *byte == END_OF_FIELD).map(text);
    let call = Call { name: fields.next().unwrap_or_default(), arguments: fields.next().unwrap_or_default() };
    let json = call.arguments;
    match (validate(json), serde_json::from_str::<Value>(json)) {
        (Ok(()), Err(error)) => panic!("serde_json refuses it: {error}"),
        (Err(malformed), Ok(_)) => assert!(is_past_a_limit(json, malformed), "serde_json takes it: {malformed:?}"),
        _ => {}
    }

    let mut tape = Vec::new();
    let steps = [
        Step::CheckCalls(vec![call]),
        Step::Event(Event::Dispatched(call)),
        Step::Event(Event::ToolReturned(Ticket(1), Outcome::Result(json))),
        Step::Inspect,
        Step::CheckReply("Done.", true),
    ];
    steps.iter().for_each(|step| step.write(&mut tape));
    play(&mut Memory::new(pack).gate(pack), &tape);
});
