//! The columns that an encoder needs, and the check that a table has them.

use serde::{Deserialize, Serialize};

use crate::{Column, Error, Result, Table, error::count};

/// A column that had values in training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Input {
    pub(super) name: String,
    /// The share of rows that may be expected to lack a value.
    pub(super) missing: f64,
}

impl Input {
    /// The share of gaps that a few rows may show by chance, whatever training had.
    const SOMETIMES: f64 = 0.25;

    /// Nothing is needed of a training column that has no values.
    pub(super) fn of(name: &str, column: &Column) -> Option<Self> {
        let missing = column.missing() as f64 / column.len() as f64;
        (missing < 1.0).then(|| Self { name: name.to_owned(), missing })
    }

    /// Lets a few rows lack the value, even if no training row did.
    pub(super) fn sometimes_missing(self) -> Self {
        Self { missing: self.missing.max(Self::SOMETIMES), ..self }
    }

    pub(super) fn all(table: &Table) -> Vec<Self> {
        table.columns().iter().filter_map(|column| Self::of(column.name(), column)).collect()
    }

    /// Refuses a column that is empty beyond chance.
    ///
    /// One patient may well lack a value, so a few rows pass if training had gaps too or the recipe
    /// `imputes`. Many empty rows mean that the column was lost on the way.
    pub(super) fn check(&self, column: &Column, imputes: bool) -> Result<()> {
        if column.is_empty() || !column.is_blank() {
            return Ok(());
        }
        let chance = self.missing.max(Self::SOMETIMES).powf(column.len() as f64);
        if chance > 1e-6 && (imputes || self.missing > 0.0) {
            return Ok(());
        }
        let rows = count(column.len(), "row");
        Err(Error::column(
            column.name(),
            format!("has no value in the table's {rows}, but the model was trained on it"),
        ))
    }
}
