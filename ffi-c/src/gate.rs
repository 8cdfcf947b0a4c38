//! A gate's memory, from its start to its snapshots.

use core::ffi::c_void;
use core::slice;

use groundgate_core::{Call, Gate, Pack};

use crate::pack::{groundgate_pack, loaded};
use crate::pointers::{Region, Seal};
use crate::results::*;

const KIND: [u8; 4] = *b"gate";

/// The state of one conversation.
pub struct groundgate_gate;

/// The start of a gate's memory. Room for a batch follows, then the core's state and scratch.
#[repr(C)]
pub(crate) struct Started {
    seal: Seal,
    /// The gate's memory is laid out for the pack that was here, with this checksum, when it started.
    pack: *const groundgate_pack,
    checksum: u32,
    pub(crate) memory: Region,
    pub(crate) gate: Gate<'static>,
    /// Here and not on the stack. It has one call more than the limit, so that the core sees a batch that is over it.
    pub(crate) batch: &'static mut [Call<'static>],
}

const _: () = assert!(align_of::<Started>() <= crate::pack::GROUNDGATE_ALIGNMENT);

fn batch_length(pack: &Pack<'_>) -> usize {
    usize::from(pack.capacity().calls.get()) + 1
}

pub(crate) fn size(pack: &Pack<'_>) -> usize {
    size_of::<Started>() + batch_length(pack) * size_of::<Call<'_>>() + pack.state_bytes() + pack.scratch_bytes()
}

unsafe fn check(started: *const Started) -> Checked {
    unsafe {
        Seal::check(KIND, started)?;
        let is_same_pack = loaded((*started).pack)?.pack.checksum() == (*started).checksum;
        if is_same_pack { Ok(()) } else { Err(GROUNDGATE_ERROR_HANDLE) }
    }
}

pub(crate) unsafe fn started<'a>(gate: *const groundgate_gate) -> Checked<&'a Started> {
    let started = gate.cast::<Started>();
    unsafe { check(started).map(|()| &*started) }
}

pub(crate) unsafe fn started_mut<'a>(gate: *mut groundgate_gate) -> Checked<&'a mut Started> {
    let started = gate.cast::<Started>();
    unsafe { check(started).map(|()| &mut *started) }
}

/// The bytes of memory that each gate of a pack needs on this target, or 0 if `pack` is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn groundgate_gate_size(pack: *const groundgate_pack) -> usize {
    unsafe { loaded(pack) }.map_or(0, |loaded| size(&loaded.pack))
}

/// Starts a conversation in `memory`, which has to stay in place from then on. There is nothing to free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn groundgate_gate_start(
    memory: *mut c_void,
    size: usize,
    pack: *const groundgate_pack,
    gate: *mut *mut groundgate_gate,
) -> groundgate_result {
    run(|| unsafe {
        let (handle, loaded) = (memory.cast::<Started>(), loaded(pack)?);
        let needed = self::size(&loaded.pack);
        Region::of(handle, 1)?;
        if size < needed {
            return Err(GROUNDGATE_ERROR_TOO_SMALL);
        }
        let region = loaded.bytes.beside(memory.cast::<u8>(), needed)?;
        region.beside(loaded, 1).and(region.beside(gate, 1))?;

        let (calls, count) = (handle.add(1).cast::<Call<'_>>(), batch_length(&loaded.pack));
        (0..count).for_each(|index| calls.add(index).write(Call { name: "", arguments: "" }));
        let (state, state_bytes, scratch_bytes) =
            (calls.add(count).cast::<u8>(), loaded.pack.state_bytes(), loaded.pack.scratch_bytes());
        // Memory from C may never have been written, and then it is no `u8`s yet.
        state.write_bytes(0, state_bytes + scratch_bytes);
        let scratch = slice::from_raw_parts_mut(state.add(state_bytes), scratch_bytes);
        let core = Gate::new(&loaded.pack, slice::from_raw_parts_mut(state, state_bytes), scratch).map_err(of_error)?;
        let batch = slice::from_raw_parts_mut(calls, count);
        let (seal, checksum) = (Seal::new(KIND, handle), loaded.pack.checksum());
        handle.write(Started { seal, pack, checksum, memory: region, gate: core, batch });
        region.put(gate, handle.cast())
    })
}

/// Writes what has to outlast a restart: debts, this turn's writes, and missing capabilities.
///
/// `needed` may be null. It gets the snapshot's length, also with `GROUNDGATE_ERROR_TOO_SMALL`. All of `buffer` is
/// overwritten in either case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn groundgate_gate_snapshot(
    gate: *const groundgate_gate,
    buffer: *mut u8,
    size: usize,
    needed: *mut usize,
) -> groundgate_result {
    run(|| unsafe {
        let Started { gate, memory, .. } = started(gate)?;
        memory.fill(buffer, size, needed, 0, |bytes| Ok(gate.snapshot(bytes))).map(drop)
    })
}

/// Replaces the conversation with that of a snapshot under the same pack. With an error nothing changes.
///
/// The gate then owes what it owed, and the writes that were in flight have unknown outcomes. It knows no fact and no
/// reading.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn groundgate_gate_restore(
    gate: *mut groundgate_gate,
    snapshot: *const u8,
    length: usize,
) -> groundgate_result {
    run(|| unsafe {
        let Started { gate, memory, .. } = started_mut(gate)?;
        gate.restore(memory.input(snapshot, length)?).map_err(of_error)
    })
}

/// Whether nothing is owed, no call is in flight and no write is held for its unknown outcome, so that none of these is
/// lost by starting over with another pack. False if `gate` is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn groundgate_gate_is_settled(gate: *const groundgate_gate) -> bool {
    unsafe { started(gate) }.is_ok_and(|started| started.gate.is_settled())
}
