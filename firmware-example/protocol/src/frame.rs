//! A frame is postcard values and their CRC-32, in COBS, ended by a zero.

use core::convert::Infallible;

use cobs::CobsEncoder;
use groundgate_core::format::Checksum;
use postcard::BufferFull;
use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

/// Writes one frame.
pub struct Encoder<'b> {
    cobs: CobsEncoder<'b>,
    checksum: Checksum,
    fits: bool,
}

impl Flavor for &mut Encoder<'_> {
    type Output = ();
    type PushError = BufferFull;
    type FinalizeError = Infallible;

    fn try_push(&mut self, byte: u8) -> Result<(), BufferFull> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> Result<(), BufferFull> {
        self.checksum.update(bytes);
        self.cobs.push(bytes).map_err(|_| BufferFull)
    }

    fn finalize(self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl<'b> Encoder<'b> {
    /// Starts a frame with its number.
    pub fn new(number: u32, buffer: &'b mut [u8]) -> Self {
        let mut encoder = Self { cobs: CobsEncoder::new(buffer), checksum: Checksum::default(), fits: true };
        encoder.put(&number);
        encoder
    }

    /// Adds a value.
    pub fn put(&mut self, value: &impl Serialize) {
        self.fits = self.fits && postcard::serialize_with_flavor(value, &mut *self).is_ok();
    }

    /// Returns the length without the zero that has to follow, or nothing if the buffer was too small.
    pub fn finish(mut self) -> Option<usize> {
        let fits = self.fits && self.cobs.push(&self.checksum.finish().to_le_bytes()).is_ok();
        fits.then(|| self.cobs.finalize())
    }
}

/// Reads the values of a frame whose checksum is right.
pub struct Decoder<'b> {
    rest: &'b [u8],
    /// The frame's number.
    pub number: u32,
    /// The frame's checksum.
    pub checksum: u32,
}

impl<'b> Decoder<'b> {
    /// Decodes the bytes between two zeroes in place.
    pub fn new(frame: &'b mut [u8]) -> Option<Self> {
        let length = cobs::decode_in_place(frame).ok()?;
        let (values, checksum) = frame.get(..length)?.split_last_chunk()?;
        let checksum =
            Some(u32::from_le_bytes(*checksum)).filter(|sum| *sum == groundgate_core::format::checksum(values))?;
        let (number, rest) = postcard::take_from_bytes(values).ok()?;
        Some(Self { rest, number, checksum })
    }

    /// The next value.
    pub fn take<T: Deserialize<'b>>(&mut self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.rest).ok()?;
        self.rest = rest;
        Some(value)
    }

    /// Whether all values have been taken.
    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }
}
