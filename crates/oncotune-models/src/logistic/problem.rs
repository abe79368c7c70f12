//! The penalised cross-entropy of a linear model, and the choice of its solver.

use fearless_simd::{f64x8, prelude::*};
use ndarray::ArrayView2;
use oncotune_simd::exp;

use super::newton;
use crate::Result;

/// With fewer columns, a Newton step costs little more than a pass over the rows.
const MANY_COLUMNS: usize = 24;

/// The weighted cross-entropy against targets from 0 to 1, plus `penalty / 2` times the squared
/// coefficients. The intercept is free.
pub(crate) struct Problem<'a> {
    pub(super) x: ArrayView2<'a, f64>,
    pub(super) targets: &'a [f64],
    /// They sum to 1.
    pub(super) weights: Vec<f64>,
    pub(super) penalty: f64,
    /// How far a score must be on its target's side for even odds. A wide margin makes the loss a rounded hinge.
    pub(crate) margin: f64,
    /// The fit ends when a step promises less than this share of the loss. That last step is still taken.
    pub(crate) tolerance: f64,
}

/// Scores that are linear in a row.
pub(crate) struct Solution {
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercept: f64,
    pub(super) converged: bool,
}

impl Solution {
    pub(crate) fn times(mut self, factor: f64) -> Self {
        self.coefficients.iter_mut().chain([&mut self.intercept]).for_each(|value| *value *= factor);
        self
    }
}

impl<'a> Problem<'a> {
    pub(crate) fn new<'x: 'a>(
        x: ArrayView2<'x, f64>,
        targets: &'a [f64],
        mut weights: Vec<f64>,
        penalty: f64,
    ) -> Self {
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        Self { x: x.reborrow(), targets, weights, penalty: penalty / total, margin: 0.0, tolerance: 1e-7 }
    }

    /// Minimises from `start`, or else from the best constant.
    pub(crate) fn minimise(&self, start: Option<Solution>) -> Result<Solution> {
        let (rows, columns) = self.x.dim();
        // About what Newton's method would cost.
        let passes = columns / 2 + columns * columns / (2 * rows);
        match (columns >= MANY_COLUMNS).then(|| self.lbfgs(start.as_ref(), passes)).flatten() {
            Some(solution) if solution.converged => Ok(solution),
            nearer => newton::minimise(self, nearer.or(start)),
        }
    }
}

/// Replaces the scores in `slopes` with the derivatives, and returns the cross-entropy.
#[inline(always)]
pub(super) fn differentiate<S: Simd>(
    simd: S,
    margin: f64,
    targets: &[f64],
    weights: &[f64],
    slopes: &mut [f64],
    curvatures: &mut [f64],
) -> f64 {
    let mut loss = f64x8::splat(simd, 0.0);
    let given = targets.chunks_exact(8).zip(weights.chunks_exact(8));
    let wanted = slopes.chunks_exact_mut(8).zip(curvatures.chunks_exact_mut(8));
    for ((target, weight), (slope, curvature)) in given.zip(wanted) {
        let (target, weight) = (f64x8::from_slice(simd, target), f64x8::from_slice(simd, weight));
        let log_odds = f64x8::from_slice(simd, slope) - (target - 0.5) * (2.0 * margin);
        let tail = exp((-log_odds.abs()).max(-200.0));
        let likelier = (tail + 1.0).recip();
        let probability = log_odds.simd_gt(0.0).select(likelier, tail * likelier);
        loss += weight * (log_odds.max(0.0) - target * log_odds + ln_1p(tail));
        (weight * (probability - target)).store_slice(slope);
        (weight * tail * likelier * likelier).store_slice(curvature);
    }
    loss.reduce_sum()
}

/// `ln(1 + x)` for `x` from 0 to 1, as `2 atanh(x / (2 + x))`.
#[inline(always)]
fn ln_1p<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let ratio = x / (x + 2.0);
    let square = ratio * ratio;
    let mut series = f64x8::splat(x.token(), 0.0);
    for term in (0..14).rev() {
        series = series.mul_add_precise(square, 2.0 / f64::from(2 * term + 1));
    }
    series * ratio
}
