//! Linear and quadratic discriminant analysis, and Gaussian naive Bayes.

use linfa_linalg::cholesky::Cholesky;
use linfa_linalg::triangular::{SolveTriangular, UPLO};
use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::standard::Standard;
use super::{corrupt_unless, dot, score_rows};
use crate::classifier::require_finite;
use crate::params::{model_params, require};
use crate::{Classifier, Error, Result, TrainingSet};

/// One Gaussian per class, compared by Bayes' rule: LDA, QDA or Gaussian naive Bayes, by its [`Covariance`].
///
/// Means and covariances are the maximum-likelihood estimates, and priors the classes' shares of the weight
/// (Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning*, sections 4.3 and 6.6.3).
/// Constant and collinear columns are allowed. Fitting costs rows × columns², and naive Bayes rows × columns.
#[doc(alias = "LDA", alias = "QDA", alias = "GaussianNB")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Discriminant(Parts);

/// The log-odds, as a polynomial in the standardised columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    columns: Vec<Standard>,
    intercept: f64,
    linear: Vec<f64>,
    /// Entry `[i][j]` multiplies columns `i` and `i + j`; entries left off are 0.
    quadratic: Vec<Vec<f64>>,
}

/// What a [`Discriminant`] assumes of the two classes' covariances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Covariance {
    /// They are equal: linear discriminant analysis.
    #[default]
    Shared,
    /// Nothing: quadratic discriminant analysis.
    PerClass,
    /// Columns are independent within a class: Gaussian naive Bayes.
    Diagonal,
}

/// Checked [`DiscriminantParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct DiscriminantValidParams {
    covariance: Covariance,
    smoothing: f64,
}

impl Default for DiscriminantValidParams {
    fn default() -> Self {
        Self { covariance: Covariance::Shared, smoothing: 1e-9 }
    }
}

model_params! {
    /// The parameters of a [`Discriminant`].
    DiscriminantParams(DiscriminantValidParams) => Discriminant
}

impl Discriminant {
    /// Linear discriminant analysis.
    pub fn linear() -> DiscriminantParams {
        Self::params().covariance(Covariance::Shared)
    }

    /// Quadratic discriminant analysis.
    pub fn quadratic() -> DiscriminantParams {
        Self::params().covariance(Covariance::PerClass)
    }

    /// Gaussian naive Bayes.
    pub fn naive_bayes() -> DiscriminantParams {
        Self::params().covariance(Covariance::Diagonal)
    }
}

impl DiscriminantParams {
    /// The form of the covariances; shared by default.
    pub fn covariance(mut self, covariance: Covariance) -> Self {
        self.0.covariance = covariance;
        self
    }

    /// The share of each column's variance that is added to its variance in each class; 1e-9 by default.
    pub fn smoothing(mut self, smoothing: f64) -> Self {
        self.0.smoothing = smoothing;
        self
    }
}

/// A class's mean, and the upper triangle of its covariance in the layout of [`Parts::quadratic`].
struct Gaussian {
    mean: Vec<f64>,
    covariance: Vec<Vec<f64>>,
}

