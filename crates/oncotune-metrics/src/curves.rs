use serde::{Deserialize, Serialize};

use crate::Predictions;
use crate::ranking::Ranking;

/// One point of a ROC curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RocPoint {
    /// Scores at or above this are called positive.
    pub threshold: f64,
    /// One minus specificity.
    pub false_positive_rate: f64,
    /// Sensitivity.
    pub true_positive_rate: f64,
}

/// One point of a precision-recall curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PrecisionRecallPoint {
    /// Scores at or above this are called positive.
    pub threshold: f64,
    /// Sensitivity.
    pub recall: f64,
    /// The share of positive calls that are right.
    pub precision: f64,
}

impl Predictions<'_> {
    /// The ROC curve: (0, 0), then a point for each distinct score, from the highest down.
    ///
    /// `None` unless both classes occur. Costs one sort.
    pub fn roc_curve(&self) -> Option<Vec<RocPoint>> {
        let mut points = Vec::new();
        Ranking::new(self).for_each_cut(|threshold, confusion| {
            if let (Some(true_positive_rate), Some(specificity)) =
                (confusion.sensitivity(), confusion.specificity())
            {
                if points.is_empty() {
                    let threshold = threshold.next_up();
                    points.push(RocPoint { threshold, false_positive_rate: 0.0, true_positive_rate: 0.0 });
                }
                points.push(RocPoint {
                    threshold,
                    false_positive_rate: 1.0 - specificity,
                    true_positive_rate,
                });
            }
        });
        (!points.is_empty()).then_some(points)
    }

    /// The precision-recall curve: a point for each distinct score, from the highest down.
    ///
    /// `None` if no row is positive. Costs one sort.
    pub fn precision_recall_curve(&self) -> Option<Vec<PrecisionRecallPoint>> {
        let mut points = Vec::new();
        Ranking::new(self).for_each_cut(|threshold, confusion| {
            if let (Some(recall), Some(precision)) = (confusion.sensitivity(), confusion.precision()) {
                points.push(PrecisionRecallPoint { threshold, recall, precision });
            }
        });
        (!points.is_empty()).then_some(points)
    }
}
