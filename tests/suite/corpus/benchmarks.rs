use std::collections::BTreeMap;

use groundgate_agent::{Message, Packs, Replayer, read_recordings};
use groundgate_compile::{Limits, Options, Policy, ToolList};
use serde_json::{Value, json};

use super::{read, shared};
use crate::harness::{project_file, test_policy, to_json};

fn verdicts(mut replayer: Replayer, file: &str) -> BTreeMap<String, Vec<String>> {
    let mut all = BTreeMap::new();
    read_recordings(read(file).as_slice(), |recording| {
        let steps: &mut Vec<String> = all.entry(recording.id.as_str().unwrap().to_owned()).or_default();
        let warnings = replayer.replay(&recording.conversation.unwrap(), |step| steps.push(to_json(&step.verdict)));
        assert!(warnings.unwrap().is_empty());
        Ok(())
    })
    .unwrap();
    all
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn the_cars_interface_equals_the_benchmarks() {
    fn interface(schema: &Value) -> Value {
        let keywords = schema.as_object().unwrap().iter();
        let facts = keywords.filter(|(keyword, value)| {
            !["description", "default", "examples"].contains(&keyword.as_str()) && **value != json!([])
        });
        Value::from_iter(facts.map(|(keyword, value)| {
            match keyword.as_str() {
                "items" => (keyword, interface(value)),
                // One tool has its `additionalProperties: false` among its properties.
                "properties" => (
                    keyword,
                    value
                        .as_object()
                        .unwrap()
                        .iter()
                        .filter(|(_, it)| it.is_object())
                        .map(|(name, it)| (name, interface(it)))
                        .collect(),
                ),
                _ => (keyword, value.clone()),
            }
        }))
    }
    let by_name = |file: Vec<u8>| -> BTreeMap<String, (Value, bool)> {
        let entry = |tool: &Value| {
            let tool = tool.get("function").unwrap_or(tool);
            let mut schema = interface(&tool["parameters"]);
            // The compiler closes every tool's arguments.
            schema
                .as_object_mut()
                .unwrap()
                .retain(|keyword, value| keyword != "additionalProperties" || *value != false);
            (
                tool["name"].to_string(),
                (schema, tool["description"].as_str().unwrap().starts_with("REQUIRES_CONFIRMATION")),
            )
        };
        serde_json::from_slice::<Vec<Value>>(&file).unwrap().iter().map(entry).collect()
    };
    let ours = by_name(std::fs::read(project_file("policies/car/tools.json")).unwrap());
    assert_eq!(ours.len(), 57);
    assert_eq!(ours, by_name(read("corpus/car/tools.json")));
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn the_firmwares_limits_change_no_verdict_of_the_car_corpus() {
    let run = |limits| {
        verdicts(crate::car::replayer(Options { limits, ..Options::default() }), "corpus/car/conversations.jsonl")
    };
    let (host, firmware) = (run(Limits::HOST), run(Limits::FIRMWARE));
    assert_eq!(host.len(), 389);
    host.iter().for_each(|(id, steps)| assert_eq!(*steps, firmware[id], "{id}"));
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn the_benchmarks_own_result_files_replay() {
    let car = verdicts(crate::car::replayer(Options::default()), "corpus/native/car-bench-results.json");
    assert_eq!(car.len(), 6);
    assert!(car.values().flatten().all(|verdict| verdict.starts_with(r#"{"verdict":"allow""#)));
    let a2a = verdicts(crate::car::replayer(Options::default()), "corpus/native/car-bench-a2a-results.json");
    assert_eq!(a2a.keys().collect::<Vec<_>>(), ["base_0/0", "disambiguation_0/0", "hallucination_0/0"]);
    assert!(a2a["hallucination_0/0"][1].contains(r#""name":"get_weather","arguments":{"location_or_poi_id":"loc_"#));
    assert!(a2a["hallucination_0/0"][1].contains("open_close_sunshade, which is not available"));
    for (domain, file) in [("airline", "tau-bench"), ("retail", "tau2-bench")] {
        let tools = ToolList::open(&shared(&format!("corpus/{domain}/tools.json"))).unwrap();
        let packs = Packs::of_policy(Policy::none(), Some(tools), Options::default()).unwrap();
        let trials = verdicts(Replayer::new(packs), &format!("corpus/native/{file}-results.json"));
        assert_eq!(trials.len(), 4);
        assert!(trials.values().all(|steps| steps.len() > 3 && !steps.concat().contains(r#""check":"schema""#)));
    }
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn the_booking_total_agrees_with_the_airlines_own() {
    let mut replayer = Replayer::new(Packs::of_policy(test_policy("booking"), None, Options::default()).unwrap());
    let (mut accepted, mut rejected) = (0, 0);
    read_recordings(read("corpus/airline/conversations.jsonl").as_slice(), |recording| {
        let conversation = recording.conversation.unwrap();
        let replayed = replayer.replay(&conversation, |step| {
            let (Message::Calls { calls, .. }, Some(Message::Result { text, .. })) =
                (step.message, conversation.messages.get(step.position + 1))
            else {
                return;
            };
            let ours = step
                .verdict
                .findings()
                .find(|finding| finding.rule == "payments-add-up")
                .map(|finding| finding.text.to_string());
            if calls[0].name != "book_reservation" || ours.as_ref().is_some_and(|text| text.contains("is not among")) {
                return;
            }
            if let Some((_, figures)) = text.split_once("total price is ") {
                let total = figures.split(',').next().unwrap();
                assert!(ours.is_some_and(|ours| ours.contains(&format!("costs {total},"))), "{}: {text}", recording.id);
                rejected += 1;
            } else if !text.starts_with("Error") {
                assert_eq!(ours, None, "{}", recording.id);
                accepted += 1;
            }
        });
        replayed.unwrap();
        Ok(())
    })
    .unwrap();
    println!("bookings: {accepted} accepted and allowed, {rejected} rejected and held with the same total");
    assert!(accepted >= 5 && rejected >= 5);
}
