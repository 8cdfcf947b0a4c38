//! Turns a failed schema check into findings.

use super::walk::{Failure, Stop, UNDECLARED, WRONG};
use super::{admits, repair, similar};
use crate::expr::Machine;
use crate::format::{Phrase, Tool};
use crate::gate::Call;
use crate::json::{Json, MAX_DEPTH, Malformed, Problem};
use crate::memory::Writer;
use crate::state::Lack;
use crate::verdict::{Check, Heading, Remedy, Slot};

impl Machine<'_, '_> {
    #[cold]
    #[inline(never)]
    pub(super) fn explain_schema(&mut self, index: usize, call: &Call<'_>, found: Option<(u32, &Tool)>) {
        let (pack, arguments) = (self.pack, call.argument_bytes());
        let (name, revise) =
            (Slot::Clipped(call.name.as_bytes()), Heading::new(Check::Schema, Remedy::Revise, Some(index)));
        let Some((tool_index, tool)) = found else { return self.explain_name(revise, call.name.as_bytes()) };
        let (tell, action) = (Heading::new(Check::Schema, Remedy::Tell, Some(index)), Slot::Pack(tool.action));
        let limit = pack.capacity().argument_bytes.get() as usize;
        if arguments.len() > limit {
            return self.report(revise, Phrase::ArgumentsTooLarge, &[name, Slot::Number(limit)]);
        }
        match self.state.lack(pack, tool, arguments) {
            Some(Lack::Tool) => return self.report(tell, Phrase::MissingTool, &[name, action]),
            Some(Lack::Parameter(parameter)) => {
                return self.report(tell, Phrase::MissingParameter, &[name, action, Slot::Clipped(parameter)]);
            }
            None => {}
        }
        let (phrase, detail) = match admits(pack, tool, arguments, self.scratch) {
            Ok(false) => return self.explain_failures(revise, tool_index, tool, arguments),
            Err(Stop::Malformed(Malformed { problem, at })) => match problem {
                Problem::CutOff => (Phrase::CutOffArguments, Slot::Number(at)),
                Problem::Syntax => (Phrase::MalformedArguments, Slot::Number(at)),
                Problem::Trailing => (Phrase::TrailingText, Slot::Number(at)),
                Problem::TooDeep => (Phrase::NestedTooDeeply, Slot::Number(MAX_DEPTH)),
                Problem::DuplicateKey => (Phrase::DuplicateKey, Slot::Clipped(Json { text: arguments, at }.raw())),
            },
            // It cannot pass now, with fewer steps left than when it failed.
            Ok(true) | Err(_) => (Phrase::TooComplex, name),
        };
        self.report(revise, phrase, &[name, detail]);
    }

    fn explain_name(&mut self, revise: Heading, name: &[u8]) {
        self.draft(revise, Phrase::UnknownTool, &[Slot::Clipped(name)]);
        let (pack, state) = (self.pack, &*self.state);
        let names = self.scratch.arena.keep(&mut |_, out| similar::write_names(pack, state, name, out));
        if let Some(names) = names.filter(|names| !names.is_empty()) {
            self.scratch.draft.tail = self.sentence(Phrase::NearMatches, &[Slot::Arena(names)]);
        }
        self.file();
    }

    fn explain_failures(&mut self, revise: Heading, tool_index: u32, tool: &Tool, arguments: &[u8]) {
        let first = self.scratch.findings.len();
        for index in 0..self.scratch.failures.len() {
            if let Some(failure) = self.scratch.failures.get(index).copied() {
                self.explain_failure(revise, tool, arguments, failure);
            }
        }
        let (mut room, arena) = self.scratch.for_schema();
        if let Some(corrected) = repair::correct(self.pack, tool.schema.get(), arguments, &mut room, arena) {
            // The correction mends them all, so one finding is enough.
            self.scratch.findings.truncate(first + 1);
            let tail = self.sentence(Phrase::Correction, &[Slot::Pack(tool.name), Slot::Arena(corrected)]);
            if let Some(entry) = self.scratch.findings.get_mut(first) {
                entry.tail = tail;
                entry.offer(tool_index, corrected);
            }
        }
    }

    fn explain_failure(&mut self, revise: Heading, tool: &Tool, arguments: &[u8], failure: Failure) {
        let (pack, root) = (self.pack, Json::root(arguments));
        let value = root.moved(failure.at.get() as usize);
        let node = pack.node(failure.node.get()).copied().unwrap_or_default();
        let properties = node.properties.of(pack.tables.properties);
        let missing = properties.get(failure.what.get() as usize);
        let path = self
            .scratch
            .arena
            .keep(&mut |_, out| write_path(root, value.at, missing.map(|it| pack.text(it.name)), out));
        let (name, path) = (Slot::Pack(tool.name), Slot::Arena(path.unwrap_or_default()));
        match failure.what.get() {
            WRONG => {
                let phrase = if value.at == root.at { Phrase::WrongArguments } else { Phrase::WrongValue };
                self.report(revise, phrase, &[name, path, Slot::Pack(node.expects), Slot::Clipped(value.raw())]);
            }
            UNDECLARED => {
                let state = &*self.state;
                let is_there = |position: usize| failure.node != tool.schema || !state.is_missing(tool, position + 1);
                let names = self.scratch.arena.keep(&mut |_, out| {
                    let there = properties.iter().enumerate().filter(|(position, _)| is_there(*position));
                    for (index, (_, property)) in there.enumerate() {
                        out.bytes(if index == 0 { b"" } else { b", " });
                        out.bytes(pack.text(property.name));
                    }
                });
                self.report(revise, Phrase::UndeclaredArgument, &[name, path, Slot::Arena(names.unwrap_or_default())]);
            }
            _ => {
                let expects = missing.and_then(|property| pack.node(property.node.get())).map(|node| node.expects);
                self.report(revise, Phrase::MissingArgument, &[name, path, Slot::Pack(expects.unwrap_or_default())]);
            }
        }
    }
}

/// Writes the way to the offset `inner` as `stops[2].name`, and then one more key if there is one.
fn write_path(mut outer: Json<'_>, inner: usize, last: Option<&[u8]>, out: &mut Writer<'_>) {
    let dot = |out: &mut Writer<'_>| out.bytes(if out.length == 0 { b"" } else { b"." });
    while let Some((step, value)) = outer.toward(inner) {
        match step {
            Ok(key) => {
                dot(out);
                key.string().write(out);
                out.clip(0, 256);
            }
            Err(index) => {
                out.byte(b'[');
                out.number(index as u64);
                out.byte(b']');
            }
        }
        outer = value;
    }
    if let Some(last) = last {
        dot(out);
        out.bytes(last);
    }
}
