//! The kernel cache: every value among some rows.

use fearless_simd::{dispatch, f32x16, prelude::*};
use oncotune_simd::{Aligned, Real, level};

use super::Kernel;

/// The lines that start `step` values apart.
#[inline(always)]
fn lines<S: Simd, const N: usize>(simd: S, values: &[f32], step: usize) -> [f32x16<S>; N] {
    let mut lines = [f32x16::splat(simd, 0.0); N];
    for (at, line) in lines.iter_mut().enumerate() {
        *line = f32x16::from_slice(simd, &values[at * step..][..16]);
    }
    lines
}

/// A square matrix of kernel values. It is padded to whole lines with finite values.
pub(super) struct Matrix {
    pub(super) values: Aligned<f32>,
    size: usize,
    pub(super) stride: usize,
}

impl Matrix {
    pub(super) fn zeros(size: usize) -> Self {
        let stride = size.next_multiple_of(f32::LANES);
        Self { values: Aligned::zeros(stride * stride), size, stride }
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.stride..][..self.stride]
    }

    /// Copies what is left of the diagonal blocks of `block_rows` rows to its place above them.
    #[inline(always)]
    pub(super) fn mirror<S: Simd>(&mut self, simd: S, block_rows: usize) {
        let stride = self.stride;
        for top in (0..stride).step_by(16) {
            for left in (0..top - top % block_rows).step_by(16) {
                let mut block: [_; 16] = lines(simd, &self.values[top * stride + left..], stride);
                // Four perfect shuffles transpose sixteen lines.
                for _ in 0..4 {
                    let before = block;
                    for at in 0..8 {
                        (block[2 * at], block[2 * at + 1]) = before[at].interleave(before[at + 8]);
                    }
                }
                for (row, line) in block.iter().enumerate() {
                    line.store_slice(&mut self.values[(left + row) * stride + top..][..16]);
                }
            }
        }
    }

    /// The kernel of each of these products.
    pub(super) fn through(&self, kernel: Kernel) -> Self {
        let mut matrix = Self::zeros(self.size);
        dispatch!(level(), simd => {
            for (out, products) in matrix.values.chunks_exact_mut(64).zip(self.values.chunks_exact(64)) {
                for (out, line) in out.chunks_exact_mut(16).zip(kernel.apply(lines(simd, products, 16))) {
                    line.store_slice(out);
                }
            }
        });
        matrix
    }

    /// The given rows and columns.
    pub(super) fn select(&self, kept: &[usize]) -> Self {
        let mut matrix = Self::zeros(kept.len());
        for (out, &row) in matrix.values.chunks_exact_mut(matrix.stride).zip(kept) {
            let row = self.row(row);
            out.iter_mut().zip(kept).for_each(|(slot, &column)| *slot = row[column]);
        }
        matrix
    }

    /// Adds the given rows, each times its factor, to `sums`.
    pub(super) fn add_rows(&self, rows: &[usize], factors: &[f64], sums: &mut [f64]) {
        dispatch!(level(), _ => {
            for (&row, factor) in rows.iter().zip(factors) {
                for (sum, &value) in sums.iter_mut().zip(self.row(row)) {
                    *sum += factor * f64::from(value);
                }
            }
        });
    }
}
