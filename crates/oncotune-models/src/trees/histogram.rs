//! Sums of gradients by bin, for eight features at a time.
//!
//! A histogram is cumulative: one flat list with the left side's sum for every split. Subtracting and
//! scanning it then cost what its splits do, however the features differ in their numbers of bins.
//!
//! A row's gradient and hessian are rounded to integers and packed into one `i64`. One addition then
//! updates a bin, a sibling's histogram is an exact subtraction, and no sum depends on the order of
//! rows, so neither does the tree on the number of threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use fearless_simd::{dispatch, prelude::*};
use oncotune_simd as simd;
use rayon::prelude::*;

use super::binned::power_of_two_below;
use super::bundles::MOST_BINS;
use super::cuts::MISSING;
use super::layout::{Block, LANES, Layout};
use super::rules::{Gradient, Rules, Sum};

/// Rows whose gradients are rounded together, and then added to one block after another.
const BATCH: usize = 1024;

/// Rows whose codes are fetched together, and then added.
const STEP: usize = 64;

/// Eight-byte words that a second-level cache holds, and that need no prefetching.
const CACHED_WORDS: usize = 64 * 1024;

/// Bin updates that pay for handing half of them to another thread.
const WORK_TO_SHARE: usize = 60_000;

/// The packed sums of a block, by lane and then by code.
#[derive(Clone)]
#[repr(align(64))]
struct BlockSums([[i64; 256]; LANES]);

/// A node's packed sums, in the order of [`Layout::entries`].
pub(super) type Histogram = Vec<i64>;

/// What one thread needs to build a histogram.
#[derive(Default)]
struct Scratch {
    /// All zero between histograms.
    sums: Vec<BlockSums>,
    packed: Vec<i64>,
}

/// Memory that is out of use, kept from node to node and from tree to tree.
#[derive(Default)]
pub(crate) struct Spares {
    histograms: Mutex<Vec<Histogram>>,
    scratch: Mutex<Vec<Scratch>>,
}

fn lock<T>(spares: &Mutex<T>) -> MutexGuard<'_, T> {
    spares.lock().expect("no holder panics")
}

/// Builds the histograms of one tree.
#[derive(Clone, Copy)]
pub(crate) struct Histograms<'a> {
    pub(super) layout: &'a Layout<'a>,
    spares: &'a Spares,
    gradients: &'a [Gradient],
    /// The amount that the integer 1 stands for.
    pub(super) quantum: f64,
}

impl<'a> Histograms<'a> {
    /// `mass` bounds both the sum of the hessians and that of the gradients' sizes.
    pub(crate) fn new(
        layout: &'a Layout<'a>,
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
        self.unpack(histogram[0])
    }

    pub(super) fn build(&self, rows: &[u32]) -> Histogram {
        // A second histogram must be cleared and added, which costs as much as a few hundred rows.
        let shares = (rows.len() * self.layout.blocks.len() * LANES / WORK_TO_SHARE).min(rows.len() / 1_000);
        let threads = if shares > 1 { shares.min(rayon::current_num_threads()) } else { 1 };
        if threads == 1 {
            return self.build_from(rows.chunks(BATCH), rows.len() <= BATCH).expect("there are rows");
        }
        // Threads claim batches as they go, so one that is busy elsewhere, as in a search, costs nothing.
        let claimed = AtomicUsize::new(0);
        let claim = || rows.chunks(BATCH).nth(claimed.fetch_add(1, Relaxed));
        let parts =
            (0..threads).into_par_iter().filter_map(|_| self.build_from(std::iter::from_fn(claim), false));
        let merge = |mut sum: Histogram, part: Histogram| {
            combine(&mut sum, &part, i64::wrapping_add);
            self.recycle(part);
            sum
        };
        parts.reduce_with(merge).expect("there are rows")
    }

    pub(super) fn subtract(&self, parent: &mut Histogram, child: &Histogram) {
        combine(parent, child, i64::wrapping_sub);
    }

    pub(super) fn recycle(&self, histogram: Histogram) {
        lock(&self.spares.histograms).push(histogram);
    }

