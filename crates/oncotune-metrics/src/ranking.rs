//! Rows in order of falling score: the one sort behind AUC, average precision, curves and thresholds.

use rayon::prelude::*;

use crate::areas::Areas;
use crate::{Confusion, Predictions};

/// The rows that share one score, by the weight of each class.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub score: f64,
    pub positives: f64,
    pub negatives: f64,
}

impl Step {
    pub(crate) fn weight(&self) -> f64 {
        self.positives + self.negatives
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.positives += other.positives;
        self.negatives += other.negatives;
    }
}

/// Joins neighbouring steps into at most `bins` of about equal weight, each under its highest score.
pub(crate) fn merge_into_bins(steps: &[Step], bins: usize) -> Vec<Step> {
    if steps.len() <= bins {
        return steps.to_vec();
    }
    let total: f64 = steps.iter().map(Step::weight).sum();
    let mut merged: Vec<Step> = Vec::with_capacity(bins);
    let (mut before, mut last_bin) = (0.0, 0);
    for step in steps {
        let bin = (((before + step.weight() / 2.0) / total * bins as f64) as usize).min(bins - 1);
        match merged.last_mut() {
            Some(last) if bin == last_bin => last.absorb(step),
            _ => merged.push(*step),
        }
        (before, last_bin) = (before + step.weight(), bin);
    }
    merged
}

/// A score's magnitude and its row's class in one integer, so that sorting moves nothing else.
///
/// The class takes the place of the sign bit. Among scores of one sign, keys rise as scores fall.
fn key(score: f64, positive: bool) -> u64 {
    let magnitude = if score < 0.0 { score.to_bits() } else { !score.to_bits() };
    magnitude << 1 | u64::from(positive)
}

/// From this many rows up, it pays to deal them into many buckets and to sort those side by side.
const MANY_ROWS: usize = 1 << 17;
/// The sign, the exponent and eight bits of the fraction.
const FIRST_BITS: u32 = 20;

/// One item per row, made from its key and index, in order of falling score; and how many scores are from zero up.
///
/// Rows are first dealt into buckets by the leading bits of their scores: the sign alone or, for many rows,
/// enough bits for each bucket to fit the cache. There a large bucket is dealt once more.
fn sorted<T: Copy + Default + Send>(
    predictions: &Predictions<'_>,
    item: impl Fn(u64, usize) -> T,
    key_of: impl Fn(&T) -> u64 + Sync,
) -> (Vec<T>, usize) {
    let Predictions { scores, truth, .. } = *predictions;
    let many = scores.len() >= MANY_ROWS;
    let bits = if many { FIRST_BITS } else { 1 };
    let bucket =
        |score: f64| ((u64::from(score < 0.0) << 63 | key(score, false) >> 1) >> (64 - bits)) as usize;
    let rows = scores.iter().zip(truth).enumerate();
    let rows = rows.map(|(row, (&score, &positive))| (bucket(score), item(key(score, positive), row)));
    let mut items = vec![T::default(); scores.len()];
    let buckets = deal(rows, 1 << bits, &mut items);

    let sort = |bucket: &mut [T]| bucket.sort_unstable_by_key(&key_of);
    let deal_and_sort = |bucket: &mut [T]| {
        let bits = (bucket.len() / 32).max(1).ilog2().min(12);
        let pile = |item: &T| (key_of(item) >> (65 - FIRST_BITS - bits)) as usize % (1 << bits);
        let unsorted = bucket.to_vec();
        deal(unsorted.iter().map(|item| (pile(item), *item)), 1 << bits, bucket).into_iter().for_each(sort);
    };
    if many {
        buckets.into_par_iter().for_each(deal_and_sort);
    } else {
        buckets.into_iter().for_each(sort);
    }
    let upper = scores.iter().filter(|&&score| score >= 0.0).count();
    (items, upper)
}

