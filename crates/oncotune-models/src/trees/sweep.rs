//! Sends many rows down a tree at once, a level at a time, without branching on any of them.
//!
//! Each row holds one byte, its place: the splits of a level count up from 0, and leaves count down
//! from 254. Byte shuffles look up each row's split, and a blend for each of the level's columns
//! fetches its bin. When the places run out, the leaves so far are paid out and their rows parked.

use std::ops::Range;

use fearless_simd::{i8x16, i8x64, prelude::*, u8x64, u32x16};

use super::router::{Locate, Test};
use super::tree::{Node, Tree};

/// Rows that go down a level together.
const ROWS: usize = 512;

/// Vectors of rows that AVX-512 takes in one step.
const PARTS: usize = 4;

/// The place of a row whose leaf has been paid out. Its value is 0, and adding 0 changes no bit.
const PARKED: u8 = u8::MAX;

/// The most splits in a level. More would leave too few places for their children.
const MAX_SPLITS: usize = 240;

/// Sixteen splits of a level, as tables for shuffling.
#[derive(Clone, Debug, Default)]
struct Group {
    /// The place of the split's column among the level's, with the sign set if missing values go left.
    column: [i8; 16],
    limit: [i8; 16],
    /// The places of the left and the right child.
    children: [[i8; 16]; 2],
}

#[derive(Clone, Debug)]
struct Level {
    splits: u8,
    groups: Range<usize>,
    columns: Range<usize>,
    /// What each place pays out before this level; mostly nothing is due.
    leaves: Option<Box<[f64; 256]>>,
}

/// One tree, by level. The last level has no splits, and only pays out.
#[derive(Clone, Debug, Default)]
pub(super) struct Sweep {
    levels: Vec<Level>,
    groups: Vec<Group>,
    /// Each with its place in its level, in four bytes, which are cheaper to broadcast than one.
    columns: Vec<(u32, [u8; 4])>,
}

impl Sweep {
    /// `None` if a level has more nodes than there are places.
    pub(super) fn new(tree: &Tree, locate: &Locate<'_>) -> Option<Self> {
        let (nodes, subtrees) = (tree.nodes(), tree.subtrees());
        let (mut sweep, mut leaves) = (Self::default(), vec![0.0]);
        let mut level = Vec::new();
        match nodes[0] {
            Node::Split(split) => level.push((0, split)),
            // Every row starts at place 0, which in a tree without splits is its last leaf.
            Node::Leaf { value, .. } => leaves = vec![value; 256],
        }
        loop {
            let (first_group, first_column) = (sweep.groups.len(), sweep.columns.len());
            let splits = std::mem::replace(&mut level, Vec::with_capacity(32));
            if splits.len() > MAX_SPLITS {
                return None;
            }
            let pays = splits.is_empty() || leaves.len() + 2 * splits.len() > 256;
            let paid = pays.then(|| {
                let mut by_place = Box::new([0.0; 256]);
                by_place.iter_mut().rev().zip(&leaves).for_each(|(paid, leaf)| *paid = *leaf);
                leaves = vec![0.0];
                by_place
            });
            // Each split takes one more place than it frees. Those that find none wait a level.
            let mut free = (256 - leaves.len() - splits.len()).min(127);
            for splits in splits.chunks(16) {
                let mut group = Group::default();
                for (lane, (index, split)) in splits.iter().enumerate() {
                    if free == 0 {
                        (group.limit[lane], group.children[0][lane]) = (i8::MAX, level.len() as i8);
                        level.push((*index, *split));
                        continue;
                    }
                    free -= 1;
                    let (column, Test { shift, limit }) = locate(split);
                    group.column[lane] = sweep.place_column(column as u32, first_column) | (shift & i8::MIN);
                    group.limit[lane] = limit;
                    for (places, child) in
                        group.children.iter_mut().zip([index + 1, index + 1 + subtrees[index + 1].nodes])
                    {
                        places[lane] = match nodes[child] {
                            Node::Split(split) => {
                                level.push((child, split));
                                (level.len() - 1) as i8
                            }
                            Node::Leaf { value, .. } => {
                                leaves.push(value);
                                !(leaves.len() - 1) as i8
                            }
                        };
                    }
                }
                sweep.groups.push(group);
            }
            let (groups, columns) = (first_group..sweep.groups.len(), first_column..sweep.columns.len());
            sweep.levels.push(Level { splits: splits.len() as u8, groups, columns, leaves: paid });
            if splits.is_empty() {
                return Some(sweep);
            }
        }
    }

    fn place_column(&mut self, column: u32, first_of_level: usize) -> i8 {
        let known = &self.columns[first_of_level..];
        let place = known.iter().position(|&(other, _)| other == column).unwrap_or(known.len());
        if place == known.len() {
            self.columns.push((column, [place as u8; 4]));
        }
        place as i8
    }

