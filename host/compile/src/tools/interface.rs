//! Tells whether a live tool list is one that a pack was compiled for, less some tools and parameters.

use foldhash::HashMap;
use groundgate_core::Pack;
use groundgate_core::format::{RuleKind, checksum};
use serde_json::{Value, json, to_vec};

use super::{Capability, Tool, ToolList};
use crate::schema::keywords::{self, ANNOTATIONS};

impl ToolList {
    /// The tools and parameters that have come (true) or gone (false) since the pack was compiled. Fails with the name
    /// of a tool that the pack does not have, or has with another schema or without the confirmation that it needs. Annotations make no difference.
    pub fn availability(&self, pack: &Pack<'_>) -> Result<Vec<(Capability, bool)>, &str> {
        let mut live: HashMap<&str, &Tool> = self.tools.iter().map(|tool| (tool.name.as_str(), tool)).collect();
        let (tables, mut availability) = (pack.tables(), Vec::new());
        for record in tables.tools {
            let (name, first) = (pack.str(record.name), record.capability.get() as usize);
            let mut note = |bit: usize, parameter: Option<&str>, is_there: bool| {
                if tables.missing.get(bit / 8).is_none_or(|byte| (byte >> (bit % 8) & 1 == 1) == is_there) {
                    availability.push((
                        Capability { tool: name.to_owned(), parameter: parameter.map(str::to_owned) },
                        is_there,
                    ));
                }
            };
            let Some(tool) = live.remove(name) else {
                note(first, None, false);
                continue;
            };
            let is_confirmed = record.rules.of(tables.rules).iter().any(|rule| rule.kind == RuleKind::Confirmation);
            if tool.needs_confirmation && !is_confirmed {
                return Err(&tool.name);
            }
            let properties =
                tables.nodes.get(record.schema.get() as usize).map(|root| root.properties).unwrap_or_default();
            let parameters = properties.of(tables.properties).iter().map(|property| Some(pack.str(property.name)));
            let mut interface = tool.interface();
            for (parameter, (bit, hash)) in
                [None].into_iter().chain(parameters).zip(tables.interfaces.iter().enumerate().skip(first))
            {
                match interface.remove(&parameter) {
                    Some(other) if other != hash.get() => return Err(&tool.name),
                    None if *hash == 0 => {}
                    found => note(bit, parameter, found.is_some()),
                }
            }
            if !interface.is_empty() {
                return Err(&tool.name);
            }
        }
        self.names().find(|name| live.contains_key(name)).map_or(Ok(availability), Err)
    }
}

impl Tool {
    /// A hash for each parameter, and one for the rest of the schema. None of them is 0.
    pub(crate) fn interface(&self) -> HashMap<Option<&str>, u32> {
        let hash = |json: serde_json::Result<Vec<u8>>| checksum(&json.expect("values are JSON")).max(1);
        let mut schema = self.schema.clone();
        strip(&mut schema);
        let mut interface = HashMap::default();
        if let Some(root) = schema.as_object_mut() {
            let (properties, required) = (root.remove("properties").unwrap_or_default(), root.remove("required"));
            let mut required = if let Some(Value::Array(names)) = required { names } else { Vec::new() };
            // The arguments are closed, so to forbid a name changes nothing.
            root.retain(|keyword, value| keyword != "additionalProperties" || *value != false);
            for (name, _) in self.schema["properties"].as_object().into_iter().flatten().filter(|(_, it)| **it != false)
            {
                let is_required = required.extract_if(.., |other| other == name).count() > 0;
                interface.insert(Some(name.as_str()), hash(to_vec(&(&properties[name], is_required))));
            }
            root.insert("required".to_owned(), required.into());
            root.sort_keys();
        }
        interface.insert(None, hash(to_vec(&schema)));
        interface
    }
}

/// Takes out annotations, and puts in order what has none.
fn strip(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|keyword, value| {
        !(ANNOTATIONS.contains(&keyword.as_str()) || keyword == "required" && *value == json!([]))
    });
    schema.sort_keys();
    if let Some(Value::Array(names)) = schema.get_mut("required") {
        names.sort_by_cached_key(Value::to_string);
    }
    for (keyword, value) in schema {
        match (keywords::holds_schemas(keyword), value) {
            (Some(true), Value::Object(named)) => {
                named.sort_keys();
                named.values_mut().for_each(strip);
            }
            (Some(_), Value::Array(listed)) => listed.iter_mut().for_each(strip),
            (Some(_), single) => strip(single),
            (None, _) => {}
        }
    }
}
