use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2, Axis, array};
use oncotune_models::svm::SvmRows;
use oncotune_models::{ClassWeight, Classifier, Error, Kernel, Svm, SvmParams, Train, TrainingSet};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::margins::Reference;

const RBF: Kernel = Kernel::Rbf { gamma: 0.3 };
const KERNELS: [(&str, Kernel); 4] = [
    ("linear", Kernel::Linear),
    ("rbf", RBF),
    ("polynomial", Kernel::Polynomial { gamma: 0.2, coef0: 1.0, degree: 3 }),
    ("sigmoid", Kernel::Sigmoid { gamma: 0.02, coef0: -0.5 }),
];
/// The linear kernel, in a form that goes to SMO.
const DEGREE_ONE: Kernel = Kernel::Polynomial { gamma: 1.0, coef0: 0.0, degree: 1 };

fn column(values: &[f64]) -> Array2<f64> {
    Array1::from(values.to_vec()).insert_axis(Axis(1))
}

fn fit(params: &SvmParams, x: &Array2<f64>, labels: &[bool]) -> Result<Svm, Error> {
    params.train(&TrainingSet::new(x.view(), labels)?)
}

/// Simulated rows with a curved, noisy boundary.
pub(crate) fn noisy(rows: usize, columns: usize) -> (Array2<f64>, Vec<bool>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(rows as u64);
    let x = Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-2.0..2.0));
    let labels =
        x.outer_iter().map(|row| row[0] + row[1] * row[2] + rng.gen_range(-1.0..1.0) > 0.5).collect();
    (x, labels)
}

pub(crate) fn largest_gap(a: &Array1<f64>, b: &Array1<f64>) -> f64 {
    (a - b).fold(0.0, |gap, value| gap.max(value.abs()))
}

#[test]
fn margins_match_libsvm() {
    let reference = Reference::load();
    for (name, kernel) in KERNELS.into_iter().chain([("linear", DEGREE_ONE)]) {
        reference.compare(name, 0.01, |case| {
            let params = Svm::params().kernel(kernel).class_weight(case.class_weight);
            let params = if case.setting == "c" { params.c(case.value) } else { params.nu(case.value) };
            params.train(&case.rows).unwrap()
        });
    }
}

/// Checks the optimality conditions with plain arithmetic, on a problem too large for the cache.
#[test]
fn working_sets_reach_the_optimum() {
    let (x, labels) = noisy(1500, 4);
    for params in [Svm::params().c(0.5), Svm::params().c(2000.0), Svm::params().nu(0.5)] {
        let svm = fit(&params.kernel(RBF).cache_megabytes(1), &x, &labels).unwrap();
        let vectors = svm.support_vectors().unwrap();
        let terms: Vec<_> = vectors.rows().into_iter().zip(svm.coefficients()).collect();
        let limit = svm.coefficients().iter().fold(0.0, |limit, value| value.abs().max(limit));
        assert_abs_diff_eq!(svm.coefficients().iter().sum::<f64>(), 0.0, epsilon = 1e-6);
        for ((row, &label), score) in x.outer_iter().zip(&labels).zip(svm.scores(x.view()).unwrap()) {
            let (mut exact, mut own) = (svm.intercept(), 0.0);
            for &(vector, &factor) in &terms {
                let distance: f64 = vector.iter().zip(row).map(|(a, b)| (a - b).powi(2)).sum();
                exact += factor * (-0.3 * distance).exp();
                own += if distance == 0.0 { factor.abs() } else { 0.0 };
            }
            assert_abs_diff_eq!(score, exact, epsilon = 1e-3);
            let margin = if label { exact } else { -exact };
            assert!(own == 0.0 || margin < 1.002, "{own} at {margin}");
            assert!(own == limit || margin > 0.998, "{own} at {margin}");
        }
    }
}

#[test]
fn both_linear_solvers_agree() {
    for (rows, columns) in [(400, 6), (30, 50), (2500, 3), (1000, 30)] {
        let (x, labels) = noisy(rows, columns);
        for params in [Svm::params().c(1e-4), Svm::params().c(3.0), Svm::params().nu(0.7)] {
            let scores =
                |kernel| fit(&params.clone().kernel(kernel), &x, &labels).unwrap().scores(x.view()).unwrap();
            assert!(largest_gap(&scores(Kernel::Linear), &scores(DEGREE_ONE)) < 0.01, "{params:?}");
        }
    }
}

#[test]
fn prepared_rows_give_the_bits_of_a_direct_fit() {
    let (x, labels) = noisy(200, 7);
    let rows = TrainingSet::new(x.view(), &labels).unwrap();
    let prepared = SvmRows::new(&rows).unwrap();
    for (_, kernel) in KERNELS {
        let params = Svm::params().kernel(kernel).class_weight(ClassWeight::Balanced);
        let saved = |svm: Result<Svm, Error>| serde_json::to_string(&svm.unwrap()).unwrap();
        assert_eq!(saved(prepared.train(&params)), saved(params.train(&rows)));
    }
}

