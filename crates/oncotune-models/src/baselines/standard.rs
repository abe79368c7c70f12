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
        let (x, total) = (rows.x(), rows.class_weights().iter().sum::<f64>());
        let present = || {
            x.outer_iter()
                .enumerate()
                .map(|(row, values)| (rows.weight(row), values))
                .filter(|row| row.0 > 0.0)
        };
        // Measured from one of the rows, a constant column is exactly 0 throughout, and little cancels.
        let origin = present().next().map(|(_, values)| values.to_vec()).unwrap_or_default();
        let mut sums = vec![[0.0; 2]; x.ncols()];
        for (weight, values) in present() {
            let share = weight / total;
            for ((sums, value), origin) in sums.iter_mut().zip(values).zip(&origin) {
                let gap = value - origin;
                *sums = [sums[0] + share * gap, sums[1] + share * gap * gap];
            }
        }
        let column = |(index, ([mean, square], origin)): (usize, ([f64; 2], f64))| match square - mean * mean
        {
            variance if variance.is_finite() => {
                let factor = if variance >= f64::MIN_POSITIVE { variance.sqrt().recip() } else { 0.0 };
                Ok(Self { mean: origin + mean, factor })
            }
            _ => Err(Error::Numerical(format!("the variance of column {index} overflows; rescale it"))),
        };
        sums.into_iter().zip(origin).enumerate().map(column).collect()
    }

    /// Appends the scaled row to `out`.
    pub(super) fn extend<'a>(columns: &[Self], row: impl IntoIterator<Item = &'a f64>, out: &mut Vec<f64>) {
        out.extend(columns.iter().zip(row).map(|(column, value)| (value - column.mean) * column.factor));
    }
}
