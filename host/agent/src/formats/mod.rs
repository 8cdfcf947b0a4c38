//! Messages as providers write them. A shape that is not recognised is an error, never a message without calls.

mod blocks;
pub(crate) mod feedback;
mod parts;
pub(crate) mod results;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::{Error, cause};
use crate::{Message, ToolCall};

/// Whose format a proposal is in, and so its feedback.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Chat,
    /// OpenAI chat with the older `function_call`.
    Function,
    Responses,
    Anthropic,
    Gemini,
    A2a,
    /// A2A before 1.0.
    A2aWithKinds,
}

/// Collects the messages in a provider's JSON.
#[derive(Default)]
pub(crate) struct Reader<'a> {
    pub(crate) messages: Vec<Message<'a>>,
    pub(crate) format: Format,
    /// What the provider wants to see of the assistant's turn in the next request.
    pub(crate) turn: Vec<Cow<'a, str>>,
    /// Whether parts without a role are the assistant's.
    pub(crate) expects_proposal: bool,
    /// Whether the last message was an item of a response, which the next item may continue.
    pub(crate) in_response: bool,
}

/// A string that is borrowed unless it has escapes.
#[derive(Default, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Text<'a> {
    fn or_empty(text: Option<Self>) -> Cow<'a, str> {
        text.unwrap_or_default().0
    }
}

/// The keys by which the shapes are told apart.
#[derive(Deserialize)]
#[serde(expecting = "a message object")]
struct Shape<'a> {
    #[serde(borrow)]
    role: Option<Text<'a>>,
    r#type: Option<&'a RawValue>,
    parts: Option<&'a RawValue>,
    choices: Option<Vec<Choice<'a>>>,
    candidates: Option<Vec<Choice<'a>>>,
    output: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow, alias = "content")]
    message: Option<&'a RawValue>,
}

pub(crate) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|error| Error::Unreadable(cause(&error)))
}

fn unreadable<T>(problem: impl Into<String>) -> Result<T, Error> {
    Err(Error::Unreadable(problem.into()))
}

/// A string's text, or any other value as it stands in the JSON.
fn as_written(value: Option<&RawValue>) -> Result<Cow<'_, str>, Error> {
    match value.map(RawValue::get) {
        Some(string) if string.starts_with('"') => parse::<Text<'_>>(string).map(|text| text.0),
        other => Ok(other.unwrap_or_default().into()),
    }
}

/// The keys that have a value, without case and underscores.
fn keys(json: &str) -> Vec<String> {
    let members = parse::<BTreeMap<String, Option<&RawValue>>>(json).unwrap_or_default();
    members
        .into_iter()
        .filter(|(_, value)| value.is_some())
        .map(|(key, _)| key.replace('_', "").to_lowercase())
        .collect()
}

/// Other formats keep calls under keys of their own. To pass over them would be to allow them.
fn refuse_stray_calls(json: &str, known: &[&str]) -> Result<(), Error> {
    for (key, value) in parse::<BTreeMap<String, &RawValue>>(json).unwrap_or_default() {
        let word = key.replace('_', "").to_lowercase();
        let is_empty = value.get() == "null" || value.get().chars().all(|it| "[]{}".contains(it) || it.is_whitespace());
        if (word.contains("call") || word.contains("tool")) && !known.contains(&word.as_str()) && !is_empty {
            return unreadable(format!("`{key}` may hold tool calls, in a format that is not recognised"));
        }
    }
    Ok(())
}

fn tool_call<'a>(
    id: Option<Text<'a>>,
    name: Option<Text<'a>>,
    arguments: Option<&'a RawValue>,
) -> Result<ToolCall<'a>, Error> {
    let Some(Text(name)) = name else { return unreadable("a tool call has no function name") };
    Ok(ToolCall { id: Text::or_empty(id), name, arguments: as_written(arguments)? })
}

