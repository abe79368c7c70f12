use ndarray::{Array1, Array2, Axis, ShapeBuilder, array, s};
use oncotune_models::boosting::BinnedFold;
use oncotune_models::{Booster, BoosterParams, Classifier, Importance, Train, TrainingSet};
use serde_json::json;

use crate::trees::{Reference, assert_close};

fn stump() -> BoosterParams {
    Booster::params().rounds(1).max_depth(1).learning_rate(1.0).base_probability(0.5).min_child_weight(0.0)
}

fn column(values: &[f64]) -> Array2<f64> {
    Array1::from(values.to_vec()).insert_axis(Axis(1))
}

fn fit(params: &BoosterParams, x: &Array2<f64>, labels: &[bool], weights: Option<&[f64]>) -> Booster {
    params.train(&TrainingSet::weighted(x.view(), labels, weights).unwrap()).unwrap()
}

fn reloaded(booster: &Booster) -> Booster {
    serde_json::from_str(&serde_json::to_string(booster).unwrap()).unwrap()
}

#[test]
fn agrees_with_xgboost() {
    let base = || Booster::params().rounds(10);
    for (name, params) in [
        ("defaults", base()),
        ("penalties", base().l1(0.7).l2(3.0).min_split_gain(0.5).min_child_weight(2.1).max_depth(4)),
        ("missing", base().max_depth(4).learning_rate(0.2)),
        ("weighted", base().max_depth(3).learning_rate(0.5).base_probability(0.2)),
    ] {
        let reference = if name == "missing" { Reference::with_missing() } else { Reference::load() };
        let expected = &reference.results.boosters[name];
        let booster = params.train(&reference.training(name == "weighted")).unwrap();
        assert_close(&booster.scores(reference.first(60)).unwrap(), &expected["scores"], 1e-5);
        for (kind, key) in
            [(Importance::Weight, "weight"), (Importance::Gain, "gain"), (Importance::Cover, "cover")]
        {
            assert_close(&booster.importance(kind), &expected[key], 1e-4);
        }
        assert_eq!(reloaded(&booster), booster);
    }
}

#[test]
fn p14_neighbouring_positions_stay_distinct() {
    let x = column(&[[140_753_336.0; 20], [140_753_337.0; 20]].concat());
    let booster = fit(&stump(), &x, &[[true; 20], [false; 20]].concat(), None);
    for booster in [reloaded(&booster), booster] {
        assert_close(&booster.probabilities(x.slice(s![19..21, ..])).unwrap(), &[0.841131, 0.158869], 1e-6);
    }
}

#[test]
fn p15_threads_and_row_order_change_nothing() {
    let (a, b) = (|i: usize| 37 * i % 101, |i: usize| 53 * i % 97);
    let x = Array2::from_shape_fn((5000, 2), |(i, column)| [a(i) as f64, b(i) as f64 / 7.0][column]);
    let mut labels: Vec<bool> = (0..5000).map(|i| a(i) + b(i) + i % 11 > 105).collect();
    let params = Booster::params().rounds(30).max_depth(3).learning_rate(0.1).seed(1);
    let sampled = [1, 2, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            fit(&params.clone().row_sample(0.8), &x, &labels, None).probabilities(x.view()).unwrap()
        })
    });
    assert!(sampled[0] == sampled[1] && sampled[0] == sampled[2]);

    let forward = fit(&params, &x, &labels, None).probabilities(x.view()).unwrap();
    assert_ne!(forward, sampled[0]);
    labels.reverse();
    let backward = fit(&params, &x.slice(s![..;-1, ..]).to_owned(), &labels, None);
    assert_close(&backward.probabilities(x.view()).unwrap(), &forward.to_vec(), 1e-9);
}

#[test]
fn p16_early_stopping_keeps_the_best_round() {
    let (x, held_out) = (column(&[1.0, 2.0, 3.0, 4.0]), column(&[[1.0; 4], [4.0; 4]].concat()));
    let training = TrainingSet::new(x.view(), &[false, false, true, true]).unwrap();
    let validation =
        TrainingSet::new(held_out.view(), &[false, false, false, true, true, true, true, false]).unwrap();
    let params = stump().rounds(100).learning_rate(0.3).l2(0.0);
    let stopped = params.train_with_early_stopping(&training, &validation, 3).unwrap();
    assert_close(&stopped.losses, &[0.587488, 0.562444, 0.574334, 0.607085, 0.652838], 1e-6);
    assert_eq!(stopped.booster.rounds(), 2);
    let found = stopped.booster.probabilities(array![[4.0]].view()).unwrap();
    assert_close(&found, &[0.743577], 1e-6);
    assert_eq!(reloaded(&stopped.booster).probabilities(array![[4.0]].view()).unwrap(), found);
}

