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
//!
//! let interval = predictions.intervals(1).get(Metric::Auc).expect("both classes occur");
//! assert_eq!(interval.to_string(), "0.635 to 1.000");
//! # Ok::<(), oncotune_metrics::Error>(())
//! ```
//!
//! | Question | Call |
//! |---|---|
//! | How good is it? | [`Predictions::evaluate`], [`Confusion::class_report`], [`FoldMean`] |
//! | How sure is that? | [`Predictions::intervals`] |
//! | Is it better than another model? | [`compare`] |
//! | Where should the cut be? | [`Predictions::best_threshold`], [`Predictions::threshold_for_sensitivity`] |
//! | Do its probabilities mean what they say? | [`Predictions::calibration`], [`Predictions::calibration_curve`] |
//! | Would acting on it help? | [`Predictions::net_benefit`] |
//! | What does one column say by itself? | [`association`] |

pub mod association;
pub mod compare;

mod areas;
mod bootstrap;
mod calibration;
mod cases;
mod class_report;
mod confusion;
mod curves;
mod delong;
mod error;
mod evaluation;
mod fold_mean;
mod interval;
mod intervals;
mod loss;
mod metric;
mod net_benefit;
mod predictions;
mod ranking;
mod significance;
mod threshold;

pub use calibration::{Bins, CalibrationBin, CalibrationSummary};
pub use class_report::{ClassReport, ClassScores};
pub use confusion::{Agreement, Confusion};
pub use curves::{PrecisionRecallPoint, RocPoint};
pub use error::{Error, Result};
pub use evaluation::Evaluation;
pub use fold_mean::FoldMean;
pub use interval::{Estimate, Interval, IntervalMethod};
pub use intervals::Intervals;
pub use metric::Metric;
pub use net_benefit::NetBenefit;
pub use predictions::Predictions;
pub use significance::Significance;

/// A quotient that is undefined when there is nothing to divide by.
fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    (denominator > 0.0).then(|| numerator / denominator)
}
