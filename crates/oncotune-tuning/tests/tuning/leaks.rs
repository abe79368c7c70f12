//! What a model is shown, as seen from inside the model.

use std::sync::{Arc, Mutex};

use ndarray::{Array1, ArrayView2};
use oncotune_encoding::{Cohort, Recipe, Scale};
use oncotune_models::{Classifier, Train, TrainingSet};
use oncotune_optimizers::Space;
use oncotune_tuning::{Balance, Experiment, Folds, Tunable, Tuner, Workflow};

use crate::{column_of, workflow};

/// One model's training values and labels, and the values that it then scored.
type Sighting = (Vec<f64>, Vec<bool>, Vec<f64>);

#[derive(Clone, Debug, Default)]
struct Spy {
    training: (Vec<f64>, Vec<bool>),
    sightings: Arc<Mutex<Vec<Sighting>>>,
}

impl Train for Spy {
    type Model = Self;

    fn train(&self, rows: &TrainingSet<'_>) -> oncotune_models::Result<Self> {
        Ok(Self { training: (rows.x().column(0).to_vec(), rows.labels().to_vec()), ..self.clone() })
    }
}

impl Classifier for Spy {
    fn scores(&self, x: ArrayView2<'_, f64>) -> oncotune_models::Result<Array1<f64>> {
        let (values, labels) = self.training.clone();
        self.sightings.lock().unwrap().push((values, labels, x.column(0).to_vec()));
        Ok(Array1::zeros(x.nrows()))
    }
}

impl Spy {
    fn sightings(&self) -> Vec<Sighting> {
        self.sightings.lock().unwrap().clone()
    }
}

fn counting(rows: u32) -> Cohort {
    Cohort::from_labels(column_of("x", (1..=rows).map(f64::from)), (1..=rows).map(|x| x % 5 == 0)).unwrap()
}

#[test]
fn p23_oversampling_stays_inside_the_training_fold() {
    let (spy, mut experiment) = (Spy::default(), Experiment::new(counting(20), Folds::k_fold(4)).unwrap());
    let entry = experiment.fit("spy", &workflow().balance(Balance::Oversample).bare(), spy.clone()).unwrap();
    assert_eq!(entry.held_out().rows().len(), 20);
    assert_eq!(spy.sightings().len(), 4);
    for (trained, labels, tested) in spy.sightings() {
        assert_eq!((tested.len(), tested.iter().filter(|&x| x % 5.0 == 0.0).count()), (5, 1));
        assert_eq!((labels.len(), labels.iter().filter(|&&label| label).count()), (24, 12));
        assert!(tested.iter().all(|x| !trained.contains(x)));
    }
}

#[test]
fn p23_scaling_is_fitted_on_the_training_fold() {
    let (spy, mut experiment) = (Spy::default(), Experiment::new(counting(20), Folds::k_fold(4)).unwrap());
    experiment
        .fit("spy", &Workflow::new(Recipe::all_columns().scale(Scale::MinMax)).bare(), spy.clone())
        .unwrap();
    let sightings = spy.sightings();
    assert!(sightings.iter().all(|(trained, ..)| trained.contains(&0.0) && trained.contains(&1.0)));
    assert!(
        sightings.iter().flat_map(|(.., tested)| tested).any(|&x| x > 1.0),
        "20 lies beyond what was trained on"
    );
}

#[test]
fn no_step_of_tuning_sees_a_test_row_or_splits_a_group() {
    let recurring = counting(100).select(&(0..300).map(|row| row % 100).collect::<Vec<_>>());
    let mut experiment = Experiment::new(recurring.grouped_by(["x"]).unwrap(), Folds::hold_out(0.3)).unwrap();
    let test: Vec<f64> = experiment.splits()[0].test.iter().map(|row| (row % 100 + 1) as f64).collect();
    let spy = Spy::default();
    let planted = spy.clone();
    let learner = Tunable::new(Space::new().integer("unused", 1, 3), move |_| Ok(planted.clone()));
    experiment.tune("spy", &workflow().balance(Balance::Oversample), Tuner::new(learner)).unwrap();

    let sightings = spy.sightings();
    for (trained, _, scored) in &sightings {
        assert!(scored.iter().chain(&test).all(|x| !trained.contains(x)));
    }
    let on_test_rows = sightings.iter().filter(|(.., scored)| scored.iter().any(|x| test.contains(x)));
    assert_eq!(on_test_rows.count(), 1, "only the finished pipeline scores them");
    assert!(sightings.len() > 10);
}

#[test]
fn unseen_values_share_neither_a_value_nor_a_row_with_training() {
    // Halves, so that the column is not taken for a row number.
    let cohort = Cohort::from_labels(
        column_of("x", (1..=200).map(|x| f64::from(x) + 0.5)),
        (1..=200).map(|x| x % 5 == 0),
    )
    .unwrap();
    let genes = oncotune_encoding::Column::numbers("gene", (1..=200).map(|x| f64::from(x / 20)));
    let cohort =
        Cohort::from_labels(cohort.table().clone().with_column(genes).unwrap(), cohort.labels().to_vec())
            .unwrap();
    let (spy, mut experiment) = (Spy::default(), Experiment::new(cohort, Folds::hold_out(0.3)).unwrap());
    experiment.fit("spy", &workflow().bare(), spy.clone()).unwrap();
    let unseen = experiment.unseen(experiment.best().unwrap(), "gene").unwrap();

    assert_eq!(unseen.rows().len(), 60);
    let gene = |x: &f64| (x / 20.0).floor();
    for (trained, _, scored) in &spy.sightings()[1..] {
        assert!(scored.iter().all(|a| trained.iter().all(|b| gene(a) != gene(b))));
        assert!(unseen.rows().iter().all(|&row| !trained.contains(&(row as f64 + 1.5))));
    }
}
