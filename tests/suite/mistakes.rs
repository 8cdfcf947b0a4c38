//! A mistake in a policy is underlined where it stands, with advice.

use groundgate_compile::{Error, Options, Policy, ToolList};

const TOOLS: &str = r#"[{"name": "get_fan"}, {"name": "cool", "parameters": {"properties": {"zone": {"enum": ["FRONT", "REAR"]}}}},
    {"name": "set_fan", "parameters": {"properties": {"level": {"type": "integer", "maximum": 5}}, "required": ["level"]}}]"#;

const POLICY: &str = r#"format = 1
[facts]
hour = { type = "number" }
[state]
fan = { type = "number", label = "the fan" }
[tables]
trips = { key = "string", type = { km = "number" }, rows = 4 }
[let]
running = "after.fan > 0"
[tools.get_fan]
kind = "read"
reads.fan = "payload.fan"
[tools.set_fan]
sets.fan = "args.level"
[[rules]]
id = "cool-needs-fan"
on = "cool"
when = "args.zone == 'FRONT'"
require = "running"
fix.set_fan = { level = 1 }
say = "The fan is at {after.fan}."
"#;

fn compile(policy: &str) -> Result<groundgate_compile::OwnedPack, Error> {
    Policy::new("p.toml", policy, Some(ToolList::parse("tools", TOOLS)?)).compile(None, &Options::default())
}

