//! A replay as one page. It has no script and loads nothing, and `maud` escapes every text that goes into it.

mod chart;
mod figures;
mod timeline;
pub(crate) mod tuning;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use figures::Figures;
use groundgate_agent::{Conversation, Step};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;
use timeline::Timeline;

use crate::files;
use crate::grade::Grade;
use crate::replay::{Format, Part};
use crate::terminal::{counted, plain};

const GENERATOR: &str = "groundgate replay";

/// Whether a file is one of these pages.
pub(crate) fn is_page(path: &Path) -> bool {
    is_from(GENERATOR, path)
}

fn is_from(generator: &str, path: &Path) -> bool {
    let mut start = Vec::new();
    std::fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(&format!(r#"<meta name="generator" content="{generator}">"#))
}

#[derive(Default)]
pub(crate) struct Page {
    subtitle: String,
    figures: Figures,
    /// The markup of the conversations so far. The figures come first on the page, so none can be printed yet.
    conversations: String,
    errors: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Trial {
    timeline: Timeline,
    grade: Option<Grade>,
    grade_error: Option<String>,
}

impl Page {
    pub(crate) fn new(policy: Option<String>, paths: &[PathBuf]) -> Self {
        // A page gets passed around, so it names no folders.
        let short = |path: &Path| files::name(path.file_name().map_or(path, Path::new)).into_owned();
        let names: Vec<_> = paths.iter().map(|path| short(path)).collect();
        let policy = policy.map_or("no policy".to_owned(), |name| format!("the policy {}", short(Path::new(&name))));
        Self { subtitle: format!("{}, under {policy}", names.join(", ")), ..Self::default() }
    }
}

impl Part for Trial {
    fn start(&mut self, conversation: &Conversation<'_>, text: &[u8]) {
        self.timeline = Timeline::of(conversation);
        (self.grade, self.grade_error) = Grade::read(text).map_or_else(|error| (None, Some(error)), |it| (it, None));
    }

    fn step(&mut self, _: &Conversation<'_>, step: &Step<'_>) {
        self.timeline.add(step);
    }
}

impl Format for Page {
    type Part = Trial;

    fn add(&mut self, trial: Trial, id: &Value, place: &str, error: Option<&str>, _: &mut Vec<u8>) -> io::Result<()> {
        let Trial { timeline, grade, grade_error } = trial;
        let ungraded = grade_error.map(|problem| format!("{place}: taken as ungraded: {problem}"));
        if let Some(problem) = error.map(str::to_owned).or(ungraded) {
            anstream::eprintln!("{}: {}", if error.is_some() { "error" } else { "warning" }, plain(&problem));
            self.errors.push(problem);
        }
        if error.is_some() {
            return Ok(());
        }
        let passed = grade.as_ref().map(|grade| grade.passed);
        let filters = self.figures.add(&timeline, grade);
        let conversation = html! {
            details class={ "conversation " (filters) } {
                summary {
                    span.name { (id.as_str().map_or_else(|| plain(id), plain)) }
                    (self::grade(passed))
                    span.count { (timeline.holds) " of " (counted(timeline.checks, "step")) " held" }
                    @for (rule, remedy) in timeline.findings.keys() { span class={ "tag " (remedy) } { (plain(rule)) } }
                }
                (timeline.markup())
            }
        };
        self.conversations.push_str(&conversation.0);
        Ok(())
    }

    fn summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let body = html! {
            h1 { "Replay" }
            p.note { (self.subtitle) }
            (self.figures.markup())
            @if !self.errors.is_empty() {
                h2 { "Could not be read" }
                ul.errors { @for error in &self.errors { li { (plain(error)) } } }
            }
            h2 { "Conversations" }
            (self.figures.filters())
            main { (PreEscaped(&self.conversations)) }
        };
        let title = format!("Replay of {}", self.subtitle);
        writeln!(out, "{}", document(GENERATOR, &title, &self.figures.filter_styles(), &body).0)
    }
}

fn grade(passed: Option<bool>) -> Markup {
    html! { @if let Some(passed) = passed { span.grade.failed[!passed] { (if passed { "passed" } else { "failed" }) } } }
}

fn document(generator: &str, title: &str, styles: &str, body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content=(generator);
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(styles)) }
            }
            body { (body) }
        }
    }
}
