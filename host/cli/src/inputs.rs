//! The policy and the tools, as the command line names them.

use std::io::Read;
use std::path::{Path, PathBuf};

use groundgate_compile::{Error, Limits, Options, OwnedPack, Policy, ToolList};
use groundgate_core::format::MAGIC;
use miette::{IntoDiagnostic, Result, WrapErr};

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
        if !is_pack(path) {
            return Ok(Source::Policy(Policy::open(path)?));
        }
        let bytes = std::fs::read(path).map_err(|source| Error::Read { path: path.clone(), source })?;
        OwnedPack::load(bytes).map(Source::Pack).into_diagnostic().wrap_err(name.into_owned())
    }

    pub(crate) fn tools(&self) -> Result<Option<ToolList>> {
        Ok(self.tools.as_deref().map(ToolList::open).transpose()?)
    }

    pub(crate) fn options(&self) -> Options {
        Options { limits: if self.firmware { Limits::FIRMWARE } else { Limits::HOST }, ..Options::default() }
    }
}

/// By its name, or else by its first bytes. A pipe is not looked into, as that would use them up.
pub(crate) fn is_pack(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.extension().is_some_and(|extension| extension == "pack")
        || path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == MAGIC
}
