//! The linear SVM, by Mehrotra's predictor-corrector interior-point method.
//!
//! With fewer columns than rows the kernel matrix has low rank, where SMO takes a number of steps that
//! grows with `c` and the columns' units. This takes 10 to 50 Newton steps of `rows · columns²`
//! operations whatever they are (Ferris and Munson 2002).
//!
//! Each row's margin is `target + surplus - shortfall`, where the target is 1 for C. For nu it is a
//! variable, carried as one more column. The row's dual variable is `share` times its limit.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::{Array1, ArrayView2};
use oncotune_simd::{Aligned, level};

use crate::Result;
use crate::design::{Cholesky, Design};

const MAX_ITERATIONS: usize = 150;

/// Returns the coefficients of the columns, and whether it converged.
/// `limits` are those of [`Dual`](super::dual::Dual), and `tolerance` is the duality gap
/// at which to stop, as a share of the objective.
pub(super) fn solve(
    x: ArrayView2<'_, f64>,
    limits: &[f64],
    nu: Option<f64>,
    tolerance: f64,
    max_iterations: usize,
) -> Result<(Vec<f64>, bool)> {
    let total: f64 = limits.iter().map(|limit| limit.abs()).sum();
    let weights = Aligned::padded(limits.iter().map(|limit| limit.abs() / total));
    let signs = Aligned::padded(limits.iter().map(|limit| limit.signum()));
    let target_column = nu.map(|_| Vec::from_iter(signs.iter().map(|sign| -sign)));
    // For nu the penalty only sets the scale of the solution.
    let design =
        Design::new(x, &weights, if nu.is_some() { 1.0 } else { 1.0 / total }, target_column.as_deref())?;
    let problem = Problem { design, weights, signs, nu };
    let (beta, converged) =
        dispatch!(level(), simd => problem.solve(simd, tolerance, max_iterations.min(MAX_ITERATIONS)));
    Ok((problem.design.unscale(&beta).0, converged))
}

struct Problem {
    design: Design,
    /// Each row's share of all limits.
    weights: Aligned<f64>,
    signs: Aligned<f64>,
    nu: Option<f64>,
}

/// The variables of eight rows, or a change to them.
#[derive(Clone, Copy)]
struct Point<S: Simd> {
    share: f64x8<S>,
    /// `1 - share`, kept apart because either may be tiny.
    spare: f64x8<S>,
    surplus: f64x8<S>,
    shortfall: f64x8<S>,
}

impl<S: Simd> Point<S> {
    #[inline(always)]
    fn plus(self, length: f64, change: Self) -> Self {
        Self {
            share: self.share + change.share * length,
            spare: self.spare + change.spare * length,
            surplus: self.surplus + change.surplus * length,
            shortfall: self.shortfall + change.shortfall * length,
        }
    }

    /// The mean of the two products that are 0 at the solution.
    #[inline(always)]
    fn gap(self) -> f64x8<S> {
        (self.share * self.surplus + self.spare * self.shortfall) * 0.5
    }
}

/// Eight rows, with what a Newton step needs of them.
#[derive(Clone, Copy)]
struct Rows<S: Simd> {
    at: Point<S>,
    change: Point<S>,
    weight: f64x8<S>,
    sign: f64x8<S>,
    /// How fast the share falls as the margin grows.
    response: f64x8<S>,
}

impl Problem {
    #[inline(always)]
    fn solve<S: Simd>(&self, simd: S, tolerance: f64, max_iterations: usize) -> (Array1<f64>, bool) {
        let (zero, half) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.5));
        let target = f64::from(self.nu.is_none());
        let at = Point { share: half, spare: half, surplus: zero + 2.0, shortfall: zero + 2.0 + target };
        let mut all = Vec::with_capacity(self.weights.len() / 8);
        for (weight, sign) in self.weights.chunks_exact(8).zip(self.signs.chunks_exact(8)) {
            let (weight, sign) = (f64x8::from_slice(simd, weight), f64x8::from_slice(simd, sign));
            all.push(Rows { at, change: at, weight, sign, response: zero });
        }
        let mut beta = Array1::zeros(self.design.width());
        let mut scratch = Aligned::zeros(self.weights.len());
        let mut length = 0.0;
        for _ in 0..max_iterations {
            let (mut gap, mut loss) = (zero, zero);
            for (rows, curvature) in all.iter_mut().zip(scratch.chunks_exact_mut(8)) {
                rows.at = rows.at.plus(length, rows.change);
                let Point { share, spare, surplus, shortfall } = rows.at;
                rows.response = share * spare / (shortfall * share + surplus * spare);
                rows.change = Point { share: zero, spare: zero, surplus: zero, shortfall: zero };
                (rows.weight * rows.response).store_slice(curvature);
                gap += rows.weight * rows.at.gap();
                loss += rows.weight * shortfall;
            }
            let gap = gap.reduce_sum();
            let penalty = (&beta * &beta).dot(&self.design.penalties);
            if gap < tolerance * (penalty + target * loss.reduce_sum()) {
                return (beta, true);
            }
            let hessian = self.design.hessian(&scratch);
            let (_, longest) = self.direction(simd, &mut all, &hessian, &beta, 0.0, &mut scratch);
            let mut predicted = zero;
            for rows in &all {
                predicted += rows.weight * rows.at.plus(longest.min(1.0), rows.change).gap();
            }
            let aim = gap * (predicted.reduce_sum() / gap).powi(3);
            let (step, longest) = self.direction(simd, &mut all, &hessian, &beta, aim, &mut scratch);
            length = (0.99 * longest).min(1.0);
            if gap < 1e-60 || !step.sum().is_finite() {
                break;
            }
            beta.scaled_add(length, &step);
        }
        (beta, false)
    }

    /// The Newton step towards products of `aim`, corrected for the curvature of the change now in
    /// `all`, which it replaces. Returns the step of `beta`, and the length at which a variable hits 0.
    #[inline(always)]
    fn direction<S: Simd>(
        &self,
        simd: S,
        all: &mut [Rows<S>],
        hessian: &Cholesky,
        beta: &Array1<f64>,
        aim: f64,
        scratch: &mut [f64],
    ) -> (Array1<f64>, f64) {
        let aim = f64x8::splat(simd, aim);
        for (Rows { at, change, weight, sign, response }, pull) in
            all.iter_mut().zip(scratch.chunks_exact_mut(8))
        {
            change.surplus = (aim - change.share * change.surplus) / at.share - at.surplus;
            change.shortfall = (aim - change.spare * change.shortfall) / at.spare - at.shortfall;
            (*weight * *sign * (at.share + *response * (change.surplus - change.shortfall)))
                .store_slice(pull);
        }
        let mut right = self.design.transposed_times(scratch) - &self.design.penalties * beta;
        right[beta.len() - 1] += self.nu.unwrap_or(0.0);
        let step = hessian.solve(&right);
        self.design.times(&step, scratch);
        let mut steepest = f64x8::splat(simd, 0.0);
        for (Rows { at, change, sign, response, .. }, moved) in all.iter_mut().zip(scratch.chunks_exact(8)) {
            change.share =
                *response * (change.surplus - change.shortfall - *sign * f64x8::from_slice(simd, moved));
            change.spare = -change.share;
            let (of_share, of_spare) = (change.share / at.share, change.spare / at.spare);
            change.surplus -= at.surplus * of_share;
            change.shortfall -= at.shortfall * of_spare;
            let of_slacks = (change.surplus / at.surplus).min(change.shortfall / at.shortfall);
            steepest = steepest.min(of_share.min(of_spare).min(of_slacks));
        }
        (step, 1.0 / steepest.reduce_min().abs())
    }
}
