//! A pack's number and a tape. Each step is sent to the firmware's server as a frame, and then sent again.
//!
//! Three more letters send bytes: `!` as they are, `?` in a frame with a mended checksum, and `#` as the next request.

#![no_main]

use groundgate_core::Pack;
use groundgate_fuzz::tape::{Step, records};
use groundgate_fuzz::{Memory, PACKS, choose_pack};
use groundgate_protocol::frame::{Decoder, Encoder};
use groundgate_protocol::{Board, FRAME_BYTES, Note, Request, Response, Server};

struct Wire(Vec<u8>);

impl Board for Wire {
    fn send(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn lap(&mut self) -> u32 {
        0
    }

    fn stack_bytes(&self) -> u32 {
        0
    }

    fn note(&mut self, _: Note<'_>) {}
}

fn frame(number: u32, contents: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0; 2 * contents.len() + 16];
    let mut encoder = Encoder::new(number, &mut bytes);
    contents.iter().for_each(|byte| encoder.put(byte));
    let length = encoder.finish().unwrap();
    [&bytes[..length], &[0]].concat()
}

fn contents(step: &Step<'_>) -> Vec<u8> {
    let (request, calls) = match step {
        Step::Event(event) => (Request::Event(*event), &[][..]),
        Step::CheckCalls(calls) => (Request::CheckCalls(calls.len() as u32), &calls[..]),
        Step::CheckReply(text, is_final) => (Request::CheckReply(text, *is_final), &[][..]),
        Step::Restart => (Request::Snapshot, &[][..]),
        _ => (Request::Status, &[][..]),
    };
    let mut bytes = postcard::to_vec(&request).unwrap();
    calls.iter().for_each(|call| postcard::to_extend(call, &mut bytes).unwrap());
    bytes
}

/// Every frame gets one answer that can be read. Returns them as sent, and the number of the last that was served.
fn exchange(server: &mut Server<'_>, line: &[u8]) -> (Vec<u8>, Option<u32>) {
    let frames = |bytes: &[u8]| -> Vec<_> {
        bytes.split(|byte| *byte == 0).filter(|frame| !frame.is_empty()).map(<[u8]>::to_vec).collect()
    };
    let (mut wire, mut served) = (Wire(Vec::new()), None);
    line.iter().for_each(|byte| server.receive(*byte, &mut wire));
    assert_eq!(frames(&wire.0).len(), frames(line).len());
    for mut answer in frames(&wire.0) {
        let mut decoder = Decoder::new(&mut answer).unwrap();
        match decoder.take().unwrap() {
            Response::Damaged | Response::OutOfStep { .. } => continue,
            Response::Verdict { decision, json: json @ [_, ..], .. } => {
                assert_eq!(serde_json::from_slice::<serde_json::Value>(json).unwrap()["verdict"], decision.name());
            }
            _ => {}
        }
        served = Some(decoder.number);
    }
    (wire.0, served)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((_, chosen, tape)) = choose_pack(input) else { return };
    let is_for_firmware = |pack: &&Pack<'_>| pack.capacity().calls <= 20;
    let pack = [chosen].into_iter().chain(PACKS.iter().map(|(_, pack)| pack)).find(is_for_firmware).unwrap();
    let (mut memory, mut buffer, mut next) = (Memory::new(pack), [0; FRAME_BYTES], 1);
    let mut server = Server::new(pack, &mut memory.state, &mut memory.scratch, &mut buffer).unwrap();
    exchange(&mut server, &frame(0, &postcard::to_vec(&Request::Start(None)).unwrap()));
    for (letter, fields) in records(tape) {
        let line = match (letter, fields[0], Step::read(letter, &fields)) {
            (_, _, Some(step)) => frame(next, &contents(&step)),
            (b'!', bytes, _) => [bytes, &[0]].concat(),
            (b'?', [number, bytes @ ..], _) => frame(u32::from(*number), bytes),
            (b'#', bytes, _) => frame(next, bytes),
            _ => continue,
        };
        let (answer, served) = exchange(&mut server, &line);
        if let Some(number) = served.filter(|_| letter != b'!') {
            next = number.wrapping_add(1);
            assert_eq!(exchange(&mut server, &line).0, answer, "a frame that is sent again gets the same answer");
        }
    }
});
