//! The rule language, one condition at a time.

use groundgate_compile::{Options, Policy, ToolList};

use crate::harness::{Script, start};

const ARGUMENTS: &str = r#"act {"n": 5.0, "big": 9007199254740993, "huge": 1e300, "s": "K\u00f6ln \"Nord\"", "none": null,
    "list": [3, 1, 2], "map": {"a": {"x": 1}, "b": {"x": 2}}, "nested": [[1, 2], [3]], "at": "2024-02-28T23:30:00+01:00"}"#;

/// `true`, `false`, `read`, `tell`, or `fault` for a rule that cannot be evaluated.
fn outcome(condition: &str) -> &'static str {
    let tools = r#"[{"name": "act", "parameters": {"additionalProperties": true}}, {"name": "look"}]"#;
    let policy = format!(
        r#"format = 1
        facts.unset.type = "bool"
        state.unread.type = "bool"
        tools.look = {{ kind = "read", reads.unread = "payload" }}
        let."twice(x)" = "x + x"
        let.six = "twice(3)"
        [[rules]]
        id = "rule"
        on = "act"
        require = '''{condition} '''
        say = "False.""#
    );
    let pack =
        Policy::new("test", &policy, Some(ToolList::parse("tools", tools).unwrap())).compile(None, &Options::default());
    let mut gate = start(pack.unwrap_or_else(|error| panic!("{condition}: {error}")));
    match (gate.check(&[ARGUMENTS]).first().map(|finding| &finding[..4]), gate.text(ARGUMENTS).as_str()) {
        (None, _) => "true",
        (Some("read"), _) => "read",
        (Some("tell"), _) => "tell",
        (_, "False.") => "false",
        _ => "fault",
    }
}

/// Each is also tried negated, so that an evaluator that says yes to everything fails.
fn assert_true(conditions: &[&str]) {
    for condition in conditions {
        assert_eq!((outcome(condition), outcome(&format!("!({condition})"))), ("true", "false"), "{condition}");
    }
}

fn assert_unknown(expected: &str, conditions: &[&str]) {
    for condition in conditions {
        assert_eq!((outcome(condition), outcome(&format!("!({condition})"))), (expected, expected), "{condition}");
    }
}

#[test]
fn numbers_are_exact_decimals() {
    assert_true(&[
        "0.1 + 0.2 == 0.3",
        "args.n == 5 && args.n >= 5 && args.n <= 5 && args.n > 4.999 && args.n < 5.001",
        "args.big != 9007199254740992 && args.big - 1 == 9007199254740992",
        "-args.n * 1.5 == -7.5",
        "17 % args.n == 2 && -17 % 5 == -2",
        "args.huge > args.big && -args.huge < 0.001",
    ]);
}

#[test]
fn strings_compare_decoded() {
    assert_true(&[
        r#"args.s == 'Köln "Nord"' && size(args.s) == 11"#,
        "args.s.startsWith('Kö') && args.s.endsWith('d\"') && args.s.contains('öln') && args.s.contains('')",
        "!args.s.contains('Süd') && !'a'.endsWith('ba') && !'a'.startsWith('ab')",
        "'a' + args.s + 'z' == 'aKöln \"Nord\"z'",
        "'2024-05-09' < '2024-05-10'",
    ]);
}

#[test]
fn lists_and_maps() {
    assert_true(&[
        "args.list[0] == 3 && args.list[size(args.list) - 1] == 2",
        "args.list.indexOf(2) == 2 && args.list.indexOf(9) == -1",
        "1 in args.list && !(4 in args.list) && 'a' in args.map && !('c' in args.map)",
        "args.list.all(x, x > 0) && !args.list.all(x, x > 1) && args.list.exists(x, x == 2) && !args.list.exists(x, x == 4)",
        "[].all(x, false) && ![].exists(x, true) && [].sum() == 0",
        "args.list.filter(x, x > 1).map(x, x * 10) == [30, 20]",
        "args.nested.map(inner, inner.map(x, x + args.n)) == [[6, 7], [8]]",
        "args.nested.map(inner, inner.filter(x, x > 1).sum()).sum() == 5",
        "args.map.map(name, args.map[name].x).sum() == 3 && size(args.map) == 2",
        "args.list.map(x, {'id': 'n' + args.s, 'x': x})[1].x == 1",
        "{'b': {'x': args.n - 3}, 'a': {'x': 1}} == args.map",
        "has(args.n) && !has(args.other) && has(args.map.a.x) && args.none == null && args.n != null",
    ]);
}

#[test]
fn times_and_durations() {
    assert_true(&[
        "timestamp(args.at) == timestamp('2024-02-28T22:30:00Z')",
        "timestamp(args.at) + duration('25h30m') == timestamp('2024-03-01')",
        "timestamp('2023-03-01') - timestamp('2023-02-28') == duration('24h')",
        "timestamp('2024-01-01 00:00:00.5') - timestamp('2023-12-31T23:59') > duration('60s')",
        "timestamp('2100-03-01') - timestamp('2000-02-29') == duration('36525d')",
    ]);
}

#[test]
fn named_expressions_and_choices() {
    assert_true(&[
        "six == 6 && twice(twice(args.n)) == 20",
        "args.list.all(x, twice(x) > x)",
        "(args.n > 9 ? 'a' : 'b') == 'b'",
    ]);
}

#[test]
fn one_known_side_can_decide() {
    assert_true(&[
        "!(false && before.unread) && !(before.unread && false)",
        "(true || facts.unset) && (facts.unset || true)",
        "args.list.exists(x, x == 2 || before.unread)",
        "!args.list.all(x, x != 2 && facts.unset)",
        "args.missing == 1 || true",
        "true ? true : before.unread",
    ]);
}

#[test]
fn what_is_not_known_never_passes() {
    assert_unknown(
        "read",
        &["before.unread", "known(before.unread)", "before.unread && facts.unset", "before.unread ? true : true"],
    );
    assert_unknown("read", &["size(args.list.filter(x, before.unread)) >= 0", "[before.unread] == [true]"]);
    assert_unknown("tell", &["facts.unset", "(before.unread && false) || facts.unset"]);
    assert_unknown(
        "fault",
        &[
            "args.missing == 1",
            "args.list[3] == 1",
            "args.list[-1] == 1",
            "args.list[0.5] == 1",
            "args.s > 1",
            "args.n && true",
            "args.n ? true : true",
            "args.big * args.big > 0",
            "args.huge + 1 > 0",
            "args.n % 0 == 0",
            "args.n.all(x, true)",
            "timestamp('2023-02-29') < timestamp(args.at)",
            "timestamp(args.s) < timestamp(args.at)",
        ],
    );
}
