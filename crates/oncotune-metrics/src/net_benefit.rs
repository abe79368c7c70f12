use serde::{Deserialize, Serialize};

use crate::Predictions;
use crate::error::{Result, parameter};

/// One point of a decision curve: true positives per row, less false positives at the odds of the threshold.
///
/// Treating no one has a net benefit of 0. A model is of use where it beats both that and treating all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetBenefit {
    /// The risk at which one would act.
    pub threshold: f64,
    /// The net benefit of acting on rows whose probability is at or above it.
    pub model: f64,
    /// The net benefit of acting on every row.
    pub treat_all: f64,
}

impl Predictions<'_> {
    /// The net benefit of Vickers and Elkin at one risk `threshold`, in one pass; `None` without probabilities.
    ///
    /// # Errors
    /// `threshold` is not from 0 to just below 1.
    pub fn net_benefit(&self, threshold: f64) -> Result<Option<NetBenefit>> {
        parameter("threshold", threshold, "at least 0 and below 1", (0.0..1.0).contains(&threshold))?;
        Ok(self.probabilities.map(|scores| {
            let confusion = Predictions { scores, threshold, classes: None, ..*self }.confusion();
            let odds = threshold / (1.0 - threshold);
            let benefit = |hits: f64, false_alarms: f64| (hits - odds * false_alarms) / confusion.total();
            NetBenefit {
                threshold,
                model: benefit(confusion.true_positives, confusion.false_positives),
                treat_all: benefit(confusion.positives(), confusion.negatives()),
            }
        }))
    }
}
