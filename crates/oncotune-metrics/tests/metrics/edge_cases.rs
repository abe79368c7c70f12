//! Ties, undefined values and bad input.

use oncotune_metrics::Metric::*;
use oncotune_metrics::association::{FeatureScores, correlation_matrix};
use oncotune_metrics::{Bins, Confusion, Evaluation, FoldMean, Intervals, Metric, Predictions, compare};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::{assert_near, bools, seeded};

#[test]
fn p20_the_positive_class_is_named_not_met_first() {
    let mut rows: Vec<(bool, bool)> = bools("01010100").into_iter().zip(bools("01110010")).collect();
    for seed in 0..10 {
        rows.shuffle(&mut seeded(seed));
        let (truth, called): (Vec<bool>, Vec<bool>) = rows.iter().copied().unzip();
        let found = Confusion::from_labels(&truth, &called).unwrap();
        let cells =
            [found.true_positives, found.false_positives, found.false_negatives, found.true_negatives];
        assert_eq!(cells, [2.0, 2.0, 1.0, 3.0]);
        let values = [Precision, Sensitivity, Specificity, F1, Mcc].map(|metric| metric.of_confusion(&found));
        assert_near(values, &[0.5, 0.666667, 0.6, 0.571429, 0.258199]);
    }
}

#[test]
fn p21_tied_scores_and_certain_probabilities() {
    let mut rows: Vec<(bool, f64)> =
        bools("100101").into_iter().zip([0.7, 0.3, 0.1, 0.9, 0.7, 0.3]).collect();
    for seed in 0..10 {
        rows.shuffle(&mut seeded(seed));
        let (truth, scores): (Vec<bool>, Vec<f64>) = rows.iter().copied().unzip();
        let predictions = Predictions::from_scores(&truth, &scores).unwrap();
        assert_near([Auc, AveragePrecision].map(|metric| metric.score(&predictions)), &[0.777778, 0.755556]);
    }
    let score = |metric: Metric, p: [f64; 2]| {
        metric.score(&Predictions::from_probabilities(&[true, false], &p).unwrap())
    };
    assert_eq!(score(Auc, [0.0, -0.0]), Some(0.5));
    assert!(score(LogLoss, [1.0, 0.0]).unwrap() < 1e-12);
    assert_near([score(LogLoss, [0.0, 0.0]), score(LogLoss, [1.0, 1.0])], &[18.021827; 2]);

    let always_wrong = Predictions::from_probabilities(&[true; 64], &[0.0; 64]).unwrap();
    assert_near([LogLoss.score(&always_wrong)], &[52.0 * std::f64::consts::LN_2]);
}

#[test]
fn p22_an_undefined_metric_is_reported_as_undefined() {
    let one_class = Predictions::from_probabilities(&[false; 3], &[0.1, 0.2, 0.4]).unwrap();
    let (evaluation, intervals) = (one_class.evaluate(), one_class.intervals(0));
    assert_near([Accuracy, Specificity].map(|metric| evaluation.get(metric)), &[1.0, 1.0]);
    for metric in [Auc, Sensitivity, Precision, Mcc, AveragePrecision, Kappa] {
        assert_eq!((evaluation.get(metric), intervals.get(metric)), (None, None), "{metric}");
    }
    assert_eq!((one_class.roc_curve(), one_class.calibration()), (None, None));

    let none_called = Confusion::from_labels(&bools("1000"), &[false; 4]).unwrap();
    let values = [Accuracy, Sensitivity, F1, Mcc, Precision].map(|metric| metric.of_confusion(&none_called));
    assert_eq!(values, [Some(0.75), Some(0.0), Some(0.0), Some(0.0), None]);

    let folds = FoldMean::of([Some(0.8), None, Some(0.6)]);
    assert_near([folds.mean], &[0.7]);
    assert_eq!((folds.defined, folds.folds), (2, 3));
}

