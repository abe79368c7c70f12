//! Newton's method on the penalised cross-entropy of a linear model.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::{Array1, ArrayView2};

use super::Solution;
use crate::classifier::require_finite;
use crate::design::{Design, dot};
use crate::simd::{Aligned, exp, level};
use crate::{Result, logit};

const MAX_ITERATIONS: usize = 200;
/// The fit ends when a step promises less than this share of the loss. That last step is still taken.
const TOLERANCE: f64 = 1e-7;

/// Minimises from `start`, or else from the best constant. `weights` sum to 1.
pub(super) fn minimise(
    x: ArrayView2<'_, f64>,
    targets: &[f64],
    weights: &[f64],
    penalty: f64,
    start: Option<Solution>,
) -> Result<Solution> {
    require_finite(x)?;
    let weights = Aligned::padded(weights.iter().copied());
    let mut problem = Problem {
        design: Design::new(x, &weights, penalty, None)?,
        targets: Aligned::padded(targets.iter().copied()),
        slopes: Aligned::zeros(weights.len()),
        curvatures: Aligned::zeros(weights.len()),
        weights,
    };
    let mut beta = match start {
        Some(start) => problem.design.scale(&start.coefficients, start.intercept),
        None => problem.design.scale(&vec![0.0; x.ncols()], logit(dot(&problem.weights, &problem.targets))),
    };
    let mut loss = problem.move_to(&beta);
    let mut converged = false;
    for _ in 0..MAX_ITERATIONS {
        let gradient = problem.design.transposed_times(&problem.slopes) + &problem.design.penalties * &beta;
        let step = problem.design.hessian(&problem.curvatures).solve(&gradient);
        let promised = gradient.dot(&step);
        converged = promised <= TOLERANCE * loss;
        if converged {
            beta -= &step;
            break;
        }
        let accepted = (0..40).map(|halvings| 0.5_f64.powi(halvings)).find_map(|length| {
            let trial = &beta - &(length * &step);
            let there = problem.move_to(&trial);
            (there < loss - 1e-4 * length * promised).then_some((trial, there))
        });
        let Some(next) = accepted else { break };
        (beta, loss) = next;
    }
    let (coefficients, intercept) = problem.design.unscale(&beta);
    Ok(Solution { coefficients, intercept, converged })
}

struct Problem {
    design: Design,
    targets: Aligned<f64>,
    /// They sum to 1.
    weights: Aligned<f64>,
    /// The loss's first derivative by each row's log-odds, at the current point.
    slopes: Aligned<f64>,
    /// Its second derivative.
    curvatures: Aligned<f64>,
}

impl Problem {
    /// Makes `beta` the current point, and returns its loss.
    fn move_to(&mut self, beta: &Array1<f64>) -> f64 {
        self.design.times(beta, &mut self.slopes);
        let Self { targets, weights, slopes, curvatures, .. } = self;
        let loss = dispatch!(level(), simd => differentiate(simd, targets, weights, slopes, curvatures));
        loss + 0.5 * (beta * beta).dot(&self.design.penalties)
    }
}

/// Replaces the log-odds in `slopes` with the derivatives, and returns the cross-entropy.
#[inline(always)]
pub(super) fn differentiate<S: Simd>(
    simd: S,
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
        let log_odds = f64x8::from_slice(simd, slope);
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
