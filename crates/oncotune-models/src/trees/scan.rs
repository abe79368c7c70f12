//! Finds the best split in a histogram, eight splits at a time.

use std::cmp::Reverse;

use fearless_simd::{dispatch, f32x8, i32x8, i64x4, prelude::*};
use oncotune_simd as simd;

use super::histogram::{Histogram, Histograms};
use super::layout::LANES;
use super::rules::{Candidate, Rules, Sum};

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
    let (worths, steps) = dispatch!(simd::level(), simd => match terms.l1 > 0.0 {
        true => scan::<_, true>(simd, histogram.as_chunks().0, &terms),
        false => scan::<_, false>(simd, histogram.as_chunks().0, &terms),
    });
    // The bits of numbers that are not negative sort as the numbers do.
    let ranks = (0..LANES).map(|lane| (worths[lane].to_bits(), Reverse(steps[lane] as usize * LANES + lane)));
    let (_, Reverse(entry)) = ranks.max().filter(|&(worth, _)| worth > 0)?;
    let (feature, bin, missing_left) = source.layout.split_at(entry)?;
    Some(Candidate { feature, bin, missing_left, left: source.unpack(histogram[entry]) })
}

/// Each lane's highest [`Rules::worth`], and the first step that has it.
#[inline(always)]
fn scan<S: Simd, const L1: bool>(
    simd: S,
    lefts: &[[i64; LANES]],
    terms: &Terms,
) -> ([f32; LANES], [i32; LANES]) {
    let total_gradient = i32x8::splat(simd, terms.gradient);
    let total_hessian = i32x8::splat(simd, terms.hessian);
    let mut best = f32x8::splat(simd, 0.0);
    let (mut step, mut best_step) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
    for sums in lefts {
        let (hessian, gradient) = unpack(simd, sums);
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
        best_step = best_step.max(step & worth.simd_gt(best).to_vector());
        best = best.max(worth);
        step += 1;
    }
    (best.to_array(), best_step.to_array())
}

/// The hessians and the gradients of eight splits.
#[inline(always)]
fn unpack<S: Simd>(simd: S, sums: &[i64; LANES]) -> (i32x8<S>, i32x8<S>) {
    let low: i32x8<S> = i64x4::from_slice(simd, &sums[..4]).bitcast();
    low.deinterleave(i64x4::from_slice(simd, &sums[4..]).bitcast::<i32x8<S>>())
}
