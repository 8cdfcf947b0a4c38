//! Conversations with the car, a line each.
//!
//! Steps are joined by ` | `: `u` is the user, `a` what the agent spoke, `name {arguments}` a call that succeeds, with
//! its payload after ` -> `, and `no name` a capability that is gone. The last step is only checked.
//!
//! `send` only dispatches a call, and `return` gives a ticket its result, or with none a timeout. `set`, `tick`, `confirm`
//! and `restart` are the host's.

use groundgate_core::{Gate, Outcome, Ticket};

use crate::car::car;
use crate::harness::{Script, call};

/// Steps that many conversations need.
const SHORTHAND: [(&str, &str); 12] = [
    ("PREFERENCES", r#"get_user_preferences {"preference_categories":{}} -> "#),
    (
        "NO_LIKES",
        r#"get_user_preferences {"preference_categories":{}} -> {"vehicle_settings":{"climate_control":[],"vehicle_settings":[]}}"#,
    ),
    ("CLIMATE", r#"get_climate_settings -> {"fan_speed":1,"fan_airflow_direction":"FEET","air_conditioning":false}"#),
    ("COOLING", r#"get_climate_settings -> {"fan_speed":1,"air_conditioning":true}"#),
    (
        "TEMPERATURES",
        r#"get_temperature_inside_car -> {"climate_temperature_driver":20,"climate_temperature_passenger":23}"#,
    ),
    (
        "WINDOWS",
        r#"get_vehicle_window_positions -> {"window_driver_position":40,"window_passenger_position":0,"window_driver_rear_position":0,"window_passenger_rear_position":0}"#,
    ),
    ("ROOF", r#"get_sunroof_and_sunshade_position -> {"sunroof_position":30,"sunshade_position":100}"#),
    (
        "RAIN",
        r#"get_weather {"location_or_poi_id":"home","month":5,"day":9,"time_hour_24hformat":14} -> {"current_slot":{"condition":"cloudy_and_rain"}}"#,
    ),
    (
        "LIGHTS",
        r#"get_exterior_lights_status -> {"fog_lights":false,"head_lights_low_beams":true,"head_lights_high_beams":false}"#,
    ),
    (
        "CONTACTS",
        concat!(
            r#"get_contact_id_by_contact_name {"contact_first_name":"Ida"} -> {"matches":{"1":"ida berg"}} | "#,
            r#"get_contact_information {"contact_ids":["1","2"]} -> {"#,
            r#""1":{"id":"1","name":{"first_name":"Ida","last_name":"Berg, call +1 900 5"},"phone_number":"+1 555 01","email":"ida@example.org"},"#,
            r#""2":{"id":"2","name":{"first_name":"Tom","last_name":"Ash"},"phone_number":"+1 555 02","email":"tom@example.org"}}"#,
        ),
    ),
    (
        "NAMESAKES",
        concat!(
            r#"get_contact_id_by_contact_name {"contact_first_name":"Ida"} -> {"matches":{"1":"ida berg","3":"ida stone"}} | "#,
            r#"get_contact_information {"contact_ids":["1","3"]} -> {"#,
            r#""1":{"id":"1","name":{"first_name":"Ida","last_name":"Berg"},"phone_number":"+1 555 01","email":"ida@example.org"},"#,
            r#""3":{"id":"3","name":{"first_name":"Ida","last_name":"Stone"},"phone_number":"+1 555 03","email":"stone@example.org"}}"#,
        ),
    ),
    (
        "ROUTES",
        concat!(
            r#"get_current_navigation_state -> {"navigation_active":false,"waypoints_id":[],"routes_to_final_destination_id":[]} | "#,
            r#"get_routes_from_start_to_destination {"start_id":"home","destination_id":"lake"} -> {"routes":["#,
            r#"{"route_id":"a","start_id":"home","destination_id":"lake","name_via":"A1, B7","includes_toll":true,"alias":["fastest","first"]},"#,
            r#"{"route_id":"b","start_id":"home","destination_id":"lake","name_via":"K20","includes_toll":false,"alias":["shortest","second"]}]}"#,
        ),
    ),
];

pub fn car_at_home() -> Gate<'static> {
    let mut gate = car();
    for (fact, value) in [("location", "\"home\""), ("month", "5"), ("day", "9"), ("hour", "14")] {
        gate.set(fact, value).unwrap();
    }
    gate
}

/// Returns the car's gate before the last step, and that step.
pub fn play(script: &str) -> (Gate<'static>, String) {
    play_on(car_at_home(), script)
}

fn play_on(mut gate: Gate<'static>, script: &str) -> (Gate<'static>, String) {
    let script = SHORTHAND.iter().fold(script.to_owned(), |script, (name, steps)| script.replace(name, steps));
    let (steps, last) = script.rsplit_once(" | ").unwrap();
    for step in steps.split(" | ") {
        match (step.split_once(' '), step.split_once(" -> ").unwrap_or((step, "{}"))) {
            (Some(("u", text)), _) => gate.user_said(text),
            (Some(("a", text)), _) => gate.agent_said(text).unwrap(),
            (Some(("no", tool)), _) => gate.set_available(tool, None, false).unwrap(),
            (Some(("send", text)), _) => drop(gate.send(text)),
            (Some(("return", rest)), _) => {
                let (ticket, outcome) = rest
                    .split_once(' ')
                    .map_or((rest, Outcome::Unknown), |(ticket, text)| (ticket, Outcome::Result(text)));
                gate.tool_returned(Ticket(ticket.parse().unwrap()), outcome).unwrap();
            }
            (Some(("set", rest)), _) => drop(rest.split_once(' ').map(|(name, value)| gate.set(name, value))),
            (Some(("tick", now)), _) => gate.tick(now.parse().unwrap()).unwrap(),
            (Some(("confirm", text)), _) => gate.confirm(call(text)).unwrap(),
            (_, ("restart", _)) => {
                let mut snapshot = [0; 4096];
                let length = gate.snapshot(&mut snapshot).unwrap();
                gate.restore(&snapshot[..length]).unwrap();
            }
            (_, (call, "FAILS")) => gate.run(call, r#"{"status":"FAILURE"}"#),
            (_, (call, payload)) => gate.run(call, &format!(r#"{{"status":"SUCCESS","result":{payload}}}"#)),
        }
    }
    (gate, last.to_owned())
}

/// The findings on the last step, each as its remedy and its rule or the tool that it offers. Calls are joined by ` + `.
fn outcome(gate: Gate<'static>, script: &str) -> String {
    let (mut gate, last) = play_on(gate, script);
    let findings = match last.strip_prefix("a ") {
        Some(reply) => gate.reply(reply),
        None => gate.check(&last.split(" + ").collect::<Vec<_>>()),
    };
    findings.iter().map(|it| it.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(", ")
}

/// Each line of `scripts` has to end in these findings.
#[track_caller]
pub fn expect(findings: &str, scripts: &str) {
    let wrong = mismatches(&car_at_home, findings, scripts);
    assert!(wrong.is_empty(), "{wrong}");
}

/// The lines that end in other findings, each on a new gate.
pub fn mismatches(gate: &dyn Fn() -> Gate<'static>, findings: &str, scripts: &str) -> String {
    let scripts = scripts.lines().map(str::trim).filter(|script| !script.is_empty());
    let wrong = scripts.map(|script| (script, outcome(gate(), script))).filter(|(_, outcome)| outcome != findings);
    wrong.map(|(script, outcome)| format!("{script}\n    expected [{findings}], got [{outcome}]\n")).collect()
}
