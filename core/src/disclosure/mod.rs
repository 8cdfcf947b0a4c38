//! Unknown fields, failed writes and unknown outcomes are owed to the user until a reply tells of them.

mod reply;
mod sentence;

use crate::expr::Machine;
use crate::format::{Input, NONE, Phrase};
use crate::json::scan::{byte, space};
use crate::json::{Json, Str};
use crate::language::Reader;
use crate::memory::{between, copy, tail};
use crate::state::{Debt, OpenCall, Owed};
use crate::verdict::{Check, Heading, Remedy, Slot};

impl Machine<'_, '_> {
    /// Owes each field of the result whose value stands for "unknown".
    #[inline(never)]
    pub(crate) fn owe_unknown_fields(&mut self, call: &OpenCall) {
        let text = self.result;
        if Json::root(self.markers).first().is_none() {
            return;
        }
        if self.input(Input::Result as usize).doubts() != 0 {
            let bare = text.trim_ascii();
            let bare = bare.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(bare);
            return if self.is_marker(Str::plain(bare)) {
                self.owe_field(call, None)
            };
        }
        let (mut at, mut key) = (0, None);
        while let Some(skipped) = tail(text, at).iter().position(|byte| *byte == b'"') {
            let string = Json { text, at: at + skipped }.string();
            // The last key of an object that has ended says nothing about what follows it.
            key = key.filter(|_| !between(text, at, at + skipped).contains(&b'}'));
            at += skipped + string.raw.len() + 2;
            if byte(text, space(text, at)) == b':' {
                key = Some(string);
            } else if self.is_marker(string) {
                self.owe_field(call, key);
            }
        }
    }

    fn owe_field(&mut self, call: &OpenCall, key: Option<Str<'_>>) {
        let (pack, start) = (self.pack, self.scratch.arena.top);
        let tool = pack.tool(call.tool.get()).map(|tool| pack.text(tool.name)).unwrap_or_default();
        let key = key.unwrap_or(Str::plain(tool));
        let declared = pack.tables.fields.iter().find(|field| key.equals(Str::plain(pack.text(field.name))));
        let name = self.scratch.arena.keep(&mut |_, out| {
            if declared.is_none() {
                key.write(out)
            }
        });
        let subject = declared.map_or(NONE, |field| field.subject.get());
        let mut debt = Debt::new(Owed::UnknownField, call, subject, self.scratch.arena.get(name.unwrap_or_default()));
        if declared.is_none() && !self.is_one_clause(debt.name()) {
            debt = Debt::new(Owed::UnknownField, call, subject, tool);
        }
        self.state.owe(debt);
        self.scratch.arena.top = start;
    }

    /// A key is spoken after "I can't get". Without a word it names nothing, and a second clause would escape the
    /// negation, and let a tool put a question or an offer into the agent's mouth.
    fn is_one_clause(&mut self, key: &[u8]) -> bool {
        // It is read after a word, as it will be spoken.
        let mut spoken = [b' '; 64];
        let [word, _, rest @ ..] = &mut spoken;
        *word = b'x';
        copy(rest, key);
        let (text, mut reader) = (self.fold_text(&spoken, true), Reader::default());
        let mut has_next = || reader.next(self.pack, self.scratch.arena.get(text), &[]).is_some();
        text.len() > 1 && has_next() && !has_next()
    }

    /// Drafts the finding for a debt. Returns whether a judge has found that the reply pays it.
    pub(crate) fn draft_debt(&mut self, index: usize) -> bool {
        if let Some(rule) = self.notice(index) {
            return self.draft_reply_rule(rule, Check::Disclosure, Remedy::Tell);
        }
        let (pack, debt) = (self.pack, self.state.debts().get(index).copied().unwrap_or_default());
        let name = Slot::Arena(self.fold_text(debt.name(), true));
        let (phrase, slot) = if debt.is(Owed::UnknownField) {
            let subject = pack.tables.subjects.get(debt.subject.get() as usize);
            (Phrase::UnknownField, subject.map_or(name, |subject| Slot::Pack(subject.label)))
        } else {
            let action = match pack.tool(debt.tool.get()) {
                Some(tool) => Slot::Pack(tool.action),
                None => Slot::Arena(self.render(Phrase::RunTool, name)),
            };
            (if debt.is(Owed::FailedWrite) { Phrase::FailedWrite } else { Phrase::UnknownOutcome }, action)
        };
        self.draft(Heading::new(Check::Disclosure, Remedy::Tell, None), phrase, &[slot]);
        self.is_overturned(phrase)
    }
}
