//! Finds the best split one column at a time, in `f64`.
//!
//! The cost follows the node's rows, not the number of bins, so this is the search for small nodes and
//! for forests. It rounds nothing, so it also takes over where integer histograms would be too coarse.

use rand::prelude::*;
use rand_xoshiro::SplitMix64;

use super::binned::BinnedRows;
use super::cuts::{Cuts, MISSING};
use super::router::Test;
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

/// The best of the splits that a node has been offered.
struct Contest<'a> {
    rules: &'a Rules,
    total: Sum,
    best: Option<Candidate>,
    worth_to_beat: f64,
}

impl Contest<'_> {
    /// Whether the split is allowed, and the best so far.
    #[inline(always)]
    fn offer(&mut self, split: Candidate) -> bool {
        let (left, right) = (split.left, self.total - split.left);
        // Comparing with the fraction spares a division per bin.
        let (above, below) = self.rules.worth(left, right);
        let wins = above > self.worth_to_beat * below
            && self.rules.allows_child(left)
            && self.rules.allows_child(right);
        if wins {
            // The margin keeps the rounding of sums from deciding between equal splits.
            (self.best, self.worth_to_beat) = (Some(split), above / below * (1.0 + 1e-13));
        }
        wins
    }
}

/// The buffers and the random state of one tree's searches.
pub(super) struct ColumnSearch<'a> {
    data: &'a BinnedRows,
    features: Vec<usize>,
    draw: Option<Draw>,
    rng: SplitMix64,
    /// The gradients of the node's rows, in their order.
    gradients: Vec<Sum>,
    /// Their bins in one column.
    bins: Vec<u8>,
    /// All zero between columns.
    by_bin: Box<[Sum; 256]>,
    /// The occupied bins of that column, ascending, each with the sum up to and including it.
    running: Vec<(u8, Sum)>,
}

impl<'a> ColumnSearch<'a> {
    pub(super) fn new(data: &'a BinnedRows, features: &[usize], draw: Option<Draw>) -> Self {
        Self {
            data,
            features: features.to_vec(),
            draw,
            rng: SplitMix64::seed_from_u64(draw.map_or(0, |draw| draw.seed)),
            gradients: Vec::new(),
            bins: Vec::new(),
            by_bin: Box::new([Sum::default(); 256]),
            running: Vec::with_capacity(256),
        }
    }

    /// Turns to a node, and returns its sum.
    pub(super) fn enter(&mut self, rows: &[u32], gradients: &[Gradient]) -> Sum {
        self.gradients.clear();
        self.gradients.extend(rows.iter().map(|&row| Sum::from(gradients[row as usize])));
        self.bins.resize(rows.len(), 0);
        self.sum_where(|_| true)
    }

    /// The best split of the node last entered. Ties break as in the histogram scan.
    pub(super) fn best_split(&mut self, rows: &[u32], total: Sum, rules: &Rules) -> Option<Candidate> {
        let mut contest = Contest { rules, total, best: None, worth_to_beat: -1.0 };
        let mut wanted = self.draw.map_or(usize::MAX, |draw| draw.features);
        for index in 0..self.features.len() {
            if self.draw.is_some() {
                let drawn = self.rng.gen_range(index as u32..self.features.len() as u32);
                self.features.swap(index, drawn as usize);
            }
            let feature = self.features[index];
            let column = self.data.codes.column(feature);
            self.bins.iter_mut().zip(rows).for_each(|(bin, &row)| *bin = column[row as usize]);
            let varies = match self.draw {
                Some(Draw { random_thresholds: true, .. }) => self.offer_random(feature, &mut contest),
                _ => self.offer_all(feature, &mut contest),
            };
            wanted = wanted.saturating_sub(varies.into());
            if wanted == 0 && contest.best.is_some() {
                break;
            }
        }
        contest.best
    }

