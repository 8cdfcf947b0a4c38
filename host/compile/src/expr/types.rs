//! The types of conditions and of state.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Only known when the condition runs, as for anything in a result.
    Any,
    Null,
    Bool,
    Number,
    /// With its possible values, if a schema lists them.
    String(Option<Rc<[String]>>),
    Timestamp,
    Duration,
    List(Rc<Type>),
    /// An object with any keys.
    Map(Rc<Type>),
    Record(Rc<[(String, Type)]>),
}

impl Type {
    pub(crate) const STRING: Self = Self::String(None);

    pub(crate) fn list(item: Self) -> Self {
        Self::List(item.into())
    }

    /// Whether a value of this type can stand where one of `wanted` is needed.
    pub(crate) fn fits(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Any, Self::Timestamp | Self::Duration) | (Self::Timestamp | Self::Duration, Self::Any) => false,
            (Self::Any, _) | (_, Self::Any) | (Self::String(_), Self::String(_)) | (Self::Map(_), Self::Record(_)) => {
                true
            }
            (Self::List(one), Self::List(other)) | (Self::Map(one), Self::Map(other)) => one.fits(other),
            (Self::Record(fields), Self::Map(value)) => fields.iter().all(|(_, field)| field.fits(value)),
            (Self::Record(fields), Self::Record(_)) => {
                let shared: Vec<_> =
                    fields.iter().filter_map(|(name, field)| Some((field, wanted.field(name)?))).collect();
                shared.iter().all(|(field, wanted)| field.fits(wanted)) && (fields.is_empty() || !shared.is_empty())
            }
            _ => self == wanted,
        }
    }

    /// The type of something that is one or the other.
    pub(crate) fn either(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Self::String(_), Self::String(_)) => Some(Self::STRING),
            (Self::Null, known) | (known, Self::Null) => Some(known.clone()),
            (Self::List(one), Self::List(other)) => one.either(other).map(Self::list),
            _ => self.fits(other).then_some(Self::Any),
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(field, _)| field == name).map(|(_, field)| field)
    }

    /// Room for a value as JSON, taking a string to have up to 64 bytes and a collection up to 16 items.
    pub(crate) fn usual_bytes(&self) -> usize {
        match self {
            Self::Null | Self::Bool => 5,
            Self::Number | Self::Timestamp | Self::Duration => 24,
            Self::String(_) => 66,
            Self::Any => 256,
            Self::List(item) => 2 + 16 * (item.usual_bytes() + 1),
            Self::Map(value) => 2 + 16 * (Self::STRING.usual_bytes() + value.usual_bytes() + 2),
            Self::Record(fields) => {
                2 + fields.iter().map(|(name, field)| name.len() + 4 + field.usual_bytes()).sum::<usize>()
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => out.write_str("a JSON value"),
            Self::Null => out.write_str("null"),
            Self::Bool => out.write_str("a bool"),
            Self::Number => out.write_str("a number"),
            Self::String(_) => out.write_str("a string"),
            Self::Timestamp => out.write_str("a timestamp"),
            Self::Duration => out.write_str("a duration"),
            Self::List(item) => write!(out, "a list (each {item})"),
            Self::Map(value) => write!(out, "a map (each {value})"),
            Self::Record(fields) => {
                write!(
                    out,
                    "a record of {}",
                    fields.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}