#[test]
fn each_mistake_has_its_line_its_span_and_a_suggestion() {
    compile(POLICY).unwrap();
    #[rustfmt::skip]
    let cases = [
        // Replace this, with this: the line, what is underlined, and a part of the advice.
        ("[facts]", "[results]\nfailed = 'false'\nsucceeded = 'true'\n[facts]", 4, "'true'", "keep one"),
        ("format = 1", "format = 2", 1, "2", "update groundgate"),
        ("[facts]", "[fact]", 2, "fact", "`facts`"),
        ("label =", "lable =", 5, "lable", "`label`"),
        (r#"type = "number", l"#, r#"type = "numbr", l"#, 5, r#""numbr""#, "`number`"),
        (r#"label = "the fan""#, r#"max_age = "soon""#, 5, r#""soon""#, "500ms"),
        (r#"label = "the fan""#, "lookup.cool = {}", 5, "cool", "`reads`"),
        ("trips =", "fan =", 7, "fan", "share their names"),
        ("rows = 4", r#"rows = "4""#, 7, r#""4""#, "without quotes"),
        ("after.fan > 0", "after.fam > 0", 9, "fam", "`fan`"),
        ("after.fan > 0", "fan > 0", 9, "fan", "`after.fan`"),
        ("after.fan > 0", "after.hour > 0", 9, "after.hour", "`facts.hour`"),
        ("after.fan > 0", "after.fan > '0'", 9, "'0'", "without quotes"),
        ("after.fan > 0", "'ö' != '' && after.fam > 0", 9, "fam", "`fan`"),
        ("after.fan > 0", "after.fan / 2 > 0", 9, "after.fan / 2", "multiply"),
        ("after.fan > 0", "after.fan = 0", 9, "=", "CEL"),
        ("after.fan > 0", "sise(args.zone) > 0", 9, "sise", "`size`"),
        ("after.fan > 0", "size(args.zone) && true", 9, "size(args.zone)", "compare"),
        ("after.fan > 0", "before.trips['a'].kms > 0", 9, "kms", "`km`"),
        ("after.fan > 0", "before.trips[1].km > 0", 9, "1", "a string"),
        ("after.fan > 0", "timestamp('2024-01-01') > 5", 9, "5", "`timestamp(…)`"),
        ("after.fan > 0", "running", 9, "running", "recursive"),
        ("[tools.get_fan]", "[tools.get_fun]", 10, "get_fun", "`get_fan`"),
        (r#"kind = "read""#, r#"kind = "reed""#, 11, r#""reed""#, "`read`"),
        (r#"kind = "read""#, "", 12, "reads", "`kind = "),
        ("[tools.get_fan]\nkind = \"read\"\nreads.fan = \"payload.fan\"\n[tools.set_fan]\nsets", "[tools.set_fan]\nkind = \"read\"\nreads", 5, "fan", "`lookup.set_fan"),
        ("reads.fan", "reads.fun", 12, "fun", "`fan`"),
        ("reads.fan", "sets.fan", 12, "sets", "write"),
        ("sets.fan", "sets.hour", 14, "hour", "[state]"),
        (r#""args.level""#, r#""args.levl""#, 14, "levl", "`level`"),
        (r#""args.level""#, r#""args.level > 0""#, 14, "args.level > 0", "a number"),
        (r#""args.level""#, r#""payload.level""#, 14, "payload", "`args`"),
        (r#"on = "cool""#, r#"on = ["cool", "cooll"]"#, 17, r#""cooll""#, "`cool`"),
        (r#"on = "cool""#, "on = cool", 17, "cool", "quotes"),
        ("'FRONT'", "'FRNT'", 18, "'FRNT'", "`FRONT`"),
        ("== 'FRONT'", "in ['FRONT', 'BACK']", 18, "'BACK'", "`REAR`"),
        ("require =", "requires =", 19, "requires", "`require`"),
        (r#""running""#, r#""after.fan""#, 19, "after.fan", "compare"),
        (r#""running""#, r#""before.fan > 0""#, 20, "set_fan", "`after`"),
        ("fix.set_fan", "fix.set_fun", 20, "set_fun", "`set_fan`"),
        ("{ level = 1 }", "{ levl = 1 }", 20, "levl", "`level`"),
        ("{ level = 1 }", "{}", 20, "set_fan", "`level = …`"),
        ("{ level = 1 }", "{ level = true }", 20, "true", "a number"),
        ("{ level = 1 }", "{ level = 9 }", 20, "{ level = 9 }", "at most 5"),
        ("{ level = 1 }", r#"{ level = "1.5" }"#, 20, r#"{ level = "1.5" }"#, "whole number"),
        ("{after.fan}", "{after.fam}", 21, "fam", "`fan`"),
        ("{after.fan}", "{after.fan", 21, "{", "`}`"),
    ];
    let mut wrong = Vec::new();
    for (old, new, line, underlined, advice) in cases {
        assert!(POLICY.contains(old), "{old}");
        let Err(Error::Policy(mistakes)) = compile(&POLICY.replacen(old, new, 1)) else {
            panic!("{new} was not a mistake")
        };
        let mistake = &mistakes[0];
        if mistake.place() != format!("p.toml:{line}")
            || mistake.underlined() != underlined
            || !mistake.help.contains(advice)
        {
            wrong.push(format!("{new}: {} `{}` {mistake}: {}", mistake.place(), mistake.underlined(), mistake.help));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_sections_mistakes_are_reported_together() {
    let Err(Error::Policy(mistakes)) = compile(&POLICY.replace("s.fan =", "s.fun =")) else { panic!() };
    assert_eq!(mistakes.len(), 2);
}

#[test]
fn a_policy_states_its_format() {
    assert!(compile(&POLICY.replace("format = 1", "")).unwrap_err().to_string().contains("`format` is missing"));
}

#[test]
fn an_expression_past_the_limits_is_refused() {
    let doubling: String = (0..40).map(|n| format!("d{} = \"d{n} + d{n}\"\n", n + 1)).collect();
    for (running, definitions) in [
        ("(".repeat(500) + "true" + &")".repeat(500), String::new()),
        ("1 + ".repeat(1900) + "1 > 0", String::new()),
        ("1 + (".repeat(26) + "1" + &")".repeat(26) + " > 0", String::new()),
        ("d40 > 0".to_owned(), format!("d0 = \"1\"\n{doubling}")),
    ] {
        let policy = POLICY.replace("after.fan > 0", &running).replace("[let]\n", &format!("[let]\n{definitions}"));
        let error = compile(&policy).unwrap_err().to_string();
        assert!(
            ["limit", "too long", "nest"].iter().any(|word| error.contains(word)) && !error.contains("Error("),
            "{error}"
        );
    }
}
