//! A catalogue says what there can be, and a live list what there is now.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::{Tool, ToolList};

/// A tool, or one of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Capability {
    pub tool: String,
    pub parameter: Option<String>,
}

impl ToolList {
    /// This live list with all that it lacks put back from `catalogue`, and what that was.
    pub fn over(&self, catalogue: &ToolList) -> (ToolList, Vec<Capability>) {
        let mut live: HashMap<&str, &Tool> = self.tools.iter().map(|tool| (tool.name.as_str(), tool)).collect();
        let (mut tools, mut missing) = (Vec::new(), Vec::new());
        for listed in &catalogue.tools {
            let mut lack = |parameter| missing.push(Capability { tool: listed.name.clone(), parameter });
            let Some(mut tool) = live.remove(listed.name.as_str()).cloned() else {
                lack(None);
                tools.push(listed.clone());
                continue;
            };
            tool.needs_confirmation |= listed.needs_confirmation;
            restore_parameters(&mut tool.schema, &listed.schema).into_iter().for_each(|name| lack(Some(name)));
            tools.push(tool);
        }
        tools.extend(self.tools.iter().filter(|tool| live.contains_key(tool.name.as_str())).cloned());
        (ToolList { tools }, missing)
    }
}

/// Returns the names of the parameters that it has put back.
fn restore_parameters(live: &mut Value, listed: &Value) -> Vec<String> {
    let (Some(live), Some(parameters)) = (live.as_object_mut(), listed["properties"].as_object()) else {
        return Vec::new();
    };
    // Behind these, a parameter may still be there under another spelling.
    if ["$ref", "allOf", "anyOf", "oneOf"]
        .iter()
        .any(|keyword| live.contains_key(*keyword) && listed.get(keyword).is_none())
    {
        return Vec::new();
    }
    let mut restored = Vec::new();
    for (name, schema) in parameters {
        let properties = live.entry("properties").or_insert(json!({})).as_object_mut();
        let Some(properties) = properties.filter(|properties| !properties.contains_key(name)) else { continue };
        properties.insert(name.clone(), schema.clone());
        restored.push(name.clone());
        if listed["required"].as_array().is_some_and(|names| names.contains(&json!(name)))
            && let Some(required) = live.entry("required").or_insert(json!([])).as_array_mut()
        {
            required.push(json!(name));
        }
    }
    // A parameter that was put back may refer to these.
    for keyword in ["$defs", "definitions"].into_iter().filter(|_| !restored.is_empty()) {
        for (name, schema) in listed[keyword].as_object().into_iter().flatten() {
            if let Some(definitions) = live.entry(keyword).or_insert(json!({})).as_object_mut() {
                definitions.entry(name).or_insert_with(|| schema.clone());
            }
        }
    }
    restored
}

impl std::fmt::Display for Capability {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.tool)?;
        self.parameter.iter().try_for_each(|parameter| write!(out, ".{parameter}"))
    }
}
