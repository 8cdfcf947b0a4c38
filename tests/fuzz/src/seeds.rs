//! Writes each target's first inputs into the folder that is named, from the recorded tapes.

use std::fs;
use std::path::{Path, PathBuf};

use groundgate_core::format::checksum;
use groundgate_core::{Event, Outcome, Pack};
use groundgate_fuzz::tape::{END_OF_FIELD, Step, steps};
use groundgate_fuzz::{END_OF_PART, Memory, library, play_loosely, written};

/// Longer inputs would slow every run down.
const MAX_BYTES: usize = 4096;

const POLICIES: [(&str, &str); 4] = [
    ("tests/policies/workshop.toml", "tests/policies/workshop.json"),
    ("tests/policies/booking.toml", "tests/policies/booking.json"),
    ("ffi-c/example/cabin.toml", "ffi-c/example/tools.json"),
    ("policies/shell/policy.toml", "policies/shell/tools.json"),
];

fn main() {
    let corpus = PathBuf::from(std::env::args_os().nth(1).expect("the folder to write to"));
    let save = |target: &str, parts: &[&[u8]]| {
        let (folder, input) = (corpus.join(target), parts.concat());
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("seed-{:08x}", checksum(&input))), input).unwrap();
    };
    for (shelf, index) in library::shelves().iter().zip(0u16..) {
        let (pack, index) = (Pack::load(&shelf.pack).unwrap(), &index.to_le_bytes());
        for (_, tape) in &shelf.tapes {
            let tape = &tape[..tape.len().min(MAX_BYTES)];
            save("pack", &[index, &[0], tape]);
            save("c_abi", &[index, tape]);
            if pack.capacity().calls <= 20 {
                save("frames", &[index, tape]);
            }
            let snapshot = snapshot_after(&pack, tape);
            if let Ok(length) = u8::try_from(snapshot.len()) {
                save("snapshot", &[index, &[length], &snapshot, tape]);
            }
            for (name, text) in texts(tape).into_iter().take(8) {
                save("json", &[index, name.as_bytes(), &[END_OF_FIELD], text.as_bytes()]);
            }
        }
    }
    let read = |path: &str| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap();
    let save_policy =
        |policy: &str, tools: &str| save("policy", &[policy.as_bytes(), &[END_OF_PART], tools.as_bytes()]);
    POLICIES.iter().for_each(|(policy, tools)| save_policy(&read(policy), &read(tools)));
    let reference = read("docs/reference.md");
    let (sections, tools) = (blocks(&reference, "toml"), blocks(&reference, "json")[0]);
    (1..=sections.len()).for_each(|count| save_policy(&sections[..count].concat(), tools));
    for tool in read("tests/fuzz/tools.jsonl").lines() {
        ["", "format = 1"].iter().for_each(|policy| save_policy(policy, tool));
    }
    let tool = r#"{"name": "act", "parameters": {"properties": {"level": {}}}}"#;
    for condition in read("tests/fuzz/conditions.txt").lines() {
        save_policy(&format!("format=1\n[[rules]]\nid='r'\non='act'\nsay='No.'\nrequire=\"{condition}\""), tool);
    }
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").filter_map(|block| block.strip_prefix(language)).collect()
}

/// Without its checksum, which the target adds.
fn snapshot_after(pack: &Pack<'_>, tape: &[u8]) -> Vec<u8> {
    let mut memory = Memory::new(pack);
    let mut gate = memory.gate(pack);
    play_loosely(&mut gate, tape);
    written(|buffer| gate.snapshot(buffer)).split_last_chunk::<4>().unwrap().0.to_vec()
}

/// Arguments and results, each with the name of a tool.
fn texts(tape: &[u8]) -> Vec<(&str, &str)> {
    let (mut texts, mut dispatched) = (Vec::new(), "");
    for step in steps(tape) {
        match step {
            Step::CheckCalls(calls) => texts.extend(calls.iter().map(|call| (call.name, call.arguments))),
            Step::PassesSchema(call) => texts.push((call.name, call.arguments)),
            Step::Event(Event::Dispatched(call)) => dispatched = call.name,
            Step::Event(Event::ToolReturned(_, Outcome::Result(text))) => texts.push((dispatched, text)),
            _ => {}
        }
    }
    texts
}
