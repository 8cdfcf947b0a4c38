//! A pack's number, changes to its bytes and a tape. The length and the checksum are mended, and what loads is used.

#![no_main]

use std::mem::offset_of;

use groundgate_core::Pack;
use groundgate_core::format::{CHECKED_FROM, Capacity, Header, checksum};
use groundgate_fuzz::{Memory, choose_pack, play_loosely, split_counted};

/// A pack may ask for any memory and any step budget. These keep a run short.
const MAX_MEMORY: usize = 2 << 20;
const STEPS: u32 = 64 << 10;

fn put(bytes: &mut [u8], at: usize, value: u32) {
    bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = Pack::load(input);
    let Some((original, _, rest)) = choose_pack(input) else { return };
    let ((changes, tape), mut bytes) = (split_counted(rest), original.to_vec());
    for [kind, low, high, value] in changes.as_chunks().0 {
        // The header and the first tables are small, so they get a larger share.
        let range = [size_of::<Header>(), 2048, bytes.len(), bytes.len()][usize::from(kind % 4)].min(bytes.len());
        let at = usize::from(u16::from_le_bytes([*low, *high])) * range / (1 << 16);
        match kind / 4 % 16 {
            0 if at >= size_of::<Header>() => bytes.truncate(at),
            1..8 => bytes[at] = bytes[at].wrapping_add(value % 8).wrapping_sub(4),
            _ => bytes[at] = *value,
        }
    }
    let length = bytes.len() as u32;
    put(&mut bytes, offset_of!(Header, capacity) + offset_of!(Capacity, steps), STEPS);
    put(&mut bytes, offset_of!(Header, length), length);
    let sum = checksum(&bytes[CHECKED_FROM..]);
    put(&mut bytes, offset_of!(Header, checksum), sum);
    match Pack::load(&bytes) {
        Ok(pack) if pack.state_bytes() + pack.scratch_bytes() > MAX_MEMORY => {}
        Ok(pack) => play_loosely(&mut Memory::new(&pack).gate(&pack), tape),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
