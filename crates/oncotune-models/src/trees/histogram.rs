//! Sums of gradients by bin, for eight features at a time.
//!
//! A row's gradient and hessian are rounded to integers and packed into one `i64`. One addition then
//! updates a bin, a sibling's histogram is an exact subtraction, and no sum depends on the order of
//! rows, so neither does the tree on the number of threads.

use std::sync::Mutex;

use fearless_simd::{dispatch, prelude::*, u8x16, u32x4};
use rayon::prelude::*;

use super::binned::{BinnedRows, power_of_two_below};
use super::codes::TILE;
use super::rules::{Gradient, Rules, Sum};
use crate::simd;

/// Features in a block. Their histograms take 16 KiB, half of a first-level cache.
pub(super) const LANES: usize = 8;

/// Rows whose gradients are rounded together, and then added to one block after another.
const BATCH: usize = 1024;

/// Bin updates that pay for handing half of them to another thread.
const WORK_TO_SHARE: usize = 60_000;

/// The packed sums of a block's features, by bin and then by feature, so that a scan over the bins
/// is one vector addition a step.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct BlockSums(pub(super) [[i64; LANES]; 256]);

/// A node's sums, block by block.
pub(super) type Histogram = Vec<BlockSums>;

/// Up to eight features with similar numbers of bins.
pub(super) struct Block {
    pub(super) features: Vec<usize>,
    /// The bins in use, that of missing values included.
    pub(super) bins: usize,
}

/// The bins of the features that a tree may use, stored by row.
#[derive(Default)]
pub(crate) struct Blocks {
    pub(super) blocks: Vec<Block>,
    /// Indexed by row, then block.
    codes: Vec<[u8; LANES]>,
    spare: Mutex<Vec<Histogram>>,
}

impl Blocks {
    /// Lays out the given features, in the memory of the last layout.
    pub(crate) fn arrange(&mut self, rows: &BinnedRows, features: &[usize]) {
        let last_bin = |feature: usize| usize::from(rows.cuts[feature].last_bin());
        let mut features = features.to_vec();
        features.sort_by_key(|&feature| std::cmp::Reverse(last_bin(feature)));
        let block =
            |features: &[usize]| Block { features: features.to_vec(), bins: last_bin(features[0]) + 1 };
        self.blocks = features.chunks(LANES).map(block).collect();

        let columns: Vec<[&[u8]; LANES]> = features
            .chunks(LANES)
            .map(|block| std::array::from_fn(|lane| rows.codes.column(block[lane % block.len()])))
            .collect();
        self.codes.resize(rows.codes.padded_rows() * columns.len(), [0; LANES]);
        let tiles = self.codes.par_chunks_mut(TILE * columns.len().max(1)).enumerate();
        tiles.with_min_len(1 + 2_000 / (1 + features.len())).for_each(|(tile, codes)| {
            dispatch!(simd::level(), simd => transpose(simd, &columns, tile * TILE, codes));
        });
    }
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, blocks: &[[&[u8]; LANES]], first_row: usize, codes: &mut [[u8; LANES]]) {
    for (block, columns) in blocks.iter().enumerate() {
        for (step, codes) in codes.chunks_exact_mut(16 * blocks.len()).enumerate() {
            let mut halves = [[0; 64]; 2];
            for (half, columns) in halves.iter_mut().zip(columns.as_chunks::<4>().0) {
                let mut vectors = [u8x16::splat(simd, 0); 4];
                for (vector, column) in vectors.iter_mut().zip(columns) {
                    *vector = u8x16::from_slice(simd, &column[first_row + 16 * step..][..16]);
                }
                u8x16::store_four_interleaved(vectors, half);
            }
            let mut rows = [[0; LANES]; 16];
            for (quarter, rows) in rows.as_flattened_mut().chunks_exact_mut(32).enumerate() {
                let low: u32x4<S> = u8x16::from_slice(simd, &halves[0][16 * quarter..][..16]).bitcast();
                let high: u32x4<S> = u8x16::from_slice(simd, &halves[1][16 * quarter..][..16]).bitcast();
                low.zip_low(high).to_bytes().store_slice(&mut rows[..16]);
                low.zip_high(high).to_bytes().store_slice(&mut rows[16..]);
            }
            for (row, bins) in rows.into_iter().enumerate() {
                codes[row * blocks.len() + block] = bins;
            }
        }
    }
}

