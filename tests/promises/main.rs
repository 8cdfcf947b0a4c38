//! The promises of docs/promises.md, over enumerated and generated conversations.

mod drive;
mod model;
mod properties;
mod rig;
mod spelling;
mod text;
