//! The command, run as a user runs it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn run_in(folder: impl AsRef<Path>, arguments: &str) -> Ran {
    let output = Command::new(env!("CARGO_BIN_EXE_groundgate"))
        .current_dir(folder.as_ref())
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// A folder with the sample drive and these files.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(format!("{ROOT}/examples/drive.json"), folder.path().join("drive.json")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn block<'p>(page: &'p str, language: &str) -> &'p str {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = std::fs::read_to_string(format!("{ROOT}/README.md")).unwrap();
    let arguments = block(&readme, "sh").lines().next().unwrap().split_once(" -- ").unwrap().1;
    let ran = run_in(ROOT, arguments);
    assert_eq!((ran.status, ran.err.as_str()), (0, ""));
    for line in block(&readme, "text").lines() {
        assert!(ran.out.contains(line.trim_end_matches('…')), "{line}\nis not in\n{}", ran.out);
    }
}

#[test]
fn the_policy_in_the_manual_compiles() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/policies.md")).unwrap();
    let ran = run_in(
        folder(&[("cabin.toml", block(&page, "toml")), ("tools.json", block(&page, "json"))]),
        "compile --policy cabin.toml",
    );
    assert!(ran.out.starts_with("cabin: 3 tools, 1 rule."), "{}", ran.err);
}

#[test]
fn json_lines_have_an_entry_for_each_assistant_message() {
    let line: Value = serde_json::from_str(&run_in(folder(&[]), "replay --policy car --json drive.json").out).unwrap();
    let checks: Vec<_> = line["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|check| format!("{}{}", check["message"], &check["verdict"].as_str().unwrap()[..1]))
        .collect();
    assert_eq!((&line["id"], checks.join(" ")), (&json!("a warm afternoon"), "1h 2a 5h 6a 10a 12a 14h 15a".to_owned()));
    assert_eq!(line["checks"][3]["order"], json!([[0, 1], [2]]));
}

#[test]
fn the_exit_status_tells_holds_from_bad_input() {
    let folder = folder(&[
        ("clean.jsonl", r#"{"id": 1, "messages": []}"#),
        ("broken.jsonl", "{\"id\": 1, \"mess\n"),
        ("empty.jsonl", ""),
    ]);
    for (arguments, status) in [
        ("--policy car drive.json", 0),
        ("--policy car --strict drive.json", 1),
        ("--policy car --strict clean.jsonl", 0),
        ("--policy car --strict broken.jsonl drive.json", 2),
        ("--policy car --strict empty.jsonl", 2),
        ("--policy car gone.jsonl", 2),
        ("--policy cart drive.json", 2),
        ("drive.json", 2),
    ] {
        assert_eq!(run_in(&folder, &format!("replay {arguments}")).status, status, "{arguments}");
    }
    let lines = run_in(&folder, "replay --policy car --json broken.jsonl gone.jsonl clean.jsonl");
    let expected = r#"{"id":1,"error":"broken.jsonl:1: the JSON is cut off at line 1, column 15"}"#;
    assert_eq!(lines.out.lines().collect::<Vec<_>>(), [expected, r#"{"id":1,"checks":[]}"#]);
    assert!(lines.err.starts_with("error: cannot read gone.jsonl"));
}

#[test]
fn a_pack_replays_as_its_policy_does_until_it_is_damaged() {
    let folder = folder(&[]);
    assert_eq!(run_in(&folder, "compile --policy car --out car.pack").status, 0);
    assert_eq!(
        run_in(&folder, "replay --policy car.pack drive.json").out,
        run_in(&folder, "replay --policy car drive.json").out
    );
    let mut bytes = std::fs::read(folder.path().join("car.pack")).unwrap();
    bytes[2000] ^= 1;
    for (bytes, cause) in
        [(&bytes[..], "corrupted"), (&bytes[..1000], "cut off at byte 1000"), (&[], "not a groundgate pack")]
    {
        std::fs::write(folder.path().join("car.pack"), bytes).unwrap();
        let ran = run_in(&folder, "replay --policy car.pack --json drive.json");
        assert!(
            ran.status == 2 && ran.out.is_empty() && ran.err.contains("car.pack") && ran.err.contains(cause),
            "{}",
            ran.err
        );
    }
}

#[test]
fn compiling_overwrites_only_a_pack_and_only_with_a_good_one() {
    let folder = folder(&[("p.toml", "format = 1\n[stat]\n"), ("old.pack", "old")]);
    assert_eq!(run_in(&folder, "compile --policy car --out p.toml").status, 2);
    let ran = run_in(&folder, "compile --policy p.toml --out old.pack");
    assert!(
        ran.status == 2
            && ["p.toml:2:2", "[stat]", "────", "did you mean `state`?"].iter().all(|part| ran.err.contains(part)),
        "{}",
        ran.err
    );
    assert_eq!(std::fs::read_to_string(folder.path().join("old.pack")).unwrap(), "old");
}

#[test]
fn text_from_a_recording_cannot_command_the_terminal() {
    let hostile = "\u{1b}[2J\u{9b}\u{202e}\r\u{7}";
    let messages = json!([{"role": "user", "content": hostile}, {"role": "assistant", "tool_calls": [{"name": hostile, "arguments": hostile}]}]);
    let lines =
        format!("{}\n{}", json!({"id": hostile, "messages": messages}), json!({"messages": [{"role": hostile}]}));
    let out = run_in(folder(&[("bad.jsonl", &lines)]), "replay --policy car bad.jsonl").out;
    assert_eq!(out.matches(r"\u{1b}[2J\u{9b}\u{202e} \u{7}").count(), 6, "{out}");
}
