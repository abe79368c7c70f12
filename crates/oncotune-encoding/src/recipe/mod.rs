//! Turns a table into a matrix: a [`Recipe`] declares the steps, and an [`Encoder`] holds what they learned.
//!
//! A recipe starts from a source of columns. Whatever the order of the calls, it then fills gaps, encodes
//! categories and scales, with statistics from the training rows alone. Fitting and applying each cost a
//! few passes over the cells.
//!
//! ```
//! use oncotune_encoding::{Cohort, Column, Impute, Recipe, Table};
//!
//! let table = Table::new([
//!     Column::numbers("age", [40.0, f64::NAN, 80.0]),
//!     Column::text("side", ["left", "right", "left"]),
//! ])?;
//! let cohort = Cohort::from_labels(table, [true, false, false])?;
//! let (encoder, x) = Recipe::columns(["age", "side"]).impute(Impute::Median).one_hot().fit(&cohort)?;
//! assert_eq!(encoder.feature_names(), ["age", "side=left", "side=right"]);
//! assert_eq!(x.row(1).to_vec(), [60.0, 0.0, 1.0]);
//!
//! // Columns bind by name, and categories keep their training codes.
//! let new = Table::new([Column::text("side", ["right"]), Column::numbers("age", [70.0])])?;
//! assert_eq!(encoder.transform(&new)?.row(0).to_vec(), [70.0, 0.0, 1.0]);
//! # Ok::<(), oncotune_encoding::Error>(())
//! ```

mod batches;
mod categories;
mod coding;
mod context;
mod encoder;
mod impute;
mod input;
mod paper;
mod predictors;
mod scale;
mod source;

pub use batches::Batches;
pub use coding::Coding;
pub use encoder::Encoder;
pub use impute::Impute;
use ndarray::Array2;
pub use scale::{Scale, Scaling};
use source::Source;

use crate::{Cohort, Result};

/// The declared steps from a table to a matrix.
#[derive(Clone, Debug)]
pub struct Recipe {
    source: Source,
    impute: Option<Impute>,
    indicators: bool,
    one_hot: bool,
    categorical: Vec<String>,
    orders: Vec<(String, Vec<String>)>,
    scale: Option<Scale>,
}

impl Recipe {
    fn new(source: Source) -> Self {
        let (categorical, orders) = (Vec::new(), Vec::new());
        Self { source, impute: None, indicators: false, one_hot: true, categorical, orders, scale: None }
    }

    /// Starts from these columns. Naming an identifier, or a column that the label came from, is an error.
    pub fn columns(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(Source::Columns(strings(names)))
    }

    /// Starts from all of the cohort's [predictors](Cohort::predictors).
    pub fn all_columns() -> Self {
        Self::new(Source::AllColumns)
    }

    /// Fills missing cells. Without this step, missing numbers stay NaN, which tree models accept.
    pub fn impute(self, method: Impute) -> Self {
        Self { impute: Some(method), ..self }
    }

    /// Adds a feature `NAME missing` for each column that has gaps in training.
    pub fn missing_indicators(self) -> Self {
        Self { indicators: true, ..self }
    }

    /// Gives each category a feature `NAME=CATEGORY` of 0 or 1, as is the default.
    /// A category unseen in training is 0 in all of them.
    pub fn one_hot(self) -> Self {
        Self { one_hot: true, ..self }
    }

    /// Numbers each column's categories from 0, in natural order (`T2` before `T10`).
    /// A category unseen in training is NaN, or -1 if the recipe imputes.
    pub fn ordinal(self) -> Self {
        Self { one_hot: false, ..self }
    }

    /// Numbers one column's categories from 0 in this order. Any other category in training is an error.
    pub fn ordered(mut self, name: &str, categories: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.orders.retain(|(other, _)| other != name);
        self.orders.push((name.to_owned(), strings(categories)));
        self
    }

    /// Treats these columns as categories although they hold numbers, such as codes for ethnicity.
    pub fn categorical(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.categorical.extend(strings(names));
        self
    }

    /// Scales every feature, one-hot ones too.
    pub fn scale(self, method: Scale) -> Self {
        Self { scale: Some(method), ..self }
    }

    /// Learns the steps from training rows, weighted if the cohort is, and encodes those rows.
    ///
    /// Train on the matrix returned here. Where a step learns from labels, it holds out-of-fold values,
    /// whereas [`Encoder::transform`] of the same rows would let each see its own label.
    pub fn fit(&self, cohort: &Cohort) -> Result<(Encoder, Array2<f64>)> {
        Encoder::fit(self, cohort)
    }
}

fn strings(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect()
}
