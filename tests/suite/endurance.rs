//! Very long conversations, and many at once.

use std::sync::Barrier;

use groundgate_agent::{OwnedGate, SharedPolicy};
use groundgate_core::{Decision, Event};
use serde_json::json;

use crate::harness::project_file;
use crate::meter::{BYTES, capped};

const EVENTS_IN_A_ROUND: usize = 10;

/// One user turn, with ids and rows that no other has, and a lookup that never returns. Gives its decisions.
fn round(gate: &mut OwnedGate, number: usize) -> [Decision; 3] {
    let call = |id: &str, name: &str, arguments: &str| {
        format!(r#"{{"id":"{id}{number:07}","function":{{"name":"{name}","arguments":{arguments}}}}}"#)
    };
    let batch = |calls: &[String]| format!(r#"{{"role":"assistant","tool_calls":[{}]}}"#, calls.join(","));
    let result =
        |id: &str, content: &str| format!(r#"{{"role":"tool","tool_call_id":"{id}{number:07}","content":{content}}}"#);
    let (part, done) = (format!(r#"{{"id":"p{number:07}"}}"#), r#"{"role":"assistant","content":"Here."}"#);
    let drop = batch(&[call("c", "drop", &part)]);

    gate.apply(&Event::Tick(number as u64 * 1000)).unwrap();
    gate.observe(&format!(r#"{{"role":"user","content":"Drop part p{number:07}."}}"#)).unwrap();
    let unread = gate.check(&drop).unwrap().decision;
    gate.observe(&batch(&[call("a", "get_part", &part), call("b", "list_drawers", "{}")])).unwrap();
    gate.observe(&result("a", r#"{"weight":1,"fragile":false}"#)).unwrap();
    let read = gate.check(&drop).unwrap().decision;
    gate.observe(&drop).unwrap();
    gate.observe(&result("c", r#""Error""#)).unwrap();
    let untold = gate.check(done).unwrap().decision;
    gate.observe(r#"{"role":"assistant","content":"The drop failed."}"#).unwrap();
    [unread, read, untold]
}

#[test]
fn a_million_events_take_no_more_memory_than_the_first_and_get_the_same_verdicts() {
    capped(|| {
        let policy = SharedPolicy::load(&project_file("tests/policies/workshop.toml")).unwrap();
        let (mut gate, mut early) = (policy.gate(None, None).unwrap(), 0);
        for number in 0..1_000_000 / EVENTS_IN_A_ROUND {
            assert_eq!(round(&mut gate, number), [Decision::Hold, Decision::Allow, Decision::Hold], "round {number}");
            // By then as many calls are waiting for results as are ever remembered.
            if number < 2000 {
                early = early.max(BYTES.get());
            }
            assert!(BYTES.get() <= early, "round {number} has {} bytes more", BYTES.get() - early);
        }
    });
}

#[test]
fn tool_lists_that_keep_changing_take_bounded_memory() {
    capped(|| {
        let policy = SharedPolicy::load(&project_file("tests/policies/booking.toml")).unwrap();
        let mut gate = policy.gate(None, None).unwrap();
        let mut peak = |numbers: std::ops::Range<usize>| {
            let bytes_after = |number| {
                let tools = json!([{"name": "search_direct_flight", "parameters": {"maxProperties": 1000 + number}}]);
                gate.set_tools(&tools.to_string()).unwrap();
                BYTES.get()
            };
            numbers.map(bytes_after).max().unwrap()
        };
        let (early, late) = (peak(0..260), peak(260..520));
        assert!(late < early + early / 20, "{early} bytes have become {late}");
    });
}

#[test]
fn gates_on_many_threads_share_a_pack_and_nothing_else() {
    let policy = SharedPolicy::builtin("car").unwrap();
    // Each thread has its own level, and every other one a tool list of its own.
    let verdicts = |level: usize| {
        let tools = json!([
            {"name": "set_fan_speed", "parameters": {"properties": {"level": {"maximum": 100 + level}}}},
        ]);
        let mut gate = policy.gate((level % 2 == 1).then_some(&*tools.to_string()), None).unwrap();
        let turn = |turn: usize| {
            gate.apply(&Event::UserSaid(&format!("Set the fan to {}.", (level + turn) % 5))).unwrap();
            let call = json!({"name": "set_fan_speed", "arguments": {"level": level % 5}});
            gate.check(&json!({"role": "assistant", "tool_calls": [call]}).to_string()).unwrap().json()
        };
        (0..500).map(turn).collect::<Vec<_>>()
    };
    let start = Barrier::new(16);
    let together: Vec<_> = std::thread::scope(|scope| {
        let (start, verdicts) = (&start, &verdicts);
        let threads: Vec<_> = (0..16).map(|level| scope.spawn(move || (start.wait(), verdicts(level)).1)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    for (level, texts) in together.iter().enumerate() {
        assert!(*texts == verdicts(level), "thread {level}");
        assert_eq!(texts.iter().filter(|json| json.starts_with(r#"{"verdict":"allow""#)).count(), 100);
    }
}
