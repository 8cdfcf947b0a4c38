//! The tools that an unheard-of name may have meant.

use crate::memory::{Writer, clip};
use crate::pack::Pack;
use crate::state::State;

/// The pairs of neighbouring letters and digits in a name, hashed into a set.
fn pairs(name: &[u8]) -> [u32; 8] {
    let (mut set, mut last) = ([0; 8], 0);
    for byte in clip(name, 128).iter().filter(|byte| !byte.is_ascii_punctuation()).map(u8::to_ascii_lowercase) {
        let pair = usize::from(last) * 27 + usize::from(byte);
        if let Some(word) = set.get_mut(pair / 32 % 8) {
            *word |= 1 << (pair % 32);
        }
        last = byte;
    }
    set
}

/// Writes up to three names that are there now and share at least half of their pairs with `name`, best first.
pub(super) fn write_names(pack: &Pack<'_>, state: &State<'_>, name: &[u8], out: &mut Writer<'_>) {
    let wanted = pairs(name);
    let mut best: [(u32, &[u8]); 3] = [(49, &[]); 3];
    for tool in pack.tables.tools.iter().filter(|tool| !state.is_missing(tool, 0)) {
        let name = pack.text(tool.name);
        let (shared, all) = wanted.iter().zip(pairs(name)).fold((0, 0), |(shared, all), (one, other)| {
            (shared + (one & other).count_ones(), all + one.count_ones() + other.count_ones())
        });
        let mut candidate = ((200 * shared).checked_div(all).unwrap_or(0), name);
        for place in &mut best {
            if candidate.0 > place.0 {
                core::mem::swap(place, &mut candidate);
            }
        }
    }
    for (index, (_, name)) in best.iter().filter(|(_, name)| !name.is_empty()).enumerate() {
        out.bytes(if index == 0 { b"" } else { b", " });
        out.bytes(name);
    }
}
