//! Packs that are cut off, damaged or foreign.

use groundgate_compile::Options;
use groundgate_core::format::{CHECKED_FROM, checksum};
use groundgate_core::{Error, Gate, Outcome, Pack, PackError};

use crate::harness::{Script, random, test_policy, to_json};

fn bytes() -> Vec<u8> {
    let options = Options { limits: groundgate_compile::Limits::FIRMWARE, ..Options::default() };
    test_policy("workshop").compile(None, &options).unwrap().bytes().to_vec()
}

#[test]
fn compiling_twice_gives_the_same_bytes() {
    assert_eq!(bytes(), bytes());
    assert_eq!(crate::car::pack().bytes(), crate::car::pack().bytes());
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let mut bytes = bytes();
    for end in 4..bytes.len() {
        assert!(matches!(Pack::load(&bytes[..end]), Err(PackError::Length { found, .. }) if found == end));
    }
    for at in (0..bytes.len()).filter(|at| *at < 256 || at % 7 == 0) {
        bytes[at] ^= 0x10;
        assert!(Pack::load(&bytes).is_err(), "byte {at}");
        bytes[at] ^= 0x10;
    }
    assert_eq!(Pack::load(b"format = 1").err(), Some(PackError::NotAPack));
    bytes[4] = 2;
    assert_eq!(Pack::load(&bytes).err(), Some(PackError::Version(2)));
}

#[test]
fn damage_under_a_mended_checksum_neither_panics_nor_hangs() {
    let (original, mut random, mut loaded) = (bytes(), random(7), 0);
    for _ in 0..4000 {
        let mut bytes = original.clone();
        // The tables come before the text, where damage does least.
        for _ in 0..1 + random(3) {
            bytes[CHECKED_FROM + random(original.len() / 2)] = [0, 1, 0xff, random(256) as u8][random(4)];
        }
        let sum = checksum(&bytes[CHECKED_FROM..]);
        bytes[CHECKED_FROM - 4..CHECKED_FROM].copy_from_slice(&sum.to_le_bytes());
        let Some(pack) = Pack::load(&bytes).ok().filter(|pack| pack.state_bytes() + pack.scratch_bytes() < 1 << 20)
        else {
            continue;
        };
        let (mut state, mut scratch) = (vec![0; pack.state_bytes()], vec![0; pack.scratch_bytes()]);
        let mut gate = Gate::new(&pack, &mut state, &mut scratch).unwrap();
        let _ = gate.set("site", r#""yard""#);
        for call in [
            "saw",
            "get_status",
            "list_drawers",
            "make_part",
            r#"set_power {"level":"2"}"#,
            r#"lift {"ids":["a"]}"#,
            "weld",
            "lamp",
        ] {
            to_json(&gate.verdict(&[call, "carve"]));
            let ticket = gate.send(call);
            let _ = gate
                .tool_returned(ticket, Outcome::Result(r#"{"power": 0, "guard": "unknown", "id": "a", "weight": 1}"#));
            to_json(&gate.check_reply("I can't read the guard.", true));
        }
        loaded += 1;
    }
    assert!(loaded > 1000, "only {loaded} got past loading");
}

#[test]
fn a_gate_takes_only_memory_of_the_right_size_and_its_own_state() {
    let (bytes, car) = (bytes(), crate::car::pack());
    let pack = Pack::load(&bytes).unwrap();
    let (mut state, mut scratch) = (vec![0; 1 << 20], vec![0; 1 << 20]);
    let (state_bytes, scratch_bytes) = (pack.state_bytes(), pack.scratch_bytes());
    assert_eq!(Gate::new(&pack, &mut state[1..state_bytes], &mut scratch).err(), Some(Error::MemoryTooSmall));
    assert_eq!(Gate::new(&pack, &mut state, &mut scratch[1..scratch_bytes]).err(), Some(Error::MemoryTooSmall));
    assert_eq!(Gate::resume(&pack, &mut state, &mut scratch).err(), Some(Error::ForeignState));

    Gate::new(&pack, &mut state[1..=state_bytes], &mut scratch[..scratch_bytes]).unwrap().set("power", "2").unwrap();
    assert!(Gate::resume(&pack, &mut state[1..], &mut scratch[3..]).unwrap().verdict(&["saw"]).allows());
    assert_eq!(Gate::resume(car.pack(), &mut state[1..], &mut scratch).err(), Some(Error::ForeignState));
}

#[test]
fn a_reset_leaves_nothing_of_the_conversation_in_memory() {
    let bytes = bytes();
    let pack = Pack::load(&bytes).unwrap();
    let (mut state, mut scratch) = (vec![0; pack.state_bytes()], vec![0; pack.scratch_bytes()]);
    let has_secret = |memory: &[u8]| memory.windows(6).any(|bytes| bytes == b"secret");
    let mut gate = Gate::new(&pack, &mut state, &mut scratch).unwrap();
    gate.set("site", r#""secret""#).unwrap();
    gate.run(r#"get_part {"id":"secret"}"#, r#"{"secret": "unknown"}"#);
    gate.check(&["weld", r#"drop {"id":"secret too"}"#]);
    assert!(has_secret(&state) && has_secret(&scratch));
    Gate::resume(&pack, &mut state, &mut scratch).unwrap().reset();
    assert!(!has_secret(&state) && !has_secret(&scratch));
}
