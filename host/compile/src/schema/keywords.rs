//! Kinds of JSON Schema keyword.

/// Keywords that never change what passes.
pub(crate) const ANNOTATIONS: [&str; 9] =
    ["description", "title", "default", "examples", "format", "$comment", "deprecated", "readOnly", "writeOnly"];

/// Constraints that the core cannot check. A schema that has one is refused.
pub(super) const UNSUPPORTED: [&str; 4] = ["unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"];

/// Whether a keyword's value holds schemas: by name (true), or as one or a list (false).
pub(crate) fn holds_schemas(keyword: &str) -> Option<bool> {
    match keyword {
        "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas" | "dependencies" => {
            Some(true)
        }
        "additionalProperties"
        | "propertyNames"
        | "items"
        | "prefixItems"
        | "additionalItems"
        | "contains"
        | "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else" => Some(false),
        _ => None,
    }
}

/// The JSON Schema spelling of a keyword that Gemini's Python SDK writes in snake case.
pub(super) fn respelled(keyword: &str) -> &str {
    match keyword {
        "any_of" => "anyOf",
        "min_items" => "minItems",
        "max_items" => "maxItems",
        "min_length" => "minLength",
        "max_length" => "maxLength",
        "min_properties" => "minProperties",
        "max_properties" => "maxProperties",
        "additional_properties" => "additionalProperties",
        "ref" => "$ref",
        other => other,
    }
}
