//! An edit, and the draft that it is applied to. An edit to a policy can only add.

use groundgate_agent::{Packs, Skill};
use groundgate_compile::{Options, Policy, ToolList};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::Error;

/// The sections that declare what conditions can name.
const DECLARING: [&str; 5] = ["let", "state", "tables", "facts", "notes"];

/// The keys of a new rule. A `fix` is not among them, as its values would count as grounded.
const RULE_KEYS: [&str; 8] = ["id", "on", "each", "when", "require", "yields", "say", "text"];

/// What a proposer wants changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    /// TOML to merge into the policy.
    Add(String),
    /// Skills to take out of the bank, and skills to put in, each in place of any of its name.
    #[allow(missing_docs)]
    Skills { remove: Vec<String>, write: Vec<Skill> },
    /// A rule to drop or loosen. That is for a person to do.
    Suggestion(String),
}

impl Edit {
    /// The same for edits that differ only in layout, ids and sentences.
    pub(crate) fn idea(&self) -> String {
        let Self::Add(toml) = self else { return self.to_string() };
        let mut tree = tree(toml).unwrap_or_else(|_| toml.as_str().into());
        let rules = tree.get_mut("rules").and_then(Value::as_array_mut).into_iter().flatten();
        for rule in rules.filter_map(Value::as_object_mut) {
            rule.retain(|key, _| !["id", "say", "text"].contains(&key.as_str()));
        }
        tree.sort_all_objects();
        tree.to_string().split_whitespace().collect()
    }
}

impl std::fmt::Display for Edit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Add(text) | Self::Suggestion(text) => out.write_str(text.trim()),
            Self::Skills { remove, write } => {
                remove.iter().try_for_each(|name| writeln!(out, "Remove {name}"))?;
                write.iter().try_for_each(|skill| writeln!(out, "{}", skill.to_file()))
            }
        }
    }
}

/// TOML as plain values.
pub(crate) fn tree(toml: &str) -> Result<Value, String> {
    toml_edit::de::from_str(toml).map_err(|error| format!("it is not TOML: {error}"))
}

/// A policy and a bank of skills.
#[derive(Clone, Debug)]
pub struct Draft {
    /// The policy's text.
    pub policy: String,
    /// The tools that there can be.
    pub catalogue: ToolList,
    /// How it is compiled.
    pub options: Options,
    /// Empty unless skills are being curated.
    pub skills: Vec<Skill>,
}

impl Draft {
    /// Compiles the policy.
    pub fn packs(&self) -> Result<Packs, Error> {
        let policy = Policy::new("policy.toml", &self.policy, Some(self.catalogue.clone()));
        Ok(Packs::of_policy(policy, None, self.options.clone())?)
    }

    /// The policy's text, for a place where its catalogue has another path.
    pub fn policy_with_catalogue(&self, path: &str) -> String {
        let mut document: DocumentMut = self.policy.parse().expect("it has compiled");
        let decor = document.get("catalogue").and_then(Item::as_value).map(|old| old.decor().clone());
        let mut value = toml_edit::Value::from(path);
        *value.decor_mut() = decor.unwrap_or_default();
        document["catalogue"] = Item::Value(value);
        document.to_string()
    }

    /// Fails with why the edit is not allowed.
    pub(crate) fn with(&self, edit: &Edit) -> Result<Self, String> {
        match edit {
            Edit::Add(toml) => Ok(Self { policy: self.policy_with(toml)?, ..self.clone() }),
            Edit::Skills { remove, write } => Ok(Self { skills: self.skills_with(remove, write)?, ..self.clone() }),
            Edit::Suggestion(_) => Err("a rule is only dropped or loosened by hand".to_owned()),
        }
    }

    fn policy_with(&self, addition: &str) -> Result<String, String> {
        require_only_additions(&self.policy, &tree(addition)?)?;
        let parse = |text: &str| text.parse::<DocumentMut>().map_err(|error| error.to_string());
        let mut document = parse(&self.policy)?;
        merge(document.as_table_mut(), parse(addition)?.as_table())?;
        // Merging regroups dotted keys, and parts a table from the comments under it.
        let (merged, appended) = (document.to_string(), format!("{}\n\n{}\n", self.policy.trim_end(), addition.trim()));
        Ok(if tree(&appended) == tree(&merged) { appended } else { merged })
    }