#[test]
fn auc_is_the_share_of_ordered_pairs_for_scores_of_any_sign_and_size() {
    let mut rng = seeded(1);
    let odd = [0.0, -0.0, 5e-324, -5e-324, f64::MAX, f64::MIN, 1.0, -1.0];
    for rows in (2..60).chain([700]) {
        let truth: Vec<bool> = (0..rows).map(|row| row == 0 || (row > 1 && rng.gen_bool(0.1))).collect();
        let mut score =
            |_| if rng.gen_bool(0.3) { *odd.choose(&mut rng).unwrap() } else { rng.gen_range(-2.0..2.0) };
        let scores: Vec<f64> = (0..rows).map(&mut score).collect();
        let class =
            |class: bool| scores.iter().zip(&truth).filter(move |row| *row.1 == class).map(|row| *row.0);
        let pairs =
            class(true).flat_map(|p| class(false).map(move |n| f64::from(p.partial_cmp(&n).unwrap() as i8)));
        let expected = 0.5 + 0.5 * FoldMean::of(pairs.map(Some)).mean.unwrap();

        let (predictions, weights) = (Predictions::from_scores(&truth, &scores).unwrap(), vec![0.3; rows]);
        let weighted = predictions.weighted(&weights[..]).unwrap();
        assert_near([Auc.score(&predictions), Auc.score(&weighted)], &[expected; 2]);
        if rows == 700 {
            // Many rows are sorted another way, and copies change no share of pairs.
            let (truth, scores) = (truth.repeat(200), scores.repeat(200));
            assert_near([Auc.score(&Predictions::from_scores(&truth, &scores).unwrap())], &[expected]);
        }
    }
}

#[test]
fn a_weight_scores_as_copies_of_the_row() {
    let (truth, copied_truth) = (bools("10101"), bools("001101"));
    let weighted = Predictions::from_probabilities(&truth, &[0.9, 0.6, 0.6, 0.1, 0.2]).unwrap();
    let weighted = weighted.weighted(&[0.0, 2.0, 2.0, 1.0, 1.0][..]).unwrap();
    let copied = Predictions::from_probabilities(&copied_truth, &[0.6, 0.6, 0.6, 0.6, 0.1, 0.2]).unwrap();
    assert_near(Metric::ALL.map(|m| m.score(&weighted)), &Metric::ALL.map(|m| m.score(&copied).unwrap()));
    assert_eq!(weighted.roc_curve(), copied.roc_curve());
}

#[test]
fn a_flawless_result_on_few_cases_is_still_in_doubt() {
    let truth = [[true; 20], [false; 20]].concat();
    let scores: Vec<f64> = truth.iter().map(|&positive| f64::from(u8::from(positive))).collect();
    let intervals = Predictions::from_probabilities(&truth, &scores).unwrap().intervals(0);
    // Wilson's lower limit for 20 of 20; with equal classes, MCC is twice the balanced accuracy less one.
    let lows = [Auc, BalancedAccuracy, Mcc].map(|metric| intervals.get(metric).unwrap().low);
    assert_near(lows, &[0.838875, 0.838875, 0.677750]);
}

