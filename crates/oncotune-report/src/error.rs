/// The result of drawing a plot or building a report.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a plot or a report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data are valid, but hold nothing that this plot could show. A report leaves such a plot out.
    #[error("cannot draw {plot}: it needs {needs}")]
    NothingToDraw {
        /// The plot.
        plot: &'static str,
        /// What the data lack.
        needs: &'static str,
    },
    /// Two inputs that describe the same things differ in length.
    #[error("there are {found} {what} where {expected} are needed")]
    Length {
        /// The input of the wrong length.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The length that would do.
        expected: usize,
    },
    /// There is more than a plot can show legibly.
    #[error("{found} {what} are too many to draw: choose at most {limit}")]
    TooMany {
        /// What there is too much of.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// The most that would do.
        limit: usize,
    },
    /// The rows could not be encoded.
    #[error(transparent)]
    Encoding(#[from] oncotune_encoding::Error),
    /// A statistic could not be computed.
    #[error(transparent)]
    Metric(#[from] oncotune_metrics::Error),
    /// The experiment could not give what was asked of it, or the file could not be written.
    #[error(transparent)]
    Tuning(#[from] oncotune_tuning::Error),
}

/// So that a program from a file to its report has one error type.
impl From<Error> for oncotune_tuning::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Tuning(error) => error,
            error => Self::Other(Box::new(error)),
        }
    }
}

pub(crate) fn needs(plot: &'static str, needs: &'static str) -> Error {
    Error::NothingToDraw { plot, needs }
}

pub(crate) fn same_length(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn at_most(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found <= limit { Ok(()) } else { Err(Error::TooMany { what, found, limit }) }
}
