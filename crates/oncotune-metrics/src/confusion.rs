use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, same_length};
use crate::{Predictions, ratio};

/// The four counts of a binary confusion matrix, and the metrics that follow from them.
///
/// With row weights the counts are sums of weights. A metric whose denominator is zero is `None`.
///
/// ```
/// use oncotune_metrics::Confusion;
///
/// let confusion = Confusion::from_labels(&[true, false, false, false], &[false; 4])?;
/// assert_eq!(confusion.accuracy(), Some(0.75));
/// assert_eq!(confusion.precision(), None); // nothing was called positive
/// # Ok::<(), oncotune_metrics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Confusion {
    /// Positives called positive.
    pub true_positives: f64,
    /// Negatives called positive.
    pub false_positives: f64,
    /// Positives called negative.
    pub false_negatives: f64,
    /// Negatives called negative.
    pub true_negatives: f64,
}

impl Confusion {
    /// Counts predicted classes against true ones; `true` is the positive class.
    ///
    /// # Errors
    /// No rows, or unequal lengths.
    pub fn from_labels(truth: &[bool], predicted: &[bool]) -> Result<Self> {
        same_length("predictions", predicted.len(), truth.len())?;
        if truth.is_empty() {
            return Err(Error::Empty);
        }
        Ok(Self::count(truth, predicted.iter().copied()))
    }

    fn count(truth: &[bool], called: impl Iterator<Item = bool>) -> Self {
        let (mut positives, mut calls, mut hits) = (0, 0, 0);
        for (&positive, call) in truth.iter().zip(called) {
            positives += usize::from(positive);
            calls += usize::from(call);
            hits += usize::from(positive & call);
        }
        let (false_positives, false_negatives) = (calls - hits, positives - hits);
        let true_negatives = truth.len() - positives - false_positives;
        Self::from_cells([true_negatives, false_positives, false_negatives, hits].map(|count| count as f64))
    }

    /// Where a row is counted among the cells of [`Self::from_cells`].
    pub(crate) fn cell(positive: bool, called: bool) -> usize {
        2 * usize::from(positive) + usize::from(called)
    }

    pub(crate) fn from_cells(cells: [f64; 4]) -> Self {
        let [true_negatives, false_positives, false_negatives, true_positives] = cells;
        Self { true_positives, false_positives, false_negatives, true_negatives }
    }

    /// The same calls with the other class taken as positive.
    pub fn swapped(&self) -> Self {
        Self::from_cells([
            self.true_positives,
            self.false_negatives,
            self.false_positives,
            self.true_negatives,
        ])
    }

    /// Rows that are truly positive.
    pub fn positives(&self) -> f64 {
        self.true_positives + self.false_negatives
    }

    /// Rows that are truly negative.
    pub fn negatives(&self) -> f64 {
        self.true_negatives + self.false_positives
    }

    /// All rows.
    pub fn total(&self) -> f64 {
        self.positives() + self.negatives()
    }

    fn called_positive(&self) -> f64 {
        self.true_positives + self.false_positives
    }

    fn called_negative(&self) -> f64 {
        self.true_negatives + self.false_negatives
    }

    fn determinant(&self) -> f64 {
        self.true_positives * self.true_negatives - self.false_positives * self.false_negatives
    }

    /// The share of rows that are positive.
    pub fn prevalence(&self) -> Option<f64> {
        ratio(self.positives(), self.total())
    }

    /// The share of rows called rightly.
    pub fn accuracy(&self) -> Option<f64> {
        ratio(self.true_positives + self.true_negatives, self.total())
    }

    /// The share of rows called wrongly.
    pub fn error_rate(&self) -> Option<f64> {
        ratio(self.false_positives + self.false_negatives, self.total())
    }

