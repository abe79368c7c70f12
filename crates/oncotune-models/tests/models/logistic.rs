use ndarray::{Array1, Array2, ArrayView2, Axis, array, concatenate};
use oncotune_models::{Classifier, Error, Logistic, Train, TrainingSet};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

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

/// At the minimum, each coefficient is `c` times its column's product with the residuals, which sum to 0.
#[test]
fn wide_fits_meet_the_conditions_of_the_minimum() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for (rows, columns, likeness) in [(900, 30, 0.0), (900, 60, 0.0), (300, 40, 20.0), (50, 400, 1.0)] {
        let shared = Array1::from_shape_fn(rows, |_| likeness * rng.gen_range(-1.0..1.0));
        let mut x = Array2::from_shape_fn((rows, columns), |(row, _)| shared[row] + rng.gen_range(-1.0..1.0));
        let labels: Vec<bool> =
            x.rows().into_iter().map(|row| row[0] - row[1] > rng.gen_range(-2.0..3.0)).collect();
        x.column_mut(2).mapv_inplace(|value| value * 1e3 + 1.4e8);
        x.column_mut(3).fill(7.0);
        let fit = |x: ArrayView2<'_, f64>| {
            Logistic::params().c(2.0).train(&TrainingSet::new(x.view(), &labels).unwrap())
        };
        let model = fit(x.view()).unwrap();
        assert_eq!(model.warning(), None);
        let residuals = labels.iter().map(|&label| f64::from(label)).collect::<Array1<f64>>()
            - model.probabilities(x.view()).unwrap();
        assert!(residuals.mean().unwrap().abs() < 1e-4);
        for (column, coefficient) in x.columns().into_iter().zip(model.coefficients()) {
            let pull = (&column - column.mean().unwrap()).dot(&residuals) - coefficient / 2.0;
            assert!(pull.abs() <= 1e-4 * rows as f64 * column.std(0.0), "{columns} columns: {pull}");
        }
        assert_eq!(fit(x.t().as_standard_layout().t()).unwrap(), model);
        x[[5, 9]] = f64::NAN;
        assert!(matches!(fit(x.view()), Err(Error::NotFinite { row: 5, column: 9, .. })));
    }
}
