//! What the targets share: the recorded packs, the layout of an input, and what has to hold of every verdict.

#[path = "../../tapes/library.rs"]
pub mod library;
mod play;
#[path = "../../tapes/tape.rs"]
pub mod tape;

use std::sync::LazyLock;

use groundgate_core::format::checksum;
use groundgate_core::{Gate, Pack};
pub use play::{play, play_loosely, written};

/// Stands between the parts of an input. UTF-8 never has it.
pub const END_OF_PART: u8 = 0xfd;

/// The recorded packs, with their bytes.
pub static PACKS: LazyLock<Vec<(&[u8], Pack<'_>)>> = LazyLock::new(|| {
    let bytes = library::shelves().into_iter().map(|shelf| &*shelf.pack.leak());
    bytes.map(|bytes| (bytes, Pack::load(bytes).unwrap())).collect()
});

/// Most inputs start with two bytes that choose a pack.
pub fn choose_pack(input: &[u8]) -> Option<(&'static [u8], &'static Pack<'static>, &[u8])> {
    let (index, rest) = input.split_first_chunk()?;
    let (bytes, pack) = &PACKS[usize::from(u16::from_le_bytes(*index)) % PACKS.len()];
    Some((bytes, pack, rest))
}

/// A part of any bytes, after a byte with its length, and the rest.
pub fn split_counted(input: &[u8]) -> (&[u8], &[u8]) {
    let (length, rest) = input.split_first().unwrap_or((&0, &[]));
    rest.split_at(rest.len().min(usize::from(*length)))
}

pub fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    [bytes, &checksum(bytes).to_le_bytes()].concat()
}

pub struct Memory {
    pub state: Vec<u8>,
    pub scratch: Vec<u8>,
}

impl Memory {
    /// Not zeroed, since a gate must not count on that.
    pub fn new(pack: &Pack<'_>) -> Self {
        Self { state: vec![0xa5; pack.state_bytes()], scratch: vec![0xa5; pack.scratch_bytes()] }
    }

    pub fn gate<'a>(&'a mut self, pack: &'a Pack<'a>) -> Gate<'a> {
        Gate::new(pack, &mut self.state, &mut self.scratch).unwrap()
    }
}
