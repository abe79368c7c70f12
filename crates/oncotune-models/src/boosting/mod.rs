//! Gradient-boosted trees for the logistic loss.
//!
//! Each round fits a tree to the gradient and hessian of the loss so far, by the regularised objective
//! of XGBoost (Chen and Guestrin, 2016), and parameters mean what they mean there. NaN is a missing
//! value, and each split learns which way it goes. Features need no scaling.
//!
//! ```
//! use ndarray::Array2;
//! use oncotune_models::{Booster, Classifier, Importance, Train, TrainingSet};
//!
//! let x = Array2::from_shape_fn((100, 2), |(row, column)| [row % 7, row][column] as f64);
//! let labels: Vec<bool> = (0..100).map(|row| row >= 60).collect();
//! let rows = TrainingSet::new(x.view(), &labels)?;
//!
//! let booster = Booster::params().rounds(50).max_depth(3).learning_rate(0.1).train(&rows)?;
//! assert!(booster.probabilities(x.view())?[99] > 0.9);
//! assert_eq!(booster.importance(Importance::Weight)[0], 0.0);
//! # Ok::<(), oncotune_models::Error>(())
//! ```
//!
//! # Cost
//!
//! Identical rows are merged, and each column is cut once into at most 255 bins. A round then takes
//! time in proportion to distinct rows × columns × depth. To try many parameters on the same rows,
//! bin them once with [`BinnedFold`].
//!
//! # Departures from XGBoost
//!
//! - Values are `f64`, so neighbouring genomic positions stay apart, and thresholds lie midway between them.
//! - Bins hold like numbers of distinct rows, whatever their weights.
//! - Under [`BoosterParams::column_sample`], features take turns in random order, so each is used as often.
//! - A weight of 3 is three copies of a row, also to [`BoosterParams::row_sample`].
//! - Gradients are summed as integers, so the same seed gives the same bits on any number of threads and
//!   any instruction set. Where rounding would show, as under very unequal weights, sums are `f64`.

mod fold;
mod gradients;
mod params;
mod stopping;
mod trainer;

use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

pub use self::fold::BinnedFold;
pub use self::params::{BoosterParams, BoosterValidParams};
pub use self::stopping::EarlyStopped;
use crate::trees::{Ensemble, Importance, ShapValues};
use crate::{Classifier, Result};

/// A fitted gradient-boosted model. Its scores are log-odds. Start from [`Booster::params`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Booster(Ensemble);

impl Booster {
    /// The number of trees.
    pub fn rounds(&self) -> usize {
        self.0.trees().len()
    }

    /// The importance of each feature; 0 for one that no tree uses.
    pub fn importance(&self, kind: Importance) -> Array1<f64> {
        self.0.importance(kind)
    }

    /// What each feature adds to each row's log-odds, by exact path-dependent TreeSHAP.
    ///
    /// The values are those of XGBoost's `pred_contribs`. A row costs nodes × depth.
    ///
    /// ```
    /// # use oncotune_models::{Booster, Classifier, Train, TrainingSet};
    /// # let x = ndarray::Array2::from_shape_fn((100, 2), |(row, column)| [row % 7, row][column] as f64);
    /// # let labels: Vec<bool> = (0..100).map(|row| row >= 60).collect();
    /// let booster = Booster::params().train(&TrainingSet::new(x.view(), &labels)?)?;
    /// let shap = booster.shap_values(x.view())?;
    /// assert!((shap.base + shap.values.row(0).sum() - booster.scores(x.view())?[0]).abs() < 1e-9);
    /// # Ok::<(), oncotune_models::Error>(())
    /// ```
    pub fn shap_values(&self, x: ArrayView2<'_, f64>) -> Result<ShapValues> {
        self.0.shap_values(x)
    }
}

impl Classifier for Booster {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        self.0.scores(x)
    }
}
