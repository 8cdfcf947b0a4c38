//! Walks one JSON Schema, and lowers the keywords that hold further schemas.

use foldhash::HashMap;
use groundgate_core::format::{ANY, Applies, NEVER, types};
use serde_json::Value;

use super::keywords::{UNSUPPORTED, respelled};
use super::references::{References, push_step};
use super::{Node, Schemas, describe};
use crate::writer::Writer;

/// How deeply schemas may nest, references included.
const MAX_NESTING: usize = 200;

/// The pointer to a keyword, and what is wrong with it.
pub(super) type Problem = (String, String);

/// A schema object's keywords. It has a few, and is asked for dozens.
pub(super) struct Keywords<'s>(Vec<(&'s str, &'s Value)>);

impl<'s> Keywords<'s> {
    pub(super) fn get(&self, keyword: &str) -> Option<&'s Value> {
        self.0.iter().rfind(|(other, _)| *other == keyword).map(|(_, value)| *value)
    }
}

pub(super) struct Lowering<'l, 's> {
    pub(super) schemas: &'l mut Schemas,
    pub(super) out: &'l mut Writer,
    references: References<'s>,
    pointer: String,
    nesting: usize,
    /// The node of each `$ref` target. One still being lowered gets a node only if something refers back to it.
    targets: HashMap<String, Option<u32>>,
}

pub(super) fn root(schemas: &mut Schemas, schema: &Value, out: &mut Writer) -> Result<Node, Problem> {
    let references = References::new(schema).map_err(|problem| ("/$schema".to_owned(), problem))?;
    Lowering { schemas, out, references, pointer: String::new(), nesting: 0, targets: HashMap::default() }.node(schema)
}

