//! Sends one row of values down many trees at once, without binning it.
//!
//! That is the quicker way for a few rows, and for rows of which the trees read little.

use ndarray::ArrayView2;

use super::tree::{Node, Tree};

/// Trees that are walked in step, to hide the latency of each.
const PATHS: usize = 16;

/// A node. Those of a tree lie level by level, and a leaf leads to itself.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// A leaf keeps its value here.
    threshold: f64,
    /// Twice the column, plus one if missing values go left.
    slot: u32,
    /// The right child follows the left.
    left: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Walker {
    /// The features that the trees use, ascending.
    features: Vec<usize>,
    /// The first steps of some trees, and their greatest depth.
    teams: Vec<([u32; PATHS], usize)>,
    steps: Vec<Step>,
}

impl Walker {
    pub(super) fn new(trees: &[Tree], features: Vec<usize>) -> Self {
        let mut steps = Vec::with_capacity(1 + trees.iter().map(|tree| tree.nodes().len()).sum::<usize>());
        // The last team is filled up with this leaf.
        let leaf_slot = 2 * features.len();
        steps.push(Step { threshold: 0.0, slot: leaf_slot as u32, left: 0 });
        let mut teams = Vec::new();
        for trees in trees.chunks(PATHS) {
            let (mut roots, mut depth) = ([0; PATHS], 0);
            for (root, tree) in roots.iter_mut().zip(trees) {
                *root = steps.len() as u32;
                let levels = tree.by_level(|node, left| {
                    let (threshold, slot) = match node {
                        Node::Leaf { value, .. } => (*value, leaf_slot),
                        Node::Split(split) => {
                            let column = features.partition_point(|&feature| feature < split.feature);
                            (split.threshold, 2 * column + usize::from(split.missing_left))
                        }
                    };
                    steps.push(Step { threshold, slot: slot as u32, left: *root + left });
                });
                depth = depth.max(levels);
            }
            teams.push((roots, depth));
        }
        Self { features, teams, steps }
    }

    /// Adds every tree, in order, to the scores of the rows from `first_row` on.
    pub(super) fn add_scores(&self, x: ArrayView2<'_, f64>, first_row: usize, scores: &mut [f64]) {
        // The last slot is the leaves', and is below every value.
        let mut slots = vec![f64::NEG_INFINITY; 2 * self.features.len() + 1];
        for (score, row) in scores.iter_mut().zip(first_row..) {
            let row = x.row(row);
            for (pair, &feature) in slots.as_chunks_mut().0.iter_mut().zip(&self.features) {
                // NaN fails every comparison, and so goes right. Its stand-in goes left.
                let value = row[feature];
                *pair = [value, if value > f64::NEG_INFINITY { value } else { f64::NEG_INFINITY }];
            }
            *score = walk(&self.teams, &self.steps, &slots, *score);
        }
    }
}

#[inline(never)]
fn walk(teams: &[([u32; PATHS], usize)], steps: &[Step], slots: &[f64], mut score: f64) -> f64 {
    for (roots, depth) in teams {
        let mut at = *roots;
        for _ in 0..*depth {
            for at in &mut at {
                let step = &steps[*at as usize];
                let goes_left = slots[step.slot as usize] <= step.threshold;
                *at = step.left + u32::from(!goes_left);
            }
        }
        at.iter().for_each(|&leaf| score += steps[leaf as usize].threshold);
    }
    score
}
