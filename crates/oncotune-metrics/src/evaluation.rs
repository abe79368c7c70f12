use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ranking::Ranking;
use crate::{Confusion, Metric, Predictions};

/// Every [`Metric`] of one set of [`Predictions`].
///
/// It serialises as one flat object with each metric under its [name](Metric::name), null where undefined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The number of rows, whatever their weights.
    pub rows: usize,
    /// The decision threshold; `None` if the classes were given.
    pub threshold: Option<f64>,
    /// The confusion matrix of the calls.
    pub confusion: Confusion,
    #[serde(flatten)]
    values: BTreeMap<Metric, Option<f64>>,
}

impl Evaluation {
    /// The value of `metric`, or `None` where it is undefined.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        self.values.get(&metric).copied().flatten()
    }
}

/// Prints a line for each metric.
impl fmt::Display for Evaluation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Metric::write_all(formatter, |metric| self.get(metric))
    }
}

impl Predictions<'_> {
    /// Computes every metric, for the cost of one sort.
    pub fn evaluate(&self) -> Evaluation {
        let (confusion, areas) = (self.confusion(), Ranking::new(self).areas());
        let value = |metric| match metric {
            Metric::Auc => areas.auc(0),
            Metric::AveragePrecision => areas.average_precision(0),
            _ if metric.uses_threshold() => metric.of_confusion(&confusion),
            _ => metric.score(self),
        };
        let values = Metric::ALL.into_iter().map(|metric| (metric, value(metric))).collect();
        Evaluation { rows: self.rows(), threshold: self.threshold(), confusion, values }
    }
}
