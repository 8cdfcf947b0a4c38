//! Lowers the keywords that look at one value alone.

use groundgate_core::format::{Assertion, Asserts, Span, types};
use groundgate_core::json::{self, Number};
use serde_json::Value;

use super::lower::{Keywords, Lowering, Problem};
use super::{Node, automaton, look_ahead, pattern};

fn assertion(kind: Asserts, data: Span) -> Assertion {
    Assertion { kind, negative: 0, low: 0.into(), high: 0.into(), data }
}

/// Gemini writes types in upper case, and BFCL with Python's names.
fn type_bits(name: &str) -> Option<u8> {
    Some(match name.to_ascii_lowercase().as_str() {
        "null" => types::NULL,
        "boolean" | "bool" => types::BOOLEAN,
        "integer" | "int" => types::INTEGER,
        "number" | "float" => types::NUMBER,
        "string" | "str" => types::STRING,
        "array" | "list" | "tuple" => types::ARRAY,
        "object" | "dict" => types::OBJECT,
        "any" | "type_unspecified" => types::ALL,
        _ => return None,
    })
}

fn type_of(value: &Value) -> u8 {
    match value {
        Value::Null => types::NULL,
        Value::Bool(_) => types::BOOLEAN,
        Value::Number(_) => types::NUMBER,
        Value::String(_) => types::STRING,
        Value::Array(_) => types::ARRAY,
        Value::Object(_) => types::OBJECT,
    }
}

impl Lowering<'_, '_> {
    pub(super) fn types(&self, keywords: &Keywords<'_>) -> Result<u8, Problem> {
        let Some(value) = keywords.get("type") else { return Ok(types::ALL) };
        let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        names.iter().try_fold(0, |types, name| match name.as_str().and_then(type_bits) {
            Some(bits) => Ok(types | bits),
            None => self.problem("type", format!("has {name}, which is no JSON type")),
        })
    }

    pub(super) fn assertions(&mut self, keywords: &Keywords<'_>, node: &mut Node) -> Result<(), Problem> {
        let listed = match keywords.get("enum") {
            Some(Value::Array(values)) => Some(("enum", values.as_slice())),
            Some(_) => return self.problem("enum", "must be an array"),
            None => None,
        };
        for (keyword, values) in
            listed.into_iter().chain(keywords.get("const").map(|only| ("const", std::slice::from_ref(only))))
        {
            if let Some(Err(malformed)) =
                values.iter().map(|value| json::validate(&value.to_string())).find(Result::is_err)
            {
                return self.problem(keyword, format!("has a value that {}", malformed.problem));
            }
            node.types &= values.iter().fold(0, |types, value| types | type_of(value));
            node.choices =
                values.iter().filter(|value| !value.is_null()).map(|value| value.as_str().map(str::to_owned)).collect();
            node.assertions.push(self.choices(values));
        }
        self.bounds(keywords, node)?;
        for (kind, least, most) in [
            (Asserts::Length, "minLength", "maxLength"),
            (Asserts::Items, "minItems", "maxItems"),
            (Asserts::Members, "minProperties", "maxProperties"),
        ] {
            let (least, most) = (self.count(keywords, least)?, self.count(keywords, most)?);
            if least.or(most).is_some() {
                let (low, high) = (least.unwrap_or(0) as i32, most.map_or(i32::MAX, |most| most as i32));
                node.assertions.push(Assertion {
                    low: low.into(),
                    high: high.into(),
                    ..assertion(kind, Span::default())
                });
            }
        }
        match keywords.get("pattern") {
            Some(Value::String(pattern)) => node.assertions.extend(self.pattern("pattern", pattern)?),
            Some(_) => return self.problem("pattern", "must be a string"),
            None => {}
        }
        match keywords.get("uniqueItems") {
            Some(Value::Bool(true)) => node.assertions.push(assertion(Asserts::Unique, Span::default())),
            Some(Value::Bool(false)) | None => {}
            Some(_) => return self.problem("uniqueItems", "must be a boolean"),
        }
        Ok(())
    }

    fn bounds(&mut self, keywords: &Keywords<'_>, node: &mut Node) -> Result<(), Problem> {
        // In draft-04 and OpenAPI 3.0 the exclusive keywords are flags on the others.
        let flagged =
            |flag, plain, exclusive| if keywords.get(flag) == Some(&Value::Bool(true)) { exclusive } else { plain };
        for (keyword, kind) in [
            ("minimum", flagged("exclusiveMinimum", Asserts::Minimum, Asserts::ExclusiveMinimum)),
            ("maximum", flagged("exclusiveMaximum", Asserts::Maximum, Asserts::ExclusiveMaximum)),
            ("exclusiveMinimum", Asserts::ExclusiveMinimum),
            ("exclusiveMaximum", Asserts::ExclusiveMaximum),
            ("multipleOf", Asserts::MultipleOf),
        ] {
            let number = match keywords.get(keyword) {
                Some(Value::Number(number)) if json::validate(number.as_str()).is_ok() => {
                    Number::parse(number.as_str().as_bytes())
                }
                Some(Value::Bool(_)) if keyword.starts_with("exclusive") => continue,
                Some(_) => return self.problem(keyword, "must be a number"),
                None => continue,
            };
            if kind == Asserts::MultipleOf && (number.negative || number.units().is_none_or(|units| units == 0)) {
                return self.problem(keyword, "must be above zero and have at most 18 significant digits");
            }
            let digits = self.out.text(&String::from_utf8_lossy(number.digits).replace('.', ""));
            let (negative, low, high) = (number.negative.into(), number.lowest.into(), number.highest.into());
            node.assertions.push(Assertion { negative, low, high, ..assertion(kind, digits) });
        }
        Ok(())
    }

    /// Gemini writes counts as strings. No arguments come near the highest count, so larger ones are the same.
    pub(super) fn count(&self, keywords: &Keywords<'_>, keyword: &str) -> Result<Option<u32>, Problem> {
        let Some(value) = keywords.get(keyword) else { return Ok(None) };
        match value.as_f64().or_else(|| value.as_str()?.parse().ok()) {
            Some(count) if count >= 0.0 && count.fract() == 0.0 => Ok(Some(count.min(i32::MAX.into()) as u32)),
            _ => self.problem(keyword, "must be a whole number, 0 or more"),
        }
    }

    pub(super) fn choices(&mut self, values: &[Value]) -> Assertion {
        // The space keeps a number apart from the text that follows it in the pack.
        let choice = |value: &Value| self.out.json(value);
        let choices: Vec<Span> = values.iter().map(choice).collect();
        assertion(Asserts::Enum, self.out.choices.add(&choices))
    }

    pub(super) fn pattern(&mut self, keyword: &str, source: &str) -> Result<Vec<Assertion>, Problem> {
        if let Some(known) = self.schemas.patterns.get(source) {
            return Ok(known.clone());
        }
        let build = |part: pattern::Part| {
            let table =
                if part.look_aheads.is_empty() { automaton::build(&part.regex) } else { look_ahead::build(&part) };
            let data = self.out.automata.add(&table?.into_bytes());
            Ok(Assertion { negative: part.must_not_match.into(), ..assertion(Asserts::Pattern, data) })
        };
        let assertions = pattern::translate(source)
            .and_then(|parts| parts.into_iter().map(build).collect::<Result<Vec<_>, String>>());
        let assertions =
            assertions.or_else(|why| self.problem(keyword, format!("`{source}` cannot be checked: {why}")))?;
        self.schemas.patterns.insert(source.to_owned(), assertions.clone());
        Ok(assertions)
    }
}
