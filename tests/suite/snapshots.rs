//! What outlasts a restart, and what does not.

use groundgate_core::format::checksum;
use groundgate_core::{Decision, Error, Gate, Outcome};

use crate::harness::{ALLOWED, Script, random, workshop};

const INVOICE: &str = r#"send_invoice {"to":"ann"}"#;
const ORDER: &str = r#"order {"supplier":"a","count":2}"#;

fn snapshot(gate: &Gate<'_>) -> Vec<u8> {
    let mut bytes = vec![0; gate.snapshot(&mut []).unwrap_err()];
    assert_eq!(gate.snapshot(&mut bytes[1..]), Err(bytes.len()));
    assert_eq!(gate.snapshot(&mut bytes), Ok(bytes.len()));
    bytes
}

fn restored(gate: &Gate<'_>) -> Gate<'static> {
    let mut restored = workshop();
    restored.restore(&snapshot(gate)).unwrap();
    restored
}

/// Owes an unknown field and a failure, has done one write, and is waiting for two.
fn busy() -> Gate<'static> {
    let mut gate = workshop();
    gate.set("dust", "1").unwrap();
    gate.set_available("lamp", None, false).unwrap();
    gate.run("get_status", r#"{"power": 2, "blade": "fine", "oil_pressure": "unknown"}"#);
    gate.run(r#"set_guard {"down":true}"#, "Error");
    gate.run(ORDER, "ok");
    let _ = (gate.send(INVOICE), gate.send("ring_bell"), gate.send("list_drawers"));
    gate
}

fn owed(gate: &mut Gate<'_>) -> Vec<String> {
    gate.check_reply("", true).findings().map(|finding| finding.say.unwrap().to_string()).collect()
}

#[test]
fn a_restored_gate_owes_what_it_owed_and_its_open_writes_have_unknown_outcomes() {
    let mut gate = restored(&restored(&busy()));
    let says = owed(&mut gate);
    assert_eq!(
        says,
        [
            "I can't get oil pressure right now.",
            "I couldn't move the guard.",
            "I'm not sure whether my attempt to run send invoice worked.",
            "I'm not sure whether my attempt to run ring bell worked.",
        ]
    );
    assert_eq!(gate.check(&[INVOICE, ORDER]), ["ask unsettled-write", "revise repeated-write"]);
    gate.user_said("Hello?");
    assert_eq!(gate.check(&[INVOICE, ORDER]), ["ask unsettled-write"]);
    assert!(!gate.is_settled());
    gate.agent_said(&says.join(" ")).unwrap();
    gate.user_said("I see.");
    assert!(gate.is_settled());
}

#[test]
fn a_gate_is_not_settled_while_it_holds_a_write_of_unknown_outcome() {
    let mut gate = workshop();
    let ticket = gate.send(INVOICE);
    gate.tool_returned(ticket, Outcome::Unknown).unwrap();
    let says = owed(&mut gate);
    gate.agent_said(&says[0]).unwrap();
    assert_eq!(gate.reply(""), ALLOWED);
    assert_eq!(gate.check(&[INVOICE]), ["ask unsettled-write"]);
    assert!(!gate.is_settled());
    gate.user_said("Try again.");
    assert!(gate.is_settled());
}

#[test]
fn a_write_that_is_overtaken_before_or_after_a_restart_may_be_repeated() {
    let (down, up) = (r#"set_guard {"down":true}"#, r#"set_guard {"down":false}"#);
    let mut gate = workshop();
    gate.run(down, "ok");
    let mut early = restored(&gate);
    assert_eq!(early.check(&[down]), ["revise repeated-write"]);
    early.run(up, "ok");
    gate.run(up, "ok");
    for mut gate in [restored(&gate), restored(&early)] {
        assert_eq!(gate.check(&[down]), ALLOWED);
        assert_eq!(gate.check(&[up]), ["revise repeated-write"]);
    }
}

#[test]
fn a_retry_after_a_restart_makes_good_the_failure_that_it_repeats() {
    let mut gate = workshop();
    gate.run(ORDER, "Error");
    let mut gate = restored(&restored(&gate));
    gate.run(r#"order {"supplier":"b","count":2}"#, "ok");
    assert_eq!(owed(&mut gate), ["I couldn't place the order."]);
    gate.run(ORDER, "ok");
    assert_eq!(gate.reply(""), ALLOWED);
}

#[test]
fn a_write_that_keeps_failing_is_still_held_after_a_restart() {
    let mut gate = workshop();
    for _ in 0..5 {
        gate.run(ORDER, "Error");
        gate.run("list_drawers", "[]");
    }
    assert_eq!(gate.check(&[ORDER]), ["revise repeated-call"]);
    assert_eq!(restored(&gate).check(&[ORDER]), ["revise repeated-call"]);
}

#[test]
fn a_restored_gate_trusts_no_reading_no_fact_and_no_old_ticket() {
    let mut gate = busy();
    assert_eq!(gate.check(&["saw", "carve", "sand"]), ALLOWED);
    let ticket = gate.send("get_status");
    for mut gate in [restored(&gate), { gate.restore(&snapshot(&gate)).map(|()| gate).unwrap() }] {
        assert_eq!(gate.check(&["carve", "sand"]), ["read get_status {}", "tell sand-needs-clean-air"]);
        assert_eq!(gate.check(&["lamp"]), ["tell missing-tool"]);
        (0..20).for_each(|_| _ = gate.send("list_drawers"));
        assert_eq!(gate.tool_returned(ticket, Outcome::Result("{}")), Err(Error::UnknownTicket));
    }
}

#[test]
fn a_refusal_and_an_overflow_outlast_a_restart() {
    let mut gate = workshop();
    (0..4).for_each(|_| _ = gate.verdict(&["sand"]));
    assert_eq!(restored(&gate).verdict(&[INVOICE]).decision(), Decision::Refuse);

    let mut gate = workshop();
    (0..40).for_each(|number| _ = gate.send(&format!("tool_{number}")));
    assert_eq!(restored(&restored(&gate)).check(&[INVOICE]), ["tell too-many-debts"]);
}

#[test]
fn a_torn_corrupted_or_foreign_snapshot_is_refused_and_changes_nothing() {
    let (good, mut gate) = (snapshot(&busy()), workshop());
    gate.set("power", "2").unwrap();
    for at in 0..good.len() {
        assert_eq!(gate.restore(&good[..at]), Err(Error::DamagedSnapshot));
        for bit in 0..8 {
            let mut bytes = good.clone();
            bytes[at] ^= 1 << bit;
            assert_eq!(gate.restore(&bytes), Err(Error::DamagedSnapshot));
        }
    }
    assert_eq!(gate.restore(&[&good[..], &[0]].concat()), Err(Error::DamagedSnapshot));
    assert_eq!(gate.restore(&snapshot(&crate::car::car())), Err(Error::ForeignSnapshot));
    assert_eq!(gate.restore(&sealed([b"GGSN\x02", &good[5..good.len() - 4]].concat())), Err(Error::SnapshotVersion(2)));
    assert_eq!(gate.restore(&sealed(good[..good.len() - 5].to_vec())), Err(Error::DamagedSnapshot));
    assert!(gate.is_settled() && gate.verdict(&["saw"]).allows());
}

fn sealed(mut body: Vec<u8>) -> Vec<u8> {
    body.extend(checksum(&body).to_le_bytes());
    body
}

#[test]
fn damage_under_a_mended_checksum_never_panics() {
    let (good, mut gate, mut random, mut taken) = (snapshot(&busy()), workshop(), random(3), 0);
    for _ in 0..20_000 {
        let mut body = good[..good.len() - 4].to_vec();
        for _ in 0..1 + random(3) {
            body[5 + random(good.len() - 9)] = [0, 0x7f, 0xff, random(256) as u8][random(4)];
        }
        if gate.restore(&sealed(body)).is_ok() {
            crate::harness::to_json(&gate.check_reply("The guard is stuck.", true));
            crate::harness::to_json(&gate.verdict(&[INVOICE]));
            taken += 1;
        }
    }
    assert!(taken > 1000, "only {taken} were taken");
}

/// Stored snapshots have to open in every later release, so this layout must never stop working.
#[test]
fn format_version_1_is_read() {
    let mut gate = workshop();
    let empty = snapshot(&gate);
    let pack = &empty[5..6 + empty[5..].iter().position(|byte| *byte < 0x80).unwrap()];
    // Calls, holds, steps, failures, two overflows, no missing bits, one debt, no writes.
    let summary = [9, 0, 0, 0, 0, 0, 0, 1, 0];
    // An unknown field of tool 0, without a subject, called "fuel", that no retry makes good.
    let debt = b"\x00\x00\xff\xff\xff\xff\x0f\x04fuel\x00";
    gate.restore(&sealed([b"GGSN\x01", pack, &summary, debt].concat())).unwrap();
    assert_eq!(owed(&mut gate), ["I can't get fuel right now."]);
    assert_eq!(gate.send("saw").0, 10);
}

#[test]
fn the_last_verdict_lasts_until_the_next_event() {
    use groundgate_core::Event::*;
    let call = crate::harness::call("saw");
    let set_available = SetAvailable { tool: "nothing", parameter: None, available: true };
    let returned = ToolReturned(groundgate_core::Ticket(7), Outcome::Failed);
    let set = Set { name: "nothing", value: "" };
    let mut gate = workshop();
    for event in [
        UserSaid(""),
        AgentSaid(""),
        Dispatched(call),
        returned,
        set,
        Forget(""),
        Tick(0),
        set_available,
        ClearDebts,
        SetShadow(true),
        Reset,
    ] {
        assert!(gate.verdict(&["list_drawers"]).allows() && gate.last_verdict().unwrap().allows());
        let _ = gate.apply(&event);
        assert!(gate.last_verdict().is_none(), "{event:?}");
    }
}
