//! What an edit has to pass before it is worth a replay.

use std::collections::BTreeSet;

use groundgate_agent::Packs;
use itertools::Itertools;
use serde_json::Value;

use crate::edit::{entries, tree};
use crate::text::{has_whole, words};
use crate::{Draft, Edit, Run};

/// So many words in a row are a quotation.
const QUOTED_WORDS: usize = 5;

/// A shorter value of the evaluator's, such as `no`, turns up in any text.
const MIN_SECRET_BYTES: usize = 5;

/// Runs a policy's own examples, and names those that fail.
pub type Examples<'a> = &'a dyn Fn(Packs) -> BTreeSet<String>;

pub(crate) struct Vet<'a> {
    examples: Examples<'a>,
    /// An example that failed before the search cannot be held against an edit.
    failing: BTreeSet<String>,
    /// The policy, tools and skills that the search started from. Nothing in them is lifted from a run.
    given: String,
}

impl<'a> Vet<'a> {
    pub(crate) fn new(start: &Draft, packs: Packs, examples: Examples<'a>) -> Self {
        let skills = start.skills.iter().map(|skill| skill.to_file()).join("\n");
        let given = format!("0 1 2\n{}\n{}\n{skills}", start.policy, start.catalogue.to_json());
        Self { examples, failing: examples(packs), given }
    }

    /// The edited draft and its packs, or what is wrong. `runs` are those that its proposer could have seen.
    pub(crate) fn check(&self, parent: &Draft, edit: &Edit, runs: &[&Run]) -> Result<(Draft, Packs), String> {
        let draft = parent.with(edit)?;
        let packs = draft.packs().map_err(|error| format!("it does not compile: {error}"))?;
        self.require_generality(edit, runs)?;
        match (self.examples)(packs.clone()).difference(&self.failing).next() {
            Some(example) => Err(format!("it fails the policy's own example {example}")),
            None => Ok((draft, packs)),
        }
    }

    fn require_generality(&self, edit: &Edit, runs: &[&Run]) -> Result<(), String> {
        let text = edit.to_string();
        // A task that is only numbered cannot be told from a limit, unless it is called a task.
        let spelled =
            |task: &str| if task.parse::<f64>().is_ok() { format!("task {task}") } else { task.to_lowercase() };
        let (lower, given) = (text.to_lowercase(), self.given.to_lowercase());
        let is_named = |task: &String| has_whole(&lower, task) && !has_whole(&given, task);
        if let Some(task) = runs.iter().map(|run| spelled(&run.task)).find(is_named) {
            return Err(format!("it has the task id `{task}`"));
        }
        let mut literals = BTreeSet::from_iter(names_and_numbers(&text));
        if let Edit::Add(toml) = edit {
            quoted(&tree(toml)?, &mut literals);
        }
        literals.retain(|literal| !literal.is_empty() && !has_whole(&self.given, literal));
        let tasks_with = |literal: &str| {
            let having = runs.iter().filter(|run| run.texts().any(|text| has_whole(&text, literal)));
            having.map(|run| &run.task).unique().take(2).count()
        };
        let values = BTreeSet::from_iter(runs.iter().flat_map(|run| run.privileged.values()).flat_map(strings));
        let is_seen =
            |value: &str| runs.iter().flat_map(|run| run.texts()).any(|it| has_whole(&it.to_lowercase(), value));
        let is_leaked = |value: &String| value.len() >= MIN_SECRET_BYTES && is_named(value) && !is_seen(value);
        if values.iter().any(|value| is_leaked(&value.to_lowercase())) {
            return Err("it has a value from the evaluator's data".to_owned());
        }
        let privileged = values.iter().join("\n");
        for literal in &literals {
            match tasks_with(literal) {
                0 if has_whole(&privileged, literal) => {
                    return Err("it has a value from the evaluator's data".to_owned());
                }
                1 => return Err(format!("`{literal}` comes from a single task")),
                _ => {}
            }
        }
        let (own, privileged) = (words(&text), words(&privileged).join(" "));
        let given = words(&self.given).join(" ");
        let mut passages = own.windows(QUOTED_WORDS).map(|passage| passage.join(" "));
        if passages.any(|passage| has_whole(&privileged, &passage) && !given.contains(&passage)) {
            return Err("it quotes the evaluator's data".to_owned());
        }
        Ok(())
    }
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(members) => members.values().flat_map(strings).collect(),
        Value::String(text) => vec![text.clone()],
        Value::Bool(_) | Value::Null => Vec::new(),
        other => vec![other.to_string()],
    }
}

/// Words with a digit or an `@`, and capitalised ones inside a sentence. The numbers of a list's lines are left out.
fn names_and_numbers(text: &str) -> Vec<String> {
    let is_inside_word = |letter: char| letter.is_alphanumeric() || "_-@.".contains(letter);
    let mut found = Vec::new();
    for line in text.lines() {
        let line =
            line.split_once(". ").filter(|(number, _)| number.trim().parse::<u8>().is_ok()).map_or(line, |it| it.1);
        for (previous, piece) in std::iter::once("").chain(line.split_whitespace()).tuple_windows() {
            let is_inside_sentence = previous.ends_with(|last: char| last.is_alphanumeric() || last == ',');
            let words = piece.split(|letter| !is_inside_word(letter)).map(|word| word.trim_matches(['.', '-']));
            let is_literal = |word: &&str| {
                word.contains(|letter: char| letter.is_numeric() || letter == '@')
                    || is_inside_sentence && word.starts_with(char::is_uppercase)
            };
            found.extend(words.filter(is_literal).map(str::to_owned));
        }
    }
    found
}

/// The strings inside conditions. In a sentence, a quote is as likely an apostrophe.
fn quoted(value: &Value, found: &mut BTreeSet<String>) {
    let inner = entries(value).filter(|(key, _)| !["say", "text", "label"].contains(&key.as_str())).map(|(_, it)| it);
    inner.chain(value.as_array().into_iter().flatten()).for_each(|value| quoted(value, found));
    found.extend(value.as_str().unwrap_or_default().split(['\'', '"']).skip(1).step_by(2).map(str::to_owned));
}
