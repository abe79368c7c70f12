//! Finds the best split in a histogram, eight features at a time.

use fearless_simd::{dispatch, f32x8, i32x8, i64x4, prelude::*};

use super::histogram::{Histogram, Histograms};
use super::layout::LANES;
use super::rules::{Candidate, Rules, Sum};
use crate::simd;

/// A node's sums and the rules, counted in quanta.
struct Terms {
    gradient: i32,
    hessian: i32,
    min_child_hessian: i32,
    l1: f32,
    l2: f32,
}

/// The split that is worth most. A tie goes to the first feature, missing values right, the lowest bin.
pub(super) fn best_split(
    source: &Histograms<'_>,
    histogram: &Histogram,
    total: Sum,
    rules: &Rules,
) -> Option<Candidate> {
    let quanta = |amount: f64| amount / source.quantum;
    let terms = Terms {
        gradient: quanta(total.gradient) as i32,
        hessian: quanta(total.hessian) as i32,
        min_child_hessian: (quanta(rules.min_child_hessian).ceil() as i32).max(1),
        l1: quanta(rules.l1) as f32,
        l2: quanta(rules.l2) as f32,
    };
    let mut best = None;
    let (mut best_worth, mut best_feature) = (0.0, 0);
    for (sums, block) in histogram.iter().zip(&source.layout.blocks).filter(|(_, block)| block.bins > 0) {
        let (missing, present) = (&sums.0[0], &sums.0[1..block.bins]);
        for missing_left in [false, true] {
            if missing_left && *missing == [0; LANES] {
                continue;
            }
            let start = if missing_left { *missing } else { [0; LANES] };
            let (worths, bins) = dispatch!(simd::level(), simd => match terms.l1 > 0.0 {
                true => scan::<_, true>(simd, &start, present, &terms),
                false => scan::<_, false>(simd, &start, present, &terms),
            });
            for (lane, &feature) in block.features.iter().enumerate() {
                if worths[lane] > best_worth || (worths[lane] == best_worth && feature < best_feature) {
                    (best_worth, best_feature) = (worths[lane], feature);
                    best = Some((sums, lane, bins[lane] as usize, missing_left));
                }
            }
        }
    }
    let (sums, lane, bin, missing_left) = best?;
    let left = source.unpack(sums.0[usize::from(!missing_left)..=bin].iter().map(|sums| sums[lane]).sum());
    Some(Candidate { feature: best_feature, bin: bin as u8, missing_left, left })
}

/// Each feature's highest [`Rules::worth`], and its bin, with `start` on the left from the outset.
#[inline(always)]
fn scan<S: Simd, const L1: bool>(
    simd: S,
    start: &[i64; LANES],
    bins: &[[i64; LANES]],
    terms: &Terms,
) -> ([f32; LANES], [i32; LANES]) {
    let total_gradient = i32x8::splat(simd, terms.gradient);
    let total_hessian = i32x8::splat(simd, terms.hessian);
    let (mut hessian, mut gradient) = unpack(simd, start);
    let (mut best, mut best_bin) = (f32x8::splat(simd, -1.0), i32x8::splat(simd, 0));
    let mut bin = i32x8::splat(simd, 0);
    for sums in bins {
        let (more_hessian, more_gradient) = unpack(simd, sums);
        hessian += more_hessian;
        gradient += more_gradient;
        bin += 1;
        let other_hessian = total_hessian - hessian;
        let a = hessian.to_float::<f32x8<S>>() + terms.l2;
        let b = other_hessian.to_float::<f32x8<S>>() + terms.l2;
        let mut left: f32x8<S> = gradient.to_float();
        let mut right: f32x8<S> = (total_gradient - gradient).to_float();
        if L1 {
            left = (left.abs() - terms.l1).max(0.0);
            right = (right.abs() - terms.l1).max(0.0);
        }
        let worth = (left * left * b + right * right * a) / (a * b);
        let allowed = hessian.min(other_hessian).simd_gt(terms.min_child_hessian - 1);
        let worth: f32x8<S> = (worth.bitcast::<i32x8<S>>() & allowed.to_vector()).bitcast();
        best_bin = best_bin.max(bin & worth.simd_gt(best).to_vector());
        best = best.max(worth);
    }
    (best.to_array(), best_bin.to_array())
}

/// The hessians and the gradients of one bin.
#[inline(always)]
fn unpack<S: Simd>(simd: S, sums: &[i64; LANES]) -> (i32x8<S>, i32x8<S>) {
    let low: i32x8<S> = i64x4::from_slice(simd, &sums[..4]).bitcast();
    low.deinterleave(i64x4::from_slice(simd, &sums[4..]).bitcast::<i32x8<S>>())
}
