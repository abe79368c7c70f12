//! Rows in order of falling score: the one sort behind AUC, average precision, curves and thresholds.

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

/// The items of scores from zero up, then those of negative scores; and how many the former are.
fn split_by_sign<T: Copy + Default>(scores: &[f64], items: impl Iterator<Item = T>) -> (Vec<T>, usize) {
    let upper = scores.iter().filter(|&&score| score >= 0.0).count();
    if upper == scores.len() {
        return (items.collect(), upper);
    }
    let mut split = vec![T::default(); scores.len()];
    let (mut high, mut low) = (0, upper);
    for (&score, item) in scores.iter().zip(items) {
        let negative = score < 0.0;
        split[std::hint::select_unpredictable(negative, low, high)] = item;
        low += usize::from(negative);
        high += usize::from(!negative);
    }
    (split, upper)
}

/// Sorted keys, each with what its row carries; and how many belong to scores from zero up.
fn sorted_with<T: Copy + Default>(
    predictions: &Predictions<'_>,
    carried: impl Iterator<Item = T>,
) -> (Vec<(u64, T)>, usize) {
    let keys =
        predictions.scores.iter().zip(predictions.truth).map(|(&score, &positive)| key(score, positive));
    let (mut rows, upper) = split_by_sign(predictions.scores, keys.zip(carried));
    rows[..upper].sort_unstable_by_key(|row| row.0);
    rows[upper..].sort_unstable_by_key(|row| row.0);
    (rows, upper)
}

/// Visits the indices of the rows that share each score, from the highest score down.
pub(crate) fn for_each_tie(predictions: &Predictions<'_>, mut visit: impl FnMut(&[usize])) {
    let (sorted, upper) = sorted_with(predictions, 0..predictions.rows());
    let mut rows = Vec::new();
    for one_sign in [&sorted[..upper], &sorted[upper..]] {
        for tie in one_sign.chunk_by(|a, b| a.0 ^ b.0 <= 1) {
            rows.clear();
            rows.extend(tie.iter().map(|row| row.1));
            visit(&rows);
        }
    }
}

pub(crate) struct Ranking {
    keys: Vec<u64>,
    /// How many keys belong to scores from zero up.
    upper: usize,
    /// In the order of `keys`.
    weights: Option<Vec<f64>>,
}

impl Ranking {
    pub(crate) fn new(predictions: &Predictions<'_>) -> Self {
        let Predictions { truth, scores, weights, .. } = *predictions;
        let Some(weights) = weights else {
            let keys = scores.iter().zip(truth).map(|(&score, &positive)| key(score, positive));
            let (mut keys, upper) = split_by_sign(scores, keys);
            keys[..upper].sort_unstable();
            keys[upper..].sort_unstable();
            return Self { keys, upper, weights: None };
        };
        let (rows, upper) = sorted_with(predictions, weights.iter().copied());
        let (keys, weights) = rows.into_iter().unzip();
        Self { keys, upper, weights: Some(weights) }
    }

    /// Visits each distinct score that has any weight, from the highest down.
    pub(crate) fn for_each_step(&self, mut visit: impl FnMut(Step)) {
        let (mut positives, mut negatives) = (0.0, 0.0);
        for (place, &key) in self.keys.iter().enumerate() {
            let weight = self.weights.as_ref().map_or(1.0, |weights| weights[place]);
            let positive = weight * (key & 1) as f64;
            positives += positive;
            negatives += weight - positive;
            let tied =
                place + 1 != self.upper && self.keys.get(place + 1).is_some_and(|next| next ^ key <= 1);
            if !tied && positives + negatives > 0.0 {
                let bits = if place < self.upper { !key >> 1 } else { key >> 1 | 1 << 63 };
                visit(Step { score: f64::from_bits(bits), positives, negatives });
                (positives, negatives) = (0.0, 0.0);
            }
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
