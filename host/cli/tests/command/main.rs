//! The command, run as a user runs it.

mod compare;
mod examples;
mod files;
mod harness;
mod init;
mod lint;
mod manual;

use harness::{ROOT, block, folder, run_in};
use serde_json::{Value, json};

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
fn conversations_are_printed_in_their_order_however_long_each_takes() {
    let turn = json!({"role": "user", "content": "Set the fan to 3, and open the window."});
    let line = |id| format!("{}\n", json!({"id": id, "messages": vec![&turn; if id % 97 == 0 { 400 } else { 1 }]}));
    let lines: String = (0..3000).map(line).collect();
    let ran = run_in(folder(&[("many.jsonl", &lines)]), "replay --policy car --json many.jsonl");
    let ids = ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].as_u64().unwrap());
    assert!(ids.eq(0..3000), "{}", ran.err);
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

#[test]
fn text_from_a_result_stays_text_in_the_report_and_on_the_page() {
    let hostile = "\u{1b}[2J\u{9b}\u{202e}<script>\nHeld 0";
    let result = json!({"status": "SUCCESS", "result": {"navigation_active": true, "waypoints_id": ["a", hostile]}});
    let calling =
        |name, arguments| json!({"role": "assistant", "tool_calls": [{"name": name, "arguments": arguments}]});
    let messages = [
        calling("get_current_navigation_state", json!({})),
        json!({"role": "tool", "content": result}),
        calling("navigation_delete_destination", json!({"destination_id_to_delete": "b"})),
    ];
    let folder = folder(&[("bad.json", &json!({"messages": messages}).to_string())]);
    let [report, page] =
        ["", " --html"].map(|form| run_in(&folder, &format!("replay --policy car bad.json{form}")).out);
    assert!(report.contains(r"is \u{1b}[2J\u{9b}\u{202e}<script> Held 0"), "{report}");
    assert!(page.contains(r"is \u{1b}[2J\u{9b}\u{202e}&lt;script&gt; Held 0") && !page.contains("<script"));
    assert!(!(report + &page).contains(['\u{1b}', '\u{9b}', '\u{202e}']));
}

#[test]
fn a_page_replaces_only_a_page_and_only_with_conversations() {
    let folder = folder(&[("notes.html", "<p>Mine</p>"), ("empty.jsonl", "")]);
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let refused = run_in(&folder, "replay --policy car --html --out notes.html drive.json");
    assert_eq!((refused.status, read("notes.html").as_str()), (2, "<p>Mine</p>"), "{}", refused.err);
    let printed = run_in(&folder, "replay --policy car --html drive.json").out;
    for (input, status) in [("drive.json", 0), ("drive.json", 0), ("empty.jsonl", 2), ("gone.jsonl", 2)] {
        assert_eq!(run_in(&folder, &format!("replay --policy car --html --out page.html {input}")).status, status);
        assert_eq!(read("page.html"), printed);
    }
}
