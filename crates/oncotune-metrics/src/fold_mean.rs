use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ratio;

/// The mean of a metric over folds or draws, which leaves out those where it is undefined and counts them.
///
/// ```
/// use oncotune_metrics::FoldMean;
///
/// let auc = FoldMean::of([Some(0.8), None, Some(0.6)]);
/// assert_eq!(format!("{auc:.2}"), "0.70 ± 0.14 (2 of 3 folds)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoldMean {
    /// The mean of the defined values; `None` if there are none.
    pub mean: Option<f64>,
    /// Their sample standard deviation; `None` if there are fewer than two.
    pub deviation: Option<f64>,
    /// The number of folds in which the metric was defined.
    pub defined: usize,
    /// The number of folds.
    pub folds: usize,
}

impl FoldMean {
    /// Summarises one value per fold. A value that is not finite counts as undefined.
    pub fn of(values: impl IntoIterator<Item = Option<f64>>) -> Self {
        let mut folds = 0;
        let all = values.into_iter().inspect(|_| folds += 1);
        let values: Vec<f64> = all.flatten().filter(|value| value.is_finite()).collect();
        let count = values.len() as f64;
        let mean = ratio(values.iter().sum(), count);
        let squares = |mean: f64| values.iter().map(|value| (value - mean).powi(2)).sum();
        let deviation = mean.and_then(|mean| ratio(squares(mean), count - 1.0)).map(f64::sqrt);
        Self { mean, deviation, defined: values.len(), folds }
    }
}

impl fmt::Display for FoldMean {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(3);
        let Some(mean) = self.mean else { return formatter.write_str("undefined") };
        write!(formatter, "{mean:.digits$}")?;
        if let Some(deviation) = self.deviation {
            write!(formatter, " ± {deviation:.digits$}")?;
        }
        if self.defined < self.folds {
            write!(formatter, " ({} of {} folds)", self.defined, self.folds)?;
        }
        Ok(())
    }
}
