//! What a column says about the label, or about another column, before any model is fitted.
//!
//! NaN marks a missing value, and each statistic uses the rows that it can.
//!
//! ```
//! use oncotune_metrics::association::{FeatureScores, correlation_matrix};
//!
//! let grade = [1.0, 2.0, 2.0, 3.0, 3.0, f64::NAN];
//! let size = [8.0, 14.0, 20.0, 22.0, 31.0, 12.0];
//! let triple_negative = [false, false, false, true, true, true];
//!
//! let scores = FeatureScores::of_numbers(&grade, &triple_negative)?;
//! assert_eq!((scores.auc, scores.missing), (Some(1.0), 1));
//! assert!(correlation_matrix(&[&grade, &size], None)?[0][1] > Some(0.89));
//! # Ok::<(), oncotune_metrics::Error>(())
//! ```

mod correlation;
mod feature_scores;

pub use correlation::{correlation_matrix, phi};
pub use feature_scores::FeatureScores;

fn check_column(column: &[f64], rows: usize) -> crate::Result<()> {
    crate::error::same_length("values", column.len(), rows)?;
    // The limit keeps sums of squares finite.
    let valid = |value: f64| value.is_nan() | (value.abs() <= 1e100);
    crate::error::each_value("value", column, "a number within ±1e100, or NaN for missing", valid)
}
