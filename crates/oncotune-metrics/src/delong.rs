//! DeLong's variance of an AUC, in Obuchowski's form, which allows for groups and is DeLong's without them.

use crate::Predictions;
use crate::cases::Cases;
use crate::ranking::for_each_tie;

/// An AUC, and how far each row moves it.
pub(crate) struct Influence {
    pub auc: f64,
    pub of_row: Vec<f64>,
}

impl Influence {
    /// `None` unless both classes occur.
    pub(crate) fn new(predictions: &Predictions<'_>) -> Option<Self> {
        let truth = predictions.truth;
        // First, the weight of the other class that outscores each row, a tie counting half.
        let mut of_row = vec![0.0; truth.len()];
        let (mut above, mut ordered_pairs) = ([0.0; 2], 0.0);
        for_each_tie(predictions, |rows| {
            let mut tied = [0.0; 2];
            rows.iter().for_each(|&row| tied[usize::from(truth[row])] += predictions.weight(row));
            let midway = [above[0] + tied[0] / 2.0, above[1] + tied[1] / 2.0];
            rows.iter().for_each(|&row| of_row[row] = midway[usize::from(!truth[row])]);
            ordered_pairs += tied[0] * midway[1];
            above = [above[0] + tied[0], above[1] + tied[1]];
        });
        let [negatives, positives] = above;
        let auc = crate::ratio(ordered_pairs, positives * negatives)?.min(1.0);
        for (row, value) in of_row.iter_mut().enumerate() {
            let (placement, class) = if truth[row] {
                (1.0 - *value / negatives, positives)
            } else {
                (*value / positives, negatives)
            };
            *value = predictions.weight(row) * (placement - auc) / class;
        }
        Some(Self { auc, of_row })
    }

    /// The influence on the difference of two AUCs on the same rows.
    pub(crate) fn minus(mut self, other: &Self) -> Self {
        self.auc -= other.auc;
        self.of_row.iter_mut().zip(&other.of_row).for_each(|(own, other)| *own -= other);
        self
    }

    /// `None` unless each class occurs in two cases.
    pub(crate) fn standard_error(&self, predictions: &Predictions<'_>, cases: &Cases) -> Option<f64> {
        let unbiased = |count: usize| crate::ratio(count as f64, count as f64 - 1.0);
        let of_class = |class: bool| {
            let rows = self.of_row.iter().zip(predictions.truth);
            let totals =
                cases.totals(rows.map(|(value, &truth)| value * f64::from(u8::from(truth == class))));
            Some((totals, unbiased(cases.holding(predictions, |row| predictions.truth[row] == class))?))
        };
        let ((positive, positive_factor), (negative, negative_factor)) = (of_class(true)?, of_class(false)?);
        let joint_factor = 2.0 * unbiased(cases.count())?;
        let term =
            |(p, n): (&f64, &f64)| positive_factor * p * p + negative_factor * n * n + joint_factor * p * n;
        Some(positive.iter().zip(&negative).map(term).sum::<f64>().max(0.0).sqrt())
    }
}
