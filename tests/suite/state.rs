//! Known, unread and unavailable; freshness; calls in flight.

use groundgate_core::{Error, Outcome, Ticket};

use crate::harness::{ALLOWED, Script, workshop};

const READ_STATUS: [&str; 1] = ["read get_status {}"];
const READY: &str = r#"{"power": 2, "guard": true, "blade": "fine", "heat": 20}"#;

#[test]
fn a_rule_on_unread_state_asks_for_its_lookup() {
    let mut gate = workshop();
    assert_eq!(gate.check(&["saw"]), READ_STATUS);
    assert_eq!(gate.check(&["get_status", "saw"]), READ_STATUS);
    gate.run("get_status", READY);
    assert_eq!(gate.check(&["saw"]), ALLOWED);
}

#[test]
fn a_check_changes_no_state() {
    let mut gate = workshop();
    gate.run("get_status", r#"{"power": 0, "guard": true}"#);
    assert_eq!(gate.check(&[r#"set_power {"level":2}"#]), ALLOWED);
    assert_eq!(gate.check(&["saw"]), [r#"add set_power {"level":2}"#]);
}

#[test]
fn a_reading_lasts_its_turn_and_three_more_unless_it_says_otherwise() {
    let mut gate = workshop();
    gate.run("get_status", READY);
    for _ in 0..3 {
        gate.user_said("More.");
        assert_eq!(gate.check(&["saw"]), ALLOWED);
    }
    gate.user_said("More.");
    assert_eq!(gate.check(&["saw"]), READ_STATUS);
    assert_eq!(gate.check(&["carve"]), ALLOWED);
}

#[test]
fn what_a_result_does_not_show_is_unavailable() {
    let too_long = r#"{"blade": "fine, but far too long for its room"}"#;
    for result in [r#"{"blade": "unknown"}"#, "{}", r#"{"blade": null}"#, r#"{"blade": 3}"#, "", "fine", too_long] {
        let mut gate = workshop();
        gate.run("get_status", result);
        assert_eq!(gate.check(&["carve"]), ["tell carve-needs-fine-blade"], "{result}");
    }
}

#[test]
fn a_repeated_key_in_a_result_is_not_believed() {
    let mut gate = workshop();
    gate.run("get_status", r#"{"blade": "fine", "blade": "rough"}"#);
    assert_eq!(gate.check(&["carve"]), ["tell carve-needs-fine-blade"]);
}

#[test]
fn a_lookup_that_failed_is_tried_again_only_in_the_next_turn() {
    let mut gate = workshop();
    gate.run("get_status", READY);
    gate.run("get_status", "Error: no bus");
    assert_eq!(gate.check(&["carve"]), ["tell carve-needs-fine-blade"]);
    gate.user_said("Again.");
    assert_eq!(gate.check(&["carve"]), READ_STATUS);
}

#[test]
fn a_lookup_that_is_gone_makes_its_variables_unavailable() {
    let mut gate = workshop();
    gate.set_available("get_status", None, false).unwrap();
    assert_eq!(gate.check(&["carve"]), ["tell carve-needs-fine-blade"]);
    assert_eq!(gate.check(&["lamp"]), [r#"add set_guard {"down":true}"#, r#"add set_power {"level":1}"#]);
}

#[test]
fn a_write_is_unread_until_it_has_succeeded() {
    for (outcome, expected) in [
        (Outcome::Result("ok"), &ALLOWED[..]),
        (Outcome::Result("Error: fuse"), &READ_STATUS),
        (Outcome::Failed, &READ_STATUS),
        (Outcome::Unknown, &READ_STATUS),
    ] {
        let mut gate = workshop();
        gate.run("get_status", READY);
        let ticket = gate.send(r#"set_power {"level":3}"#);
        assert_eq!(gate.check(&["saw"]), READ_STATUS);
        gate.tool_returned(ticket, outcome).unwrap();
        assert_eq!(gate.check(&["saw"]), expected, "{outcome:?}");
    }
}

#[test]
fn a_write_with_bad_arguments_leaves_its_variable_unread_even_if_it_succeeds() {
    let mut gate = workshop();
    gate.run("get_status", READY);
    gate.run(r#"set_power {"level":"high"}"#, "ok");
    assert_eq!(gate.check(&["saw"]), READ_STATUS);
}

#[test]
fn a_result_that_cannot_be_read_is_an_error_and_an_unknown_outcome() {
    let mut gate = workshop();
    gate.run("get_status", READY);
    let ticket = gate.send(r#"set_power {"level":3}"#);
    assert!(matches!(gate.tool_returned(ticket, Outcome::Result(r#"{"ok": tr"#)), Err(Error::UnreadableResult(_))));
    assert_eq!(gate.check(&["saw"]), READ_STATUS);
    assert_eq!(gate.reply("Done."), ["tell unknown-outcome"]);
}

#[test]
fn a_reading_that_overlaps_a_write_does_not_count() {
    for read_returns_first in [true, false] {
        let mut gate = workshop();
        let mut returns = [(gate.send("get_status"), READY), (gate.send(r#"set_power {"level":0}"#), "ok")];
        if !read_returns_first {
            returns.reverse();
        }
        returns.into_iter().for_each(|(ticket, result)| gate.tool_returned(ticket, Outcome::Result(result)).unwrap());
        assert_eq!(gate.check(&["saw"]), [r#"add set_power {"level":2}"#]);
    }
}

#[test]
fn a_late_reading_does_not_replace_a_newer_one_and_ages_from_its_dispatch() {
    let mut gate = workshop();
    let (first, second) = (gate.send("get_status"), gate.send("get_status"));
    gate.tool_returned(second, Outcome::Result(r#"{"blade": "rough"}"#)).unwrap();
    gate.tool_returned(first, Outcome::Result(READY)).unwrap();
    assert_eq!(gate.check(&["carve"]), ["revise carve-needs-fine-blade"]);

    let slow = gate.send("get_status");
    (0..4).for_each(|_| gate.user_said("Well?"));
    gate.tool_returned(slow, Outcome::Result(READY)).unwrap();
    assert_eq!(gate.check(&["saw"]), READ_STATUS);
}

#[test]
fn overlapping_writes_count_only_if_they_agree() {
    for (second, expected) in [(3, &ALLOWED[..]), (2, &READ_STATUS)] {
        let mut gate = workshop();
        let tickets = [3, second].map(|level| gate.send(&format!(r#"set_power {{"level":{level}}}"#)));
        tickets.into_iter().for_each(|ticket| gate.tool_returned(ticket, Outcome::Result("ok")).unwrap());
        assert_eq!(gate.check(&["saw"]), expected);
    }
}

#[test]
fn a_relative_write_starts_from_the_state_before_it() {
    let mut gate = workshop();
    gate.run("get_status", READY);
    assert_eq!(gate.check(&["raise_power"]), ALLOWED);
    assert_eq!(gate.check(&["raise_power", "raise_power"]), ["revise conflicting-writes"]);
    gate.run("raise_power", "ok");
    assert_eq!(gate.text("raise_power"), "That would be 4.");
}

#[test]
fn a_relative_write_asks_for_the_state_that_it_starts_from() {
    assert_eq!(workshop().check(&["raise_power"]), READ_STATUS);
}

#[test]
fn a_signal_past_its_age_is_unavailable_and_a_reading_past_its_age_is_unread() {
    let mut gate = workshop();
    assert_eq!(gate.check(&["sand"]), ["tell sand-needs-clean-air"]);
    gate.tick(1000).unwrap();
    gate.set("dust", "3").unwrap();
    gate.run("get_status", READY);
    gate.tick(1500).unwrap();
    assert_eq!(gate.check(&["sand", "glue"]), ALLOWED);
    gate.tick(1501).unwrap();
    assert_eq!(gate.check(&["sand", "glue"]), ["tell sand-needs-clean-air"]);
    gate.tick(3001).unwrap();
    assert_eq!(gate.check(&["glue"]), READ_STATUS);
}

#[test]
fn a_clock_that_goes_back_revives_nothing() {
    let mut gate = workshop();
    gate.tick(1000).unwrap();
    gate.set("dust", "3").unwrap();
    gate.tick(9000).unwrap();
    assert_eq!(gate.tick(1100), Err(Error::TimeWentBack));
    assert_eq!(gate.check(&["sand"]), ["tell sand-needs-clean-air"]);
}

#[test]
fn a_bad_value_from_the_host_replaces_the_good_one_with_none() {
    for value in ["\"low\"", "3,", "", "null", "1e999999"] {
        let mut gate = workshop();
        gate.set("dust", "3").unwrap();
        assert_eq!(gate.set("dust", value), Err(Error::BadValue), "{value}");
        assert_eq!(gate.check(&["sand"]), ["tell sand-needs-clean-air"]);
    }
    assert_eq!(workshop().set("dirt", "3"), Err(Error::UnknownVariable));
}

#[test]
fn a_reading_holds_only_for_the_facts_that_it_was_taken_with() {
    let mut gate = workshop();
    assert!(gate.text("weld").contains("depends on site"));
    gate.set("site", r#""yard""#).unwrap();
    gate.run(r#"get_permit {"site":"roof"}"#, "true");
    assert_eq!(gate.check(&["weld"]), [r#"read get_permit {"site":"yard"}"#]);
    gate.run(r#"get_permit {"site":"y\u0061rd"}"#, "true");
    gate.set("site", r#" "yard" "#).unwrap();
    assert_eq!(gate.check(&["weld"]), ALLOWED);
    gate.set("site", r#""roof""#).unwrap();
    assert_eq!(gate.check(&["weld"]), [r#"read get_permit {"site":"roof"}"#]);
}

#[test]
fn the_host_can_set_and_forget_state() {
    let mut gate = workshop();
    gate.set("power", "2.0").unwrap();
    assert_eq!(gate.check(&["saw"]), ALLOWED);
    gate.forget("power").unwrap();
    assert_eq!(gate.check(&["saw"]), READ_STATUS);
}

#[test]
fn a_ticket_works_once_and_not_after_a_reset() {
    let mut gate = workshop();
    let old = gate.send("get_status");
    gate.set("blade", r#""fine""#).unwrap();
    gate.reset();
    assert_eq!(gate.check(&["carve"]), READ_STATUS);
    let new = gate.send("get_status");
    for (ticket, expected) in [(old, false), (Ticket(0), false), (new, true), (new, false)] {
        assert_eq!(gate.tool_returned(ticket, Outcome::Result(READY)).is_ok(), expected);
    }
}

#[test]
fn a_relative_write_does_not_renew_the_reading_that_it_builds_on() {
    let mut gate = workshop();
    gate.run("get_status", READY);
    for _ in 0..4 {
        gate.run("raise_power", "ok");
        gate.user_said("More.");
    }
    assert_eq!(gate.check(&["saw"]), READ_STATUS);
}

#[test]
fn what_a_write_reports_back_counts_over_what_was_asked_of_it() {
    let (power, again) = ([r#"set_power {"level":1}"#], [r#"add set_guard {"down":true}"#]);
    for (result, expected) in
        [("ok", &ALLOWED[..]), (r#"{"down": false}"#, &again), (r#"{"down": "half"}"#, &READ_STATUS)]
    {
        let mut gate = workshop();
        gate.run(r#"set_guard {"down":true}"#, result);
        assert_eq!(gate.check(&power), expected, "{result}");
    }
}

#[test]
fn a_call_without_a_name_may_have_been_any_write() {
    let (status, drawers) = (r#"{"power": 2}"#, r#"[{"number": 1, "holds": "nails"}]"#);
    let calls = ["saw", r#"open_drawer {"number":1}"#, "sand"];
    let unread = ["read get_status {}", "read list_drawers {}"];
    let look = |gate: &mut groundgate_core::Gate<'_>| {
        gate.run("get_status", status);
        gate.run("list_drawers", drawers);
    };
    let mut gate = workshop();
    gate.set("dust", "1").unwrap();
    look(&mut gate);
    gate.run("ring_bell", "ok");
    assert_eq!(gate.check(&calls), ALLOWED);
    let ticket = gate.send("");
    assert_eq!(gate.check(&["sand"]), ["tell too-many-steps"]);
    gate.user_said("Go on.");
    assert_eq!(gate.check(&calls), unread);
    look(&mut gate);
    gate.tool_returned(ticket, Outcome::Result("ok")).unwrap();
    assert_eq!(gate.check(&calls), unread);
    look(&mut gate);
    assert_eq!(gate.check(&calls), ALLOWED);
}
