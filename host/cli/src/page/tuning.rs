//! A search as one page, in layers: an overview, a report for each task, and within that the raw steps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use groundgate_agent::{Packs, Replayer};
use groundgate_tune::{Cause, Comparison, Move, Place, Report, Round, Run, TaskReport};
use maud::{Markup, html};

use super::chart::chart;
use super::timeline::{Timeline, lines};
use crate::terminal::{counted, plain};

const GENERATOR: &str = "groundgate tune";

/// How many causes of each kind the overview has, how many tasks get a report, and how many trials each shows.
const MAX_CAUSES: usize = 12;
const MAX_TASKS: usize = 100;
const MAX_TRIALS: usize = 4;

pub(crate) fn is_page(path: &Path) -> bool {
    super::is_from(GENERATOR, path)
}

/// What the runs show about one task: what kind of thing, its cause, and where.
type Remarks<'r> = Vec<(&'static str, &'r Cause, &'r Place)>;

/// `packs` are the input's, which the evidence is about.
pub(crate) fn page(report: &Report, diff: &str, packs: Packs, runs: &[Run]) -> Markup {
    let evidence = &report.evidence;
    let kinds = [
        ("Allowed, and then rejected", &evidence.missed),
        ("Rightly held", &evidence.held),
        ("Stopped in a passed trial", &evidence.stopped),
    ];
    let mut remarks = BTreeMap::<&str, Remarks<'_>>::new();
    for (kind, cause) in kinds.iter().flat_map(|(kind, causes)| causes.iter().map(move |cause| (*kind, cause))) {
        cause.places.iter().for_each(|place| remarks.entry(&place.task).or_default().push((kind, cause, place)));
    }
    let mut troubled =
        Vec::from_iter(evidence.tasks.iter().filter(|it| it.failed > 0 || remarks.contains_key(&*it.task)));
    let is_missed = |task: &TaskReport| remarks.get(&*task.task).is_some_and(|remarks| remarks[0].0 == kinds[0].0);
    troubled.sort_by_key(|task| (!is_missed(task), task.parting.is_none()));
    let (shown, mut replayer) = (&troubled[..troubled.len().min(MAX_TASKS)], Replayer::new(packs));
    let link = |task: &String| match shown.iter().position(|report| report.task == *task) {
        Some(number) => html! { a href={ "#task-" (number) } { (plain(task)) } " " },
        None => html! { (plain(task)) " " },
    };
    let body = html! {
        h1 { "Tuning" }
        p.note { (counted(runs.len(), "trial")) " of " (counted(evidence.tasks.len(), "task")) }
        p.headline { "Kept " (report.kept.len()) " of " (counted(report.rounds.len(), "candidate")) "." }
        div.tables { (figures(&report.figures)) }
        @if !report.rounds.is_empty() { (chart(report)) }
        @for suggestion in &report.suggestions { p { b { "Suggestion: " } (plain(suggestion)) } }
        @for (kind, causes) in kinds.iter().filter(|(_, causes)| !causes.is_empty()) {
            h2 { (kind) }
            table {
                tr { th { "Under the input" } th.number { "Steps" } th.number { "Tasks" } th { "Such as" } }
                @for cause in causes.iter().take(MAX_CAUSES) {
                    tr {
                        td.words { (plain(&cause.name)) } td.number { (cause.places.len()) } td.number { (cause.tasks) }
                        td.words { @for task in BTreeSet::from_iter(cause.places.iter().map(|it| &it.task)).iter().take(5) { (link(task)) } }
                    }
                }
            }
            @if causes.len() > MAX_CAUSES { p.note { "And " (causes.len() - MAX_CAUSES) " more." } }
        }
        @if !diff.is_empty() { h2 { "Changes" } (changes(diff)) }
        @if !report.rounds.is_empty() { h2 { "Candidates" } }
        @for (number, round) in (1..).zip(&report.rounds) { (candidate(number, round, &link)) }
        h2 { "Tasks" }
        p.note { (shown.len()) " of the " (troubled.len()) " with a failure, a rejection or a stop." }
        @for (number, task) in shown.iter().enumerate() {
            details.conversation {
                summary {
                    span.name { (plain(&task.task)) }
                    span.count { (task.failed) " of " (counted(task.trials, "trial")) " failed" }
                    span.count { (report.parts[&task.task].name()) }
                }
                div id={ "task-" (number) } { (task_report(task, remarks.get(&*task.task).map_or(&[], |it| it), runs, &mut replayer)) }
            }
        }
    };
    super::document(GENERATOR, "Tuning", include_str!("tuning.css"), &body)
}

