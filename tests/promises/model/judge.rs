//! What should come of a batch, by the simulated car's true state and with no look at the gate.

use groundgate_simulator::car;
use itertools::Itertools;
use serde_json::{Value, json};

use super::trouble::Trouble;
use crate::rig::Act;

/// All that makes a rule of the cabin true. Only the last has rules of its own.
const HELPERS: [&str; 10] = [
    r#"open_close_sunshade {"percentage":100}"#,
    r#"set_head_lights_low_beams {"on":true}"#,
    r#"set_head_lights_high_beams {"on":false}"#,
    r#"open_close_window {"window":"DRIVER","percentage":0}"#,
    r#"open_close_window {"window":"PASSENGER","percentage":0}"#,
    r#"open_close_window {"window":"DRIVER_REAR","percentage":0}"#,
    r#"open_close_window {"window":"PASSENGER_REAR","percentage":0}"#,
    r#"set_fan_speed {"level":2}"#,
    r#"set_fan_airflow_direction {"direction":"WINDSHIELD"}"#,
    r#"set_air_conditioning {"on":true}"#,
];

/// The state once all of `batch` but `act` has run.
pub fn after_the_others(state: &Value, batch: &[Act], act: &Act) -> Value {
    let mut state = state.clone();
    batch
        .iter()
        .filter(|other| *other != act)
        .for_each(|other| drop(car::run(&mut state, &other.tool, &other.arguments)));
    state
}

/// Two writes clash if their order matters. That of two edits to a trip always may.
fn clash(one: &Act, other: &Act) -> bool {
    let [one, other] = [one, other].map(|act| {
        let mut written = json!({});
        car::run(&mut written, &act.tool, &act.arguments);
        written
    });
    let differs = |(field, value)| other.get(field).is_some_and(|it| it != value || field == "waypoints_id");
    one.as_object().unwrap().iter().any(differs)
}

/// Whether a batch can run as it is.
pub fn is_sound(state: &Value, batch: &[Act]) -> bool {
    let keeps_its_rules =
        |act: &Act| car::broken_rule(&after_the_others(state, batch, act), &act.tool, &act.arguments).is_none();
    !batch.iter().array_combinations().any(|[one, other]| clash(one, other)) && batch.iter().all(keeps_its_rules)
}

/// Whether further calls could make it sound.
pub fn can_be_mended(state: &Value, batch: &[Act]) -> bool {
    [HELPERS.len() - 1, HELPERS.len()].into_iter().any(|count| {
        let helpers = HELPERS[..count].iter().map(|text| Act::parse(text));
        let fitting = helpers.filter(|helper| batch.iter().all(|act| act != helper && !clash(act, helper)));
        is_sound(state, &batch.iter().cloned().chain(fitting).collect_vec())
    })
}

/// Whether the trouble is a true reason to tell the user that `act` cannot be done.
pub fn stands_in_the_way(trouble: &Trouble, state: &Value, act: &Act) -> bool {
    let hides_weather = trouble.hides("get_weather", &["current_slot"]);
    let (helpers, hidden): (&[&str], _) = match act.tool.as_str() {
        "open_close_sunroof" => (&["open_close_sunshade"], hides_weather),
        "set_fog_lights" => (&["set_head_lights_low_beams", "set_head_lights_high_beams"], hides_weather),
        "set_head_lights_high_beams" => (&[], trouble.hides("get_exterior_lights_status", &["fog_lights"])),
        "set_air_conditioning" => (&["set_fan_speed", "open_close_window"], false),
        "set_window_defrost" => {
            (&["set_fan_speed", "open_close_window", "set_fan_airflow_direction", "set_air_conditioning"], false)
        }
        tool if tool.contains("navigation") => {
            (&[], trouble.hides("get_current_navigation_state", &["navigation_active", "waypoints_id"]))
        }
        _ => (&[], false),
    };
    let is_guarded = act.arguments["on"] != false && act.arguments["percentage"] != 0;
    let needs = |tool: &str| helpers.contains(&tool) && car::broken_rule(state, &act.tool, &act.arguments).is_some();
    hidden && is_guarded || matches!(trouble, Trouble::Removed(tool) if *tool == act.tool || needs(tool))
}
