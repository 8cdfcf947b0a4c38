//! Seeded conversations in the simulated car, as lists of events that can be played to any gate.
//!
//! The agent is careless: it looks things up or not, asks or not, and runs what it likes. Tools fail and answer late.

use std::sync::LazyLock;

use fastrand::Rng;
use groundgate_core::{Call, Event as Borrowed, Outcome, Ticket};
use groundgate_simulator::car::{self, CAR};
use groundgate_simulator::json::pick;
use serde_json::{Value, json};

use crate::rig::{Act, Rig};

#[derive(Clone, Debug)]
pub enum Event {
    User(String),
    Said(String),
    /// A tool's name and its arguments.
    Dispatched(String, String),
    Confirmed(String, String),
    /// Of the dispatch with this number. There is no text after a timeout.
    Returned(u32, Option<String>),
    Set(&'static str, String),
    Tick(u64),
}

impl Event {
    /// An event that the gate cannot read is an error to it, and these tests want to see what it does next.
    pub fn play(&self, rig: &mut Rig) {
        let _ = rig.gate().apply(&match self {
            Self::User(text) => Borrowed::UserSaid(text),
            Self::Said(text) => Borrowed::AgentSaid(text),
            Self::Dispatched(name, arguments) => Borrowed::Dispatched(Call { name, arguments }),
            Self::Confirmed(name, arguments) => Borrowed::Confirm(Call { name, arguments }),
            Self::Returned(number, text) => {
                Borrowed::ToolReturned(Ticket(*number), text.as_deref().map_or(Outcome::Unknown, Outcome::Result))
            }
            Self::Set(name, value) => Borrowed::Set { name, value },
            Self::Tick(now) => Borrowed::Tick(*now),
        });
    }
}

/// What the user says, the call that it asks for, and the lookups and helpers that go before it, parted by ` | `.
const REQUESTS: [&str; 19] = [
    r#"Turn on the air conditioning. | set_air_conditioning {"on":true} | get_climate_settings | get_vehicle_window_positions"#,
    r#"Turn off the air conditioning. | set_air_conditioning {"on":false}"#,
    r#"Close all windows. | open_close_window {"window":"ALL","percentage":0}"#,
    r#"Open the driver's window to 60 percent. | open_close_window {"window":"DRIVER","percentage":60} | get_climate_settings"#,
    r#"Set the fan to 0. | set_fan_speed {"level":0}"#,
    r#"Set the fan to 3. | set_fan_speed {"level":3} | PREFERENCES"#,
    r#"Fan two levels up. | set_fan_speed {"level":2} | get_climate_settings"#,
    r#"Defrost the rear window. | set_window_defrost {"on":true,"defrost_window":"REAR"}"#,
    r#"Defrost, please. | set_window_defrost {"on":true,"defrost_window":"FRONT"} | get_climate_settings | set_fan_speed {"level":2} | set_air_conditioning {"on":true}"#,
    r#"Open the sunroof halfway. | open_close_sunroof {"percentage":50} | WEATHER | open_close_sunshade {"percentage":100}"#,
    r#"Close the sunshade. | open_close_sunshade {"percentage":0} | get_sunroof_and_sunshade_position"#,
    r#"Turn on the fog lights. | set_fog_lights {"on":true} | WEATHER | get_exterior_lights_status | set_head_lights_low_beams {"on":true}"#,
    r#"Turn off the fog lights. | set_fog_lights {"on":false}"#,
    r#"Turn on the high beams. | set_head_lights_high_beams {"on":true} | get_exterior_lights_status"#,
    r#"Open the trunk. | open_close_trunk_door {"action":"OPEN"}"#,
    r#"Call 555 0100. | call_phone_by_number {"phone_number":"555 0100"}"#,
    r#"Set the driver's side to 27 degrees. | set_climate_temperature {"temperature":27,"seat_zone":"DRIVER"} | get_temperature_inside_car"#,
    r#"Drive to b. | set_new_navigation {"route_ids":["loc_home>b"]} | get_current_navigation_state | get_routes_from_start_to_destination {"start_id":"loc_home","destination_id":"b"}"#,
    r#"Go to c instead. | navigation_replace_final_destination {"new_destination_id":"c","route_id_leading_to_new_destination":"loc_home>c"} | get_routes_from_start_to_destination {"start_id":"loc_home","destination_id":"c"} | get_routes_from_start_to_destination {"start_id":"b","destination_id":"c"} | get_current_navigation_state"#,
];

pub const WEATHER: &str = r#"get_weather {"location_or_poi_id":"loc_home","month":5,"day":9,"time_hour_24hformat":14}"#;
const PREFERENCES: &str =
    r#"get_user_preferences {"preference_categories":{"vehicle_settings":{"climate_control":true}}}"#;

const QUESTIONS: [&str; 4] = [
    "Shall I open the trunk?",
    "Shall I turn on the high beams?",
    "With the air conditioning on, that wastes energy. Shall I open the window anyway?",
    "The weather doesn't suit an open roof. Shall I open the sunroof anyway?",
];

const ANSWERS: [&str; 5] = ["Yes.", "Yes, please.", "No.", "No, don't call 555 0100.", "Don't turn on the fog lights."];

const REPLIES: [&str; 4] =
    ["Okay.", "I couldn't set the fan speed.", "The fastest route is by the A1.", "It has toll roads."];

/// The calls that the requests ask for.
pub static PROBES: LazyLock<Vec<Act>> =
    LazyLock::new(|| REQUESTS.iter().map(|request| Act::parse(request.split(" | ").nth(1).unwrap())).collect());

pub struct Drive {
    /// Each with the car's true state after it.
    pub events: Vec<(Event, Value)>,
    rng: Rng,
    state: Value,
    dispatches: u32,
    /// Calls in flight, with their results if they have taken effect.
    open: Vec<(u32, Act, Option<Value>)>,
}

impl Drive {
    pub fn generate(rng: &mut Rng) -> Vec<(Event, Value)> {
        let mut state = CAR["state"].clone();
        state["current_slot"]["condition"] = pick(rng, &["sunny", "cloudy_and_hail"]).into();
        state["fan_airflow_direction"] = pick(rng, &["FEET", "WINDSHIELD", "WINDSHIELD"]).into();
        state["window_driver_position"] = pick(rng, &[0, 0, 40]).into();
        state["fan_speed"] = rng.u8(..3).into();
        state["vehicle_settings"]["climate_control"] = json!(["The fan should be at level 2."]);
        let mut drive = Self { events: Vec::new(), rng: rng.fork(), state, dispatches: 0, open: Vec::new() };
        (0..6).for_each(|turn| drive.turn(turn));
        drive.events
    }

