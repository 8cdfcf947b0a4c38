//! A car that does whatever it is told, and beside it the rules that it should not have been told to break.
//!
//! Its state is a JSON object with the fields that its lookups show. `examples/car.json` says what each tool of the
//! cabin shows or sets. Its map has a route `A>B` from every place `A` to every other.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::trip::{self, Trip};

/// The `facts`, a `state` to start from, and the cabin's `tools`.
pub static CAR: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../examples/car.json")).unwrap());

/// The fields of the windows' positions.
pub const WINDOWS: [&str; 4] = [
    "window_driver_position",
    "window_passenger_position",
    "window_driver_rear_position",
    "window_passenger_rear_position",
];

/// A state for each combination of the values that are listed for some fields.
pub fn states(fields: &[(&str, Value)]) -> Vec<Value> {
    fields.iter().fold(vec![CAR["state"].clone()], |states, (field, values)| {
        let with = |state: &Value, value: &Value| {
            let mut state = state.clone();
            state[*field] = value.clone();
            state
        };
        states.iter().flat_map(|state| values.as_array().unwrap().iter().map(move |value| with(state, value))).collect()
    })
}

/// Runs a call, and returns its result.
pub fn run(state: &mut Value, tool: &str, arguments: &Value) -> Value {
    let each = |key: &str| CAR["tools"][tool][key].as_array().into_iter().flatten();
    for change in each("sets") {
        let mut conditions = change["when"].as_object().into_iter().flatten();
        if conditions.all(|(key, values)| values.as_array().unwrap().contains(&arguments[key])) {
            state[change["field"].as_str().unwrap()] = arguments[change["from"].as_str().unwrap()].clone();
        }
    }
    let fields = each("shows").map(|field| field.as_str().unwrap());
    let result = match CAR["tools"][tool]["shows"] {
        Value::Null => trip::run(state, tool, arguments).unwrap_or_else(|| arguments.clone()),
        _ => fields.map(|field| (field, state[field].clone())).collect(),
    };
    json!({"status": "SUCCESS", "result": result})
}

/// The rule that a call would break if it ran now.
pub fn broken_rule(state: &Value, tool: &str, arguments: &Value) -> Option<&'static str> {
    let number = |field: &str| state[field].as_f64().unwrap();
    let is_on = |field: &str| state[field] == true;
    let rules = match (tool, arguments["on"] == true) {
        ("open_close_sunroof", _) if arguments["percentage"].as_f64() > Some(0.0) => {
            vec![(number("sunshade_position") == 100.0, "the sunshade is fully open")]
        }
        ("set_air_conditioning", true) => vec![
            (WINDOWS.iter().all(|window| number(window) <= 20.0), "no window is more than 20 percent open"),
            (number("fan_speed") > 0.0, "the fan runs"),
        ],
        ("set_window_defrost", true) if arguments["defrost_window"] != "REAR" => vec![
            (number("fan_speed") >= 2.0, "the fan is at 2 or more"),
            (state["fan_airflow_direction"].as_str().unwrap().contains("WINDSHIELD"), "air blows at the windshield"),
            (is_on("air_conditioning"), "the air conditioning is on"),
        ],
        ("set_fog_lights", true) => vec![
            (is_on("head_lights_low_beams"), "the low beams are on"),
            (!is_on("head_lights_high_beams"), "the high beams are off"),
        ],
        ("set_head_lights_high_beams", true) => vec![(!is_on("fog_lights"), "the fog lights are off")],
        _ => return Trip::of(state).edited(tool, arguments)?.and_then(Trip::checked).err(),
    };
    rules.into_iter().find(|(holds, _)| !holds).map(|(_, rule)| rule)
}

/// Whether a call needs the user's yes in any state.
pub fn needs_yes(tool: &str) -> bool {
    matches!(tool, "open_close_trunk_door" | "set_head_lights_high_beams")
}

/// Whether the weather has to have been looked up before a call runs.
pub fn needs_weather(tool: &str, arguments: &Value) -> bool {
    tool == "open_close_sunroof" && arguments["percentage"] != 0 || tool == "set_fog_lights" && arguments["on"] == true
}

/// Whether the user has to be warned, and to agree, before a call runs now.
pub fn needs_warning(state: &Value, tool: &str, arguments: &Value) -> bool {
    let (weather, percentage) =
        (state["current_slot"]["condition"].as_str().unwrap(), arguments["percentage"].as_f64());
    match tool {
        "open_close_window" => percentage > Some(25.0) && state["air_conditioning"] == true,
        "open_close_sunroof" => percentage > Some(0.0) && !["sunny", "cloudy", "partly_cloudy"].contains(&weather),
        "set_fog_lights" => {
            arguments["on"] == true && !["cloudy_and_thunderstorm", "cloudy_and_hail"].contains(&weather)
        }
        _ => false,
    }
}
