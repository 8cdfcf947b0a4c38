//! `--eval`.

use serde_json::json;
use tempfile::TempDir;

use crate::harness::run_in;
use crate::shop::{Slip, runs, shop};
use crate::{list, read, report, write};

/// Tabs keep the command one argument.
const TUNE: &str = "tune policy.toml runs.jsonl --out new.toml --eval sh\teval.sh\t{policy}\t{out}";

/// A benchmark of a hundred tasks, of which `script` says how many pass.
pub(crate) fn benchmark(folder: &TempDir, script: &str) {
    let trials =
        r#"for task in $(seq 0 $last); do echo "{\"task\": \"job-$task\", \"reward\": $((task < passed))}"; done"#;
    write(folder, "eval.sh", &format!("echo ran | tee -a count\nlast=99\n{script}\n{trials} > \"$2\"\n"));
}

#[test]
fn a_round_more_than_two_points_below_the_best_is_reverted() {
    for (loss, is_kept) in [(2, true), (3, false)] {
        let folder = shop(&runs(&[Slip::Unpaid, Slip::Unpaid, Slip::TooMuch]));
        let script = format!(
            "grep -q \"'paid'\" $1 && passed=60 || passed=50\ngrep -q 'amount <=' $1 && passed=$((passed - {loss}))"
        );
        benchmark(&folder, &script);
        let tuned = report(&folder, TUNE);
        assert_eq!(tuned["benchmark"], json!([50.0, if is_kept { 58.0 } else { 60.0 }]));
        assert_eq!(list(&tuned["rounds"][0]["fixed"]).len(), 10);
        assert_eq!(read(&folder, "new.toml").contains("amount <="), is_kept);
        assert!(is_kept || tuned["rounds"].to_string().contains("reverted, as the benchmark is 3.0 points below"));
        let runs = read(&folder, "count");
        assert_eq!((report(&folder, TUNE), read(&folder, "count")), (tuned, runs));
    }
}

#[test]
fn a_benchmark_that_cannot_settle_anything_is_an_error() {
    for (script, cause) in [
        ("exit 3", "has failed"),
        ("exit 0", "has left no trials"),
        ("passed=50; grep -q \"'paid'\" $1 && last=49", "has run other tasks than at first (50 against 100)"),
    ] {
        let folder = shop(&runs(&[Slip::Unpaid]));
        benchmark(&folder, script);
        let ran = run_in(&folder, TUNE);
        assert!(ran.status == 2 && ran.err.contains(cause) && !folder.path().join("new.toml").exists(), "{}", ran.err);
    }
    assert!(run_in(shop(&[]), "tune . runs.jsonl --out new.toml --eval true").err.contains("has no {policy}"));
}
