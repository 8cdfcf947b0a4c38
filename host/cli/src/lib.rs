//! The `groundgate` command, as a function so that the Python package can ship it too.

#![forbid(unsafe_code)]

mod compare;
mod compile;
mod diff;
mod examples;
mod files;
mod findings;
mod grade;
mod init;
mod inputs;
mod lines;
mod lint;
mod page;
mod replay;
mod report;
mod statistics;
mod terminal;
mod tune;

use std::ffi::OsString;
use std::ops::ControlFlow;

use clap::Parser;

/// The exit status for input that is bad.
const BAD_INPUT: u8 = 2;

/// Checks a language-model agent's tool calls and replies before they take effect.
#[derive(Parser)]
#[command(version, name = "groundgate", bin_name = "groundgate")]
enum Command {
    Init(init::Arguments),
    Compile(compile::Arguments),
    Lint(lint::Arguments),
    Test(examples::Arguments),
    Replay(replay::Arguments),
    Compare(compare::Arguments),
    Diff(diff::Arguments),
    Tune(tune::Arguments),
}

/// Runs a command line, whose first word is the program, and returns its exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(words) {
        Ok(command) => command,
        Err(usage) => return usage.print().map_or(BAD_INPUT, |()| usage.exit_code() as u8),
    };
    let result = match command {
        Command::Init(arguments) => init::run(&arguments),
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Lint(arguments) => lint::run(&arguments),
        Command::Test(arguments) => examples::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Tune(arguments) => tune::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        terminal::print_error(&error);
        BAD_INPUT
    })
}

/// What `diff` or `tune` would print with `--json`, or the cause of its failure. `between_rounds` may stop a search.
pub fn report(words: Vec<OsString>, between_rounds: &mut dyn FnMut() -> ControlFlow<()>) -> Result<String, String> {
    let report = match Command::try_parse_from(words).map_err(|usage| usage.to_string())? {
        Command::Diff(arguments) => diff::differences(&arguments).and_then(|report| files::json(&report)),
        Command::Tune(arguments) => tune::tune(&arguments, between_rounds).and_then(|report| files::json(&report)),
        _ => return Err("only `diff` and `tune` have a report".to_owned()),
    };
    report.map_err(|error| terminal::plain(format_args!("{error:#}")))
}
