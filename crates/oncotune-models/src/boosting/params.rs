//! The parameters of boosting.

use super::Booster;
use super::trainer::Trainer;
use crate::params::{model_params, require};
use crate::trees::{BinnedRows, MAX_BINS, require_learning_rate, require_max_bins, require_tree_count};
use crate::{Result, TrainingSet};

model_params! {
    /// The parameters of a [`Booster`]. Those left unset have XGBoost's defaults.
    BoosterParams(BoosterValidParams) => Booster
}

/// [`BoosterParams`] that have passed their checks.
#[derive(Clone, Debug, PartialEq)]
pub struct BoosterValidParams {
    pub(super) rounds: usize,
    pub(super) learning_rate: f64,
    pub(super) max_depth: usize,
    pub(super) min_split_gain: f64,
    pub(super) column_sample: f64,
    pub(super) min_child_weight: f64,
    pub(super) row_sample: f64,
    pub(super) l1: f64,
    pub(super) l2: f64,
    pub(super) max_bins: usize,
    pub(super) base_probability: Option<f64>,
    pub(super) seed: u64,
}

impl Default for BoosterValidParams {
    fn default() -> Self {
        Self {
            rounds: 100,
            learning_rate: 0.3,
            max_depth: 6,
            min_split_gain: 0.0,
            column_sample: 1.0,
            min_child_weight: 1.0,
            row_sample: 1.0,
            l1: 0.0,
            l2: 1.0,
            max_bins: MAX_BINS,
            base_probability: None,
            seed: 0,
        }
    }
}

impl BoosterValidParams {
    fn check(&self) -> Result<()> {
        require_tree_count("rounds", self.rounds)?;
        require_learning_rate(self.learning_rate)?;
        require(self.max_depth > 0, "max_depth", self.max_depth, "at least 1")?;
        for (name, share) in [("column_sample", self.column_sample), ("row_sample", self.row_sample)] {
            require(share > 0.0 && share <= 1.0, name, share, "above 0 and at most 1")?;
        }
        for (name, amount) in [
            ("min_split_gain", self.min_split_gain),
            ("min_child_weight", self.min_child_weight),
            ("l1", self.l1),
            ("l2", self.l2),
        ] {
            require(amount.is_finite() && amount >= 0.0, name, amount, "finite and not negative")?;
        }
        if let Some(p) = self.base_probability {
            require(p > 0.0 && p < 1.0, "base_probability", p, "above 0 and below 1")?;
        }
        require_max_bins(self.max_bins)
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Booster> {
        let rows = BinnedRows::new(rows, self.max_bins)?.bundled();
        let mut trainer = Trainer::new(self, &rows, None);
        // The scope moves the loop into the pool. From outside, each sharing of work would cost a wake-up.
        let trees = rayon::scope(|_| (0..self.rounds).map(|_| trainer.next_tree()).collect());
        trainer.finish(trees)
    }
}

impl BoosterParams {
    /// The number of trees (`nrounds`, `n_estimators`). Default 100.
    pub fn rounds(mut self, rounds: usize) -> Self {
        self.0.rounds = rounds;
        self
    }

    /// The share of each tree's step that is taken (`eta`). Default 0.3.
    pub fn learning_rate(mut self, rate: f64) -> Self {
        self.0.learning_rate = rate;
        self
    }

    /// The most splits from root to leaf; `usize::MAX` for no limit. Default 6.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.0.max_depth = depth;
        self
    }

    /// The least gain for which a node splits (`gamma`). Default 0.
    pub fn min_split_gain(mut self, gain: f64) -> Self {
        self.0.min_split_gain = gain;
        self
    }

    /// The share of the features that each tree may use (`colsample_bytree`). Default 1.
    pub fn column_sample(mut self, share: f64) -> Self {
        self.0.column_sample = share;
        self
    }

    /// The least sum of hessians in a leaf; a row of weight 1 has at most 0.25. Default 1.
    pub fn min_child_weight(mut self, weight: f64) -> Self {
        self.0.min_child_weight = weight;
        self
    }

    /// The chance that a tree sees any one row (`subsample`). Default 1.
    ///
    /// A row that is repeated, or has weight to that effect, is not kept or dropped whole: it keeps a
    /// random share of its weight, with the mean and variance that sampling its copies would give.
    pub fn row_sample(mut self, share: f64) -> Self {
        self.0.row_sample = share;
        self
    }

    /// The L1 penalty on leaves (`alpha`). Default 0.
    pub fn l1(mut self, penalty: f64) -> Self {
        self.0.l1 = penalty;
        self
    }

    /// The L2 penalty on leaves (`lambda`). Default 1.
    pub fn l2(mut self, penalty: f64) -> Self {
        self.0.l2 = penalty;
        self
    }

    /// The most bins of a feature, from 2 to 256; the 256th holds only missing values. Default 256.
    pub fn max_bins(mut self, bins: usize) -> Self {
        self.0.max_bins = bins;
        self
    }

    /// The probability before the first tree (`base_score`). Default: the weighted share of positives.
    pub fn base_probability(mut self, probability: f64) -> Self {
        self.0.base_probability = Some(probability);
        self
    }

    /// Seeds the sampling of rows and columns. Default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }
}
