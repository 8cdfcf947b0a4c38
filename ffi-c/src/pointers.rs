//! All that can be checked about a pointer from C.

use core::ffi::c_char;
use core::slice;

use crate::results::*;

/// The length that the core has written, or else the length that it needs.
pub(crate) type Written = Result<usize, usize>;

/// Addresses that are in use, and that no other argument may touch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    start: usize,
    end: usize,
}

impl Region {
    /// Checks that `count` values can lie at `pointer`.
    pub(crate) fn of<T>(pointer: *const T, count: usize) -> Checked<Self> {
        let bytes = count.checked_mul(size_of::<T>()).filter(|bytes| isize::try_from(*bytes).is_ok());
        match bytes.and_then(|bytes| pointer.addr().checked_add(bytes)) {
            _ if pointer.is_null() => Err(GROUNDGATE_ERROR_NULL),
            _ if !pointer.is_aligned() => Err(GROUNDGATE_ERROR_MISALIGNED),
            Some(end) => Ok(Self { start: pointer.addr(), end }),
            None => Err(GROUNDGATE_ERROR_RANGE),
        }
    }

    /// Checks that `count` values can lie at `pointer`, outside this region.
    pub(crate) fn beside<T>(self, pointer: *const T, count: usize) -> Checked<Self> {
        let other = Self::of(pointer, count)?;
        if other.start < self.end && self.start < other.end { Err(GROUNDGATE_ERROR_OVERLAP) } else { Ok(other) }
    }

    pub(crate) unsafe fn input<'a, T>(self, pointer: *const T, count: usize) -> Checked<&'a [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        self.beside(pointer, count).map(|_| unsafe { slice::from_raw_parts(pointer, count) })
    }

    pub(crate) unsafe fn text<'a>(self, pointer: *const c_char, length: usize) -> Checked<&'a str> {
        str::from_utf8(unsafe { self.input(pointer.cast(), length) }?).map_err(|_| GROUNDGATE_ERROR_UTF8)
    }

    pub(crate) unsafe fn put<T>(self, pointer: *mut T, value: T) -> Checked {
        self.beside(pointer, 1).map(|_| unsafe { pointer.write(value) })
    }

    /// Lets `write` fill a buffer, and reports the size that it needs, with `extra` bytes on top.
    pub(crate) unsafe fn fill(
        self,
        buffer: *mut u8,
        size: usize,
        needed: *mut usize,
        extra: usize,
        write: impl FnOnce(&mut [u8]) -> Checked<Written>,
    ) -> Checked<usize> {
        let region = if size == 0 { Self::default() } else { self.beside(buffer, size)? };
        if !needed.is_null() {
            self.beside(needed, 1).and(region.beside(needed, 1))?;
        }
        let bytes: &mut [u8] = match size {
            0 => &mut [],
            // Memory from C may never have been written, and then it is no `u8`s yet.
            _ => unsafe {
                buffer.write_bytes(0, size);
                slice::from_raw_parts_mut(buffer, size)
            },
        };
        let (Ok(length) | Err(length)) = write(bytes)?;
        if !needed.is_null() {
            unsafe { needed.write(length + extra) };
        }
        if length + extra <= size { Ok(length) } else { Err(GROUNDGATE_ERROR_TOO_SMALL) }
    }

    /// Ends the text in a buffer after `length` bytes. Without a length it is emptied, since the start of an earlier or
    /// unfinished verdict could pass for a whole one.
    pub(crate) unsafe fn terminate(self, buffer: *mut c_char, size: usize, length: Checked<usize>) -> Checked {
        if size > 0 && self.beside(buffer, size).is_ok() {
            unsafe { buffer.add(length.unwrap_or(0)).write(0) };
        }
        length.map(drop)
    }
}

/// Tells memory that was set up at this very address from zeroes, junk and copies.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Seal {
    kind: u32,
    address: usize,
}

impl Seal {
    pub(crate) fn new<T>(kind: [u8; 4], handle: *const T) -> Self {
        Self { kind: u32::from_le_bytes(kind), address: handle.addr() }
    }

    /// A handle starts with its seal.
    pub(crate) unsafe fn check<T>(kind: [u8; 4], handle: *const T) -> Checked {
        Region::of(handle, 1)?;
        if unsafe { handle.cast::<Self>().read() } == Self::new(kind, handle) {
            Ok(())
        } else {
            Err(GROUNDGATE_ERROR_HANDLE)
        }
    }
}
