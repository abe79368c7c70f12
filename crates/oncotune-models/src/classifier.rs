//! What every model can do, and what every set of parameters can do.

use ndarray::{Array1, ArrayView2};

use crate::{Error, Result, TrainingSet};

/// A fitted binary classifier. `true` is the positive class.
pub trait Classifier: Send + Sync {
    /// One score per row, rising with the positive class.
    ///
    /// Fails if `x` is not as wide as the training matrix, or holds values that the model cannot take.
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>>;

    /// The probability that a score stands for; it never falls as the score rises.
    ///
    /// By default scores are log-odds. A model with margins only returns `None` for every score.
    fn probability_of(&self, score: f64) -> Option<f64> {
        Some(sigmoid(score))
    }

    /// The probability of the positive class, per row.
    fn probabilities(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        let mut values = self.scores(x)?;
        for value in &mut values {
            *value = self.probability_of(*value).ok_or(Error::Uncalibrated)?;
        }
        Ok(values)
    }

    /// The likelier class per row: a probability above one half or, without one, a positive score.
    fn classes(&self, x: ArrayView2<'_, f64>) -> Result<Array1<bool>> {
        let positive = |score| self.probability_of(score).map_or(score > 0.0, |p| p > 0.5);
        Ok(self.scores(x)?.mapv(positive))
    }

    /// What the user should know about this fit, such as a solver that stopped at its limit.
    fn warning(&self) -> Option<String> {
        None
    }
}

/// Parameters that can be fitted to labelled rows.
///
/// This is linfa's `Fit` with checked data and `f64` weights; the built-in parameters implement both.
pub trait Train: Send + Sync {
    /// The fitted model.
    type Model: Classifier;

    /// Checks the parameters, then fits a model.
    fn train(&self, rows: &TrainingSet<'_>) -> Result<Self::Model>;
}

/// The probability that has the given log-odds.
#[inline]
pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The log-odds of a probability, kept finite at 0 and 1.
#[inline]
pub fn logit(probability: f64) -> f64 {
    let p = probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON);
    (p / (1.0 - p)).ln()
}

pub(crate) fn require_width(x: ArrayView2<'_, f64>, expected: usize) -> Result<()> {
    match x.ncols() {
        found if found == expected => Ok(()),
        found => Err(Error::Width { expected, found }),
    }
}

pub(crate) fn require_finite(x: ArrayView2<'_, f64>) -> Result<()> {
    // The branch-free pass vectorises; the position is only sought once there is one.
    if x.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    match x.indexed_iter().find(|(_, value)| !value.is_finite()) {
        Some(((row, column), &value)) => Err(Error::NotFinite { row, column, value }),
        None => Ok(()),
    }
}
