//! Rows in order of falling score: the one sort behind AUC, average precision, curves and thresholds.

use crate::{Confusion, Predictions, ratio};

/// The rows that share one score, by the weight of each class.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub score: f64,
    pub positives: f64,
    pub negatives: f64,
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
        let keys = scores.iter().zip(truth).map(|(&score, &positive)| key(score, positive));
        let Some(weights) = weights else {
            let (mut keys, upper) = split_by_sign(scores, keys);
            keys[..upper].sort_unstable();
            keys[upper..].sort_unstable();
            return Self { keys, upper, weights: None };
        };
        let (mut rows, upper) = split_by_sign(scores, keys.zip(weights.iter().copied()));
        rows[..upper].sort_unstable_by_key(|row| row.0);
        rows[upper..].sort_unstable_by_key(|row| row.0);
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

    pub(crate) fn areas(&self) -> Areas {
        let mut areas = Areas::default();
        self.for_each_step(|step| areas.add(step.positives, step.negatives));
        areas
    }

    /// Visits each distinct score, from the highest down, with the confusion matrix of a threshold there.
    pub(crate) fn for_each_cut(&self, mut visit: impl FnMut(f64, Confusion)) {
        let Areas { positives, negatives, .. } = self.areas();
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

/// Running areas under the ROC and precision-recall curves, fed tied rows together from the highest score down.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Areas {
    pub positives: f64,
    pub negatives: f64,
    ordered_pairs: f64,
    precisions: f64,
}

impl Areas {
    #[inline]
    pub(crate) fn add(&mut self, positives: f64, negatives: f64) {
        self.ordered_pairs += negatives * (self.positives + 0.5 * positives);
        self.positives += positives;
        self.negatives += negatives;
        self.precisions +=
            positives * self.positives / (self.positives + self.negatives).max(f64::MIN_POSITIVE);
    }

    pub(crate) fn auc(&self) -> Option<f64> {
        ratio(self.ordered_pairs, self.positives * self.negatives).map(|auc| auc.min(1.0))
    }

    pub(crate) fn average_precision(&self) -> Option<f64> {
        ratio(self.precisions, self.positives).map(|precision| precision.min(1.0))
    }
}