impl<'s> Lowering<'_, 's> {
    pub(super) fn problem<T>(&self, keyword: &str, problem: impl std::fmt::Display) -> Result<T, Problem> {
        Err((format!("{}/{keyword}", self.pointer), format!("`{keyword}` {problem}")))
    }

    fn child(&mut self, steps: &[&str], schema: &'s Value) -> Result<u32, Problem> {
        let length = self.pointer.len();
        steps.iter().for_each(|step| push_step(&mut self.pointer, step));
        let node = self.node(schema)?;
        self.pointer.truncate(length);
        Ok(self.index_of(node))
    }

    /// A node that only refers to another is that other.
    fn index_of(&mut self, node: Node) -> u32 {
        if let [(Applies::All, only)] = node.applicators.as_slice() {
            let target = self.schemas.node(only[0]);
            let bare = Node {
                expects: target.expects.clone(),
                applicators: node.applicators.clone(),
                ..Node::of_types(target.types)
            };
            if node == bare {
                return only[0];
            }
        }
        self.schemas.intern(node)
    }

    fn single(&mut self, keywords: &Keywords<'s>, keyword: &str) -> Result<Option<u32>, Problem> {
        keywords.get(keyword).map(|schema| self.child(&[keyword], schema)).transpose()
    }

    fn listed(&mut self, keywords: &Keywords<'s>, keyword: &str) -> Result<Option<Vec<u32>>, Problem> {
        let Some(value) = keywords.get(keyword) else { return Ok(None) };
        let Some(list) = value.as_array().filter(|list| !list.is_empty() || !keyword.ends_with("Of")) else {
            return self.problem(keyword, "must be an array of one or more schemas");
        };
        list.iter()
            .enumerate()
            .map(|(index, schema)| self.child(&[keyword, &index.to_string()], schema))
            .collect::<Result<_, _>>()
            .map(Some)
    }

    fn named(&self, keywords: &Keywords<'s>, keyword: &str) -> Result<Vec<(&'s String, &'s Value)>, Problem> {
        match keywords.get(keyword) {
            Some(Value::Object(named)) => Ok(named.iter().collect()),
            Some(_) => self.problem(keyword, "must be an object"),
            None => Ok(Vec::new()),
        }
    }

    fn node(&mut self, schema: &'s Value) -> Result<Node, Problem> {
        let object = match schema {
            Value::Bool(admits) => return Ok(self.schemas.node(if *admits { ANY } else { NEVER }).clone()),
            Value::Object(object) if self.nesting < MAX_NESTING => object,
            Value::Object(_) => {
                return Err((self.pointer.clone(), format!("schemas nest more than {MAX_NESTING} deep")));
            }
            _ => return Err((self.pointer.clone(), "a schema must be an object or a boolean".to_owned())),
        };
        let only_ref = self.references.ref_stands_alone && object.contains_key("$ref");
        // SDKs write `null` for keywords that are not set.
        let set = object
            .iter()
            .filter(|(keyword, value)| (!value.is_null() || *keyword == "const") && (!only_ref || *keyword == "$ref"));
        let keywords = Keywords(set.map(|(keyword, value)| (respelled(keyword), value)).collect());
        if let Some(keyword) = UNSUPPORTED.iter().find(|keyword| keywords.get(keyword).is_some()) {
            return self.problem(keyword, "is not supported");
        }
        self.nesting += 1;
        let mut node = Node::of_types(self.types(&keywords)?);
        self.assertions(&keywords, &mut node)?;
        self.members(&keywords, &mut node)?;
        self.items(&keywords, &mut node)?;
        self.combinators(&keywords, &mut node)?;
        self.dependencies(&keywords, &mut node)?;
        self.nesting -= 1;
        node.expects = describe::schema(&keywords, &node, self.schemas);
        if keywords.get("nullable") == Some(&Value::Bool(true)) {
            return Ok(self.or_null(node));
        }
        Ok(node)
    }

    /// OpenAPI's and Gemini's `nullable`.
    fn or_null(&mut self, node: Node) -> Node {
        let (types, expects) = (node.types | types::NULL, describe::or_null(&node.expects));
        if node.choices.is_none() && node.assertions.is_empty() && node.applicators.is_empty() {
            return Node { types, expects, ..node };
        }
        let branches = vec![self.schemas.intern(Node::of_types(types::NULL)), self.schemas.intern(node)];
        Node { expects, applicators: vec![(Applies::AnyOf, branches)], ..Node::of_types(types) }
    }

    fn members(&mut self, keywords: &Keywords<'s>, node: &mut Node) -> Result<(), Problem> {
        let additional = self.single(keywords, "additionalProperties")?;
        for (name, schema) in self.named(keywords, "properties")? {
            node.properties.push((name.clone(), self.child(&["properties", name], schema)?));
        }
        let mut patterns = Vec::new();
        for (pattern, schema) in self.named(keywords, "patternProperties")? {
            let key = Node { assertions: self.pattern("patternProperties", pattern)?, ..Node::of_types(types::STRING) };
            patterns.push(self.schemas.intern(key));
            let value = self.child(&["patternProperties", pattern], schema)?;
            node.applicators.push((Applies::Members, vec![patterns[patterns.len() - 1], value, ANY]));
        }
        node.admits_more = !patterns.is_empty() || additional.is_some_and(|additional| additional != NEVER);
        match additional {
            Some(additional) if !patterns.is_empty() => {
                let names: Vec<Value> = node.properties.iter().map(|(name, _)| name.as_str().into()).collect();
                let declared = Node { assertions: vec![self.choices(&names)], ..Node::of_types(types::STRING) };
                patterns.push(self.schemas.intern(declared));
                let known = self
                    .schemas
                    .intern(Node { applicators: vec![(Applies::AnyOf, patterns)], ..Node::of_types(types::STRING) });
                node.applicators.push((Applies::Members, vec![known, ANY, additional]));
            }
            _ => node.additional = additional.unwrap_or(ANY),
        }
        if let Some(names) = self.single(keywords, "propertyNames")? {
            node.applicators.push((Applies::Members, vec![names, ANY, NEVER]));
        }
        keywords.get("required").map_or(Ok(()), |names| self.require("required", names, node))
    }

    fn require(&self, keyword: &str, names: &Value, node: &mut Node) -> Result<(), Problem> {
        let names = names.as_array().and_then(|names| names.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
        let Some(names) = names.filter(|names| names.len() <= usize::from(u16::MAX)) else {
            return self.problem(keyword, "must be an array of property names");
        };
        for name in &names {
            if !node.properties.iter().any(|(declared, _)| declared == name) {
                node.properties.push(((*name).to_owned(), node.additional));
            }
        }
        node.properties.sort_by_key(|(name, _)| !names.contains(&name.as_str()));
        node.required = node.properties.iter().take_while(|(name, _)| names.contains(&name.as_str())).count();
        Ok(())
    }

    fn items(&mut self, keywords: &Keywords<'s>, node: &mut Node) -> Result<(), Problem> {
        let is_draft_7 = keywords.get("items").is_some_and(Value::is_array);
        if is_draft_7 && keywords.get("prefixItems").is_some() {
            return self.problem("items", "must be one schema when there is `prefixItems`");
        }
        let (prefix, rest) = if is_draft_7 { ("items", "additionalItems") } else { ("prefixItems", "items") };
        node.prefix = self.listed(keywords, prefix)?.unwrap_or_default();
        node.items = self.single(keywords, rest)?.unwrap_or(ANY);
        if let Some(wanted) = self.single(keywords, "contains")? {
            let (least, most) = (self.count(keywords, "minContains")?, self.count(keywords, "maxContains")?);
            node.applicators.push((Applies::Contains, vec![wanted, least.unwrap_or(1), most.unwrap_or(u32::MAX)]));
        }
        Ok(())
    }

    fn combinators(&mut self, keywords: &Keywords<'s>, node: &mut Node) -> Result<(), Problem> {
        let target = keywords.get("$ref").map(|reference| self.reference(reference)).transpose()?;
        for part in target.into_iter().chain(self.listed(keywords, "allOf")?.unwrap_or_default()) {
            node.types &= self.schemas.node(part).types;
            node.applicators.push((Applies::All, vec![part]));
        }
        for (keyword, kind) in [("anyOf", Applies::AnyOf), ("oneOf", Applies::OneOf)] {
            if let Some(branches) = self.listed(keywords, keyword)? {
                node.types &= branches.iter().fold(0, |types, branch| types | self.schemas.node(*branch).types);
                node.applicators.push((kind, branches));
            }
        }
        node.applicators.extend(self.single(keywords, "not")?.map(|excluded| (Applies::Not, vec![excluded])));
        if let Some(condition) = self.single(keywords, "if")? {
            let (then, otherwise) = (self.single(keywords, "then")?, self.single(keywords, "else")?);
            node.applicators.push((Applies::If, vec![condition, then.unwrap_or(ANY), otherwise.unwrap_or(ANY)]));
        }
        Ok(())
    }

    fn dependencies(&mut self, keywords: &Keywords<'s>, node: &mut Node) -> Result<(), Problem> {
        for keyword in ["dependentRequired", "dependentSchemas", "dependencies"] {
            for (name, dependency) in self.named(keywords, keyword)? {
                let mut requiring = |names: &Value| {
                    let mut node = Node::of_types(types::OBJECT);
                    self.require(keyword, names, &mut node).map(|()| self.schemas.intern(node))
                };
                let present = requiring(&vec![name.as_str()].into())?;
                let then = match dependency.is_array() || keyword == "dependentRequired" {
                    true => requiring(dependency)?,
                    false => self.child(&[keyword, name], dependency)?,
                };
                node.applicators.push((Applies::If, vec![present, then, ANY]));
            }
        }
        Ok(())
    }

    fn reference(&mut self, reference: &Value) -> Result<u32, Problem> {
        let Some(reference) = reference.as_str() else { return self.problem("$ref", "must be a string") };
        let (pointer, target) = self
            .references
            .follow(&self.pointer, reference)
            .or_else(|why| self.problem("$ref", format!("to {why}")))?;
        if let Some(known) = self.targets.get_mut(&pointer) {
            return Ok(*known.get_or_insert_with(|| {
                self.schemas.nodes.push(Node::of_types(types::ALL));
                self.schemas.nodes.len() as u32 - 1
            }));
        }
        self.targets.insert(pointer.clone(), None);
        let outer = std::mem::replace(&mut self.pointer, pointer);
        let node = self.node(target)?;
        let pointer = std::mem::replace(&mut self.pointer, outer);
        let index = match self.targets[&pointer] {
            Some(reserved) => {
                self.schemas.nodes[reserved as usize] = node;
                reserved
            }
            None => self.index_of(node),
        };
        self.targets.insert(pointer, Some(index));
        Ok(index)
    }
}
