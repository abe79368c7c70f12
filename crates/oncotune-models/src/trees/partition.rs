//! Lists of rows, and their division at a split.

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*, u32x8};
use oncotune_simd as simd;

use super::router::Test;
use super::rules::Gradient;

/// Rows in a vector.
const LANES: usize = 8;

/// Room for the rows of one tree after another.
#[derive(Default)]
pub(crate) struct RowBuffer {
    rows: Vec<u32>,
    spare: Vec<u32>,
}

/// The rows of a node, ascending, and as much room again to reorder them.
#[derive(Default)]
pub(super) struct Rows<'a> {
    pub(super) list: &'a mut [u32],
    spare: &'a mut [u32],
}

impl RowBuffer {
    /// The rows that have a hessian. `gradients` is padded to whole tiles.
    pub(super) fn choose(&mut self, gradients: &[Gradient]) -> Rows<'_> {
        self.rows.resize(gradients.len(), 0);
        self.spare.resize(gradients.len(), 0);
        let count = dispatch!(simd::level(), simd => choose(simd, gradients, &mut self.rows));
        Rows { list: &mut self.rows[..count], spare: &mut self.spare[..count] }
    }
}

impl Rows<'_> {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// The rows that go left, and those that go right.
    pub(super) fn divide(self, column: &[u8], test: Test) -> [Self; 2] {
        let count = dispatch!(simd::level(), simd => partition(simd, self.list, self.spare, column, test));
        let ((left, right), spares) = (self.list.split_at_mut(count), self.spare.split_at_mut(count));
        [Self { list: left, spare: spares.0 }, Self { list: right, spare: spares.1 }]
    }
}

#[inline(always)]
fn choose<S: Simd>(simd: S, gradients: &[Gradient], chosen: &mut [u32]) -> usize {
    let (mut rows, mut count) = (u32x8::from_fn(simd, |lane| lane as u32), 0);
    for gradients in gradients.as_chunks::<LANES>().0 {
        let (low, high) = gradients.as_flattened().split_at(LANES);
        let (hessians, _) = f32x8::from_slice(simd, low).deinterleave(f32x8::from_slice(simd, high));
        let is_chosen = hessians.bitcast::<i32x8<S>>().simd_gt(0);
        rows.compress(is_chosen).store_slice(&mut chosen[count..count + LANES]);
        count += is_chosen.to_bitmask().count_ones() as usize;
        rows += LANES as u32;
    }
    count
}

/// Moves the rows that go left to the front, keeps each side in order, and counts the left.
#[inline(always)]
fn partition<S: Simd>(simd: S, rows: &mut [u32], spare: &mut [u32], column: &[u8], test: Test) -> usize {
    let (mut left, mut right) = (0, 0);
    // Fetching the bins in a loop of their own lets many cache misses overlap.
    let mut bins = [0; 256];
    while rows.len() - (left + right) >= LANES {
        let rest = &rows[left + right..];
        let count = (rest.len() / LANES * LANES).min(bins.len());
        for (bins, rows) in bins.as_chunks_mut::<LANES>().0.iter_mut().zip(rest.as_chunks::<LANES>().0) {
            for (bin, &row) in bins.iter_mut().zip(rows) {
                *bin = column[row as usize];
            }
        }
        for bins in bins[..count].as_chunks::<LANES>().0 {
            let bins = i32x8::from_fn(simd, |lane| bins[lane].into());
            let goes_right = ((bins + i32::from(test.shift)) << 24).simd_gt(i32::from(test.limit) << 24);
            let next = u32x8::from_slice(simd, &rows[left + right..left + right + LANES]);
            next.compress(!goes_right).store_slice(&mut rows[left..left + LANES]);
            next.compress(goes_right).store_slice(&mut spare[right..right + LANES]);
            let gone = goes_right.to_bitmask().count_ones() as usize;
            (left, right) = (left + LANES - gone, right + gone);
        }
    }
    for index in left + right..rows.len() {
        let row = rows[index];
        (rows[index - right], spare[right]) = (row, row);
        right += usize::from(test.goes_right(column[row as usize]));
    }
    let left = rows.len() - right;
    rows[left..].copy_from_slice(&spare[..right]);
    left
}
