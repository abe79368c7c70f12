use ndarray::{Array1, Array2, Axis, array};
use oncotune_models::forest::SplitFeatures;
use oncotune_models::{AdaBoost, Classifier, Forest, Train, TrainingSet};

use crate::trees::{Reference, assert_close};

#[test]
fn one_plain_tree_is_scikit_learns() {
    let reference = Reference::load();
    let params = Forest::bagging().trees(1).bootstrap(false).max_depth(4).min_leaf_weight(15.0);
    let tree = params.train(&reference.training(false)).unwrap();
    assert_close(&tree.probabilities(reference.first(60)).unwrap(), &reference.results.exact["tree"], 1e-6);
}

#[test]
fn presets_agree_with_scikit_learn_over_seeds() {
    let reference = Reference::load();
    let (x, labels) = reference.held_out();
    let truth: Array1<f64> = labels.iter().map(|&label| f64::from(label)).collect();
    // The tolerances are three to four standard errors of the reference's 40 seeds and these.
    for (name, params, seeds, tolerance) in [
        ("random forest", Forest::params(), 5, 0.004),
        ("bagging", Forest::bagging(), 40, 0.006),
        ("extra trees", Forest::extra_trees(), 5, 0.004),
        ("extra tree", Forest::extra_tree(), 200, 0.02),
    ] {
        let (mut mean, mut brier) = (Array1::zeros(labels.len()), 0.0);
        for seed in 0..seeds {
            let found = params
                .clone()
                .seed(seed)
                .train(&reference.training(false))
                .unwrap()
                .probabilities(x)
                .unwrap();
            brier += (&found - &truth).pow2().mean().unwrap() / seeds as f64;
            mean += &(found / seeds as f64);
        }
        let expected = &reference.results.forests[name];
        assert!((brier - expected.brier).abs() < tolerance, "{name}: {brier} against {}", expected.brier);
        let distance = (mean - Array1::from(expected.mean.clone())).abs().mean().unwrap();
        assert!(distance < 5.0 * tolerance, "{name}: {distance}");
    }
}

#[test]
fn trees_grow_to_purity_at_any_depth() {
    // Parity gains nothing until the last bit, and one-hot columns make a chain 500 deep.
    let parity = Array2::from_shape_fn((1024, 10), |(row, bit)| (row >> bit & 1) as f64);
    for x in [parity, Array2::eye(1000)] {
        let labels: Vec<bool> = (0..x.nrows()).map(|row| row.count_ones() % 2 == 1).collect();
        let params = Forest::params().trees(1).bootstrap(false).split_features(SplitFeatures::Count(1));
        let forest = params.train(&TrainingSet::new(x.view(), &labels).unwrap()).unwrap();
        let forest: Forest = serde_json::from_str(&serde_json::to_string(&forest).unwrap()).unwrap();
        assert!(
            forest
                .probabilities(x.view())
                .unwrap()
                .iter()
                .zip(&labels)
                .all(|(&p, &label)| p == f64::from(label))
        );
    }
}

#[test]
fn weighted_rows_are_resampled_as_copies() {
    let (x, labels, weights) =
        (array![[0.0], [0.0], [1.0], [1.0]], [true, false, true, false], [900, 100, 200, 800]);
    let weighted = TrainingSet::weighted(x.view(), &labels, Some(&[900.0, 100.0, 200.0, 800.0])).unwrap();
    let forest = Forest::params().train(&weighted).unwrap();
    assert_close(&forest.probabilities(x.view()).unwrap(), &[0.9, 0.9, 0.2, 0.2], 0.005);

    let rows: Vec<usize> = (0..4).flat_map(|row| vec![row; weights[row]]).collect();
    let (x, labels) = (x.select(Axis(0), &rows), Vec::from_iter(rows.iter().map(|&row| labels[row])));
    assert_eq!(Forest::params().train(&TrainingSet::new(x.view(), &labels).unwrap()).unwrap(), forest);
}

#[test]
fn adaboost_is_scikit_learns() {
    let reference = Reference::load();
    for (name, params) in [
        ("adaboost", AdaBoost::params()),
        ("adaboost weighted", AdaBoost::params().rounds(20).max_depth(2).learning_rate(0.5)),
    ] {
        let model = params.train(&reference.training(name.ends_with("weighted"))).unwrap();
        assert_close(
            &model.probabilities(reference.first(60)).unwrap(),
            &reference.results.exact[name],
            1e-6,
        );
    }
}

#[test]
fn adaboost_ends_at_a_perfect_or_a_useless_tree() {
    for (x, expected) in [(array![[0.0], [1.0]], [-2.0, 2.0]), (array![[1.0], [1.0]], [0.0, 0.0])] {
        let model = AdaBoost::params().train(&TrainingSet::new(x.view(), &[false, true]).unwrap()).unwrap();
        assert_eq!((model.rounds(), model.scores(x.view()).unwrap().to_vec()), (1, expected.to_vec()));
    }
}
