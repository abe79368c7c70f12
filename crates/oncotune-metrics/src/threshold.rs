use crate::error::{Error, Result, parameter};
use crate::ranking::Ranking;
use crate::{Confusion, Metric, Predictions};

impl Predictions<'_> {
    /// The threshold at which `metric` is best on these rows, which should not be the rows that judge it.
    ///
    /// It lies midway between two neighbouring scores; of equally good ones, it is the nearest to the
    /// present threshold. `None` unless both classes occur. Costs one sort.
    ///
    /// ```
    /// use oncotune_metrics::{Metric, Predictions};
    ///
    /// let validation = Predictions::from_probabilities(&[false, false, true], &[0.0625, 0.125, 0.375])?;
    /// assert_eq!(validation.best_threshold(Metric::BalancedAccuracy)?, Some(0.25));
    /// # Ok::<(), oncotune_metrics::Error>(())
    /// ```
    ///
    /// # Errors
    /// The metric does not [depend on the threshold](Metric::uses_threshold).
    pub fn best_threshold(&self, metric: Metric) -> Result<Option<f64>> {
        if !metric.uses_threshold() {
            return Err(Error::NoThreshold(metric));
        }
        let mut best: Option<(f64, f64)> = None;
        let distance = |threshold: f64| (threshold - self.threshold).abs();
        self.for_each_threshold(|threshold, confusion| {
            let Some(value) = metric.of_confusion(&confusion) else { return };
            if best.is_none_or(|(best_value, at)| {
                metric.is_better(value, best_value)
                    || (value == best_value && distance(threshold) < distance(at))
            }) {
                best = Some((value, threshold));
            }
        });
        Ok(best.map(|(_, threshold)| threshold))
    }

    /// The threshold that calls the fewest rows positive and yet finds the `wanted` share of the positives.
    ///
    /// It lies midway between two neighbouring scores. `None` unless both classes occur. Costs one sort.
    ///
    /// # Errors
    /// `wanted` is not above 0 and at most 1.
    pub fn threshold_for_sensitivity(&self, wanted: f64) -> Result<Option<f64>> {
        parameter("sensitivity", wanted, "above 0 and at most 1", wanted > 0.0 && wanted <= 1.0)?;
        let mut found = None;
        self.for_each_threshold(|threshold, confusion| {
            if found.is_none() && confusion.sensitivity() >= Some(wanted) {
                found = Some(threshold);
            }
        });
        Ok(found)
    }

    /// Visits one threshold for each way to cut the rows, from none positive to all, if both classes occur.
    fn for_each_threshold(&self, mut visit: impl FnMut(f64, Confusion)) {
        let mut above: Option<(f64, Confusion)> = None;
        Ranking::new(self).for_each_cut(|score, cut| {
            match above {
                Some((higher, confusion)) => visit(higher.midpoint(score).max(score.next_up()), confusion),
                None if cut.balanced_accuracy().is_none() => return,
                None => {
                    let none_called = Confusion::from_cells([cut.negatives(), 0.0, cut.positives(), 0.0]);
                    visit(self.threshold.max(score.next_up()), none_called);
                }
            }
            above = Some((score, cut));
        });
        if let Some((lowest, all_called)) = above {
            visit(self.threshold.min(lowest), all_called);
        }
    }
}
