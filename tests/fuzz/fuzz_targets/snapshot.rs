//! A pack's number, a snapshot without its checksum, and a tape that goes on from it.

#![no_main]

use groundgate_core::Gate;
use groundgate_fuzz::{Memory, choose_pack, play, split_counted, with_checksum, written};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((_, pack, rest)) = choose_pack(input) else { return };
    let ((snapshot, tape), mut memory) = (split_counted(rest), Memory::new(pack));
    memory.gate(pack).user_said("Hello.");
    let before = memory.state.clone();
    let mut gate = Gate::resume(pack, &mut memory.state, &mut memory.scratch).unwrap();
    if gate.restore(&with_checksum(snapshot)).is_err() {
        return assert!(memory.state == before, "a snapshot that was refused has changed the state");
    }
    let saved = written(|buffer| gate.snapshot(buffer));
    assert_eq!(gate.restore(&saved), Ok(()));
    assert_eq!(written(|buffer| gate.snapshot(buffer)), saved, "a second restart has changed what is owed");
    play(&mut gate, b"qDone.");
    play(&mut gate, tape);
});
