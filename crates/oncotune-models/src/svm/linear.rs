//! The linear SVM on many rows, by way of a few (after Portnoy and Koenker 1997).
//!
//! The loss is linear on either side of the margin. So the rows of a class that a rough solution
//! puts far to one side can be pooled into their mean. If they are still on that side once the smaller
//! problem is solved, its solution is exact.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use super::dual::{Extremes, Solution};
use super::interior;
use crate::Result;
use crate::distinct::select_rows;
use crate::logistic::{self, linear_scores};

const TOLERANCE: f64 = 1e-8;
/// The margins of the two rounded hinges that lead to the rough solution, each with its tolerance.
const ROUGH_STEPS: [(f64, f64); 2] = [(2.0, 1e-1), (10.0, 1e-5)];
/// Tries at pooling, before all rows are solved for.
const ROUNDS: usize = 2;

/// The solution, with a coefficient per column. `limits` are those of [`Dual`](super::dual::Dual).
pub(super) fn solve(
    x: ArrayView2<'_, f64>,
    limits: &[f64],
    nu: Option<f64>,
    max_iterations: usize,
) -> Result<Solution> {
    let solve_on = |x: ArrayView2<'_, f64>, limits: &[f64]| -> Result<Solution> {
        let (coefficients, converged) = interior::solve(x, limits, nu, TOLERANCE, max_iterations)?;
        let levels = levels(&linear_scores(x, &coefficients, 0.0)?, limits, nu);
        Ok(Solution { coefficients, levels, converged })
    };
    // How far each row is outside the margin.
    let clearances = |coefficients: &[f64], intercept: f64| -> Result<Vec<f64>> {
        let scores = linear_scores(x, coefficients, intercept)?;
        Ok(scores.iter().zip(limits).map(|(score, limit)| limit.signum() * score - 1.0).collect())
    };
    // About one row for each column lies on the margin, and the rough solution leaves a band in doubt.
    let few = 100 + 4 * x.ncols() + x.nrows() / 16;
    if nu.is_none()
        && x.nrows() > 3 * few
        && let Ok(rough) = rounded_hinge(x, limits)
    {
        let mut before = clearances(&rough.coefficients, rough.intercept)?;
        let mut apart = vec![false; limits.len()];
        for _ in 0..ROUNDS {
            let mut distances = Vec::from_iter(before.iter().map(|clearance| clearance.abs()));
            let band = *distances.select_nth_unstable_by(few, f64::total_cmp).1;
            apart.iter_mut().zip(&before).for_each(|(apart, clearance)| *apart |= clearance.abs() <= band);
            let (pooled, pooled_limits) = pool(x, limits, &before, &apart);
            let solution = solve_on(pooled.view(), &pooled_limits)?;
            let after = clearances(&solution.coefficients, solution.levels[0])?;
            let crossed =
                Vec::from_iter((0..apart.len()).filter(|&row| !apart[row] && before[row] * after[row] < 0.0));
            if crossed.is_empty() && solution.converged {
                return Ok(solution);
            } else if crossed.len() > few {
                break;
            }
            crossed.into_iter().for_each(|row| apart[row] = true);
            before = after;
        }
    }
    solve_on(x, limits)
}

/// Nearly the solution: that of a logistic loss, which is ever more like the hinge as its margin widens.
fn rounded_hinge(x: ArrayView2<'_, f64>, limits: &[f64]) -> Result<logistic::Solution> {
    let targets = Vec::from_iter(limits.iter().map(|&limit| f64::from(limit > 0.0)));
    let solve = |(margin, tolerance): (f64, f64), start: Option<logistic::Solution>| -> Result<_> {
        let weights = limits.iter().map(|limit| limit.abs()).collect();
        let mut problem = logistic::Problem::new(x, &targets, weights, 1.0 / margin);
        (problem.margin, problem.tolerance) = (margin, tolerance);
        Ok(problem.minimise(start.map(|start| start.times(margin)))?.times(1.0 / margin))
    };
    solve(ROUGH_STEPS[1], Some(solve(ROUGH_STEPS[0], None)?))
}

/// The rows that are kept apart, then the mean of the rest for each class and side of the margin.
fn pool(
    x: ArrayView2<'_, f64>,
    limits: &[f64],
    clearances: &[f64],
    apart: &[bool],
) -> (Array2<f64>, Vec<f64>) {
    let (mut sums, mut totals) = (Array2::<f64>::zeros((4, x.ncols())), [0.0; 4]);
    let (kept, pooled): (Vec<_>, Vec<_>) = (0..limits.len()).partition(|&row| apart[row]);
    for row in pooled {
        let pool = 2 * usize::from(limits[row] > 0.0) + usize::from(clearances[row] > 0.0);
        ndarray::azip!((sum in sums.row_mut(pool), value in x.row(row)) *sum += limits[row] * value);
        totals[pool] += limits[row];
    }
    let pools = Vec::from_iter((0..4).filter(|&pool| totals[pool] != 0.0));
    let means = Array2::from_shape_fn((pools.len(), x.ncols()), |(at, column)| {
        sums[[pools[at], column]] / totals[pools[at]]
    });
    let limits = kept.iter().map(|&row| limits[row]).chain(pools.iter().map(|&pool| totals[pool]));
    (concatenate![Axis(0), select_rows(x, &kept), means], limits.collect())
}

/// The best level of each side for these scores. Where a range is equally good, libsvm takes its middle.
fn levels(scores: &Array1<f64>, limits: &[f64], nu: Option<f64>) -> [f64; 2] {
    let total: f64 = limits.iter().map(|limit| limit.abs()).sum();
    let rows = || limits.iter().zip(scores);
    match nu {
        None => {
            let kinks = rows().map(|(limit, score)| (limit.signum() - score, limit.abs()));
            [quantile(kinks.collect(), limits.iter().map(|limit| limit.max(0.0)).sum()); 2]
        }
        Some(nu) => [-1.0, 1.0].map(|sign| {
            let margins = rows()
                .filter(|(limit, _)| *limit * sign > 0.0)
                .map(|(limit, score)| (sign * score, limit.abs()));
            -sign * quantile(margins.collect(), nu * total / 2.0)
        }),
    }
}

/// The point that has `mass` of the weight below it.
fn quantile(mut weighted: Vec<(f64, f64)>, mass: f64) -> f64 {
    weighted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let first_past = |mass: f64| {
        let mut below = 0.0;
        let past = weighted.iter().find(|(_, weight)| {
            below += weight;
            below > mass
        });
        past.map_or(f64::INFINITY, |point| point.0)
    };
    Extremes { rising: first_past(mass * (1.0 - 1e-9)), falling: first_past(mass * (1.0 + 1e-9)) }.level()
}
