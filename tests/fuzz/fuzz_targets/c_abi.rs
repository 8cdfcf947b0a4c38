//! A pack's number and a tape, through the C functions. Texts need not be UTF-8, and each lies in an allocation of
//! exactly its size. A text that starts with a byte from 1 to 4 is passed with a bad pointer or length instead.
//!
//! Until an argument is bad, a Rust gate runs beside it and has to give the same verdicts.

#![no_main]
#![allow(non_camel_case_types, clippy::missing_safety_doc, dead_code, reason = "the library's own modules")]

// The library has its own panic handler, so its modules are compiled into this program.
#[path = "../../../ffi-c/src"]
mod library {
    pub mod checks;
    pub mod events;
    pub mod findings;
    pub mod gate;
    pub mod options;
    pub mod pack;
    pub mod pointers;
    pub mod results;
}

use std::ffi::{CStr, c_char};
use std::mem::{MaybeUninit, zeroed};
use std::ptr::{null, null_mut};

use checks::*;
use events::*;
use findings::*;
use gate::*;
use groundgate_fuzz::tape::{Step, records};
use groundgate_fuzz::{Memory, choose_pack, split_counted, with_checksum, written};
use library::*;
use pack::*;
use results::*;

fn is_good(field: &[u8]) -> bool {
    !matches!(field, [1..=4, ..]) && str::from_utf8(field).is_ok()
}

fn argument(field: &[u8], gate: *mut groundgate_gate) -> (*const c_char, usize) {
    match field {
        [1, ..] => (null(), field.len()),
        [2, ..] => (null(), 0),
        [3, ..] => (field.as_ptr().cast(), usize::MAX - field.len()),
        [4, ..] => (gate.cast_const().cast::<c_char>().wrapping_add(field.len() % 64), field.len()),
        _ => (field.as_ptr().cast(), field.len()),
    }
}

/// Asks with a buffer that is too small, and then with one of the size that is needed.
fn text_of(write: impl Fn(*mut c_char, usize, *mut usize) -> groundgate_result) -> Option<Vec<u8>> {
    let (mut needed, mut small) = (0, Box::new([1 as c_char]));
    let result = write(small.as_mut_ptr(), 1, &mut needed);
    assert_eq!(small[0], 0);
    if result != GROUNDGATE_ERROR_TOO_SMALL {
        return (result == GROUNDGATE_OK).then(Vec::new);
    }
    let mut buffer = vec![1u8; needed];
    assert_eq!(write(buffer.as_mut_ptr().cast(), needed, null_mut()), GROUNDGATE_OK);
    assert_eq!(buffer.pop(), Some(0));
    Some(buffer)
}

unsafe fn read_findings(gate: *mut groundgate_gate, verdict: &groundgate_verdict) {
    let count = verdict.finding_count + verdict.advice_count;
    unsafe {
        text_of(|buffer, size, needed| groundgate_verdict_say(gate, buffer, size, needed));
        for index in 0..=count {
            assert_eq!(groundgate_verdict_finding(gate, index, &mut zeroed()) == GROUNDGATE_OK, index < count);
            for field in 0..=GROUNDGATE_FIELD_APPEAL {
                let text = text_of(|buffer, size, needed| {
                    groundgate_verdict_finding_text(gate, index, field, buffer, size, needed)
                });
                assert_eq!(text.is_some_and(|text| str::from_utf8(&text).is_ok()), index < count && field > 0);
            }
        }
    }
}

unsafe fn restart(gate: *mut groundgate_gate) -> groundgate_result {
    let mut needed = 0;
    unsafe {
        assert_eq!(groundgate_gate_snapshot(gate, null_mut(), 0, &mut needed), GROUNDGATE_ERROR_TOO_SMALL);
        let mut snapshot = vec![0; needed];
        assert_eq!(groundgate_gate_snapshot(gate, snapshot.as_mut_ptr(), needed, null_mut()), GROUNDGATE_OK);
        groundgate_gate_restore(gate, snapshot.as_ptr(), needed)
    }
}

