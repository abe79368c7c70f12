use crate::ratio;

/// Running areas under the ROC and precision-recall curves, fed tied rows together from the highest score down.
///
/// Each of the `N` lanes weights the rows in its own way, so that one pass serves many bootstrap samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Areas<const N: usize> {
    pub positives: [f64; N],
    pub negatives: [f64; N],
    ordered_pairs: [f64; N],
    precisions: [f64; N],
}

impl<const N: usize> Areas<N> {
    pub(crate) const EMPTY: Self =
        Self { positives: [0.0; N], negatives: [0.0; N], ordered_pairs: [0.0; N], precisions: [0.0; N] };

    #[inline(always)]
    pub(crate) fn add(&mut self, positives: &[f64; N], negatives: &[f64; N]) {
        for lane in 0..N {
            self.ordered_pairs[lane] += negatives[lane] * (self.positives[lane] + 0.5 * positives[lane]);
            self.positives[lane] += positives[lane];
            self.negatives[lane] += negatives[lane];
            // The tiny term changes no real sum, and spares a branch for 0 / 0.
            let called = self.positives[lane] + self.negatives[lane] + f64::MIN_POSITIVE;
            self.precisions[lane] += positives[lane] * self.positives[lane] / called;
        }
    }

    pub(crate) fn auc(&self, lane: usize) -> Option<f64> {
        ratio(self.ordered_pairs[lane], self.positives[lane] * self.negatives[lane]).map(|auc| auc.min(1.0))
    }

    pub(crate) fn average_precision(&self, lane: usize) -> Option<f64> {
        ratio(self.precisions[lane], self.positives[lane]).map(|precision| precision.min(1.0))
    }
}