impl DiscriminantValidParams {
    fn check(&self) -> Result<()> {
        require(self.smoothing > 0.0 && self.smoothing.is_finite(), "smoothing", self.smoothing, "above 0")
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Discriminant> {
        require_finite(rows.x())?;
        let columns = Standard::fit(rows)?;
        let totals = rows.class_weights();
        let mut classes = self.gaussians(rows, &columns);
        if self.covariance == Covariance::Shared {
            let [negative, positive] = classes.each_mut().map(|class| class.covariance.iter_mut().flatten());
            for (a, b) in negative.zip(positive) {
                *a += (*b - *a) * (totals[1] / (totals[0] + totals[1]));
                *b = *a;
            }
        }
        let [negative, mut odds] = [self.log_density(&classes[0])?, self.log_density(&classes[1])?];
        odds.intercept += totals[1].ln() - totals[0].ln() - negative.intercept;
        let terms = odds.linear.iter_mut().chain(odds.quadratic.iter_mut().flatten());
        terms
            .zip(negative.linear.iter().chain(negative.quadratic.iter().flatten()))
            .for_each(|(a, b)| *a -= b);
        if self.covariance == Covariance::Shared {
            odds.quadratic.clear();
        }
        Ok(Discriminant(Parts { columns, ..odds }))
    }

    /// Both classes in one pass, by West's weighted update of a mean and its sums of squares.
    fn gaussians(&self, rows: &TrainingSet<'_>, columns: &[Standard]) -> [Gaussian; 2] {
        let width = columns.len();
        let span = |i| if self.covariance == Covariance::Diagonal { 1 } else { width - i };
        let mut classes = [(); 2].map(|()| Gaussian {
            mean: vec![0.0; width],
            covariance: (0..width).map(|i| vec![0.0; span(i)]).collect(),
        });
        let (totals, mut seen, mut gaps) = (rows.class_weights(), [0.0; 2], Vec::new());
        for (index, row) in rows.x().outer_iter().enumerate().filter(|&(index, _)| rows.weight(index) > 0.0) {
            let (label, weight) = (usize::from(rows.labels()[index]), rows.weight(index));
            let Gaussian { mean, covariance } = &mut classes[label];
            seen[label] += weight;
            let step = weight / seen[label];
            gaps.clear();
            Standard::extend(columns, row, &mut gaps);
            for (gap, mean) in gaps.iter_mut().zip(mean) {
                *gap -= *mean;
                *mean += step * *gap;
            }
            let share = weight * (1.0 - step) / totals[label];
            for (i, products) in covariance.iter_mut().enumerate() {
                let scaled = share * gaps[i];
                products.iter_mut().zip(&gaps[i..]).for_each(|(product, gap)| *product += scaled * gap);
            }
        }
        classes
    }

    /// The logarithm of a class's density, less the constant that both classes have.
    fn log_density(&self, Gaussian { mean, covariance }: &Gaussian) -> Result<Parts> {
        let width = mean.len();
        let mut parts =
            Parts { columns: Vec::new(), intercept: 0.0, linear: Vec::new(), quadratic: Vec::new() };
        // Independent columns are blocks of one, so a wide matrix needs no wide decomposition.
        let block = covariance[0].len();
        for start in (0..width).step_by(block) {
            let matrix = Array2::from_shape_fn((block, block), |(i, j)| {
                covariance[start + i.min(j)][i.abs_diff(j)] + if i == j { self.smoothing } else { 0.0 }
            });
            let singular = |_| Error::Numerical("a class's covariance is singular; raise `smoothing`".into());
            let root = matrix.cholesky().map_err(singular)?;
            let inverse = root.solve_triangular(&Array2::eye(block), UPLO::Lower).map_err(singular)?;
            // Not `dot`, whose last bits depend on the processor.
            let inverse: Vec<_> = inverse.columns().into_iter().map(|column| column.to_vec()).collect();
            let mean = &mean[start..start + block];
            for i in 0..block {
                let precision: Vec<f64> = inverse.iter().map(|column| dot(&inverse[i], column)).collect();
                let linear = dot(&precision, mean);
                parts.intercept -= root[(i, i)].ln() + 0.5 * linear * mean[i];
                parts.linear.push(linear);
                parts
                    .quadratic
                    .push((i..block).map(|j| precision[j] * if i == j { -0.5 } else { -1.0 }).collect());
            }
        }
        Ok(parts)
    }
}

impl Classifier for Discriminant {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        let Parts { columns, intercept, linear, quadratic } = &self.0;
        score_rows(x, columns.len(), |row, z: &mut Vec<f64>| {
            z.clear();
            Standard::extend(columns, row, z);
            let squares: f64 =
                quadratic.iter().enumerate().map(|(i, terms)| z[i] * dot(terms, &z[i..])).sum();
            intercept + dot(linear, z) + squares
        })
    }
}

impl TryFrom<Parts> for Discriminant {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let width = parts.columns.len();
        let square_fits =
            parts.quadratic.iter().enumerate().all(|(i, terms)| i + terms.len().max(1) <= width);
        let fits = width > 0 && parts.linear.len() == width && square_fits;
        corrupt_unless(fits, "a discriminant's terms do not match its columns").map(|()| Self(parts))
    }
}

impl From<Discriminant> for Parts {
    fn from(model: Discriminant) -> Self {
        model.0
    }
}
