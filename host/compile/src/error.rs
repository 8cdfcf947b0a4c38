//! What can be wrong with a policy, a tool list or a pack file.

use std::path::PathBuf;
use std::sync::Arc;

use groundgate_core::PackError;
use miette::{Diagnostic, NamedSource, SourceSpan};

/// Why there is no pack.
#[derive(Debug, Diagnostic, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: std::io::Error },

    #[error("there is no built-in policy `{name}`")]
    NoSuchPolicy {
        name: String,
        #[help]
        help: String,
    },

    /// Never empty.
    #[error("{}", summary(.0))]
    Policy(#[related] Vec<Mistake>),

    #[error("there are no tools to check calls against")]
    #[diagnostic(help("give a tool list, or name one as the policy's `catalogue`"))]
    NoTools,

    #[error("{origin}: {problem}")]
    ToolList { origin: String, problem: String },

    /// `pointer` leads to the keyword, from the root of the tool's schema.
    #[error("tool `{tool}`, at #{pointer}: {problem}")]
    Schema { tool: String, pointer: String, problem: String },

    #[error("{0}")]
    TooLarge(String),

    #[error(transparent)]
    Pack(#[from] PackError),
}

fn summary(mistakes: &[Mistake]) -> String {
    match mistakes {
        [only] => format!("{}: {only}", only.place()),
        [first, rest @ ..] => format!("{}: {first} (and {} more)", first.place(), rest.len()),
        [] => String::new(),
    }
}

/// A mistake in a policy.
#[derive(Debug, Diagnostic, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    pub(crate) message: String,
    /// What to write instead.
    #[help]
    pub help: String,
    #[source_code]
    pub(crate) file: Arc<NamedSource<String>>,
    #[label]
    pub(crate) span: SourceSpan,
}

impl Mistake {
    /// The file and the line, as `policy.toml:12`.
    pub fn place(&self) -> String {
        let before = self.file.inner().bytes().take(self.span.offset());
        format!("{}:{}", self.file.name(), before.filter(|byte| *byte == b'\n').count() + 1)
    }

    /// The text that is underlined.
    pub fn underlined(&self) -> &str {
        self.file.inner().get(self.span.offset()..self.span.offset() + self.span.len()).unwrap_or_default()
    }
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Self {
        Self::Policy(vec![mistake])
    }
}

/// Advice on a name that is not among `known`: the nearest one, or else what there is.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    match known.iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other))) {
        Some(nearest) if likeness(nearest) > 0.8 => format!("did you mean `{nearest}`?"),
        Some(_) => {
            let listed: Vec<String> = known.iter().take(LISTED).map(|name| format!("`{name}`")).collect();
            format!("choose from {}{}", listed.join(", "), if known.len() > LISTED { ", …" } else { "" })
        }
        None => "there are none to choose from".to_owned(),
    }
}
