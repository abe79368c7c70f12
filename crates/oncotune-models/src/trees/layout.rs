//! Where each feature of a tree has its place in a histogram, and the rows' codes in that order.

use fearless_simd::{dispatch, prelude::*, u8x16, u32x4};
use rayon::prelude::*;

use super::binned::BinnedRows;
use super::bundles::Member;
use super::codes::TILE;
use crate::simd;

/// Lanes in a block. Their histograms take 16 KiB, half of a first-level cache.
pub(super) const LANES: usize = 8;

/// Up to eight features with similar numbers of bins.
#[derive(Default)]
pub(super) struct Block {
    /// The features of the first lanes. Bundles may follow them.
    pub(super) features: Vec<usize>,
    /// The bins that those features use, that of missing values included.
    pub(super) bins: usize,
    /// The bins that any lane uses.
    pub(super) all_bins: usize,
    /// The lanes that are summed from rows. A block of bundles' members has none.
    pub(super) summed_lanes: usize,
    /// For a block of members, each lane's usual bin.
    pub(super) usual_bins: Vec<u8>,
}

/// A place in a histogram.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) block: u32,
    pub(super) bin: u8,
    pub(super) lane: u8,
}

/// The features that a tree may use, in blocks.
#[derive(Default)]
pub(crate) struct Layout {
    /// Those that are summed from rows come first.
    pub(super) blocks: Vec<Block>,
    /// Holds [`Layout::codes`] from the first cache line on, so that fewer rows straddle two.
    buffer: Vec<[u8; LANES]>,
    /// The number of summed blocks.
    pub(super) stride: usize,
    /// Each sum of a bundle, with a sum of a member that it is part of. Usual bins are left out.
    pub(super) shares: Vec<(Slot, Slot)>,
}

impl Layout {
    /// The codes of the summed blocks, by row and then by block.
    pub(super) fn codes(&self) -> &[[u8; LANES]] {
        &self.buffer[self.start()..]
    }

    fn start(&self) -> usize {
        self.buffer.as_ptr().align_offset(64).min(7)
    }

    /// Lays out the given ascending features, in the memory of the last layout.
    pub(crate) fn arrange(&mut self, rows: &BinnedRows, features: &[usize]) {
        let bins = |feature: usize| usize::from(rows.cuts[feature].last_bin()) + 1;
        let mut is_single = vec![false; rows.features()];
        features.iter().for_each(|&feature| is_single[feature] = true);
        let (mut bundles, mut members) = (Vec::new(), Vec::new());
        for bundle in &rows.bundles {
            let chosen: Vec<&Member> =
                bundle.members.iter().filter(|member| is_single[member.feature]).collect();
            if chosen.len() > 1 {
                chosen.iter().for_each(|member| is_single[member.feature] = false);
                members.extend(chosen.into_iter().map(|member| (bundles.len(), member)));
                bundles.push(bundle);
            }
        }
        let mut singles: Vec<usize> =
            features.iter().copied().filter(|&feature| is_single[feature]).collect();
        singles.sort_by_key(|&feature| std::cmp::Reverse(bins(feature)));
        members.sort_by_key(|(_, member)| std::cmp::Reverse(bins(member.feature)));

        let mut lanes: Vec<_> =
            singles.iter().map(|&feature| (rows.codes.column(feature), bins(feature))).collect();
        lanes.extend(bundles.iter().map(|bundle| (&bundle.codes[..], bundle.last_code() + 1)));
        self.blocks.clear();
        for (block, lanes) in lanes.chunks(LANES).enumerate() {
            let features: Vec<usize> = singles.iter().copied().skip(block * LANES).take(LANES).collect();
            let all_bins = lanes.iter().map(|&(_, bins)| bins).max().unwrap_or(0);
            let bins = features.first().map_or(0, |&feature| bins(feature));
            self.blocks.push(Block {
                features,
                bins,
                all_bins,
                summed_lanes: lanes.len(),
                ..Block::default()
            });
        }
        self.stride = self.blocks.len();

        self.shares.clear();
        for members in members.chunks(LANES) {
            let slot =
                |lane: usize, bin| Slot { block: (lane / LANES) as u32, bin, lane: (lane % LANES) as u8 };
            for (lane, (bundle, member)) in (self.blocks.len() * LANES..).zip(members) {
                let unusual = (1..=u8::MAX).zip(&member.bins).filter(|&(_, &bin)| bin != member.usual_bin);
                self.shares.extend(
                    unusual.map(|(code, &bin)| (slot(singles.len() + bundle, code), slot(lane, bin))),
                );
            }
            let (features, usual_bins) =
                members.iter().map(|(_, member)| (member.feature, member.usual_bin)).unzip();
            let bins = bins(members[0].1.feature);
            self.blocks.push(Block { features, bins, all_bins: bins, summed_lanes: 0, usual_bins });
        }

        let columns: Vec<[&[u8]; LANES]> = lanes
            .chunks(LANES)
            .map(|block| std::array::from_fn(|lane| block[lane % block.len()].0))
            .collect();
        self.buffer.resize(rows.codes.padded_rows() * self.stride + 7, [0; LANES]);
        let start = self.start();
        let tiles = self.buffer[start..].par_chunks_exact_mut(TILE * self.stride.max(1)).enumerate();
        tiles.with_min_len(1 + 2_000 / (1 + lanes.len())).for_each(|(tile, codes)| {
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
