//! The native part of the Node package. It takes and gives JSON text, and the TypeScript in `lib` converts.

pub mod dialogue;
pub mod gate;
pub mod policy;
pub mod verdict;

use groundgate_agent::{Error, ErrorKind};

/// The `code` of the error names the class that the package throws.
fn throw(error: Error) -> napi::Error<&'static str> {
    let class = match error.kind() {
        ErrorKind::Policy => "PolicyError",
        ErrorKind::Input => "InputError",
        ErrorKind::Event => "EventError",
    };
    napi::Error::new(class, groundgate_agent::plain(&error))
}
