//! Puts columns on one scale, for models whose arithmetic needs it.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, TrainingSet};

/// Maps a column to mean 0 and variance 1, or to 0 if it was constant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Standard {
    mean: f64,
    factor: f64,
}

impl Standard {
    /// One per column.
    pub(super) fn fit(rows: &TrainingSet<'_>) -> Result<Vec<Self>> {
        let total: f64 = rows.class_weights().iter().sum();
        // Measured from a row that has weight, a constant column is exactly 0 throughout.
        let first = (0..rows.labels().len()).find(|&row| rows.weight(row) > 0.0).unwrap_or(0);
        let x = rows.x();
        let fit_column = |column: usize| {
            let values = x.column(column);
            let average = |of: &dyn Fn(f64) -> f64| {
                let weighted = values.iter().enumerate().map(|(row, &value)| (rows.weight(row), value));
                weighted
                    .filter(|&(weight, _)| weight > 0.0)
                    .map(|(weight, value)| weight * of(value))
                    .sum::<f64>()
                    / total
            };
            let mean = values[first] + average(&|value| value - values[first]);
            let variance = average(&|value| (value - mean) * (value - mean));
            if !variance.is_finite() {
                return Err(Error::Numerical(format!(
                    "the variance of column {column} overflows; rescale it"
                )));
            }
            Ok(Self { mean, factor: if variance.is_normal() { variance.sqrt().recip() } else { 0.0 } })
        };
        (0..x.ncols()).map(fit_column).collect()
    }

    /// Appends the scaled row to `out`.
    pub(super) fn extend<'a>(columns: &[Self], row: impl IntoIterator<Item = &'a f64>, out: &mut Vec<f64>) {
        out.extend(columns.iter().zip(row).map(|(column, value)| (value - column.mean) * column.factor));
    }
}
