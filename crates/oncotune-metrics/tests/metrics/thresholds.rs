//! Chosen thresholds against trying every one.

use oncotune_metrics::{Metric, Predictions};
use rand::Rng;

use crate::{assert_near, bools, seeded};

#[test]
fn no_threshold_beats_the_chosen_one() {
    let mut rng = seeded(4);
    for rows in 2..40 {
        let truth: Vec<bool> = (0..rows).map(|row| row == 0 || (row > 1 && rng.gen_bool(0.3))).collect();
        let scores: Vec<f64> = (0..rows).map(|_| f64::from(rng.gen_range(-6..6))).collect();
        let predictions = Predictions::from_scores(&truth, &scores).unwrap();
        for metric in Metric::ALL.into_iter().filter(|metric| metric.uses_threshold()) {
            let at = |threshold| metric.score(&predictions.with_threshold(threshold).unwrap());
            let best = at(predictions.best_threshold(metric).unwrap().unwrap()).unwrap();
            assert!((-7..7).filter_map(|cut| at(f64::from(cut))).all(|other| !metric.is_better(other, best)));
        }
    }
}

#[test]
fn a_wanted_sensitivity_calls_as_few_rows_as_it_can() {
    let truth = bools("1101010");
    let predictions = Predictions::from_probabilities(&truth, &[0.9, 0.8, 0.7, 0.5, 0.4, 0.3, 0.1]).unwrap();
    let thresholds =
        [0.5, 0.51, 0.75, 1.0].map(|wanted| predictions.threshold_for_sensitivity(wanted).unwrap());
    assert_near(thresholds, &[0.75, 0.45, 0.45, 0.2]);
}

#[test]
fn a_threshold_parts_neighbouring_floats_and_needs_both_classes() {
    let best =
        |truth: &[bool], scores: &[f64]| Predictions::from_scores(truth, scores)?.best_threshold(Metric::Mcc);
    assert_eq!(best(&[false, true], &[1.0, 1_f64.next_up()]), Ok(Some(1_f64.next_up())));
    assert_eq!(best(&[true, true], &[1.0, 2.0]), Ok(None));
}
