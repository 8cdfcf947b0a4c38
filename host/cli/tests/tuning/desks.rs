//! The desks' policies without their rules, tuned on recorded trials and scored by the script that comes with those.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::folder;
use crate::{lines, report, stripped};

fn shared() -> String {
    std::env::var("GROUNDGATE_SHARED").unwrap()
}

fn trials(domain: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{}/corpus/{domain}/conversations.jsonl", shared())).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Rejected, stopped and read, each as so many of so many.
fn score(folder: &Path, domain: &str, policy: &str, trials: &[Value]) -> [[f64; 2]; 3] {
    std::fs::create_dir_all(folder.join(domain)).unwrap();
    std::fs::write(folder.join(domain).join("conversations.jsonl"), lines(trials)).unwrap();
    let mut script = Command::new("python3");
    script.current_dir(folder).arg(format!("{}/score.py", shared())).args([domain, "--corpus", ".", "--"]);
    let output =
        script.args([env!("CARGO_BIN_EXE_groundgate"), "replay", "--json", "--policy", policy]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    ["rejected ", "stopped ", "read "].map(|name| {
        let share = printed.split_once(name).and_then(|(_, rest)| rest.split_once(' ')?.0.split_once('/'));
        <[&str; 2]>::from(share.unwrap_or(("0", "0"))).map(|count| count.parse().unwrap())
    })
}

/// Each task is scored once, under the policy of the search that did not see it. `SEED` picks another split.
fn wins_back(domain: &str, share: f64) {
    let (all, seed) = (trials(domain), std::env::var("SEED").unwrap_or("0".into()));
    let folder = folder(&[("bare.toml", &stripped(domain, |_| false).to_string()), ("runs.jsonl", &lines(&all))]);
    let mut sums = [[0.0; 2]; 3];
    for fold in 0..5 {
        let report =
            report(&folder, &format!("tune bare.toml runs.jsonl --out {fold}.toml --fold {fold} --seed {seed}"));
        let is_unseen = |trial: &&Value| report["parts"][trial["task"].as_str().unwrap()] == "unseen";
        let figures = score(
            folder.path(),
            domain,
            &format!("{fold}.toml"),
            &Vec::from_iter(all.iter().filter(is_unseen).cloned()),
        );
        for (name, ([count, of], sum)) in
            ["rejected", "stopped", "read"].into_iter().zip(figures.into_iter().zip(&mut sums))
        {
            assert_eq!(report["figures"][2]["after"][name]["count"], count, "the report's own `{name}` in fold {fold}");
            *sum = [sum[0] + count, sum[1] + of];
        }
    }
    let ([rejected, stopped, read], [written, ..]) = (sums, score(folder.path(), domain, domain, &all));
    let [_, [bare, _], _] = score(folder.path(), domain, "bare.toml", &all);
    println!(
        "{domain}: rejected {rejected:?} against {written:?} as written, stopped {stopped:?} against {bare} with no rules, read {read:?}"
    );
    assert_eq!(rejected[1], written[1]);
    assert!(rejected[0] >= share * written[0] && read[0] <= 0.25 * read[1]);
    // The gate's own checks may stop more than 3% with no rule at all. A search loosens nothing, and must then add none.
    assert!(stopped[0] <= bare.max(0.03 * stopped[1]));
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn retail_wins_back_three_quarters_on_unseen_tasks() {
    wins_back("retail", 0.75);
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn airline_wins_back_half_on_unseen_tasks() {
    wins_back("airline", 0.5);
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn shuffled_outcomes_of_recorded_trials_yield_nothing() {
    let is_error = |message: &Value| {
        let marks = ["Error", r#"{"status": "FAILURE""#];
        message["role"] == "tool"
            && marks.iter().any(|mark| message["content"].as_str().is_some_and(|it| it.starts_with(mark)))
    };
    for domain in ["retail", "airline", "car"] {
        let mut trials = trials(domain);
        trials.retain(|trial| !crate::list(&trial["messages"]).iter().any(is_error));
        for (seed, mut random) in groundgate_simulator::seeds(1) {
            crate::shuffle_outcomes(&mut trials, &mut random);
            let folder =
                folder(&[("bare.toml", &stripped(domain, |_| false).to_string()), ("runs.jsonl", &lines(&trials))]);
            let report = report(&folder, "tune bare.toml runs.jsonl --out new.toml");
            assert_eq!(report["kept"], serde_json::json!([]), "{domain}, seed {seed}: {}", report["rounds"]);
        }
    }
}
