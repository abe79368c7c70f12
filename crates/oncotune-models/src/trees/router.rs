//! Sends binned rows down trees, in training and in prediction alike.
//!
//! Most trees are swept, 64 rows at a time. A very wide tree, or a single row, is walked, with many
//! paths under way to hide the latency of each.

use std::collections::VecDeque;

use fearless_simd::dispatch;

use super::codes::Codes;
use super::cuts::Cuts;
use super::sweep::Sweep;
use super::tree::{Node, Split, Tree};
use crate::simd;

/// Paths that are walked in step.
const PATHS: usize = 16;

/// Gives the column that a split reads, and its test on that column.
pub(super) type Locate<'a> = dyn Fn(&Split) -> (usize, Test) + 'a;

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

/// A node, for walking. The nodes of a tree lie level by level, and a leaf leads to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Step {
    column: u32,
    /// The right child follows the left.
    left: u32,
    test: Test,
}

/// Trees, compiled for one binning of the columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Router {
    /// Per tree, unless it is too wide.
    sweeps: Vec<Option<Sweep>>,
    /// Per tree, its first step and its depth.
    roots: Vec<(u32, u32)>,
    steps: Vec<Step>,
    /// The value of each step that is a leaf.
    values: Vec<f64>,
}

impl Router {
    /// One tree, for rows that were binned by the cuts that it was grown on.
    pub(crate) fn of_tree(tree: &Tree, cuts: &[Cuts]) -> Self {
        Self::new(std::slice::from_ref(tree), &|split| (split.feature, Test::of(split, &cuts[split.feature])))
    }

    pub(super) fn new(trees: &[Tree], locate: &Locate<'_>) -> Self {
        let nodes = trees.iter().map(|tree| tree.nodes().len()).sum();
        let (mut steps, mut values, mut roots) =
            (Vec::with_capacity(nodes), Vec::with_capacity(nodes), Vec::new());
        for tree in trees {
            let subtrees = tree.subtrees();
            roots.push((steps.len() as u32, subtrees[0].depth as u32));
            let mut queue = VecDeque::from([0]);
            while let Some(index) = queue.pop_front() {
                let ((column, test), left, value) = match &tree.nodes()[index] {
                    Node::Leaf { value, .. } => ((0, Test::ALWAYS_LEFT), steps.len(), *value),
                    Node::Split(split) => {
                        queue.extend([index + 1, index + 1 + subtrees[index + 1].nodes]);
                        (locate(split), steps.len() + queue.len() - 1, 0.0)
                    }
                };
                steps.push(Step { column: column as u32, left: left as u32, test });
                values.push(value);
            }
        }
        Self { sweeps: trees.iter().map(|tree| Sweep::new(tree, locate)).collect(), roots, steps, values }
    }

    /// Adds every tree, in order, to the scores of the whole tiles from `first_row` on.
    pub(crate) fn add_scores(&self, codes: &Codes, first_row: usize, scores: &mut [f64]) {
        let (bins, stride) = codes.flat();
        // Trees that are a single leaf may come with no columns at all.
        let bins = bins.get(first_row..).unwrap_or_default();
        for (sweep, &(root, _)) in self.sweeps.iter().zip(&self.roots) {
            if let Some(sweep) = sweep {
                dispatch!(simd::level(), simd => sweep.add_scores(simd, bins, stride, scores));
                continue;
            }
            for (batch, scores) in scores.chunks_mut(PATHS).enumerate() {
                let (mut at, mut before) = ([root; PATHS], [u32::MAX; PATHS]);
                while at != before {
                    before = at;
                    self.advance(&mut at, &bins[batch * PATHS..], stride, 1);
                }
                scores.iter_mut().zip(at).for_each(|(score, leaf)| *score += self.values[leaf as usize]);
            }
        }
    }

    /// Adds every tree, in order, to the score of one row.
    pub(super) fn add_score(&self, bins: &[u8], mut score: f64) -> f64 {
        let mut at = [0; PATHS];
        for roots in self.roots.chunks(PATHS) {
            let (at, mut depth) = (&mut at[..roots.len()], 0);
            for (at, &(root, tree_depth)) in at.iter_mut().zip(roots) {
                (*at, depth) = (root, depth.max(tree_depth));
            }
            (0..depth).for_each(|_| self.advance(at, bins, 1, 0));
            at.iter().for_each(|&leaf| score += self.values[leaf as usize]);
        }
        score
    }

    /// Takes one step on each path. In `bins`, columns lie `stride` apart, and paths `spacing`.
    #[inline(always)]
    fn advance(&self, at: &mut [u32], bins: &[u8], stride: usize, spacing: usize) {
        for (path, at) in at.iter_mut().enumerate() {
            let step = &self.steps[*at as usize];
            let bin = bins[step.column as usize * stride + path * spacing];
            *at = step.left + u32::from(step.test.goes_right(bin));
        }
    }
}
