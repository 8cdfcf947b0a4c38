//! The host's side of the line: numbered requests, sent again until a good answer comes.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use groundgate_core::Call;
use groundgate_protocol::frame::{Decoder, Encoder};
use groundgate_protocol::{FRAME_BYTES, Request, Response};

const TRIES: usize = 8;
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Link {
    line: BufReader<TcpStream>,
    number: u32,
    /// One bit of every so many frames is flipped on the way out.
    damage_every: Option<u32>,
    pub(crate) damaged: usize,
}

impl Link {
    pub(crate) fn new(line: TcpStream, damage_every: Option<u32>) -> io::Result<Self> {
        line.set_read_timeout(Some(PATIENCE))?;
        Ok(Self { line: BufReader::new(line), number: 0, damage_every, damaged: 0 })
    }

    /// Gives the answer to `read`, or returns nothing if the request does not fit a frame and so was never sent.
    pub(crate) fn ask<T>(
        &mut self,
        request: &Request<'_>,
        calls: &[Call<'_>],
        read: impl FnOnce(Response<'_>) -> Option<T>,
    ) -> io::Result<Option<T>> {
        // The zero before a frame ends whatever noise has come before it.
        let mut frame = vec![0; 1 + FRAME_BYTES];
        let mut encoder = Encoder::new(self.number.wrapping_add(1), &mut frame[1..]);
        encoder.put(request);
        calls.iter().for_each(|call| encoder.put(call));
        let Some(length) = encoder.finish() else { return Ok(None) };
        frame.truncate(1 + length);
        frame.push(0);
        self.number = self.number.wrapping_add(1);

        let mut first = frame.clone();
        if self.damage_every.is_some_and(|every| self.number.is_multiple_of(every)) {
            first[1 + self.number as usize % length] ^= 1 << (self.damaged % 8);
            self.damaged += 1;
        }
        self.line.get_mut().write_all(&first)?;
        let mut tries = 1;
        loop {
            let mut answer = self.next_frame()?;
            match Decoder::new(&mut answer).and_then(|mut frame| Some((frame.number, frame.take()?))) {
                None | Some((_, Response::Damaged)) if tries < TRIES => {
                    self.line.get_mut().write_all(&frame)?;
                    tries += 1;
                }
                None | Some((_, Response::Damaged)) => return Err(io::Error::other("the device gives no good answer")),
                Some((number, response)) if number == self.number => {
                    return read(response)
                        .map(Some)
                        .ok_or_else(|| io::Error::other(format!("the device answered {response:?}")));
                }
                // It answers a request that was sent twice.
                Some(_) => {}
            }
        }
    }

    /// Empty if none comes in time.
    fn next_frame(&mut self) -> io::Result<Vec<u8>> {
        let mut frame = Vec::new();
        while frame.is_empty() {
            match self.line.read_until(0, &mut frame) {
                Ok(0) => return Err(io::Error::other("the device has stopped")),
                Ok(_) => _ = frame.pop(),
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                    return Ok(Vec::new());
                }
                Err(error) => return Err(error),
            }
        }
        Ok(frame)
    }
}
