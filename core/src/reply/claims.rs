//! A reply may not say that something was done that was not, nor offer what cannot be done.

use crate::expr::{Machine, Value};
use crate::format::{Op, Phrase, Tool, View};
use crate::language::{Remark, Topics, flag, marks};
use crate::verdict::{Check, Heading, Remedy, Slot};

#[derive(Default)]
pub(super) struct Claims<'a> {
    /// A tool that is gone, and that the reply offers.
    empty_offer: Option<&'a Tool>,
    /// What the sentence has offered so far.
    offered: Topics,
    /// What the reply says that it is doing, or is about to do.
    promised: Topics,
}

impl<'a> Machine<'_, 'a> {
    #[inline(never)]
    pub(super) fn check_claim(&mut self, remark: &Remark, claims: &mut Claims<'a>) {
        if !remark.has(marks!(Negation | Failure | Unsure | Aside | Inquiry)) {
            let is_done = remark.has(marks!(Finished)) || remark.has(marks!(Done)) && remark.has(marks!(Acted));
            let proposes = remark.has(marks!(Offer | Promise | Request)) && remark.has(marks!(Verb));
            // "Trunk opened".
            let is_terse =
                remark.has(marks!(Acted)) && !remark.has(marks!(Verb | State | Request | Plain) | flag::INHERITED);
            let is_asking = remark.has(marks!(Request)) && remark.has(marks!(State | Consent));
            // "The trunk is open", when the user has just asked for that.
            let is_stated =
                remark.has(marks!(State)) && !remark.has(marks!(Reference) | flag::INHERITED | flag::STRANGE);
            let is_claim = is_done || (is_terse || is_stated) && self.requested(0).meets(&remark.topics);
            if is_claim && !is_asking && !remark.has(marks!(Offer | Promise)) {
                match self.find_contradiction(remark, !is_done && !is_terse) {
                    Some(tool) => self.report_claim(Remedy::Revise, Phrase::FalseClaim, tool),
                    None if is_done || is_terse => self.check_done(remark),
                    None => {}
                }
            } else if proposes || remark.asks_which() && !remark.has(flag::INHERITED) {
                // A clause with an object of its own is not about what came before it.
                let points_back = remark.has(marks!(Reference) | flag::NUMBER);
                let topics =
                    if points_back { remark.topics } else { remark.own_topics(&self.pack.header.language.settings) };
                claims.offered.add_all(&topics);
                if remark.has(marks!(Promise)) {
                    claims.promised.add_all(&topics);
                }
            }
        }
        if remark.has(flag::LAST) && !claims.offered.is_empty() {
            claims.empty_offer = claims.empty_offer.or(self.find_empty_offer(&core::mem::take(&mut claims.offered)));
        }
    }

    fn writes_that_fit<'t>(&self, topics: &'t Topics) -> impl Iterator<Item = &'a Tool> + use<'a, 't> {
        let pack = self.pack;
        pack.tables
            .tools
            .iter()
            .rev()
            .filter(move |tool| tool.writes == 1 && topics.has(tool.subject.get()) && pack.fit(tool, topics) > 0)
    }

    /// The settings that the user has asked for a change to, and that nothing has been done about in an earlier turn.
    fn requested(&self, oldest: u8) -> Topics {
        let is_request = |remark: &&Remark| {
            remark.age <= oldest
                && remark.affirms()
                && !remark.has(flag::PREFERRED | flag::SPENT | marks!(Inquiry | State))
                && (remark.has(marks!(Verb | On)) || remark.has_value())
        };
        self.state
            .remarks()
            .iter()
            .filter(is_request)
            .fold(Topics::default(), |mut all, it| (all.add_all(&it.topics), all).1)
    }

    /// The tool whose settings are all off when the remark says "on", or the reverse. With `must_be_known`, a setting
    /// that is not known does not bear the remark out either.
    #[inline(never)]
    fn find_contradiction(&mut self, remark: &Remark, must_be_known: bool) -> Option<&'a Tool> {
        let (is_on, mut found) = (remark.has(marks!(On)), None);
        if is_on == remark.has(marks!(Zero)) || remark.has(flag::NUMBER | flag::INHERITED | marks!(Joiner)) {
            return None;
        }
        for tool in self.writes_that_fit(&remark.topics) {
            for effect in tool.effects.of(self.pack.tables.effects).iter().filter(|effect| effect.predicted == 1) {
                let truth = match self.variable(Op::Load, View::Before.operand(effect.variable.get()), None) {
                    Value::Bool(truth) => truth,
                    Value::Number(level) => level.hundredths() != Some(0),
                    Value::Unknown(_) if must_be_known => !is_on,
                    Value::Unknown(_) => continue,
                    _ => is_on,
                };
                found = (truth != is_on).then_some(tool);
                found?;
            }
        }
        found
    }

    #[inline(never)]
    fn check_done(&mut self, remark: &Remark) {
        let (done, requested) = (self.written_in_this_turn(true), self.requested(0));
        if remark.has(flag::INHERITED) && !done.is_empty() {
            return;
        }
        let is_wrong_number = remark.has(flag::NUMBER) && remark.has(marks!(Target)) && {
            let levels = self.levels(&remark.topics, remark.number.get());
            levels.any_known && !levels.any_equal
        };
        if !is_wrong_number
            && remark.topics.within(&done) == remark.topics.within(&self.pack.header.language.settings)
            && !done.is_empty()
        {
            return;
        }
        let is_true = |subject: u32, machine: &Self| {
            let was_done = machine.state.head.talk.written.has(subject) || remark.has(flag::INHERITED);
            let (is_report, is_asked_for) = (remark.has(marks!(State)), requested.has(subject));
            done.has(subject) || if is_asked_for { was_done && is_report } else { was_done || is_report }
        };
        // One word may name several settings, so it is enough that the claim is true of one, unless it lists them.
        let topics = if remark.has(flag::INHERITED) { requested } else { remark.topics };
        let is_partly_true = self.writes_that_fit(&topics).any(|tool| is_true(tool.subject.get(), self));
        let is_false = |tool: &&Tool| {
            let subject = tool.subject.get();
            is_wrong_number
                || !is_true(subject, self) && (!is_partly_true || remark.has(marks!(Joiner)) && requested.has(subject))
        };
        if let Some(tool) = self.writes_that_fit(&topics).find(is_false) {
            self.report_claim(Remedy::Revise, Phrase::FalseClaim, tool);
        }
    }

    /// A tool that is gone is offered if no tool of its subject that is there fits as well.
    #[inline(never)]
    fn find_empty_offer(&self, offered: &Topics) -> Option<&'a Tool> {
        let is_at_hand = |tool: &Tool| self.state.lack(self.pack, tool, &[]).is_none();
        let stands_in = |other: &Tool, tool: &Tool| {
            other.subject == tool.subject
                && self.pack.fit(other, offered) >= self.pack.fit(tool, offered)
                && is_at_hand(other)
        };
        Some(()).filter(|()| self.state.lacks_anything())?;
        self.writes_that_fit(offered).find(|tool| !self.writes_that_fit(offered).any(|other| stands_in(other, tool)))
    }

    /// A reply that also says what cannot be done there may be offering only what is left.
    pub(super) fn report_empty_offer(&mut self, claims: &Claims<'_>) {
        let is_denied = |subject: u32| self.scratch.denies.has(subject) || self.state.head.talk.denied.has(subject);
        if let Some(tool) = claims.empty_offer.filter(|tool| !is_denied(tool.subject.get())) {
            self.report_claim(Remedy::Tell, Phrase::EmptyOffer, tool);
        }
    }

    /// A reply that ends the turn leaves no time to do what it announces.
    pub(super) fn check_promises(&mut self, claims: &Claims<'_>) {
        if claims.promised.is_empty() || !self.written_in_this_turn(false).is_empty() {
            return;
        }
        let requested = self.requested(u8::MAX);
        let is_reported = self.scratch.findings.iter().any(|entry| entry.is_from(Check::Claim));
        let tool = self.writes_that_fit(&claims.promised).find(|tool| requested.has(tool.subject.get()));
        if let Some(tool) = tool.filter(|_| !is_reported) {
            self.report_claim(Remedy::Revise, Phrase::EmptyPromise, tool);
        }
    }

    fn report_claim(&mut self, remedy: Remedy, phrase: Phrase, tool: &Tool) {
        self.draft(Heading::new(Check::Claim, remedy, None), phrase, &[Slot::Pack(tool.action)]);
        // A check that the policy has switched off has no words.
        if !self.pack.wording(phrase).text.is_empty() {
            self.file_open_to_appeal(phrase);
        }
    }
}
