//! Random forests, bagging and extremely randomised trees.
//!
//! Each tree is grown on its own, by Gini impurity, until its leaves are pure. A row's probability is
//! the mean share of positives in the leaves that it reaches. NaN is a missing value.
//!
//! | Start from | Trees | Rows of a tree | Features of a split | Threshold | Source |
//! |---|---|---|---|---|---|
//! | [`Forest::params`] | 100 | bootstrap | square root | best | Breiman (2001) |
//! | [`Forest::bagging`] | 10 | bootstrap | all | best | Breiman (1996) |
//! | [`Forest::extra_trees`] | 100 | all | square root | random | Geurts, Ernst and Wehenkel (2006) |
//! | [`Forest::extra_tree`] | 1 | all | square root | random | the same |
//!
//! ```
//! use ndarray::{Array2, array};
//! use oncotune_models::{Classifier, Forest, Train, TrainingSet};
//!
//! let x = Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
//! let labels: Vec<bool> = (0..100).map(|row| (30..60).contains(&row)).collect();
//!
//! let forest = Forest::params().trees(20).seed(1).train(&TrainingSet::new(x.view(), &labels)?)?;
//! assert_eq!(forest.probabilities(array![[10.0], [45.0]].view())?, array![0.0, 1.0]);
//! # Ok::<(), oncotune_models::Error>(())
//! ```
//!
//! A tree costs distinct rows × features of a split × depth, and trees grow in parallel. The defaults
//! are scikit-learn's, with two departures. Thresholds lie between at most 255 bins of a column. And
//! the bootstrap draws each case a Poisson(1) number of times, so that a row of weight 400 is
//! resampled as 400 rows would be.

mod bootstrap;
mod params;

use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

pub use self::params::{ForestParams, ForestValidParams, SplitFeatures};
use crate::trees::{Ensemble, Importance, ShapValues, Tree};
use crate::{Classifier, Error, Result};

/// A fitted forest. Its scores are probabilities. Start from [`Forest::params`] or another preset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Ensemble")]
pub struct Forest(Ensemble);

impl TryFrom<Ensemble> for Forest {
    type Error = Error;

    fn try_from(ensemble: Ensemble) -> Result<Self> {
        let are_shares =
            ensemble.trees().iter().flat_map(Tree::leaf_values).all(|share| (0.0..=1.0).contains(&share));
        if ensemble.base_score() != 0.0 || !are_shares {
            return Err(Error::Corrupt("a forest's base score must be 0, and its leaves from 0 to 1".into()));
        }
        Ok(Self(ensemble))
    }
}

impl Forest {
    /// The number of trees.
    pub fn trees(&self) -> usize {
        self.0.trees().len()
    }

    /// The importance of each feature; 0 for one that no tree uses.
    pub fn importance(&self, kind: Importance) -> Array1<f64> {
        self.0.importance(kind)
    }

    /// What each feature adds to each row's probability, by exact path-dependent TreeSHAP.
    ///
    /// A row costs nodes × the features on a path, so pure trees of many rows are slow to explain.
    pub fn shap_values(&self, x: ArrayView2<'_, f64>) -> Result<ShapValues> {
        let (ShapValues { base, values }, trees) = (self.0.shap_values(x)?, self.trees() as f64);
        Ok(ShapValues { base: base / trees, values: values / trees })
    }
}

impl Classifier for Forest {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        Ok(self.0.scores(x)? / self.trees() as f64)
    }

    fn probability_of(&self, score: f64) -> Option<f64> {
        Some(score.clamp(0.0, 1.0))
    }
}