#[test]
fn p17_weights_are_copies() {
    let labels = [false, false, true, true, true];
    let x = column(&[1.0, 2.0, 6.0, 7.0, 3.0]);
    let weights = [3.0, 1.0, 1.0, 2.0, 0.0];
    let copies = column(&[1.0, 1.0, 1.0, 2.0, 6.0, 7.0, 7.0]);
    let repeated = [false, false, false, false, true, true, true];
    let found =
        fit(&stump(), &x, &labels, Some(&weights)).probabilities(column(&[1.0, 2.75, 4.25, 7.0]).view());
    assert_close(&found.unwrap(), &[0.268941, 0.268941, 0.702063, 0.702063], 1e-6);
    for params in [stump(), stump().rounds(5).row_sample(0.5)] {
        assert_eq!(fit(&params, &x, &labels, Some(&weights)), fit(&params, &copies, &repeated, None));
    }
}

#[test]
fn missing_values_take_the_side_that_fits_them() {
    let x = column(&[1.0, 2.0, 3.0, 4.0, f64::NAN]);
    for labels in [
        [true, true, false, false, true],
        [false, false, true, true, true],
        [false, false, false, false, true],
    ] {
        let booster = reloaded(&fit(&stump(), &x, &labels, None));
        assert_eq!(booster.classes(x.view()).unwrap().to_vec(), labels);
        let extremes = booster.classes(column(&[f64::NEG_INFINITY, f64::INFINITY]).view()).unwrap();
        assert_eq!(extremes.to_vec(), [labels[0], labels[3]]);
    }
}

#[test]
fn staged_scores_are_those_of_shorter_fits() {
    let reference = Reference::with_missing();
    let (rows, (held_out, _)) = (reference.training(true), reference.held_out());
    let params = Booster::params().row_sample(0.7).column_sample(0.6).max_bins(16).seed(3);
    let fold = BinnedFold::new(&rows, held_out, 16).unwrap();
    for (rounds, staged) in [1, 7, 20].into_iter().zip(fold.staged_scores(&params, &[1, 7, 20]).unwrap()) {
        assert_eq!(staged, params.clone().rounds(rounds).train(&rows).unwrap().scores(held_out).unwrap());
    }
    assert!(fold.scores(&Booster::params()).unwrap_err().to_string().contains("`max_bins` is 256"));
}

#[test]
fn a_row_scores_alike_alone_and_in_either_memory_order() {
    let reference = Reference::with_missing();
    let booster = Booster::params().rounds(21).train(&reference.training(false)).unwrap();
    let together = booster.scores(reference.x.view()).unwrap();
    for (row, &score) in reference.x.axis_chunks_iter(Axis(0), 1).zip(&together) {
        assert_eq!(booster.scores(row).unwrap(), array![score]);
    }
    let mut by_column = Array2::zeros(reference.x.dim().f());
    by_column.assign(&reference.x);
    assert_eq!(booster.scores(by_column.view()).unwrap(), together);
}

#[test]
fn light_rows_are_fitted_beside_heavy_ones() {
    // Each leaf of the first tree is -G / (H + 1), here for 100 rows of one label.
    let x = Array2::from_shape_fn((201, 1), |(row, _)| row as f64);
    let labels: Vec<bool> = (0..201).map(|row| (100..200).contains(&row)).collect();
    for heavy in [1e4, 9e5, 1e9, 1e12] {
        let weights: Vec<f64> = (0..201).map(|row| if row == 200 { heavy } else { 1.0 }).collect();
        let scores =
            fit(&stump().max_depth(2), &x, &labels, Some(&weights)).scores(x.slice(s![..;100, ..])).unwrap();
        assert_close(&scores, &[-50.0 / 26.0, 50.0 / 26.0, -2.0 * heavy / (heavy + 4.0)], 1e-6);
    }
}

#[test]
fn the_unit_of_weight_does_not_matter() {
    let reference = Reference::load();
    let scores = [1.0, 2f64.powi(-300), 2f64.powi(300)].map(|unit| {
        let params = Booster::params().rounds(5).l2(unit).min_child_weight(unit).min_split_gain(unit);
        fit(&params, &reference.x, &reference.labels, Some(&[unit; 600])).scores(reference.x.view()).unwrap()
    });
    assert_eq!(scores[0], scores[2]);
    // Gains below XGBoost's 1e-6 never split, so the lightest rows get the base score alone.
    assert!(scores[1].iter().all(|&score| (score - scores[1][0]).abs() < 1e-12 && score.is_finite()));
}

#[test]
fn saturated_probabilities_keep_their_steps() {
    // With no penalty, a Newton step on rows of one label at log-odds s is 1 + e^-s.
    let x = Array2::from_shape_fn((200, 1), |(row, _)| row as f64);
    let labels: Vec<bool> = (0..200).map(|row| row >= 100).collect();
    let expected = (0..12).fold(0.0, |score: f64, _| score + 1.0 + (-score).exp());
    let scores = fit(&stump().rounds(12).l2(0.0), &x, &labels, None).scores(x.slice(s![..;199, ..])).unwrap();
    assert_close(&scores, &[-expected, expected], 1e-5);
}

