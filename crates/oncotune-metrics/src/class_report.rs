use serde::{Deserialize, Serialize};

use crate::{Confusion, ratio};

/// Precision, recall and F1 for each class in turn: scikit-learn's classification report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassReport {
    /// The scores of the positive class.
    pub positive: ClassScores,
    /// The scores with the negative class taken as the one to find.
    pub negative: ClassScores,
    /// The plain mean of the two.
    pub macro_average: ClassScores,
    /// Their mean weighted by support.
    pub weighted_average: ClassScores,
}

/// One line of a [`ClassReport`]. An average is undefined where either class's score is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassScores {
    /// The share of calls for the class that are right.
    pub precision: Option<f64>,
    /// The share of the class that is found.
    pub recall: Option<f64>,
    /// The harmonic mean of the two.
    pub f1: Option<f64>,
    /// The rows that truly belong to the class.
    pub support: f64,
}

impl Confusion {
    /// The scores of each class, and their averages.
    pub fn class_report(&self) -> ClassReport {
        let [positive, negative] = [*self, self.swapped()].map(|class| ClassScores {
            precision: class.precision(),
            recall: class.sensitivity(),
            f1: class.f1(),
            support: class.positives(),
        });
        let average = |of_positive: f64, of_negative: f64| {
            let mean = |score: fn(&ClassScores) -> Option<f64>| {
                ratio(
                    of_positive * score(&positive)? + of_negative * score(&negative)?,
                    of_positive + of_negative,
                )
            };
            ClassScores {
                precision: mean(|class| class.precision),
                recall: mean(|class| class.recall),
                f1: mean(|class| class.f1),
                support: self.total(),
            }
        };
        let (macro_average, weighted_average) =
            (average(1.0, 1.0), average(positive.support, negative.support));
        ClassReport { positive, negative, macro_average, weighted_average }
    }
}