fn figures(parts: &[Comparison]) -> Markup {
    html! {
        table {
            tr { th {} @for name in ["Tasks", "Rejected, held", "Failed, stopped", "Passed, stopped", "Passed, sent to read", "Score"] { th { (name) } } }
            @for Comparison { part, before: old, after: new } in parts {
                tr {
                    th { (part.name()) } td { (old.tasks) }
                    @for (old, new) in [(old.rejected, new.rejected), (old.caught, new.caught), (old.stopped, new.stopped), (old.read, new.read)] {
                        td { (old.count) " → " (new) }
                    }
                    td { (format!("{:.1} → {:.1}", old.score, new.score)) }
                }
            }
        }
    }
}

fn changes(diff: &str) -> Markup {
    html! { pre { @for line in diff.lines().skip(2).map(plain) {
        @if line.starts_with('+') { ins { (line) } } @else if line.starts_with('-') { del { (line) } } @else { (line) } "\n"
    } } }
}

fn place(place: &Place) -> String {
    format!("{}, message {}", plain(&place.trial), place.message)
}

fn candidate(number: usize, round: &Round, link: &dyn Fn(&String) -> Markup) -> Markup {
    let manifest = &round.manifest;
    let tasks = [
        ("Should fix", &manifest.fixes),
        ("At risk", &manifest.at_risk),
        ("Fixed", &round.fixed),
        ("Harmed", &round.harmed),
    ];
    html! {
        details.conversation {
            summary {
                span.name { "Round " (number) ", from " @if round.parent == 0 { "the input" } @else { (round.parent) } }
                span.grade.failed[round.dropped.is_some()] { (round.outcome.name()) }
                span.count { (round.dropped.as_ref().map_or("kept".to_owned(), |reason| format!("dropped: {}", plain(reason)))) }
            }
            dl id={ "round-" (number) } {
                dt { "Evidence" } dd { (Vec::from_iter(manifest.evidence.iter().map(place)).join("; ")) }
                dt { "Cause" } dd { (plain(&manifest.cause)) }
                dt { "Edit" } dd { pre { (lines(&manifest.edit.to_string())) } }
                @for (name, tasks) in tasks { dt { (name) } dd { @for task in tasks { (link(task)) } } }
            }
        }
    }
}

fn task_report(task: &TaskReport, remarks: &[(&str, &Cause, &Place)], runs: &[Run], replayer: &mut Replayer) -> Markup {
    let moves = Vec::from_iter(
        task.parting.iter().flat_map(|it| [("The passed trial", &it.passed), ("The failed trial", &it.failed)]),
    );
    let cited = Vec::from_iter(moves.iter().map(|(_, it)| &it.place).chain(remarks.iter().map(|(.., place)| *place)));
    let mut trials = Vec::from_iter(runs.iter().filter(|run| run.task == task.task));
    trials.sort_by_key(|run| cited.iter().position(|place| place.trial == run.id).unwrap_or(usize::MAX));
    html! {
        dl {
            @for (name, Move { place: at, did }) in &moves {
                dt { (name) }
                dd { (place(at)) @match did { Some(did) => pre { (plain(did)) }, None => ": it ends there" } }
            }
            @for (kind, cause, at) in remarks { dt { (kind) } dd { (place(at)) ": " (plain(&cause.name)) } }
        }
        @for run in trials.iter().take(MAX_TRIALS) { (steps(run, replayer)) }
    }
}

fn steps(run: &Run, replayer: &mut Replayer) -> Markup {
    let conversation = run.conversation();
    let mut timeline = Timeline::of(&conversation);
    // The search has replayed it, so it can be.
    let _ = replayer.replay(&conversation, |step| timeline.add(&step));
    html! {
        details.conversation {
            summary { span.name { (plain(&run.id)) } (super::grade(run.passed)) }
            (timeline.markup())
        }
    }
}
