//! What a tool has returned, out of whatever it is wrapped in.

use std::borrow::Cow;
use std::collections::BTreeMap;

use groundgate_core::Outcome;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Text, as_written, parse};
use crate::Error;

pub(crate) struct Returned<'a> {
    pub(crate) text: Cow<'a, str>,
    /// How it ended, if the wrapping says so.
    pub(crate) outcome: Option<Outcome<'static>>,
}

impl<'a> Returned<'a> {
    fn text(text: Cow<'a, str>) -> Self {
        Self { text, outcome: None }
    }

    pub(super) fn failed_if(self, failed: bool) -> Self {
        Self { outcome: if failed { Some(Outcome::Failed) } else { self.outcome }, ..self }
    }
}

#[derive(Deserialize)]
struct Part<'a> {
    #[serde(borrow)]
    r#type: Option<Text<'a>>,
    text: Option<Text<'a>>,
}

const MEDIA: [&str; 9] = [
    "image",
    "image_url",
    "input_image",
    "input_file",
    "audio",
    "document",
    "resource",
    "resource_link",
    "search_result",
];

/// The text of a list that has the looks of content parts. Any other list is the tool's own JSON.
fn text_of_parts(list: &str, needs_types: bool) -> Option<String> {
    let text = |part: Part<'_>| match (part.r#type.as_ref().map(|kind| &*kind.0), part.text) {
        (Some("text" | "input_text"), Some(text)) => Some(text.0.into_owned()),
        // An SDK leaves out a type that it has filled in by itself.
        (None, text) if !needs_types => Some(Text::or_empty(text).into_owned()),
        (kind, _) => kind.filter(|kind| MEDIA.contains(kind)).map(|_| String::new()),
    };
    parse::<Vec<Part<'_>>>(list)
        .ok()
        .filter(|parts| !(needs_types && parts.is_empty()))?
        .into_iter()
        .map(text)
        .collect()
}

/// Text, a list of parts, an MCP result or any other JSON. Nothing if the call is still running.
pub(crate) fn of(content: Option<&RawValue>) -> Result<Option<Returned<'_>>, Error> {
    let json = content.map(RawValue::get).unwrap_or_default();
    if let Some(text) = Some(json).filter(|json| json.starts_with('[')).and_then(|list| text_of_parts(list, true)) {
        return Ok(Some(Returned::text(text.into())));
    }
    mcp(json)?.map_or_else(|| as_written(content).map(|text| Some(Returned::text(text))), Ok)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Mcp<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(alias = "structured_content")]
    structured_content: Option<&'a RawValue>,
    #[serde(alias = "is_error")]
    is_error: Option<bool>,
    #[serde(alias = "result_type")]
    result_type: Option<Text<'a>>,
    #[serde(rename = "_meta", alias = "meta")]
    _meta: Option<&'a RawValue>,
}

/// If `json` is an MCP result: `isError` first, then `structuredContent`, then its text.
pub(super) fn mcp(json: &str) -> Result<Option<Option<Returned<'_>>>, Error> {
    let Some(result) = Some(json).filter(|json| json.starts_with('{')).and_then(|json| parse::<Mcp<'_>>(json).ok())
    else {
        return Ok(None);
    };
    let is_marked = result.is_error.is_some() || result.structured_content.is_some() || result.result_type.is_some();
    let text = match result.content.map(|list| text_of_parts(list.get(), false)) {
        Some(Some(text)) if is_marked || !text.is_empty() => text,
        None if is_marked => String::new(),
        _ => return Ok(None),
    };
    if result.result_type.is_some_and(|kind| kind.0 != "complete") {
        return Ok(Some(None));
    }
    // The Python SDK wraps a tool's text as `{"result": text}` to give it a structure.
    let is_wrapped_text = |json: &&RawValue| {
        parse::<BTreeMap<String, String>>(json.get()).is_ok_and(|it| it.len() == 1 && it.get("result") == Some(&text))
    };
    let structured = result.structured_content.filter(|json| result.is_error != Some(true) && !is_wrapped_text(json));
    let returned = Returned::text(structured.map_or(text.into(), |json| json.get().into()));
    Ok(Some(Some(returned.failed_if(result.is_error == Some(true)))))
}

/// Gemini has `error` for a failure and `output` for a result, and its SDK writes `result`.
pub(super) fn of_gemini(response: Option<&RawValue>) -> Result<Option<Returned<'_>>, Error> {
    let members: BTreeMap<String, Option<&RawValue>> = parse(response.map_or("{}", RawValue::get))?;
    let mut set = members.into_iter().filter_map(|(key, value)| Some((key, value?)));
    match (set.next(), set.next()) {
        (Some((key, error)), None) if key == "error" => Ok(of(Some(error))?.map(|returned| returned.failed_if(true))),
        (Some((key, output)), None) if key == "output" || key == "result" => of(Some(output)),
        (Some((error, _)), Some((output, _))) if error == "error" && output == "output" => {
            Ok(of(response)?.map(|it| it.failed_if(true)))
        }
        _ => of(response),
    }
}
