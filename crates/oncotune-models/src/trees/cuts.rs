//! The thresholds that divide one column into bins.

use fearless_simd::{prelude::*, u8x64};

use super::codes::TILE;

/// The bin of a missing value. Other values have bins from 1 up.
pub(super) const MISSING: u8 = 0;

/// The most cuts that leave every bin a one-byte code.
pub(super) const MAX_CUTS: usize = 254;

/// Cells of an even grid over the cuts. Most lie within one bin; the others tell a search where to start.
const CELLS: usize = 2048;

/// Stands in for the bin of a cell that holds a cut.
const UNSURE: u8 = u8::MAX;

/// Ascending finite thresholds. A value's bin is one more than the number of cuts below it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cuts {
    count: usize,
    /// The cuts, then infinities, so that a search needs no test for the end.
    padded: Box<[f64; 512]>,
    cells_per_unit: f64,
    bin_of_cell: Box<[u8; CELLS]>,
    /// The number of cuts in earlier cells.
    before_cell: Box<[u8; CELLS]>,
    /// The steps of a binary search that can cross the most crowded cell.
    steps: u32,
}

impl Cuts {
    /// At most [`MAX_CUTS`] thresholds, ascending.
    pub(super) fn new(cuts: &[f64]) -> Self {
        let mut padded = Box::new([f64::INFINITY; 512]);
        padded[..cuts.len()].copy_from_slice(cuts);
        // The first and the last cell are left for values beyond the cuts.
        let span = cuts.last().map_or(0.0, |last| last - cuts[0]);
        let cells_per_unit = (CELLS - 4) as f64 / if span > 0.0 { span.min(f64::MAX) } else { 1.0 };
        let (bin_of_cell, before_cell) = (Box::new([MISSING; CELLS]), Box::new([0; CELLS]));
        let mut this = Self { count: cuts.len(), padded, cells_per_unit, bin_of_cell, before_cell, steps: 0 };
        let cells: Vec<usize> = cuts.iter().map(|&cut| this.cell(cut)).collect();
        let (mut before, mut next_cell) = (0, 1);
        for shared in cells.chunk_by(|a, b| a == b) {
            this.bin_of_cell[next_cell..shared[0]].fill(before + 1);
            (this.bin_of_cell[shared[0]], this.before_cell[shared[0]]) = (UNSURE, before);
            this.steps = this.steps.max(shared.len().ilog2() + 1);
            (before, next_cell) = (before + shared.len() as u8, shared[0] + 1);
        }
        this.bin_of_cell[next_cell..].fill(before + 1);
        // The highest bin there can be looks unsure, and the search must confirm it.
        this.before_cell[next_cell..].fill(before);
        this
    }

