//! `groundgate lint`.

use std::io::{self, Write};

use groundgate_compile::Lint;
use miette::{Result, bail};

use crate::files;
use crate::inputs::{Source, Subject};
use crate::terminal::{counted, drawn, plain};

/// Find rules that can never fire, state that nothing reads, and fixes that undo each other
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0; 1 when something was found; 2 when the policy does not compile.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    subject: Subject,
}

pub(crate) fn run(arguments: &Arguments) -> Result<u8> {
    let inputs = arguments.subject.inputs();
    let Source::Policy(policy) = inputs.source()? else {
        bail!("a pack has no text to look at; give its policy");
    };
    let Lint { problems, tracked_only } = policy.lint(inputs.tools()?.as_ref(), &inputs.options())?;
    let mut report: String = problems.iter().map(drawn).collect();
    if !tracked_only.is_empty() {
        report +=
            &format!("No rule reads these, so they only keep track of writes: {}\n", plain(tracked_only.join(", ")));
    }
    report += &format!("{}.\n", counted(problems.len(), "problem"));
    files::printed(io::stdout().write_all(report.as_bytes())).map(|()| u8::from(!problems.is_empty()))
}
