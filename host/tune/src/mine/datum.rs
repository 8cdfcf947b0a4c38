//! A value as the miner sees it. The miner only guesses what a condition would give; the gate's replay decides.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Datum {
    /// A rule that turns on it sends the agent to read.
    Unread,
    /// A rule that turns on it stops the agent.
    Absent,
    Bool(bool),
    Number(f64),
    Text(Arc<str>),
    List(Arc<[Datum]>),
    Record(Arc<BTreeMap<String, Datum>>),
}

impl Datum {
    pub(super) fn parse(json: &str) -> Self {
        serde_json::from_str(json).map_or(Self::Absent, |value| Self::of(&value))
    }

    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Absent,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => number.as_f64().map_or(Self::Absent, Self::Number),
            Value::String(text) => Self::Text(text.as_str().into()),
            Value::Array(items) => Self::List(items.iter().map(Self::of).collect()),
            Value::Object(members) => {
                Self::Record(Arc::new(members.iter().map(|(key, value)| (key.clone(), Self::of(value))).collect()))
            }
        }
    }

    /// The gate's sums are exact, so 0.1 + 0.2 has to be 0.3 here too.
    pub(super) fn rounded(number: f64) -> Self {
        Self::Number((number * 1e6).round() / 1e6)
    }

    pub(super) fn is_known(&self) -> bool {
        !matches!(self, Self::Unread | Self::Absent)
    }

    /// What `make` makes of known values. Anything made of an unread one is unread.
    pub(super) fn from(parts: &[&Self], make: impl FnOnce() -> Option<Self>) -> Self {
        match parts {
            _ if parts.iter().any(|part| matches!(part, Self::Unread)) => Self::Unread,
            _ if parts.iter().any(|part| matches!(part, Self::Absent)) => Self::Absent,
            _ => make().unwrap_or(Self::Absent),
        }
    }

    pub(super) fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(super) fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub(super) fn length(&self) -> Option<usize> {
        self.items().map(<[_]>::len)
    }

    pub(super) fn fields(&self) -> Option<&BTreeMap<String, Self>> {
        if let Self::Record(fields) = self { Some(fields) } else { None }
    }

    pub(super) fn field(&self, name: &str) -> Self {
        Self::from(&[self], || self.fields()?.get(name).cloned())
    }

    pub(super) fn item(&self, index: usize) -> Option<Self> {
        self.items()?.get(index).cloned()
    }

    pub(super) fn position_of(&self, wanted: &Self) -> Option<usize> {
        self.items()?.iter().position(|item| item == wanted)
    }

    pub(super) fn sum<'d>(parts: impl Iterator<Item = &'d Self>) -> Self {
        let parts = Vec::from_iter(parts);
        Self::from(&parts, || parts.iter().map(|part| part.number()).sum::<Option<f64>>().map(Self::rounded))
    }
}