/// Builds the histograms of one tree.
#[derive(Clone, Copy)]
pub(crate) struct Histograms<'a> {
    pub(super) layout: &'a Blocks,
    gradients: &'a [Gradient],
    /// The amount that the integer 1 stands for.
    pub(super) quantum: f64,
}

impl<'a> Histograms<'a> {
    /// `mass` bounds both the sum of the hessians and that of the gradients' sizes.
    pub(crate) fn new(layout: &'a Blocks, gradients: &'a [Gradient], mass: f64, rules: &Rules) -> Self {
        // Rounding is as fine as `i32` allows, but the penalty and the scale must stay within `f32`.
        let quantum = (mass / f64::from(1 << 29)).max(rules.l2 * 1e-12).clamp(1e-30, 1e30);
        Self { layout, gradients, quantum: power_of_two_below(quantum) }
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
        self.unpack(histogram[0].0[..self.layout.blocks[0].bins].iter().map(|bin| bin[0]).sum())
    }

    pub(super) fn build(&self, rows: &[u32]) -> Histogram {
        let blocks = &self.layout.blocks;
        // A second histogram must be cleared and added, which costs as much as a few hundred rows.
        let shares = (rows.len() * blocks.len() * LANES / WORK_TO_SHARE).min(rows.len() / 1_000);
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
        self.layout.spare.lock().expect("no holder panics").push(histogram);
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
        let Blocks { blocks, codes, spare } = self.layout;
        let mut histogram = spare.lock().expect("no holder panics").pop().unwrap_or_default();
        histogram.resize_with(blocks.len(), || BlockSums([[0; LANES]; 256]));
        for (sums, block) in histogram.iter_mut().zip(blocks) {
            sums.0[..block.bins].fill([0; LANES]);
        }
        let mut packed = [0; BATCH];
        for rows in rows.chunks(BATCH) {
            dispatch!(simd::level(), simd => self.round(simd, rows, &mut packed));
            for (index, (sums, block)) in histogram.iter_mut().zip(blocks).enumerate() {
                const KERNELS: [Kernel; LANES] =
                    [add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>, add::<8>];
                KERNELS[block.features.len() - 1](sums, &codes[index..], blocks.len(), rows, &packed);
            }
        }
        histogram
    }

    /// Packs each row's gradient above its hessian, which is at least 1 so that no row vanishes.
    #[inline(always)]
    fn round<S: Simd>(&self, simd: S, rows: &[u32], packed: &mut [i64; BATCH]) {
        for (packed, &row) in packed.iter_mut().zip(rows) {
            let [hessian, gradient] = self.gradients[row as usize];
            *packed = (u64::from(gradient.to_bits()) << 32 | u64::from(hessian.to_bits())) as i64;
        }
        let scale = self.quantum.recip() as f32;
        let floor = S::i32s::from_fn(simd, |lane| if lane % 2 == 0 { 1 } else { i32::MIN });
        for packed in packed[..rows.len().next_multiple_of(8)].chunks_exact_mut(S::i64s::LEN) {
            let pairs: S::f32s = S::i64s::from_slice(simd, packed).bitcast();
            let rounded = (pairs * scale).round_ties_even().to_int::<S::i32s>().max(floor);
            rounded.bitcast::<S::i64s>().store_slice(packed);
        }
    }
}

type Kernel = fn(&mut BlockSums, &[[u8; LANES]], usize, &[u32], &[i64]);

/// The loop in which boosting spends most of its time.
fn add<const FEATURES: usize>(
    sums: &mut BlockSums,
    codes: &[[u8; LANES]],
    stride: usize,
    rows: &[u32],
    packed: &[i64],
) {
    for (&row, &packed) in rows.iter().zip(packed) {
        let bins = &codes[row as usize * stride];
        for (lane, &bin) in bins[..FEATURES].iter().enumerate() {
            let sum = &mut sums.0[usize::from(bin)][lane];
            *sum = sum.wrapping_add(packed);
        }
    }
}
