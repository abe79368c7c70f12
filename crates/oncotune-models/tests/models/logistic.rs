use ndarray::{Axis, array, concatenate};
use oncotune_models::{Classifier, Logistic, Train, TrainingSet};

use crate::margins::Reference;

#[test]
fn matches_scikit_learn() {
    Reference::load().compare("logistic", 1e-4, |case| {
        assert_eq!(case.setting, "c");
        Logistic::params().c(case.value).class_weight(case.class_weight).train(&case.rows).unwrap()
    });
}

#[test]
fn units_offsets_and_repeated_columns_do_not_upset_it() {
    let reference = Reference::load();
    let scores = |x: ndarray::Array2<f64>| {
        let model = Logistic::params().c(1e9).train(&TrainingSet::new(x.view(), &reference.labels).unwrap());
        model.unwrap().scores(x.view()).unwrap()
    };
    let x = reference.x();
    let awkward = concatenate![Axis(1), &x * 1e4 + 1.4e8, x, &x * 0.0 + 0.1];
    assert!((scores(x) - scores(awkward)).iter().all(|gap| gap.abs() < 1e-5));
}

#[test]
fn separable_rows_converge() {
    let x = array![[1.0], [2.0], [6.0], [7.0]];
    let rows = TrainingSet::new(x.view(), &[false, false, true, true]).unwrap();
    let model = Logistic::params().c(1e6).train(&rows).unwrap();
    assert_eq!(model.warning(), None);
    assert_eq!(model.classes(x.view()).unwrap().to_vec(), rows.labels());
}
