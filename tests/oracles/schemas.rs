//! The schema check against the `jsonschema` crate, on generated schemas of both drafts.

use fastrand::Rng;
use groundgate_compile::{Error, Options, OwnedPack, Policy, ToolList};
use groundgate_core::{Call, Gate};
use groundgate_simulator::json::{KEYS, mutate, number, object, pick, respell, value};
use groundgate_simulator::seeds;
use jsonschema::Validator;
use serde_json::{Map, Value, json};

use crate::{act, with_gate};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

/// A schema, a value, whether the gate lets it pass, and why. `jsonschema` answers the opposite, so none of these is
/// generated.
const DIFFERENCES: [(&str, &str, bool, &str); 5] = [
    (r#"{"type":"string","nullable":true}"#, "null", true, "Gemini and OpenAPI mean it to admit null"),
    (r#"{"min_items":1}"#, "[]", false, "Gemini's SDK writes keywords in snake case"),
    (
        r#"{"$schema":"http://json-schema.org/draft-07/schema#","contentMediaType":"application/json"}"#,
        r#""{""#,
        true,
        "it is an annotation, as both drafts allow",
    ),
    (r#"{"pattern":"a\\b"}"#, r#""aé""#, true, "in ECMA-262 only ASCII letters make a word"),
    (
        r#"{"$schema":"http://json-schema.org/draft-07/schema#","dependentRequired":{"a":["b"]}}"#,
        r#"{"a":1}"#,
        false,
        "a constraint is not dropped for being from the other draft",
    ),
];

pub fn compile(schema: &Value, close_arguments: bool) -> Result<OwnedPack, Error> {
    compile_all(&[("act".to_owned(), schema.clone())], close_arguments)
}

fn compile_all(schemas: &[(String, Value)], close_arguments: bool) -> Result<OwnedPack, Error> {
    let tools: Value = schemas.iter().map(|(name, schema)| json!({"name": name, "parameters": schema})).collect();
    let options = Options { close_arguments, ..Options::default() };
    Policy::none().compile(Some(&ToolList::parse("tools", &tools.to_string())?), &options)
}

/// To the gate `format` and `contentEncoding` are annotations, as the drafts allow.
pub fn validator(schema: &Value) -> Validator {
    jsonschema::options()
        .should_validate_formats(false)
        .without_content_encoding_support("base64")
        .without_content_encoding_support("base64url")
        .build(schema)
        .unwrap_or_else(|error| panic!("{schema}: {error}"))
}

#[test]
fn the_listed_differences_are_there() {
    for (schema, text, passes, why) in DIFFERENCES {
        let schema = serde_json::from_str(schema).unwrap();
        assert_eq!(with_gate(&compile(&schema, false).unwrap(), |gate| act(gate, text).allows()), passes, "{why}");
        assert_ne!(validator(&schema).is_valid(&serde_json::from_str(text).unwrap()), passes, "{why}");
    }
}

struct Generator<'r> {
    rng: &'r mut Rng,
    is_draft_7: bool,
    /// What a `$ref` may point to here without going round in a circle on one value.
    targets: Vec<&'static str>,
}

const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
const DEFINITIONS: [&str; 2] = ["#/definitions/a", "#/definitions/b~1c"];

impl Generator<'_> {
    fn root(rng: &mut Rng) -> Value {
        let mut this = Generator { is_draft_7: rng.bool(), rng, targets: Vec::new() };
        let mut definitions = Map::new();
        for (name, pointer) in ["a", "b/c"].into_iter().zip(DEFINITIONS) {
            definitions.insert(name.into(), this.schema(1));
            this.targets.push(pointer);
        }
        let mut root = this.keywords(2);
        root["definitions"] = definitions.into();
        if this.is_draft_7 {
            root["$schema"] = DRAFT_7.into();
        }
        root
    }

    fn schema(&mut self, depth: u32) -> Value {
        if self.rng.u8(..10) == 0 { self.rng.bool().into() } else { self.keywords(depth) }
    }

    /// For a part of the value, which may refer to anything.
    fn inner(&mut self, depth: u32) -> Value {
        let targets = std::mem::replace(&mut self.targets, vec!["#", DEFINITIONS[0], DEFINITIONS[1]]);
        (self.schema(depth - 1), self.targets = targets).0
    }

    fn some<T: FromIterator<I>, I>(&mut self, mut item: impl FnMut(&mut Self) -> I) -> T {
        (0..self.rng.u8(1..4)).map(|_| item(self)).collect()
    }

    fn distinct(&mut self, names: &[&str]) -> Value {
        let count = self.rng.usize(1..3);
        json!(self.rng.choose_multiple(names, count))
    }

    fn keywords(&mut self, depth: u32) -> Value {
        let groups: Vec<Value> =
            self.some(|this| if depth > 0 && this.rng.u8(..3) > 0 { this.applicator(depth) } else { this.assertion() });
        groups.into_iter().flat_map(|group| group.as_object().unwrap().clone()).collect()
    }

    fn assertion(&mut self) -> Value {
        let rng = &mut *self.rng;
        match rng.u8(..14) {
            0 | 1 => json!({"type": pick(rng, &TYPES)}),
            2 => json!({"type": self.distinct(&TYPES)}),
            3 => json!({"enum": [value(rng, 1), [value(rng, 0)], {"a": value(rng, 0), "b": 1}]}),
            4 => json!({"const": value(rng, 1)}),
            5 | 6 => json!({pick(rng, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]): number(rng)}),
            7 => {
                json!({"multipleOf": pick(rng, &[json!(2), json!(3), json!(0.1), json!(0.5), json!(1.5), json!(1e2)])})
            }
            8 => json!({pick(rng, &["minLength", "maxLength", "minItems", "maxItems"]): rng.u8(..4)}),
            9 => json!({pick(rng, &["minProperties", "maxProperties"]): rng.u8(..4)}),
            10 => json!({"pattern": pattern(rng)}),
            11 => json!({"uniqueItems": rng.u8(..4) > 0}),
            12 if !self.targets.is_empty() => json!({"$ref": pick(rng, &self.targets)}),
            _ => json!({"required": self.distinct(&KEYS)}),
        }
    }

    fn applicator(&mut self, depth: u32) -> Value {
        let (key, count) = (pick(self.rng, &KEYS), self.rng.u8(..3));
        match (self.rng.u8(..15), self.is_draft_7) {
            (0..3, _) => {
                json!({"properties": self.some::<Value, _>(|this| (pick(this.rng, &KEYS), this.inner(depth)))})
            }
            (3, _) => json!({"additionalProperties": if count == 0 { false.into() } else { self.inner(depth) }}),
            (4, _) => json!({"patternProperties": {pattern(self.rng): self.inner(depth)}}),
            (5, _) => json!({"propertyNames": self.inner(depth)}),
            (6, _) => json!({"items": self.inner(depth)}),
            (7, true) => json!({"items": [self.inner(depth), self.inner(depth)], "additionalItems": self.inner(depth)}),
            (7, false) => json!({"prefixItems": self.some::<Value, _>(|this| this.inner(depth))}),
            (8, true) => json!({"contains": self.inner(depth)}),
            (8, false) => {
                json!({"contains": self.inner(depth), pick(self.rng, &["minContains", "maxContains"]): count})
            }
            (9, true) if count == 0 => json!({"dependencies": {key: self.distinct(&KEYS)}}),
            (9, true) => json!({"dependencies": {key: self.schema(depth - 1)}}),
            (9, false) if count == 0 => json!({"dependentRequired": {key: self.distinct(&KEYS)}}),
            (9, false) => json!({"dependentSchemas": {key: self.schema(depth - 1)}}),
            (10, _) => json!({"not": self.schema(depth - 1)}),
            (11, _) => self.some(|this| (pick(this.rng, &["if", "if", "then", "else"]), this.schema(depth - 1))),
            _ => {
                let branches: Value = self.some(|this| this.schema(depth - 1));
                json!({pick(self.rng, &["allOf", "anyOf", "oneOf"]): branches})
            }
        }
    }
}

