//! Edits from a model, and how they are vetted and settled.

use serde_json::{Value, json};

use crate::server::{KEY, Model, shown};
use crate::shop::{IS_PAID, Slip, rule, run, runs, shop};
use crate::{lines, list, read, write};

const OUT: [&str; 2] = ["--out", "new.toml"];
const IS_COVERED: &str = "args.amount <= before.orders[args.id].total";

fn adding(toml: &str) -> Value {
    json!({"cause": "It was refunded wrongly.", "add": toml})
}

fn requiring(condition: &str) -> Value {
    adding(&rule("new", condition))
}

#[test]
fn it_sees_five_training_steps_and_mends_what_does_not_compile() {
    let folder = shop(&runs(&[Slip::Unpaid]));
    let model = Model::scripted(vec![
        json!("I would rather chat."),
        requiring(&IS_PAID.replace("status", "stauts")),
        requiring(IS_PAID),
    ]);
    let (tuned, requests) = (model.tune(&folder, &OUT), model.requests());
    assert_eq!(tuned["kept"], json!([1]));
    assert!(requests[2][5]["content"].as_str().unwrap().contains("did you mean `status`?"), "{}", requests[2][5]);
    let steps = shown(&requests[0])["steps"].take();
    assert_eq!(list(&steps).len(), 5);
    assert!(list(&steps).iter().all(|step| tuned["parts"][step["task"].as_str().unwrap()] == "training"));
    assert_eq!(list(&tuned["rounds"][0]["manifest"]["evidence"]).len(), 5);
    assert!(read(&folder, "new.toml").contains(IS_PAID));
}

#[test]
fn each_outcome_is_told_apart() {
    let mut overpromising = requiring(IS_PAID);
    overpromising["fixes"] = Value::from_iter((0..40).map(|task| format!("job-{task}")));
    let suggestion = json!({"cause": "It is too strict", "suggestion": "Drop the rule."});
    for (answer, outcome, is_kept) in [
        (requiring(IS_PAID), "effective", true),
        (overpromising, "partly-effective", true),
        (requiring("false"), "mixed", false),
        (requiring("args.amount > 0"), "ineffective", false),
        (
            requiring("args.amount >= before.orders[args.id].total || before.orders[args.id].status != 'paid'"),
            "harmful",
            false,
        ),
        (suggestion, "suggested", false),
    ] {
        let tuned = Model::scripted(vec![answer]).tune(&shop(&runs(&[Slip::Unpaid, Slip::TooMuch])), &OUT);
        assert_eq!((&tuned["rounds"][0]["outcome"], tuned["kept"] == json!([1])), (&json!(outcome), is_kept));
        assert_eq!(list(&tuned["suggestions"]).len(), usize::from(outcome == "suggested"));
    }
}

#[test]
fn what_is_particular_or_loosens_or_fails_an_example_is_refused() {
    let mut example = run(99, Slip::Unpaid);
    example["messages"].as_array_mut().unwrap().pop();
    for (answer, reason) in [
        (requiring("args.id != 'ord7000' && args.id != 'ord7001'"), "comes from a single task"),
        (adding(&rule("for-job-0-and-job-1", IS_COVERED)), "has the task id"),
        (requiring(IS_PAID), "fails the policy's own example"),
        (adding("[results]\nfailed = 'false'"), "`results` would change or loosen"),
        (adding("tools.refund.repeatable = true"), "`tools.refund.repeatable` would change"),
        (adding("tools.refund.kind = 'read'"), "`tools.refund.kind` would change"),
        (adding("tools.refund.confirm.or = 'true'"), "`tools.refund.confirm` would change"),
        (adding("tables.orders.rows = 9"), "`tables.orders` would change"),
        (adding("state.last.type = 'number'\ntools.refund.sets.last = 'args.amount'"), "`tools.refund.sets` would"),
        (adding("state.last.type = 'number'\ntools.refund.reads.last = 'payload'"), "`tools.refund.reads` would"),
        (adding("tools.refund.ground.card.spoken = \"'x'\""), "`tools.refund.ground` would"),
        (adding(&(rule("more", IS_COVERED) + "fix.refund = { id = 'args.id' }")), "`rules.fix` would"),
        (adding("rules = 3"), "does not compile"),
    ] {
        let folder = shop(&runs(&[Slip::Unpaid]));
        write(&folder, "examples.jsonl", &lines(&[example.clone()]));
        let tuned = Model::new(move |_| answer.clone()).tune(&folder, &["--out", "new.toml", "--budget", "1"]);
        let round = &tuned["rounds"][0];
        assert!(
            round["outcome"] == "refused" && round["dropped"].as_str().unwrap().contains(reason),
            "{reason}: {round}"
        );
    }
}

#[test]
fn a_harmful_idea_is_not_tried_again_even_by_a_later_search() {
    let (folder, harmful) = (shop(&runs(&[Slip::Unpaid])), "before.orders[args.id].status != 'paid'");
    assert_eq!(Model::scripted(vec![requiring(harmful)]).tune(&folder, &OUT)["rounds"][0]["outcome"], "harmful");
    let model = Model::scripted(vec![adding(&rule("renamed", &harmful.replace(' ', ""))), requiring(IS_PAID)]);
    assert_eq!(model.tune(&folder, &["--out", "new.toml", "--seed", "1"])["kept"], json!([1]));
    assert_eq!(shown(&model.requests()[0])["failed_edits"][0]["outcome"], "harmful");
    assert!(model.requests()[1][3]["content"].as_str().unwrap().contains("tried before"));
}

#[test]
fn a_failing_endpoint_loses_no_round_and_no_key() {
    let folder = shop(&runs(&[Slip::Unpaid, Slip::TooMuch]));
    let mut leaking = requiring(IS_PAID);
    leaking["cause"] = KEY.into();
    let ran = Model::scripted(vec![leaking, json!(401)]).run(&folder, &OUT);
    assert!(ran.status == 2 && ran.err.contains("401") && !ran.err.contains(KEY), "{}", ran.err);
    let tuned = Model::scripted(vec![adding(&rule("covered", IS_COVERED))]).tune(&folder, &OUT);
    assert_eq!(tuned["rounds"][0]["manifest"]["cause"], "[key]");
    assert_eq!(list(&tuned["rounds"]).len(), 2);
    assert!(!read(&folder, "new.journal.jsonl").contains(KEY));
}

#[test]
fn a_model_that_repeats_itself_does_not_use_up_the_budget() {
    let model = Model::new(|_| json!({"cause": "It is strict.", "suggestion": "Drop a rule."}));
    assert_eq!(list(&model.tune(&shop(&runs(&[Slip::Unpaid])), &OUT)["rounds"]).len(), 3);
}
