//! Sends binned rows down trees, in training and in prediction alike.
//!
//! A small tree is swept: each split is tried on a whole tile of rows with a few vector instructions,
//! and nothing branches. A large tree, or a few rows, are walked, several paths at a time.

use std::ops::Range;

use fearless_simd::{dispatch, i8x64, prelude::*};

use super::codes::{Codes, TILE};
use super::cuts::Cuts;
use super::tree::{Node, Split, Tree};
use crate::simd;

/// Paths that are walked in step, to hide the latency of each.
const PATHS: usize = 8;

/// A split as one addition and one signed comparison, which vectors have.
///
/// The addition wraps the bin of missing values round to whichever end they should go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Test {
    pub(super) shift: i8,
    pub(super) limit: i8,
}

impl Test {
    const ALWAYS_LEFT: Self = Self { shift: 0, limit: i8::MAX };

    pub(super) fn new(bin: u8, missing_left: bool) -> Self {
        let shift = if missing_left { i8::MIN } else { i8::MAX };
        Self { shift, limit: (bin as i8).wrapping_add(shift) }
    }

    /// The cuts must include the split's threshold.
    pub(super) fn of(split: &Split, cuts: &Cuts) -> Self {
        Self::new(cuts.bin(split.threshold), split.missing_left)
    }

    #[inline(always)]
    pub(super) fn goes_right(self, bin: u8) -> bool {
        (bin as i8).wrapping_add(self.shift) > self.limit
    }
}

/// A node, for walking. A leaf leads to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Step {
    column: u32,
    test: Test,
    next: [u32; 2],
}

/// A split, for sweeping. Leaves are numbered from the left, and a row is known by the first leaf
/// that it can still reach. Each byte is repeated, since four are cheaper to broadcast than one.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sweep {
    column: u32,
    shift: [u8; 4],
    limit: [u8; 4],
    first_leaf: [u8; 4],
    left_leaves: [u8; 4],
}

#[derive(Clone, Debug, PartialEq)]
struct Plan {
    root: u32,
    /// For a tree of at most 256 leaves, its range of `sweeps`, and where its leaves start.
    sweep: Option<(Range<usize>, usize)>,
}

/// Trees, compiled for one binning of the columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Router {
    plans: Vec<Plan>,
    steps: Vec<Step>,
    /// The value of each step that is a leaf.
    values: Vec<f64>,
    sweeps: Vec<Sweep>,
    /// The leaves of swept trees, then zeros, so that any byte is a valid offset from any tree's first.
    leaves: Vec<f64>,
}

impl Router {
    /// One tree, for rows that were binned by the cuts that it was grown on.
    pub(crate) fn of_tree(tree: &Tree, cuts: &[Cuts]) -> Self {
        Self::new(std::slice::from_ref(tree), |split| (split.feature, Test::of(split, &cuts[split.feature])))
    }

    /// `locate` gives the column that a split reads, and its test on that column.
    pub(super) fn new(trees: &[Tree], locate: impl Fn(&Split) -> (usize, Test)) -> Self {
        let nodes = trees.iter().map(|tree| tree.nodes().len()).sum();
        let mut router =
            Self { steps: Vec::with_capacity(nodes), values: Vec::with_capacity(nodes), ..Self::default() };
        for tree in trees {
            let (subtrees, is_small) = (tree.subtrees(), tree.nodes().len() < 2 * 256);
            let (root, first_sweep, first_leaf) =
                (router.steps.len() as u32, router.sweeps.len(), router.leaves.len());
            for (index, node) in tree.nodes().iter().enumerate() {
                let here = root + index as u32;
                match *node {
                    Node::Leaf { value, .. } => {
                        router.steps.push(Step { column: 0, test: Test::ALWAYS_LEFT, next: [here; 2] });
                        router.values.push(value);
                        router.leaves.extend(is_small.then_some(value));
                    }
                    Node::Split(split) => {
                        let (column, test) = locate(&split);
                        let column = column as u32;
                        let left_nodes = subtrees[index + 1].0 as u32;
                        router.steps.push(Step { column, test, next: [here + 1, here + 1 + left_nodes] });
                        router.values.push(0.0);
                        router.sweeps.extend(is_small.then(|| Sweep {
                            column,
                            shift: [test.shift as u8; 4],
                            limit: [test.limit as u8; 4],
                            first_leaf: [(router.leaves.len() - first_leaf) as u8; 4],
                            left_leaves: [left_nodes.div_ceil(2) as u8; 4],
                        }));
                    }
                }
            }
            router.plans.push(Plan {
                root,
                sweep: is_small.then_some((first_sweep..router.sweeps.len(), first_leaf)),
            });
        }
        router.leaves.extend([0.0; 256]);
        router
    }

