//! Sums of gradients by bin, for eight features at a time.
//!
//! A row's gradient and hessian are rounded to integers and packed into one `i64`. One addition then
//! updates a bin, a sibling's histogram is an exact subtraction, and no sum depends on the order of
//! rows, so neither does the tree on the number of threads.

use std::sync::Mutex;

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::binned::power_of_two_below;
use super::layout::{LANES, Layout, Slot};
use super::rules::{Gradient, Rules, Sum};
use crate::simd;

/// Rows whose gradients are rounded together, and then added to one block after another.
const BATCH: usize = 1024;

/// Rows whose codes are fetched together, and then added.
const STEP: usize = 64;

/// Eight-byte words that a second-level cache holds, and that need no prefetching.
const CACHED_WORDS: usize = 64 * 1024;

/// Bin updates that pay for handing half of them to another thread.
const WORK_TO_SHARE: usize = 60_000;

/// The packed sums of a block's features, by bin and then by feature, so that a scan over the bins
/// is one vector addition a step.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct BlockSums(pub(super) [[i64; LANES]; 256]);

/// A node's sums, block by block.
pub(super) type Histogram = Vec<BlockSums>;

/// Histograms that are out of use, kept from tree to tree.
#[derive(Default)]
pub(crate) struct Spares(Mutex<Vec<Histogram>>);

/// Builds the histograms of one tree.
#[derive(Clone, Copy)]
pub(crate) struct Histograms<'a> {
    pub(super) layout: &'a Layout,
    spares: &'a Spares,
    gradients: &'a [Gradient],
    /// The amount that the integer 1 stands for.
    pub(super) quantum: f64,
}

impl<'a> Histograms<'a> {
    /// `mass` bounds both the sum of the hessians and that of the gradients' sizes.
    pub(crate) fn new(
        layout: &'a Layout,
        spares: &'a Spares,
        gradients: &'a [Gradient],
        mass: f64,
        rules: &Rules,
    ) -> Self {
        // Rounding is as fine as `i32` allows, but the penalty and the scale must stay within `f32`.
        let quantum = (mass / f64::from(1 << 29)).max(rules.l2 * 1e-12).clamp(1e-30, 1e30);
        Self { layout, spares, gradients, quantum: power_of_two_below(quantum) }
    }

    /// Whether the rounding of so many rows could move a leaf with this sum by some percent.
    pub(super) fn is_too_coarse(&self, rows: usize, sum: Sum, rules: &Rules) -> bool {
        rows as f64 * self.quantum > (sum.hessian + rules.l2) / 16.0
    }

    pub(super) fn unpack(&self, packed: i64) -> Sum {
        Sum {
            gradient: f64::from((packed >> 32) as i32) * self.quantum,
            hessian: f64::from(packed as i32) * self.quantum,
        }
    }

    pub(super) fn total(&self, histogram: &Histogram) -> Sum {
        let last = histogram.len() - 1;
        self.unpack(histogram[last].0[..self.layout.blocks[last].bins].iter().map(|bin| bin[0]).sum())
    }

    pub(super) fn build(&self, rows: &[u32]) -> Histogram {
        // A second histogram must be cleared and added, which costs as much as a few hundred rows.
        let shares = (rows.len() * self.layout.stride * LANES / WORK_TO_SHARE).min(rows.len() / 1_000);
        let threads = if shares > 1 { rayon::current_num_threads() } else { 1 };
        if threads == 1 {
            return self.build_alone(rows);
        }
        let parts =
            rows.par_chunks(rows.len().div_ceil(shares.min(2 * threads))).map(|rows| self.build_alone(rows));
        let merge = |mut sum: Histogram, part: Histogram| {
            self.combine(&mut sum, &part, i64::wrapping_add);
            self.recycle(part);
            sum
        };
        parts.reduce_with(merge).expect("there are rows")
    }

    pub(super) fn subtract(&self, parent: &mut Histogram, child: &Histogram) {
        self.combine(parent, child, i64::wrapping_sub);
    }

    pub(super) fn recycle(&self, histogram: Histogram) {
        self.spares.0.lock().expect("no holder panics").push(histogram);
    }

