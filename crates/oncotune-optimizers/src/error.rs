use std::fmt::Display;
use std::path::PathBuf;

/// The result of declaring or running a search.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a search could not start, go on or name a winner.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The space has no dimension.
    #[error("the search space is empty; add a parameter, such as `Space::new().real(\"x\", 0.0, 1.0)`")]
    EmptySpace,
    /// A parameter of the space is declared wrongly, or a candidate has no such value for it.
    #[error("parameter `{name}` {problem}")]
    Parameter {
        /// The parameter.
        name: String,
        /// What was found, and what would do.
        problem: String,
    },
    /// A setting of the search or of its optimizer is outside its range.
    #[error("`{name}` is {value}, but must be {expected}")]
    Setting {
        /// The setting's setter.
        name: &'static str,
        /// The value given.
        value: String,
        /// What would do.
        expected: &'static str,
    },
    /// No built-in optimizer has this name.
    #[error("there is no optimizer `{0}`; choose from {names}", names = crate::Plan::NAMES.join(", "))]
    UnknownOptimizer(String),
    /// An optimizer broke the contract of [`Optimizer`](crate::Optimizer).
    #[error("optimizer `{name}` {problem}")]
    Optimizer {
        /// Its name.
        name: String,
        /// What it did.
        problem: String,
    },
    /// No trial gave a score.
    #[error("all {trials} trials failed; the first, {candidate}, with: {message}")]
    AllFailed {
        /// How many were tried.
        trials: usize,
        /// The first candidate.
        candidate: String,
        /// Why it failed.
        message: String,
    },
    /// The search ended before its first trial did.
    #[error("no trial has finished, so there is no best candidate")]
    NoTrials,
    /// A result was told for a trial that is not waiting for one.
    #[error("trial {0} is not waiting for a result: it was never asked for, or has been told already")]
    NotWaiting(usize),
    /// A trial log or checkpoint belongs to another search, or is damaged.
    #[error("cannot resume from {origin}: {problem}")]
    Resume {
        /// The log's path, or `the checkpoint`.
        origin: String,
        /// What differs, and what would do.
        problem: String,
    },
    /// The trial log could not be read or written.
    #[error("cannot use the trial log {}: {source}", path.display())]
    Io {
        /// The log.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
}

impl Error {
    pub(crate) fn parameter(name: &str, problem: impl Into<String>) -> Self {
        Self::Parameter { name: name.to_owned(), problem: problem.into() }
    }
}

/// Refuses a setting unless it is `valid`.
pub(crate) fn check(
    valid: bool,
    name: &'static str,
    value: impl Display,
    expected: &'static str,
) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::Setting { name, value: value.to_string(), expected }) }
}

pub(crate) fn check_share(name: &'static str, value: f64) -> Result<()> {
    check((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
}

pub(crate) fn check_magnitude(name: &'static str, value: f64) -> Result<()> {
    check((0.0..=1e6).contains(&value), name, value, "from 0 to 1,000,000")
}
