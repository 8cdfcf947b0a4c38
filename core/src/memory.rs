//! Views of caller-owned bytes, and writing into them without a way to panic.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::format::Span;

/// Declares a fixed-width record that any bytes are a valid value of.
macro_rules! record {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident { $($fields:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable, zerocopy::KnownLayout)]
        #[derive(zerocopy::Unaligned)]
        #[repr(C)]
        $visibility struct $name { $($fields)* }
    };
}
pub(crate) use record;

/// Takes `count` records off the front of `memory`.
#[inline]
pub(crate) fn carve<'a, T>(memory: &mut &'a mut [u8], count: usize) -> Option<&'a mut [T]>
where
    T: FromBytes + IntoBytes + Immutable + KnownLayout,
{
    let (records, rest) = <[T]>::mut_from_prefix_with_elems(core::mem::take(memory), count).ok()?;
    *memory = rest;
    Some(records)
}

/// Copies as much of `from` as fits.
#[inline(never)]
pub(crate) fn copy(to: &mut [u8], from: &[u8]) {
    // Unlike `copy_from_slice`, this has no way to panic that a compiler might leave in.
    let _ = between(from, 0, from.len().min(to.len())).write_to_prefix(to);
}

/// Moves `bytes[start..end]` to the front.
#[inline(never)]
pub(crate) fn shift(bytes: &mut [u8], start: usize, end: usize) {
    if start <= end && end <= bytes.len() {
        bytes.copy_within(start..end, 0);
    }
}

/// `bytes[start..end]`, or nothing if that is out of range.
#[inline(always)]
pub(crate) fn between(bytes: &[u8], start: usize, end: usize) -> &[u8] {
    bytes.get(start..end).unwrap_or_default()
}

/// `bytes[start..]`, or nothing if that is out of range.
#[inline(always)]
pub(crate) fn tail(bytes: &[u8], start: usize) -> &[u8] {
    bytes.get(start..).unwrap_or_default()
}

/// The longest start of UTF-8 `text` that has at most `limit` bytes.
pub(crate) fn clip(text: &[u8], limit: usize) -> &[u8] {
    let mut end = limit.min(text.len());
    while end > 0 && text.get(end).is_some_and(|byte| byte & 0xc0 == 0x80) {
        end -= 1;
    }
    between(text, 0, end)
}

/// Moves the records to keep to the front, in order, and returns how many there are.
pub(crate) fn compact<T: Copy>(records: &mut [T], mut keep: impl FnMut(&T) -> bool) -> usize {
    let mut length = 0;
    for index in 0..records.len() {
        if let Some((record, slot)) = records.get(index).copied().filter(&mut keep).zip(records.get_mut(length)) {
            *slot = record;
            length += 1;
        }
    }
    length
}

/// The set that holds only `index`, of at most 64.
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn bit(index: usize) -> u64 {
    1 << (index % 64)
}

/// A list of bounded length over borrowed records.
pub(crate) struct List<'a, T> {
    slots: &'a mut [T],
    length: usize,
}

impl<'a, T> List<'a, T> {
    pub(crate) fn new(slots: &'a mut [T]) -> Self {
        Self { slots, length: 0 }
    }

    /// Returns the new record's index, or nothing if the list is full.
    #[inline]
    pub(crate) fn push(&mut self, record: T) -> Option<usize> {
        *self.slots.get_mut(self.length)? = record;
        self.length += 1;
        Some(self.length - 1)
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T>
    where
        T: Copy,
    {
        self.length = self.length.checked_sub(1)?;
        self.slots.get(self.length).copied()
    }

    /// As `len`, with no slice made for it.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.length
    }

    #[inline]
    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Takes back records that were truncated, and have not been overwritten since.
    pub(crate) fn untruncate(&mut self, length: usize) {
        self.length = length.min(self.slots.len());
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&T) -> bool)
    where
        T: Copy,
    {
        self.length = compact(self, keep);
    }
}

impl<T> core::ops::Deref for List<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.slots.get(..self.length).unwrap_or_default()
    }
}

