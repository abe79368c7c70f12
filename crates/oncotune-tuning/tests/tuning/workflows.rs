use approx::assert_abs_diff_eq;
use oncotune_encoding::Cohort;
use oncotune_metrics::Metric;
use oncotune_models::calibration::Method;
use oncotune_models::svm::Kernel;
use oncotune_models::{Booster, Logistic, Svm, sigmoid};
use oncotune_tuning::{Balance, Experiment, Folds, Threshold};

use crate::{assert_fails, cohort, column_of, workflow};

#[test]
fn probabilities_mean_what_they_say_after_balancing() {
    let training = cohort(8000, 1);
    let signals = [0.0, 1.0, 2.0];
    let table = column_of("signal", signals)
        .with_column(oncotune_encoding::Column::numbers("noise", [0.0; 3]))
        .unwrap();
    for balance in [Balance::None, Balance::Oversample, Balance::Rose, Balance::ClassWeights] {
        for method in [None, Some(Method::Platt), Some(Method::Isotonic)] {
            let pipeline =
                workflow().balance(balance).calibration(method).fit(&training, &Logistic::params()).unwrap();
            for (prediction, signal) in pipeline.predict(&table).unwrap().iter().zip(signals) {
                let (found, truth) = (prediction.probability, sigmoid(2.0 * signal - 3.0));
                assert!((found - truth).abs() < 0.07, "{balance}, {method:?}: {found} for {truth}");
            }
        }
    }
}

#[test]
fn a_wanted_sensitivity_holds_on_new_rows() {
    let mut experiment = Experiment::new(cohort(12_000, 2), Folds::hold_out(0.5)).unwrap();
    let entry = experiment
        .fit("logistic", &workflow().threshold(Threshold::Sensitivity(0.9)), Logistic::params())
        .unwrap();
    assert_abs_diff_eq!(entry.held_out().evaluation().get(Metric::Sensitivity).unwrap(), 0.9, epsilon = 0.04);
}

#[test]
fn balanced_accuracy_puts_the_threshold_near_the_prevalence() {
    let cohort = cohort(20_000, 3);
    let pipeline = workflow()
        .threshold(Threshold::Best(Metric::BalancedAccuracy))
        .fit(&cohort, &Logistic::params())
        .unwrap();
    assert_abs_diff_eq!(pipeline.threshold().unwrap(), cohort.positives() as f64 / 20_000.0, epsilon = 0.05);
}

#[test]
fn p19_class_and_probability_agree_with_four_rows_to_calibrate_on() {
    let cohort =
        Cohort::from_labels(column_of("x", [-2.0, -1.0, 1.0, 2.0]), [false, false, true, true]).unwrap();
    let pipeline = workflow()
        .threshold(Threshold::Fixed(0.5))
        .fit(&cohort, &Svm::params().kernel(Kernel::Linear))
        .unwrap();
    let rows = pipeline.predict(&column_of("x", (-12..=12).map(|step| f64::from(step) / 4.0))).unwrap();
    assert!(rows.is_sorted_by(|a, b| a.probability <= b.probability));
    assert!(rows.iter().all(|row| row.class == Some(row.probability >= 0.5)));
    assert_eq!((rows[0].class, rows[24].class), (Some(false), Some(true)));
}

#[test]
fn bad_settings_and_thin_classes_are_named() {
    let (rows, params) = (cohort(100, 4), Logistic::params());
    assert_fails(workflow().threshold(Threshold::Fixed(f64::NAN)).fit(&rows, &params), "threshold is NaN");
    assert_fails(workflow().threshold(Threshold::Sensitivity(1.5)).fit(&rows, &params), "sensitivity is 1.5");
    assert_fails(workflow().threshold(Threshold::Best(Metric::Auc)).fit(&rows, &params), "metric of classes");
    assert_fails(workflow().fit(&rows, &Booster::params().learning_rate(-1.0)), "learning_rate");

    let lone = Cohort::from_labels(column_of("x", [1.0, 2.0, 3.0]), [true, false, false]).unwrap();
    assert_fails(workflow().fit(&lone, &params), "too few independent cases are `positive` (1 ");
    assert_fails(Experiment::new(lone, Folds::hold_out(0.3)), "too few independent cases");
}
