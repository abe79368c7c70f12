//! AdaBoost: a weighted vote of small trees, each fitted to the rows that the others get wrong.
//!
//! This is the discrete algorithm of Freund and Schapire (1997), with the defaults of scikit-learn's
//! SAMME: 50 stumps, chosen by Gini impurity. Scores and probabilities are scikit-learn's too: a score
//! is twice the weighted mean of the votes, so probabilities stay between 0.12 and 0.88. Calibrate them
//! before reading them as risks. NaN is a missing value.
//!
//! A round costs distinct rows × columns × depth. Thresholds lie between at most 255 bins of a column.
//!
//! ```
//! use ndarray::{Array2, array};
//! use oncotune_models::{AdaBoost, Classifier, Train, TrainingSet};
//!
//! let x = Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
//! let labels: Vec<bool> = (0..100).map(|row| (30..60).contains(&row)).collect();
//!
//! let model = AdaBoost::params().train(&TrainingSet::new(x.view(), &labels)?)?;
//! assert_eq!(model.classes(array![[10.0], [45.0], [90.0]].view())?, array![false, true, false]);
//! # Ok::<(), oncotune_models::Error>(())
//! ```

use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::params::{model_params, require};
use crate::trees::{
    BinnedRows, Ensemble, Grower, Importance, MAX_BINS, Router, RowBuffer, Rules, gini_gradient,
    require_learning_rate, require_tree_count,
};
use crate::{Classifier, Result, ShapValues, TrainingSet};

/// A fitted AdaBoost model. Start from [`AdaBoost::params`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AdaBoost(Ensemble);

impl AdaBoost {
    /// The number of trees. Training ends early at a tree that is perfect, or no better than chance.
    pub fn rounds(&self) -> usize {
        self.0.trees().len()
    }

    /// The importance of each feature; 0 for one that no tree uses.
    pub fn importance(&self, kind: Importance) -> Array1<f64> {
        self.0.importance(kind)
    }

    /// What each feature adds to each row's score, by exact path-dependent TreeSHAP.
    pub fn shap_values(&self, x: ArrayView2<'_, f64>) -> Result<ShapValues> {
        self.0.shap_values(x)
    }
}

impl Classifier for AdaBoost {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        self.0.scores(x)
    }
}

model_params! {
    /// The parameters of [`AdaBoost`].
    AdaBoostParams(AdaBoostValidParams) => AdaBoost
}

/// [`AdaBoostParams`] that have passed their checks.
#[derive(Clone, Debug, PartialEq)]
pub struct AdaBoostValidParams {
    rounds: usize,
    learning_rate: f64,
    max_depth: usize,
}

impl Default for AdaBoostValidParams {
    fn default() -> Self {
        Self { rounds: 50, learning_rate: 1.0, max_depth: 1 }
    }
}

impl AdaBoostParams {
    /// The most trees. Default 50.
    pub fn rounds(mut self, rounds: usize) -> Self {
        self.0.rounds = rounds;
        self
    }

    /// Multiplies each tree's vote. Default 1.
    pub fn learning_rate(mut self, rate: f64) -> Self {
        self.0.learning_rate = rate;
        self
    }

    /// The most splits from root to leaf. Default 1.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.0.max_depth = depth;
        self
    }
}

impl AdaBoostValidParams {
    fn check(&self) -> Result<()> {
        require_tree_count("rounds", self.rounds)?;
        require_learning_rate(self.learning_rate)?;
        require(self.max_depth > 0, "max_depth", self.max_depth, "at least 1")
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<AdaBoost> {
        let data = &BinnedRows::new(rows, MAX_BINS)?;
        let rules = Rules::gini(self.max_depth, 0.0);
        let mut weights: Vec<f64> = data.signed_weights.iter().map(|&weight| weight.into()).collect();
        let (mut trees, mut total_say, mut rows) = (Vec::new(), 0.0, RowBuffer::default());
        for _ in 0..self.rounds {
            let gradients: Vec<_> = weights.iter().map(|&weight| gini_gradient(weight as f32)).collect();
            let grower = Grower {
                data,
                gradients: &gradients,
                features: &data.varying,
                rules,
                histograms: None,
                draw: None,
            };
            let mut tree = grower.grow(&mut rows);
            tree.map_leaves(|share| if share > 0.5 { 1.0 } else { -1.0 });
            let mut votes = vec![0.0; weights.len()];
            Router::of_tree(&tree, &data.cuts).add_scores(&data.codes, 0, &mut votes);

            let (mut wrong, mut right) = (0.0, 0.0);
            for (weight, vote) in weights.iter().zip(&votes) {
                wrong += (-weight * vote).max(0.0);
                right += (weight * vote).max(0.0);
            }
            let is_last = wrong == 0.0 || right <= wrong * (1.0 + 1e-12);
            let say = match is_last {
                true => f64::from(wrong == 0.0),
                false => self.learning_rate * (right.ln() - wrong.ln()),
            };
            tree.map_leaves(|vote| vote * say);
            total_say += say;
            if say > 0.0 || trees.is_empty() {
                trees.push(tree);
            }
            if is_last {
                break;
            }
            // Wrong rows gain on right ones by e^say, and the weights again sum to 1.
            let fade = (-say).exp();
            let total = wrong + right * fade;
            for (weight, vote) in weights.iter_mut().zip(&votes) {
                *weight = *weight * if *weight * vote < 0.0 { 1.0 } else { fade } / total;
            }
        }
        for tree in &mut trees {
            tree.map_leaves(|vote| 2.0 * vote / total_say.max(f64::MIN_POSITIVE));
        }
        Ensemble::new(data.features(), 0.0, trees).map(AdaBoost)
    }
}
