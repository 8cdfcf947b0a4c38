//! Checks on what a reply says. Where they cannot tell, they let it through.

mod claims;
mod notices;

use claims::Claims;

use crate::expr::Machine;
use crate::format::{Phrase, Span};
use crate::language::{Reader, Remark, Topics, flag, marks};
use crate::verdict::{Check, Heading, Remedy, Slot};

impl<'m> Machine<'m, '_> {
    #[inline(never)]
    pub(crate) fn check_speech(&mut self, reply: &'m [u8], is_final: bool) {
        let text = self.fold_text(reply, false);
        self.result = reply;
        let (mut claims, mut asked) = (Claims::default(), Topics::default());
        let has_asked = self.read_speech(text, &mut |machine, remark| {
            machine.check_claim(remark, &mut claims);
            if remark.asks_which()
                || remark.has(marks!(Request)) && remark.has(marks!(Or)) && !remark.has(marks!(Offer | Inquiry | Verb))
            {
                asked.add_all(&remark.topics);
            }
        });
        self.report_empty_offer(&claims);
        self.check_questions(asked);
        self.check_wording();
        if is_final {
            if !has_asked && self.state.head.talk.has_asked == 0 {
                self.check_promises(&claims);
            }
            self.check_disclosure(text);
        }
    }

    /// The user has heard this. With nothing, it was too long to read.
    #[inline(never)]
    pub(crate) fn take_speech(&mut self, reply: Option<&'m [u8]>) {
        if reply.is_none() {
            self.state.void_any_yes();
        }
        self.result = reply.unwrap_or_default();
        let text = self.fold_text(self.result, false);
        self.state.note_speech(reply.map(|_| self.scratch.arena.get(text)));
        let has_asked = self.read_speech(text, &mut |_, _| {});
        let talk = &mut self.state.head.talk;
        talk.has_asked |= u8::from(has_asked);
        talk.told.add_all(&self.scratch.says);
        talk.denied.add_all(&self.scratch.denies);
        self.pay_debts(text);
        self.review_notices();
        self.state.spend_grants(0);
    }

    /// Notes what it says and denies, for conditions. Returns whether it waits for the user in any way.
    fn read_speech(&mut self, text: Span, visit: &mut dyn FnMut(&mut Self, &Remark)) -> bool {
        let (mut reader, mut waits) = (Reader::about(self.state.head.talk.context), false);
        // Under no policy there is nothing that a reply could be about.
        let text = if self.pack.header.language.has_topics == 1 { text } else { Span::default() };
        while let Some(remark) = reader.next(self.pack, self.scratch.arena.get(text), &[]) {
            let scratch = &mut *self.scratch;
            if remark.has(marks!(Negation)) { &mut scratch.denies } else { &mut scratch.says }.add_all(&remark.topics);
            waits |= remark.has(marks!(Request | Aside | Negation));
            visit(self, &remark);
        }
        waits
    }

    /// The user is not asked what a lookup or a stored preference would answer.
    #[inline(never)]
    fn check_questions(&mut self, asked: Topics) {
        let pack = self.pack;
        let mut asked = asked.within(&pack.header.language.settings);
        if asked.is_empty() {
            return;
        }
        asked.remove_all(&self.written_in_this_turn(false));
        for (subject, index) in pack.tables.subjects.iter().zip(0..).filter(|(_, index)| asked.has(*index)) {
            self.scratch.forget_needs();
            let (heading, slots) = (Heading::new(Check::Grounding, Remedy::Revise, None), [Slot::Pack(subject.label)]);
            self.draft(heading, Phrase::AskedEarly, &slots);
            if self.is_overturned(Phrase::AskedEarly) {
                continue;
            }
            let (appeal, first) = (self.scratch.draft.appeal(), self.scratch.findings.len());
            let doubts = self.unlooked(index);
            self.resolve(Check::Grounding, pack.wording(Phrase::AskedEarly).id, doubts);
            self.scratch.findings.iter_mut().skip(first).for_each(|entry| entry.set_appeal(appeal));
            if !self.state.has_lost_words() && self.is_settled_by_preference(index) {
                self.draft(heading, Phrase::AlreadyPreferred, &slots);
                self.file_open_to_appeal(Phrase::AlreadyPreferred);
            }
        }
    }

    /// Whether preferences give all that the subject's tool needs, and the user has said nothing that goes against them.
    fn is_settled_by_preference(&self, subject: u32) -> bool {
        let tables = &self.pack.tables;
        let tools = tables.tools.iter().filter(|tool| tool.subject == subject);
        let mut wanted =
            tools.flat_map(|tool| tool.grounds.of(tables.grounds)).filter(|it| it.looks_first == 1).peekable();
        wanted.peek().is_some()
            && wanted.all(|ground| {
                let meanings = ground.choices.of(tables.meanings);
                let gives = |remark: &&Remark| match meanings {
                    [] => remark.has_value(),
                    _ => meanings.iter().any(|meaning| meaning.fit(&remark.topics) > 0),
                };
                let remarks = self.state.remarks().iter().filter(|it| it.topics.has(subject));
                let mut given = remarks.filter(|it| if it.affirms() { gives(it) } else { !it.has(flag::PREFERRED) });
                given.next().is_some_and(|only| only.has(flag::PREFERRED)) && given.next().is_none()
            })
    }

    /// A word is as wrong in a denial.
    fn check_wording(&mut self) {
        let says = self.scratch.says;
        self.scratch.says.add_all(&self.scratch.denies);
        for rule in self.pack.header.language.wording.of(self.pack.tables.rules) {
            if self.test(rule.holds.get()) == Ok(false) && !self.draft_reply_rule(rule, Check::Wording, Remedy::Revise)
            {
                self.file();
            }
        }
        self.scratch.says = says;
    }
}