    fn combine(&self, target: &mut Histogram, other: &Histogram, operation: impl Fn(i64, i64) -> i64) {
        dispatch!(simd::level(), _ => {
            for ((target, other), block) in target.iter_mut().zip(other).zip(&self.layout.blocks) {
                for (a, b) in target.0[..block.bins].as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
                    *a = operation(*a, *b);
                }
            }
        });
    }

    fn build_alone(&self, rows: &[u32]) -> Histogram {
        let Layout { blocks, stride, .. } = self.layout;
        let mut histogram = self.spares.0.lock().expect("no holder panics").pop().unwrap_or_default();
        histogram.resize_with(blocks.len(), || BlockSums([[0; LANES]; 256]));
        for (sums, block) in histogram.iter_mut().zip(blocks) {
            sums.0[..block.all_bins].fill([0; LANES]);
        }
        let is_cached = self.gradients.len() * (stride + 1) <= CACHED_WORDS;
        let (mut packed, mut codes) = ([0; BATCH], [[0; LANES]; STEP]);
        for (batch, batch_rows) in rows.chunks(BATCH).enumerate() {
            dispatch!(simd::level(), simd => self.round(simd, batch_rows, &mut packed));
            // The rows of a small node lie far apart. The next batch is fetched a few rows at a time,
            // so that the memory works while this batch is added.
            let next = rows
                .get((batch + 1) * BATCH..)
                .filter(|_| !is_cached && !is_run(batch_rows))
                .unwrap_or_default();
            let mut ahead = next.chunks(STEP.div_ceil(*stride));
            for (index, (sums, block)) in histogram.iter_mut().zip(&blocks[..*stride]).enumerate() {
                const KERNELS: [Kernel; LANES] =
                    [add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>];
                let source = &self.layout.codes()[index..];
                for (rows, packed) in batch_rows.chunks(STEP).zip(packed.chunks(STEP)) {
                    let codes = gather(source, *stride, rows, &mut codes);
                    self.prefetch(ahead.next().unwrap_or_default());
                    KERNELS[block.summed_lanes - 1](sums, codes, packed);
                }
            }
        }
        if *stride < blocks.len() {
            self.unbundle(&mut histogram);
        }
        histogram
    }

    /// Derives the sums of the bundles' members.
    fn unbundle(&self, histogram: &mut Histogram) {
        let Layout { blocks, stride, shares, .. } = self.layout;
        let total: i64 = histogram[0].0[..blocks[0].all_bins].iter().map(|bin| bin[0]).sum();
        let place = |slot: Slot| (slot.block as usize, usize::from(slot.bin), usize::from(slot.lane) % LANES);
        for &(from, to) in shares {
            let (from, to) = (place(from), place(to));
            histogram[to.0].0[to.1][to.2] += histogram[from.0].0[from.1][from.2];
        }
        for (sums, block) in histogram.iter_mut().zip(blocks).skip(*stride) {
            let mut rest = [total; LANES];
            for bin in &sums.0[..block.bins] {
                rest.iter_mut().zip(bin).for_each(|(rest, sum)| *rest -= sum);
            }
            for (lane, (&bin, rest)) in block.usual_bins.iter().zip(rest).enumerate() {
                sums.0[usize::from(bin)][lane] = rest;
            }
        }
    }

    #[inline]
    fn prefetch(&self, rows: &[u32]) {
        let (codes, stride) = (self.layout.codes(), self.layout.stride);
        for &row in rows {
            simd::prefetch(self.gradients.as_ptr().wrapping_add(row as usize));
            let first = codes.as_ptr().wrapping_add(row as usize * stride);
            simd::prefetch(first);
            simd::prefetch(first.wrapping_add(stride - 1));
        }
    }

    /// Packs each row's gradient above its hessian, which is at least 1 so that no row vanishes.
    #[inline(always)]
    fn round<S: Simd>(&self, simd: S, rows: &[u32], packed: &mut [i64; BATCH]) {
        let mut buffer = [[0.0; 2]; STEP];
        let scale = self.quantum.recip() as f32;
        let floor = S::i32s::from_fn(simd, |lane| if lane % 2 == 0 { 1 } else { i32::MIN });
        for (rows, packed) in rows.chunks(STEP).zip(packed.chunks_mut(STEP)) {
            // A short last step is gathered, so that whole vectors can be read.
            let pairs = match gather(self.gradients, 1, rows, &mut buffer) {
                pairs if pairs.len() == STEP => pairs,
                _ => &buffer,
            };
            for (pairs, packed) in
                pairs.as_flattened().chunks_exact(S::f32s::LEN).zip(packed.chunks_exact_mut(S::i64s::LEN))
            {
                let rounded =
                    (S::f32s::from_slice(simd, pairs) * scale).round_ties_even().to_int::<S::i32s>();
                rounded.max(floor).bitcast::<S::i64s>().store_slice(packed);
            }
        }
    }
}

/// Whether ascending rows have no gap, as in a root without sampling.
#[inline(always)]
fn is_run(rows: &[u32]) -> bool {
    (rows[rows.len() - 1] - rows[0]) as usize == rows.len() - 1
}

/// The items of the given rows, which lie `stride` apart in `source`.
#[inline(always)]
fn gather<'a, T: Copy>(source: &'a [T], stride: usize, rows: &[u32], buffer: &'a mut [T; STEP]) -> &'a [T] {
    match <&[u32; STEP]>::try_from(rows) {
        Ok(_) if stride == 1 && is_run(rows) => return &source[rows[0] as usize..][..STEP],
        // The known length unrolls the loop.
        Ok(rows) => (0..STEP).for_each(|index| buffer[index] = source[rows[index] as usize * stride]),
        Err(_) => buffer.iter_mut().zip(rows).for_each(|(item, &row)| *item = source[row as usize * stride]),
    }
    &buffer[..rows.len()]
}

type Kernel = fn(&mut BlockSums, &[[u8; LANES]], &[i64]);

/// The loop in which boosting spends most of its time. It runs at about one store a cycle.
fn add<const SUMMED: usize>(sums: &mut BlockSums, codes: &[[u8; LANES]], packed: &[i64]) {
    for (bins, &packed) in codes.iter().zip(packed) {
        for (lane, &bin) in bins[..SUMMED].iter().enumerate() {
            let sum = &mut sums.0[usize::from(bin)][lane];
            *sum = sum.wrapping_add(packed);
        }
    }
}