    /// The histogram of some batches, unless there are none. `is_one` promises that there is just one.
    fn build_from<'r>(&self, batches: impl Iterator<Item = &'r [u32]>, is_one: bool) -> Option<Histogram> {
        const KERNELS: [Kernel; LANES] =
            [add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>];
        let mut batches = batches.peekable();
        batches.peek()?;
        let (blocks, stride) = (&self.layout.blocks, self.layout.blocks.len());
        let mut histogram = lock(&self.spares.histograms).pop().unwrap_or_default();
        histogram.resize(self.layout.entries, 0);
        histogram[self.layout.entries - LANES..].fill(0);
        let Scratch { mut sums, mut packed } = lock(&self.spares.scratch).pop().unwrap_or_default();
        sums.resize_with(sums.len().max(stride), || BlockSums([[0; 256]; LANES]));
        packed.resize(BATCH, 0);
        let is_cached = self.gradients.len() * (stride + 1) <= CACHED_WORDS;
        let mut codes = [[0; LANES]; STEP];
        while let Some(batch) = batches.next() {
            dispatch!(simd::level(), simd => self.round(simd, batch, &mut packed));
            // The rows of a small node lie far apart. The next batch is fetched a few rows at a time,
            // so that the memory works while this batch is added.
            let next = (!is_cached && !is_run(batch)).then(|| batches.peek().copied()).flatten();
            let mut ahead = next.unwrap_or_default().chunks(STEP.div_ceil(stride));
            for (index, block) in blocks.iter().enumerate() {
                // With one batch, the blocks take turns in the same cache lines.
                let sums = &mut sums[if is_one { 0 } else { index }];
                let source = &self.layout.codes()[index..];
                for (rows, packed) in batch.chunks(STEP).zip(packed.chunks(STEP)) {
                    let codes = gather(source, stride, rows, &mut codes);
                    self.prefetch(ahead.next().unwrap_or_default());
                    KERNELS[block.codes.len() - 1](sums, codes, packed);
                }
                if is_one {
                    sums.drain(block, &mut histogram);
                }
            }
        }
        if !is_one {
            sums.iter_mut().zip(blocks).for_each(|(sums, block)| sums.drain(block, &mut histogram));
        }
        lock(&self.spares.scratch).push(Scratch { sums, packed });
        Some(histogram)
    }

    #[inline]
    fn prefetch(&self, rows: &[u32]) {
        let (codes, stride) = (self.layout.codes(), self.layout.blocks.len());
        for &row in rows {
            simd::prefetch(self.gradients.as_ptr().wrapping_add(row as usize));
            let first = codes.as_ptr().wrapping_add(row as usize * stride);
            simd::prefetch(first);
            simd::prefetch(first.wrapping_add(stride - 1));
        }
    }

    /// Packs each row's gradient above its hessian, which is at least 1 so that no row vanishes.
    #[inline(always)]
    fn round<S: Simd>(&self, simd: S, rows: &[u32], packed: &mut [i64]) {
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

impl BlockSums {
    /// Writes the block's runs and the total, and clears the sums.
    fn drain(&mut self, block: &Block<'_>, histogram: &mut [i64]) {
        dispatch!(simd::level(), _ => self.write(block, histogram));
        self.0.iter_mut().zip(&block.codes).for_each(|(sums, &codes)| sums[..codes].fill(0));
    }

    #[inline(always)]
    fn write(&self, block: &Block<'_>, histogram: &mut [i64]) {
        histogram[0] = self.0[0][..block.codes[0]].iter().sum();
        let mut unbundled = [0; MOST_BINS as usize + 1];
        for run in &block.runs {
            let by_bin = match run.member {
                None => &self.0[run.lane][..],
                Some(member) => {
                    let by_bin = &mut unbundled[..run.splits[0] + 2];
                    member.sums(&self.0[run.lane], histogram[0], by_bin);
                    by_bin
                }
            };
            let (missing_right, missing_left) = histogram[run.start..].split_at_mut(run.splits[0]);
            let mut sum = 0;
            for (left, bin) in missing_right.iter_mut().zip(&by_bin[1..]) {
                sum += bin;
                *left = sum;
            }
            for (left, present) in missing_left[..run.splits[1]].iter_mut().zip(missing_right) {
                *left = *present + by_bin[usize::from(MISSING)];
            }
        }
    }
}

fn combine(target: &mut [i64], other: &[i64], operation: impl Fn(i64, i64) -> i64) {
    dispatch!(simd::level(), _ => target.iter_mut().zip(other).for_each(|(a, b)| *a = operation(*a, *b)));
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
            let sum = &mut sums.0[lane][usize::from(bin)];
            *sum = sum.wrapping_add(packed);
        }
    }
}
