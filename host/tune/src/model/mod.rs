//! The proposers that ask a model. What it answers is data, and is vetted and replayed like any other edit.

mod curator;
mod endpoint;
mod excerpt;
mod rules;

pub use curator::Curator;
pub use endpoint::Endpoint;
pub use rules::RuleWriter;

/// The most failing steps, or contrasts, in one prompt.
const MAX_SHOWN: usize = 5;
