//! Key order, white space and escapes never change a verdict.

use fastrand::Rng;
use groundgate_agent::SharedPolicy;
use groundgate_core::Outcome;
use groundgate_simulator::json::respell;
use groundgate_simulator::seeds;
use serde_json::Value;

use crate::drive::{Drive, Event, PROBES};
use crate::properties::{owed, probe};
use crate::rig::{Act, CAR_PACK, Rig};

/// Text that is no object or list stays as it is.
fn respelled(rng: &mut Rng, text: &str) -> String {
    match serde_json::from_str::<Value>(text) {
        Ok(value) if value.is_object() || value.is_array() => respell(rng, &value),
        _ => text.to_owned(),
    }
}

/// The same result again is no progress, however it is written.
#[test]
fn in_a_result_that_is_repeated() {
    let (lookup, mut rig) = (Act::parse("get_car_color"), Rig::new(&CAR_PACK));
    for (_, mut rng) in seeds(3).take(3) {
        let ticket = rig.gate().dispatched(lookup.call());
        let result = respelled(&mut rng, r#"{"status": "SUCCESS", "result": {"car_color": "red"}}"#);
        rig.gate().tool_returned(ticket, Outcome::Result(&result)).unwrap();
    }
    assert_eq!(rig.check(&[lookup]).findings[0].rule, "repeated-call");
}

#[test]
fn in_the_name_of_an_unknown_item() {
    let [one, other] = [r#"{"a": 1, "b": 2}"#, r#"{"b": 2, "a": 1}"#].map(|first| {
        let mut rig = Rig::new(&CAR_PACK);
        let ticket = rig.gate().dispatched(Act::parse("get_car_color").call());
        let result = format!(r#"{{"status": "SUCCESS", "result": [{first}, "unknown"]}}"#);
        rig.gate().tool_returned(ticket, Outcome::Result(&result)).unwrap();
        owed(&rig)
    });
    assert!(!one.allows() && one == other, "{one:?} {other:?}");
}

#[test]
fn in_generated_conversations() {
    let lookups = ["get_climate_settings", "get_exterior_lights_status"].map(Act::parse);
    for (seed, mut rng) in seeds(100) {
        let (mut plain, mut odd) = (Rig::new(&CAR_PACK), Rig::new(&CAR_PACK));
        for (event, _) in Drive::generate(&mut rng) {
            let rng = &mut rng;
            let spelled = match event.clone() {
                Event::Dispatched(name, arguments) => Event::Dispatched(name, respelled(rng, &arguments)),
                Event::Confirmed(name, arguments) => Event::Confirmed(name, respelled(rng, &arguments)),
                Event::Returned(number, text) => Event::Returned(number, text.map(|text| respelled(rng, &text))),
                other => other,
            };
            event.play(&mut plain);
            spelled.play(&mut odd);
            let answers = PROBES.iter().map(|act| odd.clone().check(&[act.spelled(respell(rng, &act.arguments))]));
            assert_eq!(answers.collect::<Vec<_>>(), probe(&plain), "seed {seed}: {spelled:?}");
            let others = |rig: &Rig| (owed(rig), rig.clone().check(&lookups));
            assert_eq!(others(&odd), others(&plain), "seed {seed}: {spelled:?}");
        }
    }
}

/// Respells the arguments and results of a recording, whether they stand in it as text or as JSON.
fn respell_recording(rng: &mut Rng, conversation: &mut Value) {
    for message in conversation["messages"].as_array_mut().unwrap() {
        let mut respell_at = |place: Option<&mut Value>| match place {
            Some(Value::String(text)) => *text = respelled(rng, text),
            Some(object @ Value::Object(_)) => *object = respell(rng, object).into(),
            _ => {}
        };
        if message["role"] == "tool" {
            respell_at(message.get_mut("content"));
        }
        for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
            let pointer = if call.get("function").is_some() { "/function/arguments" } else { "/arguments" };
            respell_at(call.pointer_mut(pointer));
        }
    }
}

/// Returns how many verdicts it has compared. A finding's text may quote what it is about as that was written.
fn compare(policy: &str, conversations: &[Value], rounds: u64) -> usize {
    let policy = SharedPolicy::builtin(policy).unwrap();
    let verdicts = |conversation: &Value| -> Vec<String> {
        let rows = policy.replay("recording", conversation.to_string().as_bytes(), None, Vec::new()).unwrap();
        let rows: Vec<Value> = serde_json::from_str(&rows).unwrap();
        assert!(rows.iter().all(|row| row["error"].is_null()), "{rows:?}");
        rows.iter()
            .map(|row| format!("{} {} {} {}", row["message"], row["verdict"], row["rules"], row["remedies"]))
            .collect()
    };
    let mut compared = 0;
    for conversation in conversations {
        let expected = verdicts(conversation);
        for (seed, mut rng) in seeds(rounds) {
            let mut spelled = conversation.clone();
            respell_recording(&mut rng, &mut spelled);
            for (found, expected) in verdicts(&spelled).iter().zip(&expected) {
                assert_eq!(found, expected, "{}, seed {seed}", conversation["id"]);
                compared += 1;
            }
        }
    }
    compared
}

fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

#[test]
fn in_the_examples_of_every_policy() {
    for policy in ["car", "airline", "retail", "shell"] {
        let examples = read(&format!("{}/../policies/{policy}/examples.json", env!("CARGO_MANIFEST_DIR")));
        assert!(compare(policy, &serde_json::from_str::<Vec<Value>>(&examples).unwrap(), 5) > 100);
    }
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn in_recorded_benchmark_runs() {
    let shared = std::env::var("GROUNDGATE_SHARED").expect("GROUNDGATE_SHARED is not set");
    for policy in ["car", "airline", "retail"] {
        let lines = read(&format!("{shared}/corpus/{policy}/conversations.jsonl"));
        let conversations: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let compared = compare(policy, &conversations, 1);
        println!("{policy}: {compared} verdicts");
        assert!(compared > 1000);
    }
}
