//! Lowers JSON Schemas to the few kinds of node, assertion and applicator that the core knows.

mod assertions;
mod automaton;
mod closing;
mod describe;
pub(crate) mod keywords;
mod look_ahead;
mod lower;
mod pattern;
mod references;

use foldhash::HashMap;
use groundgate_core::format::{self, ANY, Applicator, Applies, Assertion, NEVER, types};
use groundgate_core::json::MAX_DEPTH;

use crate::Error;
use crate::expr::Type;
use crate::tools::Tool;
use crate::writer::Writer;

/// A schema on its way into the pack. Other schemas are named by their index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    types: u8,
    expects: String,
    /// The required ones first.
    pub(crate) properties: Vec<(String, u32)>,
    pub(crate) required: usize,
    additional: u32,
    /// Whether the schema says in so many words that there may be other members.
    admits_more: bool,
    prefix: Vec<u32>,
    items: u32,
    assertions: Vec<Assertion>,
    applicators: Vec<(Applies, Vec<u32>)>,
    /// The values of an `enum` of strings.
    choices: Option<Vec<String>>,
}

impl Node {
    fn of_types(types: u8) -> Self {
        Self {
            types,
            expects: String::new(),
            properties: Vec::new(),
            required: 0,
            additional: ANY,
            admits_more: false,
            prefix: Vec::new(),
            items: ANY,
            assertions: Vec::new(),
            applicators: Vec::new(),
            choices: None,
        }
    }

    /// The schemas that apply to the same value as this one.
    fn in_place(&self) -> impl Iterator<Item = u32> {
        let in_place =
            self.applicators.iter().filter(|(kind, _)| !matches!(kind, Applies::Contains | Applies::Members));
        in_place.flat_map(|(_, operands)| operands).copied()
    }
}

/// The schemas of all tools. Equal ones are one node.
pub(crate) struct Schemas {
    nodes: Vec<Node>,
    indexes: HashMap<Node, u32>,
    /// The automata of each pattern, since one such as for e-mail addresses tends to recur.
    patterns: HashMap<String, Vec<Assertion>>,
    /// For each node checked so far, the longest chain of schemas that apply to one value.
    chains: Vec<Option<u32>>,
}

impl Schemas {
    pub(crate) fn new() -> Self {
        let mut schemas =
            Self { nodes: Vec::new(), indexes: HashMap::default(), patterns: HashMap::default(), chains: Vec::new() };
        assert_eq!(schemas.intern(Node::of_types(types::ALL)), ANY);
        assert_eq!(schemas.intern(Node { expects: describe::NOTHING.to_owned(), ..Node::of_types(0) }), NEVER);
        schemas
    }

    pub(crate) fn add(&mut self, tool: &Tool, close: bool, out: &mut Writer) -> Result<u32, Error> {
        let error = |(pointer, problem)| Error::Schema { tool: tool.name.clone(), pointer, problem };
        let mut root = lower::root(self, &tool.schema, out).map_err(error)?;
        self.measure_chains().map_err(|problem| error((String::new(), problem)))?;
        if close {
            self.close(&mut root).map_err(|problem| error(("/type".to_owned(), problem)))?;
        }
        let root = self.intern(root);
        self.measure_chains().map_err(|problem| error((String::new(), problem)))?;
        Ok(root)
    }

    pub(crate) fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn intern(&mut self, node: Node) -> u32 {
        *self.indexes.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() as u32 - 1
        })
    }

    fn measure_chains(&mut self) -> Result<(), String> {
        let first = self.chains.len();
        self.chains.resize(self.nodes.len(), None);
        (first..self.nodes.len()).try_for_each(|index| self.chain(index, 0).map(drop))
    }

    fn chain(&mut self, index: usize, depth: u32) -> Result<u32, String> {
        const MAX_CHAIN: u32 = 64;
        let endless = || format!("`$ref` and combinators go round in a circle, or more than {MAX_CHAIN} deep");
        if self.chains[index].is_none() && depth < MAX_CHAIN {
            let inner: Vec<u32> = self.nodes[index].in_place().collect();
            let longest = inner
                .into_iter()
                .try_fold(0, |longest, inner| self.chain(inner as usize, depth + 1).map(|it| it.max(longest)));
            self.chains[index] = Some(1 + longest?);
        }
        self.chains[index].filter(|length| *length <= MAX_CHAIN).ok_or_else(endless)
    }

    /// The type that conditions see. A schema that admits several has none in particular; `null` aside.
    pub(crate) fn type_of(&self, index: u32) -> Type {
        self.type_within(index, 6)
    }

    fn type_within(&self, index: u32, depth: usize) -> Type {
        let (node, Some(depth)) = (self.node(index), depth.checked_sub(1)) else { return Type::Any };
        let branches =
            node.applicators.iter().filter(|(kind, _)| matches!(kind, Applies::All | Applies::AnyOf | Applies::OneOf));
        let branches: Vec<u32> =
            branches.flat_map(|(_, all)| all).copied().filter(|it| self.node(*it).types != types::NULL).collect();
        match (node.types & !types::NULL, branches.as_slice()) {
            (_, [only])
                if node.properties.is_empty() && self.node(*only).types | types::NULL == node.types | types::NULL =>
            {
                self.type_within(*only, depth)
            }
            (types::BOOLEAN, _) => Type::Bool,
            (types::INTEGER | types::NUMBER, _) => Type::Number,
            (types::STRING, _) => Type::String(node.choices.as_deref().map(Into::into)),
            (types::ARRAY, _) if node.prefix.is_empty() => Type::list(self.type_within(node.items, depth)),
            (types::OBJECT, _) if node.admits_more || node.properties.is_empty() && node.additional != NEVER => {
                Type::Map(Type::Any.into())
            }
            (types::OBJECT, _) => Type::Record(
                node.properties.iter().map(|(name, inner)| (name.clone(), self.type_within(*inner, depth))).collect(),
            ),
            _ => Type::Any,
        }
    }

    pub(crate) fn write(&self, out: &mut Writer) {
        // Each level of the arguments takes a frame for every schema of a chain, and so does a key at the bottom.
        let longest = self.chains.iter().flatten().max().copied().unwrap_or(1);
        out.header.capacity.frames.set((MAX_DEPTH as u32 + 2) * longest);
        for node in &self.nodes {
            let property =
                |(name, node): &(String, u32)| format::Property { name: out.text(name), node: (*node).into() };
            let properties: Vec<_> = node.properties.iter().map(property).collect();
            let applicators: Vec<_> =
                node.applicators.iter().map(|(kind, operands)| applicator(*kind, operands, out)).collect();
            let record = format::Node {
                types: node.types,
                required: (node.required as u16).into(),
                expects: out.text(&node.expects),
                properties: out.properties.add(&properties),
                additional: node.additional.into(),
                prefix: out.links(node.prefix.iter().copied()),
                items: node.items.into(),
                assertions: out.assertions.add(&node.assertions),
                applicators: out.applicators.add(&applicators),
            };
            out.nodes.push(record);
        }
    }
}

fn applicator(kind: Applies, operands: &[u32], out: &mut Writer) -> Applicator {
    let [a, b, c] = if matches!(kind, Applies::AnyOf | Applies::OneOf) {
        [out.links(operands.iter().copied()).start() as u32, operands.len() as u32, 0]
    } else {
        std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0))
    };
    Applicator { kind, a: a.into(), b: b.into(), c: c.into() }
}
