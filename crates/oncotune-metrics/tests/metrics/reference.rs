//! Agreement with scikit-learn, SciPy and pandas. `tests/references/metrics.py` writes the expected values.

use std::collections::BTreeMap;

use oncotune_metrics::association::{FeatureScores, correlation_matrix};
use oncotune_metrics::{Bins, Metric, Predictions};
use serde::Deserialize;

use crate::assert_near;

#[derive(Deserialize)]
struct Reference {
    truth: Vec<bool>,
    probabilities: Vec<f64>,
    weights: Vec<f64>,
    plain: Scores,
    weighted: Scores,
    calibration_curve: Vec<f64>,
    columns: Vec<Vec<Option<f64>>>,
    feature_scores: Vec<Vec<f64>>,
    correlations: Vec<f64>,
    weighted_correlation: f64,
}

#[derive(Deserialize)]
struct Scores {
    metrics: BTreeMap<Metric, f64>,
    roc: Vec<f64>,
    precision_recall: Vec<f64>,
    report: Vec<f64>,
    slope: f64,
}

impl Reference {
    fn load() -> Self {
        serde_json::from_str(include_str!("reference.json")).unwrap()
    }

    fn cases(&self) -> [(Predictions<'_>, &Scores); 2] {
        let plain = Predictions::from_probabilities(&self.truth, &self.probabilities).unwrap();
        [(plain, &self.plain), (plain.weighted(&self.weights[..]).unwrap(), &self.weighted)]
    }

    fn columns(&self) -> Vec<Vec<f64>> {
        self.columns
            .iter()
            .map(|column| column.iter().map(|cell| cell.unwrap_or(f64::NAN)).collect())
            .collect()
    }
}

#[test]
fn every_metric_agrees_with_and_without_weights() {
    for (predictions, expected) in Reference::load().cases() {
        let evaluation = predictions.evaluate();
        for metric in Metric::ALL {
            approx::assert_abs_diff_eq!(
                evaluation.get(metric).unwrap(),
                expected.metrics[&metric],
                epsilon = 1e-12
            );
            assert_eq!(metric.score(&predictions), evaluation.get(metric));
        }
    }
}

#[test]
fn curves_and_the_class_report_agree() {
    for (predictions, expected) in Reference::load().cases() {
        let roc = predictions.roc_curve().unwrap();
        assert_near(
            roc.iter().flat_map(|point| [point.false_positive_rate, point.true_positive_rate]),
            &expected.roc,
        );
        let curve = predictions.precision_recall_curve().unwrap();
        assert_near(
            curve.iter().flat_map(|point| [point.recall, point.precision]),
            &expected.precision_recall,
        );

        let report = predictions.confusion().class_report();
        let lines = [report.positive, report.negative, report.macro_average, report.weighted_average];
        let cells = lines.iter().flat_map(|line| [line.precision, line.recall, line.f1, Some(line.support)]);
        assert_near(cells, &expected.report);
    }
}

#[test]
fn calibration_agrees() {
    let reference = Reference::load();
    for (predictions, expected) in reference.cases() {
        assert_near([predictions.calibration().unwrap().slope.unwrap().value], &[expected.slope]);
    }
    let curve = reference.cases()[0].0.calibration_curve(Bins::EqualWidth(4)).unwrap().unwrap();
    assert_near(
        curve.iter().flat_map(|bin| [bin.predicted, bin.observed.value]),
        &reference.calibration_curve,
    );
}

#[test]
fn feature_scores_agree() {
    let reference = Reference::load();
    for (column, expected) in reference.columns().iter().zip(&reference.feature_scores) {
        let scores = FeatureScores::of_numbers(column, &reference.truth).unwrap();
        let tests = [scores.chi_square, scores.anova_f].map(Option::unwrap);
        let found = tests.iter().flat_map(|test| [test.statistic, Some(test.p_value)]);
        assert_near(found.chain([scores.mutual_information, scores.auc]), expected);
    }
}

#[test]
fn correlations_agree_on_pairwise_complete_rows() {
    let reference = Reference::load();
    let columns = reference.columns();
    let columns: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
    assert_near(correlation_matrix(&columns, None).unwrap().concat(), &reference.correlations);
    let weighted = correlation_matrix(&columns, Some(&reference.weights)).unwrap();
    assert_near([weighted[0][1]], &[reference.weighted_correlation]);
}
