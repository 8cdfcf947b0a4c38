//! The schema check: what it holds, what it says, and what it corrects.

use groundgate_compile::Options;
use groundgate_core::Gate;
use serde_json::{Value, json};

use crate::harness::{ALLOWED, Script, compile_schema, start};

fn gate(schema: Value) -> Gate<'static> {
    start(compile_schema(&schema, &Options::default()).unwrap())
}

/// For a tool with the one argument `x`.
fn assert_values(schema: Value, passing: &[&str], failing: &[&str]) {
    let mut gate = gate(json!({"properties": {"x": schema}, "$defs": {"Side": {"enum": ["left", "right"]}}}));
    for value in passing.iter().chain(failing) {
        let findings = gate.check(&[&format!(r#"act {{"x": {value}}}"#)]);
        assert_eq!(findings.is_empty(), passing.contains(value), "{value} against {schema}: {findings:?}");
    }
}

fn heater() -> Gate<'static> {
    gate(json!({"type": "object", "required": ["level"], "properties": {
        "level": {"type": "integer", "minimum": 0, "maximum": 5},
        "zone": {"enum": ["FRONT", "REAR"]},
        "note": {"type": "string"},
        "on": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        "steps": {"type": "array", "items": {"type": "object", "properties": {"at": {"type": "number"}}, "required": ["at"]}},
    }}))
}

#[test]
fn numbers_are_exact() {
    assert_values(
        json!({"type": "integer"}),
        &["5", "5.0", "5e0", "0.5e1", "-0", "1e40"],
        &["5.5", "5.0000000000000000000001", "1e-1"],
    );
    assert_values(json!({"multipleOf": 0.1}), &["21.7", "0", "-0.3", "1e30"], &["21.75", "0.30000000000000004"]);
    assert_values(
        json!({"multipleOf": 7}),
        &["70000000000000000000000000007"],
        &["70000000000000000000000000008", "1e99"],
    );
    assert_values(json!({"const": 9007199254740992u64}), &["9007199254740992.0"], &["9007199254740993"]);
    assert_values(json!({"maximum": u64::MAX}), &["18446744073709551615"], &["18446744073709551616", "1e99999999"]);
    assert_values(json!({"minimum": -1.5, "exclusiveMaximum": 0}), &["-1.50", "-1e-400"], &["-1.51", "-0.0"]);
    assert_values(json!({"minimum": 1, "exclusiveMinimum": true}), &["1.1"], &["1"]);
}

#[test]
fn strings_compare_decoded() {
    assert_values(json!({"enum": ["on", "🚗"]}), &[r#""\u006fn""#, r#""\ud83d\ude97""#], &[r#""o""#, r#""\ud83d""#]);
    assert_values(json!({"minLength": 2, "maxLength": 2}), &[r#""\ud83d\ude97ö""#], &[r#""🚗""#, r#""a\nb""#]);
    assert_eq!(heater().check(&[r#"act {"\u006cevel": 1}"#]), ALLOWED);
}

#[test]
fn patterns_mean_what_ecma_262_says() {
    assert_values(json!({"pattern": r"^\d+\w$"}), &[r#""12_""#], &[r#""١٢a""#, r#""1é""#, r#""12a\n""#]);
    assert_values(json!({"pattern": r"a.c"}), &[r#""xaöcx""#], &[r#""a\rc""#, r#""ac""#]);
    assert_values(json!({"pattern": r"^[\w-.[&&]+\/{x}$"}), &[r#""a-.[&/{x}""#], &[r#""a,/{x}""#]);
    assert_values(json!({"pattern": r"\bcat\b|^[^]\u00e9$"}), &[r#""a cat!""#, r#""\né""#], &[r#""cats""#]);
    assert_values(
        json!({"pattern": r"^(?=.*\d)(?!.*(\.\.|--))[a-z\d.-]+$"}),
        &[r#""a.1""#],
        &[r#""a.b""#, r#""1..a""#, r#""1--""#, r#""A1""#],
    );
}

#[test]
fn dialects_and_generators() {
    assert_values(
        json!({"type": "ARRAY", "maxItems": "1", "items": {"type": "STRING"}}),
        &[r#"["a"]"#],
        &["[1]", r#"["a","b"]"#],
    );
    assert_values(json!({"type": "STRING", "max_length": 1, "enum": null}), &[r#""a""#], &[r#""ab""#]);
    assert_values(
        json!({"type": "dict", "properties": {"f": {"type": "float"}, "a": {"type": "any"}}}),
        &[r#"{"f":1.5,"a":[]}"#],
        &[r#"{"f":"x"}"#],
    );
    assert_values(json!({"type": "integer", "format": "uint8", "nullable": true}), &["null", "300"], &["1.5"]);
    assert_values(json!({"type": "string", "enum": ["a"], "nullable": true}), &["null", r#""a""#], &[r#""b""#]);
    assert_values(json!({"anyOf": [{"$ref": "#/$defs/Side"}, {"type": "null"}]}), &["null", r#""left""#], &[r#""up""#]);
    assert_values(json!({"type": "array", "items": {"$ref": "#/properties/x"}}), &["[[],[[]]]"], &["[[1]]"]);
}

#[test]
fn text_that_is_not_one_object_is_held() {
    for (arguments, rule) in [
        (r#"{"level":2"#, "cut-off-arguments"),
        (r#"{"level":9,"note":"ab"#, "cut-off-arguments"),
        (r#"{"level":1}{"level":2}"#, "trailing-text"),
        (r#"{"level":1,}"#, "malformed-arguments"),
        ("{'level': 1}", "malformed-arguments"),
        (r#"{"level":01}"#, "malformed-arguments"),
        (r#"{"level":9,"\u006cevel":1}"#, "duplicate-key"),
        (r#"{"level":1,"steps":[{"at":1,"b":1,"c":2,"b":1}]}"#, "duplicate-key"),
        ("[]", "wrong-arguments"),
        ("null", "wrong-arguments"),
        (" ", "missing-argument"),
    ] {
        assert_eq!(heater().check(&[&format!("act {arguments}")]), [format!("revise {rule}")], "{arguments}");
    }
    assert_eq!(gate(json!({})).check(&["act"]), ALLOWED);
}

#[test]
fn findings_name_each_place_and_what_would_pass() {
    assert_eq!(
        heater().text(r#"act {"zone": "ROOF", "turbo": true, "steps": [{"at": 1}, {}]}"#),
        r#"In act, zone is "ROOF", which does not fit its schema (one of "FRONT", "REAR").
act has no argument turbo. It takes: [level, zone, note, on, steps].
act needs steps[1].at (a number).
act needs level (a whole number from 0 to 5)."#
    );
    let optional = json!({"anyOf": [{"type": "object", "properties": {"n": {"type": "integer"}}}, {"type": "null"}]});
    assert!(
        gate(json!({"properties": {"x": optional}})).text(r#"act {"x": {"n": 0.5}}"#).starts_with("In act, x.n is 0.5")
    );
}

#[test]
fn arguments_are_closed_unless_the_schema_admits_more() {
    let invented = [r#"act {"a": 1, "b": 2}"#];
    for open in [
        json!({"additionalProperties": true}),
        json!({"patternProperties": {"^[ab]$": {}}}),
        json!({"allOf": [{"additionalProperties": {}}]}),
    ] {
        assert_eq!(gate(open).check(&invented), ALLOWED);
    }
    let mut split =
        gate(json!({"properties": {"a": {}}, "anyOf": [{"$ref": "#/$defs/B"}], "$defs": {"B": {"required": ["b"]}}}));
    assert_eq!(split.check(&invented), ALLOWED);
    assert_eq!(split.check(&[r#"act {"b": 1, "c": 2}"#]), ["revise undeclared-argument"]);
}

#[test]
fn corrections_keep_every_value() {
    for (arguments, corrected) in [
        (r#"{"level":"3"}"#, r#"{"level":3}"#),
        (r#"{"zone":null, "level":2, "note":null}"#, r#"{"level":2}"#),
        (r#"{"level":2,"zone":"rear","on":"true"}"#, r#"{"level":2,"zone":"REAR","on":true}"#),
        (r#"{"level":2,"note":12345678901234567890123}"#, r#"{"level":2,"note":"12345678901234567890123"}"#),
        (r#"{"level":2,"steps":"[{\"at\":\"1.50\"}]"}"#, r#"{"level":2,"steps":[{"at":1.50}]}"#),
        (r#""{\"level\":2}""#, r#"{"level":2}"#),
    ] {
        let mut gate = heater();
        assert_eq!(gate.check(&[&format!("act {arguments}")]), [format!("revise act {corrected}")]);
        assert_eq!(gate.check(&[&format!("act {corrected}")]), ALLOWED);
    }
}

#[test]
fn nothing_is_corrected_by_guessing() {
    for arguments in [
        r#"{"level":"9"}"#,
        r#"{"level":"03"}"#,
        r#"{"level":2.5}"#,
        r#"{"level":null}"#,
        r#"{"level":"1,\"note\":\"x\""}"#,
        r#"{"level":"3","turbo":true}"#,
        r#"{"level":1,"on":"null"}"#,
        r#"{"level":1,"steps":[null]}"#,
        r#"{"level":1,"steps":{"at":1}}"#,
    ] {
        let mut gate = heater();
        let verdict = gate.verdict(&[&format!("act {arguments}")]);
        assert!(
            !verdict.allows() && verdict.findings().all(|finding| finding.offer.is_none()),
            "{arguments}: {verdict:?}"
        );
    }
}

#[test]
fn a_lost_parameter_matters_if_it_is_required_or_passed() {
    let mut gate = heater();
    gate.set_available("act", Some("zone"), false).unwrap();
    assert_eq!(gate.check(&[r#"act {"level":1}"#]), ALLOWED);
    assert_eq!(gate.check(&[r#"act {"level":1,"z\u006fne":"REAR"}"#]), ["tell missing-parameter"]);
    gate.set_available("act", Some("level"), false).unwrap();
    assert_eq!(gate.check(&["act"]), ["tell missing-parameter"]);
    assert!(gate.set_available("act", Some("turbo"), false).is_err());
}

#[test]
fn an_unheard_of_name_gets_the_near_matches_that_are_there() {
    let mut gate = crate::car::car();
    assert!(gate.text("setFanLevel").ends_with("Similar tools: set_fan_speed."));
    assert_eq!(gate.text("launch_rocket"), "There is no tool called launch_rocket.");
    gate.set_available("set_fan_speed", None, false).unwrap();
    assert!(!gate.text("setFanLevel").contains("set_fan_speed"));
}

#[test]
fn properties_past_the_sixty_fourth_are_checked_like_the_rest() {
    let names: Vec<String> = (0..70).map(|number| format!("p{number}")).collect();
    let mut gate = gate(json!({"required": names}));
    let object = |names: &[String]| {
        format!("act {{{}}}", names.iter().map(|name| format!(r#""{name}":1"#)).collect::<Vec<_>>().join(","))
    };
    assert_eq!(gate.check(&[&object(&names)]), ALLOWED);
    assert_eq!(gate.check(&[&object(&names[..69])]), ["revise missing-argument"]);
    assert_eq!(gate.check(&[&object(&[&names[..], &names[69..]].concat())]), ["revise duplicate-key"]);
}

#[test]
fn what_cannot_be_checked_is_refused_by_tool_and_keyword() {
    for (schema, expected) in [
        (json!({"unevaluatedProperties": false}), "`unevaluatedProperties` is not supported"),
        (json!({"$ref": "https://example.org/a.json"}), "remote references are not supported"),
        (json!({"$ref": "#/$defs/gone"}), "points to nothing"),
        (json!({"allOf": [{"$ref": "#/properties/x"}]}), "in a circle"),
        (json!({"type": "text"}), "#/properties/x/type: `type` has \"text\""),
        (json!({"minimum": "1"}), "`minimum` must be a number"),
        (json!({"maxLength": -1}), "`maxLength` must be a whole number"),
        (json!({"multipleOf": 0}), "`multipleOf` must be above zero"),
        (json!({"required": true}), "`required` must be an array"),
        (json!({"items": 3}), "a schema must be an object or a boolean"),
        (json!({"pattern": "(a"}), "`pattern` `(a` cannot be checked: unclosed group"),
        (json!({"pattern": r"(a)\1"}), "back-references"),
        (json!({"pattern": "(?<=a)b"}), "look-behind"),
        (json!({"pattern": "a(?=b(?!c))"}), "inside another"),
        (json!({"pattern": r"a\b(?=.b)"}), "not supported together"),
        (json!({"pattern": "(?:(?=.*a.{9}b).)*c"}), "over the limit"),
        (json!({"pattern": "a[ab]{30}$"}), "over the limit"),
    ] {
        let error = compile_schema(&json!({"properties": {"x": schema}}), &Options::default()).unwrap_err().to_string();
        assert!(error.starts_with("tool `act`") && error.contains(expected), "{error}");
    }
}
