//! Limited-memory BFGS (Nocedal, 1980) on the same loss as [`newton`](super::newton), for many columns.
//!
//! A step is one pass over the rows, which are never copied. Columns are centred and scaled in the
//! arithmetic, so their units do not matter; columns that are much alike take many steps.

use std::collections::VecDeque;

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::{Array1, Axis, s};
use oncotune_simd::{level, prefetch};
use rayon::prelude::*;

use super::problem::{Problem, Solution, differentiate};
use crate::design::dot;
use crate::logit;

/// The steps whose curvature is remembered.
const MEMORY: usize = 12;
/// Rows that are scored, differentiated and summed while they are in cache.
const BLOCK: usize = 16;
/// Rows that share each load of the coefficients, and each store of the gradient.
const GROUP: usize = 4;
/// Values that are worth a thread. The parts depend on the shape alone, so the bits do too.
const VALUES_PER_PART: usize = 1 << 18;

impl Problem<'_> {
    /// The best point within so many passes; `None` if a column is not finite, or too large to square.
    pub(super) fn lbfgs(&self, start: Option<&Solution>, passes: usize) -> Option<Solution> {
        let (columns, prevalence) = (self.x.ncols(), dot(&self.weights, self.targets));
        let (means, variances) = self.moments();
        // The inverse curvature along each axis at the start. The intercept comes last.
        let spreads = variances.iter().map(|variance| (variance, self.penalty)).chain([(&1.0, 0.0)]);
        let reach: Array1<f64> = spreads
            .map(|(spread, penalty)| 1.0 / (prevalence * (1.0 - prevalence) * spread + penalty))
            .collect();
        if !reach.iter().all(|reach| reach.is_normal()) {
            return None;
        }
        let (coefficients, intercept) = match start {
            Some(start) => (start.coefficients.clone(), start.intercept + dot(&start.coefficients, &means)),
            None => (vec![0.0; columns], logit(prevalence)),
        };
        let mut beta = Array1::from_iter(coefficients.into_iter().chain([intercept]));
        let (mut loss, mut gradient) = self.evaluate(&beta, &means);
        let (mut history, mut length, mut converged) = (VecDeque::new(), 1.0, false);
        for _ in 0..passes {
            let step = direction(&gradient, &history, &reach);
            let promised = gradient.dot(&step);
            converged = (0.0..=self.tolerance * loss).contains(&promised);
            let trial = &beta - &(length * &step);
            if converged {
                beta = trial;
                break;
            }
            let (there, slope) = self.evaluate(&trial, &means);
            if there < loss - 1e-4 * length * promised.abs() {
                history.truncate(MEMORY - 1);
                history.push_front((&trial - &beta, &slope - &gradient));
                (beta, loss, gradient, length) = (trial, there, slope, 1.0);
            } else {
                length /= 4.0;
            }
        }
        let coefficients = beta.slice(s![..columns]).to_vec();
        Some(Solution { intercept: beta[columns] - dot(&coefficients, &means), coefficients, converged })
    }

    /// Each column's weighted mean and variance.
    fn moments(&self) -> (Vec<f64>, Vec<f64>) {
        // Measured from one of its own values, a constant column is exactly 0.
        let (origin, columns) = (self.x.row(0).to_vec(), self.x.ncols());
        let totals = self.sum(2 * columns, |first, values, totals| {
            let (sums, squares) = totals.split_at_mut(columns);
            dispatch!(level(), _ => {
                for (row, weight) in values.chunks_exact(columns).zip(&self.weights[first..]) {
                    for ((sum, square), (value, origin)) in sums.iter_mut().zip(&mut *squares).zip(row.iter().zip(&origin)) {
                        *sum += weight * (value - origin);
                        *square += weight * (value - origin) * (value - origin);
                    }
                }
            });
        });
        (0..columns).map(|at| (origin[at] + totals[at], totals[columns + at] - totals[at].powi(2))).unzip()
    }

    /// The loss and its gradient.
    fn evaluate(&self, beta: &Array1<f64>, means: &[f64]) -> (f64, Array1<f64>) {
        let (columns, beta) = (means.len(), beta.to_vec());
        let mut totals = self.sum(columns + 2, |first, values, totals| {
            dispatch!(level(), simd => self.add_rows(simd, first, values, &beta, means, totals));
        });
        totals.slice_mut(s![..columns]).scaled_add(self.penalty, &ndarray::aview1(&beta[..columns]));
        let loss = totals[columns + 1] + 0.5 * self.penalty * dot(&beta[..columns], &beta[..columns]);
        (loss, totals.slice_move(s![..=columns]))
    }

    /// Adds to `totals` the gradient of the rows from `first` on, and then their cross-entropy.
    #[inline(always)]
    fn add_rows<S: Simd>(
        &self,
        simd: S,
        first: usize,
        values: &[f64],
        beta: &[f64],
        means: &[f64],
        totals: &mut [f64],
    ) {
        let columns = means.len();
        let intercept = beta[columns] - dot(&beta[..columns], means);
        for (block, first) in values.chunks(BLOCK * columns).zip((first..).step_by(BLOCK)) {
            let [mut slopes, mut curvatures, mut targets, mut weights] = [[0.0; BLOCK]; 4];
            let rows = block.len() / columns;
            targets[..rows].copy_from_slice(&self.targets[first..][..rows]);
            weights[..rows].copy_from_slice(&self.weights[first..][..rows]);
            // The last row fills a short block up, with no weight.
            let row = |at: usize| &block[at.min(rows - 1) * columns..][..columns];
            let group = |top: usize| [row(top), row(top + 1), row(top + 2), row(top + 3)];
            for (slopes, top) in slopes.as_chunks_mut().0.iter_mut().zip((0..).step_by(GROUP)) {
                *slopes =
                    dots(simd, group(top), &beta[..columns], BLOCK * columns).map(|dot| dot + intercept);
            }
            totals[columns + 1] +=
                differentiate(simd, self.margin, &targets, &weights, &mut slopes, &mut curvatures);
            totals[columns] += slopes.iter().sum::<f64>();
            for (&slopes, top) in slopes.as_chunks().0.iter().zip((0..).step_by(GROUP)) {
                add_group(&mut totals[..columns], group(top), slopes, means);
            }
        }
    }

    /// Adds up what `add` makes of each part's first row and row-major values.
    fn sum(&self, length: usize, add: impl Fn(usize, &[f64], &mut [f64]) + Sync) -> Array1<f64> {
        let rows = VALUES_PER_PART.div_ceil(self.x.ncols()).next_multiple_of(BLOCK);
        let parts: Vec<_> = self.x.axis_chunks_iter(Axis(0), rows).collect();
        let sums = parts.into_par_iter().enumerate().map(|(part, x)| {
            let mut totals = vec![0.0; length];
            add(part * rows, x.as_standard_layout().as_slice().expect("the layout is standard"), &mut totals);
            Array1::from(totals)
        });
        sums.collect::<Vec<_>>().iter().fold(Array1::zeros(length), |total, part| total + part)
    }
}

