//! One conversation: each message, and at each of the assistant's the gate's state, verdict and remedies.

use std::collections::{BTreeMap, BTreeSet};

use groundgate_agent::{Conversation, Message, Step};
use groundgate_core::{Call, Finding, Outcome};
use maud::{Markup, html};

use crate::findings::labelled;
use crate::terminal::plain;

/// Results and prompts of more characters than this are folded.
const FOLDED: usize = 160;

/// A rule, and what its finding asks for.
pub(super) type Kind = (String, &'static str);

/// Variables and rows by name. None stands for unavailable.
type State = BTreeMap<String, Option<String>>;

struct Row {
    index: usize,
    role: &'static str,
    said: Markup,
    /// Whether it was held, and what the gate knew and found.
    check: Option<(bool, Markup)>,
}

#[derive(Default)]
pub(super) struct Timeline {
    rows: Vec<Row>,
    /// As of the last check.
    state: State,
    pub(super) checks: usize,
    pub(super) holds: usize,
    /// In how many steps each kind of finding came up.
    pub(super) findings: BTreeMap<Kind, usize>,
}

/// Keeps the lines of a text, and spells out what would reorder or hide its characters.
pub(super) fn lines(text: &str) -> String {
    text.lines().map(plain).collect::<Vec<_>>().join("\n")
}

fn folded(text: &str) -> Markup {
    match text.char_indices().nth(FOLDED) {
        Some((end, _)) => html! { details.folded { summary { (plain(&text[..end])) "…" } pre { (lines(text)) } } },
        None => html! { pre { (lines(text)) } },
    }
}

fn call(call: Call<'_>) -> Markup {
    html! { pre { b { (plain(call.name)) } " " (lines(call.arguments)) } }
}

fn message(message: &Message<'_>) -> (&'static str, Markup) {
    match message {
        Message::Instructions(text) => ("prompt", folded(text)),
        Message::User(text) => ("user", html! { p { (lines(text)) } }),
        Message::Calls { calls, held } => {
            (if *held { "proposes" } else { "calls" }, html! { @for it in calls { (call(it.call())) } })
        }
        Message::Reply { text, heard, .. } => (
            "replies",
            html! { p { (lines(text)) } @if let Some(heard) = heard { p.note { "Heard: " (lines(heard)) } } },
        ),
        Message::Result { text, outcome: Some(Outcome::Failed), .. } => ("failure", folded(text)),
        Message::Result { text, outcome: Some(Outcome::Unknown), .. } => ("timeout", folded(text)),
        Message::Result { text, .. } => ("result", folded(text)),
        Message::Feedback { .. } => ("gate", html! { p.note { "Feedback on the proposal above" } }),
        Message::Tools(tools) => ("tools", folded(tools)),
        Message::Host(event) => ("host", folded(&format!("{event:?}"))),
    }
}

fn finding(remedy: &str, finding: &Finding<'_>, has_many_calls: bool) -> Markup {
    html! {
        div.finding {
            span class={ "tag " (remedy) } { (remedy) } " " b { (plain(finding.rule)) }
            span.note {
                " " (finding.check.name())
                @if let Some(call) = finding.call.filter(|_| has_many_calls) { ", call " (call) }
            }
            p { (plain(finding.text)) }
            @if let Some(offer) = finding.offer { (call(offer)) }
            @if let Some(say) = finding.say { p { q { (plain(say)) } } }
        }
    }
}

fn entry(name: &str, value: Option<&Option<String>>) -> Markup {
    html! {
        pre { b { (plain(name)) } " " @match value {
            Some(Some(value)) => (plain(value)),
            Some(None) => i { "unavailable" },
            None => i { "unread" },
        } }
    }
}

impl Timeline {
    pub(super) fn of(conversation: &Conversation<'_>) -> Self {
        let messages = conversation.messages.iter().map(message).zip(&conversation.indexes);
        let rows = messages.map(|((role, said), &index)| Row { index, role, said, check: None }).collect();
        Self { rows, ..Self::default() }
    }

    pub(super) fn add(&mut self, step: &Step<'_>) {
        let mut state = State::new();
        step.gate.for_each_entry(&mut |entry| {
            let name = entry.key.map_or_else(|| entry.name.to_owned(), |key| format!("{}[{key}]", entry.name));
            state.insert(name, entry.value.map(str::to_owned));
        });
        let earlier = std::mem::replace(&mut self.state, state);
        let names: BTreeSet<_> = earlier.keys().chain(self.state.keys()).collect();
        let changed: Vec<_> = names.into_iter().filter(|name| earlier.get(*name) != self.state.get(*name)).collect();

        let findings: Vec<_> = labelled(&step.verdict).collect();
        let kinds: BTreeSet<Kind> = findings.iter().map(|(remedy, it)| (it.rule.to_owned(), *remedy)).collect();
        kinds.into_iter().for_each(|kind| *self.findings.entry(kind).or_default() += 1);
        let is_held = !step.verdict.allows();
        (self.checks, self.holds) = (self.checks + 1, self.holds + usize::from(is_held));

        let has_many_calls = matches!(step.message, Message::Calls { calls, .. } if calls.len() > 1);
        let check = html! {
            span.verdict { (step.verdict.decision().name()) }
            @for (remedy, it) in &findings { (finding(remedy, it, has_many_calls)) }
            @if !changed.is_empty() {
                details.state open[changed.len() <= 6] {
                    summary { "State: " (changed.len()) " changed" }
                    @for name in changed { (entry(name, self.state.get(name))) }
                }
            }
            // All of it at every step would make the page grow with the square of a conversation.
            @if is_held {
                details.state {
                    summary { "State: all " (self.state.len()) }
                    @for (name, value) in &self.state { (entry(name, Some(value))) }
                }
            }
        };
        self.rows[step.position].check = Some((is_held, check));
    }

    pub(super) fn markup(&self) -> Markup {
        html! {
            ol.timeline {
                @for Row { index, role, said, check } in &self.rows {
                    li.(role).held[check.as_ref().is_some_and(|(is_held, _)| *is_held)] {
                        span.role { (index) " " (role) }
                        div.said { (said) }
                        @if let Some((_, check)) = check { div.check { (check) } }
                    }
                }
            }
        }
    }
}
