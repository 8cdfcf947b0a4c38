use groundgate_compile::{Error, Options, Policy, ToolList};
use groundgate_core::json::validate;
use groundgate_core::{Call, Gate};
use serde_json::Value;

use super::{json_files, read, shared};
use crate::harness::{Script, compile_schema, start};

fn open_options() -> Options {
    Options { close_arguments: false, ..Options::default() }
}

/// Returns how many tests pass and how many are refused at compile time. None may be answered wrongly.
fn conformance(draft: &str, dialect: Option<&str>) -> (usize, usize) {
    let (mut passed, mut refused) = (0, 0);
    for file in json_files(&format!("suites/json-schema/{draft}")) {
        for mut group in
            serde_json::from_slice::<Vec<Value>>(&read(&format!("suites/json-schema/{draft}/{file}"))).unwrap()
        {
            if let (Some(schema), Some(dialect)) = (group["schema"].as_object_mut(), dialect) {
                schema.entry("$schema").or_insert(dialect.into());
            }
            let tests = group["tests"].as_array().unwrap();
            let compiled = match compile_schema(&group["schema"], &open_options()) {
                Err(Error::Schema { problem, .. }) if problem.contains("not supported") => {
                    refused += tests.len();
                    continue;
                }
                other => other.unwrap_or_else(|error| panic!("{file}, {}: {error}", group["description"])),
            };
            let pack = compiled.pack();
            let (mut state, mut scratch) = (vec![0; pack.state_bytes()], vec![0; pack.scratch_bytes()]);
            let mut gate = Gate::new(pack, &mut state, &mut scratch).unwrap();
            for test in tests {
                gate.user_said("Next.");
                let verdict = gate.check_calls(&[Call { name: "act", arguments: &test["data"].to_string() }]);
                let place = format!("{file}, {}, {}", group["description"], test["description"]);
                assert_eq!(verdict.allows(), test["valid"], "{place}");
                assert!(verdict.findings().all(|finding| finding.rule != "too-complex"), "{place}");
                passed += 1;
            }
        }
    }
    println!("{draft}: {passed} pass, {refused} are refused at compile time");
    (passed, refused)
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn json_schema_2020_12() {
    let (passed, refused) = conformance("draft2020-12", None);
    assert!(passed >= 960 && passed + refused == 1299);
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn json_schema_draft_7() {
    let (passed, refused) = conformance("draft7", Some("http://json-schema.org/draft-07/schema#"));
    assert!(passed >= 860 && passed + refused == 927);
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn json_texts_by_the_reader_and_by_the_schema_check() {
    let (files, mut gate) = (json_files("suites/json"), start(compile_schema(&true.into(), &open_options()).unwrap()));
    assert_eq!(files.len(), 283);
    for file in files {
        let is_json = file.starts_with("y_");
        let Ok(text) = String::from_utf8(read(&format!("suites/json/{file}"))) else {
            assert!(!is_json, "{file}");
            continue;
        };
        assert_eq!(validate(&text).is_ok(), is_json, "{file}");
        // As arguments, a repeated key is held and blank text means `{}`.
        let passes = is_json && !file.contains("duplicated_key") || text.trim_matches(' ').is_empty();
        assert_eq!(gate.check(&[&format!("act {text}")]).is_empty(), passes, "{file}");
    }
}

#[test]
#[ignore = "needs GROUNDGATE_SHARED"]
fn every_tool_written_by_others_loads() {
    let count = |file: String| {
        let tools = ToolList::open(&shared(&format!("suites/tool-lists/{file}"))).unwrap();
        Policy::none().compile(Some(&tools), &Options::default()).unwrap().pack().tables().tools.len()
    };
    assert_eq!(json_files("suites/tool-lists").into_iter().map(count).sum::<usize>(), 282);
}
