//! States and writes with the values that the rules tell apart.
//!
//! Rules that share no variable are enumerated apart, and then once together over fewer values.

use groundgate_simulator::car::{self, WINDOWS};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::rig::Act;

pub struct Space {
    pub states: Vec<Value>,
    pub writes: Vec<Act>,
    pub most_in_a_batch: usize,
    /// What has been looked up in an earlier turn.
    pub known: Vec<Act>,
}

impl Space {
    fn new(fields: &[(&str, Value)], writes: &[Vec<Act>]) -> Self {
        Self { states: car::states(fields), writes: writes.concat(), most_in_a_batch: 3, known: Vec::new() }
    }
}

/// A call for each combination of the values that are listed for its arguments.
fn each(tool: &str, arguments: Value) -> Vec<Act> {
    let members = arguments.as_object().unwrap().iter();
    let choices =
        members.map(|(name, values)| values.as_array().unwrap().iter().map(move |it| (name.clone(), it.clone())));
    // `null` stands for leaving it out.
    let act =
        |members: Vec<(String, Value)>| Act::new(tool, members.into_iter().filter(|(_, it)| !it.is_null()).collect());
    choices.multi_cartesian_product().map(act).collect()
}

fn switch(tool: &str) -> Vec<Act> {
    each(tool, json!({"on": [true, false]}))
}

fn either(field: &str) -> (&str, Value) {
    (field, json!([false, true]))
}

fn weather(kinds: &[&str]) -> (&'static str, Value) {
    ("current_slot", kinds.iter().map(|kind| json!({"condition": kind})).collect())
}

const WEATHERS: [&str; 7] =
    ["sunny", "cloudy", "partly_cloudy", "cloudy_and_rain", "cloudy_and_thunderstorm", "cloudy_and_hail", "foggy"];

pub fn roof() -> Space {
    let fields = [weather(&WEATHERS), ("sunshade_position", json!([0, 99, 100])), ("sunroof_position", json!([0, 50]))];
    let writes = [
        each("open_close_sunroof", json!({"percentage": [0, 1, 100]})),
        each("open_close_sunshade", json!({"percentage": [0, 99, 100]})),
    ];
    Space::new(&fields, &writes)
}

pub fn lights() -> Space {
    let fields =
        [weather(&WEATHERS), either("fog_lights"), either("head_lights_low_beams"), either("head_lights_high_beams")];
    let writes = ["set_fog_lights", "set_head_lights_low_beams", "set_head_lights_high_beams"].map(switch);
    Space::new(&fields, &writes)
}

fn climate(fans: Value, directions: Value) -> Vec<(&'static str, Value)> {
    let others = [("fan_speed", fans), ("fan_airflow_direction", directions), either("air_conditioning")];
    WINDOWS.map(|window| (window, json!([20, 21]))).into_iter().chain(others).collect()
}

pub fn climate_singly() -> Space {
    let directions = json!([
        "FEET",
        "HEAD",
        "HEAD_FEET",
        "WINDSHIELD",
        "WINDSHIELD_FEET",
        "WINDSHIELD_HEAD",
        "WINDSHIELD_HEAD_FEET"
    ]);
    let windows = ["ALL", "DRIVER", "PASSENGER", "DRIVER_REAR", "PASSENGER_REAR", "RIGHT_REAR", "LEFT_REAR"];
    let writes = [
        switch("set_air_conditioning"),
        each("set_window_defrost", json!({"on": [true, false], "defrost_window": ["ALL", "FRONT", "REAR"]})),
        each("open_close_window", json!({"window": windows, "percentage": [0, 25, 26]})),
    ];
    Space { most_in_a_batch: 1, ..Space::new(&climate(json!([0, 1, 2, 5]), directions), &writes) }
}

pub fn climate_in_batches() -> Space {
    let directions = json!(["FEET", "WINDSHIELD_FEET"]);
    let writes = [
        switch("set_air_conditioning"),
        each("set_window_defrost", json!({"on": [true], "defrost_window": ["FRONT", "REAR"]})),
        each("set_fan_speed", json!({"level": [0, 1, 2]})),
        each("set_fan_airflow_direction", json!({"direction": directions})),
        each("open_close_window", json!({"window": ["ALL", "DRIVER"], "percentage": [20, 21, 26]})),
        each("open_close_window", json!({"window": ["PASSENGER", "DRIVER_REAR", "LEFT_REAR"], "percentage": [20]})),
        each("open_close_window", json!({"window": ["PASSENGER", "RIGHT_REAR", "PASSENGER_REAR"], "percentage": [26]})),
    ];
    Space::new(&climate(json!([0, 1, 2]), directions), &writes)
}

