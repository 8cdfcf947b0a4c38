//! Tool lists as providers write them, and live lists over a catalogue.

use groundgate_agent::Packs;
use groundgate_compile::{Options, Policy, ToolList};
use serde_json::{Value, json};

use crate::harness::{ALLOWED, Script, project_file, start, test_policy};

fn catalogue() -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(project_file("tests/policies/workshop.json")).unwrap()).unwrap()
}

fn edited(name: &str, edit: impl Fn(&mut Value)) -> String {
    let mut tools = catalogue();
    tools.iter_mut().filter(|tool| tool["name"] == name).for_each(edit);
    tools.retain(|tool| !tool.is_null());
    Value::from(tools).to_string()
}

#[test]
fn every_providers_layout_gives_the_same_pack() {
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    let flat = json!({"name": "act", "parameters": schema});
    let packs = [
        json!([{"type": "function", "function": flat}]),
        json!([{"type": "function", "name": "act", "parameters": schema, "strict": true}]),
        json!({"model": "m", "tools": [{"name": "act", "input_schema": schema}]}),
        json!([{"functionDeclarations": [flat]}]),
        json!([{"function_declarations": [{"name": "act", "parameters": null, "parameters_json_schema": schema}]}]),
        json!({"jsonrpc": "2.0", "result": {"tools": [{"name": "act", "inputSchema": schema, "outputSchema": schema}]}}),
        json!([flat, flat]),
        flat.clone(),
    ]
    .map(|list| Policy::none().compile(Some(&ToolList::parse("tools", &list.to_string()).unwrap()), &Options::default()).unwrap());
    assert!(packs.iter().all(|pack| pack.bytes() == packs[0].bytes()));
    assert_eq!(packs[0].pack().tables().properties.len(), 1);
}

#[test]
fn a_broken_list_is_refused_with_the_cause() {
    for (list, expected) in [
        ("", "is blank"),
        (r#"[{"name": "a"},"#, "line 1 column 15"),
        (r#"[{"name": "a"}, {"type": "web_search"}]"#, "tool 2 has no `name`"),
        (r#"["a"]"#, "tool 1 is not an object"),
        (r#"[{"name": "a"}, {"name": "a", "parameters": {}}]"#, "two different tools are called `a`"),
        (r#"[{"name": "a", "schema": {"properties": {}}}]"#, "has its schema under `schema`"),
    ] {
        let error = ToolList::parse("tools.json", list).unwrap_err().to_string();
        assert!(error.starts_with("tools.json: ") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_list_that_only_lacks_things_shares_the_catalogues_pack() {
    let mut packs = Packs::of_policy(test_policy("workshop"), None, Options::default()).unwrap();
    let usual = packs.get(None).unwrap();
    let mut missing = |list: String| {
        let setup = packs.get(Some(&list)).unwrap();
        let missing =
            setup.availability.iter().filter(|(_, is_there)| !is_there).map(|(capability, _)| capability.to_string());
        std::sync::Arc::ptr_eq(&setup.pack, &usual.pack).then(|| missing.collect::<Vec<_>>().join(" "))
    };
    let without_count =
        json!({"type": "object", "required": ["supplier"], "properties": {"supplier": {"type": "string"}}});
    assert_eq!(missing(edited("saw", |tool| *tool = Value::Null)).unwrap(), "saw");
    assert_eq!(missing(edited("order", |tool| tool["parameters"] = without_count.clone())).unwrap(), "order.count");
    assert_eq!(
        missing(edited("order", |tool| tool["parameters"]["properties"]["count"]["description"] = json!("How many")))
            .unwrap(),
        ""
    );
    assert_eq!(missing(edited("order", |tool| tool["parameters"]["properties"]["count"]["maximum"] = json!(3))), None);
    assert_eq!(missing(edited("order", |tool| tool["parameters"]["properties"]["rush"] = json!({}))), None);
    assert_eq!(missing(edited("order", |tool| tool["parameters"]["required"] = json!([]))), None);
    assert_eq!(missing(edited("saw", |tool| tool["name"] = json!("drill"))), None);
}

#[test]
fn any_other_list_gets_a_pack_with_its_own_schemas_and_the_catalogues_gaps() {
    let live = json!([
        {"name": "order", "parameters": {"properties": {"count": {"maximum": 3}}}},
        {"name": "set_power", "parameters": {"properties": {"level": {"type": "integer", "maximum": 3}}}},
        {"name": "drill"},
    ]);
    let live = ToolList::parse("live", &live.to_string()).unwrap();
    let mut gate = start(test_policy("workshop").compile(Some(&live), &Options::default()).unwrap());
    assert_eq!(gate.check(&["drill"]), ALLOWED);
    assert_eq!(gate.check(&["saw"]), ["tell missing-tool"]);
    assert_eq!(gate.check(&[r#"order {"count":1}"#]), ["tell missing-parameter"]);
    assert_eq!(gate.check(&[r#"set_power {"level":4}"#]), ["revise wrong-value"]);
    assert_eq!(gate.check(&[r#"set_power {"level":3}"#]), ["tell power-needs-guard"]);
}