    /// Adds each row's leaf to its score. Columns start `stride` apart in `bins`.
    #[inline(always)]
    pub(super) fn add_scores<S: Simd>(&self, simd: S, bins: &[u8], stride: usize, scores: &mut [f64]) {
        for (chunk, scores) in scores.chunks_mut(ROWS).enumerate() {
            let places = &mut [0; ROWS][..scores.len()];
            for (depth, level) in self.levels.iter().enumerate() {
                if let Some(leaves) = &level.leaves {
                    if S::u8s::LEN == 64 {
                        pay_out_plainly(leaves, places, scores);
                    } else {
                        pay_out(leaves, places, scores);
                    }
                    if level.splits == 0 {
                        break;
                    }
                    places
                        .iter_mut()
                        .for_each(|place| *place = if *place < level.splits { *place } else { PARKED });
                }
                let bins = &bins[chunk * ROWS..];
                if depth == 0 {
                    self.descend_level::<S, true>(simd, level, places, bins, stride);
                } else {
                    self.descend_level::<S, false>(simd, level, places, bins, stride);
                }
            }
        }
    }

    /// At the `ROOT` every row has place 0, so the compiler can do the look-ups once.
    #[inline(always)]
    fn descend_level<S: Simd, const ROOT: bool>(
        &self,
        simd: S,
        level: &Level,
        places: &mut [u8],
        bins: &[u8],
        stride: usize,
    ) {
        let (groups, columns) = (&self.groups[level.groups.clone()], &self.columns[level.columns.clone()]);
        let (groups, columns) = if ROOT { (&groups[..1], &columns[..1]) } else { (groups, columns) };
        // Only 64-byte registers hold enough rows to share the cost of finding a column.
        let shared = if S::u8s::LEN == 64 { places.len() / (64 * PARTS) * (64 * PARTS) } else { 0 };
        let (wide, rest) = places.split_at_mut(shared);
        for (step, places) in wide.as_chunks_mut().0.as_chunks_mut().0.iter_mut().enumerate() {
            descend::<S, ROOT, PARTS>(
                simd,
                places,
                level.splits,
                groups,
                columns,
                &bins[step * 64 * PARTS..],
                stride,
            );
        }
        for (step, places) in rest.as_chunks_mut().0.as_chunks_mut().0.iter_mut().enumerate() {
            descend::<S, ROOT, 1>(
                simd,
                places,
                level.splits,
                groups,
                columns,
                &bins[shared + step * 64..],
                stride,
            );
        }
    }
}

#[inline(always)]
fn pay_out(leaves: &[f64; 256], places: &[u8], scores: &mut [f64]) {
    for (scores, places) in scores.as_chunks_mut::<8>().0.iter_mut().zip(places.as_chunks::<8>().0) {
        let values = places.map(|place| leaves[usize::from(place)]);
        *scores = std::array::from_fn(|row| scores[row] + values[row]);
    }
}

/// Compiled without AVX-512, whose gathers are slower than these loads.
#[inline(never)]
fn pay_out_plainly(leaves: &[f64; 256], places: &[u8], scores: &mut [f64]) {
    pay_out(leaves, places, scores);
}

/// Moves each row that is at one of the `splits` in `groups` to its child.
#[inline(always)]
fn descend<S: Simd, const ROOT: bool, const N: usize>(
    simd: S,
    places: &mut [[u8; 64]; N],
    splits: u8,
    groups: &[Group],
    columns: &[(u32, [u8; 4])],
    bins: &[u8],
    stride: usize,
) {
    let zero = i8x64::splat(simd, 0);
    let (mut place, mut found, mut bin) = ([zero; N], [[zero; 4]; N], [zero; N]);
    for part in 0..N {
        if !ROOT {
            place[part] = u8x64::from_slice(simd, &places[part]).bitcast();
        }
        found[part] = look_up(&groups[0], place[part] & 15);
    }
    let mut first_place = zero;
    for group in &groups[1..] {
        first_place += 16;
        for (found, place) in found.iter_mut().zip(place) {
            for (found, entry) in found.iter_mut().zip(look_up(group, place & 15)) {
                *found = (place & !15).simd_eq(first_place).select(entry, *found);
            }
        }
    }
    for &(column, place) in columns {
        let first = column as usize * stride;
        let bins = bins[first..first + 64 * N].as_chunks::<64>().0;
        let place: i8x64<S> = u32x16::splat(simd, u32::from_ne_bytes(place)).bitcast();
        for part in 0..N {
            let is_wanted = (found[part][0] & i8::MAX).simd_eq(place);
            bin[part] = is_wanted.select(u8x64::from_slice(simd, &bins[part]).bitcast(), bin[part]);
        }
    }
    for part in 0..N {
        let ([column, limit, left, right], place) = (found[part], place[part].to_bytes());
        let shift = column.simd_lt(0).to_vector() ^ i8::MAX;
        let next = (bin[part] + shift).simd_gt(limit).select(right, left);
        place.simd_le(splits - 1).select(next.to_bytes(), place).store_slice(&mut places[part]);
    }
}

#[inline(always)]
fn look_up<S: Simd>(group: &Group, lane: i8x64<S>) -> [i8x64<S>; 4] {
    let mut entries = [lane; 4];
    for (entry, table) in
        entries.iter_mut().zip([&group.column, &group.limit, &group.children[0], &group.children[1]])
    {
        *entry = i8x64::block_splat(i8x16::from_slice(lane.token(), table))
            .swizzle_dyn_within_blocks(lane.to_bytes());
    }
    entries
}