impl<'a> Reader<'a> {
    /// Reads a message, a whole response, or a list of messages, items or parts.
    pub(crate) fn read(&mut self, json: &'a str) -> Result<(), Error> {
        let json = json.trim();
        if !json.starts_with('[') {
            return self.read_one(json, true);
        }
        let items: Vec<&RawValue> = parse(json)?;
        if items.first().is_some_and(|first| parts::is_bare(first.get())) {
            return self.parts(None, json, json);
        }
        items.into_iter().try_for_each(|item| self.read_one(item.get(), true))
    }

    fn read_one(&mut self, json: &'a str, may_wrap: bool) -> Result<(), Error> {
        if !json.starts_with('{') {
            return unreadable("a message is a JSON object");
        }
        let shape: Shape<'a> = parse(json)?;
        let (was_in_response, kind) = (std::mem::take(&mut self.in_response), as_written(shape.r#type)?);
        match (shape.role, shape.parts, shape.choices.or(shape.candidates), shape.output) {
            (Some(role), ..) if role.0 == "host" => parse(json).map(|event| self.messages.push(Message::Host(event))),
            (role, Some(parts), ..) => self.parts(role.map(|role| role.0), parts.get(), json),
            (Some(role), ..) => self.message(&role.0, json, was_in_response),
            (None, _, Some(choices), _) if may_wrap => match choices.as_slice() {
                [Choice { message: Some(message) }] => self.read_one(message.get(), false),
                [_] => unreadable("the response has no whole message; collect a stream before it is checked"),
                all => {
                    unreadable(format!("the response has {} choices; pass the message of the one to use", all.len()))
                }
            },
            _ if !kind.is_empty() => self.item(&kind, json, was_in_response),
            (.., Some(output)) if may_wrap => {
                parse::<Vec<&RawValue>>(output.get())?.into_iter().try_for_each(|item| self.read_one(item.get(), false))
            }
            _ => match results::mcp(json)? {
                Some(result) => result.map_or(Ok(()), |result| self.result(None, None, result)),
                None => unreadable("this is no message of OpenAI, Anthropic, Gemini or A2A, and no MCP result"),
            },
        }
    }

    fn user(&mut self, text: Cow<'a, str>) {
        let feedback = Message::Feedback { id: "".into(), name: "".into(), is_result: false };
        self.messages.push(if feedback::is_ours(&text) { feedback } else { Message::User(text) });
    }

    fn result(
        &mut self,
        id: Option<Text<'a>>,
        name: Option<Text<'a>>,
        result: results::Returned<'a>,
    ) -> Result<(), Error> {
        let (id, name, results::Returned { text, outcome }) = (Text::or_empty(id), Text::or_empty(name), result);
        let is_ours = feedback::is_ours(&text);
        self.messages.push(if is_ours {
            Message::Feedback { id, name, is_result: true }
        } else {
            Message::Result { id, name, text, outcome }
        });
        Ok(())
    }

    /// The items of one response are one proposal: all of its calls, or else all of its text.
    fn propose(&mut self, proposal: Message<'a>, continues: bool) {
        match (self.messages.last_mut().filter(|_| continues), proposal) {
            (Some(Message::Calls { calls, .. }), Message::Calls { calls: more, .. }) => calls.extend(more),
            (Some(Message::Calls { .. }), _) => {}
            (Some(Message::Reply { text, .. }), Message::Reply { text: more, .. }) => {
                *text = format!("{text}\n{more}").into()
            }
            (Some(reply @ Message::Reply { .. }), calls) => *reply = calls,
            (_, proposal) => self.messages.push(proposal),
        }
    }
}

/// Text that comes with calls is never spoken.
fn proposal<'a>(text: Cow<'a, str>, calls: Vec<ToolCall<'a>>) -> Message<'a> {
    if calls.is_empty() {
        Message::Reply { text, is_final: true, heard: None }
    } else {
        Message::Calls { calls, held: false }
    }
}
