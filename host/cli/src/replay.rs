//! `groundgate replay`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use groundgate_agent::{Conversation, Error, Recording, Replayer, Step, Warning, map_recordings};
use indicatif::ProgressBar;
use miette::Result;
use serde_json::Value;

use crate::files;
use crate::inputs::Inputs;
use crate::lines::Lines;
use crate::page::{Page, is_page};
use crate::report::Report;
use crate::terminal::plain;

/// Check recorded conversations, and show what would have been held
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0; 1 with --strict when something was held; 2 when input was bad.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Print one line of JSON for each conversation
    #[arg(long)]
    json: bool,

    /// Print one self-contained page, with figures and each conversation as a timeline
    #[arg(long, conflicts_with = "json")]
    html: bool,

    /// Write the page to this file. Only an earlier page is replaced
    #[arg(short, long, value_name = "FILE", requires = "html")]
    out: Option<PathBuf>,

    /// Exit with status 1 if anything was held
    #[arg(long)]
    strict: bool,

    /// Leave out the findings of a check, such as `grounding`, or of a rule
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    without: Vec<String>,

    /// Conversations as JSON, or result files of CAR-bench, tau-bench or tau2-bench. `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// What is kept of one conversation while it is replayed, on any thread.
pub(crate) trait Part: Default + Send {
    /// Starts a conversation that could be read. `text` is all of its recording.
    fn start(&mut self, _conversation: &Conversation<'_>, _text: &[u8]) {}
    fn step(&mut self, conversation: &Conversation<'_>, step: &Step<'_>);
}

/// A way to print a replay. Each method that has `out` appends to it.
pub(crate) trait Format {
    type Part: Part;
    /// Takes the conversations in order. With an error, its steps do not count.
    fn add(
        &mut self,
        part: Self::Part,
        id: &Value,
        place: &str,
        error: Option<&str>,
        out: &mut Vec<u8>,
    ) -> io::Result<()>;
    fn summary(&self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

struct Replayed<P> {
    id: Value,
    line: usize,
    part: P,
    held: bool,
    result: Result<Vec<Warning>, Error>,
}

fn replay<P: Part>(replayer: &mut Replayer, recording: Recording<'_>) -> Replayed<P> {
    let (mut part, mut held) = (P::default(), false);
    let result = recording.conversation.and_then(|conversation| {
        part.start(&conversation, recording.text);
        replayer.replay(&conversation, |step| {
            held |= !step.verdict.allows();
            part.step(&conversation, &step);
        })
    });
    Replayed { id: recording.id, line: recording.line, part, held, result }
}

struct Run<'o, F> {
    format: F,
    out: &'o mut dyn Write,
    progress: ProgressBar,
    replayed: usize,
    held: bool,
    bad_input: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<u8> {
    match (arguments.json, arguments.html) {
        (true, _) => run_as(Lines { is_for_a_terminal: io::stdout().is_terminal() }, arguments),
        (_, true) => run_as(Page::new(arguments.inputs.policy_name(), &arguments.files), arguments),
        _ => run_as(Report::default(), arguments),
    }
}

fn run_as(format: impl Format, arguments: &Arguments) -> Result<u8> {
    let packs = arguments.inputs.packs()?;
    let progress = files::progress(&arguments.files);
    let mut file =
        arguments.out.as_deref().map(|path| files::replace(path, "page of a replay", is_page)).transpose()?;
    let out: Box<dyn Write> = match &mut file {
        Some(file) => Box::new(file),
        None if arguments.json || arguments.html => Box::new(io::stdout()),
        None => Box::new(anstream::stdout()),
    };
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let replayer = Replayer::new(packs).without(arguments.without.clone());
    let mut run = Run { format, out: &mut out, progress, replayed: 0, held: false, bad_input: false };
    files::printed(run.all(&replayer, &arguments.files))?;
    let (replayed, held, bad_input) = (run.replayed, run.held, run.bad_input);
    drop(out);
    // A page with nothing on it does not replace an earlier one.
    if let Some(file) = file.filter(|_| replayed > 0) {
        files::printed(file.commit())?;
    }
    Ok(if bad_input { crate::BAD_INPUT } else { u8::from(arguments.strict && held) })
}

impl<F: Format> Run<'_, F> {
    fn all(&mut self, replayer: &Replayer, files: &[PathBuf]) -> io::Result<()> {
        for path in files {
            self.file(replayer, path)?;
        }
        self.progress.finish_and_clear();
        self.format.summary(&mut self.out)?;
        self.out.flush()
    }

    /// Fails only if the output cannot be written.
    fn file(&mut self, replayer: &Replayer, path: &Path) -> io::Result<()> {
        let is_stdin = path == Path::new("-");
        let (name, mut count, mut output_failed) = (files::name(path), 0, false);
        let read = files::open(path).and_then(|input| {
            map_recordings(self.progress.wrap_read(input), replayer, replay, |replayed| {
                count += 1;
                self.conversation(&name, replayed, is_stdin).inspect_err(|_| output_failed = true)
            })
        });
        let problem = match read {
            Err(error) if output_failed => return Err(error),
            Err(error) => format!("cannot read {name}: {error}"),
            Ok(()) if count == 0 => format!("{name} has no conversations"),
            Ok(()) => return Ok(()),
        };
        self.bad_input = true;
        self.progress.suspend(|| anstream::eprintln!("error: {}", plain(problem)));
        Ok(())
    }

    fn conversation(&mut self, file: &str, replayed: Replayed<F::Part>, is_awaited: bool) -> io::Result<()> {
        let Replayed { id, line, part, held, result } = replayed;
        let place = format!("{file}:{line}");
        self.held |= held;
        for warning in result.iter().flatten() {
            self.progress.suspend(|| anstream::eprintln!("warning: {}", plain(format_args!("{place}: {warning}"))));
        }
        self.bad_input |= result.is_err();
        self.replayed += usize::from(result.is_ok());
        let error = result.err().map(|error| format!("{place}: {error}"));
        let id = if id.is_null() { place.as_str().into() } else { id };
        let mut text = Vec::new();
        self.format.add(part, &id, &place, error.as_deref(), &mut text)?;
        if !text.is_empty() && (is_awaited || !self.progress.is_hidden() && io::stdout().is_terminal()) {
            return self.progress.suspend(|| self.out.write_all(&text).and_then(|()| self.out.flush()));
        }
        self.out.write_all(&text)
    }
}
