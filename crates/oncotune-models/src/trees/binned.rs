//! Training rows, made ready for growing trees.

use std::cell::LazyCell;

use foldhash::HashSet;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::bundles::{self, Bundle};
use super::codes::Codes;
use super::cuts::{Cuts, MISSING};
use crate::distinct::Distinct;
use crate::params::require;
use crate::{Error, Result, TrainingSet};

/// The most bins of a column, and the default. One of them is kept for missing values.
pub(crate) const MAX_BINS: usize = 256;

/// About this many rows decide the cuts of a column that has more values than bins.
const SAMPLE_ROWS: usize = 50_000;

/// Keeps row numbers within `u32`, and sums of rounded gradients within `i32`.
const MAX_ROWS: usize = 1 << 29;

pub(crate) fn require_max_bins(max_bins: usize) -> Result<()> {
    require((2..=MAX_BINS).contains(&max_bins), "max_bins", max_bins, "from 2 to 256")
}

/// The distinct rows that have weight, binned. Arrays with an entry per row are padded with zeros.
#[derive(Debug)]
pub(crate) struct BinnedRows {
    pub(crate) cuts: Vec<Cuts>,
    pub(crate) codes: Codes,
    pub(super) has_missing: Vec<bool>,
    /// The features that are not constant: no other can split.
    pub(crate) varying: Vec<usize>,
    /// Empty unless [`BinnedRows::bundled`] found some.
    pub(super) bundles: Vec<Bundle>,
    /// Each row's weight in units of `weight_unit`, negated if its label is `false`.
    pub(crate) signed_weights: Vec<f32>,
    /// A power of two near the largest weight, so that weights of any size fit `f32`.
    pub(crate) weight_unit: f64,
    /// How many cases each row stands for.
    pub(crate) copies: Vec<f32>,
    /// The weighted share of positive rows.
    pub(crate) prevalence: f64,
    /// Whether some rows outweigh most others a millionfold.
    pub(crate) is_lopsided: bool,
}

impl BinnedRows {
    pub(crate) fn new(set: &TrainingSet<'_>, max_bins: usize) -> Result<Self> {
        let x = set.x();
        require_max_bins(max_bins)?;
        require(x.nrows() <= MAX_ROWS, "rows", x.nrows(), "at most 536,870,912")?;
        let [negative, positive] = set.class_weights();
        if !(negative + positive).is_normal() {
            return Err(Error::Numerical("the sum of the weights is out of range; rescale them".into()));
        }

        let Distinct { rows, weights, mut copies, hashes } = Distinct::new(set);
        let limit = (SAMPLE_ROWS as f64 / rows.len() as f64 * u64::MAX as f64) as u64;
        let sample: Vec<usize> =
            rows.iter().zip(hashes).filter(|&(_, hash)| hash <= limit).map(|(&row, _)| row).collect();
        // Neighbouring columns share cache lines, so they are sampled together.
        let width = (x.ncols() / (2 * rayon::current_num_threads())).clamp(1, 8);
        let groups: Vec<_> = x.axis_chunks_iter(Axis(1), width).collect();
        let groups = groups.into_par_iter().with_min_len(1 + 5_000 / (width * sample.len()));
        let cuts: Vec<Cuts> = groups.flat_map_iter(|x| choose_cuts(x, &rows, &sample, max_bins)).collect();
        let codes = Codes::new(x, &rows, &Vec::from_iter(cuts.iter().enumerate()));
        let has_missing: Vec<bool> =
            (0..x.ncols()).map(|feature| codes.column(feature)[..rows.len()].contains(&MISSING)).collect();
        let varying = (0..x.ncols()).filter(|&at| cuts[at].last_bin() > 1 || has_missing[at]).collect();

        let heaviest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let weight_unit = power_of_two_below(heaviest);
        let is_lopsided = 2 * weights.iter().filter(|&&weight| weight < heaviest * 1e-6).count() > rows.len();
        let mut signed_weights = vec![0.0; codes.padded_rows()];
        for ((signed, &row), weight) in signed_weights.iter_mut().zip(&rows).zip(weights) {
            // The floor keeps the product with the smallest hessian a normal number.
            let weight = ((weight / weight_unit) as f32).max(1e-20);
            *signed = if set.labels()[row] { weight } else { -weight };
        }
        copies.resize(codes.padded_rows(), 0.0);
        let prevalence = positive / (negative + positive);
        Ok(Self {
            cuts,
            codes,
            has_missing,
            varying,
            bundles: Vec::new(),
            signed_weights,
            weight_unit,
            copies,
            prevalence,
            is_lopsided,
        })
    }

    /// Finds the features that can share a lane of a histogram.
    pub(crate) fn bundled(self) -> Self {
        Self { bundles: bundles::find(&self.codes, &self.cuts, &self.varying), ..self }
    }

    pub(crate) fn features(&self) -> usize {
        self.cuts.len()
    }
}

fn choose_cuts(x: ArrayView2<'_, f64>, rows: &[usize], sample: &[usize], max_bins: usize) -> Vec<Cuts> {
    let sampled = LazyCell::new(|| {
        Array2::from_shape_fn((sample.len(), x.ncols()), |(row, column)| x[[sample[row], column]])
    });
    let cuts = |column: usize| match few_values(x.column(column), rows, max_bins) {
        Some(values) => Cuts::between(values.into_iter().map(f64::from_bits), max_bins),
        None => Cuts::between(sampled.column(column).iter().copied(), max_bins),
    };
    (0..x.ncols()).map(cuts).collect()
}

/// The bits of every value in a column, unless there are many. A sample could miss a rare category.
fn few_values(column: ArrayView1<'_, f64>, rows: &[usize], max_bins: usize) -> Option<HashSet<u64>> {
    let mut seen = HashSet::default();
    for &row in rows {
        if seen.insert(column[row].to_bits()) && seen.len() > max_bins {
            return None;
        }
    }
    Some(seen)
}

/// The largest power of two that is at most `value`. Scaling by it rounds nothing.
pub(super) fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}
