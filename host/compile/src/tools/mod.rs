//! Tool lists, as OpenAI, Anthropic, Gemini, MCP and BFCL write them.

mod interface;
mod overlay;

use std::path::Path;

use foldhash::HashMap;
pub use overlay::Capability;
use serde_json::{Map, Value, json};

use crate::Error;

const MAX_TOOLS: usize = 4096;

/// How deeply serde_json lets a text nest.
const MAX_DEPTH: usize = 127;

/// The keys under which a list of tools may be wrapped, from a request, a JSON-RPC response or Gemini.
const WRAPPERS: [&str; 5] = ["tools", "functions", "functionDeclarations", "function_declarations", "result"];

/// A tool whose description starts with this needs the user's yes, under any policy.
const CONFIRMATION_MARK: &str = "REQUIRES_CONFIRMATION";

const SCHEMA_KEYS: [&str; 5] =
    ["parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tool {
    pub(crate) name: String,
    pub(crate) schema: Value,
    pub(crate) needs_confirmation: bool,
    /// What else the list says of it, for drafting a policy.
    pub(crate) rest: Map<String, Value>,
}

/// Tools and the JSON Schemas of their arguments.
#[derive(Clone, Debug, Default)]
pub struct ToolList {
    pub(crate) tools: Vec<Tool>,
}

impl ToolList {
    /// Reads a file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::parse(&path.display().to_string(), &crate::files::read_text(path)?)
    }

    /// Reads an array of tools, an object that wraps one, or one tool after another. Errors start with `origin`.
    pub fn parse(origin: &str, text: &str) -> Result<Self, Error> {
        Self::read(text).map_err(|problem| Error::ToolList { origin: origin.to_owned(), problem })
    }

    fn read(text: &str) -> Result<Self, String> {
        let values = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Value>, _>>();
        let values = values.map_err(|error| match error.to_string().strip_prefix("recursion limit exceeded") {
            Some(place) => format!("the JSON nests deeper than the limit of {MAX_DEPTH}{place}"),
            None => format!("not JSON: {error}"),
        })?;
        if values.is_empty() {
            return Err("the tool list is blank; a list of no tools is `[]`".to_owned());
        }
        let mut list = Self::default();
        list.add(Value::Array(values))?;
        let mut schemas = HashMap::default();
        for tool in &list.tools {
            if schemas.insert(&tool.name, tool).is_some_and(|other| other != tool) {
                return Err(format!("two different tools are called `{}`", tool.name));
            }
        }
        let mut names = foldhash::HashSet::default();
        list.tools.retain(|tool| names.insert(tool.name.clone()));
        Ok(list)
    }

    fn add(&mut self, value: Value) -> Result<(), String> {
        let number = self.tools.len() + 1;
        let mut entry = match value {
            Value::Array(items) => return items.into_iter().try_for_each(|item| self.add(item)),
            Value::Object(entry) => entry,
            _ => return Err(format!("tool {number} is not an object")),
        };
        let inner = take(&mut entry, &["function"]);
        if let Some(inner) = inner.or_else(|| take(&mut entry, &WRAPPERS)) {
            return self.add(inner);
        }
        let Some(Value::String(name)) = entry.remove("name").filter(|name| name != "") else {
            return Err(format!("tool {number} has no `name`, so calls to it cannot be checked"));
        };
        if number > MAX_TOOLS {
            return Err(format!("there are more than {MAX_TOOLS} tools, which is the limit"));
        }
        let schema = take(&mut entry, &SCHEMA_KEYS);
        // Taking it for a tool without arguments would hold every call for the wrong reason.
        let stray = entry.iter().find(|(key, value)| {
            value.get("properties").is_some()
                && !["output", "response", "result"].iter().any(|word| key.starts_with(word))
        });
        if let (None, Some((key, _))) = (&schema, stray) {
            return Err(format!("tool `{name}` has its schema under `{key}`; put it under `parameters`"));
        }
        let description = entry.get("description").and_then(Value::as_str).unwrap_or_default();
        let needs_confirmation = description.trim_start().starts_with(CONFIRMATION_MARK);
        let schema = schema.unwrap_or_else(|| json!({"type": "object"}));
        self.tools.push(Tool { name, schema, needs_confirmation, rest: entry });
        Ok(())
    }

    /// Names and schemas, as [`parse`](Self::parse) reads them.
    pub fn to_json(&self) -> String {
        let entry = |tool: &Tool| match tool.needs_confirmation {
            true => json!({"name": tool.name, "description": CONFIRMATION_MARK, "parameters": tool.schema}),
            false => json!({"name": tool.name, "parameters": tool.schema}),
        };
        Value::from_iter(self.tools.iter().map(entry)).to_string()
    }

    /// With all else that the list says of each tool, such as its description.
    pub fn to_full_json(&self) -> String {
        let entry = |tool: &Tool| {
            let own = [("name".to_owned(), json!(tool.name)), ("parameters".to_owned(), tool.schema.clone())];
            Value::from_iter(own.into_iter().chain(tool.rest.clone()))
        };
        format!("{:#}\n", Value::from_iter(self.tools.iter().map(entry)))
    }

    /// The names of the tools, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.name.as_str())
    }
}

/// SDKs write `null` for what is not set.
fn take(entry: &mut Map<String, Value>, keys: &[&str]) -> Option<Value> {
    keys.iter().find_map(|key| entry.remove(*key).filter(|value| !value.is_null()))
}
