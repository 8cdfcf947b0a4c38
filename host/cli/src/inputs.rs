//! The policy and the tools, as the command line names them.

use std::path::{Path, PathBuf};

use groundgate_agent::Packs;
use groundgate_compile::{Limits, Options, OwnedPack, Policy, ToolList};
use miette::{IntoDiagnostic, Result};

/// The policy of a folder.
pub(crate) const POLICY_FILE: &str = "policy.toml";

#[derive(Clone, clap::Args)]
pub(crate) struct Inputs {
    /// A built-in policy (car, airline, retail, shell), a policy file or its folder, or a compiled pack. To replay and compile, none is needed
    #[arg(long, value_name = "NAME|FILE")]
    policy: Option<PathBuf>,

    /// The tools that there are now, as OpenAI, Anthropic, Gemini, MCP or BFCL list them
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,

    /// Use the smaller limits that fit a microcontroller
    #[arg(long)]
    firmware: bool,
}

/// The same for commands that are about one policy, which may then be named without `--policy`.
#[derive(clap::Args)]
pub(crate) struct Subject {
    /// The policy, as for --policy. By default the policy.toml of this folder
    #[arg(value_name = "POLICY", conflicts_with = "policy")]
    named: Option<PathBuf>,

    #[command(flatten)]
    inputs: Inputs,
}

impl Subject {
    pub(crate) fn inputs(&self) -> Inputs {
        let policy = self.named.clone().or(self.inputs.policy.clone()).unwrap_or_else(|| POLICY_FILE.into());
        Inputs { policy: Some(policy), ..self.inputs.clone() }
    }
}

pub(crate) enum Source {
    Policy(Policy),
    Pack(OwnedPack),
}

impl Inputs {
    pub(crate) fn of(policy: &Path, tools: Option<&Path>) -> Self {
        Self { policy: Some(policy.to_owned()), tools: tools.map(Path::to_owned), firmware: false }
    }

    pub(crate) fn source(&self) -> Result<Source> {
        let Some(path) = &self.policy else { return Ok(Source::Policy(Policy::none())) };
        let Some(path) = self.policy_file() else {
            return Ok(Source::Policy(Policy::builtin(&path.to_string_lossy())?));
        };
        Ok(match OwnedPack::open(&path)? {
            Some(pack) => Source::Pack(pack),
            None => Source::Policy(Policy::open(&path)?),
        })
    }

    /// None if the policy is a built-in one, or is meant as one.
    pub(crate) fn policy_file(&self) -> Option<PathBuf> {
        let path = self.policy.as_ref()?;
        let name = path.to_string_lossy();
        if Policy::builtin_names().any(|known| known == name) || !path.exists() && !name.contains(['.', '/', '\\']) {
            return None;
        }
        Some(if path.is_dir() { path.join(POLICY_FILE) } else { path.clone() })
    }

    pub(crate) fn policy_name(&self) -> Option<String> {
        self.policy.as_ref().map(|path| path.to_string_lossy().into_owned())
    }

    pub(crate) fn packs(&self) -> Result<Packs> {
        match self.source()? {
            Source::Policy(policy) => Ok(Packs::of_policy(policy, self.tools()?, self.options())?),
            Source::Pack(pack) => Packs::of_pack(pack, self.tools()?).into_diagnostic(),
        }
    }

    pub(crate) fn tools(&self) -> Result<Option<ToolList>> {
        Ok(self.tools.as_deref().map(ToolList::open).transpose()?)
    }

    pub(crate) fn options(&self) -> Options {
        Options { limits: if self.firmware { Limits::FIRMWARE } else { Limits::HOST }, ..Options::default() }
    }
}
