//! What a policy's rules can speak of: its variables and tables, and the arguments of its writes.

use groundgate_core::Pack;
use groundgate_core::format::RuleKind;
use serde_json::Value;

use crate::Draft;
use crate::edit::{entries, tree};
use crate::text::is_name;

pub(super) struct Variable {
    pub(super) name: String,
    pub(super) label: String,
    pub(super) is_fact: bool,
    /// How many parts its key has. 0 unless it is a table.
    pub(super) key_parts: usize,
    pub(super) has_lookup: bool,
    /// The tools that change it, and whether the gate can foresee how.
    writers: Vec<(String, bool)>,
}

impl Variable {
    /// Whether a rule on `tool` should count the batch's other calls.
    pub(super) fn is_seen_after(&self, tool: &str) -> bool {
        self.writers.iter().any(|(_, is_foreseen)| *is_foreseen) && self.writers.iter().all(|(name, _)| name != tool)
    }

    pub(super) fn spelled_for(&self, tool: &str) -> String {
        let view = if self.is_seen_after(tool) { "after" } else { "before" };
        format!("{}.{}", if self.is_fact { "facts" } else { view }, self.name)
    }
}

pub(super) struct Argument {
    pub(super) name: String,
    pub(super) is_required: bool,
    /// A string of any content.
    pub(super) is_free_text: bool,
    /// The strings of its enum, in order.
    pub(super) choices: Vec<String>,
}

/// A tool that writes.
pub(super) struct Tool {
    pub(super) name: String,
    pub(super) arguments: Vec<Argument>,
    pub(super) is_confirmed: bool,
}

pub(super) struct Vocabulary {
    pub(super) variables: Vec<Variable>,
    pub(super) tools: Vec<Tool>,
}

impl Vocabulary {
    pub(super) fn of(draft: &Draft, pack: &Pack<'_>) -> Self {
        let (policy, tables) = (tree(&draft.policy).unwrap_or_default(), pack.tables());
        let writes = || tables.tools.iter().filter(|tool| tool.writes == 1);
        let variables = tables.variables.iter().zip(0..).map(|(variable, index)| {
            let name = pack.str(variable.name);
            let writers = writes().flat_map(|tool| {
                let effects = tool.effects.of(tables.effects).iter().filter(move |it| it.variable.get() == index);
                effects.map(|effect| (pack.str(tool.name).to_owned(), effect.predicted == 1))
            });
            Variable {
                name: name.to_owned(),
                label: pack.str(variable.label).to_owned(),
                is_fact: policy["facts"].get(name).is_some(),
                key_parts: policy["tables"][name]["key"].as_array().map_or(usize::from(variable.rows != 0), Vec::len),
                has_lookup: !variable.lookups.is_empty(),
                writers: writers.collect(),
            }
        });
        let schemas: Vec<Value> = serde_json::from_str(&draft.catalogue.to_json()).unwrap_or_default();
        let tools = writes().map(|tool| {
            let name = pack.str(tool.name);
            Tool {
                name: name.to_owned(),
                arguments: schemas
                    .iter()
                    .filter(|it| it["name"] == name)
                    .flat_map(|it| arguments(&it["parameters"]))
                    .collect(),
                is_confirmed: tool.rules.of(tables.rules).iter().any(|rule| rule.kind == RuleKind::Confirmation),
            }
        });
        Self { variables: variables.filter(|it| is_name(&it.name)).collect(), tools: tools.collect() }
    }
}

fn arguments(schema: &Value) -> impl Iterator<Item = Argument> {
    entries(&schema["properties"]).filter(|(name, _)| is_name(name)).map(|(name, property)| {
        let choices = property["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Argument {
            name: name.clone(),
            is_required: schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into())),
            is_free_text: property["type"] == "string" && property.get("enum").is_none(),
            choices: choices.map(str::to_owned).collect(),
        }
    })
}
