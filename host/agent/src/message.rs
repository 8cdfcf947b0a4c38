//! OpenAI chat messages, and the host events that may stand among them.

use std::borrow::Cow;

use groundgate_core::{Call, Gate, Outcome, Verdict};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::error::{Error, cause};

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Message<'a> {
    /// A system or developer message, which changes nothing.
    Instructions(Cow<'a, str>),
    User(Cow<'a, str>),
    /// A batch of calls. Text that comes with it is never spoken. If `held`, it was only proposed.
    Calls {
        calls: Vec<ToolCall<'a>>,
        held: bool,
    },
    /// `heard` is what was spoken of it, if that was less.
    Reply {
        text: Cow<'a, str>,
        is_final: bool,
        heard: Option<Cow<'a, str>>,
    },
    /// `outcome` is there if the host knew better than the text.
    Result {
        call_id: Cow<'a, str>,
        text: Cow<'a, str>,
        outcome: Option<Outcome<'static>>,
    },
    Host(HostEvent),
}

/// A call and the provider's id for it, which may be empty.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct ToolCall<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub arguments: Cow<'a, str>,
}

impl ToolCall<'_> {
    /// As the core takes it.
    pub fn call(&self) -> Call<'_> {
        Call { name: &self.name, arguments: &self.arguments }
    }
}

/// What there is to check in an assistant's message.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Proposal<'a> {
    Calls(Vec<Call<'a>>),
    Reply { text: &'a str, is_final: bool },
}

impl Proposal<'_> {
    /// Puts it to a gate.
    pub fn check<'g>(&self, gate: &'g mut Gate<'_>) -> Verdict<'g> {
        match self {
            Self::Calls(calls) => gate.check_calls(calls),
            Self::Reply { text, is_final } => gate.check_reply(text, *is_final),
        }
    }
}

/// A message with the role `host`. Each is the gate's event of the same name.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum HostEvent {
    Set { name: String, value: Value },
    Forget { name: String },
    Tick { ms: serde_json::Number },
    SetAvailable { tool: String, parameter: Option<String>, available: bool },
    ClearDebts,
    Reset,
}

/// A string that is borrowed unless it has escapes.
#[derive(Default, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(expecting = "a message object")]
struct Wire<'a> {
    #[serde(borrow)]
    role: Text<'a>,
    content: Option<&'a RawValue>,
    refusal: Option<&'a RawValue>,
    tool_calls: Option<Vec<WireCall<'a>>>,
    function_call: Option<WireCall<'a>>,
    tool_call_id: Option<Text<'a>>,
    #[serde(default)]
    held: bool,
    heard: Option<Text<'a>>,
    r#final: Option<bool>,
    outcome: Option<WireOutcome>,
    /// Other formats keep calls here. To pass over them would be to allow them.
    #[serde(alias = "toolCalls", alias = "tool_call", alias = "toolInvocations")]
    parts: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WireOutcome {
    Failed,
    Unknown,
}

/// OpenAI nests name and arguments under `function`, and others do not.
#[derive(Deserialize)]
#[serde(expecting = "a tool call object")]
struct WireCall<'a> {
    #[serde(borrow)]
    id: Option<Text<'a>>,
    function: Option<Box<WireCall<'a>>>,
    name: Option<Text<'a>>,
    #[serde(alias = "args", alias = "input")]
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Part<'a> {
    #[serde(borrow)]
    r#type: Text<'a>,
    #[serde(alias = "refusal")]
    text: Option<Text<'a>>,
}

/// Parts that hold neither words to check nor calls.
const SILENT_PARTS: [&str; 6] = ["image_url", "input_audio", "file", "image", "thinking", "redacted_thinking"];

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|error| Error::Unreadable(cause(&error)))
}