    /// Cuts between the values: between all if they are few, else into bins of like size.
    pub(super) fn between(values: impl Iterator<Item = f64>, max_bins: usize) -> Self {
        let mut keys: Vec<i64> = values.filter(|value| !value.is_nan()).map(sort_key).collect();
        keys.sort_unstable();
        let bins = max_bins.min(MAX_CUTS + 1);
        let runs: Vec<&[i64]> = keys.chunk_by(|a, b| a == b).collect();
        // A value that recurs counts for one bin at most, which leaves the other bins to the rest.
        let mut cap = if runs.len() <= bins { 1 } else { keys.len() };
        let total = loop {
            let total: usize = runs.iter().map(|run| run.len().min(cap)).sum();
            if total.div_ceil(bins) >= cap {
                break total;
            }
            cap = total.div_ceil(bins);
        };
        let (mut cuts, mut seen) = (Vec::new(), 0);
        for pair in runs.windows(2) {
            seen += pair[0].len().min(cap);
            let is_common = cap > 1 && pair[1].len() >= cap;
            if (seen * bins >= (cuts.len() + 1) * total || is_common) && cuts.len() + 1 < bins {
                let (low, high) = (value_of(pair[0][0]), value_of(pair[1][0]));
                cuts.push(Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low));
            }
        }
        Self::new(&cuts)
    }

    #[cfg(test)]
    fn as_slice(&self) -> &[f64] {
        &self.padded[..self.count]
    }

    /// The highest bin.
    pub(super) fn last_bin(&self) -> u8 {
        self.count as u8 + 1
    }

    /// The highest value in a bin; infinite for the last.
    pub(super) fn upper_edge(&self, bin: u8) -> f64 {
        self.padded[usize::from(bin) - 1]
    }

    #[inline]
    pub(super) fn bin(&self, value: f64) -> u8 {
        let cell = self.cell(value);
        if self.bin_of_cell[cell] == UNSURE { self.search(value, cell) } else { self.bin_of_cell[cell] }
    }

    /// As [`Cuts::bin`], with no branch on the values that the grid settles.
    #[inline(always)]
    pub(super) fn bins<S: Simd>(&self, simd: S, values: &[f64; TILE], bins: &mut [u8; TILE]) {
        let (mut cells, bin_of_cell) = ([0; TILE], &*self.bin_of_cell);
        for (cell, &value) in cells.iter_mut().zip(values) {
            *cell = self.cell(value);
        }
        for (bin, cell) in bins.iter_mut().zip(&cells) {
            *bin = bin_of_cell[cell % CELLS];
        }
        let low = u8x64::from_slice(simd, &bins[..64]).simd_eq(UNSURE).to_bitmask();
        let high = u8x64::from_slice(simd, &bins[64..]).simd_eq(UNSURE).to_bitmask();
        let mut unsure = u128::from(high) << 64 | u128::from(low);
        while unsure != 0 {
            let index = unsure.trailing_zeros() as usize;
            bins[index] = self.search(values[index], cells[index] % CELLS);
            unsure &= unsure - 1;
        }
    }

    #[inline(always)]
    fn search(&self, value: f64, cell: usize) -> u8 {
        let below = (0..self.steps).rev().fold(usize::from(self.before_cell[cell]), |below, step| {
            below + (usize::from(self.padded[(below + (1 << step) - 1) % 512] < value) << step)
        });
        below as u8 + 1
    }

    /// 0 for NaN. Otherwise it never falls as the value rises, which is all that the search relies on.
    #[inline(always)]
    fn cell(&self, value: f64) -> usize {
        // Adding 2^52 leaves the rounded number in the low bits; unlike a cast, that vectorises.
        const ROUND: f64 = (1u64 << 52) as f64;
        const LAST: f64 = (CELLS - 1) as f64;
        let position = (value - self.padded[0]) * self.cells_per_unit + 2.0;
        let position = if position > 1.0 { position } else { 1.0 };
        let position = if position < LAST { position } else { LAST };
        (position + ROUND).to_bits() as usize & if value.is_nan() { 0 } else { CELLS - 1 }
    }
}

/// An integer that sorts as the value does. Infinities join the largest finite values, and -0 joins 0.
fn sort_key(value: f64) -> i64 {
    flip_if_negative((value.clamp(f64::MIN, f64::MAX) + 0.0).to_bits() as i64)
}

fn value_of(key: i64) -> f64 {
    f64::from_bits(flip_if_negative(key) as u64)
}

fn flip_if_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn few_values_get_a_bin_each() {
        let values = [3.0, f64::NAN, -0.0, 0.0, 1.0, 1.0, 1.0, 1f64.next_up(), f64::NEG_INFINITY];
        let cuts = Cuts::between(values.into_iter(), 256);
        assert_eq!(values.map(|value| cuts.bin(value)), [5, MISSING, 2, 2, 3, 3, 3, 4, 1]);
        assert!(cuts.as_slice().iter().all(|cut| cut.is_finite()));
    }

    #[test]
    fn a_common_value_does_not_starve_the_rest() {
        let cuts = Cuts::between((0..100_000).map(|i| f64::from(i.min(1000))), 101);
        assert_eq!(cuts.as_slice()[99..], [999.5]);
        assert!(cuts.as_slice().windows(2).all(|pair| (9.0..=11.0).contains(&(pair[1] - pair[0]))));
    }

    #[test]
    fn bins_count_the_cuts_below_at_any_scale() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (count, spread) in [(1, 1.0), (2, 1.0), (3, 1e3), (200, 0.1), (5000, 1.0), (5000, 1e3)] {
            let mut values: Vec<f64> =
                (0..count).map(|_| rng.gen_range(-spread..spread)).map(f64::sinh).collect();
            let cuts = Cuts::between(values.iter().copied(), 256);
            values.extend(cuts.as_slice().iter().chain(&[f64::INFINITY, f64::NEG_INFINITY]));
            for value in values {
                let below = cuts.as_slice().iter().filter(|&&cut| cut < value).count();
                assert_eq!(usize::from(cuts.bin(value)), below + 1);
                let mut bins = [0; TILE];
                fearless_simd::dispatch!(oncotune_simd::level(), simd => cuts.bins(simd, &[value; TILE], &mut bins));
                assert_eq!(bins, [cuts.bin(value); TILE]);
            }
        }
    }
}
