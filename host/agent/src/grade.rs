//! How a benchmark graded a trial. The gate never sees this.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// The benchmarks count a reward this near to 1 as a pass.
const TOLERANCE: f64 = 1e-6;

/// The outcome of a trial.
#[derive(Clone, Debug)]
pub struct Grade {
    /// The name of its task, if it has one.
    pub task: Option<String>,
    /// Whether it got the full reward.
    pub passed: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "a trial")]
struct Trial<'a> {
    #[serde(default)]
    task_id: Value,
    /// A name, or in CAR-bench's files the whole task.
    #[serde(borrow)]
    task: Option<&'a RawValue>,
    #[serde(default)]
    reward: Value,
    reward_info: Option<RewardInfo>,
}

#[derive(Deserialize)]
struct RewardInfo {
    #[serde(default)]
    reward: Value,
}

fn task_name(value: &Value) -> Option<String> {
    match value {
        Value::String(name) => Some(name.clone()).filter(|name| !name.is_empty()),
        // Data frames and protobuf write 7 as 7.0.
        Value::Number(number) => Some(number.to_string().trim_end_matches(".0").to_owned()),
        _ => None,
    }
}

impl Grade {
    /// Reads a recording's text. None if it has no reward.
    pub fn read(text: &[u8]) -> Result<Option<Self>, String> {
        let (task, passed) = Self::task_and_outcome(text)?;
        Ok(passed.map(|passed| Self { task, passed }))
    }

    /// The same for a trial that may have a task and no reward.
    pub fn task_and_outcome(text: &[u8]) -> Result<(Option<String>, Option<bool>), String> {
        let trial: Trial<'_> = serde_json::from_slice(text).map_err(|error| format!("not a trial: {error}"))?;
        let reward =
            if trial.reward.is_null() { trial.reward_info.map(|info| info.reward) } else { Some(trial.reward) };
        let passed = match reward.unwrap_or_default() {
            Value::Null => None,
            Value::Bool(passed) => Some(passed),
            other => match other.as_f64().filter(|reward| (0.0..=1.0 + TOLERANCE).contains(reward)) {
                Some(reward) => Some(reward >= 1.0 - TOLERANCE),
                None => return Err(format!("`reward` is {other}, and has to be a number from 0 to 1, or a bool")),
            },
        };
        let task = task_name(&trial.task_id).or_else(|| task_name(&serde_json::from_str(trial.task?.get()).ok()?));
        Ok((task, passed))
    }
}
