//! Finds the best split one column at a time, in `f64`.
//!
//! The cost follows the node's rows, not the number of bins, so this is the search for small nodes and
//! for forests. It rounds nothing, so it also takes over where integer histograms would be too coarse.

use rand::prelude::*;
use rand_xoshiro::SplitMix64;

use super::binned::BinnedRows;
use super::cuts::{Cuts, MISSING};
use super::rules::{Candidate, Gradient, Rules, Sum};

/// What a forest leaves to chance at each node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw {
    /// How many features compete. One that is constant in the node does not count.
    pub(crate) features: usize,
    /// Whether each offers one random threshold, not its best.
    pub(crate) random_thresholds: bool,
    pub(crate) seed: u64,
}

/// The buffers and the random state of one tree's searches.
pub(super) struct ColumnSearch<'a> {
    data: &'a BinnedRows,
    features: Vec<usize>,
    draw: Option<(Draw, SplitMix64)>,
    /// The gradients of the node's rows, in their order.
    gradients: Vec<Sum>,
    /// All zero between columns.
    by_bin: Box<[Sum; 256]>,
    /// The occupied bins of one column, ascending, each with the sum up to and including it.
    running: Vec<(u8, Sum)>,
}

impl<'a> ColumnSearch<'a> {
    pub(super) fn new(data: &'a BinnedRows, features: &[usize], draw: Option<Draw>) -> Self {
        Self {
            data,
            features: features.to_vec(),
            draw: draw.map(|draw| (draw, SplitMix64::seed_from_u64(draw.seed))),
            gradients: Vec::new(),
            by_bin: Box::new([Sum::default(); 256]),
            running: Vec::with_capacity(256),
        }
    }

    /// Turns to a node, and returns its sum.
    pub(super) fn enter(&mut self, rows: &[u32], gradients: &[Gradient]) -> Sum {
        let mut total = Sum::default();
        self.gradients.clear();
        self.gradients
            .extend(rows.iter().map(|&row| Sum::from(gradients[row as usize])).inspect(|&sum| total += sum));
        total
    }

    /// The best split of the node last entered. Ties break as in the histogram scan.
    pub(super) fn best_split(&mut self, rows: &[u32], total: Sum, rules: &Rules) -> Option<Candidate> {
        let mut wanted = self.draw.as_ref().map_or(usize::MAX, |(draw, _)| draw.features);
        // Worths are compared as fractions, which spares a division per bin.
        let (mut best, mut best_worth) = (None, -1.0);
        for index in 0..self.features.len() {
            if let Some((_, rng)) = &mut self.draw {
                let drawn = rng.gen_range(index as u32..self.features.len() as u32);
                self.features.swap(index, drawn as usize);
            }
            let feature = self.features[index];
            let missing = self.accumulate(self.data.codes.column(feature), rows);
            let has_missing = missing.hessian > 0.0;
            // The last bin divides the rows only if some are missing.
            let mut choices = 0..(self.running.len() + usize::from(has_missing)).saturating_sub(1);
            if choices.is_empty() {
                continue;
            }
            let mut sides: &[bool] = if has_missing { &[false, true] } else { &[false] };
            let mut drawn_bin = None;
            if let Some((Draw { random_thresholds: true, .. }, rng)) = &mut self.draw {
                let bin = random_bin(&self.data.cuts[feature], &self.running, rng);
                let choice = self.running.partition_point(|&(occupied, _)| occupied <= bin) - 1;
                (choices, drawn_bin) = (choice..choice + 1, Some(bin));
                sides = if has_missing && self.running.len() > 1 && rng.r#gen() { &[true] } else { &[false] };
            }
            for &missing_left in sides {
                for choice in choices.clone() {
                    let (bin, mut left) = self.running[choice];
                    if missing_left {
                        if choice + 1 == self.running.len() {
                            break;
                        }
                        left += missing;
                    }
                    let right = total - left;
                    let (above, below) = rules.worth(left, right);
                    if above > best_worth * below && rules.allows_child(left) && rules.allows_child(right) {
                        // The margin keeps the rounding of sums from deciding between equal splits.
                        best_worth = above / below * (1.0 + 1e-13);
                        let mut found = Candidate { feature, bin, missing_left, left };
                        if self.draw.is_some() {
                            // As in scikit-learn: midway across a gap, and the unforeseen to the larger side.
                            let next = self.running.get(choice + 1).map_or(bin, |&(next, _)| next - 1);
                            found.bin = drawn_bin.unwrap_or(bin.midpoint(next));
                            found.missing_left |= !has_missing && left.hessian > right.hessian;
                        }
                        best = Some(found);
                    }
                }
            }
            wanted = wanted.saturating_sub(1);
            if wanted == 0 && best.is_some() {
                break;
            }
        }
        best
    }

    /// Fills `running` for one column, and returns the sum of its missing values.
    fn accumulate(&mut self, column: &[u8], rows: &[u32]) -> Sum {
        let mut is_occupied = [0u8; 256];
        for (&row, &gradient) in rows.iter().zip(&self.gradients) {
            let bin = usize::from(column[row as usize]);
            self.by_bin[bin] += gradient;
            is_occupied[bin] = 1;
        }
        is_occupied[usize::from(MISSING)] = 0;
        self.running.clear();
        let mut sum = Sum::default();
        for (word, flags) in is_occupied.as_chunks::<64>().0.iter().enumerate() {
            let mut bits = bitmask(flags);
            while bits != 0 {
                let bin = 64 * word as u8 + bits.trailing_zeros() as u8;
                bits &= bits - 1;
                sum += std::mem::take(&mut self.by_bin[usize::from(bin)]);
                self.running.push((bin, sum));
            }
        }
        std::mem::take(&mut self.by_bin[usize::from(MISSING)])
    }
}

/// One bit for each flag of 0 or 1.
#[inline]
fn bitmask(flags: &[u8; 64]) -> u64 {
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let byte = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().enumerate().fold(0, |bits, (index, flags)| bits | byte(flags) << (8 * index))
}

/// The bin whose upper edge is nearest to a value drawn evenly from the range of the node's rows.
fn random_bin(cuts: &Cuts, running: &[(u8, Sum)], rng: &mut SplitMix64) -> u8 {
    let (first, last) = (running[0].0, running[running.len() - 1].0);
    if last - first <= 1 {
        return first;
    }
    let share: f64 = rng.r#gen();
    let value = cuts.upper_edge(first) * (1.0 - share) + cuts.upper_edge(last - 1) * share;
    let above = cuts.bin(value).clamp(first + 1, last - 1);
    above - u8::from(value - cuts.upper_edge(above - 1) < cuts.upper_edge(above) - value)
}
