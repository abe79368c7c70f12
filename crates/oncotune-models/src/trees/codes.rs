//! A matrix of bins, stored by column.

use fearless_simd::{Simd, dispatch};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, Zip, s};
use oncotune_simd as simd;
use rayon::prelude::*;

use super::cuts::Cuts;

/// Kernels take rows in tiles of this many, and every array with an entry per row is padded to suit.
pub(crate) const TILE: usize = 128;

/// One byte per value.
#[derive(Debug)]
pub(crate) struct Codes {
    rows: usize,
    /// Indexed by column, then row.
    bins: Array2<u8>,
}

impl Codes {
    /// Bins the given ascending rows of `x`; `columns` pairs each column to take with its cuts.
    pub(super) fn new(x: ArrayView2<'_, f64>, rows: &[usize], columns: &[(usize, &Cuts)]) -> Self {
        // An odd number of tiles keeps the columns from sharing cache sets.
        let mut bins = Array2::zeros((columns.len(), (rows.len().div_ceil(TILE) | 1) * TILE));
        let tiles: Vec<_> = bins.axis_chunks_iter_mut(Axis(1), TILE).zip(rows.chunks(TILE)).collect();
        tiles.into_par_iter().with_min_len(1 + 256 / (1 + columns.len())).for_each(|(tile, rows)| {
            dispatch!(simd::level(), simd => bin_tile(simd, x, rows, columns, tile));
        });
        Self { rows: rows.len(), bins }
    }

    /// Bins all of `x`.
    pub(crate) fn of_matrix(x: ArrayView2<'_, f64>, cuts: &[Cuts]) -> Self {
        Self::new(x, &Vec::from_iter(0..x.nrows()), &Vec::from_iter(cuts.iter().enumerate()))
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn columns(&self) -> usize {
        self.bins.nrows()
    }

    /// The number of rows, up to a whole number of tiles.
    pub(crate) fn padded_rows(&self) -> usize {
        self.rows.next_multiple_of(TILE)
    }

    /// All columns end to end, and the distance from one to the next.
    pub(super) fn flat(&self) -> (&[u8], usize) {
        (self.bins.as_slice().expect("the array is contiguous"), self.bins.ncols())
    }

    pub(super) fn column(&self, column: usize) -> &[u8] {
        let (bins, stride) = self.flat();
        &bins[column * stride..][..self.padded_rows()]
    }
}

#[inline(always)]
fn bin_tile<S: Simd>(
    simd: S,
    x: ArrayView2<'_, f64>,
    rows: &[usize],
    columns: &[(usize, &Cuts)],
    mut tile: ArrayViewMut2<'_, u8>,
) {
    let span = x.slice_move(s![rows[0]..=rows[rows.len() - 1], ..]);
    let mut values = [0.0; TILE];
    for (index, (&(column, cuts), bins)) in columns.iter().zip(tile.rows_mut()).enumerate() {
        let column = span.column(column);
        // Every eighth diagonal of the next tile meets each of its cache lines, in either memory order.
        for line in 0..TILE / 8 {
            simd::prefetch(
                column.as_ptr().wrapping_offset((TILE + 8 * line + index % 8) as isize * column.strides()[0]),
            );
        }
        if column.len() == rows.len() {
            Zip::from(&mut values[..rows.len()]).and(column).for_each(|value, &found| *value = found);
        } else {
            values.iter_mut().zip(rows).for_each(|(value, row)| *value = column[row - rows[0]]);
        }
        cuts.bins(
            simd,
            &values,
            bins.into_slice().and_then(|bins| bins.as_mut_array()).expect("a whole tile"),
        );
    }
}
