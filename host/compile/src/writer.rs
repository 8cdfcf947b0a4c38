//! Collects a pack's tables and lays them out. Equal runs of records are stored once.

use std::collections::HashMap;
use std::hash::Hash;

use groundgate_core::format::{self, Header, Instruction, Op, Span, Tables};
use zerocopy::IntoBytes;
use zerocopy::little_endian::{U16, U32};

pub(crate) struct Table<T> {
    records: Vec<T>,
    runs: HashMap<Vec<T>, Span>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { records: Vec::new(), runs: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub(crate) fn add(&mut self, run: &[T]) -> Span {
        self.add_as(run, |record, _| record.clone())
    }

    fn add_as(&mut self, run: &[T], place: impl Fn(&T, usize) -> T) -> Span {
        if run.is_empty() {
            return Span::default();
        }
        if let Some(span) = self.runs.get(run) {
            return *span;
        }
        let span = Span::new(self.records.len(), run.len());
        self.records.extend(run.iter().map(|record| place(record, span.start())));
        self.runs.insert(run.to_vec(), span);
        span
    }
}

#[derive(Default)]
pub(crate) struct Writer {
    pub(crate) header: Header,
    pub(crate) tools: Vec<format::Tool>,
    pub(crate) nodes: Vec<format::Node>,
    pub(crate) properties: Table<format::Property>,
    pub(crate) assertions: Table<format::Assertion>,
    pub(crate) applicators: Table<format::Applicator>,
    pub(crate) choices: Table<Span>,
    links: Table<U32>,
    pub(crate) variables: Vec<format::Variable>,
    pub(crate) effects: Table<format::Effect>,
    pub(crate) rules: Table<format::Rule>,
    pub(crate) offers: Table<format::Offer>,
    code: Table<Instruction>,
    pub(crate) wordings: Vec<format::Wording>,
    pub(crate) buckets: Vec<U16>,
    pub(crate) lexicon: Vec<u8>,
    pub(crate) subjects: Vec<Span>,
    pub(crate) fields: Vec<format::Field>,
    pub(crate) interfaces: Vec<U32>,
    pub(crate) missing: Vec<u8>,
    pub(crate) automata: Table<u8>,
    text: Table<u8>,
}

impl Writer {
    pub(crate) fn text(&mut self, text: &str) -> Span {
        self.text.add(text.as_bytes())
    }

    pub(crate) fn links(&mut self, links: impl IntoIterator<Item = u32>) -> Span {
        self.links.add(&links.into_iter().map(U32::new).collect::<Vec<_>>())
    }

    /// Returns the address of a program whose jumps count from its own start.
    pub(crate) fn program(&mut self, program: &[Instruction]) -> u32 {
        let relocate = |&Instruction { op, operand }: &Instruction, start: usize| {
            let jumps =
                matches!(op, Op::Jump | Op::Branch | Op::SkipIfTrue | Op::SkipIfFalse | Op::SkipIfUnknown | Op::Next);
            Instruction { op, operand: operand + if jumps { start as u32 } else { 0 } }
        };
        self.code.add_as(program, relocate).start() as u32
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        let mut tool_index = vec![U16::ZERO; (2 * self.tools.len()).next_power_of_two()];
        let mask = tool_index.len() - 1;
        for (tool, number) in self.tools.iter().zip(1..) {
            let mut slot = format::name_hash(tool.name.of(&self.text.records)) & mask;
            while tool_index[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            tool_index[slot].set(number);
        }
        let tables = Tables {
            tools: &self.tools,
            tool_index: &tool_index,
            nodes: &self.nodes,
            properties: &self.properties.records,
            assertions: &self.assertions.records,
            applicators: &self.applicators.records,
            choices: &self.choices.records,
            links: &self.links.records,
            variables: &self.variables,
            effects: &self.effects.records,
            rules: &self.rules.records,
            offers: &self.offers.records,
            code: &self.code.records,
            wordings: &self.wordings,
            buckets: &self.buckets,
            lexicon: &self.lexicon,
            subjects: &self.subjects,
            fields: &self.fields,
            interfaces: &self.interfaces,
            missing: &self.missing,
            automata: &self.automata.records,
            text: &self.text.records,
        };
        let header = &mut self.header;
        header.counts = tables.parts().map(|(count, _)| U32::new(count as u32));
        let mut bytes = header.as_bytes().to_vec();
        tables.parts().iter().for_each(|(_, part)| bytes.extend_from_slice(part));
        (header.magic, header.version, header.length) =
            (format::MAGIC, format::VERSION.into(), (bytes.len() as u32).into());
        header.checksum.set(format::checksum(&bytes[format::CHECKED_FROM..]));
        bytes[..size_of::<Header>()].copy_from_slice(header.as_bytes());
        bytes
    }
}
