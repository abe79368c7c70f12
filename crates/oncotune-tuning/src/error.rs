use std::fmt::{self, Debug, Display};
use std::io;
use std::path::PathBuf;

/// The result of splitting, fitting, tuning, saving or predicting.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong from a file to a saved pipeline; the other crates' errors convert into it.
///
/// `Debug` prints the message too, since that is what an error returned from `main` shows.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, table or cohort is unfit.
    #[error(transparent)]
    Encoding(#[from] oncotune_encoding::Error),
    /// A model could not be fitted or applied.
    #[error(transparent)]
    Model(#[from] oncotune_models::Error),
    /// Predictions could not be scored.
    #[error(transparent)]
    Metric(#[from] oncotune_metrics::Error),
    /// A search could not run, or found nothing.
    #[error(transparent)]
    Search(#[from] oncotune_optimizers::Error),
    /// An error from a crate built on this one, such as the report's, or from a learner of your own.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {expected}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// The value given.
        value: String,
        /// What would do.
        expected: &'static str,
    },
    /// A side of some split would be empty.
    #[error("this split needs at least {needed} {unit}, but there are {found} {unit}")]
    TooFew {
        /// How many it takes.
        needed: usize,
        /// How many there are.
        found: usize,
        /// `rows` or `groups`.
        unit: &'static str,
    },
    /// A class is too rare to be both learned from and held out.
    #[error(
        "too few independent cases are `{class}` ({found} among the rows to split); \
         learning needs some, and validating and testing need others"
    )]
    RareClass {
        /// The class's name.
        class: String,
        /// Its rows or, if rows are grouped, its groups.
        found: usize,
    },
    /// ROSE cannot measure the spread of a class.
    #[error("ROSE needs two training rows of each class; use `Balance::Oversample` or class weights")]
    RoseRows,
    /// The rows are not of the kind that the pipeline was trained on, or cannot judge it.
    #[error("{0}")]
    Mismatch(String),
    /// An experiment was asked for its best model before it had any.
    #[error("the experiment has no model yet; add one with `fit` or `tune`")]
    NoEntries,
    /// An experiment has no result of this name.
    #[error("there is no model named `{name}`; there are: {known}")]
    NoEntry {
        /// The name asked for.
        name: String,
        /// The names that exist.
        known: String,
    },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A file is no pipeline that this version can open, or a pipeline has no saved form.
    #[error("{}: {problem}", path.display())]
    PipelineFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
}

impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// For the caller's own reading and writing. This crate's errors name their file, in [`Error::Io`].
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Other(Box::new(error))
    }
}

impl From<oncotune_models::contract::Breaches> for Error {
    fn from(breaches: oncotune_models::contract::Breaches) -> Self {
        Self::Other(Box::new(breaches))
    }
}

/// Fails unless `holds`. State what must be true, so that NaN fails too.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: impl Display,
    expected: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Parameter { name, value: value.to_string(), expected }) }
}
