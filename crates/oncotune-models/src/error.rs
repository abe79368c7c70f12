/// The result of fitting or predicting.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be fitted, loaded or applied. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("`{name}` is {value}, but must be {expected}")]
    Parameter {
        /// The parameter's setter.
        name: &'static str,
        /// The value given.
        value: String,
        /// What would do.
        expected: &'static str,
    },
    /// There is nothing to learn from.
    #[error("the training matrix has {rows} rows and {columns} columns; it needs at least one of each")]
    Empty {
        /// Rows given.
        rows: usize,
        /// Columns given.
        columns: usize,
    },
    /// Labels or weights do not pair up with the rows.
    #[error("there are {found} {what} for {rows} rows")]
    Length {
        /// `labels` or `weights`.
        what: &'static str,
        /// How many were given.
        found: usize,
        /// Rows in the matrix.
        rows: usize,
    },
    /// Every row that has weight is in the same class.
    #[error("every training row has the label `{0}`; a classifier needs both classes")]
    OneClass(bool),
    /// A weight is negative, infinite or NaN.
    #[error("row {row} has weight {value}; weights must be finite and not negative")]
    Weight {
        /// The row.
        row: usize,
        /// Its weight.
        value: f64,
    },
    /// No row has weight.
    #[error("every weight is 0; at least one row of each class needs weight")]
    NoWeight,
    /// A model that cannot handle missing or infinite values met one.
    #[error("row {row}, column {column} is {value}; this model needs finite values, so impute first")]
    NotFinite {
        /// The row.
        row: usize,
        /// The column.
        column: usize,
        /// The value found.
        value: f64,
    },
    /// The matrix to predict is not as wide as the training matrix.
    #[error("the model was trained on {expected} columns, but was given {found}")]
    Width {
        /// Columns at training.
        expected: usize,
        /// Columns given.
        found: usize,
    },
    /// Probabilities were asked of a model that gives only scores.
    #[error("this model gives scores but no probabilities; calibrate it, or fit it in a `Pipeline`")]
    Uncalibrated,
    /// The arithmetic broke down; the text says where and what helps.
    #[error("{0}")]
    Numerical(String),
    /// A deserialised model contradicts itself.
    #[error("the saved model is invalid: {0}")]
    Corrupt(String),
    /// An error from linfa.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}
