//! A policy, a gate and a verdict that own their memory, and take and give JSON text. Bindings wrap these.

mod clock;
mod gate;
mod outlook;
mod policy;
mod verdict;

pub use clock::now;
pub use gate::OwnedGate;
pub use policy::SharedPolicy;
pub use verdict::OwnedVerdict;

use crate::Error;

/// Saved policies and gates go from one process to another of the same version. They are not for keeping.
fn save(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_vec(&(env!("CARGO_PKG_VERSION"), value)).expect("plain data can be written")
}

fn open<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    let (_, rest) = postcard::take_from_bytes::<&str>(bytes)
        .ok()
        .filter(|(version, _)| *version == env!("CARGO_PKG_VERSION"))
        .unzip();
    let value = rest.and_then(|rest| postcard::from_bytes(rest).ok());
    value.ok_or_else(|| Error::Unreadable("this was not saved by this version of groundgate, or is damaged".to_owned()))
}
