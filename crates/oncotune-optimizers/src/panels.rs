//! A matrix in panels of eight columns, so that its arithmetic needs no sum across a vector's lanes.

use std::ops::{Index, IndexMut, Range};

use fearless_simd::{f64x8, prelude::*};
use oncotune_simd::Aligned;

/// The columns of a panel.
pub(crate) const LANES: usize = 8;
/// Rows that are worked on together, to hide the latency of each.
pub(crate) const GROUP: usize = 4;

/// One row of a panel.
pub(crate) type Line = [f64; LANES];

/// A matrix, padded with zeros to whole groups and panels. It is indexed by `[row, column]`.
pub(crate) struct Panels {
    values: Aligned<f64>,
    height: usize,
}

impl Panels {
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        let height = rows.next_multiple_of(GROUP);
        Self { values: Aligned::zeros(height * columns.next_multiple_of(LANES)), height }
    }

    /// The points as columns, with room for `columns` of them.
    pub(crate) fn of_points<'a>(
        points: impl Iterator<Item = &'a [f64]>,
        rows: usize,
        columns: usize,
    ) -> Self {
        let mut panels = Self::zeros(rows, columns);
        points.enumerate().for_each(|(column, point)| panels.set_column(column, point));
        panels
    }

    #[inline(always)]
    pub(crate) fn panel(&self, panel: usize) -> &[Line] {
        &self.values.as_chunks().0[panel * self.height..][..self.height]
    }

    #[inline(always)]
    pub(crate) fn panels(&self) -> impl Iterator<Item = &[Line]> {
        (0..).map(|panel| self.panel(panel))
    }

    #[inline(always)]
    pub(crate) fn panel_mut(&mut self, panel: usize) -> &mut [Line] {
        &mut self.values.as_chunks_mut().0[panel * self.height..][..self.height]
    }

    #[inline(always)]
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.panel(column / LANES).iter().map(move |line| line[column % LANES])
    }

    /// Row by row, the group of columns from `first` on.
    #[inline(always)]
    pub(crate) fn group(&self, first: usize) -> impl Iterator<Item = [f64; GROUP]> {
        self.panel(first / LANES).iter().map(move |line| line.as_chunks().0[first / GROUP % 2])
    }

    #[inline(always)]
    pub(crate) fn set_column(&mut self, column: usize, values: &[f64]) {
        for (line, &value) in self.panel_mut(column / LANES).iter_mut().zip(values) {
            line[column % LANES] = value;
        }
    }

    /// The products of a group of columns, from `first` on, with each column of `panel`, over some rows.
    #[inline(always)]
    pub(crate) fn cross<S: Simd>(
        &self,
        simd: S,
        first: usize,
        panel: &[Line],
        rows: Range<usize>,
    ) -> [f64x8<S>; GROUP] {
        let mut sums = [f64x8::splat(simd, 0.0); GROUP];
        for (own, line) in self.panel(first / LANES)[rows.clone()].iter().zip(&panel[rows]) {
            let line = f64x8::from_slice(simd, line);
            for (sum, factor) in sums.iter_mut().zip(own.as_chunks::<GROUP>().0[first / GROUP % 2]) {
                *sum = line.mul_add_precise(factor, *sum);
            }
        }
        sums
    }
}

impl Index<[usize; 2]> for Panels {
    type Output = f64;

    #[inline(always)]
    fn index(&self, [row, column]: [usize; 2]) -> &f64 {
        &self.panel(column / LANES)[row][column % LANES]
    }
}

impl IndexMut<[usize; 2]> for Panels {
    #[inline(always)]
    fn index_mut(&mut self, [row, column]: [usize; 2]) -> &mut f64 {
        &mut self.panel_mut(column / LANES)[row][column % LANES]
    }
}

/// The sum of whole groups of lines, each times its factor.
#[inline(always)]
pub(crate) fn combine<S: Simd>(simd: S, lines: &[Line], factors: &[f64]) -> f64x8<S> {
    let mut sums = [f64x8::splat(simd, 0.0); GROUP];
    for (lines, factors) in lines.as_chunks::<GROUP>().0.iter().zip(factors.as_chunks::<GROUP>().0) {
        for at in 0..GROUP {
            sums[at] = f64x8::from_slice(simd, &lines[at]).mul_add_precise(factors[at], sums[at]);
        }
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Four running sums, so that the loop vectorises and still adds in one fixed order.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}