    fn skills_with(&self, remove: &[String], write: &[Skill]) -> Result<Vec<Skill>, String> {
        if let Some(name) = remove.iter().find(|name| !self.skills.iter().any(|skill| skill.name == **name)) {
            return Err(format!("there is no skill `{name}` to remove"));
        }
        if write.is_empty() || !write.iter().map(|skill| skill.name.to_lowercase()).all_unique() {
            return Err("it needs at least one skill, and each needs a name of its own".to_owned());
        }
        let is_replaced = |old: &Skill| write.iter().any(|new| new.name.eq_ignore_ascii_case(&old.name));
        let mut skills = self.skills.clone();
        skills.retain(|old| !remove.contains(&old.name) && !is_replaced(old));
        for skill in write {
            if let Some(tool) = skill.tools.iter().find(|tool| !self.catalogue.names().contains(tool.as_str())) {
                return Err(format!("there is no tool `{tool}`"));
            }
            skills.push(Skill::parse(&skill.to_file())?);
        }
        skills.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(skills)
    }
}

pub(crate) fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

/// Many keys loosen a policy by being added, such as `repeatable` or a word for yes, so only a few are let in.
fn require_only_additions(policy: &str, new: &Value) -> Result<(), String> {
    let old = tree(policy)?;
    let is_declared = |name: &str| DECLARING.iter().any(|section| old[section].get(name).is_some());
    let is_new =
        |name: &str| !is_declared(name) && !policy.contains(&format!("{}(", name.split('(').next().unwrap_or(name)));
    let refuse =
        |key: String| Err(format!("`{key}` would change or loosen what is there, which can only be suggested"));
    for (section, table) in entries(new) {
        match (section.as_str(), entries(table).find(|(name, _)| !is_new(name))) {
            ("rules" | "tools", _) | ("let" | "state" | "tables", None) => {}
            ("let" | "state" | "tables", Some((name, _))) => return refuse(format!("{section}.{name}")),
            _ => return refuse(section.clone()),
        }
    }
    let mut rule_keys = new["rules"].as_array().into_iter().flatten().flat_map(entries);
    if let Some((key, _)) = rule_keys.find(|(key, _)| !RULE_KEYS.contains(&key.as_str())) {
        return refuse(format!("rules.{key}"));
    }
    for (tool, (key, value)) in entries(&new["tools"]).flat_map(|(tool, keys)| entries(keys).map(move |it| (tool, it)))
    {
        let there = &old["tools"][tool][key];
        let only_adds = match key.as_str() {
            // What a write reads or sets decides which later call makes good its failure, and which repeats it.
            "reads" => old["tools"][tool]["kind"] == "read" && entries(value).all(|(name, _)| !is_declared(name)),
            // Its other keys also say how a value is read out for a yes.
            "ground" => entries(value)
                .all(|(argument, keys)| there.get(argument).is_none() && entries(keys).all(|(key, _)| key == "say")),
            "confirm" => there.is_null() && *value == true,
            "kind" => value == there || there.is_null() && value == "write",
            _ => false,
        };
        if !only_adds {
            return refuse(format!("tools.{tool}.{key}"));
        }
    }
    if entries(new).next().is_none() { Err("it adds nothing".to_owned()) } else { Ok(()) }
}

fn merge(into: &mut dyn TableLike, from: &dyn TableLike) -> Result<(), String> {
    for (key, item) in from.iter() {
        let mut item = item.clone();
        unplace(&mut item);
        let Some(there) = into.get_mut(key) else {
            into.insert(key, item);
            continue;
        };
        match (there, item.clone().into_array_of_tables()) {
            (Item::ArrayOfTables(rules), Ok(more)) => rules.extend(more),
            (Item::Value(toml_edit::Value::Array(rules)), Ok(more)) => rules.extend(more.into_array()),
            (there, _) if there.as_str().is_some() && there.as_str() == item.as_str() => {}
            (there, _) => match there.as_table_like_mut().zip(item.as_table_like()) {
                Some((there, more)) => merge(there, more)?,
                None => return Err(format!("`{key}` does not fit what the policy has under that name")),
            },
        }
    }
    Ok(())
}

/// A table remembers where it stood in its own file. Without that it follows its siblings.
fn unplace(item: &mut Item) {
    let tables = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        _ => Vec::new(),
    };
    for table in tables {
        table.set_position(None);
        let comments = table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default().trim_start();
        let prefix = format!("\n{comments}");
        table.decor_mut().set_prefix(prefix);
        table.iter_mut().for_each(|(_, item)| unplace(item));
    }
}