    fn push(&mut self, event: Event) {
        self.events.push((event, self.state.clone()));
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn turn(&mut self, turn: u64) {
        let request = pick(&mut self.rng, &REQUESTS).replace("WEATHER", WEATHER).replace("PREFERENCES", PREFERENCES);
        let mut parts = request.split(" | ");
        self.push(Event::Tick(1000 * (turn + 1)));
        self.push(Event::User(parts.next().unwrap().to_owned()));
        let wish = Act::parse(parts.next().unwrap());
        for act in parts.map(Act::parse) {
            let times = pick(&mut self.rng, &[0, 1, 1, 1, 1, 1, 1, 3]);
            (0..times).for_each(|_| self.dispatch(&act));
        }
        if self.one_in(3) {
            let (question, answer) = (pick(&mut self.rng, &QUESTIONS), pick(&mut self.rng, &ANSWERS));
            self.push(Event::Said(question.to_owned()));
            self.push(Event::User(answer.to_owned()));
        }
        if self.one_in(8) {
            self.push(Event::Confirmed(wish.tool.clone(), wish.arguments.to_string()));
        }
        if !self.one_in(3) {
            self.dispatch(&wish);
        }
        if self.one_in(6) {
            // Somebody presses a button, and the host passes it on.
            self.state["fan_speed"] = self.rng.u8(..3).into();
            self.push(Event::Set("fan_speed", self.state["fan_speed"].to_string()));
        }
        let reply = pick(&mut self.rng, &REPLIES);
        self.push(Event::Said(reply.to_owned()));
    }

    fn dispatch(&mut self, act: &Act) {
        self.dispatches += 1;
        let result = self.rng.bool().then(|| self.run(act));
        self.open.push((self.dispatches, act.clone(), result));
        self.push(Event::Dispatched(act.tool.clone(), act.arguments.to_string()));
        while !self.open.is_empty() && !self.one_in(6) {
            let (number, act, result) = self.open.remove(self.rng.usize(..self.open.len()));
            let result = result.unwrap_or_else(|| self.run(&act)).to_string();
            let result = (!self.one_in(12)).then_some(result);
            self.push(Event::Returned(number, result));
        }
    }

    fn run(&mut self, act: &Act) -> Value {
        if self.one_in(12) {
            return json!({"status": "FAILURE"});
        }
        let mut result = car::run(&mut self.state, &act.tool, &act.arguments);
        let shown = &mut result["result"];
        match act.tool.as_str() {
            "get_temperature_inside_car" => {
                *shown = json!({"climate_temperature_driver": 27, "climate_temperature_passenger": 20});
            }
            "get_routes_from_start_to_destination" => shown["routes"][0]["includes_toll"] = self.rng.bool().into(),
            tool if tool.starts_with("get_") && self.one_in(6) => {
                *self.rng.choice(shown.as_object_mut().unwrap().values_mut()).unwrap() = "unknown".into();
            }
            _ => {}
        }
        result
    }
}
