//! The tree engine behind boosting, forests and AdaBoost.
//!
//! A model gives each row a gradient and a hessian; the engine grows the tree whose leaves best
//! take a Newton step on them. With the label as gradient and the weight as hessian, that is the
//! tree of least Gini impurity, so one engine serves all.
//!
//! | Stage | Module |
//! |---|---|
//! | Values become one-byte bins | `cuts`, `codes`, `binned` |
//! | Large nodes: integer histograms, eight features at a time | `histogram`, `scan` |
//! | Small nodes, and features drawn per node: one column at a time | `column_search` |
//! | Nodes become a tree | `rules`, `grow`, `tree` |
//! | Trees score and explain rows | `router`, `ensemble`, `shap` |

mod binned;
mod codes;
mod column_search;
mod cuts;
mod ensemble;
mod grow;
mod histogram;
mod router;
mod rules;
mod scan;
mod shap;
mod tree;

pub(crate) use binned::{BinnedRows, MAX_BINS, require_max_bins};
pub(crate) use codes::{Codes, TILE};
pub(crate) use column_search::Draw;
pub(crate) use ensemble::Ensemble;
pub use ensemble::Importance;
pub(crate) use grow::{Grower, Rows};
pub(crate) use histogram::{Blocks, Histograms};
pub(crate) use router::Router;
pub(crate) use rules::{Gradient, Rules, gini_gradient};
pub use shap::ShapValues;
pub(crate) use tree::Tree;

/// The most trees in a model.
const MAX_TREES: usize = 1_000_000;

pub(crate) fn require_tree_count(name: &'static str, count: usize) -> crate::Result<()> {
    crate::params::require((1..=MAX_TREES).contains(&count), name, count, "from 1 to 1,000,000")
}

pub(crate) fn require_learning_rate(rate: f64) -> crate::Result<()> {
    crate::params::require(rate > 0.0 && rate <= 10.0, "learning_rate", rate, "above 0 and at most 10")
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, s};
    use rand::prelude::*;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use crate::simd::tests::assert_same_everywhere;
    use crate::{Booster, Classifier, Forest, Train, TrainingSet};

    #[test]
    fn models_have_the_same_bits_on_every_simd_level_and_thread_count() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let x =
            Array2::from_shape_fn((20_000, 11), |_| if rng.gen_bool(0.1) { f64::NAN } else { rng.r#gen() });
        let labels: Vec<bool> =
            x.rows().into_iter().map(|row| row[0] * row[9] > rng.gen_range(0.0..0.5)).collect();
        let rows = TrainingSet::new(x.view(), &labels).unwrap();
        assert_same_everywhere(|| {
            let params = Booster::params().rounds(3);
            let deep = params.clone().max_depth(14).min_child_weight(0.1).train(&rows).unwrap();
            let sampled = params.l1(0.5).row_sample(0.8).column_sample(0.9).train(&rows).unwrap();
            let forest = Forest::params().trees(3).train(&rows).unwrap();
            let x = x.slice(s![..3000, ..]);
            let scores = [deep.scores(x), sampled.scores(x), forest.scores(x)].map(Result::unwrap);
            (sampled.shap_values(x).unwrap(), deep, sampled, forest, scores)
        });
    }
}