/// The letters are those of a tape, and `!` restores the bytes that follow it.
unsafe fn take(gate: *mut groundgate_gate, letter: u8, fields: &[&[u8]], verdict: &mut groundgate_verdict) -> u32 {
    let owned: Vec<Box<[u8]>> = fields.iter().map(|field| (*field).into()).collect();
    let text = |index: usize| owned.get(index).map_or((null(), 0), |field| argument(field, gate));
    let call = |index| {
        let ((name, name_length), (arguments, arguments_length)) = (text(index), text(index + 1));
        groundgate_call { name, name_length, arguments, arguments_length }
    };
    let ((first, length), (second, second_length)) = (text(0), text(1));
    let number = str::from_utf8(fields[0]).ok().and_then(|digits| digits.parse::<u64>().ok()).unwrap_or(0);
    let returned =
        |outcome| unsafe { groundgate_gate_tool_returned(gate, number as u32, outcome, second, second_length) };
    unsafe {
        match letter {
            b'c' => {
                let calls: Box<[_]> = (0..fields.len() / 2).map(|index| call(2 * index)).collect();
                groundgate_gate_check_calls(gate, calls.as_ptr(), calls.len(), verdict)
            }
            b'p' | b'q' => groundgate_gate_check_reply(gate, first, length, letter == b'q', verdict),
            b'v' => groundgate_gate_passes_schema(gate, &call(0)).into(),
            b'o' => text_of(|buffer, size, needed| options::groundgate_gate_options_json(gate, buffer, size, needed))
                .map_or_else(|| panic!("no options"), |_| GROUNDGATE_OK),
            b'i' => groundgate_gate_is_settled(gate).into(),
            b'z' => restart(gate),
            b'u' => groundgate_gate_user_said(gate, first, length),
            b'a' => groundgate_gate_agent_said(gate, first, length),
            b'd' => groundgate_gate_dispatched(gate, &call(0), &mut 0),
            b'r' => returned(GROUNDGATE_OUTCOME_RESULT),
            b'f' => returned(GROUNDGATE_OUTCOME_FAILED),
            b'n' => returned(if second_length == 0 { GROUNDGATE_OUTCOME_UNKNOWN } else { u32::MAX }),
            b's' => groundgate_gate_set(gate, first, length, second, second_length),
            b'g' => groundgate_gate_forget(gate, first, length),
            b't' => groundgate_gate_tick(gate, number),
            b'l' | b'm' => groundgate_gate_set_available(gate, first, length, second, second_length, letter == b'l'),
            b'e' => groundgate_gate_clear_debts(gate),
            b'h' => groundgate_gate_set_shadow(gate, number == 1),
            b'x' => groundgate_gate_reset(gate),
            b'y' => groundgate_gate_confirm(gate, &call(0)),
            b'j' => groundgate_gate_accept(gate, number as u32),
            b'!' => {
                let snapshot = with_checksum(split_counted(fields[0]).0);
                groundgate_gate_restore(gate, snapshot.as_ptr(), snapshot.len())
            }
            _ => GROUNDGATE_OK,
        }
    }
}

/// The verdict as JSON, if the step is a check.
fn take_in_rust(gate: &mut groundgate_core::Gate<'_>, step: Step<'_>) -> Option<Vec<u8>> {
    let verdict = match step {
        Step::CheckCalls(calls) => gate.check_calls(&calls),
        Step::CheckReply(text, is_final) => gate.check_reply(text, is_final),
        Step::Event(event) => return gate.apply(&event).ok().and(None),
        Step::Restart => return gate.restore(&written(|buffer| gate.snapshot(buffer))).ok().and(None),
        _ => return None,
    };
    Some(written(|buffer| verdict.write_json(buffer)))
}

/// Never written, and aligned as the header asks.
fn aligned(bytes: usize) -> Box<[MaybeUninit<u64>]> {
    Box::new_uninit_slice(bytes.div_ceil(8))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| unsafe {
    assert_ne!(groundgate_pack_inspect(input.as_ptr(), input.len(), &mut zeroed()), GROUNDGATE_ERROR_NULL);
    let Some((bytes, rust_pack, tape)) = choose_pack(input) else { return };
    let (mut pack_memory, mut pack, mut gate) = (aligned(groundgate_pack_size()), null(), null_mut());
    groundgate_pack_load(
        pack_memory.as_mut_ptr().cast(),
        groundgate_pack_size(),
        bytes.as_ptr(),
        bytes.len(),
        &mut pack,
    );
    let (mut gate_memory, mut rust_memory) = (aligned(groundgate_gate_size(pack)), Memory::new(rust_pack));
    let started = groundgate_gate_start(gate_memory.as_mut_ptr().cast(), groundgate_gate_size(pack), pack, &mut gate);
    assert_eq!(started, GROUNDGATE_OK);

    let mut twin = Some(rust_memory.gate(rust_pack));
    for (letter, fields) in records(tape) {
        let mut verdict = groundgate_verdict { decision: GROUNDGATE_ALLOW, ..zeroed() };
        let result = take(gate, letter, &fields, &mut verdict);
        assert!(!CStr::from_ptr(groundgate_result_describe(result)).is_empty());
        let json = text_of(|buffer, size, needed| groundgate_verdict_json(gate, buffer, size, needed));
        if matches!(letter, b'c' | b'p' | b'q') {
            let allows = json.as_ref().is_some_and(|json| json.starts_with(br#"{"verdict":"allow""#));
            assert_eq!((verdict.decision == GROUNDGATE_ALLOW, json.is_some()), (allows, result == GROUNDGATE_OK));
            read_findings(gate, &verdict);
        }
        twin.take_if(|_| letter == b'!' || !fields.iter().all(|field| is_good(field)));
        let expected = twin.as_mut().zip(Step::read(letter, &fields)).and_then(|(twin, step)| take_in_rust(twin, step));
        assert!(expected.is_none() || expected == json, "C and Rust give other verdicts");
    }
});
