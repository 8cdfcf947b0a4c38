//! Rows: read, evicted, absent and written.

use groundgate_compile::Options;
use groundgate_core::{Gate, Outcome};

use crate::harness::{ALLOWED, Script, start, test_policy, workshop};

fn weigh(gate: &mut Gate<'_>, id: &str, weight: f64) {
    gate.run(
        &format!(r#"get_part {{"id":"{id}"}}"#),
        &format!(r#"{{"weight": {weight}, "fragile": false, "x": [1]}}"#),
    );
}

#[test]
fn every_unread_row_is_asked_for_at_once() {
    let mut gate = workshop();
    weigh(&mut gate, "b", 3.3);
    let lift = [r#"lift {"ids":["a","b","c"]}"#];
    assert_eq!(gate.check(&lift), [r#"read get_part {"id":"a"}"#, r#"read get_part {"id":"c"}"#]);
    weigh(&mut gate, "a", 3.3);
    weigh(&mut gate, "c", 3.4);
    assert_eq!(gate.check(&lift), ALLOWED);
    weigh(&mut gate, "c", 3.400001);
    assert_eq!(gate.check(&lift), ["revise lift-light-parts"]);
}

#[test]
fn the_oldest_row_is_evicted_and_then_unread() {
    let mut gate = workshop();
    ["a", "b", "c", "d"].into_iter().for_each(|id| weigh(&mut gate, id, 1.0));
    assert_eq!(gate.check(&[r#"lift {"ids":["a","b","c","d"]}"#]), [r#"read get_part {"id":"a"}"#]);
}

#[test]
fn a_row_that_its_lookup_does_not_find_is_not_asked_for_again() {
    let mut gate = workshop();
    gate.run(r#"get_part {"id":"a"}"#, "Error: no such part");
    assert_eq!(gate.check(&[r#"drop {"id":"a"}"#]), ["tell drop-sturdy-parts"]);
}

#[test]
fn one_unknown_field_leaves_the_rest_of_its_row_known() {
    let mut gate = workshop();
    gate.run(r#"get_part {"id":"a"}"#, r#"{"weight": 2, "fragile": "unknown"}"#);
    assert_eq!(gate.check(&[r#"lift {"ids":["a"]}"#]), ALLOWED);
    assert_eq!(gate.check(&[r#"drop {"id":"a"}"#]), ["tell drop-sturdy-parts"]);
}

#[test]
fn a_row_missing_from_a_complete_listing_is_absent() {
    let (mut gate, open) = (workshop(), |number| format!(r#"open_drawer {{"number":{number}}}"#));
    assert_eq!(gate.check(&[&open("1")]), ["read list_drawers {}"]);
    gate.run("list_drawers", r#"[{"number": 1.0, "holds": "nails"}, {"number": 2, "holds": "wasps"}]"#);
    assert_eq!(gate.check(&[&open("1")]), ["revise drawer-exists"]);
    gate.run("list_drawers", r#"[{"number": 1.0, "holds": "nails"}]"#);
    assert_eq!(gate.check(&[&open("1e0")]), ALLOWED);
    assert_eq!(gate.check(&[&open("2")]), ["revise drawer-exists"]);
}

#[test]
fn a_listing_that_lost_a_row_is_not_complete() {
    let too_many = r#"[{"number": 1, "holds": "wasps"}, {"number": 2, "holds": "a"}, {"number": 3, "holds": "b"}, {"number": 4, "holds": "c"}]"#;
    let keyless = r#"[{"holds": "wasps"}, {"number": 4, "holds": "c"}]"#;
    for listing in [too_many, keyless, r#""unknown""#] {
        let mut gate = workshop();
        gate.run("list_drawers", listing);
        assert_eq!(gate.check(&[r#"open_drawer {"number":4}"#]), ["tell drawer-exists"], "{listing}");
    }
}

#[test]
fn writes_to_rows_are_predicted_and_touch_no_other_row() {
    let mut gate = workshop();
    ["a", "b"].into_iter().for_each(|id| weigh(&mut gate, id, 8.0));
    let (lift, trim) = (r#"lift {"ids":["a","b"]}"#, r#"trim_part {"id":"a","weight":2}"#);
    assert_eq!(gate.check(&[lift, trim, r#"trim_part {"id":"c","weight":9}"#]), ALLOWED);
    assert_eq!(gate.check(&[trim, r#"trim_part {"id":"a","weight":3}"#]), ["revise conflicting-writes"]);
    gate.run(trim, "Error: jammed");
    assert_eq!(gate.check(&[lift]), [r#"read get_part {"id":"a"}"#]);
    gate.run(trim, "ok");
    assert_eq!(gate.check(&[lift]), ALLOWED);
}

#[test]
fn a_write_that_names_its_row_only_in_the_result_puts_all_rows_in_doubt_until_then() {
    let (drop_old, read_old) = ([r#"drop {"id":"a"}"#], [r#"read get_part {"id":"a"}"#]);
    let made = Outcome::Result(r#"{"id": "new", "weight": 1, "fragile": false}"#);
    for (outcome, is_known) in [(made, true), (Outcome::Result("made"), false), (Outcome::Unknown, false)] {
        let mut gate = workshop();
        weigh(&mut gate, "a", 1.0);
        let ticket = gate.send("make_part");
        assert_eq!(gate.check(&drop_old), read_old);
        gate.tool_returned(ticket, outcome).unwrap();
        assert_eq!(gate.check(&drop_old), read_old[usize::from(is_known)..]);
        assert_eq!(gate.check(&[r#"drop {"id":"new"}"#]).is_empty(), is_known);
    }
}

#[test]
fn a_booking_total_is_worked_out_from_flights_keyed_by_number_and_date() {
    let mut gate = start(test_policy("booking").compile(None, &Options::default()).unwrap());
    let search = |tool| format!(r#"{tool} {{"origin":"A","destination":"B","date":"05-20"}}"#);
    gate.run(
        &search("search_direct_flight"),
        r#"[{"flight_number": "F1", "prices": {"economy": 100.1, "business": 900}}]"#,
    );
    gate.run(
        &search("search_onestop_flight"),
        r#"[[{"flight_number": "F2", "date": "05-21", "prices": {"economy": 50.2}}]]"#,
    );
    let book = |date: &str, amount: &str| {
        format!(
            r#"book_reservation {{"cabin":"economy", "passengers":[1,2], "nonfree_baggages":1, "insurance":"yes",
            "flights":[{{"flight_number":"F1","date":"05-20"}}, {{"flight_number":"F2","date":"{date}"}}],
            "payment_methods":[{{"amount":400}}, {{"amount":{amount}}}]}}"#
        )
    };
    assert_eq!(gate.check(&[&book("05-21", "10.6")]), ALLOWED);
    assert_eq!(gate.text(&book("05-21", "10")), "The booking costs 410.6, and the payments come to 410.");
    assert!(gate.text(&book("05-20", "10.6")).starts_with(r#"["F2","05-20"] is not among the flights"#));
}
