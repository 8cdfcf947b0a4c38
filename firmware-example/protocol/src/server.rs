//! The device's side: bytes in, frames out.

use groundgate_core::{Call, Error, Gate, Pack, Ticket, Verdict};

use crate::frame::{Decoder, Encoder};
use crate::{Request, Response};

/// The firmware's limit on a batch and one more, so that the core sees a batch that is over it.
const BATCH: usize = 21;

/// What is worth a line in a log. None of it has words of the conversation, other than in a verdict's texts.
#[allow(missing_docs)]
pub enum Note<'n> {
    Verdict(&'n Verdict<'n>),
    Damaged,
    OutOfStep,
}

/// What the server needs from the hardware.
pub trait Board {
    /// Sends bytes on the line.
    fn send(&mut self, bytes: &[u8]);
    /// Clock ticks since the last call.
    fn lap(&mut self) -> u32;
    /// The most stack that has been used, in bytes.
    fn stack_bytes(&self) -> u32;
    /// Logs something.
    fn note(&mut self, note: Note<'_>);
}

/// What it takes to give an answer, or to give it again. Verdicts and snapshots are still in the gate.
#[derive(Clone, Copy)]
enum Answer {
    Damaged,
    OutOfStep,
    Done(Result<Option<Ticket>, Error>),
    Verdict { ticks: u32 },
    Snapshot,
    Status,
}

#[derive(Clone, Copy)]
struct Served {
    number: u32,
    checksum: u32,
    answer: Answer,
}

/// Runs one gate.
pub struct Server<'a> {
    gate: Gate<'a>,
    pack: &'a Pack<'a>,
    /// Holds a request until it has been served, and then its answer.
    buffer: &'a mut [u8],
    received: usize,
    /// None until a conversation has been started.
    last: Option<Served>,
}

impl<'a> Server<'a> {
    /// Returns nothing if the memory is too small for the pack, or the pack has more than the firmware's limits.
    pub fn new(pack: &'a Pack<'a>, state: &'a mut [u8], scratch: &'a mut [u8], buffer: &'a mut [u8]) -> Option<Self> {
        let gate = Gate::new(pack, state, scratch).ok().filter(|_| usize::from(pack.capacity().calls.get()) < BATCH)?;
        Some(Self { gate, pack, buffer, received: 0, last: None })
    }

    /// Takes one byte from the line. A zero ends a frame, so the one after any damage is read afresh.
    pub fn receive(&mut self, byte: u8, board: &mut impl Board) {
        if byte != 0 {
            self.buffer.get_mut(self.received).into_iter().for_each(|slot| *slot = byte);
            self.received = self.received.saturating_add(1);
        } else if self.received > 0 {
            let (number, answer) = self.serve(board).unwrap_or((0, Answer::Damaged));
            self.answer(number, answer, board);
            // Nothing that the user said stays behind.
            self.buffer.fill(0);
            self.received = 0;
        }
    }

    #[inline(never)]
    fn serve(&mut self, board: &mut impl Board) -> Option<(u32, Answer)> {
        let mut frame = Decoder::new(self.buffer.get_mut(..self.received)?)?;
        let (number, checksum, request) = (frame.number, frame.checksum, frame.take()?);
        if let Some(last) = self.last.filter(|last| (last.number, last.checksum) == (number, checksum)) {
            return Some((number, last.answer));
        }
        if !matches!(request, Request::Start(_)) && self.last.is_none_or(|last| number != last.number.wrapping_add(1)) {
            return Some((number, Answer::OutOfStep));
        }
        let gate = &mut self.gate;
        board.lap();
        let answer = match request {
            Request::CheckCalls(count) => {
                check_calls(gate, count, &mut frame).map(|()| Answer::Verdict { ticks: board.lap() })?
            }
            _ if !frame.is_done() => return None,
            Request::CheckReply(text, is_final) => {
                (gate.check_reply(text, is_final), Answer::Verdict { ticks: board.lap() }).1
            }
            Request::Event(event) => Answer::Done(gate.apply(&event)),
            Request::Snapshot => Answer::Snapshot,
            Request::Status => Answer::Status,
            Request::Start(snapshot) => {
                gate.start_over();
                if let Some(Err(error)) = snapshot.map(|snapshot| gate.restore(snapshot)) {
                    // The host meant to go on, so it has to say in so many words that it will start afresh.
                    self.last = None;
                    return Some((number, Answer::Done(Err(error))));
                }
                Answer::Done(Ok(None))
            }
        };
        self.last = Some(Served { number, checksum, answer });
        Some((number, answer))
    }

    #[inline(never)]
    fn answer(&mut self, number: u32, answer: Answer, board: &mut impl Board) {
        // The frame needs a little more room than its contents.
        let (contents, frame) = self.buffer.split_at_mut((self.buffer.len() / 2).saturating_sub(32));
        let response = match (answer, self.gate.last_verdict()) {
            (Answer::Verdict { ticks }, Some(verdict)) => {
                board.lap();
                let json =
                    verdict.write_json(contents).ok().and_then(|length| contents.get(..length)).unwrap_or_default();
                let ticks = ticks.saturating_add(board.lap());
                board.note(Note::Verdict(&verdict));
                Response::Verdict { decision: verdict.decision(), json, ticks }
            }
            (Answer::Damaged | Answer::Verdict { .. }, _) => {
                board.note(Note::Damaged);
                Response::Damaged
            }
            (Answer::OutOfStep, _) => {
                board.note(Note::OutOfStep);
                Response::OutOfStep { expected: self.last.map(|last| last.number.wrapping_add(1)) }
            }
            (Answer::Done(result), _) => Response::Done(result),
            (Answer::Snapshot, _) => Response::Snapshot(
                self.gate.snapshot(contents).ok().and_then(|length| contents.get(..length)).unwrap_or_default(),
            ),
            (Answer::Status, _) => {
                Response::Status { pack_checksum: self.pack.checksum(), stack_bytes: board.stack_bytes() }
            }
        };
        let mut encoder = Encoder::new(number, frame);
        encoder.put(&response);
        if let Some(frame) = encoder.finish().and_then(|length| frame.get(..length)) {
            [&[0], frame, &[0]].into_iter().for_each(|bytes| board.send(bytes));
        }
    }
}

/// Returns nothing, and checks nothing, unless the frame has exactly `count` calls.
#[inline(never)]
fn check_calls(gate: &mut Gate<'_>, count: u32, frame: &mut Decoder<'_>) -> Option<()> {
    let mut calls = [Call { name: "", arguments: "" }; BATCH];
    for index in 0..count as usize {
        let call = frame.take()?;
        calls.get_mut(index).into_iter().for_each(|slot| *slot = call);
    }
    frame.is_done().then(|| _ = gate.check_calls(calls.get(..count as usize).unwrap_or(&calls)))
}
