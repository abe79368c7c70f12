use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate};
use oncotune_models::{AdaBoost, Booster, Classifier, Forest, ShapValues, Train, TrainingSet};
use serde::{Deserialize, Serialize};

use crate::trees::{Reference, assert_close};

#[derive(Deserialize)]
struct SavedTree {
    feature: Vec<Option<usize>>,
    threshold: Vec<Option<f64>>,
    missing_left: Vec<bool>,
    value: Vec<f64>,
    cover: Vec<f64>,
}

impl SavedTree {
    /// The expected leaf and the cover of the next subtree, when only the features in `known` are.
    fn expect(&self, row: ArrayView1<'_, f64>, known: usize, seen: &mut (usize, usize)) -> (f64, f64) {
        let (split, leaf) = *seen;
        let Some(feature) = self.feature[split + leaf] else {
            seen.1 += 1;
            return (self.value[leaf], self.cover[leaf]);
        };
        seen.0 += 1;
        let (left, right) = (self.expect(row, known, seen), self.expect(row, known, seen));
        let goes_left = match row[feature] {
            value if value.is_nan() => self.missing_left[split],
            value => self.threshold[split].is_none_or(|threshold| value <= threshold),
        };
        let share =
            if known >> feature & 1 == 1 { f64::from(goes_left) } else { left.1 / (left.1 + right.1) };
        (share * left.0 + (1.0 - share) * right.0, left.1 + right.1)
    }
}

/// Shapley's formula, over every subset of the features.
fn brute_force(model: &impl Serialize, row: ArrayView1<'_, f64>) -> Array1<f64> {
    let trees: Vec<SavedTree> =
        serde_json::from_value(serde_json::to_value(model).unwrap()["trees"].take()).unwrap();
    let n = row.len();
    let worth: Vec<f64> = (0..1 << n)
        .map(|known| trees.iter().map(|tree| tree.expect(row, known, &mut (0, 0)).0).sum())
        .collect();
    let factorial = |k: usize| (1..=k).product::<usize>() as f64;
    Array1::from_shape_fn(n, |feature| {
        let term = |known: usize| {
            let size = known.count_ones() as usize;
            factorial(size) * factorial(n - size - 1) / factorial(n)
                * (worth[known | 1 << feature] - worth[known])
        };
        (0..1 << n).filter(|known| known >> feature & 1 == 0).map(term).sum()
    })
}

fn assert_sums_to_scores(shap: &ShapValues, scores: Array1<f64>) {
    assert_close(&(shap.values.sum_axis(Axis(1)) + shap.base), &scores.to_vec(), 1e-11);
}

#[test]
fn values_are_shapley_values_and_sum_to_the_score() {
    let reference = Reference::with_missing();
    let (rows, x) = (reference.training(true), reference.x.view());
    let booster = Booster::params().rounds(3).max_depth(9).train(&rows).unwrap();
    let forest = Forest::extra_trees().trees(2).train(&rows).unwrap();
    let adaboost = AdaBoost::params().max_depth(2).train(&rows).unwrap();
    let (of_booster, of_forest) = (booster.shap_values(x).unwrap(), forest.shap_values(x).unwrap());
    assert_sums_to_scores(&of_booster, booster.scores(x).unwrap());
    assert_sums_to_scores(&of_forest, forest.scores(x).unwrap());
    assert_sums_to_scores(&adaboost.shap_values(x).unwrap(), adaboost.scores(x).unwrap());
    for row in [0, 41, 290, 599] {
        assert_close(of_booster.values.row(row), &brute_force(&booster, x.row(row)).to_vec(), 1e-12);
        assert_close(of_forest.values.row(row), &(brute_force(&forest, x.row(row)) / 2.0).to_vec(), 1e-12);
    }
}

#[test]
fn values_are_xgboosts() {
    let reference = Reference::load();
    let booster = Booster::params().rounds(10).train(&reference.training(false)).unwrap();
    let ShapValues { base, values, .. } = booster.shap_values(reference.first(12)).unwrap();
    let found = concatenate![Axis(1), values, Array2::from_elem((12, 1), base)];
    assert_close(&found, &reference.results.boosters["defaults"]["shap"], 1e-5);
}

#[test]
fn paths_of_a_hundred_features_or_of_none_are_explained() {
    let labels: Vec<bool> = (0..200).map(|row| row % 2 == 0).collect();
    for x in [Array2::eye(200), Array2::zeros((200, 3))] {
        let tree = Forest::bagging()
            .trees(1)
            .bootstrap(false)
            .train(&TrainingSet::new(x.view(), &labels).unwrap())
            .unwrap();
        assert_sums_to_scores(&tree.shap_values(x.view()).unwrap(), tree.scores(x.view()).unwrap());
    }
}