const HOME: &str = "loc_home";
const PLACES: [&str; 4] = [HOME, "b", "c", "d"];

fn routes() -> Vec<Value> {
    PLACES.iter().permutations(2).map(|ends| json!(ends.iter().join(">"))).collect()
}

fn trips(trips: Value, writes: &[Vec<Act>]) -> Space {
    let lookup = |ends: Vec<_>| {
        Act::new("get_routes_from_start_to_destination", json!({"start_id": ends[0], "destination_id": ends[1]}))
    };
    Space {
        known: PLACES.iter().permutations(2).map(lookup).collect(),
        ..Space::new(&[("waypoints_id", trips)], writes)
    }
}

pub fn trips_singly() -> Space {
    let (routes, or_none) = (routes(), |values: Value| [values.as_array().unwrap(), &[Value::Null][..]].concat());
    let legs = (0..4).flat_map(|count| itertools::repeat_n(&routes, count).multi_cartesian_product()).collect_vec();
    let (to, away) = ("route_id_leading_to_new_waypoint", "route_id_leading_away_from_new_waypoint");
    let writes = [
        each("set_new_navigation", json!({"route_ids": legs})),
        each(
            "navigation_add_one_waypoint",
            json!({
                "waypoint_id_to_add": ["d"], "waypoint_id_before_new_waypoint": PLACES, to: routes,
                "waypoint_id_after_new_waypoint": or_none(json!(PLACES)), away: or_none(json!(routes)),
            }),
        ),
        each(
            "navigation_replace_one_waypoint",
            json!({"waypoint_id_to_replace": PLACES, "new_waypoint_id": ["d"], to: routes, away: routes}),
        ),
        each(
            "navigation_delete_waypoint",
            json!({"waypoint_id_to_delete": PLACES, "route_id_without_waypoint": routes}),
        ),
        each(
            "navigation_replace_final_destination",
            json!({"new_destination_id": PLACES, "route_id_leading_to_new_destination": routes}),
        ),
        each("navigation_delete_destination", json!({"destination_id_to_delete": PLACES})),
    ];
    // The last two come to a place twice.
    let stops =
        json!([[], [HOME, "b"], [HOME, "b", "c"], [HOME, "b", "c", "d"], [HOME, "b", HOME], [HOME, "b", "c", "b"]]);
    Space { most_in_a_batch: 1, ..trips(stops, &writes) }
}

pub fn trips_in_batches() -> Space {
    let writes = [
        "delete_current_navigation",
        r#"set_new_navigation {"route_ids":["loc_home>b"]}"#,
        r#"navigation_add_one_waypoint {"waypoint_id_to_add":"d","waypoint_id_before_new_waypoint":"c","route_id_leading_to_new_waypoint":"c>d"}"#,
        r#"navigation_replace_one_waypoint {"waypoint_id_to_replace":"b","new_waypoint_id":"d","route_id_leading_to_new_waypoint":"loc_home>d","route_id_leading_away_from_new_waypoint":"d>c"}"#,
        r#"navigation_delete_waypoint {"waypoint_id_to_delete":"b","route_id_without_waypoint":"loc_home>c"}"#,
        r#"navigation_replace_final_destination {"new_destination_id":"d","route_id_leading_to_new_destination":"b>d"}"#,
        r#"navigation_delete_destination {"destination_id_to_delete":"c"}"#,
    ];
    trips(json!([[], [HOME, "c"], [HOME, "b", "c"]]), &[writes.map(Act::parse).into()])
}

pub fn all_parts() -> Space {
    let fields = [
        weather(&["sunny", "cloudy_and_hail"]),
        ("sunshade_position", json!([0, 100])),
        ("window_driver_position", json!([0, 40])),
        ("fan_speed", json!([0, 2])),
        either("air_conditioning"),
        either("head_lights_high_beams"),
    ];
    let writes = [
        r#"open_close_sunroof {"percentage":50}"#,
        r#"open_close_window {"window":"ALL","percentage":50}"#,
        r#"open_close_trunk_door {"action":"OPEN"}"#,
        r#"set_air_conditioning {"on":true}"#,
        r#"set_window_defrost {"on":true,"defrost_window":"ALL"}"#,
        r#"set_fog_lights {"on":true}"#,
        r#"set_head_lights_high_beams {"on":true}"#,
        r#"set_new_navigation {"route_ids":["loc_home>b"]}"#,
    ];
    Space { states: car::states(&fields), ..trips(json!([[]]), &[writes.map(Act::parse).into()]) }
}
