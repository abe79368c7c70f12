//! Each plot of the report, as a call on plain data that returns [`Svg`].
//!
//! Colours are Okabe and Ito's, which colour-blind readers can tell apart, and lines differ in their dashes
//! too, so a plot survives a grey printer. Curves are thinned to the pixel and dots are sampled, so a plot
//! of a million rows is no larger than one of a few thousand.
//!
//! ```
//! use oncotune_metrics::Predictions;
//! use oncotune_report::plot;
//!
//! let predictions = Predictions::from_probabilities(&[true, false, true, false], &[0.9, 0.4, 0.3, 0.1])?;
//! let svg = plot::roc(&[("booster", predictions)])?;
//! assert!(svg.as_str().contains("booster, AUC 0.750"));
//! # Ok::<(), oncotune_report::Error>(())
//! ```

mod bars;
mod canvas;
mod chart;
mod curves;
mod density;
mod grids;
mod pca;
mod shap;
mod style;
mod training;
mod tree;

use std::fmt;
use std::path::Path;

pub use bars::{class_balance, comparison, feature_scores, importance};
pub use curves::{calibration, decision_curve, precision_recall, roc};
pub use density::densities;
pub use grids::{class_report, confusion_matrix, correlation_heatmap};
pub use pca::pca;
pub use shap::shap_summary;
pub use training::{convergence, learning_curve, scalability, score_by_fit_time};
pub use tree::rule_tree;

/// A finished plot: a complete SVG document, with no script and nothing to fetch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Svg(String);

impl Svg {
    /// The document's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Writes it to a file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> crate::Result<()> {
        Ok(oncotune_tuning::write_atomically(path, &self.0)?)
    }
}

impl fmt::Display for Svg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What the two classes are called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classes<'a> {
    /// The name of `true`.
    pub positive: &'a str,
    /// The name of `false`.
    pub negative: &'a str,
}

impl<'a> Classes<'a> {
    pub(crate) fn name(&self, positive: bool) -> &'a str {
        if positive { self.positive } else { self.negative }
    }
}

impl Default for Classes<'_> {
    fn default() -> Self {
        Self { positive: "positive", negative: "negative" }
    }
}

/// Whether a value can be placed on an axis. Anything else is taken as missing.
pub(crate) fn is_drawable(value: f64) -> bool {
    value.abs() <= 1e100
}

/// At most `most` of the items, in order, spread over all of them.
///
/// Each comes from its own stretch, at an offset that follows the golden ratio, so no period in the rows
/// can bias the sample.
pub(crate) fn sample<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    if items.len() <= most {
        return items.to_vec();
    }
    let pick = |index: usize| {
        let (start, end) = (index * items.len() / most, (index + 1) * items.len() / most);
        items[start + ((index as f64 * 0.618_033_988_749_895).fract() * (end - start) as f64) as usize]
    };
    (0..most).map(pick).collect()
}
