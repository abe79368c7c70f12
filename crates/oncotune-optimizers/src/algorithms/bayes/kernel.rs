//! The Matérn 5/2 kernel, between a panel of points and single points.

use fearless_simd::{f64x8, prelude::*};
use oncotune_simd::exp_each;

use crate::panels::{GROUP, Line, Panels};

/// From this distance on, the kernel is as good as 0.
const FARTHEST: f64 = 50.0;

/// Numeric features lie in the unit interval and choices are whole numbers, so any two choices are 1 apart.
#[inline(always)]
pub(super) fn squared_gaps<S: Simd>(simd: S, line: &Line, feature: f64) -> f64x8<S> {
    let gaps = f64x8::from_slice(simd, line) - feature;
    (gaps * gaps).min(1.0)
}

/// The kernel at these squared distances, and its slope in them.
#[inline(always)]
fn matern<S: Simd, const N: usize>(mut values: [f64x8<S>; N]) -> [[f64x8<S>; N]; 2] {
    for value in &mut values {
        *value = -(*value * 5.0).sqrt().min(FARTHEST);
    }
    let mut slopes = exp_each(values);
    for (value, slope) in values.iter_mut().zip(&mut slopes) {
        let linear = (-*value + 1.0) * *slope;
        *value = (*value * *value * (1.0 / 3.0)).mul_add_precise(*slope, linear);
        *slope = linear * (-5.0 / 6.0);
    }
    [values, slopes]
}

/// One over each feature's squared length.
pub(super) struct Kernel(pub(super) Vec<f64>);

impl Kernel {
    /// The values and slopes between `panel` and the group of `points` from `first` on.
    #[inline(always)]
    pub(super) fn group<S: Simd>(
        &self,
        simd: S,
        panel: &[Line],
        points: &Panels,
        first: usize,
    ) -> [[f64x8<S>; GROUP]; 2] {
        let mut sums = [f64x8::splat(simd, 0.0); GROUP];
        for ((line, group), &relevance) in panel.iter().zip(points.group(first)).zip(&self.0) {
            for (sum, feature) in sums.iter_mut().zip(group) {
                *sum = squared_gaps(simd, line, feature).mul_add_precise(relevance, *sum);
            }
        }
        matern(sums)
    }

    /// Writes the values and slopes between `point` and as many `points` as they have room for.
    #[inline(always)]
    pub(super) fn row<S: Simd>(&self, simd: S, point: &[f64], points: &Panels, out: [&mut [f64]; 2]) {
        let [values, slopes] = out;
        let (values, slopes) = (values.as_chunks_mut().0, slopes.as_chunks_mut().0);
        for (panel, value) in values.iter_mut().enumerate() {
            let mut sum = f64x8::splat(simd, 0.0);
            for ((line, &feature), &relevance) in points.panel(panel).iter().zip(point).zip(&self.0) {
                sum = squared_gaps(simd, line, feature).mul_add_precise(relevance, sum);
            }
            *value = sum.to_array();
        }
        // In a loop of their own, the lines' long chains of operations overlap.
        for (value, slope) in values.iter_mut().zip(slopes) {
            let [[found], [steepness]] = matern([f64x8::from_slice(simd, value)]);
            (*value, *slope) = (found.to_array(), steepness.to_array());
        }
    }
}
