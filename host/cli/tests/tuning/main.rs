//! Tests of `tune` and `diff`. Those in `desks` need `GROUNDGATE_SHARED`.

mod benchmark;
mod car;
mod desks;
mod diff;
mod drives;
#[path = "../command/harness.rs"]
#[allow(dead_code)]
mod harness;
mod model;
mod search;
mod server;
mod shop;
mod skills;

use std::path::Path;

use serde_json::Value;
use toml_edit::{DocumentMut, Table};

/// What a command prints with `--json`.
fn report(folder: impl AsRef<Path>, arguments: &str) -> Value {
    let ran = harness::run_in(folder, &format!("{arguments} --json"));
    assert_eq!(ran.status, 0, "{arguments}: {}", ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

fn read(folder: impl AsRef<Path>, name: &str) -> String {
    std::fs::read_to_string(folder.as_ref().join(name)).unwrap()
}

fn write(folder: impl AsRef<Path>, name: &str, text: &str) {
    std::fs::write(folder.as_ref().join(name), text).unwrap();
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn lines(runs: &[Value]) -> String {
    runs.iter().map(|run| format!("{run}\n")).collect()
}

/// A built-in policy with its tools and tables, the rules that `keep` wants, and no checks on the user's words.
fn stripped(name: &str, keep: impl Fn(&Table) -> bool) -> DocumentMut {
    let folder = format!("{}/policies/{name}", harness::ROOT);
    let mut policy: DocumentMut = std::fs::read_to_string(format!("{folder}/policy.toml")).unwrap().parse().unwrap();
    policy["catalogue"] = toml_edit::value(format!("{folder}/tools.json"));
    policy["rules"].as_array_of_tables_mut().unwrap().retain(keep);
    for (_, tool) in policy["tools"].as_table_mut().unwrap().iter_mut() {
        ["confirm", "ground"].into_iter().for_each(|key| _ = tool.as_table_like_mut().unwrap().remove(key));
    }
    policy
}

fn shuffle_outcomes(runs: &mut [Value], random: &mut fastrand::Rng) {
    let mut rewards = Vec::from_iter(runs.iter().map(|run| run["reward"].clone()));
    random.shuffle(&mut rewards);
    runs.iter_mut().zip(rewards).for_each(|(run, reward)| run["reward"] = reward);
}
