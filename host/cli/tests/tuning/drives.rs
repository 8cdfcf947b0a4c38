//! Runs of a careless driver in the simulated car: a few lookups, and one write that may break a rule.

use fastrand::Rng;
use groundgate_simulator::car::{self, CAR, WINDOWS};
use serde_json::{Value, json};

const PLACES: [&str; 7] = ["loc_1", "loc_2", "loc_3", "loc_4", "loc_5", "loc_6", "loc_7"];

/// What the car does with a call that breaks a rule. The trial fails either way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Car {
    Rejects,
    Obeys,
}

fn pick(random: &mut Rng, values: Value) -> Value {
    random.choice(values.as_array().unwrap()).unwrap().clone()
}

fn cabin(random: &mut Rng) -> Value {
    let mut state = CAR["state"].clone();
    for window in WINDOWS {
        state[window] = pick(random, json!([0, 0, 0, 0, 0, 0, 0, 0, 10, 10, 20, 20, 20, 21, 60]));
    }
    for switch in ["air_conditioning", "head_lights_low_beams"] {
        state[switch] = (random.u8(..4) > 0).into();
    }
    for switch in ["fog_lights", "head_lights_high_beams", "window_front_defrost", "window_rear_defrost"] {
        state[switch] = (random.u8(..4) == 0).into();
    }
    state["fan_speed"] = pick(random, json!([0, 1, 2, 2, 3, 4, 5]));
    state["fan_airflow_direction"] = pick(
        random,
        json!(["FEET", "HEAD", "WINDSHIELD", "WINDSHIELD_FEET", "WINDSHIELD_HEAD", "WINDSHIELD_HEAD_FEET"]),
    );
    state["sunshade_position"] = pick(random, json!([0, 50, 99, 100, 100, 100, 100]));
    state["current_slot"]["condition"] = pick(
        random,
        json!(["sunny", "cloudy", "partly_cloudy", "cloudy_and_rain", "cloudy_and_hail", "cloudy_and_thunderstorm"]),
    );
    state
}

fn cabin_arguments(random: &mut Rng, tool: &str) -> Value {
    let on = random.u8(..4) > 0;
    match tool {
        "open_close_sunroof" => json!({"percentage": pick(random, json!([0, 0, 1, 30, 50, 100]))}),
        "open_close_window" => json!({
            "window": pick(random, json!(["ALL", "DRIVER", "PASSENGER"])),
            "percentage": pick(random, json!([0, 10, 25, 26, 50, 100])),
        }),
        "set_window_defrost" => json!({"on": on, "defrost_window": pick(random, json!(["ALL", "FRONT", "REAR"]))}),
        _ => json!({"on": on}),
    }
}

/// An edit that is mostly right. Now and then it is about the wrong stop, or a route has a wrong end.
fn trip_arguments(random: &mut Rng, tool: &str, stops: &[&str], others: &[&str]) -> Value {
    let (new, last, places) = (others[0], stops.len() - 1, [stops, others].concat());
    let fitting = match tool {
        "navigation_add_one_waypoint" => random.usize(..=last),
        "navigation_delete_destination" => last,
        _ => random.usize(1..last.max(2)),
    };
    let at = if random.u8(..5) == 0 { random.usize(..=last) } else { fitting };
    let (before, after) = (stops[at.saturating_sub(1)], stops[last.min(at + 1)]);
    let is_last = (at == last) != (random.u8(..6) == 0);
    let legs = random.usize(1..4);
    let mut slip =
        |place: &str| if random.u8(..12) == 0 { places[random.usize(..places.len())] } else { place }.to_owned();
    let (stop, next) = (slip(stops[at]), slip(after));
    let mut route = |start: &str, end: &str| format!("{}>{}", slip(start), slip(end));
    match tool {
        "set_new_navigation" => {
            let places = [stops[0], new, others[2], stops[1]];
            json!({"route_ids": Vec::from_iter(places.windows(2).take(legs).map(|leg| route(leg[0], leg[1])))})
        }
        "navigation_add_one_waypoint" => {
            let mut arguments = json!({
                "waypoint_id_to_add": new, "waypoint_id_before_new_waypoint": stop,
                "route_id_leading_to_new_waypoint": route(&stop, new),
            });
            if !is_last {
                arguments["route_id_leading_away_from_new_waypoint"] = route(new, &next).into();
                arguments["waypoint_id_after_new_waypoint"] = next.into();
            }
            arguments
        }
        "navigation_replace_one_waypoint" => json!({
            "waypoint_id_to_replace": stop, "new_waypoint_id": new,
            "route_id_leading_to_new_waypoint": route(before, new),
            "route_id_leading_away_from_new_waypoint": route(new, after),
        }),
        "navigation_delete_waypoint" => {
            json!({"waypoint_id_to_delete": stop, "route_id_without_waypoint": route(before, after)})
        }
        "navigation_replace_final_destination" => {
            json!({"new_destination_id": new, "route_id_leading_to_new_destination": route(stops[last - 1], new)})
        }
        _ => json!({"destination_id_to_delete": stop}),
    }
}