    /// Adds every tree, in order, to the scores of the whole tiles from `first_row` on.
    pub(crate) fn add_scores(&self, codes: &Codes, first_row: usize, scores: &mut [f64]) {
        let (bins, stride) = codes.flat();
        // Trees that are a single leaf may come with no columns at all.
        let bins = if bins.is_empty() { &[0; TILE] } else { &bins[first_row..] };
        for plan in &self.plans {
            match &plan.sweep {
                Some((sweeps, first_leaf)) => {
                    let leaves = self.leaves[*first_leaf..].first_chunk().expect("the leaves are padded");
                    let sweeps = &self.sweeps[sweeps.clone()];
                    dispatch!(simd::level(), simd => sweep(simd, sweeps, leaves, bins, stride, scores));
                }
                None => {
                    for (batch, scores) in scores.as_chunks_mut::<PATHS>().0.iter_mut().enumerate() {
                        let bins = &bins[batch * PATHS..];
                        let leaves =
                            self.walk([plan.root; PATHS], |path, column| bins[column * stride + path]);
                        for (score, leaf) in scores.iter_mut().zip(leaves) {
                            *score += self.values[leaf as usize];
                        }
                    }
                }
            }
        }
    }

    /// Adds every tree, in order, to the score of one row. `bins` is not empty.
    pub(super) fn add_score(&self, bins: &[u8], mut score: f64) -> f64 {
        for plans in self.plans.chunks(PATHS) {
            let roots = std::array::from_fn(|path| plans.get(path).unwrap_or(&plans[0]).root);
            for &leaf in &self.walk(roots, |_, column| bins[column])[..plans.len()] {
                score += self.values[leaf as usize];
            }
        }
        score
    }

    #[inline(always)]
    fn walk(&self, mut nodes: [u32; PATHS], bin: impl Fn(usize, usize) -> u8) -> [u32; PATHS] {
        loop {
            let mut moved = 0;
            for (path, node) in nodes.iter_mut().enumerate() {
                let step = &self.steps[*node as usize];
                let next = step.next[usize::from(step.test.goes_right(bin(path, step.column as usize)))];
                moved |= next ^ std::mem::replace(node, next);
            }
            if moved == 0 {
                return nodes;
            }
        }
    }
}

#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    splits: &[Sweep],
    leaves: &[f64; 256],
    bins: &[u8],
    stride: usize,
    scores: &mut [f64],
) {
    for (tile, scores) in scores.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
        let mut reached = [i8x64::splat(simd, 0); TILE / 64];
        for split in splits {
            let bins = &bins[split.column as usize * stride + tile * TILE..][..TILE];
            let (shift, limit) = (repeat(simd, split.shift), repeat(simd, split.limit));
            let (first_leaf, left_leaves) = (repeat(simd, split.first_leaf), repeat(simd, split.left_leaves));
            for (reached, bins) in reached.iter_mut().zip(bins.chunks_exact(64)) {
                let bins: i8x64<S> = fearless_simd::u8x64::from_slice(simd, bins).bitcast();
                let moves = (bins + shift).simd_gt(limit) & reached.simd_eq(first_leaf);
                *reached += moves.to_vector() & left_leaves;
            }
        }
        for (scores, reached) in scores.chunks_exact_mut(64).zip(reached) {
            for (score, leaf) in scores.iter_mut().zip(reached.to_array()) {
                *score += leaves[usize::from(leaf as u8)];
            }
        }
    }
}

#[inline(always)]
fn repeat<S: Simd>(simd: S, bytes: [u8; 4]) -> i8x64<S> {
    fearless_simd::u32x16::splat(simd, u32::from_ne_bytes(bytes)).bitcast()
}
