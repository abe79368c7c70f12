use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::bootstrap::Bootstrap;
use crate::cases::Cases;
use crate::delong::Influence;
use crate::interval::Z;
use crate::{Confusion, Interval, IntervalMethod, Metric, Predictions};

/// A 95% interval for each [`Metric`], from [`Predictions::intervals`].
///
/// It serialises as an object with each interval under its metric's [name](Metric::name).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Intervals(BTreeMap<Metric, Interval>);

impl Intervals {
    /// The interval of `metric`; `None` where the metric is undefined or the cases are too few.
    pub fn get(&self, metric: Metric) -> Option<Interval> {
        self.0.get(&metric).copied()
    }
}

/// Prints a line for each metric.
impl fmt::Display for Intervals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Metric::write_all(formatter, |metric| self.get(metric))
    }
}

impl Predictions<'_> {
    /// A 95% interval for every metric: how far it could move on other cases from the same source.
    ///
    /// | Rows | Proportions | AUC | The rest |
    /// |---|---|---|---|
    /// | Independent and unweighted | Wilson | DeLong | bootstrap |
    /// | [Grouped](Self::grouped) or [weighted](Self::weighted) | bootstrap | bootstrap | bootstrap |
    ///
    /// The bootstrap draws 1,024 samples of whole groups, and takes percentiles, widened for few groups as in
    /// Hesterberg (2015). Resampling cannot doubt a result that has no errors, so there the limit follows from
    /// Wilson's, on the number of groups in each class.
    ///
    /// It costs a sort and 1,024 additions per row, on rayon's current pool. The same `seed` gives the same
    /// bits on any number of threads.
    pub fn intervals(&self, seed: u64) -> Intervals {
        let cases = Cases::new(self);
        let plain = cases.are_plain(self);
        let confusion = self.confusion();
        let bootstrap = Bootstrap::new(self, &cases, seed);
        let interval = |metric| {
            let interval = match proportion(metric, &confusion) {
                Some((part, rest)) if plain => Interval::wilson(part, part + rest),
                None if plain && metric == Metric::Auc => self.delong_interval(&cases),
                _ => bootstrap.as_ref()?.interval(metric),
            }?;
            let no_doubt = interval.high - interval.low < 1e-12;
            Some(no_doubt.then(|| self.flawless(metric, interval.low, &cases)).flatten().unwrap_or(interval))
        };
        Intervals(Metric::ALL.into_iter().filter_map(|metric| Some((metric, interval(metric)?))).collect())
    }

    fn delong_interval(&self, cases: &Cases) -> Option<Interval> {
        let influence = Influence::new(self)?;
        let half_width = Z * influence.standard_error(self, cases)?;
        Some(Interval::around(influence.auc, half_width, IntervalMethod::Delong).within(0.0, 1.0))
    }

    /// The interval of a `value` that no resampling moves; `None` if it truly cannot move.
    fn flawless(&self, metric: Metric, value: f64, cases: &Cases) -> Option<Interval> {
        let [negatives, positives] =
            [false, true].map(|class| cases.holding(self, |row| self.truth[row] == class) as f64);
        if !metric.uses_threshold() {
            let fewer = positives.min(negatives);
            let perfect = !metric.needs_probabilities() && value > 1.0 - 1e-12;
            return Interval::wilson(fewer, fewer).filter(|_| perfect);
        }
        let confusion = self.confusion();
        // A model that gives every row the same call will go on doing so.
        confusion.phi()?;
        let sensitivity = Interval::wilson(confusion.sensitivity()? * positives, positives)?;
        let specificity = Interval::wilson(confusion.specificity()? * negatives, negatives)?;
        let at = |sensitivity: f64, specificity: f64| {
            let (hits, rejections) =
                (sensitivity * confusion.positives(), specificity * confusion.negatives());
            let cells = [rejections, confusion.negatives() - rejections, confusion.positives() - hits, hits];
            metric.of_confusion(&Confusion::from_cells(cells))
        };
        let (worst, best) = (at(sensitivity.low, specificity.low)?, at(sensitivity.high, specificity.high)?);
        Some(Interval { low: worst.min(best), high: worst.max(best), method: IntervalMethod::Wilson })
    }
}

/// The rows that a proportion counts and the others in its denominator; `None` for any other metric.
fn proportion(metric: Metric, confusion: &Confusion) -> Option<(f64, f64)> {
    let Confusion { true_positives, false_positives, false_negatives, true_negatives } = *confusion;
    let (right, wrong) = (true_positives + true_negatives, false_positives + false_negatives);
    Some(match metric {
        Metric::Accuracy => (right, wrong),
        Metric::ErrorRate => (wrong, right),
        Metric::Precision => (true_positives, false_positives),
        Metric::FalseDiscoveryRate => (false_positives, true_positives),
        Metric::Npv => (true_negatives, false_negatives),
        Metric::FalseOmissionRate => (false_negatives, true_negatives),
        Metric::Sensitivity => (true_positives, false_negatives),
        Metric::Specificity => (true_negatives, false_positives),
        _ => return None,
    })
}
