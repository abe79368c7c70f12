//! Grows one tree, depth first.

use super::binned::BinnedRows;
use super::column_search::{ColumnSearch, Draw};
use super::histogram::{Histogram, Histograms};
use super::partition::{RowBuffer, Rows};
use super::router::Test;
use super::rules::{Candidate, Gradient, Rules, Sum};
use super::scan;
use super::tree::{Node, Split, Tree};

/// A node with no more rows than this is searched by column: most of its bins would be empty.
const FEW_ROWS: usize = 20;

/// Values in each of two subtrees that pay for growing them on separate threads.
const WORK_TO_FORK: usize = 10_000;

/// All that decides a tree.
pub(crate) struct Grower<'a> {
    pub(crate) data: &'a BinnedRows,
    pub(crate) gradients: &'a [Gradient],
    /// The features that may split, ascending.
    pub(crate) features: &'a [usize],
    pub(crate) rules: Rules,
    /// Histograms of those features; without them, every node is searched by column.
    pub(crate) histograms: Option<Histograms<'a>>,
    pub(crate) draw: Option<Draw>,
}

/// A node that is yet to become a leaf or a split.
struct Pending<'r> {
    rows: Rows<'r>,
    depth: usize,
    known: Known,
}

enum Known {
    Leaf(Sum),
    Histogram(Sum, Histogram),
    /// The sum is to be found from the rows, without rounding.
    Nothing,
}

impl Grower<'_> {
    pub(crate) fn grow(&self, buffer: &mut RowBuffer) -> Tree {
        let rows = buffer.choose(self.gradients);
        let known = match &self.histograms {
            Some(source) if rows.len() > FEW_ROWS && !self.features.is_empty() => {
                let histogram = source.build(rows.list);
                Known::Histogram(source.total(&histogram), histogram)
            }
            _ => Known::Nothing,
        };
        Tree::new(self.subtree(Pending { rows, depth: 0, known }))
    }

    /// The nodes from `root` down, in preorder.
    fn subtree(&self, root: Pending<'_>) -> Vec<Node> {
        let unit = self.data.weight_unit;
        let mut search = ColumnSearch::new(self.data, self.features, self.draw);
        let mut nodes = Vec::with_capacity(64);
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            let (sum, split) = self.decide(&node, &mut search);
            let Some((found, gain)) = split else {
                let cover = (sum.hessian * unit).max(f64::MIN_POSITIVE);
                nodes.push(Node::Leaf { value: self.rules.leaf_value(sum), cover });
                self.recycle(node.known);
                continue;
            };
            nodes.push(Node::Split(Split {
                feature: found.feature,
                threshold: self.data.cuts[found.feature].upper_edge(found.bin),
                missing_left: found.missing_left,
                gain: (gain * unit).clamp(0.0, f64::MAX),
            }));
            let [left, right] = self.divide(node, sum, &found);
            // The depth bounds the recursion; a forest draws its random numbers in order.
            let work = left.rows.len().min(right.rows.len()) * self.features.len();
            if work >= WORK_TO_FORK
                && left.depth < 32
                && self.draw.is_none()
                && rayon::current_num_threads() > 1
            {
                let (left, right) = rayon::join(|| self.subtree(left), || self.subtree(right));
                nodes.extend(left.into_iter().chain(right));
            } else {
                stack.extend([right, left]);
            }
        }
        nodes
    }

    /// A node's sum and, if it is to split, how and for what gain.
    fn decide(&self, node: &Pending<'_>, search: &mut ColumnSearch<'_>) -> (Sum, Option<(Candidate, f64)>) {
        let rules = &self.rules;
        let (sum, found) = match (&node.known, &self.histograms) {
            (Known::Leaf(sum), _) => (*sum, None),
            (Known::Histogram(sum, histogram), Some(source)) => {
                (*sum, scan::best_split(source, histogram, *sum, rules))
            }
            _ => {
                let sum = search.enter(node.rows.list, self.gradients);
                (
                    sum,
                    rules
                        .may_split(sum, node.depth)
                        .then(|| search.best_split(node.rows.list, sum, rules))
                        .flatten(),
                )
            }
        };
        (
            sum,
            found
                .map(|found| (found, rules.gain(found.left, sum)))
                .filter(|&(_, gain)| gain >= rules.min_gain),
        )
    }

    /// The children of a split, each with what its own search will need.
    fn divide<'r>(&self, node: Pending<'r>, sum: Sum, split: &Candidate) -> [Pending<'r>; 2] {
        let Pending { rows, depth, known } = node;
        let (depth, sums) = (depth + 1, [split.left, sum - split.left]);
        let source = self.histograms.as_ref().filter(|_| matches!(known, Known::Histogram(..)));
        let is_sound =
            |rows: usize, sum| source.is_some_and(|source| !source.is_too_coarse(rows, sum, &self.rules));
        let is_leaf = |rows: usize, sum| is_sound(rows, sum) && !self.rules.may_split(sum, depth);
        if sums.iter().all(|&sum| is_leaf(rows.len(), sum)) {
            self.recycle(known);
            return sums.map(|sum| Pending { rows: Rows::default(), depth, known: Known::Leaf(sum) });
        }

        let [left, right] =
            rows.divide(self.data.codes.column(split.feature), Test::new(split.bin, split.missing_left));
        let mut children = [(left, sums[0]), (right, sums[1])].map(|(rows, sum)| {
            let known = if is_leaf(rows.len(), sum) { Known::Leaf(sum) } else { Known::Nothing };
            Pending { rows, depth, known }
        });
        let (Known::Histogram(_, mut histogram), Some(source)) = (known, source) else { return children };

        // Only the smaller child's histogram is built; the larger's is what remains of the parent's.
        let wants = [0, 1].map(|side| {
            let rows = children[side].rows.len();
            rows > FEW_ROWS && is_sound(rows, sums[side]) && !is_leaf(rows, sums[side])
        });
        let small = usize::from(children[1].rows.len() < children[0].rows.len());
        let large = 1 - small;
        let built = wants.contains(&true).then(|| source.build(children[small].rows.list));
        if let Some(built) = built.as_ref().filter(|_| wants[large]) {
            source.subtract(&mut histogram, built);
        }
        for (side, histogram) in [(large, Some(histogram)), (small, built)] {
            match histogram {
                Some(histogram) if wants[side] => {
                    children[side].known = Known::Histogram(sums[side], histogram)
                }
                Some(histogram) => source.recycle(histogram),
                None => {}
            }
        }
        children
    }

    fn recycle(&self, known: Known) {
        if let (Known::Histogram(_, histogram), Some(source)) = (known, &self.histograms) {
            source.recycle(histogram);
        }
    }
}
