//! The bootstrap over whole cases.
//!
//! A sample is only a count for each case, so the rows are sorted once and never copied. Losses and the
//! confusion matrix come from each case's sums, and the two areas from a pass that serves many samples at once.

use rand::seq::SliceRandom;
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::areas::Areas;
use crate::cases::Cases;
use crate::interval::t_quantile;
use crate::loss::{likelihood, squared_error};
use crate::ranking::for_each_tie;
use crate::{Confusion, Interval, IntervalMethod, Metric, Predictions, ratio};

const SAMPLES: usize = 1024;
/// Samples that share one pass over the rows.
const LANES: usize = 32;
/// More cases than this are dealt at random into this many blocks, which are resampled in their place.
/// That keeps the counts in cache, and adds under 2% of noise to an interval's width.
const MOST_BLOCKS: usize = 2048;

/// A block's four confusion cells, then its total log loss and squared error.
type Sums = [f64; 6];

/// A row, in order of falling score.
struct Ranked {
    weight: f64,
    block: u16,
    positive: bool,
    /// Whether the areas must take in the rows so far before the next row.
    ends_step: bool,
}

struct Sample {
    sums: Sums,
    auc: Option<f64>,
    average_precision: Option<f64>,
}

pub(crate) struct Bootstrap {
    samples: Vec<Sample>,
    /// The share of samples left out at each end.
    tail: f64,
    has_probabilities: bool,
}

impl Bootstrap {
    /// `None` with fewer than two cases.
    pub(crate) fn new(predictions: &Predictions<'_>, cases: &Cases, seed: u64) -> Option<Self> {
        // Percentile intervals are too narrow on few cases; Hesterberg's expansion widens them as t would.
        let count = cases.holding(predictions, |_| true) as f64;
        let tail = Normal::standard().sf(t_quantile(count - 1.0)? * (count / (count - 1.0)).sqrt());

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let blocks = cases.count().min(MOST_BLOCKS);
        let mut block_of_case: Vec<u16> = (0..cases.count()).map(|case| (case % blocks) as u16).collect();
        block_of_case.shuffle(&mut rng);
        let block_of = |row: usize| block_of_case[cases.of(row)];
        let sums = block_sums(predictions, blocks, block_of);
        let ranked = ranked_rows(predictions, block_of);

        let seeds: Vec<u64> = (0..SAMPLES / LANES).map(|_| rng.next_u64()).collect();
        let samples = seeds.par_iter().flat_map_iter(|&seed| draw_samples(&sums, &ranked, seed)).collect();
        Some(Self { samples, tail, has_probabilities: predictions.probabilities.is_some() })
    }

    /// `None` if the metric is undefined in half of the samples.
    pub(crate) fn interval(&self, metric: Metric) -> Option<Interval> {
        let value = |sample: &Sample| {
            let [cells @ .., log_loss, squared_error] = sample.sums;
            let confusion = Confusion::from_cells(cells);
            match metric {
                _ if metric.needs_probabilities() && !self.has_probabilities => None,
                Metric::Auc => sample.auc,
                Metric::AveragePrecision => sample.average_precision,
                Metric::LogLoss => ratio(log_loss, confusion.total()),
                Metric::Brier => ratio(squared_error, confusion.total()),
                _ => metric.of_confusion(&confusion),
            }
        };
        let mut values: Vec<f64> = self.samples.iter().filter_map(value).collect();
        if values.len() <= SAMPLES / 2 {
            return None;
        }
        values.sort_unstable_by(f64::total_cmp);
        let left_out = ((values.len() + 1) as f64 * self.tail - 1.0).round() as usize;
        let (low, high) = (values[left_out], values[values.len() - 1 - left_out]);
        Some(Interval { low, high, method: IntervalMethod::Bootstrap })
    }
}

fn block_sums(predictions: &Predictions<'_>, blocks: usize, block_of: impl Fn(usize) -> u16) -> Vec<Sums> {
    let mut blocks = vec![Sums::default(); blocks];
    for (row, &positive) in predictions.truth.iter().enumerate() {
        let [cells @ .., log_loss, squares] = &mut blocks[usize::from(block_of(row))];
        let weight = predictions.weight(row);
        cells[Confusion::cell(positive, predictions.class(row))] += weight;
        if let Some(probabilities) = predictions.probabilities {
            *log_loss -= weight * likelihood(positive, probabilities[row]).ln();
            *squares += weight * squared_error(positive, probabilities[row]);
        }
    }
    blocks
}

fn ranked_rows(predictions: &Predictions<'_>, block_of: impl Fn(usize) -> u16) -> Vec<Ranked> {
    let mut ranked: Vec<Ranked> = Vec::with_capacity(predictions.rows());
    for_each_tie(predictions, |rows| {
        // Scores that no positive has can share a step: neither area tells them apart.
        let has_positive = rows.iter().any(|&row| predictions.truth[row]);
        if let Some(last) = ranked.last_mut() {
            last.ends_step |= has_positive;
        }
        ranked.extend(rows.iter().enumerate().map(|(place, &row)| Ranked {
            weight: predictions.weight(row),
            block: block_of(row),
            positive: predictions.truth[row],
            ends_step: has_positive && place + 1 == rows.len(),
        }));
    });
    ranked
}

fn draw_samples(blocks: &[Sums], ranked: &[Ranked], seed: u64) -> [Sample; LANES] {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut counts = vec![[0.0; LANES]; blocks.len()];
    let mut sums = [Sums::default(); LANES];
    for (lane, sums) in sums.iter_mut().enumerate() {
        for _ in 0..blocks.len() {
            // Scaling 32 random bits is even to one part in a million, and needs no rejection.
            let block = ((u64::from(rng.next_u32()) * blocks.len() as u64) >> 32) as usize;
            counts[block][lane] += 1.0;
            sums.iter_mut().zip(&blocks[block]).for_each(|(sum, part)| *sum += part);
        }
    }
    let areas = resampled_areas(ranked, &counts);
    std::array::from_fn(|lane| Sample {
        sums: sums[lane],
        auc: areas.auc(lane),
        average_precision: areas.average_precision(lane),
    })
}

fn resampled_areas(ranked: &[Ranked], counts: &[[f64; LANES]]) -> Areas<LANES> {
    let mut areas = Areas::EMPTY;
    for step in ranked.split_inclusive(|row| row.ends_step) {
        let (mut positives, mut negatives) = ([0.0; LANES], [0.0; LANES]);
        for row in step {
            let class = if row.positive { &mut positives } else { &mut negatives };
            class
                .iter_mut()
                .zip(&counts[usize::from(row.block)])
                .for_each(|(sum, count)| *sum += row.weight * count);
        }
        areas.add(&positives, &negatives);
    }
    areas
}
