use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ranking::Ranking;
use crate::{Confusion, Error, Predictions};

/// A measure of a binary classifier. It knows its own direction, so no score is ever negated by hand.
///
/// ```
/// use oncotune_metrics::Metric;
///
/// let metric: Metric = "log-loss".parse()?;
/// assert!(metric.is_better(0.2, 0.3));
/// assert_eq!(metric.to_string(), "log_loss");
/// # Ok::<(), oncotune_metrics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// See [`Confusion::accuracy`].
    Accuracy,
    /// See [`Confusion::balanced_accuracy`].
    BalancedAccuracy,
    /// See [`Confusion::error_rate`].
    ErrorRate,
    /// See [`Confusion::precision`]. Also parsed from `ppv`.
    Precision,
    /// See [`Confusion::sensitivity`]. Also parsed from `recall`.
    Sensitivity,
    /// See [`Confusion::specificity`].
    Specificity,
    /// See [`Confusion::npv`].
    Npv,
    /// See [`Confusion::false_discovery_rate`].
    FalseDiscoveryRate,
    /// See [`Confusion::false_omission_rate`].
    FalseOmissionRate,
    /// See [`Confusion::f1`].
    F1,
    /// See [`Confusion::macro_f1`].
    MacroF1,
    /// See [`Confusion::mcc`].
    Mcc,
    /// See [`Confusion::kappa`].
    Kappa,
    /// The area under the ROC curve: the chance that a positive outscores a negative, a tie counting half.
    Auc,
    /// The mean, over the positives, of the precision at each one's score, with no interpolation.
    AveragePrecision,
    /// The mean of -ln(probability of the true class), with probabilities kept 2^-52 away from 0 and 1.
    LogLoss,
    /// The mean squared error of the probabilities. Also parsed from `mse`.
    Brier,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 17] = [
        Self::Accuracy,
        Self::BalancedAccuracy,
        Self::ErrorRate,
        Self::Precision,
        Self::Sensitivity,
        Self::Specificity,
        Self::Npv,
        Self::FalseDiscoveryRate,
        Self::FalseOmissionRate,
        Self::F1,
        Self::MacroF1,
        Self::Mcc,
        Self::Kappa,
        Self::Auc,
        Self::AveragePrecision,
        Self::LogLoss,
        Self::Brier,
    ];

    /// Its value on `predictions`, or `None` where it is undefined.
    ///
    /// AUC and average precision cost one sort; the others one pass, with no allocation.
    pub fn score(self, predictions: &Predictions<'_>) -> Option<f64> {
        match self {
            Self::Auc => Ranking::new(predictions).areas().auc(0),
            Self::AveragePrecision => Ranking::new(predictions).areas().average_precision(0),
            Self::LogLoss => predictions.log_loss(),
            Self::Brier => predictions.brier(),
            _ => self.of_confusion(&predictions.confusion()),
        }
    }

    /// Its value on a confusion matrix: `None` where it is undefined, or needs more than the matrix.
    pub fn of_confusion(self, confusion: &Confusion) -> Option<f64> {
        match self {
            Self::Accuracy => confusion.accuracy(),
            Self::BalancedAccuracy => confusion.balanced_accuracy(),
            Self::ErrorRate => confusion.error_rate(),
            Self::Precision => confusion.precision(),
            Self::Sensitivity => confusion.sensitivity(),
            Self::Specificity => confusion.specificity(),
            Self::Npv => confusion.npv(),
            Self::FalseDiscoveryRate => confusion.false_discovery_rate(),
            Self::FalseOmissionRate => confusion.false_omission_rate(),
            Self::F1 => confusion.f1(),
            Self::MacroF1 => confusion.macro_f1(),
            Self::Mcc => confusion.mcc(),
            Self::Kappa => confusion.kappa(),
            Self::Auc | Self::AveragePrecision | Self::LogLoss | Self::Brier => None,
        }
    }

    /// Whether a higher value is the better one.
    pub fn higher_is_better(self) -> bool {
        !matches!(
            self,
            Self::ErrorRate
                | Self::FalseDiscoveryRate
                | Self::FalseOmissionRate
                | Self::LogLoss
                | Self::Brier
        )
    }

    /// Whether `value` is strictly better than `other`.
    pub fn is_better(self, value: f64, other: f64) -> bool {
        if self.higher_is_better() { value > other } else { value < other }
    }

    /// Whether it is undefined on scores that are not probabilities.
    pub fn needs_probabilities(self) -> bool {
        matches!(self, Self::LogLoss | Self::Brier)
    }

    /// Whether it follows from the confusion matrix, and so depends on the decision threshold.
    pub fn uses_threshold(self) -> bool {
        !matches!(self, Self::Auc | Self::AveragePrecision | Self::LogLoss | Self::Brier)
    }

    /// Its name in files and on command lines, such as `log_loss`.
    pub fn name(self) -> &'static str {
        self.spellings().0
    }

    /// Its name in a sentence, such as `log loss` or `AUC`.
    pub fn label(self) -> &'static str {
        self.spellings().1
    }

    /// Writes each metric's label and `value` on a line, to three decimals unless the format says otherwise.
    pub(crate) fn write_all<T: fmt::Display>(
        formatter: &mut fmt::Formatter<'_>,
        value: impl Fn(Self) -> Option<T>,
    ) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(3);
        let line = |metric: Self| {
            let value = value(metric).map_or("undefined".into(), |value| format!("{value:.digits$}"));
            format!("{:<22}{value}", metric.label())
        };
        formatter.write_str(&Self::ALL.map(line).join("\n"))
    }

    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Self::Accuracy => ("accuracy", "accuracy"),
            Self::BalancedAccuracy => ("balanced_accuracy", "balanced accuracy"),
            Self::ErrorRate => ("error_rate", "error rate"),
            Self::Precision => ("precision", "precision"),
            Self::Sensitivity => ("sensitivity", "sensitivity"),
            Self::Specificity => ("specificity", "specificity"),
            Self::Npv => ("npv", "NPV"),
            Self::FalseDiscoveryRate => ("false_discovery_rate", "false discovery rate"),
            Self::FalseOmissionRate => ("false_omission_rate", "false omission rate"),
            Self::F1 => ("f1", "F1"),
            Self::MacroF1 => ("macro_f1", "macro F1"),
            Self::Mcc => ("mcc", "MCC"),
            Self::Kappa => ("kappa", "kappa"),
            Self::Auc => ("auc", "AUC"),
            Self::AveragePrecision => ("average_precision", "average precision"),
            Self::LogLoss => ("log_loss", "log loss"),
            Self::Brier => ("brier", "Brier score"),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Metric {
    type Err = Error;

    /// Reads a [name](Self::name) in any case, with hyphens or spaces for underscores.
    fn from_str(text: &str) -> Result<Self, Error> {
        let spelling = text.trim().to_lowercase().replace(['-', ' '], "_");
        let name = match spelling.as_str() {
            "recall" => "sensitivity",
            "ppv" => "precision",
            "roc_auc" => "auc",
            "f1_macro" => "macro_f1",
            "logloss" => "log_loss",
            "mse" | "brier_score" => "brier",
            name => name,
        };
        let known = Self::ALL.into_iter().find(|metric| metric.name() == name);
        known.ok_or_else(|| Error::UnknownMetric(text.to_owned()))
    }
}
