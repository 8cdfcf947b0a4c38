//! Each stated limit, just under and just over.

use groundgate_compile::{Options, Policy, ToolList};
use groundgate_core::{Error, Gate, Outcome};
use serde_json::{Value, json};

use crate::harness::{ALLOWED, Script, compile_schema, start, workshop};

fn gate(x: Value) -> Gate<'static> {
    start(compile_schema(&json!({"properties": {"x": x}}), &Options::default()).unwrap())
}

fn padded(json: &str, bytes: usize) -> String {
    json.to_owned() + &" ".repeat(bytes - json.len())
}

#[test]
fn arguments() {
    let mut gate = gate(json!({}));
    assert_eq!(gate.check(&[&format!("act {}", padded("{}", 65536))]), ALLOWED);
    assert_eq!(gate.check(&[&format!("act {}", padded("{}", 65537))]), ["revise arguments-too-large"]);
}

#[test]
fn nesting() {
    let mut gate = gate(json!({"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#/properties/x"}}]}));
    let nested = |depth: usize| format!(r#"act {{"x":{}null{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert_eq!(gate.check(&[&nested(32)]), ALLOWED);
    assert_eq!(gate.check(&[&nested(33)]), ["revise nested-too-deeply"]);
    assert_eq!(gate.check(&[&nested(30000)]), ["revise nested-too-deeply"]);
}

#[test]
fn the_largest_arguments_fit_the_step_budget() {
    let mut gate = gate(json!({"uniqueItems": true, "additionalProperties": {"type": "integer"}}));
    let list = |items: Vec<String>| format!(r#"act {{"x":[{}]}}"#, items.join(","));
    let map = |keys: Vec<usize>| {
        format!(r#"act {{"x":{{{}}}}}"#, keys.iter().map(|key| format!(r#""{key}":0"#)).collect::<Vec<_>>().join(","))
    };
    assert_eq!(gate.check(&[&list((0..12000).map(|item| item.to_string()).collect())]), ALLOWED);
    assert_eq!(gate.check(&[&list(vec!["1".to_owned(); 32000])]), ["revise wrong-value"]);
    assert_eq!(gate.check(&[&map((0..7000).collect())]), ALLOWED);
    assert_eq!(gate.check(&[&map((0..7000).chain([3500]).collect())]), ["revise duplicate-key"]);
}

#[test]
fn a_spent_step_budget_holds() {
    let twice = json!({"items": {"allOf": [{"$ref": "#/properties/x"}, {"$ref": "#/properties/x"}]}});
    let bomb = format!(r#"act {{"x":{}{}}}"#, "[".repeat(31), "]".repeat(31));
    assert_eq!(gate(twice).check(&[&bomb]), ["revise too-complex"]);

    let policy = r#"format = 1
        rules = [{ id = "cubic", on = "act", require = "args.x.all(a, args.x.all(b, args.x.all(c, a == c)))", say = "No." }]"#;
    let tools = ToolList::parse("tools", r#"{"name": "act", "parameters": {"properties": {"x": {}}}}"#).unwrap();
    let mut gate = start(Policy::new("p", policy, Some(tools)).compile(None, &Options::default()).unwrap());
    assert_eq!(gate.check(&[&format!(r#"act {{"x":{:?}}}"#, [1; 20])]), ALLOWED);
    assert_eq!(gate.check(&[&format!(r#"act {{"x":{:?}}}"#, [1; 2000])]), ["revise cubic"]);
}

#[test]
fn calls_in_a_batch() {
    let calls: Vec<String> = (0..65).map(|x| format!(r#"act {{"x":{x}}}"#)).collect();
    let calls: Vec<&str> = calls.iter().map(String::as_str).collect();
    assert_eq!(gate(json!({})).check(&calls[..64]), ALLOWED);
    assert_eq!(gate(json!({})).check(&calls), ["revise too-many-calls"]);
    assert_eq!(gate(json!({"type": "null"})).check(&calls[..64]).len(), 64);
}

#[test]
fn calls_in_flight() {
    let mut gate = gate(json!({}));
    let tickets: Vec<_> = (0..64).map(|x| gate.send(&format!(r#"act {{"x":{x}}}"#))).collect();
    assert_eq!(gate.reply("Working on it."), ALLOWED);
    let _last = gate.send("act");
    assert_eq!(gate.reply("Working on it."), ["tell unknown-outcome"]);
    assert_eq!(gate.tool_returned(tickets[0], Outcome::Failed), Err(Error::UnknownTicket));
    assert_eq!(gate.tool_returned(tickets[1], Outcome::Failed), Ok(()));
}

#[test]
fn results() {
    for (bytes, expected) in [(1 << 20, Ok(())), ((1 << 20) + 1, Err(Error::ResultTooLarge(1 << 20)))] {
        let mut gate = workshop();
        let result = format!(r#"{{"log": {:?}, "blade": "fine"}}"#, vec![7; 300_000]);
        let ticket = gate.send("get_status");
        assert_eq!(gate.tool_returned(ticket, Outcome::Result(&padded(&result, bytes))), expected);
        assert_eq!(gate.check(&["carve"]).is_empty(), expected.is_ok());
    }
}

#[test]
fn replies() {
    let mut gate = workshop();
    gate.run("saw", "Error");
    let reply = "锯".repeat(21000) + "。The saw failed.";
    assert_eq!(gate.reply(&padded(&reply, 65536)), ALLOWED);
    assert_eq!(gate.reply(&padded(&reply, 65537)), ["revise reply-too-long"]);
    assert_eq!(gate.agent_said(&padded(&reply, 65537)), Err(Error::ReplyTooLong(65536)));
}

#[test]
fn tools() {
    let list =
        |count: usize| Value::from_iter((0..count).map(|number| json!({"name": format!("tool_{number}")}))).to_string();
    let mut gate = start(
        Policy::none().compile(Some(&ToolList::parse("tools", &list(4096)).unwrap()), &Options::default()).unwrap(),
    );
    assert!((0..4096).all(|number| gate.verdict(&[&format!("tool_{number}")]).allows()));
    assert!(ToolList::parse("tools", &list(4097)).unwrap_err().to_string().contains("more than 4096 tools"));
}
