//! `groundgate-bench PACK CORPUS`: the schema check and the `jsonschema` crate, on the same recorded calls.
//!
//! Each side gets a tool's name and its argument text, with everything compiled beforehand, and gives a decision.

use std::collections::HashMap;
use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use groundgate_core::{Call, Gate, Pack};
use jsonschema::json::JsonText;
use serde_json::Value;

const ROUNDS: usize = 300;

type Check<'c> = (&'static str, Box<dyn FnMut(&Call<'_>) -> bool + 'c>);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pack, corpus] = arguments.as_slice() else { return Err("usage: groundgate-bench PACK CORPUS".into()) };
    let (bytes, corpus) = (std::fs::read(pack)?, Path::new(corpus));
    let pack = Pack::load(&bytes)?;
    let (mut state, mut scratch) = (vec![0; pack.state_bytes()], vec![0; pack.scratch_bytes()]);
    let mut gate = Gate::new(&pack, &mut state, &mut scratch)?;

    let (mut on_values, mut on_text) = (HashMap::new(), HashMap::new());
    for mut tool in serde_json::from_slice::<Vec<Value>>(&std::fs::read(corpus.join("tools.json"))?)? {
        let (name, schema) =
            (tool["function"]["name"].as_str().unwrap_or_default().to_owned(), &mut tool["function"]["parameters"]);
        // Ours are closed by the compiler.
        schema["additionalProperties"] = false.into();
        on_values.insert(name.clone(), jsonschema::validator_for(schema)?);
        on_text.insert(name, jsonschema::options_for::<JsonText>().build(schema)?);
    }

    let trials = std::fs::read_to_string(corpus.join("conversations.jsonl"))?;
    let trials = trials.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let messages = trials.iter().filter_map(|trial| trial["messages"].as_array()).flatten();
    let calls = messages.filter_map(|message| message["tool_calls"].as_array()).flatten().map(|call| &call["function"]);
    let calls: Vec<Call<'_>> = calls
        .filter_map(|call| Some(Call { name: call["name"].as_str()?, arguments: call["arguments"].as_str()? }))
        .collect();

    let mut checks: [Check<'_>; 3] = [
        ("groundgate", Box::new(|call| gate.passes_schema(*call))),
        (
            "jsonschema_over_serde_json",
            Box::new(|call| {
                on_values.get(call.name).is_some_and(|schema| {
                    serde_json::from_str(call.arguments).is_ok_and(|value| schema.is_valid(&value))
                })
            }),
        ),
        (
            "jsonschema",
            Box::new(|call| {
                on_text.get(call.name).is_some_and(|schema| {
                    JsonText::parse(call.arguments.as_bytes()).is_ok_and(|text| schema.is_valid(text.root()))
                })
            }),
        ),
    ];
    for call in &calls {
        let decisions = checks.each_mut().map(|(_, check)| check(call));
        if decisions != [decisions[0]; 3] {
            return Err(format!("they disagree on {call:?}: {decisions:?}").into());
        }
    }
    println!("All agree on {} calls.", calls.len());

    // The sides take turns, and each keeps its best round, so that a busy machine is fair to all.
    let mut best = [f64::MAX; 3];
    for _ in 0..ROUNDS {
        for ((_, check), best) in checks.iter_mut().zip(&mut best) {
            let start = Instant::now();
            calls.iter().for_each(|call| _ = black_box(check(black_box(call))));
            *best = best.min(start.elapsed().as_secs_f64() * 1e9 / calls.len() as f64);
        }
    }
    for ((name, _), nanoseconds) in checks.iter().zip(best) {
        println!("{name}: {nanoseconds:.0} ns a call");
    }
    for ((name, _), nanoseconds) in checks.iter().zip(best).skip(1) {
        println!("figure schema_vs_{name} {:.2}", nanoseconds / best[0]);
    }
    Ok(())
}
