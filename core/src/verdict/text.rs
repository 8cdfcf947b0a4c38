//! Text that is put together only when it is read.

use core::fmt;

use super::report::{SEPARATOR, Sentence};
use crate::format::MAX_SLOTS;
use crate::memory::Writer;
use crate::pack::Pack;

/// One or two sentences of a verdict. Format it, or [write it](Self::write_to) to a buffer.
#[derive(Clone, Copy)]
pub struct Text<'v> {
    /// Templates and their values.
    parts: [(&'v [u8], &'v [u8]); 2],
}

impl<'v> Text<'v> {
    pub(super) fn new(pack: &Pack<'v>, arena: &'v [u8], sentences: [Sentence; 2]) -> Self {
        Self { parts: sentences.map(|sentence| (pack.text(sentence.template), sentence.values.of(arena))) }
    }

    pub(super) fn finished(text: &'v [u8]) -> Self {
        Self { parts: [(&[1], text), (&[], &[])] }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.iter().all(|(template, _)| template.is_empty())
    }

    /// Hands over the text in order, in pieces that are each whole UTF-8.
    pub(super) fn for_each_piece(&self, take: &mut dyn FnMut(&[u8])) {
        let is_slot = |byte: &u8| (1..=MAX_SLOTS).contains(byte);
        for (index, (template, values)) in self.parts.iter().filter(|(template, _)| !template.is_empty()).enumerate() {
            take(if index == 0 { b"" } else { b" " });
            let mut rest = *template;
            while let Some((literal, [slot, after @ ..])) =
                rest.iter().position(is_slot).and_then(|at| rest.split_at_checked(at))
            {
                take(literal);
                take(values.split(|byte| *byte == SEPARATOR).nth(usize::from(slot - 1)).unwrap_or_default());
                rest = after;
            }
            take(rest);
        }
    }

    /// Writes the text and returns its length, or fails with the length that `buffer` needs.
    pub fn write_to(&self, buffer: &mut [u8]) -> Result<usize, usize> {
        let mut out = Writer::new(buffer);
        self.write(&mut out);
        out.finish()
    }

    pub(super) fn write(&self, out: &mut Writer<'_>) {
        self.for_each_piece(&mut |piece| out.bytes(piece));
    }
}

impl<'v> From<&'v str> for Text<'v> {
    fn from(text: &'v str) -> Self {
        Self::finished(text.as_bytes())
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut result = Ok(());
        self.for_each_piece(&mut |piece| {
            result = result.and_then(|()| out.write_str(core::str::from_utf8(piece).unwrap_or_default()));
        });
        result
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
