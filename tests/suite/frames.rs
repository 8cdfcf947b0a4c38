//! The firmware's side of the serial line, without the hardware.

use groundgate_compile::{Limits, Options};
use groundgate_core::{Decision, Error, Event};
use groundgate_protocol::frame::{Decoder, Encoder};
use groundgate_protocol::{Board, FRAME_BYTES, Note, Request, Response, Server};

use crate::harness::{call, random, test_policy};

#[derive(Default)]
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

fn booted() -> Server<'static> {
    let options = Options { limits: Limits::FIRMWARE, ..Options::default() };
    let pack = Box::leak(Box::new(test_policy("workshop").compile(None, &options).unwrap())).pack();
    let memory = |bytes| vec![0; bytes].leak();
    Server::new(pack, memory(pack.state_bytes()), memory(pack.scratch_bytes()), memory(FRAME_BYTES)).unwrap()
}

fn started() -> Server<'static> {
    let mut server = booted();
    assert_eq!(answers(&mut server, &frame(1, Request::Start(None), &[])), [(1, DONE)]);
    server
}

const DONE: Response<'_> = Response::Done(Ok(None));

fn frame(number: u32, request: Request<'_>, calls: &[&str]) -> Vec<u8> {
    let mut bytes = vec![0; 2 * FRAME_BYTES];
    let mut encoder = Encoder::new(number, &mut bytes);
    encoder.put(&request);
    calls.iter().for_each(|text| encoder.put(&call(text)));
    let length = encoder.finish().unwrap();
    [&[0], &bytes[..length], &[0]].concat()
}

fn check(number: u32, calls: &[&str]) -> Vec<u8> {
    frame(number, Request::CheckCalls(calls.len() as u32), calls)
}

fn event(number: u32, event: Event<'_>) -> Vec<u8> {
    frame(number, Request::Event(event), &[])
}

fn answers(server: &mut Server<'_>, bytes: &[u8]) -> Vec<(u32, Response<'static>)> {
    let mut wire = Wire::default();
    bytes.iter().for_each(|byte| server.receive(*byte, &mut wire));
    let frames = wire.0.leak().split_mut(|byte| *byte == 0).filter(|frame| !frame.is_empty());
    frames.map(|frame| Decoder::new(frame).unwrap()).map(|mut frame| (frame.number, frame.take().unwrap())).collect()
}

fn decision(server: &mut Server<'_>, bytes: &[u8]) -> Option<Decision> {
    let decided = |(_, response): (u32, Response<'_>)| {
        if let Response::Verdict { decision, .. } = response { Some(decision) } else { None }
    };
    answers(server, bytes).into_iter().find_map(decided)
}

#[test]
fn no_damage_to_an_allowed_proposal_is_answered_with_a_verdict_and_the_next_frame_is_read() {
    let (mut server, mut number) = (started(), 2);
    for at in 1..check(2, &[r#"send_invoice {"to":"ann"}"#]).len() - 1 {
        for damage in 0..11 {
            let good = check(number, &[r#"send_invoice {"to":"ann"}"#]);
            let mut bad = good.clone();
            match damage {
                0..8 => bad[at] ^= 1 << damage,
                8 => _ = bad.remove(at),
                9 => bad.insert(at, b'x'),
                _ => bad.truncate(at),
            }
            // A frame that was cut off ends only with the zero that starts the next.
            let heard = answers(&mut server, &[&bad[..], &[0]].concat());
            assert!(heard.iter().all(|(_, response)| *response == Response::Damaged), "{heard:?}");
            assert_eq!(decision(&mut server, &good), Some(Decision::Allow));
            number += 1;
        }
    }
}

#[test]
fn after_a_lost_event_nothing_is_checked_until_it_has_come() {
    let (mut server, dust) = (started(), |value| Event::Set { name: "dust", value });
    answers(&mut server, &event(2, dust("1")));
    assert_eq!(answers(&mut server, &check(4, &["sand"])), [(4, Response::OutOfStep { expected: Some(3) })]);
    assert_eq!(answers(&mut server, &event(3, dust("99"))), [(3, DONE)]);
    assert_eq!(decision(&mut server, &check(4, &["sand"])), Some(Decision::Hold));
}

#[test]
fn a_frame_that_is_sent_again_gets_the_same_answer_and_counts_once() {
    let mut server = started();
    let dispatch = event(2, Event::Dispatched(call("saw")));
    assert_eq!(answers(&mut server, &dispatch), answers(&mut server, &dispatch));
    let held = answers(&mut server, &check(3, &["sand"]));
    (0..9).for_each(|_| assert_eq!(answers(&mut server, &[&b"noise"[..], &check(3, &["sand"])].concat())[1..], held));
    assert_eq!(decision(&mut server, &check(4, &["list_drawers"])), Some(Decision::Allow));
    // Another request under the same number must not get that allow.
    assert_eq!(decision(&mut server, &check(4, &["sand"])), None);
    assert_eq!(decision(&mut server, &check(5, &["sand"])), Some(Decision::Hold));
}

#[test]
fn after_a_reboot_it_waits_for_a_start_and_goes_on_from_a_snapshot() {
    let mut server = started();
    answers(&mut server, &event(2, Event::Dispatched(call("saw"))));
    let [(_, Response::Snapshot(snapshot))] = answers(&mut server, &frame(3, Request::Snapshot, &[]))[..] else {
        panic!()
    };

    let (mut server, waiting) = (booted(), Response::OutOfStep { expected: None });
    assert_eq!(answers(&mut server, &check(1, &["list_drawers"])), [(1, waiting)]);
    let torn = frame(4, Request::Start(Some(&snapshot[1..])), &[]);
    assert_eq!(answers(&mut server, &torn), [(4, Response::Done(Err(Error::DamagedSnapshot)))]);
    assert_eq!(answers(&mut server, &check(5, &["list_drawers"])), [(5, waiting)]);
    assert_eq!(answers(&mut server, &frame(5, Request::Start(Some(snapshot)), &[])), [(5, DONE)]);
    assert_eq!(decision(&mut server, &frame(6, Request::CheckReply("Done.", true), &[])), Some(Decision::Hold));
}

#[test]
fn a_frame_that_is_too_long_or_has_other_calls_than_it_says_is_damaged() {
    let (mut server, long) = (started(), "x".repeat(FRAME_BYTES));
    for bad in [
        frame(2, Request::CheckReply(&long, true), &[]),
        frame(2, Request::CheckCalls(1), &["list_drawers", "sand"]),
        frame(2, Request::CheckCalls(u32::MAX), &["list_drawers"]),
        frame(2, Request::CheckReply("Hi.", true), &["sand"]),
    ] {
        assert_eq!(answers(&mut server, &bad), [(0, Response::Damaged)]);
    }
    assert_eq!(decision(&mut server, &check(2, &["list_drawers"; 20])), Some(Decision::Allow));
    assert_eq!(decision(&mut server, &check(3, &["list_drawers"; 21])), Some(Decision::Hold));
    assert_eq!(decision(&mut server, &check(4, &["list_drawers"; 300])), Some(Decision::Hold));
}

#[test]
fn noise_gets_no_verdict() {
    let (mut server, mut random) = (started(), random(11));
    let noise: Vec<u8> = (0..300_000).map(|_| [random(256), random(8)][random(2)] as u8).collect();
    assert!(answers(&mut server, &noise).iter().all(|(_, response)| *response == Response::Damaged));
    assert_eq!(decision(&mut server, &check(2, &["list_drawers"])), Some(Decision::Allow));
}
