//! The matrix arithmetic behind Newton steps on a linear model.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use oncotune_simd::{Aligned, level};
use rayon::prelude::*;

use crate::{Error, Result};

/// Rows per block of work, so that a block of every column stays in cache.
const BLOCK: usize = 256;
/// Columns that share each load of the values that they multiply.
const GROUP: usize = 4;
/// Multiplications that are worth a thread of their own.
const WORK_PER_TASK: usize = 1 << 20;

/// Training rows as centred, scaled columns, which keeps Hessians well conditioned whatever the units.
///
/// A column of ones follows those of the data. Vectors over rows are padded to whole lines with zeros.
pub(crate) struct Design {
    columns: Aligned<f64>,
    padded_rows: usize,
    means: Array1<f64>,
    scales: Array1<f64>,
    /// The penalty on each squared coefficient, in the scaled units.
    pub(crate) penalties: Array1<f64>,
}

impl Design {
    /// `weights` sum to 1, and `penalty` is on squared coefficients in the units of `x`, which is finite.
    /// `extra` is a last column, taken as it is and not penalised.
    pub(crate) fn new(
        x: ArrayView2<'_, f64>,
        weights: &[f64],
        penalty: f64,
        extra: Option<&[f64]>,
    ) -> Result<Self> {
        let (rows, features) = x.dim();
        let (padded_rows, width) = (weights.len(), features + 1 + usize::from(extra.is_some()));
        let mut columns = Aligned::zeros(padded_rows * width);
        // Measured from one of its own values, a constant column becomes exactly 0.
        let mut means = x.row(0).to_owned();
        for (index, block) in x.axis_chunks_iter(Axis(0), 16).enumerate() {
            let block = block.as_standard_layout();
            let block = block.as_slice().expect("the layout is standard");
            for (feature, (column, origin)) in columns.chunks_exact_mut(padded_rows).zip(&means).enumerate() {
                for (slot, row) in column[index * 16..].iter_mut().zip(block.chunks_exact(features)) {
                    *slot = row[feature] - origin;
                }
            }
        }
        let (mut scales, mut penalties) = (Array1::ones(features), Array1::zeros(width));
        let mut squares = vec![0.0; padded_rows];
        for (index, column) in columns.chunks_exact_mut(padded_rows).take(features).enumerate() {
            let mean = dot(column, weights);
            means[index] += mean;
            squares.iter_mut().zip(&*column).for_each(|(square, value)| *square = (value - mean).powi(2));
            let spread = dot(&squares, weights) + penalty;
            if !spread.is_finite() {
                return Err(Error::Numerical(format!(
                    "column {index} is too large to square; scale it first"
                )));
            }
            if spread > 0.0 {
                (scales[index], penalties[index]) = (spread.sqrt(), penalty / spread);
            }
            let factor = 1.0 / scales[index];
            column[..rows].iter_mut().for_each(|value| *value = (*value - mean) * factor);
        }
        columns[features * padded_rows..][..rows].fill(1.0);
        if let Some(extra) = extra {
            columns[(features + 1) * padded_rows..].copy_from_slice(extra);
        }
        Ok(Self { columns, padded_rows, means, scales, penalties })
    }

    pub(crate) fn width(&self) -> usize {
        self.penalties.len()
    }

    /// The `beta` that stands for these coefficients and this intercept.
    pub(crate) fn scale(&self, coefficients: &[f64], intercept: f64) -> Array1<f64> {
        let coefficients = ndarray::aview1(coefficients);
        (&coefficients * &self.scales)
            .into_iter()
            .chain([intercept + coefficients.dot(&self.means)])
            .collect()
    }

    /// The coefficients and intercept that `beta` stands for, in the units of the data.
    pub(crate) fn unscale(&self, beta: &Array1<f64>) -> (Vec<f64>, f64) {
        let coefficients = &beta.slice(s![..self.scales.len()]) / &self.scales;
        (coefficients.to_vec(), beta[self.scales.len()] - coefficients.dot(&self.means))
    }

    /// Writes each row's product with `beta`.
    pub(crate) fn times(&self, beta: &Array1<f64>, out: &mut [f64]) {
        dispatch!(level(), _ => {
            for (index, out) in out.chunks_mut(BLOCK).enumerate() {
                out.fill(0.0);
                for (column, &factor) in self.columns.chunks_exact(self.padded_rows).zip(beta) {
                    for (sum, value) in out.iter_mut().zip(&column[index * BLOCK..]) {
                        *sum += factor * value;
                    }
                }
            }
        });
    }

