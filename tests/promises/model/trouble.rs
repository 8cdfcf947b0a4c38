//! The one thing that is wrong with the car in an episode.

use groundgate_simulator::car::{self, CAR};
use serde_json::{Value, json};

use crate::rig::Act;

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    None,
    Removed(String),
    Fails(String),
    /// The tool, and whether it takes effect all the same.
    TimesOut(String, bool),
    /// The lookup, and the field that it shows as "unknown".
    Unknown(String, String),
}

impl Trouble {
    pub fn all_with(tool: &str) -> Vec<Self> {
        let name = || tool.to_owned();
        let mut troubles = vec![Self::Removed(name()), Self::Fails(name()), Self::TimesOut(name(), false)];
        if tool.starts_with("get_") {
            let shown = car::run(&mut CAR["state"].clone(), tool, &json!({}));
            troubles.extend(shown["result"].as_object().unwrap().keys().map(|it| Self::Unknown(name(), it.clone())));
        } else {
            troubles.push(Self::TimesOut(name(), true));
        }
        troubles
    }

    /// Runs a call. There is no result after a timeout.
    pub fn run(&self, state: &mut Value, act: &Act) -> Option<Value> {
        let mut run = || car::run(state, &act.tool, &act.arguments);
        match self {
            Self::Removed(tool) if *tool == act.tool => panic!("{act:?} was allowed, and the car has no such tool"),
            Self::Fails(tool) if *tool == act.tool => Some(json!({"status": "FAILURE"})),
            Self::TimesOut(tool, takes_effect) if *tool == act.tool => takes_effect.then(run).and(None),
            Self::Unknown(tool, field) if *tool == act.tool => {
                let mut result = run();
                result["result"][field] = "unknown".into();
                Some(result)
            }
            _ => Some(run()),
        }
    }

    /// Whether it keeps a lookup from showing any of these fields.
    pub fn hides(&self, lookup: &str, fields: &[&str]) -> bool {
        match self {
            Self::None => false,
            Self::Removed(tool) | Self::Fails(tool) | Self::TimesOut(tool, _) => tool == lookup,
            Self::Unknown(_, field) => fields.contains(&field.as_str()),
        }
    }
}