impl<T> core::ops::DerefMut for List<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.slots.get_mut(..self.length).unwrap_or_default()
    }
}

/// Writes into a buffer, and goes on counting when it is full so that the size needed is known.
pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    pub(crate) length: usize,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, length: 0 }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn byte(&mut self, byte: u8) {
        if let Some(slot) = self.buffer.get_mut(self.length) {
            *slot = byte;
        }
        self.length += 1;
    }

    #[inline(never)]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let room = self.buffer.get_mut(self.length..).unwrap_or_default();
        self.length += bytes.len();
        if bytes.write_to_prefix(room).is_err() {
            copy(room, bytes);
        }
    }

    pub(crate) fn number(&mut self, number: u64) {
        self.bytes(digits(number, &mut [0; 20]));
    }

    /// Shortens what was written from `start` on to `limit` bytes and an ellipsis.
    pub(crate) fn clip(&mut self, start: usize, limit: usize) {
        if self.length > start + limit {
            self.length = start + clip(tail(self.buffer, start), limit).len();
            self.bytes("…".as_bytes());
        }
    }

    /// The length written, or else the length needed.
    pub(crate) fn finish(&self) -> Result<usize, usize> {
        self.written().map(<[u8]>::len).ok_or(self.length)
    }

    /// What was written, if all of it fitted.
    pub(crate) fn written(&self) -> Option<&[u8]> {
        self.buffer.get(..self.length)
    }
}

/// The quotient and the last digit. A 32-bit target would link a kilobyte for dividing 64 bits at once.
#[inline(never)]
pub(crate) fn divide_by_ten(number: u64) -> (u64, u8) {
    let (high, low) = ((number >> 32) as u32, number as u32);
    let middle = (high % 10) << 16 | low >> 16;
    let last = (middle % 10) << 16 | low & 0xffff;
    (u64::from(high / 10) << 32 | u64::from((middle / 10) << 16 | (last / 10)), (last % 10) as u8)
}

pub(crate) fn digits(mut number: u64, buffer: &mut [u8; 20]) -> &[u8] {
    let mut start = buffer.len();
    for slot in buffer.iter_mut().rev() {
        let (rest, digit) = divide_by_ten(number);
        (*slot, number, start) = (b'0' + digit, rest, start - 1);
        if number == 0 {
            break;
        }
    }
    tail(buffer, start)
}

/// A stack of bytes. What lies below `top` is kept; lowering `top` frees the rest.
pub(crate) struct Arena<'a> {
    bytes: &'a mut [u8],
    pub(crate) top: usize,
}

impl<'a> Arena<'a> {
    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, top: 0 }
    }

    #[inline(always)]
    pub(crate) fn kept(&self) -> &[u8] {
        between(self.bytes, 0, self.top)
    }

    #[inline]
    pub(crate) fn get(&self, span: Span) -> &[u8] {
        span.of(self.kept())
    }

    /// The kept bytes and the free ones.
    #[inline]
    pub(crate) fn split(&mut self) -> (&[u8], &mut [u8]) {
        let (kept, free) = self.bytes.split_at_mut_checked(self.top).unwrap_or_default();
        (kept, free)
    }

    /// Keeps what `write` writes, if it fits. `write` may read what was kept before.
    pub(crate) fn keep(&mut self, write: &mut dyn FnMut(&[u8], &mut Writer<'_>)) -> Option<Span> {
        let (kept, free) = self.split();
        let mut writer = Writer::new(free);
        write(kept, &mut writer);
        let length = writer.written()?.len();
        self.top += length;
        Some(Span::new(self.top - length, length))
    }

    /// Moves `span` down to `start` and frees everything above it.
    pub(crate) fn lower(&mut self, span: Span, start: usize) -> Span {
        if span.start() != start {
            let (offset, bytes) = (span.start().wrapping_sub(start), self.bytes.get_mut(start..).unwrap_or_default());
            shift(bytes, offset, offset.saturating_add(span.len()));
        }
        self.top = start + span.len();
        Span::new(start, span.len())
    }
}
