//! A pack together with its bytes.

use groundgate_core::{Pack, PackError};

self_cell::self_cell! {
    struct Cell {
        owner: Vec<u8>,
        #[covariant]
        dependent: Pack,
    }
}

/// A loaded pack that owns its bytes.
pub struct OwnedPack(Cell);

impl OwnedPack {
    /// Checks the bytes of a pack file.
    pub fn load(bytes: Vec<u8>) -> Result<Self, PackError> {
        Cell::try_new(bytes, |bytes| Pack::load(bytes)).map(Self)
    }

    /// For starting gates.
    pub fn pack(&self) -> &Pack<'_> {
        self.0.borrow_dependent()
    }

    /// The pack file.
    pub fn bytes(&self) -> &[u8] {
        self.0.borrow_owner()
    }
}

impl std::fmt::Debug for OwnedPack {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "pack `{}` ({:08x})", self.pack().name(), self.pack().checksum())
    }
}
