//! The policy and the tools, as the command line names them.

use std::path::PathBuf;

use groundgate_compile::{Limits, Options, OwnedPack, Policy, ToolList};
use miette::Result;

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// A built-in policy (car), a policy file or a compiled pack. Without one, only the checks that need none apply
    #[arg(long, value_name = "NAME|FILE")]
    policy: Option<PathBuf>,

    /// The tools that there are now, as OpenAI, Anthropic, Gemini, MCP or BFCL list them
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,

    /// Use the smaller limits that fit a microcontroller
    #[arg(long)]
    firmware: bool,
}

pub(crate) enum Source {
    Policy(Policy),
    Pack(OwnedPack),
}

impl Inputs {
    pub(crate) fn source(&self) -> Result<Source> {
        let Some(path) = &self.policy else { return Ok(Source::Policy(Policy::none())) };
        let name = path.to_string_lossy();
        if Policy::builtin_names().any(|known| known == name) || !path.exists() && !name.contains(['.', '/', '\\']) {
            return Ok(Source::Policy(Policy::builtin(&name)?));
        }
        Ok(match OwnedPack::open(path)? {
            Some(pack) => Source::Pack(pack),
            None => Source::Policy(Policy::open(path)?),
        })
    }

    pub(crate) fn tools(&self) -> Result<Option<ToolList>> {
        Ok(self.tools.as_deref().map(ToolList::open).transpose()?)
    }

    pub(crate) fn options(&self) -> Options {
        Options { limits: if self.firmware { Limits::FIRMWARE } else { Limits::HOST }, ..Options::default() }
    }
}
