//! The derivatives of the logistic loss, with row sampling.

use fearless_simd::prelude::*;
use oncotune_simd::exp;

use crate::trees::Gradient;

/// Beyond these log-odds a hessian stays at 1e-16, as in XGBoost.
const MAX_MARGIN: f32 = 36.8;

/// One round's draw of rows.
#[derive(Clone, Copy)]
pub(super) struct RowSample<'a> {
    pub(super) share: f32,
    /// Per row, one over the square root of its copies.
    pub(super) spreads: &'a [f32],
    /// The random number of a row is a hash of this plus its index.
    pub(super) key: u32,
}

impl RowSample<'_> {
    /// The same draw, for the rows from `first` on.
    pub(super) fn skip(self, first: usize) -> Self {
        Self { spreads: &self.spreads[first..], key: self.key.wrapping_add(first as u32), ..self }
    }

    /// The share of its weight that each row keeps: 0 or 1 for a single copy, nearer `share` for many.
    #[inline(always)]
    fn kept<S: Simd>(&self, simd: S, first: usize) -> S::f32s {
        let mut hash = S::u32s::from_fn(simd, |lane| lane as u32) + self.key.wrapping_add(first as u32);
        for multiplier in [0x7feb_352d, 0x846c_a68b] {
            hash = (hash ^ (hash >> 16)) * multiplier;
        }
        let uniform: S::f32s = (hash >> 8).bitcast::<S::i32s>().to_float();
        let is_drawn = uniform.simd_lt(self.share * (1 << 24) as f32);
        let deviation =
            is_drawn.select(S::f32s::splat(simd, 1.0 - self.share), S::f32s::splat(simd, -self.share));
        deviation * S::f32s::from_slice(simd, &self.spreads[first..][..S::f32s::LEN]) + self.share
    }
}

/// Fills `gradients`, and returns the sum of the gradients' sizes, which also bounds that of the hessians.
#[inline(always)]
pub(super) fn logistic<S: Simd>(
    simd: S,
    scores: &[f64],
    signed_weights: &[f32],
    sample: Option<RowSample<'_>>,
    gradients: &mut [Gradient],
) -> f64 {
    let lanes = S::f32s::LEN;
    // Sixteen running sums at any vector width, so that the total rounds alike.
    let mut masses = [0.0; 16];
    let groups =
        scores.chunks_exact(16).zip(signed_weights.chunks_exact(16)).zip(gradients.chunks_exact_mut(16));
    for (group, ((scores, weights), gradients)) in groups.enumerate() {
        for at in (0..16).step_by(lanes) {
            let (low, high) = scores[at..at + lanes].split_at(lanes / 2);
            let score = S::f64s::from_slice(simd, low).narrow(S::f64s::from_slice(simd, high));
            let mut weight = S::f32s::from_slice(simd, &weights[at..at + lanes]);
            let margin = S::f32s::from_bits(score.to_bits() ^ (weight.to_bits() & (1 << 31)));
            if let Some(sample) = &sample {
                weight *= sample.kept(simd, 16 * group + at);
            }
            // Both probabilities come from the odds: `1 - p` would lose the small one.
            let odds = exp(margin.max(-MAX_MARGIN).min(MAX_MARGIN));
            let wrong = S::f32s::splat(simd, 1.0) / (odds + 1.0);
            let gradient = -weight * wrong;
            let (low, high) = (gradient.abs() * (odds * wrong)).interleave(gradient);
            let pairs = gradients[at..at + lanes].as_flattened_mut();
            low.store_slice(&mut pairs[..lanes]);
            high.store_slice(&mut pairs[lanes..]);
            let masses = &mut masses[at..at + lanes];
            (S::f32s::from_slice(simd, masses) + gradient.abs()).store_slice(masses);
        }
    }
    masses.into_iter().map(f64::from).sum()
}
