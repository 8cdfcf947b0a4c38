//! Packs.

use core::ffi::{c_char, c_void};

use groundgate_core::{Pack, PackError, format};

use crate::pointers::{Region, Seal};
use crate::results::*;

/// The alignment that the memory of a pack or a gate needs, on any target.
pub const GROUNDGATE_ALIGNMENT: usize = 8;

/// Bytes that are enough for the memory of a pack, on any target.
pub const GROUNDGATE_PACK_SIZE: usize = 512;

/// The format version of the packs that this library reads.
pub const GROUNDGATE_PACK_FORMAT: u32 = 1;

const KIND: [u8; 4] = *b"pack";

const _: () = assert!(size_of::<Loaded>() <= GROUNDGATE_PACK_SIZE && align_of::<Loaded>() <= GROUNDGATE_ALIGNMENT);
const _: () = assert!(GROUNDGATE_PACK_FORMAT == format::VERSION);

/// A compiled policy and tool list, checked and ready for gates.
pub struct groundgate_pack;

#[repr(C)]
pub(crate) struct Loaded {
    seal: Seal,
    pub(crate) pack: Pack<'static>,
    pub(crate) bytes: Region,
}

pub(crate) unsafe fn loaded(pack: *const groundgate_pack) -> Checked<&'static Loaded> {
    let loaded = pack.cast::<Loaded>();
    unsafe { Seal::check(KIND, loaded).map(|()| &*loaded) }
}

/// What a pack says about itself. The texts lie in the pack's bytes and have no NUL.
#[repr(C)]
#[derive(Default)]
pub struct groundgate_pack_info {
    /// The format version of the pack file.
    pub format_version: u32,
    /// Tells this pack from others. It is no signature.
    pub checksum: u32,
    /// The policy's name.
    pub name: *const c_char,
    /// In bytes.
    pub name_length: usize,
    /// The version that the policy states for itself.
    pub policy_version: *const c_char,
    /// In bytes.
    pub policy_version_length: usize,
    /// Bytes of memory that each gate needs.
    pub gate_size: usize,
    /// The most calls in a batch.
    pub max_calls: usize,
    /// The most bytes in one call's arguments.
    pub max_argument_bytes: usize,
    /// The most bytes in one result.
    pub max_result_bytes: usize,
    /// The most bytes in one reply.
    pub max_reply_bytes: usize,
}

/// The bytes of memory that `groundgate_pack_load` needs on this target.
#[unsafe(no_mangle)]
pub extern "C" fn groundgate_pack_size() -> usize {
    size_of::<Loaded>()
}

/// The alignment that the memory of a pack or a gate needs on this target.
#[unsafe(no_mangle)]
pub extern "C" fn groundgate_alignment() -> usize {
    align_of::<Loaded>().max(align_of::<crate::gate::Started>())
}

/// Checks a pack's bytes and says what it is and needs, without setting anything up.
///
/// With `GROUNDGATE_ERROR_PACK_VERSION`, `format_version` is written and the rest is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn groundgate_pack_inspect(
    bytes: *const u8,
    length: usize,
    info: *mut groundgate_pack_info,
) -> groundgate_result {
    run(|| unsafe {
        let region = Region::of(bytes, length)?;
        let pack = match Pack::load(Region::default().input(bytes, length)?) {
            Err(PackError::Version(format_version)) => {
                region.put(info, groundgate_pack_info { format_version, ..Default::default() })?;
                return Err(GROUNDGATE_ERROR_PACK_VERSION);
            }
            other => other.map_err(of_pack_error)?,
        };
        let (name, version, capacity) = (pack.name(), pack.policy_version(), pack.capacity());
        let found = groundgate_pack_info {
            format_version: format::VERSION,
            checksum: pack.checksum(),
            name: name.as_ptr().cast(),
            name_length: name.len(),
            policy_version: version.as_ptr().cast(),
            policy_version_length: version.len(),
            gate_size: crate::gate::size(&pack),
            max_calls: capacity.calls.get().into(),
            max_argument_bytes: capacity.argument_bytes.get() as usize,
            max_result_bytes: capacity.result_bytes.get() as usize,
            max_reply_bytes: capacity.reply_bytes.get() as usize,
        };
        region.put(info, found)
    })
}

/// Checks a pack's bytes and sets the pack up in `memory`.
///
/// The bytes need no alignment and may lie in flash. They and `memory` have to stay in place and unchanged for as long
/// as any gate uses the pack. There is nothing to free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn groundgate_pack_load(
    memory: *mut c_void,
    size: usize,
    bytes: *const u8,
    length: usize,
    pack: *mut *const groundgate_pack,
) -> groundgate_result {
    run(|| unsafe {
        let (handle, region) = (memory.cast::<Loaded>(), Region::of(memory.cast::<u8>(), size)?);
        Region::of(handle, 1)?;
        if size < size_of::<Loaded>() {
            return Err(GROUNDGATE_ERROR_TOO_SMALL);
        }
        let source = region.beside(bytes, length)?;
        region.beside(pack, 1).and(source.beside(pack, 1))?;
        let loaded = Pack::load(region.input(bytes, length)?).map_err(of_pack_error)?;
        handle.write(Loaded { seal: Seal::new(KIND, handle), pack: loaded, bytes: source });
        region.put(pack, handle.cast_const().cast())
    })
}
