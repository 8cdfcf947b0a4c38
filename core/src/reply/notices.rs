//! What a policy wants the user to be told once a call has succeeded.

use crate::expr::Machine;
use crate::format::{Phrase, Rule, RuleKind, Tool};
use crate::policy::Doubt;
use crate::state::{Debt, OpenCall, Owed};
use crate::verdict::{Check, Heading, Remedy, Slot};

impl<'a> Machine<'_, 'a> {
    /// Each with its bit in an open call.
    fn notices_of(&self, tool: &Tool) -> impl Iterator<Item = (&'a Rule, u32)> + use<'a> {
        tool.rules.of(self.pack.tables.rules).iter().filter(|rule| rule.kind == RuleKind::Notice).zip(0..32)
    }

    /// The set of the notices that apply to the call in focus.
    pub(crate) fn foresee_notices(&mut self, tool: &Tool) -> u32 {
        self.notices_of(tool).fold(0, |set, (rule, bit)| set | u32::from(self.test(rule.each.get()) == Ok(true)) << bit)
    }

    pub(crate) fn owe_notices(&mut self, call: &OpenCall) {
        for position in (0..32).filter(|bit| call.notices.get() >> bit & 1 == 1) {
            self.state.owe(Debt::notice(call, position));
        }
        self.review_notices();
    }

    #[inline(never)]
    pub(crate) fn notice(&self, debt: usize) -> Option<&'a Rule> {
        let debt = self.state.debts().get(debt).filter(|debt| debt.is(Owed::Notice))?;
        self.notices_of(self.pack.tool(debt.tool.get())?)
            .find(|(_, position)| debt.subject == *position)
            .map(|(rule, _)| rule)
    }

    /// A notice is due while its condition is false. One that is not may fall due with later words, until the turn ends.
    /// While the condition is unknown it stays as it is, so that nothing is forgotten by losing a reading.
    #[inline(never)]
    pub(crate) fn review_notices(&mut self) {
        for index in (0..self.state.debts().len()).rev() {
            if let Some(rule) = self.notice(index) {
                let is_due = self.test(rule.holds.get()).map_or(self.is_due(index), |is_met| !is_met);
                self.state.set_due(index, is_due);
            }
        }
    }

    fn is_due(&self, debt: usize) -> bool {
        self.state.debts().get(debt).is_some_and(|debt| debt.is_dormant == 0)
    }

    /// Whether the reply does without the notice. If not, the draft is its finding. What it turns on is asked for.
    pub(crate) fn gives_notice(&mut self, rule: &Rule, debt: usize) -> bool {
        self.scratch.forget_needs();
        self.test(rule.holds.get()).unwrap_or_else(|doubts| {
            matches!(self.resolve(Check::Disclosure, rule.id, doubts), Doubt::Reading) || !self.is_due(debt)
        })
    }

    /// Drafts a finding in a rule's own words. Returns whether a judge has overturned it.
    #[inline(never)]
    pub(crate) fn draft_reply_rule(&mut self, rule: &Rule, check: Check, remedy: Remedy) -> bool {
        let (text, say) = (self.message(&rule.text, false), self.message(&rule.say, false));
        let demand = self.write_sentence(text);
        self.draft(Heading::new(check, remedy, None), Phrase::ReplyRule, &[Slot::Arena(demand)]);
        let is_overturned = self.is_overturned(Phrase::ReplyRule);
        let draft = &mut *self.scratch.draft;
        (draft.rule, draft.lead) = (rule.id, text);
        if !rule.say.template.is_empty() {
            draft.say = say;
        }
        is_overturned
    }
}
