//! Where each feature of a tree has its place in a histogram, and the rows' codes in that order.

use fearless_simd::{dispatch, prelude::*, u8x16, u32x4};
use oncotune_simd as simd;
use rayon::prelude::*;

use super::binned::BinnedRows;
use super::bundles::Member;
use super::codes::TILE;

/// Lanes in a block. Their sums take 16 KiB, half of a first-level cache.
pub(super) const LANES: usize = 8;

/// Up to eight columns of codes, each of a feature or a bundle, that are summed together.
pub(super) struct Block<'a> {
    /// How many codes each lane uses, 0 included.
    pub(super) codes: Vec<usize>,
    pub(super) runs: Vec<Run<'a>>,
}

/// The splits of one feature in a histogram: by bin with missing values right, then with them left.
pub(super) struct Run<'a> {
    pub(super) feature: usize,
    pub(super) lane: usize,
    /// How the feature's bins follow from the lane's codes, if those are a bundle's.
    pub(super) member: Option<&'a Member>,
    pub(super) start: usize,
    /// The number of splits that send missing values right, and left.
    pub(super) splits: [usize; 2],
}

/// The features that a tree may use, in blocks.
#[derive(Default)]
pub(crate) struct Layout<'a> {
    pub(super) blocks: Vec<Block<'a>>,
    /// The entries of a histogram: the total, then the runs by feature, up to a whole number of vectors.
    pub(super) entries: usize,
    /// Holds [`Layout::codes`] from the first cache line on, so that fewer rows straddle two.
    buffer: Vec<[u8; LANES]>,
}

impl<'a> Layout<'a> {
    /// The codes by row, and then by block.
    pub(super) fn codes(&self) -> &[[u8; LANES]] {
        &self.buffer[self.start()..]
    }

    fn start(&self) -> usize {
        self.buffer.as_ptr().align_offset(64).min(7)
    }

    /// The feature of a histogram's entry, its highest bin on the left, and whether missing values go left.
    pub(super) fn split_at(&self, entry: usize) -> Option<(usize, u8, bool)> {
        self.blocks.iter().flat_map(|block| &block.runs).find_map(|run| {
            let (at, [right, left]) = (entry.checked_sub(run.start)?, run.splits);
            let missing_left = at >= right;
            let bin = 1 + if missing_left { at - right } else { at };
            (at < right + left).then_some((run.feature, bin as u8, missing_left))
        })
    }

    /// Lays out the given ascending features, in the memory of the last layout.
    pub(crate) fn arrange(&mut self, rows: &'a BinnedRows, features: &[usize]) {
        let (mut lanes, mut places) = (Vec::new(), vec![None; features.len()]);
        for bundle in &rows.bundles {
            let place = |member: &'a Member| Some((features.binary_search(&member.feature).ok()?, member));
            let chosen: Vec<_> = bundle.members.iter().filter_map(place).collect();
            if chosen.len() > 1 {
                chosen.into_iter().for_each(|(at, member)| places[at] = Some((lanes.len(), Some(member))));
                lanes.push((&bundle.codes[..], bundle.last_code() + 1));
            }
        }
        let (mut runs, mut start) = (Vec::with_capacity(features.len()), 1);
        for (&feature, place) in features.iter().zip(places) {
            let last_bin = usize::from(rows.cuts[feature].last_bin());
            let (lane, member) = place.unwrap_or_else(|| {
                lanes.push((rows.codes.column(feature), last_bin + 1));
                (lanes.len() - 1, None)
            });
            let splits = if rows.has_missing[feature] { [last_bin, last_bin - 1] } else { [last_bin - 1, 0] };
            runs.push((lane / LANES, Run { feature, lane: lane % LANES, member, start, splits }));
            start += splits[0] + splits[1];
        }
        self.entries = start.next_multiple_of(LANES);
        let block = |lanes: &[(_, usize)]| Block {
            codes: lanes.iter().map(|lane| lane.1).collect(),
            runs: Vec::new(),
        };
        self.blocks = lanes.chunks(LANES).map(block).collect();
        runs.into_iter().for_each(|(block, run)| self.blocks[block].runs.push(run));

        let columns: Vec<[&[u8]; LANES]> = lanes
            .chunks(LANES)
            .map(|block| std::array::from_fn(|lane| block[lane % block.len()].0))
            .collect();
        self.buffer.resize(rows.codes.padded_rows() * columns.len() + 7, [0; LANES]);
        let start = self.start();
        let tiles = self.buffer[start..].par_chunks_exact_mut(TILE * columns.len().max(1)).enumerate();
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
