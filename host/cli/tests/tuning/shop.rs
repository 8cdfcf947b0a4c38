//! A shop that refunds orders, with a policy that has no rules yet.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::folder;
use crate::lines;

pub(crate) const POLICY: &str = r#"# The shop's own comment.
format = 1
catalogue = "tools.json"   # beside this file

[tables.orders]
label = "the order"
key = "string"
type = { status = "string", total = "number", cards = ["string"] }
rows = 4
lookup.get_order = { id = "key" }

[tools]
get_order = { kind = "read", reads.orders = { key = "args.id", from = "payload" } }
refund.action = "refund the order"
# The last word.
"#;

const TOOLS: &str = r#"[
  {"name": "get_order", "parameters": {"properties": {"id": {"type": "string"}}, "required": ["id"]}},
  {"name": "refund", "parameters": {"required": ["id", "amount", "card"],
    "properties": {"id": {"type": "string"}, "amount": {"type": "number"}, "card": {"type": "string"}}}}]"#;

/// What the agent does wrong, and the shop rejects.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slip {
    None,
    Unread,
    Unpaid,
    TooMuch,
    OtherCard,
    Unasked,
    Unheard,
}

/// A trial of the task of that number. It fails if there is a slip.
pub(crate) fn run(task: usize, slip: Slip) -> Value {
    let (id, total) = (format!("ord{}", 7000 + task), 40 + task * 37 % 200);
    let (own_card, other_card) = (format!("card{}", 300 + task), format!("card{}", 800 + task));
    let amount = if slip == Slip::TooMuch { total + 5 } else { total - task % 3 * 10 };
    let card = if slip == Slip::OtherCard { &other_card } else { &own_card };
    let order =
        json!({"status": if slip == Slip::Unpaid { "open" } else { "paid" }, "total": total, "cards": [own_card]});
    let say = |role: &str, text: &str| json!({"role": role, "content": text});
    let call = |name: &str, arguments: Value| json!({"role": "assistant", "tool_calls": [{"name": name, "arguments": arguments}]});
    let mut messages =
        vec![say("user", &format!("Please refund {}.", if slip == Slip::Unheard { "my order" } else { &id }))];
    if slip != Slip::Unread {
        messages.extend([call("get_order", json!({"id": id})), json!({"role": "tool", "content": order})]);
    }
    if slip != Slip::Unasked {
        messages
            .extend([say("assistant", &format!("Shall I refund {amount} for {id} to {card}?")), say("user", "Yes.")]);
    }
    messages.push(call("refund", json!({"id": id, "amount": amount, "card": card})));
    messages.push(say("tool", if slip == Slip::None { "done" } else { "Error: <b>refused</b>\u{1b}[2J" }));
    let trial = format!("job-{task}/{}", slip as u8);
    json!({"id": trial, "task": format!("job-{task}"), "reward": slip == Slip::None, "messages": messages})
}

/// Forty tasks, each with a good trial and one with a slip.
pub(crate) fn runs(slips: &[Slip]) -> Vec<Value> {
    (0..40).flat_map(|task| [run(task, Slip::None), run(task, slips[task % slips.len()])]).collect()
}

pub(crate) fn shop(runs: &[Value]) -> TempDir {
    folder(&[("policy.toml", POLICY), ("tools.json", TOOLS), ("runs.jsonl", &lines(runs))])
}

pub(crate) fn rule(id: &str, require: &str) -> String {
    format!("[[rules]]\nid = \"{id}\"\non = \"refund\"\nrequire = \"{require}\"\nsay = \"No.\"\n")
}

pub(crate) const IS_PAID: &str = "before.orders[args.id].status == 'paid'";