#[test]
fn weights_are_copies_and_weight_zero_is_absence() {
    let copies = column(&[1.0, 1.0, 1.0, 2.0, 6.0, 7.0, 7.0]);
    let (x, labels) = (column(&[1.0, 2.0, 6.0, 7.0, 3.0]), [false, false, true, true, true]);
    for kernel in [Kernel::Linear, DEGREE_ONE] {
        let params = Svm::params().kernel(kernel).c(0.02);
        let weighted = params
            .train(&TrainingSet::weighted(x.view(), &labels, Some(&[3.0, 1.0, 1.0, 2.0, 0.0])).unwrap());
        for svm in [weighted, fit(&params, &copies, &[false, false, false, false, true, true, true])] {
            assert!(
                largest_gap(&svm.unwrap().scores(column(&[1.0, 7.0]).view()).unwrap(), &array![-1.0, 0.92])
                    < 1e-3
            );
        }
    }
    for weights in [[1.0, -1.0, 1.0, 1.0, 1.0], [1.0, f64::NAN, 1.0, 1.0, 1.0], [0.0; 5]] {
        assert!(TrainingSet::weighted(x.view(), &labels, Some(&weights)).is_err());
    }
}

#[test]
fn training_on_unscaled_positions_ends() {
    let x = column(&[5073770.0, 7675088.0, 25245350.0, 55191822.0, 114713908.0, 140753336.0]);
    let labels = [false, true, false, true, false, true];
    let params = Svm::params().c(1000.0);

    // The least hinge loss puts the first and the last row on the margin.
    let linear = fit(&params.clone().kernel(Kernel::Linear), &x, &labels).unwrap();
    let scores = linear.scores(x.view()).unwrap();
    assert!(
        linear.converged() && (scores[0] + 1.0).abs() < 1e-3 && (scores[5] - 1.0).abs() < 1e-3,
        "{scores}"
    );

    let stopped = fit(&params.clone().kernel(DEGREE_ONE), &x, &labels).unwrap();
    assert!(stopped.warning().unwrap().contains("scale"));

    let overflowing = params.kernel(Kernel::Polynomial { gamma: 1.0, coef0: 0.0, degree: 20 });
    assert!(fit(&overflowing, &x, &labels).unwrap_err().to_string().contains("overflows"));
}

#[test]
fn neighbouring_positions_stay_distinct() {
    let (x, labels) = (column(&[5.0, 140753336.0, 140753337.0]), [true, false, true]);
    let svm = fit(&Svm::params().kernel(Kernel::Rbf { gamma: 5.0 }).c(10.0), &x, &labels).unwrap();
    assert_eq!(svm.classes(x.view()).unwrap().to_vec(), labels);
}

#[test]
fn label_probability_and_margin_agree() {
    let grid = Array1::range(-3.0, 3.1, 0.25);
    let at = grid.view().insert_axis(Axis(1));
    for values in [[-2.0, -1.0, 1.0, 2.0], [2.0, 1.0, -1.0, -2.0]] {
        let params = Svm::params().kernel(Kernel::Linear).probabilities(true);
        let svm = fit(&params, &column(&values), &values.map(|value| value > 0.0)).unwrap();
        assert!(largest_gap(&svm.scores(at).unwrap(), &grid) < 1e-3);
        let probabilities = svm.probabilities(at).unwrap();
        assert!(probabilities.iter().is_sorted() && probabilities[0] < 0.4 && probabilities[24] > 0.6);
        assert_eq!(svm.classes(at).unwrap(), probabilities.mapv(|p| p > 0.5));
    }
}

#[test]
fn probabilities_on_noise_stay_modest() {
    let (x, _) = noisy(300, 10);
    let (_, labels) = noisy(301, 3);
    let params = Svm::params().c(100.0);
    assert!(matches!(
        fit(&params, &x, &labels[1..]).unwrap().probabilities(x.view()),
        Err(Error::Uncalibrated)
    ));
    let svm = fit(&params.probabilities(true), &x, &labels[1..]).unwrap();
    assert!(svm.probabilities(x.view()).unwrap().iter().all(|p| (0.2..0.6).contains(p)));
}

#[test]
fn impossible_settings_name_their_parameter() {
    let (x, labels) = noisy(200, 3);
    let linear = Svm::params().kernel(Kernel::Linear);
    for (params, words) in [
        (Svm::params().c(f64::NAN), "`c`"),
        (Svm::params().c(1e300), "`c`"),
        (Svm::params().kernel(Kernel::Rbf { gamma: 0.0 }), "`gamma`"),
        (Svm::params().nu(0.99), "rarer class"),
        (linear.nu(0.05), "no margin"),
        (Svm::params().kernel(DEGREE_ONE).nu(0.05), "no margin"),
    ] {
        let message = fit(&params, &x, &labels).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn saves_exactly_and_refuses_edits() {
    let (x, labels) = noisy(60, 3);
    for (_, kernel) in KERNELS {
        let svm = fit(&Svm::params().kernel(kernel).probabilities(true), &x, &labels).unwrap();
        let text = serde_json::to_string(&svm).unwrap();
        let loaded: Svm = serde_json::from_str(&text).unwrap();
        assert_eq!(loaded.probabilities(x.view()).unwrap(), svm.probabilities(x.view()).unwrap());
        for (from, to) in
            [(r#""columns":3"#, r#""columns":4"#), (r#""coefficients":["#, r#""coefficients":[1,"#)]
        {
            assert!(serde_json::from_str::<Svm>(&text.replace(from, to)).is_err());
        }
    }
}

#[test]
fn a_column_that_drowns_the_others_is_named() {
    let labels: Vec<bool> = (0..60).map(|row| row % 2 == 0).collect();
    let warning = |scale: f64| {
        let x = ndarray::Array2::from_shape_fn((60, 2), |(row, at)| {
            [(row % 2) as f64, (row % 7) as f64 * scale][at]
        });
        Svm::params().train(&TrainingSet::new(x.view(), &labels).unwrap()).unwrap().warning()
    };
    assert_eq!(warning(1.0), None);
    assert!(warning(1e6).unwrap().starts_with("column 1 is on so large a scale"));
}
