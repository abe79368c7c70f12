//! Values worked out independently with pROC's, SciPy's and CalibrationCurves' formulas.

use oncotune_metrics::association::{FeatureScores, phi};
use oncotune_metrics::{Agreement, Bins, Interval, IntervalMethod, Metric, Predictions, compare};

use crate::{assert_near, bools};

const TRUTH: [bool; 9] = [true, true, true, true, false, false, false, false, false];

fn models() -> [Predictions<'static>; 2] {
    const A: [f64; 9] = [0.9, 0.8, 0.6, 0.4, 0.7, 0.4, 0.3, 0.2, 0.1];
    const B: [f64; 9] = [0.8, 0.5, 0.7, 0.2, 0.6, 0.3, 0.4, 0.5, 0.1];
    [&A, &B].map(|probabilities| Predictions::from_probabilities(&TRUTH, probabilities).unwrap())
}

#[test]
fn delong() {
    let [a, b] = models();
    let [of_a, of_b] = [a, b].map(|model| model.intervals(0).get(Metric::Auc).unwrap());
    assert_eq!(of_a.method, IntervalMethod::Delong);
    assert_near([of_a.low, of_a.high, of_b.low], &[0.634954, 1.0, 0.725 - 1.959964 * 0.0425_f64.sqrt()]);

    let test = compare::delong(&a, &b).unwrap().unwrap();
    assert_near([test.significance.statistic.unwrap(), test.significance.p_value], &[0.873642, 0.382313]);
    let with_itself = compare::delong(&a, &a).unwrap().unwrap().significance;
    assert_eq!((with_itself.statistic, with_itself.p_value), (Some(0.0), 1.0));
}

#[test]
fn each_further_rival_multiplies_the_p_value() {
    let [a, b] = models();
    let tests = compare::delong_against(&a, &[b, a]).unwrap();
    let [of_b, of_itself] = [tests[0].unwrap(), tests[1].unwrap()];
    assert_near([of_b.difference.value, of_b.significance.p_value], &[0.725 - 0.875, 2.0 * 0.382313]);
    assert_eq!(of_itself.significance.p_value, 1.0);
}

#[test]
fn results_print_a_line_for_each_metric() {
    let [a, _] = models();
    assert!(a.evaluate().to_string().contains("\nAUC                   0.875\n"));
    assert!(format!("{:.2}", a.intervals(0)).contains("\nAUC                   0.63 to 1.00\n"));
    let margins = Predictions::from_scores(&TRUTH, a.scores()).unwrap();
    assert!(margins.evaluate().to_string().ends_with("\nBrier score           undefined"));
}

#[test]
fn copies_within_a_group_add_no_evidence_to_delong() {
    let (truth, groups) = (TRUTH.repeat(5), Vec::from_iter(0..9).repeat(5));
    let copies = models().map(|model| model.scores().repeat(5));
    let [a, b] = [0, 1].map(|model| Predictions::from_scores(&truth, &copies[model])?.grouped(&groups[..]));
    assert_near(
        [compare::delong(&a.unwrap(), &b.unwrap()).unwrap().unwrap().significance.p_value],
        &[0.382313],
    );
}

#[test]
fn wilson() {
    let intervals = [(45.0, 50.0), (20.0, 20.0), (0.0, 20.0)].map(|(k, n)| Interval::wilson(k, n).unwrap());
    let limits = intervals.iter().flat_map(|interval| [interval.low, interval.high]);
    assert_near(limits, &[0.786398, 0.956524, 0.838875, 1.0, 0.0, 0.161125]);
    assert_eq!([Interval::wilson(0.0, 0.0), Interval::wilson(3.0, 2.0)], [None; 2]);
}

