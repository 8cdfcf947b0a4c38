//! Gemini and A2A, whose messages are lists of parts.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::blocks::WireCall;
use super::{Format, Reader, Text, keys, parse, proposal, refuse_stray_calls, results, unreadable};
use crate::{Error, Message};

/// The keys of parts that hold no words to check and no call for the host to run, without case and underscores.
const SILENT: [&str; 10] = [
    "inlinedata",
    "filedata",
    "executablecode",
    "codeexecutionresult",
    "toolcall",
    "toolresponse",
    "thoughtsignature",
    "file",
    "raw",
    "url",
];

#[derive(Deserialize)]
#[serde(expecting = "a part")]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    thought: Option<bool>,
    #[serde(alias = "functionCall")]
    function_call: Option<WireCall<'a>>,
    #[serde(alias = "functionResponse")]
    function_response: Option<Response<'a>>,
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow, alias = "tool_call_id")]
    id: Option<Text<'a>>,
    #[serde(alias = "tool_name")]
    name: Option<Text<'a>>,
    response: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    #[serde(alias = "willContinue")]
    will_continue: Option<bool>,
}

/// What CAR-bench puts in a data part.
#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow, alias = "toolCalls")]
    tool_calls: Option<Vec<WireCall<'a>>>,
    #[serde(alias = "toolResults")]
    tool_results: Option<Vec<Response<'a>>>,
    tools: Option<&'a RawValue>,
    reasoning_content: Option<&'a RawValue>,
}

/// Whether it is a part, and so no message or item.
pub(super) fn is_bare(json: &str) -> bool {
    let (keys, own) = (keys(json), ["text", "data", "functioncall", "functionresponse"]);
    keys.iter().any(|key| own.contains(&key.as_str())) && !keys.iter().any(|key| key == "role" || key == "type")
}

impl<'a> Reader<'a> {
    /// `whole` is the message that `parts` came in.
    pub(super) fn parts(&mut self, role: Option<Cow<'_, str>>, parts: &'a str, whole: &'a str) -> Result<(), Error> {
        let (mut words, mut calls, mut has_results) = (String::new(), Vec::new(), false);
        let (role, mut has_tools) = (role.map(|role| role.to_lowercase()), false);
        let mut is_a2a = role.as_ref().is_some_and(|role| role == "agent" || role.starts_with("role_"));
        for json in parse::<Vec<&RawValue>>(parts)? {
            let Part { text, thought, function_call, function_response, data } = parse(json.get())?;
            let is_known = text.is_some() || function_call.is_some() || function_response.is_some();
            words += &Text::or_empty(text.filter(|_| thought != Some(true)));
            let (mut proposed, mut responses) = (Vec::from_iter(function_call), Vec::from_iter(function_response));
            refuse_stray_calls(json.get(), &["functioncall", "toolcall", "toolresponse"])?;
            data.map_or(Ok(()), |data| refuse_stray_calls(data.get(), &["toolcalls", "toolresults", "tools"]))?;
            match data.map(|data| parse(data.get())).transpose()? {
                Some(Data { tool_calls: None, tool_results: None, tools: None, reasoning_content: None }) => {
                    return unreadable(
                        "a data part has none of `tool_calls`, `tool_results`, `tools` and `reasoning_content`",
                    );
                }
                Some(Data { tool_calls, tool_results, tools, .. }) => {
                    proposed.extend(tool_calls.into_iter().flatten());
                    responses.extend(tool_results.into_iter().flatten());
                    self.messages.extend(tools.map(|tools| Message::Tools(tools.get())));
                    (is_a2a, has_tools) = (true, has_tools || tools.is_some());
                }
                None if is_known || keys(json.get()).iter().any(|key| SILENT.contains(&key.as_str())) => {}
                None => return unreadable("a part has no text, call or result that is recognised"),
            }
            calls.extend(proposed.into_iter().map(WireCall::read).collect::<Result<Vec<_>, _>>()?);
            for Response { id, name, response, content, will_continue } in responses {
                let returned = if response.is_some() { results::of_gemini(response)? } else { results::of(content)? };
                returned
                    .filter(|_| will_continue != Some(true))
                    .map_or(Ok(()), |returned| self.result(id, name, returned))?;
                has_results = true;
            }
        }
        let is_assistant = match role.as_deref() {
            Some("model" | "agent" | "role_agent" | "assistant") => true,
            Some("user" | "role_user" | "tool" | "function") => false,
            Some(other) => return unreadable(format!("the role `{other}` is none of user, model and agent")),
            None if has_results || has_tools => false,
            None if !calls.is_empty() || self.expects_proposal => true,
            None => return unreadable("these parts could be the user's or the assistant's; give them a `role`"),
        };
        if is_assistant {
            refuse_stray_calls(whole, &[])?;
            self.format = match role.as_deref() {
                Some("agent") => Format::A2aWithKinds,
                _ if is_a2a => Format::A2a,
                _ => Format::Gemini,
            };
            let role = if is_a2a { "ROLE_AGENT" } else { "model" };
            self.turn.push(if whole.starts_with('[') {
                format!(r#"{{"role":"{role}","parts":{parts}}}"#).into()
            } else {
                whole.into()
            });
            self.messages.push(proposal(words.into(), calls));
        } else if !calls.is_empty() {
            return unreadable("only an assistant calls tools");
        } else if words.starts_with("Tool: ") && words.contains("\nResult: ") {
            return unreadable("these results are written as text; pass them as `tool_results` in a data part");
        } else if let Some((prompt, request)) =
            words.strip_prefix("System:").and_then(|rest| rest.split_once("\n\nUser:")).filter(|_| has_tools)
        {
            // CAR-bench's first message has its tools, and its prompt before the user's words.
            self.messages.push(Message::Instructions(prompt.trim().to_owned().into()));
            self.user(request.trim().to_owned().into());
        } else if !(words.is_empty() && (has_results || has_tools)) {
            self.user(words.into());
        }
        Ok(())
    }
}
