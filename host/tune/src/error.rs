//! What ends a search. A bad edit does not: it is settled, and the search goes on.

/// Why there is no result.
#[derive(Debug, miette::Diagnostic, thiserror::Error)]
pub enum Error {
    /// The policy or its tools.
    #[error(transparent)]
    Policy(#[from] groundgate_agent::Error),

    /// A run that cannot be replayed.
    #[error("{place}: {problem}")]
    #[allow(missing_docs)]
    Run { place: String, problem: String },

    /// The journal cannot be read or written.
    #[error("{}: {problem}", path.display())]
    #[allow(missing_docs)]
    Journal { path: std::path::PathBuf, problem: String },

    /// The model's endpoint.
    #[error("the model cannot be asked: {0}")]
    Endpoint(String),

    /// The user's benchmark.
    #[error("the benchmark {0}")]
    Benchmark(String),

    /// The host has asked the search to stop.
    #[error("the search was interrupted")]
    Interrupted,
}

impl From<groundgate_compile::Error> for Error {
    fn from(error: groundgate_compile::Error) -> Self {
        Self::Policy(error.into())
    }
}