    /// Each column's product with `values`.
    pub(crate) fn transposed_times(&self, values: &[f64]) -> Array1<f64> {
        let mut sums = vec![0.0; self.width()];
        dispatch!(level(), simd => for first in (0..self.width()).step_by(GROUP) {
            self.add_products(simd, values, 0, first, &mut sums);
        });
        sums.into()
    }

    /// Factorises the penalties plus the sum of each row's square, weighted by its curvature.
    pub(crate) fn hessian(&self, curvatures: &[f64]) -> Cholesky {
        let width = self.width();
        // The split into tasks depends on the shape alone, so any number of threads adds in one order.
        let task_rows =
            (WORK_PER_TASK / (width * width)).max(self.padded_rows / 4).max(1).next_multiple_of(BLOCK);
        let parts = curvatures.par_chunks(task_rows).enumerate().map(|(task, curvatures)| {
            let mut sums = vec![0.0; width * width];
            dispatch!(level(), simd => self.add_squares(simd, curvatures, task * task_rows, &mut sums));
            Array2::from_shape_vec((width, width), sums).expect("the sums are square")
        });
        let parts: Vec<_> = parts.collect();
        Cholesky::new(parts.iter().fold(Array2::from_diag(&self.penalties), |sum, part| sum + part))
    }

    #[inline(always)]
    fn add_squares<S: Simd>(&self, simd: S, curvatures: &[f64], start: usize, sums: &mut [f64]) {
        let width = self.width();
        let mut weighted = Aligned::zeros(BLOCK * width);
        for (index, curvatures) in curvatures.chunks(BLOCK).enumerate() {
            let start = start + index * BLOCK;
            for (weighted, column) in
                weighted.chunks_exact_mut(BLOCK).zip(self.columns.chunks_exact(self.padded_rows))
            {
                for ((slot, value), curvature) in weighted.iter_mut().zip(&column[start..]).zip(curvatures) {
                    *slot = value * curvature;
                }
            }
            // One group of columns at a time, so that it stays in the first-level cache.
            for first in (0..width).step_by(GROUP) {
                for (weighted, sums) in
                    weighted.chunks_exact(BLOCK).zip(sums.chunks_exact_mut(width)).skip(first)
                {
                    self.add_products(simd, &weighted[..curvatures.len()], start, first, sums);
                }
            }
        }
    }

    /// Adds to the sums of the group of columns from `first` on their products with `values`, from row `start` on.
    #[inline(always)]
    fn add_products<S: Simd>(&self, simd: S, values: &[f64], start: usize, first: usize, sums: &mut [f64]) {
        let lines = values.as_chunks::<8>().0;
        let mut columns = [lines; GROUP];
        for (offset, column) in columns.iter_mut().enumerate() {
            let from = (first + offset).min(sums.len() - 1) * self.padded_rows + start;
            *column = &self.columns[from..].as_chunks().0[..lines.len()];
        }
        let mut totals = [f64x8::splat(simd, 0.0); GROUP];
        for (at, line) in lines.iter().enumerate() {
            let line = f64x8::from_slice(simd, line);
            for (total, column) in totals.iter_mut().zip(columns) {
                *total = line.mul_add_precise(f64x8::from_slice(simd, &column[at]), *total);
            }
        }
        for (sum, total) in sums[first..].iter_mut().zip(totals) {
            *sum += total.reduce_sum();
        }
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

/// The lower Cholesky factor of a positive semi-definite matrix, by rows, with its diagonal inverted.
///
/// A direction that rounding has left without curvature, such as a repeated column, gets no step.
pub(crate) struct Cholesky(Vec<f64>);

impl Cholesky {
    fn new(matrix: Array2<f64>) -> Self {
        let width = matrix.nrows();
        let mut lower = matrix.into_raw_vec_and_offset().0;
        for a in 0..width {
            let (done, row) = lower.split_at_mut(a * width);
            Self::forward(done, width, &mut row[..a]);
            let pivot = row[a] - dot(&row[..a], &row[..a]);
            row[a] = if pivot > 1e-14 * row[a] { pivot.sqrt().recip() } else { 0.0 };
        }
        Self(lower)
    }

    fn forward(lower: &[f64], width: usize, values: &mut [f64]) {
        for (b, row) in lower.chunks_exact(width).enumerate() {
            values[b] = (values[b] - dot(&row[..b], &values[..b])) * row[b];
        }
    }

    pub(crate) fn solve(&self, right: &Array1<f64>) -> Array1<f64> {
        let mut values = right.to_vec();
        Self::forward(&self.0, right.len(), &mut values);
        for (a, row) in self.0.chunks_exact(right.len()).enumerate().rev() {
            values[a] *= row[a];
            let solved = values[a];
            values[..a].iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
        }
        values.into()
    }
}
