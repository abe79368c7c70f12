//! What every model can do, and what every set of parameters can do.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ndarray::{Array1, ArrayView2};
use rayon::prelude::*;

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
        let (mut values, lacks_one) = (self.scores(x)?, AtomicBool::new(false));
        let convert = |value: &mut f64| match self.probability_of(*value) {
            Some(probability) => *value = probability,
            None => lacks_one.store(true, Relaxed),
        };
        match values.as_slice_mut() {
            Some(values) => for_each_chunk(values, 4096, |_, values| values.iter_mut().for_each(convert)),
            None => values.iter_mut().for_each(convert),
        }
        if lacks_one.into_inner() { Err(Error::Uncalibrated) } else { Ok(values) }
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

/// Works on each chunk of `values`, given where it begins. A single chunk stays on the calling thread.
pub(crate) fn for_each_chunk(values: &mut [f64], size: usize, work: impl Fn(usize, &mut [f64]) + Sync) {
    if values.len() > size {
        values.par_chunks_mut(size).enumerate().for_each(|(chunk, values)| work(chunk * size, values));
    } else if !values.is_empty() {
        work(0, values);
    }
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
