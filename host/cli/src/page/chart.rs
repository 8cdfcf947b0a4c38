//! The tree of a search: each candidate's score by its round, with a line to its parent.

use groundgate_tune::{Report, Round};
use maud::{Markup, html};

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 260.0;
const MARGIN: f64 = 44.0;

pub(super) fn chart(report: &Report) -> Markup {
    let measure = |round: &Round| match report.benchmark {
        Some(_) => round.benchmark.as_ref().map(|rates| rates.mean()),
        None => round.score,
    };
    let (title, start) = report.benchmark.map_or(("Score", report.score), |[start, _]| ("Benchmark", start));
    let values = Vec::from_iter([Some(start)].into_iter().chain(report.rounds.iter().map(measure)));
    let low = values.iter().flatten().copied().fold(start, f64::min).floor();
    let high = values.iter().flatten().copied().fold(low + 1.0, f64::max).ceil();
    let x = |round: usize| (MARGIN + (WIDTH - 2.0 * MARGIN) * round as f64 / report.rounds.len().max(1) as f64).round();
    let y = |value: f64| (HEIGHT - MARGIN - (HEIGHT - 1.5 * MARGIN) * (value - low) / (high - low)).round();
    // A candidate that was never measured stands below the axis.
    let y_of = |round: usize| values.get(round).copied().flatten().map_or(HEIGHT - MARGIN + 12.0, y);
    let class = |number: usize, round: &Round| match round.dropped {
        Some(_) => "dropped",
        None if report.kept.contains(&number) => "chosen",
        None => "kept",
    };
    html! {
        svg.chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label={ (title) " by round" } {
            @for value in [low, (low + high) / 2.0, high] {
                line.grid x1=(MARGIN) x2=(WIDTH - MARGIN) y1=(y(value)) y2=(y(value)) {}
                text x=(MARGIN - 10.0) y=(y(value) + 4.0) text-anchor="end" { (value) }
            }
            @for round in (0..values.len()).step_by(values.len().div_ceil(20)) {
                text x=(x(round)) y=(HEIGHT - 10.0) text-anchor="middle" { (round) }
            }
            @for (number, round) in (1..).zip(&report.rounds) {
                line.(class(number, round)) x1=(x(round.parent)) y1=(y_of(round.parent)) x2=(x(number)) y2=(y_of(number)) {}
            }
            circle.chosen cx=(x(0)) cy=(y(start)) r="5" { title { "The input" } }
            @for (number, round) in (1..).zip(&report.rounds) {
                a href={ "#round-" (number) } {
                    circle.(class(number, round)) cx=(x(number)) cy=(y_of(number)) r="5" {
                        title { "Round " (number) ": " (round.outcome.name()) }
                    }
                }
            }
        }
        p.note { (title) " by round. Green leads to the result, grey was kept on another branch, and a ring was dropped." }
    }
}
