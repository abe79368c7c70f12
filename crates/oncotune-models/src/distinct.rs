//! Finds identical rows, so that a model pays for each only once.

use ndarray::{Array2, ArrayView1, ArrayView2};
use oncotune_simd as simd;
use rayon::prelude::*;

use crate::TrainingSet;

/// Training rows with copies merged into weights, and weightless rows gone, in order of first sight.
pub(crate) struct Merged {
    pub(crate) x: Array2<f64>,
    pub(crate) labels: Vec<bool>,
    pub(crate) weights: Vec<f64>,
}

impl Merged {
    pub(crate) fn new(rows: &TrainingSet<'_>) -> Self {
        let Distinct { rows: kept, weights, .. } = Distinct::new(rows);
        let labels = kept.iter().map(|&row| rows.labels()[row]).collect();
        Self { x: select_rows(rows.x(), &kept), labels, weights }
    }
}

/// The given rows, in row-major order. ndarray's `select` is several times slower on short rows.
pub(crate) fn select_rows(x: ArrayView2<'_, f64>, rows: &[usize]) -> Array2<f64> {
    let mut values = Vec::with_capacity(rows.len() * x.ncols());
    for row in rows.iter().map(|&row| x.row(row)) {
        match row.as_slice() {
            Some(slice) => values.extend_from_slice(slice),
            None => values.extend(row),
        }
    }
    Array2::from_shape_vec((rows.len(), x.ncols()), values).expect("every row is as wide as the matrix")
}

/// The first of each set of identical rows, with what the whole set amounts to.
pub(crate) struct Distinct {
    pub(crate) rows: Vec<usize>,
    pub(crate) weights: Vec<f64>,
    /// How many cases a row stands for when rows are sampled: weight 3 is three, weight 0.2 is one.
    pub(crate) copies: Vec<f32>,
    /// Depends on the row's content alone, so a sample drawn by it is the same in any row order.
    pub(crate) hashes: Vec<u64>,
}

impl Distinct {
    pub(crate) fn new(set: &TrainingSet<'_>) -> Self {
        const VACANT: u32 = u32::MAX;
        let (x, labels) = (set.x(), set.labels());
        let mut hashes: Vec<u64> = (0..x.nrows())
            .into_par_iter()
            .with_min_len(1 + 50_000 / x.ncols())
            .map(|row| hash(x.row(row), labels[row]))
            .collect();
        let count = x.nrows();
        let (mut rows, mut weights, mut copies) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        // Open addressing on four bytes a slot: a map from rows would outweigh the binned matrix.
        let mut slots = vec![VACANT; (2 * count).next_power_of_two()];
        let mask = slots.len() - 1;
        for row in (0..count).filter(|&row| set.weight(row) > 0.0) {
            let hash = hashes[row];
            simd::prefetch(&slots[hashes[(row + 16).min(count - 1)] as usize & mask]);
            // A slot's spare high bits hold some of the hash, which turns most strangers away unread.
            let tag = (hash >> 32) as u32 & !mask as u32;
            let is_same = |entry: u32| {
                let other = || -> usize { rows[entry as usize & mask] };
                (entry ^ tag) as usize <= mask
                    && labels[other()] == labels[row]
                    && x.row(other()).iter().zip(x.row(row)).all(|(a, b)| a.to_bits() == b.to_bits())
            };
            let mut slot = hash as usize & mask;
            while slots[slot] != VACANT && !is_same(slots[slot]) {
                slot = (slot + 1) & mask;
            }
            if slots[slot] == VACANT {
                slots[slot] = tag | rows.len() as u32;
                hashes[rows.len()] = hash;
                rows.push(row);
                weights.push(0.0);
                copies.push(0.0);
            }
            let (kept, weight) = (slots[slot] as usize & mask, set.weight(row));
            weights[kept] += weight;
            copies[kept] += ((weight + 0.5) as u32).max(1) as f32;
        }
        hashes.truncate(rows.len());
        Self { rows, weights, copies, hashes }
    }
}

/// Hashes bits, so that a missing value equals a missing value.
fn hash(row: ArrayView1<'_, f64>, label: bool) -> u64 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(row.iter().fold(0x243f_6a88_85a3_08d3, |state, value| mix(state, value.to_bits())), label.into())
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn copies_merge_only_with_the_same_label() {
        let x = array![[1.0, f64::NAN], [2.0, 0.0], [1.0, f64::NAN], [1.0, f64::NAN], [3.0, 0.0]];
        let (labels, weights) = ([true, false, true, false, true], [3.0, 1.0, 0.25, 1.0, 0.0]);
        let found = Distinct::new(&TrainingSet::weighted(x.view(), &labels, Some(&weights)).unwrap());
        assert_eq!(found.rows, [0, 1, 3]);
        assert_eq!(found.weights, [3.25, 1.0, 1.0]);
        assert_eq!(found.copies, [4.0, 1.0, 1.0]);
    }
}
