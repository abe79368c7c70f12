//! Sends binned rows down trees, in training and in prediction alike.
//!
//! Most trees are swept, 64 rows at a time. A very wide tree is walked, with many rows under way to hide
//! the latency of each.

use fearless_simd::dispatch;
use oncotune_simd as simd;

use super::codes::Codes;
use super::cuts::Cuts;
use super::sweep::Sweep;
use super::tree::{Node, Split, Tree};

/// Paths that are walked in step.
const PATHS: usize = 16;

/// Gives the column that a split reads, and its test on that column.
pub(super) type Locate<'a> = dyn Fn(&Split) -> (usize, Test) + 'a;

/// A split as one addition and one signed comparison, which vectors have.
///
/// The addition wraps the bin of missing values round to whichever end they should go.
#[derive(Clone, Copy, Debug)]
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
#[derive(Clone, Copy, Debug)]
struct Step {
    column: u32,
    /// The right child follows the left.
    left: u32,
    test: Test,
}

#[derive(Clone, Debug)]
enum Route {
    Sweep(Sweep),
    /// The steps, and the value of each that is a leaf.
    Walk(Vec<Step>, Vec<f64>),
}

/// Trees, compiled for one binning of the columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Router(Vec<Route>);

impl Router {
    /// One tree, for rows that were binned by the cuts that it was grown on.
    pub(crate) fn of_tree(tree: &Tree, cuts: &[Cuts]) -> Self {
        Self::new(std::slice::from_ref(tree), &|split| (split.feature, Test::of(split, &cuts[split.feature])))
    }

    pub(super) fn new(trees: &[Tree], locate: &Locate<'_>) -> Self {
        let route = |tree| Sweep::new(tree, locate).map_or_else(|| Route::walk(tree, locate), Route::Sweep);
        Self(trees.iter().map(route).collect())
    }

    /// Adds every tree, in order, to the scores of the whole tiles from `first_row` on.
    pub(crate) fn add_scores(&self, codes: &Codes, first_row: usize, scores: &mut [f64]) {
        let (bins, stride) = codes.flat();
        // Trees that are a single leaf may come with no columns at all.
        let bins = bins.get(first_row..).unwrap_or_default();
        for route in &self.0 {
            match route {
                Route::Sweep(sweep) => {
                    dispatch!(simd::level(), simd => sweep.add_scores(simd, bins, stride, scores))
                }
                Route::Walk(steps, values) => {
                    for (batch, scores) in scores.chunks_mut(PATHS).enumerate() {
                        let leaves = walk(steps, &bins[batch * PATHS..], stride);
                        scores
                            .iter_mut()
                            .zip(leaves)
                            .for_each(|(score, leaf)| *score += values[leaf as usize]);
                    }
                }
            }
        }
    }
}

impl Route {
    fn walk(tree: &Tree, locate: &Locate<'_>) -> Self {
        let count = tree.nodes().len();
        let (mut steps, mut values) = (Vec::with_capacity(count), Vec::with_capacity(count));
        tree.by_level(|node, left| {
            let ((column, test), value) = match node {
                Node::Leaf { value, .. } => ((0, Test::ALWAYS_LEFT), *value),
                Node::Split(split) => (locate(split), 0.0),
            };
            steps.push(Step { column: column as u32, left, test });
            values.push(value);
        });
        Self::Walk(steps, values)
    }
}

/// The leaves of the first rows of `bins`, whose columns lie `stride` apart.
fn walk(steps: &[Step], bins: &[u8], stride: usize) -> [u32; PATHS] {
    let (mut at, mut before) = ([0; PATHS], [u32::MAX; PATHS]);
    while at != before {
        before = at;
        for (path, at) in at.iter_mut().enumerate() {
            let step = &steps[*at as usize];
            *at = step.left + u32::from(step.test.goes_right(bins[step.column as usize * stride + path]));
        }
    }
    at
}