#[test]
fn a_rare_flag_is_found_among_many_rows() {
    let x =
        Array2::from_shape_fn((200_000, 2), |(row, column)| [row, usize::from(row == 77_777)][column] as f64);
    let labels: Vec<bool> = x.column(1).iter().map(|&flag| flag == 1.0).collect();
    let booster = fit(&stump().l2(0.0), &x, &labels, None);
    assert_close(&booster.scores(x.slice(s![77_776..77_778, ..])).unwrap(), &[-2.0, 2.0], 1e-6);
}

#[test]
fn constant_columns_give_the_prevalence() {
    let x = Array2::from_elem((40, 2), 1.0);
    let labels: Vec<bool> = (0..40).map(|row| row < 10).collect();
    assert_close(
        &fit(&Booster::params(), &x, &labels, None).probabilities(x.view()).unwrap(),
        &[0.25; 40],
        1e-6,
    );
}

#[test]
fn impossible_parameters_are_named() {
    let (reference, base) = (Reference::load(), Booster::params);
    for (name, params) in [
        ("rounds", base().rounds(0)),
        ("learning_rate", base().learning_rate(f64::NAN)),
        ("max_depth", base().max_depth(0)),
        ("min_split_gain", base().min_split_gain(-1.0)),
        ("column_sample", base().column_sample(0.0)),
        ("min_child_weight", base().min_child_weight(f64::INFINITY)),
        ("row_sample", base().row_sample(1.1)),
        ("l1", base().l1(-1.0)),
        ("l2", base().l2(f64::NAN)),
        ("max_bins", base().max_bins(257)),
        ("base_probability", base().base_probability(1.0)),
    ] {
        assert!(
            params
                .train(&reference.training(false))
                .unwrap_err()
                .to_string()
                .starts_with(&format!("`{name}`"))
        );
    }
}

#[test]
fn the_saved_form_is_stable_and_checked() {
    let saved = json!({"features": 2, "base_score": 0.5, "trees": [{
        "feature": [1, null, 0, null, null], "threshold": [2.5, null], "missing_left": [true, false],
        "gain": [3.0, 1.0], "value": [-1.0, 1.0, 2.0], "cover": [1.0, 2.0, 3.0],
    }]});
    let booster: Booster = serde_json::from_value(saved.clone()).unwrap();
    let x = array![[0.0, 2.5], [0.0, f64::NAN], [9.0, 3.0], [f64::NAN, 3.0]];
    assert_eq!(booster.scores(x.view()).unwrap(), array![-0.5, -0.5, 1.5, 2.5]);
    assert_eq!(serde_json::to_value(&booster).unwrap(), saved);
    for (place, value) in [
        ("/features", json!(1)),
        ("/features", json!(u64::MAX)),
        ("/trees", json!([])),
        ("/trees/0/feature", json!([null, 1, 0, null, null])),
        ("/trees/0/feature/4", json!(0)),
        ("/trees/0/threshold", json!([2.5])),
        ("/trees/0/cover/0", json!(0.0)),
        ("/trees/0/value", json!([1e308, 1e308, 1e308])),
    ] {
        let mut edited = saved.clone();
        *edited.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<Booster>(edited).unwrap_err().to_string();
        assert!(error.starts_with("the saved model is invalid"), "{place}: {error}");
    }
}

#[test]
fn sampled_columns_take_turns() {
    // Ten copies of a column, and one column a stump: thirty rounds are three turns each.
    let x = Array2::from_shape_fn((40, 10), |(row, _)| row as f64);
    let labels: Vec<bool> = (0..40).map(|row| row >= 20).collect();
    let booster = fit(&stump().rounds(30).learning_rate(0.01).column_sample(0.1), &x, &labels, None);
    assert_eq!(booster.importance(Importance::Weight), Array1::from_elem(10, 3.0));
}

#[test]
fn a_model_that_reads_little_of_a_wide_row_scores_as_its_training_did() {
    let value =
        |(row, column): (usize, usize)| (row * 7919 + column * column * 104_729 + row * row * column) % 997;
    let x = Array2::from_shape_fn(
        (400, 300),
        |cell| if value(cell) < 50 { f64::NAN } else { value(cell) as f64 },
    );
    let labels: Vec<bool> = (0..400).map(|row| row % 3 == 0).collect();
    let (rows, params) = (TrainingSet::new(x.view(), &labels).unwrap(), Booster::params().rounds(3));
    let binned = BinnedFold::new(&rows, x.view(), 256).unwrap().scores(&params).unwrap();
    assert_eq!(params.train(&rows).unwrap().scores(x.view()).unwrap(), binned);
}
