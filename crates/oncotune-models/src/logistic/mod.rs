//! Logistic regression with an L2 penalty: the baseline that clinicians expect.
//!
//! It minimises `|w|² / 2 + c · Σ weight · log loss` with a free intercept, as scikit-learn's
//! `LogisticRegression` does. Newton's method takes about six steps of `rows · columns²` operations
//! each. From 24 columns up, L-BFGS goes first, at `rows · columns` a step, and Newton's method finishes
//! if that is slow. Neither needs scaling to converge, though the penalty treats columns by their units.
//!
//! ```
//! use ndarray::array;
//! use oncotune_models::{Classifier, Logistic, Train, TrainingSet};
//!
//! let x = array![[1.0], [2.0], [6.0], [7.0]];
//! let model = Logistic::params().train(&TrainingSet::new(x.view(), &[false, false, true, true])?)?;
//! assert!(model.coefficients()[0] > 0.0);
//! assert!((model.probabilities(array![[4.0]].view())?[0] - 0.5).abs() < 1e-9);
//! # Ok::<(), oncotune_models::Error>(())
//! ```

mod lbfgs;
mod newton;
mod problem;

use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

pub(crate) use self::problem::{Problem, Solution};
use crate::classifier::{require_finite, require_width};
use crate::params::{model_params, require};
use crate::{ClassWeight, Classifier, Error, Result, TrainingSet};

/// A fitted logistic regression. Its scores are log-odds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Logistic {
    coefficients: Vec<f64>,
    intercept: f64,
    converged: bool,
}

impl Logistic {
    /// The change in log-odds per unit of each column; its exponential is the odds ratio.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The log-odds of a row of zeros.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }
}

impl Classifier for Logistic {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        linear_scores(x, &self.coefficients, self.intercept)
    }

    fn warning(&self) -> Option<String> {
        (!self.converged).then(|| "logistic regression stopped before it converged; lower `c`".into())
    }
}

/// `x · coefficients + intercept`, with the same bits for any memory layout of `x`.
pub(crate) fn linear_scores(
    x: ArrayView2<'_, f64>,
    coefficients: &[f64],
    intercept: f64,
) -> Result<Array1<f64>> {
    require_width(x, coefficients.len())?;
    let mut scores = Array1::from_elem(x.nrows(), intercept);
    // Column by column within a block of rows: the sums of different rows overlap in the processor.
    let blocks = x.axis_chunks_iter(ndarray::Axis(0), 64);
    for (block, mut scores) in blocks.zip(scores.axis_chunks_iter_mut(ndarray::Axis(0), 64)) {
        for (column, &coefficient) in block.columns().into_iter().zip(coefficients) {
            scores.scaled_add(coefficient, &column);
        }
    }
    require_finite_scores(x, scores)
}

/// Passes finite scores on; otherwise blames a value of `x`, or else overflow.
pub(crate) fn require_finite_scores(x: ArrayView2<'_, f64>, scores: Array1<f64>) -> Result<Array1<f64>> {
    let Some(row) = scores.iter().position(|score| !score.is_finite()) else { return Ok(scores) };
    require_finite(x)?;
    Err(Error::Numerical(format!(
        "the score of row {row} overflows; its values are far beyond those of training"
    )))
}

#[derive(Deserialize)]
struct Saved {
    coefficients: Vec<f64>,
    intercept: f64,
    converged: bool,
}

impl TryFrom<Saved> for Logistic {
    type Error = Error;

    fn try_from(Saved { coefficients, intercept, converged }: Saved) -> Result<Self> {
        if coefficients.is_empty() || !coefficients.iter().chain([&intercept]).all(|value| value.is_finite())
        {
            return Err(Error::Corrupt("logistic regression needs one finite coefficient per column".into()));
        }
        Ok(Self { coefficients, intercept, converged })
    }
}

/// Checked parameters of [`Logistic`].
#[derive(Clone, Debug, PartialEq)]
pub struct LogisticValidParams {
    c: f64,
    class_weight: ClassWeight,
}

model_params! {
    /// Parameters of [`Logistic`].
    LogisticParams(LogisticValidParams) => Logistic
}

impl LogisticParams {
    /// The weight of the loss against the penalty; larger fits more closely. Default 1.
    pub fn c(mut self, c: f64) -> Self {
        self.0.c = c;
        self
    }

    /// How much each class counts. Unequal weights shift the probabilities. Default equal.
    pub fn class_weight(mut self, class_weight: ClassWeight) -> Self {
        self.0.class_weight = class_weight;
        self
    }
}

impl Default for LogisticValidParams {
    fn default() -> Self {
        Self { c: 1.0, class_weight: ClassWeight::Equal }
    }
}

impl LogisticValidParams {
    fn check(&self) -> Result<()> {
        require(self.c.is_normal() && self.c > 0.0, "c", self.c, "finite and above 0")?;
        self.class_weight.check()
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Logistic> {
        let factors = self.class_weight.factors(rows.class_weights());
        let (targets, weights): (Vec<f64>, Vec<f64>) = (rows.labels().iter().enumerate())
            .map(|(row, &label)| (f64::from(label), rows.weight(row) * factors[usize::from(label)]))
            .unzip();
        let Solution { coefficients, intercept, converged } =
            Problem::new(rows.x(), &targets, weights, 1.0 / self.c).minimise(None)?;
        Ok(Logistic { coefficients, intercept, converged })
    }
}
