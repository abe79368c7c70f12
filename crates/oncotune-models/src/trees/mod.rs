//! The tree engine behind boosting, forests and AdaBoost.
//!
//! A model gives each row a gradient and a hessian; the engine grows the tree whose leaves best
//! take a Newton step on them. With the label as gradient and the weight as hessian, that is the
//! tree of least Gini impurity, so one engine serves all.
//!
//! | Stage | Module |
//! |---|---|
//! | Values become one-byte bins | `cuts`, `codes`, `binned` |
//! | Large nodes: integer histograms, eight features at a time | `bundles`, `layout`, `histogram`, `scan` |
//! | Small nodes, and features drawn per node: one column at a time | `column_search` |
//! | Nodes become a tree | `rules`, `partition`, `grow`, `tree` |
//! | Trees score and explain rows | `router`, `sweep`, `walk`, `ensemble`, `shap` |

mod binned;
mod bundles;
mod codes;
mod column_search;
mod cuts;
mod ensemble;
mod grow;
mod histogram;
mod layout;
mod partition;
mod router;
mod rules;
mod scan;
mod shap;
mod sweep;
mod tree;
mod walk;

pub(crate) use binned::{BinnedRows, MAX_BINS, require_max_bins};
pub(crate) use codes::{Codes, TILE};
pub(crate) use column_search::Draw;
pub(crate) use ensemble::Ensemble;
pub use ensemble::Importance;
pub(crate) use grow::Grower;
pub(crate) use histogram::{Histograms, Spares};
pub(crate) use layout::Layout;
pub(crate) use partition::RowBuffer;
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

    use super::*;
    use crate::{Booster, Classifier, Forest, Train, TrainingSet};
    use oncotune_simd::assert_same_everywhere;

    #[test]
    fn bundles_change_no_tree() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        let mut x = Array2::zeros((4000, 40));
        for mut row in x.rows_mut() {
            let level = rng.gen_range(0..25);
            row[level] = 1.0;
            row[25] = if level == 3 { f64::NAN } else { (level % 4) as f64 };
            row.slice_mut(s![26..39]).mapv_inplace(|_| f64::from(rng.gen_range(0..3)));
            row[39] = rng.r#gen();
        }
        let labels: Vec<bool> =
            x.rows().into_iter().map(|row| row[3] + row[30] * row[39] > rng.r#gen()).collect();
        let plain = BinnedRows::new(&TrainingSet::new(x.view(), &labels).unwrap(), MAX_BINS).unwrap();
        let gradients: Vec<_> = plain.signed_weights.iter().map(|&weight| gini_gradient(weight)).collect();
        let grow = |data: &BinnedRows| {
            [1, 2, 13].map(|step| {
                let (features, rules) = (&Vec::from_iter((0..40).step_by(step)), Rules::gini(8, 0.0));
                let (mut layout, spares) = (Layout::default(), Spares::default());
                layout.arrange(data, features);
                let histograms = Some(Histograms::new(&layout, &spares, &gradients, 4000.0, &rules));
                Grower { data, gradients: &gradients, features, rules, histograms, draw: None }
                    .grow(&mut RowBuffer::default())
            })
        };
        let (expected, bundled) = (grow(&plain), plain.bundled());
        assert!(bundled.bundles.len() > 2 && bundled.bundles[0].members.len() >= 26);
        assert_eq!(grow(&bundled), expected);
    }

    #[test]
    fn sweeping_and_walking_agree_on_trees_of_any_size() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        let x = Array2::from_shape_fn((6000, 20), |_| if rng.gen_bool(0.1) { f64::NAN } else { rng.r#gen() });
        let labels: Vec<bool> = (0..6000).map(|_| rng.r#gen()).collect();
        for (rows, depth) in [(6000, 1), (6000, 7), (6000, 11), (1500, usize::MAX), (6000, usize::MAX)] {
            let set = TrainingSet::new(x.slice(s![..rows, ..]), &labels[..rows]).unwrap();
            let forest = Forest::extra_trees().trees(2).max_depth(depth).train(&set).unwrap();
            let alone = (0..700).map(|row| forest.scores(x.slice(s![row..=row, ..])).unwrap()[0]);
            assert_eq!(forest.scores(x.slice(s![..700, ..])).unwrap().to_vec(), Vec::from_iter(alone));
        }
    }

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
