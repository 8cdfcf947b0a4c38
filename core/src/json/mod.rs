//! A JSON reader that works on the text where it lies (RFC 8259).
//!
//! [`validate`] checks text once; a `Json` is then a position in it.

mod compare;
mod number;
pub(crate) mod scan;
mod string;
mod value;

pub(crate) use compare::{equal, fingerprint};
pub use number::Number;
pub use scan::{MAX_DEPTH, Malformed, Problem, validate};
pub(crate) use string::Str;
pub(crate) use value::{Json, Kind};
