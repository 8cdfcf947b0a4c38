//! `groundgate diff`.

use serde_json::json;

use crate::harness::run_in;
use crate::shop::{IS_PAID, POLICY, Slip, rule, run, shop};
use crate::{report, write};

#[test]
fn it_names_the_step_that_flips_and_fails_only_on_new_stops_in_passed_trials() {
    let mut recovered = run(2, Slip::Unpaid);
    recovered["reward"] = 1.into();
    let folder = shop(&[run(0, Slip::None), run(1, Slip::Unpaid), recovered, run(3, Slip::Unread)]);
    write(&folder, "paid.toml", &format!("{POLICY}{}", rule("paid", IS_PAID)));
    write(&folder, "never.toml", &format!("{POLICY}{}", rule("never", "false")));

    let ran = run_in(&folder, "diff policy.toml paid.toml runs.jsonl --strict");
    assert_eq!(ran.status, 0, "{}", ran.out);
    for line in [
        "job-1/2  failed\n   5  allow → stop  (rejected)  refund",
        "+ revise paid: No.",
        "3  allow → read",
        "3 newly held",
    ] {
        assert!(ran.out.contains(line), "{line} is not in\n{}", ran.out);
    }
    assert!(run_in(&folder, "diff paid.toml policy.toml runs.jsonl --strict").out.contains("3 no longer held"));
    assert_eq!(run_in(&folder, "diff policy.toml never.toml runs.jsonl --strict").status, 1);
    assert_eq!(run_in(&folder, "diff never.toml never.toml runs.jsonl --strict").status, 0);
    assert_eq!(run_in(&folder, "diff policy.toml never.toml tools.json").status, 2);

    let differences = report(&folder, "diff paid.toml never.toml runs.jsonl");
    assert_eq!([&differences["conversations"], &differences["flipped"], &differences["newly_stopped"]], [4, 4, 1]);
    assert_eq!(
        [&differences["flips"][0]["trial"], &differences["flips"][0]["message"]],
        [&json!("job-0/0"), &json!(5)]
    );
}

#[test]
fn it_counts_conversations_across_batches() {
    let folder = shop(&Vec::from_iter((0..600).map(|task| run(task, Slip::None))));
    write(&folder, "never.toml", &format!("{POLICY}{}", rule("never", "false")));
    assert_eq!(report(&folder, "diff . never.toml runs.jsonl")["newly_stopped"], 600);
}
