//! Going round in circles, and the refusal that ends it.

use groundgate_core::{Decision, Gate, Outcome};

use crate::harness::{ALLOWED, Script, summary, to_json, workshop};

const INVOICE: &str = r#"send_invoice {"to":"ann"}"#;

fn decisions(gate: &mut Gate<'_>, calls: &[&str]) -> Vec<Decision> {
    calls.iter().map(|call| gate.verdict(&[call]).decision()).collect()
}

#[test]
fn the_same_write_is_held_in_a_batch_and_in_a_turn_however_it_is_spelled() {
    let (mut gate, order) = (workshop(), r#"order {"supplier":"a","count":2}"#);
    let respelled = r#"order { "count": 2.0, "supplier": "\u0061" }"#;
    assert_eq!(gate.check(&[order, respelled]), ["revise duplicate-write"]);
    assert_eq!(gate.check(&[order, r#"order {"supplier":"a","count":3}"#]), ALLOWED);
    gate.run(order, "ok");
    assert_eq!(gate.check(&[respelled]), ["revise repeated-write"]);
    gate.user_said("Once more.");
    assert_eq!(gate.check(&[order]), ALLOWED);
}

#[test]
fn a_write_may_be_repeated_after_it_failed_or_was_undone() {
    let (mut gate, down) = (workshop(), r#"set_guard {"down":true}"#);
    gate.run(down, "Error: stuck");
    assert_eq!(gate.check(&[down]), ALLOWED);
    gate.run(down, "ok");
    assert_eq!(gate.check(&[down]), ["revise repeated-write"]);
    gate.run(r#"set_power {"level":0}"#, "ok");
    assert_eq!(gate.check(&[down]), ["revise repeated-write"]);
    gate.run(r#"set_guard {"down":false}"#, "Error: stuck halfway");
    assert_eq!(gate.check(&[down]), ALLOWED);
    gate.run(down, "ok");
    gate.set("guard", "false").unwrap();
    assert_eq!(gate.check(&[down]), ALLOWED);
}

#[test]
fn a_correction_is_no_leave_to_repeat_a_write() {
    let (mut gate, order) = (workshop(), r#"order {"supplier":"a","count":2}"#);
    gate.run(order, "ok");
    assert_eq!(gate.check(&[r#"order {"supplier":"a","count":"2"}"#]), [format!("revise {order}")]);
    assert_eq!(gate.check(&[order]), ["revise repeated-write"]);
}

#[test]
fn a_write_of_unknown_outcome_is_not_repeated_until_the_user_has_been_told_and_has_spoken() {
    let mut gate = workshop();
    let ticket = gate.send(INVOICE);
    assert_eq!(gate.check(&[INVOICE]), ["ask unsettled-write"]);
    gate.tool_returned(ticket, Outcome::Unknown).unwrap();
    gate.user_said("Hello?");
    assert_eq!(gate.check(&[INVOICE]), ["ask unsettled-write"]);
    gate.agent_said("I'm not sure whether the invoice went out. Shall I try again?").unwrap();
    assert_eq!(gate.check(&[INVOICE]), ["ask unsettled-write"]);
    gate.user_said("Yes.");
    assert_eq!(gate.check(&[INVOICE]), ALLOWED);
}

#[test]
fn a_second_try_that_fails_does_not_settle_the_first() {
    let mut gate = workshop();
    for outcome in [Outcome::Unknown, Outcome::Failed] {
        let ticket = gate.send(INVOICE);
        gate.tool_returned(ticket, outcome).unwrap();
    }
    assert_eq!(gate.check(&[INVOICE]), ["ask unsettled-write"]);
}

#[test]
fn the_same_read_is_held_only_while_nothing_changes() {
    let mut gate = workshop();
    (0..3).for_each(|_| gate.run("get_status", "{}"));
    assert_eq!(gate.check(&["get_status"]), ["revise repeated-call"]);
    gate.run(INVOICE, "ok");
    (0..5).for_each(|heat| gate.run("get_status", &format!(r#"{{"heat": {heat}}}"#)));
    assert_eq!(gate.check(&["get_status"]), ALLOWED);
}

#[test]
fn a_run_of_failed_steps_stops_the_turn_but_not_a_call_that_the_gate_asked_for() {
    let mut gate = workshop();
    let part = |id: usize| format!(r#"get_part {{"id":"{id}"}}"#);
    let parallel: Vec<_> = (0..5).map(|id| gate.send(&part(id))).collect();
    parallel.into_iter().for_each(|ticket| gate.tool_returned(ticket, Outcome::Failed).unwrap());
    gate.run(&part(5), "Error");
    assert_eq!(gate.check(&["carve"]), ["read get_status {}"]);
    gate.run(&part(6), "Error");
    assert_eq!(gate.check(&[&part(7)]), ["tell run-of-failures"]);
    assert_eq!(gate.check(&["get_status"]), ALLOWED);
}

#[test]
fn a_turn_has_only_so_many_steps() {
    let mut gate = workshop();
    for id in 0..12 {
        assert_eq!(gate.check(&[INVOICE]), ALLOWED);
        gate.run(&format!(r#"get_part {{"id":"{id}"}}"#), "{}");
    }
    assert_eq!(gate.check(&[INVOICE]), ["tell too-many-steps"]);
    gate.user_said("Go on.");
    assert_eq!(gate.check(&[INVOICE]), ALLOWED);
}

#[test]
fn the_third_re_proposal_that_fails_is_refused_in_true_words() {
    let mut gate = workshop();
    gate.run("get_status", r#"{"power": 0, "guard": false}"#);
    gate.run(r#"order {"supplier":"a","count":2}"#, "ok");
    gate.run(INVOICE, "Error: bounced");
    let power = r#"set_power {"level":2}"#;
    assert_eq!(decisions(&mut gate, &[power; 3]), [Decision::Hold; 3]);
    let verdict = gate.verdict(&[power]);
    let say = "I didn't go on to set the power. The guard has to be down. I couldn't run send invoice. I did place the order.";
    assert_eq!(verdict.say().unwrap().to_string(), say);
    assert!(
        to_json(&verdict).starts_with(r#"{"verdict":"refuse""#)
            && to_json(&verdict).ends_with(&format!(r#""say":"{say}"}}"#))
    );
    assert!(gate.check_reply(say, true).allows());
}

#[test]
fn writes_stay_refused_until_the_user_speaks() {
    let mut gate = workshop();
    assert_eq!(decisions(&mut gate, &["sand"; 4])[3], Decision::Refuse);
    assert_eq!(summary(&gate.verdict(&[INVOICE])), ["tell writes-refused"]);
    assert_eq!(decisions(&mut gate, &[INVOICE, "get_status"]), [Decision::Refuse, Decision::Allow]);
    gate.user_said("Send it.");
    assert_eq!(decisions(&mut gate, &[INVOICE, "sand"]), [Decision::Allow, Decision::Hold]);
}

#[test]
fn a_new_lookup_or_a_correction_is_free_but_only_once() {
    let mut gate = workshop();
    let free = ["saw", r#"drop {"id":"a"}"#, r#"drop {"id":"b"}"#, r#"set_power {"level":"0"}"#];
    assert_eq!(decisions(&mut gate, &free), [Decision::Hold; 4]);
    assert_eq!(decisions(&mut gate, &free), [Decision::Hold, Decision::Hold, Decision::Hold, Decision::Refuse]);
}

#[test]
fn free_holds_come_to_an_end() {
    let mut gate = workshop();
    assert!((0..70).any(|id| gate.verdict(&[&format!(r#"drop {{"id":"{id}"}}"#)]).decision() == Decision::Refuse));
}

#[test]
fn held_replies_count_too() {
    let mut gate = workshop();
    gate.run(r#"set_guard {"down":true}"#, "Error: stuck");
    (0..3).for_each(|_| assert_eq!(gate.check_reply("Done!", true).decision(), Decision::Hold));
    assert_eq!(gate.check_reply("Done!", true).say().unwrap().to_string(), "I couldn't move the guard.");
}
