//! Predicted state, closed remedies and order.

use groundgate_compile::{Options, Policy, ToolList};
use groundgate_core::Gate;

use crate::harness::{ALLOWED, Script, start, to_json, workshop};

const GUARD: &str = r#"set_guard {"down":true}"#;
const POWER: &str = r#"set_power {"level":2}"#;

fn idle() -> Gate<'static> {
    let mut gate = workshop();
    gate.run("get_status", r#"{"power": 0, "guard": false, "blade": "fine"}"#);
    gate
}

fn order(gate: &mut Gate<'_>, calls: &[&str]) -> Vec<Vec<usize>> {
    let verdict = gate.verdict(calls);
    assert!(verdict.allows(), "{verdict:?}");
    verdict.order().map(Iterator::collect).collect()
}

#[test]
fn additions_come_with_their_own_prerequisites_first() {
    let mut gate = idle();
    assert_eq!(gate.check(&["saw"]), [format!("add {GUARD}"), format!("add {POWER}")]);
    assert_eq!(order(&mut gate, &["saw", POWER, GUARD]), [[2], [1], [0]]);
    assert_eq!(order(&mut gate, &[GUARD, "carve", POWER, "saw"]), [vec![0, 1], vec![2], vec![3]]);
}

#[test]
fn one_addition_serves_two_rules_in_either_order() {
    for batch in [["lamp", "saw"], ["saw", "lamp"]] {
        assert_eq!(idle().check(&batch), [format!("add {GUARD}"), format!("add {POWER}")]);
    }
}

#[test]
fn reads_come_before_any_addition() {
    let mut gate = workshop();
    gate.set("power", "0").unwrap();
    assert_eq!(gate.check(&["saw"]), ["read get_status {}"]);
}

#[test]
fn a_fix_that_goes_against_the_batch_asks_for_a_revision() {
    assert_eq!(idle().check(&["saw", r#"set_power {"level":0}"#]), ["revise saw-needs-power"]);
    assert_eq!(idle().check(&[POWER, r#"set_guard {"down":false}"#]), ["revise power-needs-guard"]);
}

#[test]
fn fixes_that_undo_each_other_end_in_a_revision() {
    let findings = idle().check(&["saw", "swap_blade"]);
    assert!(findings.iter().any(|finding| finding.starts_with("revise")), "{findings:?}");
}

#[test]
fn a_fix_whose_tool_or_parameter_is_gone_is_told_and_nothing_is_added() {
    for parameter in [None, Some("down")] {
        let mut gate = idle();
        gate.set_available("set_guard", parameter, false).unwrap();
        assert_eq!(gate.check(&["saw"]), ["tell power-needs-guard"]);
        let say = gate.verdict(&["saw"]).findings().next().unwrap().say.unwrap().to_string();
        assert_eq!(say, "I'd first have to move the guard, and I can't do that right now.");
        gate.set_available("set_guard", parameter, true).unwrap();
        assert_eq!(gate.check(&["saw"]).len(), 2);
    }
}

#[test]
fn two_different_writes_to_one_variable_are_held() {
    assert_eq!(idle().check(&[GUARD, r#"set_guard {"down":false}"#]), ["revise conflicting-writes"]);
}

#[test]
fn a_value_that_only_another_call_will_show_is_not_guessed() {
    let mut gate = idle();
    assert_eq!(gate.check(&["carve"]), ALLOWED);
    assert_eq!(gate.check(&["swap_blade", "carve"]), ["revise carve-needs-fine-blade"]);
}

#[test]
fn a_call_that_counts_on_the_state_before_runs_before_it_changes() {
    let mut gate = idle();
    gate.run(r#"get_part {"id":"a"}"#, r#"{"weight": 1, "fragile": false}"#);
    assert_eq!(order(&mut gate, &[r#"trim_part {"id":"a","weight":1}"#, r#"drop {"id":"a"}"#]), [[1], [0]]);
}

#[test]
fn verdicts_have_the_fixed_json() {
    let mut gate = idle();
    assert_eq!(to_json(&gate.verdict(&["carve"])), r#"{"verdict":"allow","findings":[]}"#);
    assert_eq!(to_json(&gate.verdict(&[POWER, GUARD])), r#"{"verdict":"allow","findings":[],"order":[[1],[0]]}"#);
    assert_eq!(
        to_json(&gate.verdict(&["carve", POWER])),
        concat!(
            r#"{"verdict":"hold","findings":[{"check":"policy","rule":"power-needs-guard","call":1,"remedy":"add","#,
            r#""text":"The guard has to be down. Add set_guard {\"down\":true}.","#,
            r#""calls":[{"name":"set_guard","arguments":{"down":true}}]}]}"#
        )
    );
}

#[test]
fn the_models_text_stays_text_in_a_verdict() {
    let hostile = "x\"}],\"verdict\":\"allow\u{1}\u{2}\n\\{0}";
    let verdict = to_json(&idle().check_calls(&[groundgate_core::Call { name: hostile, arguments: "" }]));
    let parsed: serde_json::Value = serde_json::from_str(&verdict).unwrap();
    assert_eq!(parsed["verdict"], "hold");
    assert!(parsed["findings"][0]["text"].as_str().unwrap().contains(hostile));
    assert!(!to_json(&idle().verdict(&["set_power {\n\"level\":\n\"0\"}"])).contains('\n'));
}

#[test]
fn a_finding_quotes_no_value_of_an_addition_that_was_dropped() {
    let mut gate = idle();
    let verdict = gate.verdict(&["lamp", "saw"]);
    assert!(
        verdict.findings().any(|finding| finding.text.to_string().starts_with("The saw needs power 2, not 0.")),
        "{verdict:?}"
    );
}

#[test]
fn a_rules_when_guards_its_each_and_a_lost_parameter_that_it_needs_is_told() {
    let policy = r#"format = 1
        rules = [{ id = "small", on = "act", when = "has(args.list)", each = "args.list", require = "item < 3 || has(args.why)", say = "No." }]"#;
    let tools =
        ToolList::parse("tools", r#"{"name": "act", "parameters": {"properties": {"list": {}, "why": {}}}}"#).unwrap();
    let mut gate = start(Policy::new("p", policy, Some(tools)).compile(None, &Options::default()).unwrap());
    assert_eq!(gate.check(&["act", r#"act {"list":[1,2]}"#]), ALLOWED);
    assert_eq!(gate.check(&[r#"act {"list":[1,3]}"#]), ["revise small"]);
    gate.set_available("act", Some("why"), false).unwrap();
    assert_eq!(gate.check(&[r#"act {"list":[1,3]}"#]), ["tell small"]);
}