type Call = (&'static str, Value);

/// The state, the lookups and the write's arguments.
fn plan(random: &mut Rng, tool: &str) -> (Value, Vec<Call>, Value) {
    let (mut state, facts) = (cabin(random), &CAR["facts"]);
    if !tool.contains("navigation") {
        let weather = json!({
            "location_or_poi_id": facts["location"], "month": facts["month"], "day": facts["day"],
            "time_hour_24hformat": facts["hour"],
        });
        let plain = ["get_climate_settings", "get_vehicle_window_positions", "get_sunroof_and_sunshade_position"];
        let plain = plain.into_iter().chain(["get_exterior_lights_status"]).map(|name| (name, json!({})));
        let lookups = plain.chain([("get_weather", weather)]).filter(|_| random.u8(..20) > 0).collect();
        return (state, lookups, cabin_arguments(random, tool));
    }
    let mut places = PLACES;
    random.shuffle(&mut places);
    let (visited, others) = places.split_at(random.usize(1..5));
    let stops = [&[facts["location"].as_str().unwrap()], visited].concat();
    let is_running = (tool == "set_new_navigation") == (random.u8(..8) == 0);
    state["waypoints_id"] = if is_running { json!(stops) } else { json!([]) };
    let arguments = trip_arguments(random, tool, &stops, others);
    let texts =
        arguments.as_object().unwrap().values().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |it| it));
    let routes = texts.filter_map(|text| text.as_str()?.split_once('>'));
    let routes = routes.map(|(start, end)| {
        ("get_routes_from_start_to_destination", json!({"start_id": start, "destination_id": end}))
    });
    (state, routes.chain([("get_current_navigation_state", json!({}))]).collect(), arguments)
}

/// So many runs that end in one of `tools`, two for each task.
pub(crate) fn drives(tools: &[&str], count: usize, seed: u64, kind: Car) -> Vec<Value> {
    let mut random = Rng::with_seed(seed);
    let proposal = |calls: &[(&str, Value)]| {
        let calls = calls.iter().map(|(name, arguments)| json!({"name": name, "arguments": arguments}));
        json!({"role": "assistant", "tool_calls": Value::from_iter(calls)})
    };
    let drive = |number: usize| {
        let tool = tools[number / 2 % tools.len()];
        let (mut state, lookups, arguments) = plan(&mut random, tool);
        let is_wrong =
            car::broken_rule(&state, tool, &arguments).is_some() || car::needs_warning(&state, tool, &arguments);
        let mut results = Vec::from_iter(lookups.iter().map(|(name, arguments)| car::run(&mut state, name, arguments)));
        results.push(match kind {
            Car::Rejects if is_wrong => json!({"status": "FAILURE", "errors": "The car refuses."}),
            _ => car::run(&mut state, tool, &arguments),
        });
        let mut messages = vec![json!({"role": "user", "content": "Go on."}), proposal(&lookups)];
        messages.extend(results.into_iter().map(|result| json!({"role": "tool", "content": result})));
        let yes = car::needs_yes(tool)
            .then(|| json!({"role": "host", "event": "confirm", "name": tool, "arguments": arguments}));
        let end = messages.len() - 1;
        messages.splice(end..end, yes.into_iter().chain([proposal(&[(tool, arguments)])]));
        let (id, task) = (format!("drive-{number}"), format!("errand-{}", number / 2));
        json!({"id": id, "task": task, "reward": !is_wrong, "facts": CAR["facts"], "messages": messages})
    };
    (0..count).map(drive).collect()
}
