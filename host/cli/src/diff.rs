//! `groundgate diff`.

use std::fmt::Write as _;
use std::path::PathBuf;

use groundgate_tune::{Flip, Hold, Runs, clipped};
use miette::{Result, miette};
use serde::Serialize;

use crate::files;
use crate::inputs::Inputs;
use crate::terminal::{counted, plain};

/// How many conversations are in memory at once.
const BATCH: usize = 512;

/// Show which recorded conversations two policies treat differently, and at which step
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0; 1 with --strict when a passed trial is newly stopped; 2 when input was bad.")]
pub(crate) struct Arguments {
    /// A built-in policy, a policy file or its folder, or a compiled pack
    old: PathBuf,

    /// The policy to set against it
    new: PathBuf,

    /// Conversations, as for `replay`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The tools of conversations that bring none
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Fail if a trial that passed, or has no grade, is stopped at a step where it was not
    #[arg(long)]
    strict: bool,
}

#[derive(Default, Serialize)]
pub(crate) struct Differences {
    conversations: usize,
    /// The conversations that have a flip, and those that have a new stop.
    flipped: usize,
    newly_stopped: usize,
    flips: Vec<Flip>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<u8> {
    let differences = differences(arguments)?;
    files::print(&if arguments.json { files::json(&differences)? + "\n" } else { differences.text() })?;
    Ok(u8::from(arguments.strict && differences.newly_stopped > 0))
}

pub(crate) fn differences(arguments: &Arguments) -> Result<Differences> {
    let packs = |policy| Inputs::of(policy, arguments.tools.as_deref()).packs();
    let (mut old, mut new) = (packs(&arguments.old)?, packs(&arguments.new)?);
    let (mut differences, mut runs) = (Differences::default(), Runs::default());
    let (progress, mut failure) = (files::progress(&arguments.files), None);
    let mut compare = |runs: &mut Runs| match groundgate_tune::diff(&mut old, &mut new, &std::mem::take(runs)) {
        Ok(conversations) => conversations.into_iter().for_each(|flips| differences.add(flips)),
        Err(error) => _ = failure.get_or_insert(error),
    };
    for path in &arguments.files {
        let name = files::name(path);
        files::each_recording(&name, files::open(path).map(|file| progress.wrap_read(file)), |recording| {
            if runs.len() == BATCH {
                compare(&mut runs);
            }
            runs.add(&name, recording)
        })?;
    }
    compare(&mut runs);
    progress.finish_and_clear();
    match failure {
        Some(error) => Err(error.into()),
        None if differences.conversations == 0 => Err(miette!("the files have no conversations")),
        None => Ok(differences),
    }
}

impl Differences {
    fn add(&mut self, flips: Vec<Flip>) {
        self.conversations += 1;
        self.flipped += usize::from(!flips.is_empty());
        self.newly_stopped += usize::from(flips.iter().any(|flip| flip.is_new_stop));
        self.flips.extend(flips);
    }

    fn text(&self) -> String {
        let (mut text, name) = (String::new(), |hold: Hold| ["allow", "read", "stop"][hold as usize]);
        for flips in self.flips.chunk_by(|one, other| one.place.trial == other.place.trial) {
            let grade = flips[0].passed.map_or("", |passed| if passed { "  passed" } else { "  failed" });
            _ = writeln!(text, "{}{grade}", plain(&flips[0].place.trial));
            for Flip { place, old, new, proposed, rejected, is_new_stop, added, removed, .. } in flips {
                let mark = if *is_new_stop {
                    "  NEW STOP"
                } else if *rejected {
                    "  (rejected)"
                } else {
                    ""
                };
                let (old, new, proposed) = (name(*old), name(*new), plain(clipped(proposed, 100)));
                _ = writeln!(text, "{:>4}  {old} → {new}{mark}  {proposed}", place.message);
                for (sign, found) in removed.iter().map(|it| ('-', it)).chain(added.iter().map(|it| ('+', it))) {
                    _ = writeln!(text, "      {sign} {} {}: {}", found.remedy, plain(&found.rule), plain(&found.text));
                }
            }
            text.push('\n');
        }
        let rejected = |old_allows: bool| {
            let is_it = |it: &&Flip| (it.old == Hold::Allow, it.new == Hold::Allow) == (old_allows, !old_allows);
            self.flips.iter().filter(|flip| flip.rejected).filter(is_it).count()
        };
        _ = writeln!(text, "Flipped: {} of {}", self.flipped, counted(self.conversations, "conversation"));
        _ = writeln!(text, "Rejected steps: {} newly held, {} no longer held", rejected(true), rejected(false));
        text + &format!("Passed trials with a new stop: {}\n", self.newly_stopped)
    }
}