    /// The mean of sensitivity and specificity.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        Some((self.sensitivity()? + self.specificity()?) / 2.0)
    }

    /// TP / (TP + FP): the positive predictive value.
    pub fn precision(&self) -> Option<f64> {
        ratio(self.true_positives, self.called_positive())
    }

    /// TP / (TP + FN): recall, or the true positive rate.
    pub fn sensitivity(&self) -> Option<f64> {
        ratio(self.true_positives, self.positives())
    }

    /// TN / (TN + FP): the true negative rate.
    pub fn specificity(&self) -> Option<f64> {
        self.swapped().sensitivity()
    }

    /// TN / (TN + FN): the negative predictive value.
    pub fn npv(&self) -> Option<f64> {
        self.swapped().precision()
    }

    /// FP / (FP + TP): the share of positive calls that are wrong. Not the false positive rate.
    pub fn false_discovery_rate(&self) -> Option<f64> {
        ratio(self.false_positives, self.called_positive())
    }

    /// FN / (FN + TN): the share of negative calls that are wrong. Not the false negative rate.
    pub fn false_omission_rate(&self) -> Option<f64> {
        self.swapped().false_discovery_rate()
    }

    /// 2 TP / (2 TP + FP + FN): the harmonic mean of precision and sensitivity.
    pub fn f1(&self) -> Option<f64> {
        ratio(2.0 * self.true_positives, self.positives() + self.called_positive())
    }

    /// The mean of the two classes' F1.
    pub fn macro_f1(&self) -> Option<f64> {
        Some((self.f1()? + self.swapped().f1()?) / 2.0)
    }

    /// Matthews' correlation between call and truth.
    ///
    /// By convention it is 0 when every row gets the same call. It is undefined when the truth has one class.
    pub fn mcc(&self) -> Option<f64> {
        (self.positives() > 0.0 && self.negatives() > 0.0).then(|| self.phi().unwrap_or(0.0))
    }

    pub(crate) fn phi(&self) -> Option<f64> {
        let margins =
            (self.positives() * self.negatives()) * (self.called_positive() * self.called_negative());
        ratio(self.determinant(), margins.sqrt()).map(|phi| phi.clamp(-1.0, 1.0))
    }

    /// Cohen's kappa: agreement beyond what the class shares give by chance. [`Agreement`] puts it in words.
    pub fn kappa(&self) -> Option<f64> {
        let chance = self.called_positive() * self.negatives() + self.called_negative() * self.positives();
        ratio(2.0 * self.determinant(), chance)
    }
}

impl Predictions<'_> {
    /// The confusion matrix of the calls.
    pub fn confusion(&self) -> Confusion {
        match (self.weights, self.classes) {
            (None, None) => {
                Confusion::count(self.truth, self.scores.iter().map(|&score| score >= self.threshold))
            }
            (None, Some(classes)) => Confusion::count(self.truth, classes.iter().copied()),
            (Some(weights), _) => {
                let mut cells = [0.0; 4];
                for (row, (&positive, weight)) in self.truth.iter().zip(weights).enumerate() {
                    cells[Confusion::cell(positive, self.class(row))] += weight;
                }
                Confusion::from_cells(cells)
            }
        }
    }
}

/// Cohen's kappa in words.
///
/// The bands are those of Pellegrino et al. (2023), Table 5, with the band that it leaves out, "moderate".
/// They are stated to two decimals, so kappa is rounded to two first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    /// Up to 0.20.
    None,
    /// 0.21 to 0.39.
    Minimal,
    /// 0.40 to 0.59.
    Weak,
    /// 0.60 to 0.79.
    Moderate,
    /// 0.80 to 0.90.
    Strong,
    /// Above 0.90.
    AlmostPerfect,
}

impl Agreement {
    /// The band in which `kappa` falls.
    pub fn of(kappa: f64) -> Self {
        match (kappa * 100.0).round() as i32 {
            ..=20 => Self::None,
            21..=39 => Self::Minimal,
            40..=59 => Self::Weak,
            60..=79 => Self::Moderate,
            80..=90 => Self::Strong,
            91.. => Self::AlmostPerfect,
        }
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::None => "none",
            Self::Minimal => "minimal",
            Self::Weak => "weak",
            Self::Moderate => "moderate",
            Self::Strong => "strong",
            Self::AlmostPerfect => "almost perfect",
        })
    }
}