#[test]
fn calibration_of_certain_or_constant_probabilities() {
    let truth = bools("11101000");
    let summary = |p: &[f64]| Predictions::from_probabilities(&truth, p).unwrap().calibration().unwrap();
    // Three in four are right, at logits of ±52 ln 2.
    let certain = summary(&[1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    assert_near([certain.slope.unwrap().value], &[3_f64.log2() / 52.0]);
    let constant = summary(&[1e-9; 8]);
    assert_eq!(constant.slope, None);
    assert_near([constant.intercept.unwrap().value], &[1e9_f64.ln()]);
    assert_eq!(summary(&[0.9, 0.8, 0.7, 0.1, 0.6, 0.2, 0.3, 0.4]).slope, None);
}

#[test]
fn constant_and_empty_columns_have_no_scores() {
    let (constant, empty, varied) = ([0.1; 4], [f64::NAN; 4], [1.0, 1.0, 5.0, 1.0]);
    let where_varied_is_constant = [0.3, 0.7, f64::NAN, 0.2];
    let matrix = correlation_matrix(&[&varied, &constant, &empty, &where_varied_is_constant], None).unwrap();
    assert_eq!(matrix[0][1..], [None; 3]);

    let scores = FeatureScores::of_numbers(&constant, &bools("1010")).unwrap();
    assert_eq!((scores.chi_square, scores.anova_f, scores.auc), (None, None, Some(0.5)));
    let scores = FeatureScores::of_numbers(&empty, &bools("1010")).unwrap();
    assert_eq!(scores, FeatureScores { missing: 4, ..FeatureScores::default() });
}

#[test]
fn long_columns_with_gaps_correlate_as_by_hand() {
    // Each row 1,500 times over, in order, spans several blocks.
    let short = [[1.0, 2.0, f64::NAN, 4.0, 9.0], [2.0, 1.0, 7.0, 3.0, f64::NAN]];
    let long = short.map(|column| Vec::from_iter(column.into_iter().flat_map(|value| [value; 1500])));
    let matrix = correlation_matrix(&[&long[0], &long[1]], None).unwrap();
    // Of (1, 2), (2, 1) and (4, 3): a covariation of 2, over variations of 14/3 and 2.
    assert_near([matrix[0][1].unwrap()], &[2.0 / (28.0_f64 / 3.0).sqrt()]);
}

#[test]
fn results_round_trip_through_json() {
    let truth = bools("10100");
    let predictions = Predictions::from_scores(&truth, &[0.7, -0.3, -0.1, 0.2, -0.9]).unwrap();
    let results = (predictions.evaluate(), predictions.intervals(0));
    let json = serde_json::to_value(&results).unwrap();
    assert_eq!((json[0]["accuracy"].as_f64(), json[0]["log_loss"].is_null()), (Some(0.6), true));
    assert_eq!(serde_json::from_str::<(Evaluation, Intervals)>(&json.to_string()).unwrap(), results);
    for metric in Metric::ALL {
        assert_eq!(serde_json::to_value(metric).unwrap(), metric.to_string());
        assert_eq!([metric.name().parse(), metric.label().parse()], [Ok(metric), Ok(metric)]);
    }
}

#[test]
fn bad_input_is_named() {
    let truth = [true, false];
    let good = Predictions::from_probabilities(&truth, &[0.2, 0.4]).unwrap();
    let errors = [
        (Predictions::from_scores(&[], &[]).err(), "nothing to score"),
        (Predictions::from_scores(&truth, &[0.1]).err(), "1 scores for 2 rows"),
        (Predictions::from_scores(&truth, &[0.1, f64::NAN]).err(), "score at index 1 is NaN"),
        (Predictions::from_probabilities(&truth, &[1.5, 0.0]).err(), "probability at index 0 is 1.5"),
        (good.weighted(&[1.0, -1.0][..]).err(), "weight at index 1 is -1"),
        (good.weighted(&[0.0, 0.0][..]).err(), "weight above zero"),
        (good.grouped(&[1][..]).err(), "1 groups for 2 rows"),
        (good.with_threshold(f64::NAN).err(), "`threshold` is NaN"),
        (good.best_threshold(Auc).err(), "auc is the same at every threshold"),
        (good.threshold_for_sensitivity(95.0).err(), "`sensitivity` is 95"),
        (good.net_benefit(1.0).err(), "below 1"),
        (good.calibration_curve(Bins::EqualCount(0)).err(), "`bins` is 0"),
        (compare::mcnemar(&good, &good.grouped(&[1, 1][..]).unwrap()).err(), "differ in their groups"),
        (FeatureScores::of_numbers(&[1.0, f64::INFINITY], &truth).err(), "value at index 1 is inf"),
        ("mc".parse::<Metric>().err(), "`mc` is not a metric: use one of accuracy, "),
    ];
    for (error, words) in errors {
        let message = error.expect(words).to_string();
        assert!(message.contains(words), "{message}");
    }
}
