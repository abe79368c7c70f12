use crate::Metric;

/// The result of anything in this crate that checks its input.
pub type Result<T> = std::result::Result<T, Error>;

/// Input that cannot be scored. A metric that is merely undefined is `None`, not an error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no rows, or none with a weight above zero.
    #[error("there is nothing to score: at least one row with a weight above zero is needed")]
    Empty,
    /// Two inputs that describe the same rows differ in length.
    #[error("there are {found} {what} for {expected} rows: each row needs exactly one")]
    Length {
        /// The input of the wrong length.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The number of rows.
        expected: usize,
    },
    /// One row holds an impossible value.
    #[error("the {what} at index {index} is {found}: it must be {expected}")]
    Value {
        /// The kind of value.
        what: &'static str,
        /// Its position, from zero.
        index: usize,
        /// The value.
        found: f64,
        /// What would do.
        expected: &'static str,
    },
    /// A setting is out of range.
    #[error("`{name}` is {found}: it must be {expected}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// Its value.
        found: f64,
        /// What would do.
        expected: &'static str,
    },
    /// Two models to be compared were not scored on the same rows.
    #[error(
        "the two sets of predictions differ in their {0}: a paired test needs the same rows in the same order"
    )]
    Unpaired(&'static str),
    /// The name is not that of a [`Metric`].
    #[error("`{0}` is not a metric: use one of {names}", names = Metric::ALL.map(Metric::name).join(", "))]
    UnknownMetric(String),
    /// The metric ignores the decision threshold, so it cannot choose one.
    #[error(
        "{0} is the same at every threshold: choose the threshold by a metric such as balanced_accuracy or mcc"
    )]
    NoThreshold(Metric),
}

pub(crate) fn same_length(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn each_value(
    what: &'static str,
    values: &[f64],
    expected: &'static str,
    valid: impl Fn(f64) -> bool,
) -> Result<()> {
    // A pass with no early exit vectorises; the search runs only when there is a fault.
    if values.iter().fold(true, |all, &value| all & valid(value)) {
        return Ok(());
    }
    let index = values.iter().take_while(|&&value| valid(value)).count();
    Err(Error::Value { what, index, found: values[index], expected })
}

pub(crate) fn parameter(name: &'static str, found: f64, expected: &'static str, valid: bool) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::Parameter { name, found, expected }) }
}

pub(crate) fn check_weights(weights: &[f64], rows: usize) -> Result<()> {
    same_length("weights", weights.len(), rows)?;
    // The limit keeps every sum and product of weights finite.
    each_value("weight", weights, "a number from 0 to 1e50", |weight| (0.0..=1e50).contains(&weight))?;
    if weights.iter().any(|&weight| weight > 0.0) { Ok(()) } else { Err(Error::Empty) }
}
