//! Recorded runs, kept in memory so that they can be replayed under one policy after another.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use groundgate_agent::{Conversation, Grade, Message, Recording, ToolCall};
use groundgate_core::Outcome;
use groundgate_core::format::checksum;
use serde_json::{Map, Value};

/// The keys of a trial that hold what the agent saw, or only name it. All others are the evaluator's.
const VISIBLE: [&str; 9] = ["id", "task_id", "trial", "messages", "traj", "trajectory", "tools", "facts", "groundgate"];

/// One conversation and how it was graded.
#[derive(Debug)]
pub struct Run {
    /// As the file gives it, or else its place.
    pub id: String,
    /// Its file and line.
    pub place: String,
    /// A run that names none is a task of its own.
    pub task: String,
    /// None if it was not graded.
    pub passed: Option<bool>,
    /// Without its tools, which runs share.
    pub(crate) conversation: Conversation<'static>,
    pub(crate) tools: Option<Arc<str>>,
    /// The skills that its log says were selected.
    pub(crate) skills: BTreeSet<String>,
    /// What only the evaluator knew.
    pub(crate) privileged: Map<String, Value>,
    pub(crate) checksum: u32,
}

/// Runs in the order in which they were read.
#[derive(Debug, Default)]
pub struct Runs {
    list: Vec<Run>,
    tool_lists: HashSet<Arc<str>>,
    is_for_skills: bool,
}

impl Runs {
    /// These also keep what curating skills needs: the skills that were selected, and the evaluator's data.
    pub fn for_skills() -> Self {
        Self { is_for_skills: true, ..Self::default() }
    }

    /// Takes a recording from the file `origin`, or says what is wrong with it.
    pub fn add(&mut self, origin: &str, recording: Recording<'_>) -> Result<(), String> {
        let conversation = recording.conversation.map_err(|error| error.to_string())?;
        let is_other_list =
            |message: &Message<'_>| matches!(message, Message::Tools(it) if Some(*it) != conversation.tools);
        if conversation.messages.iter().any(is_other_list) {
            return Err("a recording cannot change its tool list; use `set_available`".to_owned());
        }
        let place = format!("{origin}:{}", recording.line);
        let id = match recording.id {
            Value::Null => place.clone(),
            Value::String(id) => id,
            other => other.to_string(),
        };
        let (task, passed) = Grade::task_and_outcome(recording.text)?;
        let mut privileged: Map<_, _> = match self.is_for_skills {
            true => serde_json::from_slice(recording.text).map_err(|error| error.to_string())?,
            false => Map::new(),
        };
        let skills = privileged.get("messages").map(selected_skills).unwrap_or_default();
        privileged.retain(|key, _| !VISIBLE.contains(&key.as_str()));
        let Conversation { messages, indexes, tools, missing, facts } = conversation;
        let messages = messages.into_iter().map(owned).collect();
        let tools = tools.map(|tools| self.shared(tools));
        self.list.push(Run {
            task: task.unwrap_or_else(|| id.clone()),
            id,
            place,
            passed,
            conversation: Conversation { messages, indexes, tools: None, missing, facts },
            tools,
            skills,
            privileged,
            checksum: checksum(recording.text),
        });
        Ok(())
    }

    fn shared(&mut self, tools: &str) -> Arc<str> {
        let shared = self.tool_lists.get(tools).cloned().unwrap_or_else(|| tools.into());
        self.tool_lists.insert(shared.clone());
        shared
    }
}

impl std::ops::Deref for Runs {
    type Target = [Run];

    fn deref(&self) -> &[Run] {
        &self.list
    }
}

impl Run {
    /// All that the agent could see.
    pub fn conversation(&self) -> Conversation<'_> {
        Conversation { tools: self.tools.as_deref(), ..self.conversation.clone() }
    }

    /// A run with no grade counts as a good one, so that stopping it has a price.
    pub(crate) fn has_failed(&self) -> bool {
        self.passed == Some(false)
    }

    /// The calls of the message at a position.
    pub(crate) fn calls_at(&self, position: usize) -> &[ToolCall<'static>] {
        match &self.conversation.messages[position] {
            Message::Calls { calls, .. } => calls,
            _ => &[],
        }
    }

    /// The text of a result that says by a flag that its call has failed. The gate is only told the flag.
    pub(crate) fn failure_of(&self, position: usize, call: usize) -> Option<&str> {
        let own = &self.calls_at(position)[call].id;
        self.conversation.messages[position..].iter().find_map(|message| match message {
            Message::Result { id, text, outcome: Some(Outcome::Failed), .. } if id == own || id.is_empty() => {
                Some(&**text)
            }
            _ => None,
        })
    }

    /// A message as a role and a text. Prompts and the host's events have none.
    pub(crate) fn said_at(&self, position: usize) -> Option<(&'static str, Cow<'_, str>)> {
        Some(match &self.conversation.messages[position] {
            Message::User(text) => ("user", text.as_ref().into()),
            Message::Reply { text, .. } => ("reply", text.as_ref().into()),
            Message::Result { text, .. } => ("result", text.as_ref().into()),
            Message::Calls { calls, .. } => {
                let calls: Vec<_> = calls.iter().map(|call| format!("{} {}", call.name, call.arguments)).collect();
                ("calls", calls.join("; ").into())
            }
            _ => return None,
        })
    }

    /// The text of each message that has one.
    pub(crate) fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.conversation.messages.len()).filter_map(|position| Some(self.said_at(position)?.1))
    }
}

fn selected_skills(messages: &Value) -> BTreeSet<String> {
    let events = messages.as_array().into_iter().flatten().filter(|it| it["role"] == "host" && it["event"] == "skills");
    events.filter_map(|event| event["names"].as_array()).flatten().filter_map(Value::as_str).map(Into::into).collect()
}

fn owned(message: Message<'_>) -> Message<'static> {
    let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
    match message {
        // Neither changes a verdict, and both are large.
        Message::Instructions(_) | Message::Tools(_) => Message::Instructions("".into()),
        Message::User(text) => Message::User(own(text)),
        Message::Calls { calls, held } => {
            let call = |it: ToolCall<'_>| ToolCall { id: own(it.id), name: own(it.name), arguments: own(it.arguments) };
            Message::Calls { calls: calls.into_iter().map(call).collect(), held }
        }
        Message::Reply { text, is_final, heard } => Message::Reply { text: own(text), is_final, heard: heard.map(own) },
        Message::Result { id, name, text, outcome } => {
            Message::Result { id: own(id), name: own(name), text: own(text), outcome }
        }
        Message::Feedback { id, name, is_result } => Message::Feedback { id: own(id), name: own(name), is_result },
        Message::Host(event) => Message::Host(event),
    }
}