    /// Offers every split of `bins`, and says whether there is one.
    fn offer_all(&mut self, feature: usize, contest: &mut Contest<'_>) -> bool {
        let missing = self.accumulate();
        let has_missing = missing.hessian > 0.0;
        let Some(&(last_bin, present)) = self.running.last() else { return false };
        for missing_left in [false, true].into_iter().take(1 + usize::from(has_missing)) {
            for pair in self.running.windows(2) {
                let ((bin, mut left), (next_bin, _)) = (pair[0], pair[1]);
                if missing_left {
                    left += missing;
                }
                // A forest does as scikit-learn's: it cuts midway across a gap, and sends missing
                // values that it has not seen to the larger side.
                let mut split = Candidate { feature, bin, missing_left, left };
                if contest.offer(split) && self.draw.is_some() {
                    split.missing_left |= !has_missing && 2.0 * left.hessian > contest.total.hessian;
                    contest.best = Some(Candidate { bin: bin.midpoint(next_bin - 1), ..split });
                }
            }
            if has_missing && !missing_left {
                contest.offer(Candidate { feature, bin: last_bin, missing_left, left: present });
            }
        }
        has_missing || self.running.len() > 1
    }

    /// Offers one random split of `bins`, and says whether there is one.
    fn offer_random(&mut self, feature: usize, contest: &mut Contest<'_>) -> bool {
        let (lowest, last) =
            self.bins.iter().fold((u8::MAX, 0), |(low, high), &bin| (bin.min(low), bin.max(high)));
        if lowest == last {
            return false;
        }
        let has_missing = lowest == MISSING;
        let first = if has_missing {
            self.bins.iter().fold(last - 1, |low, bin| low.min(bin.wrapping_sub(1))) + 1
        } else {
            lowest
        };
        let bin = random_bin(&self.data.cuts[feature], first, last, &mut self.rng);
        let drawn_left = has_missing && first < last && self.rng.r#gen();
        let test = Test::new(bin, drawn_left);
        let left = self.sum_where(|bin| !test.goes_right(bin));
        let missing_left = if has_missing { drawn_left } else { 2.0 * left.hessian > contest.total.hessian };
        contest.offer(Candidate { feature, bin, missing_left, left });
        true
    }

    /// The sum of the rows whose bin is chosen, in four parts so that the additions overlap.
    #[inline(always)]
    fn sum_where(&self, is_chosen: impl Fn(u8) -> bool) -> Sum {
        let mut parts = [Sum::default(); 4];
        let mut add = |sums: &[Sum], bins: &[u8]| {
            for ((part, sum), &bin) in parts.iter_mut().zip(sums).zip(bins) {
                let factor = [0.0, 1.0][usize::from(is_chosen(bin))];
                *part += Sum { gradient: factor * sum.gradient, hessian: factor * sum.hessian };
            }
        };
        let (sums, bins) = (self.gradients.as_chunks::<4>(), self.bins.as_chunks::<4>());
        sums.0.iter().zip(bins.0).for_each(|(sums, bins)| add(sums, bins));
        add(sums.1, bins.1);
        let [mut total, rest @ ..] = parts;
        rest.into_iter().for_each(|part| total += part);
        total
    }

    /// Fills `running` from `bins`, and returns the sum of the missing values.
    fn accumulate(&mut self) -> Sum {
        let mut is_occupied = [0u8; 256];
        for (&bin, &gradient) in self.bins.iter().zip(&self.gradients) {
            let bin = usize::from(bin);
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

/// The bin whose upper edge is nearest to a value drawn evenly between two bins.
fn random_bin(cuts: &Cuts, first: u8, last: u8, rng: &mut SplitMix64) -> u8 {
    if last - first <= 1 {
        return first;
    }
    let share: f64 = rng.r#gen();
    let value = cuts.upper_edge(first) * (1.0 - share) + cuts.upper_edge(last - 1) * share;
    let above = cuts.bin(value).clamp(first + 1, last - 1);
    above - u8::from(value - cuts.upper_edge(above - 1) < cuts.upper_edge(above) - value)
}
