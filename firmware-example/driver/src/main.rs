//! Streams recorded conversations through the example firmware, and prints the lines that `groundgate replay --json` does.

#![forbid(unsafe_code)]

mod emulator;
mod link;
mod remote;

use std::error::Error;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use emulator::{Emulator, TICKS_PER_INSTRUCTION};
use groundgate_agent::{Conversation, Packs, ReplayLine, read_recordings, replay_through};
use groundgate_compile::OwnedPack;
use link::Link;
use remote::Remote;

/// Stream recorded conversations through the example firmware in QEMU. Its log goes to standard error.
#[derive(Parser)]
struct Arguments {
    /// The firmware, as ELF
    #[arg(long)]
    image: PathBuf,

    /// The pack that is in it
    #[arg(long)]
    pack: PathBuf,

    /// Flip a bit in every Nth frame, to show that it changes no verdict
    #[arg(long, value_name = "N")]
    damage_every: Option<u32>,

    /// Take a snapshot after each conversation and restore it, then print stack use and instruction counts
    #[arg(long)]
    figures: bool,

    /// Anything that `groundgate replay` reads
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) => eprintln!("error: {}", error.to_string().escape_debug()),
    }
    ExitCode::from(2)
}

/// Returns whether every conversation could be replayed.
fn run(arguments: &Arguments) -> Result<bool, Box<dyn Error>> {
    let pack = OwnedPack::load(std::fs::read(&arguments.pack)?)?;
    let (emulator, line) = Emulator::start(&arguments.image)?;
    let mut remote = Remote { link: Link::new(line, arguments.damage_every)?, failure: None, ticks: Vec::new() };
    remote.start(None);
    if remote.status().is_some_and(|(checksum, _)| checksum != pack.pack().checksum()) {
        return Err("the firmware has another pack".into());
    }
    let (mut packs, mut line, mut all_good) = (Packs::of_pack(pack, None)?, ReplayLine::default(), true);
    for path in &arguments.files {
        let file = File::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        read_recordings(file, |recording| {
            let place = format!("{}:{}", path.display(), recording.line);
            let replayed = recording
                .conversation
                .map_err(Into::into)
                .and_then(|it| replay(&mut remote, &mut packs, &it, &mut line, &place));
            if arguments.figures
                && remote.snapshot().and_then(|snapshot| remote.start(Some(&snapshot))) != Some(Ok(None))
            {
                remote.failure.get_or_insert(io::Error::other("the device did not take its own snapshot"));
            }
            remote.failure.take().map_or(Ok(()), Err)?;
            let error = replayed.err().map(|error| format!("{place}: {error}"));
            all_good &= error.is_none();
            line.finish(
                &if recording.id.is_null() { place.into() } else { recording.id },
                error.as_deref(),
                &mut io::stdout(),
            )
        })?;
    }
    let (_, stack_bytes) = remote.status().ok_or("the device has stopped")?;
    drop(emulator);
    if arguments.figures {
        print_figures(&mut remote, stack_bytes);
    }
    Ok(all_good)
}

fn replay(
    remote: &mut Remote,
    packs: &mut Packs,
    conversation: &Conversation<'_>,
    line: &mut ReplayLine,
    place: &str,
) -> Result<(), Box<dyn Error>> {
    let (setup, mut unchecked) = (packs.get(conversation.tools)?, None);
    remote.start(None);
    let warnings = replay_through(remote, &setup, conversation, |remote, position, proposal| {
        let (index, verdict) = (conversation.indexes[position], remote.check(proposal));
        match &verdict {
            Some((_, json)) => line.push(index, json),
            None => _ = unchecked.get_or_insert(index),
        }
        verdict.is_some_and(|(decision, _)| decision == groundgate_core::Decision::Allow)
    })?;
    warnings.iter().for_each(|warning| eprintln!("warning: {}", format!("{place}: {warning}").escape_debug()));
    unchecked.map_or(Ok(()), |index| Err(format!("message {index}: it or its verdict does not fit a frame").into()))
}

fn print_figures(remote: &mut Remote, stack_bytes: u32) {
    remote.ticks.sort_unstable();
    let instructions = |ticks: Option<&u32>| (f64::from(ticks.copied().unwrap_or(0)) / TICKS_PER_INSTRUCTION).round();
    eprintln!("{} checks; {} frames were damaged on purpose.", remote.ticks.len(), remote.link.damaged);
    eprintln!("figure stack_bytes {stack_bytes}");
    eprintln!("figure median_instructions {}", instructions(remote.ticks.get(remote.ticks.len() / 2)));
    eprintln!("figure worst_instructions {}", instructions(remote.ticks.last()));
}
