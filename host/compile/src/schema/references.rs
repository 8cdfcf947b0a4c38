//! Finds the target of a `$ref` inside the same schema (JSON Schema 2020-12 core, §8.2).

use std::collections::HashMap;

use fluent_uri::{Iri, IriRef};
use serde_json::Value;

use super::keywords::holds_schemas;

/// The base of a schema without an `$id`. Nothing is ever fetched from it or from any other.
const NO_BASE: &str = "groundgate:/schema";

pub(super) struct References<'s> {
    root: &'s Value,
    /// Before 2019, whatever stands beside a `$ref` is ignored.
    pub(super) ref_stands_alone: bool,
    /// The pointer to each resource and anchor, by its URI.
    named: HashMap<String, String>,
    /// The pointer to each resource and its URI, outer ones first.
    bases: Vec<(String, String)>,
}

impl<'s> References<'s> {
    pub(super) fn new(root: &'s Value) -> Result<Self, String> {
        let dialect = root.get("$schema").and_then(Value::as_str).unwrap_or("json-schema.org/schema");
        if !dialect.contains("json-schema.org/") {
            return Err(format!("the dialect `{dialect}` is not supported; use draft 2020-12 or draft-07"));
        }
        let (named, bases) =
            (HashMap::from([(NO_BASE.to_owned(), String::new())]), vec![(String::new(), NO_BASE.to_owned())]);
        let mut references = Self { root, ref_stands_alone: dialect.contains("/draft-0"), named, bases };
        references.index(root, &mut String::new());
        Ok(references)
    }

    fn index(&mut self, schema: &Value, pointer: &mut String) {
        let Some(schema) = schema.as_object() else { return };
        let text = |keyword: &str| schema.get(keyword).and_then(Value::as_str);
        if let Some(uri) = text("$id").filter(|_| !(self.ref_stands_alone && schema.contains_key("$ref")))
            && let Some(uri) = self.resolve(pointer, uri)
        {
            let uri = uri.trim_end_matches('#');
            if !uri.contains('#') {
                self.bases.push((pointer.clone(), uri.to_owned()));
            }
            self.named.insert(uri.to_owned(), pointer.clone());
        }
        for anchor in text("$anchor").into_iter().chain(text("$dynamicAnchor")) {
            self.named.insert(format!("{}#{anchor}", self.base(pointer)), pointer.clone());
        }
        let length = pointer.len();
        for (keyword, value) in schema {
            let mut visit = |step: Option<&str>, child| {
                [keyword.as_str()].into_iter().chain(step).for_each(|step| push_step(pointer, step));
                self.index(child, pointer);
                pointer.truncate(length);
            };
            match (holds_schemas(keyword), value) {
                (Some(true), Value::Object(named)) => named.iter().for_each(|(name, child)| visit(Some(name), child)),
                (Some(_), Value::Array(listed)) => {
                    listed.iter().enumerate().for_each(|(index, child)| visit(Some(&index.to_string()), child));
                }
                (Some(_), single) => visit(None, single),
                (None, _) => {}
            }
        }
    }

    fn base(&self, pointer: &str) -> &str {
        let encloses =
            |outer: &str| pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        self.bases.iter().rfind(|(outer, _)| encloses(outer)).map_or(NO_BASE, |(_, uri)| uri)
    }

    fn resolve(&self, pointer: &str, reference: &str) -> Option<String> {
        // Generators leave spaces and brackets in fragments unescaped, so the fragment is not parsed.
        let (address, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
        let base = Iri::parse(self.base(pointer)).ok()?;
        Some(IriRef::parse(address).ok()?.resolve_against(&base).ok()?.into_string() + fragment)
    }

    /// The pointer to the target of the `reference` that stands at `pointer`, and the target.
    pub(super) fn follow(&self, pointer: &str, reference: &str) -> Result<(String, &'s Value), String> {
        let remote = || format!("`{reference}` is outside this schema, and remote references are not supported");
        let uri = self.resolve(pointer, reference).ok_or_else(remote)?;
        let (resource, fragment) = uri.split_once('#').unwrap_or((&uri, ""));
        let resource = self.named.get(resource).ok_or_else(remote)?;
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            Some(format!("{resource}{}", percent_encoding::percent_decode_str(fragment).decode_utf8_lossy()))
        } else {
            self.named.get(&uri).cloned()
        };
        let found = target.and_then(|target| self.root.pointer(&target).map(|schema| (target, schema)));
        found.ok_or_else(|| format!("`{reference}` points to nothing"))
    }
}

pub(super) fn push_step(pointer: &mut String, step: &str) {
    pointer.push('/');
    for character in step.chars() {
        match character {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            _ => pointer.push(character),
        }
    }
}
