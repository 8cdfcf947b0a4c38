//! `--curate`.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::benchmark::benchmark;
use crate::server::{Model, shown};
use crate::shop::{Slip, runs, shop};
use crate::{list, read, write};

const CURATE: [&str; 7] = ["--curate", "--out", "bank", "--eval", "sh eval.sh {skills} {out}", "--budget", "1"];
const SECRET: &str = "the grader wanted a voucher in place of money";

fn skill(name: &str, body: &str) -> Value {
    json!({"name": name, "description": "Refunds: when: \"asked\"", "tools": ["refund"], "body": body})
}

/// Runs that selected the skill `refunds`, a bank with that and another, and a benchmark that rewards one word.
fn desk() -> TempDir {
    let mut runs = runs(&[Slip::Unpaid]);
    for run in &mut runs {
        run["evaluator"] = json!({"note": SECRET, "expected": "vch_991", "tier": "platinum"});
        run["messages"].as_array_mut().unwrap().push(json!({"role": "host", "event": "skills", "names": ["refunds"]}));
    }
    let folder = shop(&runs);
    for name in ["refunds", "other"] {
        std::fs::create_dir_all(folder.path().join("old").join(name)).unwrap();
        write(
            &folder,
            &format!("old/{name}/SKILL.md"),
            &format!("---\nname: {name}\ndescription: Any.\ntools: refund\n---\nDo it.\n"),
        );
    }
    benchmark(&folder, "grep -rq status $1 && passed=60 || passed=50");
    folder
}

/// Diagnoses when it is shown privileged data, and otherwise writes.
fn writer(action: &'static str, written: Value) -> Model {
    Model::new(move |messages| match shown(messages)["contrasts"][0].get("privileged") {
        Some(_) => {
            json!({"action": action, "faults": [{"contrast": 0, "message": 5}, {"contrast": 1, "message": 5}], "why": SECRET})
        }
        None => written.clone(),
    })
}

fn improve(model: &Model, folder: &TempDir) -> Value {
    model.tune(folder, &[&CURATE[..], &["--skills", "old"]].concat())
}

#[test]
fn a_bank_is_drafted_by_task_and_merged_by_operation() {
    let (folder, model) = (desk(), writer("add", json!({"skills": [skill("refunds", "1. Check the status.")]})));
    assert_eq!(model.tune(&folder, &CURATE)["benchmark"], json!([50.0, 60.0]));
    let requests = model.requests();
    assert_eq!((requests.len(), list(&shown(&requests[5])["drafts"]).len()), (6, 5));
    assert!(!json!(requests).to_string().contains(SECRET));
    assert!(read(&folder, "bank/refunds/SKILL.md").ends_with("1. Check the status.\n"));

    model.tune(&folder, &CURATE);
    write(&folder, "bank/refunds/notes.txt", "Mine.");
    assert!(model.run(&folder, &CURATE).err.contains("cannot write bank"));
}

#[test]
fn a_skill_is_rewritten_split_or_added_by_a_model_that_never_sees_the_evaluator_s_data() {
    for (action, written, bank) in [
        ("rewrite", json!({"skills": [skill("refunds", "Check the status.")]}), ["other", "refunds"].as_slice()),
        (
            "split",
            json!({"remove": ["refunds"], "skills": [skill("a", "The status."), skill("b", "The rest.")]}),
            &["a", "b", "other"],
        ),
        ("add", json!({"skills": [skill("unpaid", "Check the status.")]}), &["other", "refunds", "unpaid"]),
    ] {
        let (folder, model) = (desk(), writer(action, written));
        assert_eq!(improve(&model, &folder)["kept"], json!([1]));
        let [diagnosis, writing] = <[Value; 2]>::try_from(model.requests()).unwrap();
        assert!(shown(&diagnosis)["contrasts"][0]["privileged"].as_str().unwrap().contains(SECRET));
        assert!(!writing.to_string().contains(SECRET) && !writing.to_string().contains("vch_991"));
        assert_eq!((&shown(&writing)["action"], list(&shown(&writing)["skills"]).len()), (&json!(action), 1));
        assert_eq!(folder.path().join("bank").read_dir().unwrap().count(), bank.len() + 1);
        assert!(bank.iter().all(|name| read(&folder, &format!("bank/{name}/SKILL.md")).contains(name)));
    }
}

#[test]
fn a_skill_is_dropped_if_it_leaks_or_the_benchmark_does_not_rise() {
    for (skill, reason) in [
        (skill("refunds", &format!("Check the status, as {}.", &SECRET[4..])), "quotes the evaluator's data"),
        (skill("refunds", "Check the status of vch_991."), "value from the evaluator's data"),
        (skill("refunds", "Platinum is the status."), "value from the evaluator's data"),
        (skill("../escape", "Check the status."), "is not one word"),
        (skill("refunds", "Take care."), "serves fewer than two tasks"),
    ] {
        let folder = desk();
        let tuned = improve(&writer("rewrite", json!({"skills": [skill]})), &folder);
        assert!(tuned["rounds"][0]["dropped"].as_str().unwrap().contains(reason), "{reason}: {}", tuned["rounds"]);
        assert!(read(&folder, "bank/refunds/SKILL.md").ends_with("Do it.\n"));
    }
    let inside = [&CURATE[..2], &["old/new"], &CURATE[3..], &["--skills", "old"]].concat();
    assert!(writer("add", json!({})).run(&desk(), &inside).err.contains("inside an input"));
    assert!(writer("add", json!({})).run(&desk(), &CURATE[..3]).err.contains("--eval"));
}
