//! The parameters of forests, and their training.

use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{Forest, bootstrap};
use crate::params::{model_params, require};
use crate::trees::{
    BinnedRows, Draw, Ensemble, Grower, MAX_BINS, RowBuffer, Rules, Tree, gini_gradient, require_tree_count,
};
use crate::{Result, TrainingSet};

model_params! {
    /// The parameters of a [`Forest`]; by default, those of a random forest.
    ForestParams(ForestValidParams) => Forest
}

/// How many features, drawn anew for each split, compete for it (`mtry`, `max_features`).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SplitFeatures {
    /// The square root of their number, rounded down.
    SquareRoot,
    /// This share of them, rounded down, but at least one.
    Share(f64),
    /// This many, or all if there are fewer.
    Count(usize),
}

/// [`ForestParams`] that have passed their checks.
#[derive(Clone, Debug, PartialEq)]
pub struct ForestValidParams {
    trees: usize,
    max_depth: usize,
    min_leaf_weight: f64,
    split_features: SplitFeatures,
    bootstrap: bool,
    random_thresholds: bool,
    seed: u64,
}

impl Default for ForestValidParams {
    fn default() -> Self {
        Self {
            trees: 100,
            max_depth: usize::MAX,
            min_leaf_weight: 0.0,
            split_features: SplitFeatures::SquareRoot,
            bootstrap: true,
            random_thresholds: false,
            seed: 0,
        }
    }
}

impl ForestValidParams {
    fn check(&self) -> Result<()> {
        require_tree_count("trees", self.trees)?;
        require(self.max_depth > 0, "max_depth", self.max_depth, "at least 1")?;
        let weight = self.min_leaf_weight;
        require(weight.is_finite() && weight >= 0.0, "min_leaf_weight", weight, "finite and not negative")?;
        match self.split_features {
            SplitFeatures::SquareRoot => Ok(()),
            SplitFeatures::Share(share) => {
                require(share > 0.0 && share <= 1.0, "split_features", share, "a share above 0 and at most 1")
            }
            SplitFeatures::Count(count) => require(count > 0, "split_features", count, "at least 1"),
        }
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Forest> {
        let data = BinnedRows::new(rows, MAX_BINS)?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let seeds: Vec<u64> = (0..self.trees).map(|_| rng.r#gen()).collect();
        let seeds = seeds.into_par_iter().with_min_len(1 + 1_000 / data.codes.rows());
        let trees = seeds.map_init(RowBuffer::default, |rows, seed| self.grow(&data, rows, seed)).collect();
        Ensemble::new(data.features(), 0.0, trees).map(Forest)
    }

    fn grow(&self, data: &BinnedRows, rows: &mut RowBuffer, seed: u64) -> Tree {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let gradients = loop {
            let mut factor = |copies| if self.bootstrap { bootstrap::factor(copies, &mut rng) } else { 1.0 };
            let weights = data.signed_weights.iter().zip(&data.copies);
            let gradients: Vec<_> =
                weights.map(|(weight, &copies)| gini_gradient(weight * factor(copies))).collect();
            if gradients.iter().any(|[weight, _]| *weight > 0.0) {
                break gradients;
            }
        };
        let features = match self.split_features {
            SplitFeatures::SquareRoot => data.features().isqrt(),
            SplitFeatures::Share(share) => ((share * data.features() as f64) as usize).max(1),
            SplitFeatures::Count(count) => count,
        };
        let draw = Some(Draw { features, random_thresholds: self.random_thresholds, seed: rng.r#gen() });
        let rules = Rules::gini(self.max_depth, self.min_leaf_weight / data.weight_unit);
        Grower { data, gradients: &gradients, features: &data.varying, rules, histograms: None, draw }
            .grow(rows)
    }
}

impl Forest {
    /// The parameters of bagged trees: ten, each on a bootstrap, with every feature at every split.
    pub fn bagging() -> ForestParams {
        Self::params().trees(10).split_features(SplitFeatures::Share(1.0))
    }

    /// The parameters of extremely randomised trees: a hundred, on all rows, with random thresholds.
    pub fn extra_trees() -> ForestParams {
        Self::params().bootstrap(false).random_thresholds(true)
    }

    /// The parameters of a single extremely randomised tree.
    pub fn extra_tree() -> ForestParams {
        Self::extra_trees().trees(1)
    }
}

impl ForestParams {
    /// The number of trees. Default 100.
    pub fn trees(mut self, trees: usize) -> Self {
        self.0.trees = trees;
        self
    }

    /// The most splits from root to leaf. Default: no limit.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.0.max_depth = depth;
        self
    }

    /// The least weight in a leaf, which is its number of rows if they have no weights. Default 0.
    pub fn min_leaf_weight(mut self, weight: f64) -> Self {
        self.0.min_leaf_weight = weight;
        self
    }

    /// How many features compete for each split. Default: the square root of their number.
    pub fn split_features(mut self, features: SplitFeatures) -> Self {
        self.0.split_features = features;
        self
    }

    /// Whether each tree sees a resample of the rows. Default `true`.
    pub fn bootstrap(mut self, bootstrap: bool) -> Self {
        self.0.bootstrap = bootstrap;
        self
    }

    /// Whether each feature offers one random threshold, and not its best. Default `false`.
    pub fn random_thresholds(mut self, random: bool) -> Self {
        self.0.random_thresholds = random;
        self
    }

    /// Seeds every random choice. Default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }
}
