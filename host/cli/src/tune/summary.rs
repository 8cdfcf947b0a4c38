//! The result of a search, for a terminal.

use std::fmt::Write;

use groundgate_tune::{Cause, Comparison, Figures, Part, Share, clipped};

use super::Tuned;
use crate::terminal::{counted, plain};

/// How many causes are named.
const LISTED: usize = 5;

pub(super) fn text(Tuned { report, files }: &Tuned) -> String {
    let (mut text, evidence) = (String::new(), &report.evidence);
    let calls = |causes: &[Cause]| causes.iter().map(|cause| cause.places.len()).sum();
    let (missed, held) = (counted(calls(&evidence.missed), "write"), calls(&evidence.held));
    _ = writeln!(text, "The input allows {missed} that the environment rejected, and rightly holds {held}.");
    for cause in evidence.missed.iter().take(LISTED) {
        _ = writeln!(text, "{:>5} in {:<9} {}", cause.places.len(), counted(cause.tasks, "task"), plain(&cause.name));
    }
    _ = writeln!(text, "\nKept {} of {}.", report.kept.len(), counted(report.rounds.len(), "candidate"));
    for (number, round) in report.kept.iter().map(|number| (number, &report.rounds[number - 1])) {
        let (outcome, tasks) = (round.outcome.name(), counted(round.fixed.len(), "task"));
        _ = writeln!(text, "{number:>5} {outcome}, {tasks}: {}", plain(clipped(&round.manifest.cause, 160)));
    }
    _ = writeln!(
        text,
        "\n{:<12}{:>5}  {:<22}{:<22}{:<22}Score",
        "", "Tasks", "Rejected, held", "Passed, stopped", "Passed, sent to read"
    );
    for Comparison { part, before, after } in &report.figures {
        let change = |share: fn(&Figures) -> Share| format!("{} → {}", share(before).count, share(after));
        let [rejected, stopped, read] = [change(|it| it.rejected), change(|it| it.stopped), change(|it| it.read)];
        let (name, tasks, old, new) = (part.name(), before.tasks, before.score, after.score);
        _ = writeln!(text, "{name:<12}{tasks:>5}  {rejected:<22}{stopped:<22}{read:<22}{old:.1} → {new:.1}");
    }
    if report.figures.iter().all(|figures| figures.part != Part::Unseen) {
        _ = writeln!(text, "No task was kept unseen, so these figures flatter the result.");
    }
    if let Some([old, new]) = report.benchmark {
        _ = writeln!(text, "The benchmark, which also runs the unseen tasks: {old:.1} → {new:.1}");
    }
    report.suggestions.iter().for_each(|suggestion| _ = writeln!(text, "\nSuggestion: {}", plain(suggestion)));
    let [out, diff, page] = [&files.out, &files.diff, &files.page].map(|path| plain(path.display()));
    text + &format!("\nWrote {out}. Read {diff} before you use it; the evidence is in {page}.\n")
}
