//! Each stated limit of a gate, just under and just over, on a host and in firmware.

use groundgate_compile::{Limits, Options, Policy, ToolList};
use groundgate_core::{Error, Gate, Outcome};
use serde_json::{Value, json};

use crate::harness::{ALLOWED, Script, call, compile_schema, start};
use crate::meter::capped;

/// The numbers of the manual.
struct Stated {
    limits: Limits,
    arguments: usize,
    result: usize,
    reply: usize,
    question: usize,
    heard: usize,
    clauses: usize,
    calls: usize,
    history: usize,
    debts: usize,
    kept: usize,
    steps: usize,
    work: usize,
}

const HOST: Stated = Stated {
    limits: Limits::HOST,
    arguments: 64 << 10,
    result: 1 << 20,
    reply: 64 << 10,
    question: 16 << 10,
    heard: 8 << 10,
    clauses: 128,
    calls: 64,
    history: 256,
    debts: 32,
    kept: 512,
    steps: 16 << 20,
    work: 320 << 10,
};

const FIRMWARE: Stated = Stated {
    limits: Limits::FIRMWARE,
    arguments: 8000,
    result: 8000,
    reply: 2 << 10,
    question: 1280,
    heard: 640,
    clauses: 32,
    calls: 20,
    history: 48,
    debts: 8,
    kept: 160,
    steps: 64 << 10,
    work: 4 << 10,
};

const POLICY: &str = r#"format = 1
    progress.steps = 1000
    subjects.fan = { label = "the fan", words = ["fan"] }
    subjects.heat = { label = "the heat", words = ["heat"] }
    terms = { cash = ["cash"], card = ["card"] }
    choices.means = { cash = "cash", card = "card" }
    state.door = { type = "bool" }
    state.means = { type = "string", choices = "means", life = "conversation" }

    [tools]
    look = { kind = "read", reads.door = { from = "payload.door", when = "size(args.x) >= 0" } }
    fan = { subject = "fan", ground.x = {} }
    heat = { subject = "heat", ground.x = {} }
    pay.ground.x = {}
    wipe_disk.confirm = true

    [[rules]]
    id = "door"
    on = "enter"
    require = "before.door"
    say = "No."

    [[rules]]
    id = "cash-only"
    on = "refund"
    require = "before.means == 'cash'"
    say = "No."

    [[rules]]
    id = "squares"
    on = "square"
    require = "args.x.all(a, args.x.all(b, a == b))"
    say = "No."

    [[rules]]
    id = "copies"
    on = "copy"
    require = "size([args.x, args.x, args.x, args.x, args.x, args.x, args.x, args.x]) == 8"
    say = "No."

    [[rules]]
    id = "items"
    on = "each"
    each = "args.x"
    require = "item < 0"
    say = "Not {item}.""#;

impl Stated {
    fn options(&self) -> Options {
        Options { limits: self.limits, ..Options::default() }
    }

    /// One tool, `act`, with this schema for its argument `x`.
    fn schema(&self, x: Value) -> Gate<'static> {
        start(compile_schema(&json!({"properties": {"x": x}}), &self.options()).unwrap())
    }

    fn gate(&self) -> Gate<'static> {
        let names = "act look fan heat pay wipe_disk enter refund square copy each".split(' ');
        let tools = Value::from_iter(names.map(|name| json!({"name": name, "parameters": {"properties": {"x": {}}}})));
        let tools = ToolList::parse("tools", &tools.to_string()).unwrap();
        start(Policy::new("policy", POLICY, Some(tools)).compile(None, &self.options()).unwrap())
    }
}

fn on_both(test: impl Fn(&Stated)) {
    capped(|| [HOST, FIRMWARE].iter().for_each(test));
}

fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

/// A sentence of so many bytes, which says nothing.
fn filler(bytes: usize) -> String {
    "z".repeat(bytes - 1) + "\n"
}

fn with(tool: &str, x: impl Into<Value>) -> String {
    format!("{tool} {}", json!({"x": x.into()}))
}

