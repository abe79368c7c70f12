//! Log loss and the Brier score.

use crate::Predictions;

/// Keeps a probability of exactly 0 or 1 from costing infinity, as scikit-learn does.
pub(crate) fn clipped(probability: f64) -> f64 {
    probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON)
}

/// The probability given to the true class.
#[inline]
pub(crate) fn likelihood(positive: bool, probability: f64) -> f64 {
    clipped((f64::from(u8::from(!positive)) - probability).abs())
}

#[inline]
pub(crate) fn squared_error(positive: bool, probability: f64) -> f64 {
    (f64::from(u8::from(positive)) - probability).powi(2)
}

/// Rows that share one logarithm. A likelihood is at least 2^-52, so the product of 16 cannot underflow.
const BLOCK: usize = 16;

impl Predictions<'_> {
    pub(crate) fn log_loss(&self) -> Option<f64> {
        self.mean_loss(|truth, probabilities| {
            -truth
                .iter()
                .zip(probabilities)
                .map(|(&positive, &p)| likelihood(positive, p))
                .product::<f64>()
                .ln()
        })
    }

    pub(crate) fn brier(&self) -> Option<f64> {
        self.mean_loss(|truth, probabilities| {
            truth.iter().zip(probabilities).map(|(&positive, &p)| squared_error(positive, p)).sum()
        })
    }

    /// The mean of a loss, given its sum over up to [`BLOCK`] rows.
    fn mean_loss(&self, sum: impl Fn(&[bool], &[f64]) -> f64) -> Option<f64> {
        let probabilities = self.probabilities?;
        let Some(weights) = self.weights else {
            let (truth, last_truth) = self.truth.as_chunks::<BLOCK>();
            let (blocks, last_block) = probabilities.as_chunks::<BLOCK>();
            let total: f64 = truth.iter().zip(blocks).map(|(truth, block)| sum(truth, block)).sum();
            return Some((total + sum(last_truth, last_block)) / self.rows() as f64);
        };
        let rows = self.truth.iter().zip(probabilities).zip(weights);
        let total: f64 = rows.map(|((&positive, &p), weight)| weight * sum(&[positive], &[p])).sum();
        Some(total / weights.iter().sum::<f64>())
    }
}