fn pattern(rng: &mut Rng) -> String {
    let atoms =
        ["a", "b", "é", "😀", r"\d", r"\w", r"\W", r"\s", r"\S", "[a-c]", "[^a]", r"[\d\-é]", "(a|b)", "(?:ab|1)"];
    let piece =
        |rng: &mut Rng| format!("{}{}", pick(rng, &atoms), pick(rng, &["", "", "", "*", "+", "?", "{2}", "{1,2}"]));
    let part = |rng: &mut Rng| match rng.u8(..12) {
        0 => format!("(?={}{}){}", piece(rng), pick(rng, &["", "$"]), piece(rng)),
        1 => format!("{}(?!{}|{})", piece(rng), piece(rng), piece(rng)),
        2 => format!("(?:(?!{}b){})+", piece(rng), pick(rng, &atoms)),
        3 => format!("{}|{}", piece(rng), piece(rng)),
        _ => piece(rng),
    };
    let body: String = (0..rng.u8(1..3)).map(|_| part(rng)).collect();
    format!("{}{body}{}", pick(rng, &["", "", "^", "^", "^(?=a)", "^(?!ab)"]), pick(rng, &["", "$"]))
}

/// How often the two agreed on each answer, and how many corrections the oracle took.
#[derive(Debug, Default)]
pub struct Tally {
    pub passed: u32,
    pub held: u32,
    pub corrected: u32,
}