/// Writes items to `dealt` in the order of their piles, and returns the piles that have any.
fn deal<T>(items: impl Iterator<Item = (usize, T)> + Clone, piles: usize, dealt: &mut [T]) -> Vec<&mut [T]> {
    let mut places = vec![0; piles];
    items.clone().for_each(|(pile, _)| places[pile] += 1);
    let (mut sizes, mut end) = (Vec::new(), 0);
    for place in places.iter_mut().filter(|size| **size > 0) {
        sizes.push(*place);
        (*place, end) = (end, end + *place);
    }
    for (pile, item) in items {
        dealt[places[pile]] = item;
        places[pile] += 1;
    }
    let mut rest = dealt;
    sizes.into_iter().filter_map(|size| rest.split_off_mut(..size)).collect()
}

/// Visits the indices of the rows that share each score, from the highest score down.
pub(crate) fn for_each_tie(predictions: &Predictions<'_>, mut visit: impl FnMut(&[usize])) {
    let (sorted, upper) = sorted(predictions, |key, row| (key, row), |row| row.0);
    let mut rows = Vec::new();
    for one_sign in [&sorted[..upper], &sorted[upper..]] {
        for tie in one_sign.chunk_by(|a, b| a.0 ^ b.0 <= 1) {
            rows.clear();
            rows.extend(tie.iter().map(|row| row.1));
            visit(&rows);
        }
    }
}

/// Sorted keys, with their weights if there are any; and how many belong to scores from zero up.
pub(crate) enum Ranking {
    Plain((Vec<u64>, usize)),
    Weighted((Vec<(u64, f64)>, usize)),
}

impl Ranking {
    pub(crate) fn new(predictions: &Predictions<'_>) -> Self {
        match predictions.weights {
            None => Self::Plain(sorted(predictions, |key, _| key, |&key| key)),
            Some(weights) => Self::Weighted(sorted(predictions, |key, row| (key, weights[row]), |row| row.0)),
        }
    }

    /// Visits each distinct score that has any weight, from the highest down.
    pub(crate) fn for_each_step(&self, visit: impl FnMut(Step)) {
        match self {
            Self::Plain((keys, upper)) => walk(keys, *upper, |&key| (key, 1.0), visit),
            Self::Weighted((rows, upper)) => walk(rows, *upper, |&row| row, visit),
        }
    }

    pub(crate) fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        self.for_each_step(|step| steps.push(step));
        steps
    }

    pub(crate) fn areas(&self) -> Areas<1> {
        let mut areas = Areas::EMPTY;
        self.for_each_step(|step| areas.add(&[step.positives], &[step.negatives]));
        areas
    }

    /// Visits each distinct score, from the highest down, with the confusion matrix of a threshold there.
    pub(crate) fn for_each_cut(&self, mut visit: impl FnMut(f64, Confusion)) {
        let Areas { positives: [positives], negatives: [negatives], .. } = self.areas();
        let (mut hits, mut false_alarms) = (0.0, 0.0);
        self.for_each_step(|step| {
            hits += step.positives;
            false_alarms += step.negatives;
            visit(
                step.score,
                Confusion::from_cells([negatives - false_alarms, false_alarms, positives - hits, hits]),
            );
        });
    }
}

fn walk<T>(rows: &[T], upper: usize, open: impl Fn(&T) -> (u64, f64), mut visit: impl FnMut(Step)) {
    let (mut positives, mut negatives) = (0.0, 0.0);
    for (place, (key, weight)) in rows.iter().map(&open).enumerate() {
        let positive = weight * (key & 1) as f64;
        positives += positive;
        negatives += weight - positive;
        let tied = place + 1 != upper && rows.get(place + 1).is_some_and(|next| open(next).0 ^ key <= 1);
        if !tied && positives + negatives > 0.0 {
            let bits = if place < upper { !key >> 1 } else { key >> 1 | 1 << 63 };
            visit(Step { score: f64::from_bits(bits), positives, negatives });
            (positives, negatives) = (0.0, 0.0);
        }
    }
}
