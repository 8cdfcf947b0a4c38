//! `groundgate compile`.

use std::io::Write;
use std::path::PathBuf;

use groundgate_compile::is_pack;
use miette::{Result, miette};

use crate::files;
use crate::inputs::{Inputs, Source};
use crate::terminal::{counted, plain};

/// Check a policy and its tools, and write the pack that a gate loads
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Where to write the pack. Without it, nothing is written
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(crate) fn run(Arguments { inputs, out }: &Arguments) -> Result<u8> {
    let compiled = match (inputs.source()?, inputs.tools()?) {
        (Source::Policy(policy), tools) => policy.compile(tools.as_ref(), &inputs.options())?,
        (Source::Pack(pack), None) => pack,
        (Source::Pack(_), Some(_)) => {
            return Err(miette!("a pack cannot be compiled for other tools; give its policy"));
        }
    };
    if let Some(path) = out {
        let mut file = files::replace(path, "pack", is_pack)?;
        files::printed(file.write_all(compiled.bytes()).and_then(|()| file.commit()))?;
    }
    let pack = compiled.pack();
    let rules: std::collections::HashSet<_> = pack.tables().rules.iter().map(|rule| rule.id).collect();
    let name = if pack.name().is_empty() { String::new() } else { format!("{}: ", plain(pack.name())) };
    anstream::println!(
        "{name}{}, {}. The pack has {} bytes (checksum {:08x}); a gate needs {} bytes of state and {} of scratch.",
        counted(pack.tables().tools.len(), "tool"),
        counted(rules.len(), "rule"),
        compiled.bytes().len(),
        pack.checksum(),
        pack.state_bytes(),
        pack.scratch_bytes(),
    );
    Ok(0)
}