impl Tally {
    /// Returns whether the call passes. If it does not, any correction that the gate offers has to be valid.
    pub fn check(&mut self, gate: &mut Gate<'_>, call: Call<'_>, oracle: &Validator) -> bool {
        let passes = gate.passes_schema(call);
        let verdict = gate.check_calls(&[call]);
        assert_eq!(verdict.allows(), passes, "{call:?}");
        for finding in verdict.findings() {
            assert_ne!(finding.rule, "too-complex", "{call:?}");
            if let Some(offer) = finding.offer {
                assert!(oracle.is_valid(&serde_json::from_str(offer.arguments).unwrap()), "{call:?} became {offer:?}");
                self.corrected += 1;
            }
        }
        *(if passes { &mut self.passed } else { &mut self.held }) += 1;
        passes
    }
}

/// Many schemas go into one pack, where they share the parts that are equal, as a real list's do. `agree` gets a schema,
/// a value, the gate's answer and the oracle's.
fn compare(
    packs: u64,
    close: bool,
    schema: impl Fn(&mut Rng) -> Value,
    value: impl Fn(&mut Rng) -> Value,
    agree: impl Fn(&Value, &Value, bool, bool) -> bool,
) -> Tally {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(packs) {
        let schemas: Vec<(String, Value)> = (0..50).map(|index| (format!("t{index}"), schema(&mut rng))).collect();
        with_gate(&compile_all(&schemas, close).unwrap_or_else(|error| panic!("seed {seed}: {error}")), |gate| {
            for (name, schema) in &schemas {
                let (oracle, mut passed) = (validator(schema), None::<Value>);
                for _ in 0..40 {
                    // Most faults lie at the edge of what passes, so a value that has passed is changed a little.
                    let near = passed.clone().filter(|_| rng.bool()).map(|mut it| (mutate(&mut rng, &mut it), it).1);
                    let instance = near.unwrap_or_else(|| value(&mut rng));
                    let (arguments, theirs) = (&respell(&mut rng, &instance), oracle.is_valid(&instance));
                    let ours = tally.check(gate, Call { name, arguments }, &oracle);
                    assert!(
                        agree(schema, &instance, ours, theirs),
                        "seed {seed}: {ours} for {instance} under {schema}"
                    );
                    passed = theirs.then_some(instance).or(passed);
                }
            }
        });
    }
    assert!(tally.passed > 5000 && tally.held > 5000, "too little was tried: {tally:?}");
    tally
}

fn same(_: &Value, _: &Value, ours: bool, theirs: bool) -> bool {
    ours == theirs
}

#[test]
fn generated_schemas_admit_the_same_values() {
    let tally = compare(120, false, Generator::root, |rng| value(rng, 3), same);
    println!("generated schemas: {tally:?}");
    assert!(tally.corrected > 200);
}

#[test]
fn closing_holds_only_arguments_that_are_not_declared() {
    let admits_objects = |schema: &Value| {
        validator(schema).is_valid(&json!({})) || schema.get("required").is_some() && compile(schema, true).is_ok()
    };
    let schema = |rng: &mut Rng| std::iter::repeat_with(|| Generator::root(rng)).find(admits_objects).unwrap();
    let agree = |schema: &Value, instance: &Value, ours: bool, theirs: bool| {
        let is_declared = |name: &String| schema["properties"].get(name).is_some() && schema.get("$ref").is_none();
        let has_only_declared = instance.as_object().is_some_and(|members| members.keys().all(is_declared));
        ours == theirs || !ours && !has_only_declared
    };
    println!("closed schemas: {:?}", compare(20, true, schema, |rng| object(rng, 2), agree));
}

/// Long and oddly spelled numbers, which doubles would round.
#[test]
fn numbers_compare_and_divide_exactly() {
    let decimal = |rng: &mut Rng, most_digits: usize| -> Value {
        let digits: String =
            (0..rng.usize(1..=most_digits)).map(|_| pick(rng, &['0', '0', '1', '2', '5', '9'])).collect();
        let (whole, fraction) = digits.split_at(rng.usize(1..=digits.len()));
        let (point, exponent) =
            (if fraction.is_empty() { "" } else { "." }, pick(rng, &["", "", "e1", "E+3", "e-2", "e20"]));
        serde_json::from_str(&format!("1{whole}{point}{fraction}{exponent}")).unwrap()
    };
    let keywords = ["minimum", "exclusiveMaximum", "multipleOf", "multipleOf", "const"];
    let instance = |rng: &mut Rng| {
        let most_digits = pick(rng, &[2, 4, 25]);
        decimal(rng, most_digits)
    };
    let tally = compare(20, false, |rng| json!({pick(rng, &keywords): decimal(rng, 2)}), instance, same);
    println!("numbers: {tally:?}");
}

#[test]
fn patterns_match_the_same_strings() {
    let text = |rng: &mut Rng| {
        (0..rng.u8(..5)).map(|_| pick(rng, &['a', 'a', 'b', 'b', '1', ' ', 'é', '😀'])).collect::<String>()
    };
    let tally = compare(20, false, |rng| json!({"pattern": pattern(rng)}), |rng| text(rng).into(), same);
    println!("patterns: {tally:?}");
}
