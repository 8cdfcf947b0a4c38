//! Plays a tape, and runs every serialiser on what comes of it.

use groundgate_core::{Call, Check, Decision, Gate, Verdict};
use serde_json::Value;

use crate::tape::{Step, steps};

/// What a serialiser writes. It has to state the exact size that it needs.
pub fn written(mut write: impl FnMut(&mut [u8]) -> Result<usize, usize>) -> Vec<u8> {
    let (Ok(needed) | Err(needed)) = write(&mut [0; 7]);
    let mut buffer = vec![0; needed];
    assert_eq!(write(&mut buffer), Ok(needed));
    buffer
}

fn parsed(json: &[u8]) -> Value {
    serde_json::from_slice(json).unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(json)))
}

/// For a pack that the compiler wrote.
pub fn play(gate: &mut Gate<'_>, tape: &[u8]) {
    for step in steps(tape) {
        take(gate, &step).iter().for_each(|json| drop(parsed(json)));
        match &step {
            Step::CheckCalls(calls) => check_batch(gate, calls),
            Step::CheckReply(..) => check_texts(&gate.last_verdict().unwrap()),
            _ => {}
        }
    }
}

/// For a damaged pack, whose texts and values may be nonsense.
pub fn play_loosely(gate: &mut Gate<'_>, tape: &[u8]) {
    steps(tape).for_each(|step| drop(take(gate, &step)));
}

/// Returns all that the step has written as JSON.
fn take(gate: &mut Gate<'_>, step: &Step<'_>) -> Vec<Vec<u8>> {
    let of_verdict = |verdict: Verdict<'_>| {
        assert_eq!(verdict.allows(), verdict.findings().len() == 0);
        assert_eq!(verdict.decision() == Decision::Refuse, verdict.say().is_some());
        written(|buffer| verdict.write_json(buffer))
    };
    let mut outputs = Vec::new();
    match step {
        Step::Event(event) => drop(gate.apply(event)),
        Step::CheckCalls(calls) => outputs.push(of_verdict(gate.check_calls(calls))),
        Step::CheckReply(text, is_final) => outputs.push(of_verdict(gate.check_reply(text, *is_final))),
        Step::PassesSchema(call) => drop(gate.passes_schema(*call)),
        Step::Options => outputs.push(written(|buffer| gate.write_options(buffer))),
        Step::Inspect => {
            gate.for_each_entry(&mut |entry| outputs.extend(entry.key.into_iter().chain(entry.value).map(Vec::from)));
        }
        Step::Restart => {
            let snapshot = written(|buffer| gate.snapshot(buffer));
            gate.start_over();
            assert_eq!(gate.restore(&snapshot), Ok(()));
        }
    }
    outputs
}

/// A Rust host reads the same texts as one that takes JSON.
fn check_texts(verdict: &Verdict<'_>) {
    let json = parsed(&written(|buffer| verdict.write_json(buffer)));
    for (index, finding) in verdict.findings().enumerate() {
        assert_eq!(json["findings"][index]["text"], finding.text.to_string());
    }
    assert_eq!(json["say"].as_str(), verdict.say().map(|say| say.to_string()).as_deref());
}

fn check_batch(gate: &mut Gate<'_>, calls: &[Call<'_>]) {
    let verdict = gate.last_verdict().unwrap();
    check_texts(&verdict);
    if verdict.allows() {
        let mut order: Vec<usize> = verdict.order().flatten().collect();
        order.sort();
        assert!(order.into_iter().eq(0..calls.len()), "the order has each call once");
        for call in calls {
            assert!(gate.passes_schema(*call));
            if !call.arguments.trim_ascii().is_empty() {
                parsed(call.arguments.as_bytes());
            }
        }
        return;
    }
    let corrections = verdict.findings().filter(|finding| finding.check == Check::Schema);
    let corrections: Vec<_> =
        corrections.filter_map(|finding| finding.offer).map(|it| [it.name, it.arguments].map(str::to_owned)).collect();
    for [name, arguments] in &corrections {
        assert!(gate.passes_schema(Call { name, arguments }), "the correction {arguments} does not pass");
    }
}
