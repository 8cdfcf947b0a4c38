//! Strings, compared and copied as what they decode to.

use super::scan;
use crate::hash;
use crate::memory::{Writer, tail};

/// UTF-8 text that may still hold JSON escapes.
#[derive(Clone, Copy)]
pub(crate) struct Str<'a> {
    pub(crate) raw: &'a [u8],
    pub(crate) escaped: bool,
}

impl<'a> Str<'a> {
    pub(crate) fn plain(raw: &'a [u8]) -> Self {
        Self { raw, escaped: false }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn bytes(self) -> Decoded<'a> {
        Decoded { rest: self, pending: 0 }
    }

    #[inline]
    pub(crate) fn equals(self, other: Str<'_>) -> bool {
        if self.escaped || other.escaped { self.equals_decoded(other) } else { self.raw == other.raw }
    }

    #[inline(never)]
    fn equals_decoded(self, other: Str<'_>) -> bool {
        self.bytes().eq(other.bytes())
    }

    pub(crate) fn equals_ignoring_case(self, other: Str<'_>) -> bool {
        let lower = |byte: u8| byte.to_ascii_lowercase();
        self.bytes().map(lower).eq(other.bytes().map(lower))
    }

    pub(crate) fn characters(self) -> usize {
        self.bytes().filter(|byte| byte & 0xc0 != 0x80).count()
    }

    pub(crate) fn hash(self) -> u64 {
        let (mut bytes, mut state) = (self.bytes(), 1);
        loop {
            state = bytes.plain_run().iter().fold(state, |state, byte| hash::add(state, *byte));
            let Some(byte) = bytes.next() else { return state };
            state = hash::add(state, byte);
        }
    }

    pub(crate) fn write(self, out: &mut Writer<'_>) {
        self.bytes().for_each(|byte| out.byte(byte));
    }

    /// Writes the inside of a JSON string, in the one spelling that stored values have.
    pub(crate) fn write_escaped(self, out: &mut Writer<'_>) {
        let mut bytes = self.bytes();
        loop {
            out.bytes(bytes.plain_run());
            let Some(byte) = bytes.next() else { return };
            write_escaped(byte, out);
        }
    }
}

fn write_escaped(byte: u8, out: &mut Writer<'_>) {
    let hex = |digit: u8| digit + if digit < 10 { b'0' } else { b'a' - 10 };
    match byte {
        b'"' | b'\\' => out.bytes(&[b'\\', byte]),
        b'\n' => out.bytes(b"\\n"),
        0..0x20 => out.bytes(&[b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte & 0xf)]),
        _ => out.byte(byte),
    }
}

/// The UTF-8 bytes of a [`Str`].
#[derive(Clone)]
pub(crate) struct Decoded<'a> {
    rest: Str<'a>,
    /// The further bytes of an escaped character, lowest first. None of them is zero.
    pending: u32,
}

impl<'a> Decoded<'a> {
    /// Takes the bytes up to the next one that JSON escapes.
    fn plain_run(&mut self) -> &'a [u8] {
        let length = if self.pending == 0 { scan::plain_run(self.rest.raw, 0) } else { 0 };
        let (run, rest) = self.rest.raw.split_at_checked(length).unwrap_or_default();
        self.rest.raw = rest;
        run
    }

    pub(crate) fn starts_with(mut self, prefix: Str<'_>) -> bool {
        prefix.bytes().all(|byte| self.next() == Some(byte))
    }

    #[inline(never)]
    fn unescape(&mut self) -> Option<u8> {
        let (character, end) = scan::escape(self.rest.raw, 0).ok()?;
        self.rest.raw = tail(self.rest.raw, end);
        let mut encoded = [0; 4];
        character.encode_utf8(&mut encoded);
        let [first, ..] = encoded;
        self.pending = u32::from_le_bytes(encoded) >> 8;
        Some(first)
    }
}

impl Iterator for Decoded<'_> {
    type Item = u8;

    #[inline]
    fn next(&mut self) -> Option<u8> {
        if self.pending != 0 {
            let byte = self.pending as u8;
            self.pending >>= 8;
            return Some(byte);
        }
        let (&byte, rest) = self.rest.raw.split_first()?;
        if byte == b'\\' && self.rest.escaped {
            return self.unescape();
        }
        self.rest.raw = rest;
        Some(byte)
    }
}
