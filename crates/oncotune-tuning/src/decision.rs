//! From a model's scores to probabilities that mean what they say, and from those to a class.

use std::fmt;

use oncotune_metrics::{Metric, Predictions};
use oncotune_models::calibration::{Calibration, Method};
use oncotune_models::{logit, sigmoid};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::fold::Scores;
use crate::{Prediction, Result};

/// Where the line between the classes is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    /// Where this metric is best on validation rows.
    Best(Metric),
    /// As high as still finds this share of the positive validation rows.
    Sensitivity(f64),
    /// At this probability, on the scale of the real prevalence.
    Fixed(f64),
    /// Where the bare model draws it: a margin of 0, or one half before any calibration.
    Model,
}

impl Threshold {
    pub(crate) fn check(self) -> Result<()> {
        match self {
            Self::Best(metric) => {
                require(metric.uses_threshold(), "the threshold's metric", metric, "a metric of classes")
            }
            Self::Sensitivity(share) => {
                require(share > 0.0 && share <= 1.0, "the wanted sensitivity", share, "above 0 and at most 1")
            }
            Self::Fixed(cut) => require((0.0..=1.0).contains(&cut), "the threshold", cut, "from 0 to 1"),
            Self::Model => Ok(()),
        }
    }

    pub(crate) fn needs_validation(self) -> bool {
        matches!(self, Self::Best(_) | Self::Sensitivity(_))
    }

    /// The cut on the scale of these predictions; `None` leaves it to the model.
    pub(crate) fn choose(self, validation: Option<&Predictions<'_>>) -> Result<Option<f64>> {
        Ok(match (self, validation) {
            (Self::Best(metric), Some(rows)) => rows.best_threshold(metric)?.or(rows.threshold()),
            (Self::Sensitivity(share), Some(rows)) => {
                rows.threshold_for_sensitivity(share)?.or(rows.threshold())
            }
            (Self::Fixed(cut), _) => Some(cut),
            _ => None,
        })
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Best(metric) => write!(f, "best {} on validation rows", metric.label()),
            Self::Sensitivity(share) => write!(f, "sensitivity {share} on validation rows"),
            Self::Fixed(cut) => write!(f, "fixed at {cut}"),
            Self::Model => f.write_str("the model's own"),
        }
    }
}

/// Held-out scores beside their truth.
pub(crate) struct Validation<'a> {
    pub(crate) scores: &'a Scores,
    pub(crate) labels: &'a [bool],
    pub(crate) weights: Option<&'a [f64]>,
    /// See [`Decision::shift`].
    pub(crate) shift: f64,
}

/// The last steps of a pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Decision {
    pub(crate) calibration: Option<Calibration>,
    /// Without a calibration, this is added to the model's log-odds to undo balancing.
    pub(crate) shift: f64,
    /// A probability at or above this is positive; without one, the model decides.
    pub(crate) threshold: Option<f64>,
}

impl Decision {
    /// Learns the calibration, and then the threshold. Bare margins get Platt's curve unless another is named.
    pub(crate) fn learn(method: Option<Method>, rule: Threshold, rows: &Validation<'_>) -> Result<Self> {
        let method = method.or(rows.scores.probabilities.is_none().then_some(Method::Platt));
        let fit = |method| Calibration::fit(method, &rows.scores.values, rows.labels, rows.weights);
        let calibration = method.map(fit).transpose()?;
        let shift = if calibration.is_some() { 0.0 } else { rows.shift };
        let mut decision = Self { calibration, shift, threshold: rule.choose(None)? };
        if rule.needs_validation() {
            let probabilities: Vec<f64> = decision.apply(rows.scores).map(|row| row.probability).collect();
            let predictions =
                Predictions::from_probabilities(rows.labels, &probabilities)?.weighted(rows.weights)?;
            decision.threshold = rule.choose(Some(&predictions))?;
        }
        Ok(decision)
    }

    pub(crate) fn apply<'a>(&'a self, scores: &'a Scores) -> impl Iterator<Item = Prediction> + 'a {
        scores.values.iter().enumerate().map(|(row, &score)| {
            let own = scores.probabilities.as_ref().map(|probabilities| probabilities[row]);
            let probability = match (&self.calibration, own) {
                (Some(calibration), _) => calibration.apply(score),
                (None, Some(own)) if self.shift == 0.0 => own,
                (None, own) => own.map_or(f64::NAN, |own| sigmoid(logit(own) + self.shift)),
            };
            let positive = match self.threshold {
                Some(threshold) => probability >= threshold,
                None => own.map_or(score > 0.0, |own| own > 0.5),
            };
            Prediction { probability, class: Some(positive) }
        })
    }

    /// Scores these rows by `metric`, as this decision would call them.
    pub(crate) fn score(&self, metric: Metric, rows: &Validation<'_>) -> Result<Option<f64>> {
        let (probabilities, classes): (Vec<f64>, Vec<bool>) =
            self.apply(rows.scores).map(|row| (row.probability, row.class == Some(true))).unzip();
        let predictions = Predictions::from_probabilities(rows.labels, &probabilities)?;
        Ok(metric.score(&predictions.with_classes(&classes)?.weighted(rows.weights)?))
    }
}

impl Validation<'_> {
    /// A candidate's fitness on one fold. Only what the metric depends on is computed.
    pub(crate) fn fitness(&self, metric: Metric, rule: Threshold) -> Result<Option<f64>> {
        let rule = if metric.uses_threshold() { rule } else { Threshold::Model };
        let margins = self.scores.probabilities.is_none();
        let needs_scale = metric.needs_probabilities() || matches!(rule, Threshold::Fixed(_));
        if !needs_scale && (margins || !metric.uses_threshold()) {
            let predictions =
                Predictions::from_scores(self.labels, &self.scores.values)?.weighted(self.weights)?;
            let cut = rule.choose(Some(&predictions))?.unwrap_or(0.0_f64.next_up());
            return Ok(metric.score(&predictions.with_threshold(cut)?));
        }
        match Decision::learn(None, rule, self) {
            Ok(decision) => decision.score(metric, self),
            // Margins cannot be calibrated on a fold of one class.
            Err(crate::Error::Model(oncotune_models::Error::OneClass(_))) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
