use approx::assert_abs_diff_eq;
use oncotune_encoding::variant::Variant;
use oncotune_encoding::{Cohort, Column, Recipe, Table};
use oncotune_metrics::Metric;
use oncotune_models::{Booster, Logistic};
use oncotune_tuning::{Experiment, Folds, Workflow};

use crate::{assert_fails, cohort, workflow};

#[test]
fn the_majority_baseline_is_the_arithmetic_one() {
    let rows = cohort(1000, 1);
    let share = rows.positives() as f64 / 1000.0;
    let experiment = Experiment::new(rows, Folds::k_fold(10)).unwrap();
    let entropy = -share * share.ln() - (1.0 - share) * (1.0 - share).ln();
    for (metric, expected) in
        [(Metric::Accuracy, 1.0 - share), (Metric::Auc, 0.5), (Metric::Mcc, 0.0), (Metric::LogLoss, entropy)]
    {
        assert_abs_diff_eq!(
            experiment.majority().evaluation().get(metric).unwrap(),
            expected,
            epsilon = 1e-12
        );
    }
}

#[test]
fn an_experiment_prints_every_result_and_what_went_less_than_well() {
    let wards = Column::text("ward", (0..12).map(|row| ["a", "b", "c", "d", "e", "f"][row / 2]));
    let table = Table::new([wards, Column::numbers("x", (0..12).map(|row| 0.3 * f64::from(row)))]).unwrap();
    let rows = Cohort::from_labels(table, (0..12).map(|row| row < 6)).unwrap().grouped_by(["ward"]).unwrap();
    assert_eq!(Experiment::new(rows.clone(), Folds::k_fold(3)).unwrap().notes(), [""; 0]);

    let mut experiment = Experiment::new(rows, Folds::k_fold(6)).unwrap();
    assert_fails(experiment.best(), "no model yet");
    experiment.fit("logistic", &Workflow::new(Recipe::columns(["x"])).bare(), Logistic::params()).unwrap();
    let text = experiment.to_string();
    let starts = [
        "Test rows: stratified 6-fold",
        "logistic: accuracy",
        "majority: accuracy 0.500",
        "note: 6 of 6 test folds lack a class",
    ];
    assert_eq!(text.lines().count(), starts.len(), "{text}");
    assert!(text.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{text}");
}

#[test]
fn an_error_returned_from_main_reads_as_its_message() {
    let error = Experiment::new(cohort(100, 1), Folds::hold_out(20.0)).unwrap_err();
    assert_eq!(format!("{error:?}"), "hold-out share is 20, but must be above 0 and below 1");
}

#[test]
fn the_winner_is_chosen_on_validation_rows() {
    // Only `signal` predicts the training rows, and only `noise` the test rows.
    let (training, test) = (cohort(500, 2), cohort(500, 3));
    let rename = |from: &str, to: &str| test.table().column(from).unwrap().renamed(to);
    let swapped = Table::new([rename("signal", "noise"), rename("noise", "signal")]).unwrap();
    let mut experiment =
        Experiment::with_test(training, Cohort::from_labels(swapped, test.labels().to_vec()).unwrap())
            .unwrap();
    let [noise, signal] = ["noise", "signal"].map(|name| {
        let entry =
            experiment.fit(name, &Workflow::new(Recipe::columns([name])), Logistic::params()).unwrap();
        entry.held_out().evaluation().get(Metric::LogLoss)
    });
    assert!(noise < signal);
    assert_eq!(experiment.best().unwrap().name(), "signal");
    assert_fails(experiment.entry("other"), "noise, signal");
    assert_fails(experiment.fit("noise", &workflow(), Logistic::params()), "new in this experiment");
}

#[test]
fn a_refit_uses_every_labelled_row_but_no_separate_test_row() {
    let mut split = Experiment::new(cohort(200, 4), Folds::hold_out(0.25)).unwrap();
    let mut separate = Experiment::with_test(cohort(200, 4), cohort(90, 5)).unwrap();
    for (experiment, trained) in [(&mut split, 150), (&mut separate, 200)] {
        assert_eq!(
            experiment.fit("logistic", &workflow(), Logistic::params()).unwrap().pipeline().provenance().rows,
            trained
        );
        assert_eq!(experiment.refit(experiment.best().unwrap()).unwrap().provenance().rows, 200);
    }
}

#[test]
fn a_test_set_loses_the_variants_that_were_trained_on() {
    let calls = |chromosome: &str, positions: std::ops::Range<u32>| {
        let variants: Vec<_> = positions.clone().map(|at| Variant::new(chromosome, at, "A", "G")).collect();
        Cohort::from_labels(Table::from_variants(&variants).unwrap(), positions.map(|at| at % 2 == 0))
            .unwrap()
    };
    let experiment = Experiment::with_test(calls("chr7", 100..140), calls("7", 130..160)).unwrap();
    assert_eq!(experiment.tested().rows(), 20);
    assert!(experiment.notes().iter().any(|note| note.contains("10 of 30 test rows")));
    assert_fails(
        Experiment::with_test(calls("7", 100..140), calls("7", 110..120)),
        "nothing is left to test",
    );
}

#[test]
fn a_test_set_loses_the_patients_that_were_trained_on() {
    let patients = |ids: std::ops::Range<u32>| {
        let names = Column::text("patient_id", ids.clone().map(|id| format!("P-{id}")));
        let grades = Column::numbers("grade", ids.clone().map(|id| f64::from(id % 3)));
        Cohort::from_labels(Table::new([names, grades]).unwrap(), ids.map(|id| id % 2 == 0)).unwrap()
    };
    assert_eq!(Experiment::with_test(patients(0..60), patients(45..100)).unwrap().tested().rows(), 40);
}

#[test]
fn the_summary_has_its_fixed_fields() {
    let rows = cohort(300, 6);
    let positives = rows.positives();
    let mut experiment = Experiment::new(rows, Folds::k_fold(3).repeats(2)).unwrap();
    experiment.fit("booster", &workflow().bare(), Booster::params().rounds(5)).unwrap();
    let summary = serde_json::to_value(experiment.summary().with("site", "Lyon")).unwrap();
    assert_eq!(
        (&summary["rows"], &summary["positives"], &summary["site"]),
        (&300.into(), &positives.into(), &"Lyon".into())
    );
    let [booster, majority] = &summary["results"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert_eq!((&booster["name"], &majority["name"]), (&"booster".into(), &"majority".into()));
    assert!(["accuracy", "mcc", "kappa", "auc", "log_loss"].iter().all(|metric| booster[metric].is_f64()));
    assert!(majority["precision"].is_null());
}
