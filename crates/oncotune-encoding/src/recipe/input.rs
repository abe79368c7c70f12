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
    /// Every column of the training table that has values.
    pub(super) fn all(table: &Table) -> Vec<Self> {
        let input = |column: &Column| Self {
            name: column.name().to_owned(),
            missing: column.missing() as f64 / column.len() as f64,
        };
        table.columns().iter().map(input).filter(|input| input.missing < 1.0).collect()
    }

    /// Refuses a column that is absent or doubled, or empty beyond chance.
    ///
    /// One patient may well lack a value, so a few rows pass if training had gaps too or the recipe
    /// `imputes`. Many empty rows mean that the column was lost on the way.
    pub(super) fn check(&self, table: &Table, imputes: bool) -> Result<()> {
        let column = table.column(&self.name)?;
        if column.is_empty() || !column.is_blank() {
            return Ok(());
        }
        let chance = self.missing.max(0.25).powf(column.len() as f64);
        if chance > 1e-6 && (imputes || self.missing > 0.0) {
            return Ok(());
        }
        let rows = count(column.len(), "row");
        Err(Error::column(
            &self.name,
            format!("has no value in the table's {rows}, but the model was trained on it"),
        ))
    }
}
