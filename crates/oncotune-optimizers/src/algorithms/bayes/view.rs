//! The two scales on which losses are modelled.
//!
//! As they are, a few terrible losses flatten the differences among the good ones. On a log scale the good
//! ones spread out, but a smooth bowl becomes a funnel. Likelihood picks between the two poorly, so the
//! points of a batch come from each in turn.

use super::process::Process;
use super::{MOST_MODELLED, Seen};

/// Added before the logarithm, in units of the distance from the best loss to the median.
const LOG_OFFSET: f64 = 0.3;
/// The quantile of the losses that is expected far from any trial. A poor one keeps the search out of the
/// corners, where the model is always most uncertain.
const PESSIMISM: f64 = 0.95;

/// One scale, and the parameters last fitted on it.
#[derive(Clone, Debug)]
pub(super) struct View {
    logarithmic: bool,
    parameters: Vec<f64>,
    tuned_at: usize,
}

impl View {
    pub(super) fn both(features: usize) -> Vec<Self> {
        [true, false]
            .map(|logarithmic| Self { logarithmic, parameters: Process::prior(features), tuned_at: 0 })
            .into()
    }

    /// The model of the `ranked` trials, unless their losses are all alike.
    pub(super) fn model(&mut self, seen: &Seen, ranked: &[usize], batch: usize) -> Option<Process> {
        let targets = self.targets(&ranked.iter().map(|&at| seen.losses[at]).collect::<Vec<_>>())?;
        let points: Vec<&[f64]> = ranked.iter().map(|&at| &seen.features[at][..]).collect();
        // Tuning is the dearest step, and one more trial changes little once there are many.
        if seen.losses.len() > self.tuned_at + (self.tuned_at / 10).min(MOST_MODELLED) {
            Process::tune(&mut self.parameters, &points, &targets);
            self.tuned_at = seen.losses.len();
        }
        Some(Process::new(&self.parameters, &points, &targets, batch))
    }

    /// Ascending losses on this scale. A failure counts as the worst loss.
    fn targets(&self, losses: &[f64]) -> Option<Vec<f64>> {
        let scored = &losses[..losses.partition_point(|loss| loss.is_finite())];
        let (&lowest, &highest) = (scored.first()?, scored.last()?);
        // Halved, so that no difference overflows.
        let excess = |loss: &f64| 0.5 * loss.min(highest) - 0.5 * lowest;
        let unit = scored[scored.len() / 2..].iter().map(excess).find(|&excess| excess > 0.0)?;
        let target = |loss: &f64| {
            let relative = (excess(loss) / unit).min(1e12);
            if self.logarithmic { (relative + LOG_OFFSET).ln() } else { relative }
        };
        let expected = target(&losses[(PESSIMISM * (losses.len() - 1) as f64) as usize]);
        Some(losses.iter().map(|loss| target(loss) - expected).collect())
    }
}
