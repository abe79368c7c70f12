//! Metrics, intervals and tests for binary classifiers, on plain slices.
//!
//! [`Predictions`] checks a model's output once. A [`Metric`] scores it, and
//! [`evaluate`](Predictions::evaluate) gives every metric. `true` is always the positive class, and a
//! metric that is undefined, such as the AUC of one class, is `None`: never 0, 0.5 or NaN.
//!
//! ```
//! use oncotune_metrics::{Metric, Predictions};
//!
//! let truth = [true, true, true, true, false, false, false, false, false];
//! let probabilities = [0.9, 0.8, 0.6, 0.4, 0.7, 0.4, 0.3, 0.2, 0.1];
//! let predictions = Predictions::from_probabilities(&truth, &probabilities)?;
//!
//! let evaluation = predictions.evaluate();
//! assert_eq!(evaluation.get(Metric::Auc), Some(0.875));
//! assert_eq!(evaluation.confusion.false_positives, 1.0);
//! # Ok::<(), oncotune_metrics::Error>(())
//! ```

mod confusion;
mod curves;
mod error;
mod evaluation;
mod fold_mean;
mod loss;
mod metric;
mod predictions;
mod ranking;
mod threshold;

pub use confusion::{Agreement, Confusion};
pub use curves::{PrecisionRecallPoint, RocPoint};
pub use error::{Error, Result};
pub use evaluation::Evaluation;
pub use fold_mean::FoldMean;
pub use metric::Metric;
pub use predictions::Predictions;

/// A quotient that is undefined when there is nothing to divide by.
fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    (denominator > 0.0).then(|| numerator / denominator)
}
