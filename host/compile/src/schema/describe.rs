//! What a schema admits, in words that complete "it must be …".

use groundgate_core::format::{Applies, types};
use serde_json::Value;

use super::lower::Keywords;
use super::{Node, Schemas};

pub(super) const NOTHING: &str = "left out";
pub(super) const OBJECT: &str = "an object";

const MAX_CHARACTERS: usize = 400;

pub(super) fn or_null(expects: &str) -> String {
    if expects.is_empty() { String::new() } else { format!("{expects}, or null") }
}

/// Empty for a schema that admits everything.
pub(super) fn schema(keywords: &Keywords<'_>, node: &Node, schemas: &Schemas) -> String {
    let inner = |index: &u32| match &schemas.node(*index).expects {
        expects if expects.is_empty() => "as the schema says".to_owned(),
        expects => expects.clone(),
    };
    let mut parts = match (keywords.get("const"), keywords.get("enum").and_then(Value::as_array)) {
        (Some(only), _) => vec![only.to_string()],
        (_, Some(values)) => vec![format!("one of {}", join(values.iter().map(Value::to_string), ", "))],
        _ => own_keywords(keywords, node),
    };
    for (kind, operands) in &node.applicators {
        parts.push(match kind {
            Applies::All => schemas.node(operands[0]).expects.clone(),
            Applies::AnyOf => join(operands.iter().map(inner), ", or "),
            Applies::OneOf => format!("exactly one of: {}", join(operands.iter().map(inner), "; ")),
            Applies::Not => format!("not {}", inner(&operands[0])),
            Applies::Contains if operands[2] == u32::MAX => {
                format!("with at least {} of {}", operands[1], inner(&operands[0]))
            }
            Applies::Contains => format!("with {} to {} of {}", operands[1], operands[2], inner(&operands[0])),
            Applies::If | Applies::Members => String::new(),
        });
    }
    let text = join(parts.into_iter().filter(|part| !part.is_empty()), ", ").replace(char::is_control, " ");
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn own_keywords(keywords: &Keywords<'_>, node: &Node) -> Vec<String> {
    let number = |keyword: &str| {
        keywords.get(keyword).filter(|value| !value.is_boolean()).map(|it| it.to_string().replace('"', ""))
    };
    let step = number("multipleOf");
    let is_whole = node.types & types::NUMBER == types::INTEGER || step.as_deref() == Some("1");
    let kinds = [
        (types::OBJECT, OBJECT),
        (types::ARRAY, "an array"),
        (types::STRING, "a string"),
        (types::NUMBER, if is_whole { "a whole number" } else { "a number" }),
        (types::BOOLEAN, "true or false"),
        (types::NULL, "null"),
    ];
    let kinds = kinds
        .iter()
        .filter(|(bits, _)| keywords.get("type").is_some() && node.types & bits != 0 && node.types != types::ALL);
    let mut words = vec![join(kinds.map(|(_, kind)| (*kind).to_owned()), " or ")];
    let is_flagged = |keyword: &str| keywords.get(keyword) == Some(&Value::Bool(true));
    let (above, below) = (is_flagged("exclusiveMinimum"), is_flagged("exclusiveMaximum"));
    match (number("minimum").filter(|_| !above), number("maximum").filter(|_| !below)) {
        (Some(least), Some(most)) => words.push(format!("from {least} to {most}")),
        (least, most) => words.extend(
            [least.map(|it| format!("of at least {it}")), most.map(|it| format!("of at most {it}"))]
                .into_iter()
                .flatten(),
        ),
    }
    words.extend(number(if above { "minimum" } else { "exclusiveMinimum" }).map(|bound| format!("above {bound}")));
    words.extend(number(if below { "maximum" } else { "exclusiveMaximum" }).map(|bound| format!("below {bound}")));
    words.extend(step.filter(|step| step != "1").map(|step| format!("in steps of {step}")));
    for (keyword, unit) in [("Length", "characters"), ("Items", "items"), ("Properties", "members")] {
        words.extend(match (number(&format!("min{keyword}")), number(&format!("max{keyword}"))) {
            (Some(least), Some(most)) => Some(format!("with {least} to {most} {unit}")),
            (Some(least), None) => Some(format!("with {least} or more {unit}")),
            (None, most) => most.map(|most| format!("with at most {most} {unit}")),
        });
    }
    words.extend(is_flagged("uniqueItems").then(|| "without repeats".to_owned()));
    words.extend(keywords.get("pattern").and_then(Value::as_str).map(|pattern| format!("matching {pattern}")));
    let required = join(node.properties.iter().take(node.required).map(|(name, _)| name.clone()), " and ");
    words.extend((node.required > 0).then(|| format!("with {required}")));
    vec![join(words.into_iter().filter(|word| !word.is_empty()), " ")]
}

fn join(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