fn check_all(gate: &mut Gate<'_>, calls: &[String]) -> Vec<String> {
    gate.check(&calls.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn arguments() {
    on_both(|stated| {
        let (mut gate, act) = (stated.gate(), |bytes| format!("act {}", padded("{}", bytes)));
        assert_eq!(gate.check(&[&act(stated.arguments)]), ALLOWED);
        assert_eq!(gate.check(&[&act(stated.arguments + 1)]), ["revise arguments-too-large"]);
        assert_eq!(gate.confirm(call(&act(stated.arguments + 1))), Err(Error::InvalidCall));
    });
}

#[test]
fn nesting() {
    on_both(|stated| {
        let nested =
            |depth: usize| format!(r#"{{"door":true,"x":{}null{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
        let act = |depth| format!("act {}", nested(depth).replace(r#""door":true,"#, ""));
        let mut gate =
            stated.schema(json!({"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#/properties/x"}}]}));
        assert_eq!(gate.check(&[&act(32)]), ALLOWED);
        assert_eq!(gate.check(&[&act(33)]), ["revise nested-too-deeply"]);
        assert_eq!(gate.check(&[&act(stated.arguments / 2 - 9)]), ["revise nested-too-deeply"]);

        for depth in [32, 33] {
            let mut gate = stated.gate();
            let ticket = gate.send(&with("look", ""));
            assert_eq!(gate.tool_returned(ticket, Outcome::Result(&nested(depth))).is_ok(), depth == 32);
            assert_eq!(gate.check(&["enter"]).is_empty(), depth == 32);
        }
    });
}

#[test]
fn exponents() {
    let mut gate = HOST.schema(json!({"maximum": 1}));
    assert_eq!(gate.check(&[r#"act {"x":1e-99999999}"#]), ALLOWED);
    assert_eq!(gate.check(&[r#"act {"x":1e99999999}"#]), ["revise wrong-value"]);
    assert_eq!(gate.check(&[r#"act {"x":1e-100000000}"#]), ["revise malformed-arguments"]);
}

#[test]
fn the_largest_arguments_fit_the_step_budget() {
    capped(|| {
        let mut gate = HOST.schema(json!({"uniqueItems": true, "additionalProperties": {"type": "integer"}}));
        let map = |keys: Vec<usize>| {
            let members: Vec<_> = keys.iter().map(|key| format!(r#""{key}":0"#)).collect();
            format!(r#"act {{"x":{{{}}}}}"#, members.join(","))
        };
        assert_eq!(gate.check(&[&with("act", Vec::from_iter(0..12000))]), ALLOWED);
        assert_eq!(gate.check(&[&with("act", vec![1; 32000])]), ["revise wrong-value"]);
        assert_eq!(gate.check(&[&map((0..7000).collect())]), ALLOWED);
        assert_eq!(gate.check(&[&map((0..7000).chain([3500]).collect())]), ["revise duplicate-key"]);
    });
}

#[test]
fn a_spent_step_budget_holds() {
    on_both(|stated| {
        let twice = json!({"items": {"allOf": [{"$ref": "#/properties/x"}, {"$ref": "#/properties/x"}]}});
        let bomb = format!(r#"act {{"x":{}{}}}"#, "[".repeat(31), "]".repeat(31));
        assert_eq!(stated.schema(twice).check(&[&bomb]), ["revise too-complex"]);

        // Each pair of items takes between 4 and 16 steps.
        let square = |steps_a_pair: usize| with("square", vec![1; (stated.steps / steps_a_pair).isqrt()]);
        assert_eq!(stated.gate().check(&[&square(16)]), ALLOWED);
        assert_eq!(stated.gate().check(&[&square(4)]), ["revise squares"]);
    });
}

#[test]
fn searching_what_was_said_takes_steps() {
    let mut gate = FIRMWARE.gate();
    gate.user_said(&(filler(600) + "Pay k7q."));
    assert_eq!(gate.check(&[&with("pay", vec!["k7q"; 100])]), ALLOWED);
    assert_eq!(gate.check(&[&with("pay", vec!["k7q"; 1000])]), ["ask ungrounded"]);
}

#[test]
fn working_memory() {
    on_both(|stated| {
        // The list has the text eight times, and the last copy twice while it is added.
        let copy = |bytes: usize| with("copy", "z".repeat(bytes));
        assert_eq!(stated.gate().check(&[&copy(stated.work / 9 - 8)]), ALLOWED);
        assert_eq!(stated.gate().check(&[&copy(stated.work / 8)]), ["revise copies"]);
    });
}

#[test]
fn calls_in_a_batch() {
    on_both(|stated| {
        let calls: Vec<_> = (0..=stated.calls).map(|x| with("act", x)).collect();
        assert_eq!(check_all(&mut stated.gate(), &calls[1..]), ALLOWED);
        assert_eq!(check_all(&mut stated.gate(), &calls), ["revise too-many-calls"]);
        assert_eq!(check_all(&mut stated.schema(json!({"type": "null"})), &calls[1..]).len(), stated.calls);
    });
}

#[test]
fn findings_in_a_verdict() {
    on_both(|stated| {
        let findings = |items: usize| stated.gate().check(&[&with("each", Vec::from_iter(0..items))]).len();
        assert_eq!([7, 8, 9].map(|more| findings(stated.calls + more) - stated.calls), [7, 8, 8]);
    });
}

#[test]
fn calls_in_flight() {
    on_both(|stated| {
        let mut gate = stated.gate();
        let tickets: Vec<_> = (0..stated.calls).map(|x| gate.send(&with("act", x))).collect();
        assert_eq!(gate.reply("Working on it."), ALLOWED);
        let _last = gate.send("act");
        assert_eq!(gate.reply("Working on it."), ["tell unknown-outcome"]);
        assert_eq!(gate.tool_returned(tickets[0], Outcome::Failed), Err(Error::UnknownTicket));
        assert_eq!(gate.tool_returned(tickets[1], Outcome::Failed), Ok(()));
    });
}

#[test]
fn different_calls_in_a_turn() {
    on_both(|stated| {
        let mut gate = stated.gate();
        (1..stated.history).for_each(|x| gate.run(&with("act", x), "{}"));
        let last = [with("act", "last"), with("act", "one more")];
        assert_eq!(check_all(&mut gate, &last[..1]), ALLOWED);
        assert_eq!(check_all(&mut gate, &last), ["tell too-many-steps"]);
        gate.run(&last[0], "{}");
        assert_eq!(check_all(&mut gate, &last[1..]), ["tell too-many-steps"]);
        gate.user_said("Go on.");
        assert_eq!(check_all(&mut gate, &last), ALLOWED);
    });
}

#[test]
fn confirmed_calls() {
    on_both(|stated| {
        let (mut gate, calls) = (stated.gate(), Vec::from_iter((0..=stated.calls).map(|x| with("wipe_disk", x))));
        calls.iter().for_each(|text| gate.confirm(call(text)).unwrap());
        assert_eq!(check_all(&mut gate, &calls[..stated.calls]), ALLOWED);
        assert_eq!(check_all(&mut gate, &calls[stated.calls..]), ["ask needs-confirmation"]);
    });
}

#[test]
fn debts() {
    on_both(|stated| {
        for (count, expected) in [(stated.debts, &ALLOWED[..]), (stated.debts + 1, &["tell too-many-debts"])] {
            let (mut gate, fields) = (stated.gate(), (0..count).map(|field| (format!("field{field}"), "unknown")));
            gate.run(&with("look", ""), &Value::from_iter(fields).to_string());
            assert_eq!(gate.reply("Here.").len(), stated.debts);
            assert_eq!(gate.check(&["act"]), expected);
        }
    });
}

#[test]
fn results() {
    on_both(|stated| {
        let result = json!({"log": vec![7; stated.result / 2 - 16], "door": true}).to_string();
        for (bytes, expected) in
            [(stated.result, Ok(())), (stated.result + 1, Err(Error::ResultTooLarge(stated.result)))]
        {
            let mut gate = stated.gate();
            let ticket = gate.send(&with("look", ""));
            assert_eq!(gate.tool_returned(ticket, Outcome::Result(&padded(&result, bytes))), expected);
            assert_eq!(gate.check(&["enter"]).is_empty(), expected.is_ok());
        }
    });
}

#[test]
fn arguments_that_a_reading_needs() {
    on_both(|stated| {
        // They are kept with a space after them.
        let longest = stated.kept - r#"{"x":""} "#.len();
        for bytes in [longest, longest + 1] {
            let mut gate = stated.gate();
            let _in_the_first_slot = gate.send("act");
            gate.run(&with("look", "z".repeat(bytes)), r#"{"door": true}"#);
            assert_eq!(gate.check(&["enter"]).is_empty(), bytes == longest);
        }
    });
}

#[test]
fn replies() {
    on_both(|stated| {
        let mut gate = stated.gate();
        gate.run("pay", "Error");
        let reply = "锯".repeat(stated.reply / 3 - 9) + "。Pay failed.";
        assert_eq!(gate.reply(&padded(&reply, stated.reply)), ALLOWED);
        assert_eq!(gate.reply(&padded(&reply, stated.reply + 1)), ["revise reply-too-long"]);
        assert_eq!(gate.agent_said(&padded(&reply, stated.reply + 1)), Err(Error::ReplyTooLong(stated.reply)));
        assert_eq!(gate.reply("Here."), ["tell failed-write"]);
    });
}

/// Each `%` is a word, so folding doubles it, and the text all but fills the firmware's working memory.
#[test]
fn the_longest_text_is_read_to_its_end_however_it_folds() {
    on_both(|stated| {
        let longest = |end: &str| "%".repeat(stated.reply - end.len()) + end;
        let mut gate = stated.gate();
        gate.user_said("Fan to 3.");
        assert_eq!(gate.reply(&longest("\nI have set the fan.")), ["revise false-claim"]);
        gate.user_said(&longest("\nFan to 4."));
        assert_eq!(gate.check(&[&with("fan", 3)]), ["ask ungrounded"]);
        assert_eq!(gate.check(&[&with("fan", 4)]), ALLOWED);
    });
}

#[test]
fn what_the_user_says_at_once() {
    on_both(|stated| {
        for (bytes, is_read) in [(stated.reply, true), (stated.reply + 1, false)] {
            let mut gate = stated.gate();
            gate.user_said("Fan to 3. Pay k7q. In cash.");
            gate.agent_said("Shall I wipe the disk?").unwrap();
            gate.user_said(&padded("Yes.", bytes));
            for call in [with("fan", 3), with("pay", "k7q"), "refund".into(), "wipe_disk".into()] {
                assert_eq!(gate.check(&[&call]).is_empty(), is_read, "{call}");
            }
        }
    });
}

#[test]
fn a_reply_that_a_yes_counts_for() {
    on_both(|stated| {
        // Folded, its question mark is a word, and an end follows it.
        let question = "Shall I wipe the disk?";
        let longest = stated.question - question.len() - 2;
        for (bytes, expected) in [(longest, &ALLOWED[..]), (longest + 1, &["ask needs-confirmation"])] {
            let mut gate = stated.gate();
            gate.agent_said(&(filler(bytes) + question)).unwrap();
            gate.user_said("Yes.");
            assert_eq!(gate.check(&["wipe_disk"]), expected);
        }
    });
}

#[test]
fn words_that_are_kept_for_ids() {
    on_both(|stated| {
        let longest = stated.heard - "pay k7q\n".len();
        for (bytes, expected) in [(longest, &ALLOWED[..]), (longest + 1, &["ask ungrounded"])] {
            let mut gate = stated.gate();
            gate.user_said("Pay k7q.");
            gate.user_said(&filler(bytes));
            assert_eq!(gate.check(&[&with("pay", "k7q")]), expected);
        }
    });
}

#[test]
fn a_value_that_is_too_long_to_look_for_is_neither_grounded_nor_described() {
    on_both(|stated| {
        let (mut gate, long) = (stated.gate(), "%".repeat(stated.arguments - 8));
        gate.agent_said("Shall I wipe the disk?").unwrap();
        gate.user_said("Yes.");
        assert_eq!(gate.check(&[&with("pay", &*long)]), ["ask ungrounded"]);
        assert_eq!(gate.check(&[&with("wipe_disk", &*long)]), ["ask needs-confirmation"]);
    });
}

#[test]
fn clauses_that_may_ground_a_value() {
    on_both(|stated| {
        for (count, expected) in [(stated.clauses, &ALLOWED[..]), (stated.clauses + 1, &["ask ungrounded"])] {
            let mut gate = stated.gate();
            gate.user_said("Fan to 3.");
            gate.user_said(&(1..count).map(|level| format!("Heat to {level}. ")).collect::<String>());
            assert_eq!(gate.check(&[&with("fan", 3)]), expected);
        }
    });
}
