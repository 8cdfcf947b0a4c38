//! `[phrases]`, `[words]` and `[subjects]`: all that the gate says, and all that it listens for.

use std::collections::BTreeSet;

use groundgate_core::format::{self, Phrase, Span, WordList};

use super::build::{Build, each};
use super::{Item, template, tools};
use crate::{Error, Mistake, suggestion};

pub(super) fn fold(text: &str, is_name: bool) -> String {
    let mut buffer = vec![0; 2 * text.len()];
    groundgate_core::fold_words(text, is_name, &mut buffer).unwrap_or_default().replace('\n', " ")
}

fn phrase(item: Item<'_>) -> Result<String, Mistake> {
    match (fold(item.text()?, false), item.text()?.ends_with('*')) {
        (folded, _) if folded.is_empty() => {
            Err(item.place().mistake("this has no word in it", "write a word or a phrase, with `*` for any ending"))
        }
        (folded, is_stem) => Ok(folded + if is_stem { "*" } else { "" }),
    }
}

#[derive(Default)]
struct Subject<'d> {
    name: &'d str,
    label: &'d str,
    words: BTreeSet<String>,
}

impl<'d> Build<'_, 'd> {
    fn word_list(&mut self, words: &BTreeSet<String>) -> Span {
        self.out.text(&words.iter().filter(|word| !word.is_empty()).map(|word| format!("{word}\n")).collect::<String>())
    }

    /// Returns the template for the action of a tool that the policy gives none.
    pub(super) fn phrases(&mut self) -> Result<String, Error> {
        let mut templates = vec![[String::new(), String::new()]; Phrase::ALL.len()];
        let mut lists = vec![BTreeSet::new(); WordList::ALL.len()];
        for layer in &self.names.layers {
            each(layer.entries_of("phrases")?, |item| {
                let index = item.key_choice("phrase", Phrase::ALL.iter().map(|(_, id, _)| *id))?;
                let (table, (_, _, slots)) = (item.table(&["text", "say"])?, Phrase::ALL[index]);
                for (key, slot) in ["text", "say"].iter().zip(&mut templates[index]) {
                    let Some(item) = table.get(key) else { continue };
                    *slot = template::parse(item, |hole, place| {
                        let unknown = || {
                            place.mistake(
                                format!("this phrase has no value `{hole}`"),
                                suggestion(hole, slots.iter().copied()),
                            )
                        };
                        slots.iter().position(|slot| *slot == hole).ok_or_else(unknown)
                    })?;
                }
                Ok(())
            })?;
            each(layer.entries_of("words")?, |language| {
                for list in language.entries()? {
                    let index = list.key_choice("word list", WordList::ALL.iter().map(|(_, name)| *name))?;
                    lists[index].extend(list.items().into_iter().map(phrase).collect::<Result<Vec<_>, _>>()?);
                }
                Ok(())
            })?;
        }
        for ((_, id, _), [text, say]) in Phrase::ALL.iter().zip(&templates) {
            let wording = format::Wording { id: self.out.text(id), text: self.out.text(text), say: self.out.text(say) };
            self.out.wordings.push(wording);
        }
        self.out.word_lists = lists.iter().map(|list| self.word_list(list)).collect();
        Ok(templates[Phrase::RunTool as usize][1].clone())
    }

    /// Labels and actions count among a subject's words, so that the gate's own sentence always pays a debt.
    pub(super) fn subjects(&mut self) -> Result<(), Error> {
        let (own, mut subjects, mut fields) = (self.names.own(), Vec::new(), BTreeSet::new());
        each(own.entries_of("subjects")?, |item| {
            let table = item.table(&["label", "words", "fields"])?;
            let label = table.require("label", "\"the fan speed\"")?;
            let words = table.items_of("words").into_iter().chain([label]).map(phrase).collect::<Result<_, _>>()?;
            for field in table.items_of("fields") {
                if !fields.insert(field.text()?) {
                    return Err(field.place().mistake("this field already has a subject", "list it under one only"));
                }
                let name = self.out.text(field.text()?);
                self.out.fields.push(format::Field { name, subject: (subjects.len() as u32).into() });
            }
            subjects.push(Subject { name: item.key, label: label.text()?, words });
            Ok(())
        })?;
        let declared = subjects.len();
        each(own.entries_of("tools")?, |item| {
            let (tool, table) = (item.key_choice("tool", self.names.tools.iter().copied())?, item.table(&tools::KEYS)?);
            let named = table.read("subject", |name| {
                name.choice("subject", subjects[..declared].iter().map(|subject| subject.name))
            })?;
            let action = table.read("action", phrase)?.filter(|_| self.out.tools[tool].writes == 1);
            if named.is_some() || action.is_some() {
                let index = named.unwrap_or(subjects.len());
                subjects.resize_with(subjects.len().max(index + 1), Subject::default);
                subjects[index].words.insert(action.unwrap_or_else(|| {
                    if table.get("action").is_none() { fold(item.key, true) } else { String::new() }
                }));
                self.out.tools[tool].subject.set(index as u32);
            }
            Ok(())
        })?;
        for subject in subjects {
            let record = format::Subject { label: self.out.text(subject.label), words: self.word_list(&subject.words) };
            self.out.subjects.push(record);
        }
        Ok(())
    }
}