impl<'a> Message<'a> {
    /// Only an assistant's message proposes anything.
    pub fn proposal(&self) -> Option<Proposal<'_>> {
        match self {
            Self::Calls { calls, .. } => Some(Proposal::Calls(calls.iter().map(ToolCall::call).collect())),
            Self::Reply { text, is_final, .. } => Some(Proposal::Reply { text, is_final: *is_final }),
            _ => None,
        }
    }

    /// Reads one message. A shape that is not recognised is an error, never a message without calls.
    pub fn parse(json: &'a str) -> Result<Self, Error> {
        let wire: Wire<'a> = parse(json)?;
        if wire.parts.is_some() {
            return Err(Error::Unreadable(
                "this is not an OpenAI chat message, which has `content` and `tool_calls`".to_owned(),
            ));
        }
        Ok(match &*wire.role.0 {
            "system" | "developer" => Self::Instructions(words(wire.content)?),
            "user" => Self::User(words(wire.content)?),
            "assistant" => {
                let text = words(wire.content.or(wire.refusal))?;
                let calls = wire.tool_calls.into_iter().flatten().chain(wire.function_call);
                match calls.map(WireCall::read).collect::<Result<Vec<_>, _>>()? {
                    calls if !calls.is_empty() => Self::Calls { calls, held: wire.held },
                    _ => {
                        let heard = if wire.held { Some(Text::default()) } else { wire.heard };
                        Self::Reply { text, is_final: wire.r#final.unwrap_or(true), heard: heard.map(|heard| heard.0) }
                    }
                }
            }
            "tool" | "function" => {
                let outcome = wire.outcome.map(|outcome| match outcome {
                    WireOutcome::Failed => Outcome::Failed,
                    WireOutcome::Unknown => Outcome::Unknown,
                });
                Self::Result {
                    call_id: wire.tool_call_id.unwrap_or_default().0,
                    text: result_text(wire.content)?,
                    outcome,
                }
            }
            "host" => Self::Host(parse(json)?),
            other => {
                return Err(Error::Unreadable(format!(
                    "the role `{other}` is none of system, developer, user, assistant, tool and host"
                )));
            }
        })
    }
}

impl<'a> WireCall<'a> {
    fn read(self) -> Result<ToolCall<'a>, Error> {
        let (name, arguments) =
            self.function.map_or((self.name, self.arguments), |inner| (inner.name, inner.arguments));
        let name = name.ok_or_else(|| Error::Unreadable("a tool call has no function name".to_owned()))?;
        Ok(ToolCall { id: self.id.unwrap_or_default().0, name: name.0, arguments: as_written(arguments)? })
    }
}

/// A string's text, or any other value as it stands in the file.
fn as_written(value: Option<&RawValue>) -> Result<Cow<'_, str>, Error> {
    match value.map(RawValue::get) {
        Some(string) if string.starts_with('"') => parse::<Text<'_>>(string).map(|text| text.0),
        other => Ok(other.unwrap_or_default().into()),
    }
}

fn words(content: Option<&RawValue>) -> Result<Cow<'_, str>, Error> {
    match content.map(RawValue::get) {
        Some(list) if list.starts_with('[') => join(parse(list)?),
        Some(other) if !other.starts_with('"') => {
            Err(Error::Unreadable("`content` is neither text nor a list of parts".to_owned()))
        }
        _ => as_written(content),
    }
}

/// A list may be the tool's own JSON. It is taken for parts if it has the looks of them.
fn result_text(content: Option<&RawValue>) -> Result<Cow<'_, str>, Error> {
    let is_part =
        |part: &Part<'_>| part.r#type.0 == "text" && part.text.is_some() || SILENT_PARTS.contains(&&*part.r#type.0);
    match content.map(RawValue::get).filter(|list| list.starts_with('[')).map(parse::<Vec<Part<'_>>>) {
        Some(Ok(parts)) if !parts.is_empty() && parts.iter().all(is_part) => join(parts),
        _ => as_written(content),
    }
}

fn join(parts: Vec<Part<'_>>) -> Result<Cow<'_, str>, Error> {
    let spoken = parts.into_iter().filter(|part| !SILENT_PARTS.contains(&&*part.r#type.0));
    let texts = spoken.map(|part| match part.text {
        Some(text) => Ok(text.0),
        None => Err(Error::Unreadable(format!("a content part of type `{}` is not one of OpenAI chat", part.r#type.0))),
    });
    Ok(texts.collect::<Result<Vec<_>, _>>()?.concat().into())
}