/// Each row's product with `beta`. It also fetches the values that lie `ahead` of theirs.
#[inline(always)]
fn dots<S: Simd>(simd: S, rows: [&[f64]; GROUP], beta: &[f64], ahead: usize) -> [f64; GROUP] {
    let (factors, rest) = beta.as_chunks::<8>();
    let (mut lines, mut sums) = ([factors; GROUP], [f64x8::splat(simd, 0.0); GROUP]);
    for (lines, row) in lines.iter_mut().zip(rows) {
        *lines = &row.as_chunks().0[..factors.len()];
    }
    for (at, factors) in factors.iter().enumerate() {
        for (sum, lines) in sums.iter_mut().zip(lines) {
            prefetch(lines[at].as_ptr().wrapping_add(ahead));
            *sum =
                f64x8::from_slice(simd, &lines[at]).mul_add_precise(f64x8::from_slice(simd, factors), *sum);
        }
    }
    let mut dots = [0.0; GROUP];
    for ((dot, sum), row) in dots.iter_mut().zip(sums).zip(rows) {
        prefetch(row.as_ptr().wrapping_add(ahead + row.len() - 1));
        *dot = row[8 * factors.len()..]
            .iter()
            .zip(rest)
            .fold(sum.reduce_sum(), |dot, (value, factor)| dot + value * factor);
    }
    dots
}

/// Adds the centred rows, each times its slope.
#[inline(always)]
fn add_group(totals: &mut [f64], rows: [&[f64]; GROUP], slopes: [f64; GROUP], means: &[f64]) {
    let values = rows[0].iter().zip(rows[1]).zip(rows[2].iter().zip(rows[3]));
    for ((total, mean), ((a, b), (c, d))) in totals.iter_mut().zip(means).zip(values) {
        *total += (slopes[0] * (a - mean) + slopes[1] * (b - mean))
            + (slopes[2] * (c - mean) + slopes[3] * (d - mean));
    }
}

/// The gradient over the curvature that recent moves, latest first, and their changes of gradient imply.
fn direction(
    gradient: &Array1<f64>,
    history: &VecDeque<(Array1<f64>, Array1<f64>)>,
    reach: &Array1<f64>,
) -> Array1<f64> {
    let (mut step, mut shares) = (gradient.clone(), Vec::new());
    for (moved, bent) in history {
        shares.push(moved.dot(&step) / moved.dot(bent));
        step.scaled_add(-shares[shares.len() - 1], bent);
    }
    let scale = history.front().map_or(1.0, |(moved, bent)| moved.dot(bent) / (bent * reach).dot(bent));
    step *= &(reach * scale);
    for ((moved, bent), share) in history.iter().zip(shares).rev() {
        step.scaled_add(share - bent.dot(&step) / moved.dot(bent), moved);
    }
    step
}
