//! The car's policy with one rule at a time taken out, tuned on runs of the simulated car.

use serde_json::{Value, json};
use tempfile::TempDir;
use toml_edit::Table;

use crate::drives::{Car, drives};
use crate::harness::folder;
use crate::{lines, list, report, shuffle_outcomes, stripped};

/// How many runs a search gets, and on how many others its result is compared with the written policy.
const RUNS: usize = 400;

/// The policy as `written`, the same `without` a rule, `runs` to learn from and `fresh` ones.
fn workshop(id: &str, tools: &[&str], runs: &[Value]) -> TempDir {
    folder(&[
        ("written.toml", &stripped("car", |_| true).to_string()),
        ("without.toml", &stripped("car", |rule| rule["id"].as_str() != Some(id)).to_string()),
        ("runs.jsonl", &lines(runs)),
        ("fresh.jsonl", &lines(&drives(tools, RUNS, 1000, Car::Rejects))),
    ])
}

/// How many fresh writes one of the two policies allows and the other holds.
fn disagreements(folder: &TempDir, policy: &str) -> usize {
    let flips = &report(folder, &format!("diff written.toml {policy} fresh.jsonl"))["flips"];
    list(flips).iter().filter(|flip| (flip["old"] == "allow") != (flip["new"] == "allow")).count()
}

fn tools_of(rule: &Table) -> Vec<&str> {
    let listed = rule["on"].as_array().into_iter().flatten().filter_map(|tool| tool.as_str());
    listed.chain(rule["on"].as_str()).collect()
}

#[test]
fn most_state_rules_are_found_again() {
    let (policy, seed) = (stripped("car", |_| true), std::env::var("SEED").map_or(0, |seed| seed.parse().unwrap()));
    let is_about_state = |rule: &&Table| {
        let conditions =
            ["when", "require"].map(|key| rule.get(key).and_then(|it| it.as_str()).unwrap_or_default()).concat();
        ["before.", "after.", "is_guiding"].iter().any(|name| conditions.contains(name))
    };
    let (mut found, mut missed, mut implied) = (Vec::new(), Vec::new(), Vec::new());
    for rule in policy["rules"].as_array_of_tables().unwrap().iter().filter(is_about_state) {
        let (id, tools) = (rule["id"].as_str().unwrap(), tools_of(rule));
        let folder = workshop(id, &tools, &drives(&tools, RUNS, seed, Car::Rejects));
        if disagreements(&folder, "without.toml") == 0 {
            implied.push(id);
            continue;
        }
        report(&folder, "tune without.toml runs.jsonl --out tuned.toml");
        if disagreements(&folder, "tuned.toml") == 0 { &mut found } else { &mut missed }.push(id);
    }
    println!("car: found {}, missed {missed:?}; other rules imply {implied:?}", found.len());
    // A rule whose removal changes nothing is no success.
    assert!(found.len() * 5 >= (found.len() + missed.len() + implied.len()) * 4);
}

#[test]
fn outcomes_alone_teach_a_rule_and_shuffled_ones_teach_nothing() {
    let tools = ["set_head_lights_high_beams"];
    let mut runs = drives(&tools, RUNS, 0, Car::Obeys);
    let folder = workshop("no-high-beams-in-fog", &tools, &runs);
    let tuned = report(&folder, "tune without.toml runs.jsonl --out tuned.toml");
    assert_eq!(tuned["evidence"]["missed"], json!([]));
    assert!(disagreements(&folder, "without.toml") > 0);
    assert_eq!(disagreements(&folder, "tuned.toml"), 0, "{}", tuned["rounds"]);

    for (seed, mut random) in groundgate_simulator::seeds(5) {
        shuffle_outcomes(&mut runs, &mut random);
        crate::write(&folder, "runs.jsonl", &lines(&runs));
        let tuned = report(&folder, &format!("tune without.toml runs.jsonl --out {seed}.toml"));
        assert_eq!(tuned["kept"], json!([]), "seed {seed}: {}", tuned["rounds"]);
    }
}
