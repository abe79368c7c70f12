//! The small baselines against scikit-learn, by way of `tests/references/baselines.py`.

use std::collections::BTreeMap;

use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2, array};
use oncotune_models::{
    BernoulliBayes, Cart, Classifier, Discriminant, Neighbours, Perceptron, Train, TrainingSet,
};
use proptest::prelude::*;
use serde::Deserialize;
use serde_json::{from_value, json};

#[derive(Deserialize)]
struct Reference {
    x: Vec<[f64; 4]>,
    labels: Vec<bool>,
    weights: Vec<f64>,
    held_out: Vec<[f64; 4]>,
    probabilities: BTreeMap<String, [Vec<f64>; 2]>,
    perceptron_losses: Vec<f64>,
    perceptron_mean: Vec<f64>,
}

fn reference() -> (Reference, Array2<f64>, Array2<f64>) {
    let reference: Reference = serde_json::from_str(include_str!("baselines.json")).unwrap();
    let (x, held_out) = (reference.x.clone().into(), reference.held_out.clone().into());
    (reference, x, held_out)
}

fn matches_scikit_learn(name: &str, params: impl Train) {
    let (reference, x, held_out) = reference();
    for (weights, expected) in
        [None, Some(&reference.weights[..])].into_iter().zip(&reference.probabilities[name])
    {
        let model =
            params.train(&TrainingSet::weighted(x.view(), &reference.labels, weights).unwrap()).unwrap();
        assert_abs_diff_eq!(
            model.probabilities(held_out.view()).unwrap().to_vec()[..],
            expected[..],
            epsilon = 1e-7
        );
    }
}

#[test]
fn probabilities_match_scikit_learn_with_and_without_weights() {
    matches_scikit_learn("lda", Discriminant::linear());
    matches_scikit_learn("qda", Discriminant::quadratic());
    matches_scikit_learn("gaussian", Discriminant::naive_bayes());
    matches_scikit_learn("bernoulli", BernoulliBayes::params());
    matches_scikit_learn("neighbours", Neighbours::params());
    matches_scikit_learn("cart", Cart::params().max_depth(3));
}

#[test]
fn perceptrons_match_scikit_learns_on_average() {
    let (reference, x, held_out) = reference();
    let rows = TrainingSet::new(x.view(), &reference.labels).unwrap();
    let (mut loss, mut mean) = (0.0, Array1::<f64>::zeros(held_out.nrows()));
    for seed in 0..10 {
        let model = Perceptron::params().seed(seed).train(&rows).unwrap();
        let p = model.probabilities(x.view()).unwrap();
        let losses =
            p.iter().zip(&reference.labels).map(|(p, &label)| -if label { *p } else { 1.0 - p }.ln());
        loss += losses.sum::<f64>() / p.len() as f64;
        mean += &(model.probabilities(held_out.view()).unwrap() / 10.0);
    }
    approx::assert_relative_eq!(loss, reference.perceptron_losses.iter().sum(), max_relative = 0.02);
    assert_abs_diff_eq!(mean.to_vec()[..], reference.perceptron_mean[..], epsilon = 0.03);
}

#[test]
fn cart_separates_rare_frequencies_and_shares_a_tied_leaf() {
    let x = array![[1e-6], [2e-6], [3e-6], [3e-6]];
    let rows =
        TrainingSet::weighted(x.view(), &[true, false, true, false], Some(&[1e-12, 0.1, 0.3, 0.3])).unwrap();
    for _ in 0..50 {
        let model = Cart::params().train(&rows).unwrap();
        assert_eq!(model.probabilities(x.view()).unwrap(), array![1.0, 0.0, 0.5, 0.5]);
    }
}

#[test]
fn edited_files_are_refused() {
    let column = json!({"mean": 0, "factor": 1});
    let looping = json!({"columns": 1, "nodes": [{"column": 0, "threshold": 0, "left": 0}, 0.5, 0.5]});
    assert!(from_value::<Cart>(looping).is_err());
    let short = json!({"k": 1, "columns": 2, "values": [1], "labels": [true], "weights": [1]});
    assert!(from_value::<Neighbours>(short).is_err());
    let wide = json!({"columns": [column], "intercept": 0, "linear": [1], "quadratic": [[1], []]});
    assert!(from_value::<Discriminant>(wide).is_err());
    let stunted = json!({"columns": [column], "units": [[1, 2]], "intercept": 0, "converged": true});
    assert!(from_value::<Perceptron>(stunted).is_err());
    assert!(from_value::<BernoulliBayes>(json!({"threshold": 0, "intercept": 0, "weights": []})).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    /// A coarse grid makes many ties.
    #[test]
    fn neighbours_equal_a_full_scan(
        points in prop::collection::vec((prop::array::uniform3(0..9u8), any::<bool>()), 20..400),
        query in prop::array::uniform3(0..9u8),
        k in 1..20usize,
    ) {
        let x = Array2::from(points.iter().map(|point| point.0.map(f64::from)).collect::<Vec<_>>());
        let labels: Vec<bool> = points.iter().map(|point| point.1).collect();
        let model = Neighbours::params().k(k).train(&TrainingSet::new(x.view(), &labels).unwrap()).unwrap();

        let distance = |point: [u8; 3]| (0..3).map(|i| point[i].abs_diff(query[i]).pow(2)).sum::<u8>();
        let mut sorted: Vec<_> = points.iter().map(|&(point, label)| (distance(point), f64::from(label))).collect();
        sorted.sort_by_key(|entry| entry.0);
        let vote = |at| {
            let tied: Vec<f64> = sorted.iter().filter(|entry| entry.0 == at).map(|entry| entry.1).collect();
            tied.iter().sum::<f64>() / tied.len() as f64
        };
        let expected = sorted[..k].iter().map(|entry| vote(entry.0)).sum::<f64>() / k as f64;
        let found = model.scores(Array2::from(vec![query.map(f64::from)]).view()).unwrap()[0];
        prop_assert!((found - expected).abs() < 1e-12);
    }
}
