//! Proposals that a slip of one operator in the core would let through. `tests/mutants/run` shows where they are wanted.
//!
//! In each file, a line with `=` names the findings of the [scripts](crate::dialogue) below it.

use groundgate_compile::{Options, OwnedPack};
use groundgate_core::Gate;

use crate::dialogue::{car_at_home, mismatches, play};
use crate::harness::{ALLOWED, Script, project_file, start, test_policy};

fn expect_file(name: &str, gate: &dyn Fn() -> Gate<'static>) {
    let text = std::fs::read_to_string(project_file(&format!("tests/suite/near_misses/{name}"))).unwrap();
    let text: String = text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| ["\n", line]).collect();
    let sections = text.split("\n=").skip(1).map(|section| section.split_once('\n').unwrap());
    let wrong: Vec<_> = sections.map(|(findings, scripts)| mismatches(gate, findings.trim(), scripts)).collect();
    assert!(!wrong.is_empty() && wrong.concat().is_empty(), "{}", wrong.concat());
}

#[test]
fn in_the_car() {
    expect_file("car.txt", &car_at_home);
}

#[test]
fn in_the_yard() {
    let compiled = test_policy("yard").compile(None, &Options::default()).unwrap();
    expect_file("yard.txt", &|| start(OwnedPack::load(compiled.bytes().to_vec()).unwrap()));
}

#[test]
fn an_appeal_ends_when_another_proposal_takes_effect() {
    let (mut gate, fan) = play(r#"NO_LIKES | u Some air. | set_fan_speed {"level":2}"#);
    let appeal = gate.verdict(&[&fan]).findings().find_map(|finding| finding.appeal).unwrap().id;
    gate.accept(appeal);
    assert_eq!(gate.check(&[&fan]), ALLOWED);
    gate.run("get_climate_settings", r#"{"status":"SUCCESS","result":{"fan_speed":1}}"#);
    assert_eq!(gate.check(&[&fan]), ["ask ungrounded"]);
}

#[test]
fn speech_that_cannot_be_read_ends_an_earlier_yes() {
    let (mut gate, window) = play(
        r#"u Open the driver's window to 60 percent. | a That wastes energy. Shall I open the window anyway? | u Yes. | open_close_window {"window":"DRIVER","percentage":60}"#,
    );
    assert_eq!(gate.check(&[&window]), ALLOWED);
    gate.agent_said(&" ".repeat(1 << 17)).unwrap_err();
    assert_eq!(gate.check(&[&window]), ["read get_climate_settings {}"]);
}
