//! The `groundgate` command.

#![forbid(unsafe_code)]

mod compile;
mod inputs;
mod lines;
mod replay;
mod report;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// The exit status for input that is bad.
const BAD_INPUT: u8 = 2;

/// Checks a language-model agent's tool calls and replies before they take effect.
#[derive(Parser)]
#[command(version, name = "groundgate")]
enum Command {
    Compile(compile::Arguments),
    Replay(replay::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        terminal::print_error(&error);
        ExitCode::from(BAD_INPUT)
    })
}
