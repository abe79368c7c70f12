//! Sequential minimal optimisation over a cached kernel matrix.
//!
//! Each step moves the steepest row that can rise against the partner that promises the most gain
//! (Fan, Chen and Lin 2005). It takes two vector passes: one finds the partner, and one both updates
//! the gradient and finds the next steepest row.

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use oncotune_simd::{Aligned, level};

use super::dual::{Dual, Extremes};
use super::matrix::Matrix;

/// The most rows that one matrix may have: a row's number must fit under its gain, in one `f32`.
pub(super) const MAX_ROWS: usize = 1 << 14;
/// Stands in for curvature that is zero or negative, as in libsvm.
const LEAST_CURVATURE: f32 = 1e-12;

/// Improves `dual` until its gap is under `tolerance`, or for `max_steps`. Returns the steps taken.
pub(super) fn run(
    matrix: &Matrix,
    dual: &mut Dual,
    extremes: [Extremes; 2],
    tolerance: f64,
    max_steps: usize,
) -> usize {
    let rows = 0..dual.len();
    // Only differences within a side matter, and they are most precise near 0.
    let levels = extremes.map(Extremes::level);
    let start = Aligned::padded(rows.clone().map(|row| (dual.gradient[row] - levels[dual.side(row)]) as f32));
    let closed = || Aligned::filled(f32::INFINITY, start.len());
    let mut state = State {
        matrix,
        diagonal: Aligned::padded(rows.clone().map(|row| matrix.row(row)[row])),
        gradient: Aligned::padded(start.iter().copied()),
        barriers: (0..dual.sides).map(|_| (closed(), closed())).collect(),
        dual,
    };
    rows.for_each(|row| state.set_barriers(row));
    let steps = dispatch!(level(), simd => state.run(simd, tolerance as f32, max_steps));
    for ((gradient, end), start) in state.dual.gradient.iter_mut().zip(&*state.gradient).zip(&*start) {
        *gradient += f64::from(*end) - f64::from(*start);
    }
    steps
}

struct State<'a> {
    matrix: &'a Matrix,
    dual: &'a mut Dual,
    diagonal: Aligned<f32>,
    gradient: Aligned<f32>,
    /// Per side, infinity at the rows that cannot rise in it, and at those that cannot fall.
    barriers: Vec<(Aligned<f32>, Aligned<f32>)>,
}

impl State<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, tolerance: f32, max_steps: usize) -> usize {
        let (mut steps, mut side, mut solved_sides) = (0, 0, 0);
        let mut last = (0, 0, 0.0);
        loop {
            let (rising, steepest) = self.update_and_find_steepest(simd, last, side);
            if steps == max_steps {
                return steps;
            }
            let (falling, gap) = self.find_partner(simd, rising, steepest, side);
            let slope = steepest - (self.gradient[falling] + self.barriers[side].1[falling]);
            if gap >= tolerance && slope > 0.0 {
                last = (rising, falling, self.step(rising, falling, slope));
                (steps, solved_sides) = (steps + 1, 0);
            } else {
                (last, solved_sides) = ((0, 0, 0.0), solved_sides + 1);
                if solved_sides == self.dual.sides {
                    return steps;
                }
            }
            side ^= self.dual.sides - 1;
        }
    }

    /// Moves a pair to its best point within bounds, and returns how far.
    #[inline(always)]
    fn step(&mut self, rising: usize, falling: usize, slope: f32) -> f32 {
        let curvature =
            self.diagonal[rising] + self.diagonal[falling] - 2.0 * self.matrix.row(rising)[falling];
        let (high, low) = (self.dual.range(rising).1, self.dual.range(falling).0);
        let values = &mut self.dual.coefficients;
        let (headroom, legroom) = (high - values[rising], values[falling] - low);
        let length = f64::from(slope / curvature.max(LEAST_CURVATURE)).min(headroom.min(legroom));
        // Rounding must not leave a coefficient a hair from its bound, where it would count as free.
        let nearly = length * (1.0 + 1e-12);
        values[rising] = std::hint::select_unpredictable(nearly >= headroom, high, values[rising] + length);
        values[falling] = std::hint::select_unpredictable(nearly >= legroom, low, values[falling] - length);
        self.set_barriers(rising);
        self.set_barriers(falling);
        length as f32
    }

    #[inline(always)]
    fn set_barriers(&mut self, row: usize) {
        let (rising, falling) = &mut self.barriers[self.dual.side(row)];
        (rising[row], falling[row]) = self.dual.barriers(row);
    }

    /// Applies the last step to the gradient. Returns the steepest row that can rise, and its gradient.
    #[inline(always)]
    fn update_and_find_steepest<S: Simd>(
        &mut self,
        simd: S,
        last: (usize, usize, f32),
        side: usize,
    ) -> (usize, f32) {
        let (risen, fallen, length) = last;
        let mut best = f32x16::splat(simd, f32::NEG_INFINITY);
        let (mut rows, mut best_rows) = (i32x16::from_fn(simd, |lane| lane as i32), i32x16::splat(simd, 0));
        let kernels = lines(self.matrix.row(risen)).iter().zip(lines(self.matrix.row(fallen)));
        let state = self.gradient.as_chunks_mut::<16>().0.iter_mut().zip(lines(&self.barriers[side].0));
        for ((slot, barrier), (risen, fallen)) in state.zip(kernels) {
            let change = f32x16::from_slice(simd, fallen) - f32x16::from_slice(simd, risen);
            let gradient = change.mul_add_precise(length, f32x16::from_slice(simd, slot));
            gradient.store_slice(slot);
            let slope = gradient - f32x16::from_slice(simd, barrier);
            best_rows = slope.simd_gt(best).select(rows, best_rows);
            best = slope.max(best);
            rows += 16;
        }
        let steepest = best.reduce_max();
        (best.simd_eq(steepest).select(best_rows, i32x16::splat(simd, 0)).reduce_max() as usize, steepest)
    }

    /// The row whose fall against `rising` gains the most, and the side's gap.
    #[inline(always)]
    fn find_partner<S: Simd>(&self, simd: S, rising: usize, steepest: f32, side: usize) -> (usize, f32) {
        const ROW_BITS: i32 = MAX_ROWS as i32 - 1;
        let (steepest, own) = (f32x16::splat(simd, steepest), self.diagonal[rising]);
        let (mut gap, mut best) = (f32x16::splat(simd, 0.0), i32x16::splat(simd, 0));
        let mut rows = i32x16::from_fn(simd, |lane| lane as i32);
        let kernels = lines(self.matrix.row(rising)).iter().zip(lines(&self.diagonal));
        let state = lines(&self.gradient).iter().zip(lines(&self.barriers[side].1));
        for ((gradient, barrier), (shared, diagonal)) in state.zip(kernels) {
            let slope = (steepest - (f32x16::from_slice(simd, gradient) + f32x16::from_slice(simd, barrier)))
                .max(0.0);
            let curvature = f32x16::from_slice(simd, shared)
                .mul_add_precise(-2.0, f32x16::from_slice(simd, diagonal) + own);
            let gain: i32x16<S> = (slope * slope / curvature.max(LEAST_CURVATURE)).bitcast();
            // Gains are not negative, so they order as integers do, and the row can ride in the low bits.
            best = best.max(gain & !ROW_BITS | rows);
            gap = gap.max(slope);
            rows += 16;
        }
        ((best.reduce_max() & ROW_BITS) as usize, gap.reduce_max())
    }
}

#[inline(always)]
fn lines(values: &[f32]) -> &[[f32; 16]] {
    values.as_chunks().0
}