#[test]
fn mcnemar() {
    let first = [[1.0].repeat(12), [0.0].repeat(3), [1.0].repeat(5)].concat();
    let second = [[0.0].repeat(12), [1.0].repeat(3), [1.0].repeat(5)].concat();
    let [first, second] = [&first, &second].map(|p| Predictions::from_probabilities(&[true; 20], p).unwrap());
    let test = compare::mcnemar(&first, &second).unwrap();
    assert_near([test.significance.p_value, test.difference.value], &[0.035156, 0.45]);
    assert_eq!(compare::mcnemar(&first, &first).unwrap().significance.p_value, 1.0);

    // As two groups, the same rows are one gain of 12 and one loss of 3.
    let groups: Vec<u32> = (0..20).map(|row| u32::from(row >= 12)).collect();
    let [first, second] = [first, second].map(|model| model.grouped(&groups[..]).unwrap());
    assert_near([compare::mcnemar(&first, &second).unwrap().significance.statistic], &[9.0 / 153_f64.sqrt()]);
}

#[test]
fn corrected_t() {
    for (test_to_train, expected) in [(0.25, [1.885618, 0.132419]), (0.0, [2.828427, 0.047421])] {
        let test = compare::corrected_t(&[0.02, 0.01, 0.03, 0.0, 0.04], test_to_train).unwrap().unwrap();
        assert_near([test.significance.statistic.unwrap(), test.significance.p_value], &expected);
        assert_near([test.difference.interval.unwrap().high], &[0.02 + 2.776445 * 0.02 / expected[0]]);
    }
    assert_eq!(compare::corrected_t(&[0.1], 0.25), Ok(None));
}

#[test]
fn calibration() {
    let [a, _] = models();
    let summary = a.calibration().unwrap();
    let fitted = [summary.slope, summary.intercept].map(|estimate| estimate.unwrap().value);
    assert_near(fitted, &[1.508848, -0.245269]);
    assert_near([summary.observed_over_expected, Metric::Brier.score(&a)], &[0.909091, 0.151111]);

    let curve = a.calibration_curve(Bins::EqualCount(3)).unwrap().unwrap();
    let points = curve.iter().flat_map(|bin| [bin.predicted, bin.observed.value, bin.weight]);
    assert_near(points, &[0.2, 0.0, 3.0, 1.4 / 3.0, 2.0 / 3.0, 3.0, 0.8, 2.0 / 3.0, 3.0]);
}

#[test]
fn net_benefit() {
    let truth = bools("1100");
    let cells = Predictions::from_probabilities(&truth, &[0.2, 0.1, 0.3, 0.1]).unwrap();
    let benefit = cells.weighted(&[80.0, 20.0, 90.0, 810.0][..]).unwrap().net_benefit(0.2).unwrap().unwrap();
    assert_near([benefit.model, benefit.treat_all], &[0.0575, -0.125]);
}

#[test]
fn phi_of_a_two_by_two_table() {
    // (10 * 20 - 5 * 15) / sqrt(15 * 35 * 25 * 25)
    assert_near([phi(&bools("1100"), &bools("1010"), Some(&[10.0, 5.0, 15.0, 20.0])).unwrap()], &[0.218218]);
    assert_eq!(phi(&bools("1100"), &bools("1111"), None), Ok(None));
}

#[test]
fn a_column_of_categories_is_scored_on_the_other_rows() {
    let labels = bools("11001100");
    let auc = |codes: [u8; 8]| FeatureScores::of_categories(&codes.map(f64::from), &labels).unwrap().auc;
    let (identifier, constant, telling) = ([0, 1, 2, 3, 4, 5, 6, 7], [0; 8], [0, 0, 1, 1, 2, 2, 3, 3]);
    assert_near([identifier, constant, telling].map(auc), &[0.5, 0.5, 1.0]);
}

#[test]
fn every_kappa_has_a_band() {
    let bands =
        [-0.3, 0.204, 0.206, 0.4, 0.6, 0.794, 0.8, 0.9, 0.91].map(|kappa| Agreement::of(kappa).to_string());
    let expected = "none,none,minimal,weak,moderate,moderate,strong,strong,almost perfect";
    assert_eq!(bands.join(","), expected);
}
