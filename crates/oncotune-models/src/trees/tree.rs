//! A fitted tree, and its saved form.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Sends a row left if its value is at most the threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Split {
    pub(super) feature: usize,
    /// Infinite where the split only tells present from missing.
    pub(super) threshold: f64,
    pub(super) missing_left: bool,
    pub(super) gain: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Node {
    Split(Split),
    /// `cover` is the sum of the hessians of the leaf's training rows.
    Leaf {
        value: f64,
        cover: f64,
    },
}

/// Nodes in preorder: a split is followed by its left subtree, then by its right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub(crate) struct Tree {
    nodes: Vec<Node>,
}

impl Tree {
    pub(super) fn new(mut nodes: Vec<Node>) -> Self {
        nodes.shrink_to_fit();
        Self { nodes }
    }

    pub(super) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub(super) fn splits(&self) -> impl Iterator<Item = &Split> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Split(split) => Some(split),
            Node::Leaf { .. } => None,
        })
    }

    pub(crate) fn leaf_values(&self) -> impl Iterator<Item = f64> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Leaf { value, .. } => Some(*value),
            Node::Split(_) => None,
        })
    }

    pub(crate) fn map_leaves(&mut self, change: impl Fn(f64) -> f64) {
        for node in &mut self.nodes {
            if let Node::Leaf { value, .. } = node {
                *value = change(*value);
            }
        }
    }

    /// Visits the nodes level by level, each with the place in that order of its left child or, for a leaf,
    /// of itself. Returns the depth.
    pub(super) fn by_level(&self, mut visit: impl FnMut(&Node, u32)) -> usize {
        let (subtrees, mut queue, mut place) = (self.subtrees(), VecDeque::from([0]), 0);
        while let Some(index) = queue.pop_front() {
            let mut next = place;
            if let Node::Split(_) = self.nodes[index] {
                next += 1 + queue.len() as u32;
                queue.extend([index + 1, index + 1 + subtrees[index + 1].nodes]);
            }
            visit(&self.nodes[index], next);
            place += 1;
        }
        subtrees[0].depth
    }

    /// For each node, all that lies from it down.
    pub(super) fn subtrees(&self) -> Vec<Subtree> {
        let mut subtrees = vec![Subtree { nodes: 1, depth: 0, cover: 0.0 }; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Node::Leaf { cover, .. } = node {
                subtrees[index].cover = *cover;
                continue;
            }
            let left = subtrees[index + 1];
            let right = subtrees[index + 1 + left.nodes];
            let (nodes, depth) = (1 + left.nodes + right.nodes, 1 + left.depth.max(right.depth));
            subtrees[index] = Subtree { nodes, depth, cover: left.cover + right.cover };
        }
        subtrees
    }
}

#[derive(Clone, Copy)]
pub(super) struct Subtree {
    pub(super) nodes: usize,
    pub(super) depth: usize,
    pub(super) cover: f64,
}

/// The file format. The order of the nodes gives the shape, so no file can describe a cycle.
#[derive(Serialize, Deserialize)]
struct Saved {
    /// Per node, in preorder; null for a leaf.
    feature: Vec<Option<usize>>,
    /// Per split; null where every value that is present goes left.
    threshold: Vec<Option<f64>>,
    missing_left: Vec<bool>,
    gain: Vec<f64>,
    /// Per leaf.
    value: Vec<f64>,
    cover: Vec<f64>,
}

impl From<Tree> for Saved {
    fn from(tree: Tree) -> Self {
        let leaves = tree.nodes.len() / 2 + 1;
        let [gain, value, cover] = [(); 3].map(|()| Vec::with_capacity(leaves));
        let (threshold, missing_left) = (Vec::with_capacity(leaves), Vec::with_capacity(leaves));
        let mut saved =
            Self { feature: Vec::with_capacity(2 * leaves), threshold, missing_left, gain, value, cover };
        for node in tree.nodes {
            match node {
                Node::Split(split) => {
                    saved.feature.push(Some(split.feature));
                    saved.threshold.push(split.threshold.is_finite().then_some(split.threshold));
                    saved.missing_left.push(split.missing_left);
                    saved.gain.push(split.gain);
                }
                Node::Leaf { value, cover } => {
                    saved.feature.push(None);
                    saved.value.push(value);
                    saved.cover.push(cover);
                }
            }
        }
        saved
    }
}

impl TryFrom<Saved> for Tree {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let corrupt = |problem: &str| Err(Error::Corrupt(format!("a tree {problem}")));
        let open = saved.feature.iter().try_fold(1usize, |open, feature| {
            Some(open.checked_sub(1)? + 2 * usize::from(feature.is_some()))
        });
        if open != Some(0) {
            return corrupt("has a split without two children, or a node without a parent");
        }
        let splits = saved.feature.len() / 2;
        if [saved.threshold.len(), saved.missing_left.len(), saved.gain.len()] != [splits; 3]
            || [saved.value.len(), saved.cover.len()] != [splits + 1; 2]
        {
            return corrupt("has lists whose lengths do not fit its nodes");
        }
        let mut numbers = saved.threshold.iter().flatten().chain(&saved.gain).chain(&saved.value);
        if !numbers.all(|number| number.is_finite()) {
            return corrupt("holds a number that is not finite");
        }
        if !(saved.cover.iter().all(|&cover| cover > 0.0) && saved.cover.iter().sum::<f64>().is_finite()) {
            return corrupt("has a cover that is not positive and finite");
        }
        let mut split = 0;
        let nodes = saved.feature.iter().enumerate().map(|(index, feature)| match *feature {
            None => Node::Leaf { value: saved.value[index - split], cover: saved.cover[index - split] },
            Some(feature) => {
                let at = split;
                split += 1;
                let threshold = saved.threshold[at].unwrap_or(f64::INFINITY);
                Node::Split(Split {
                    feature,
                    threshold,
                    missing_left: saved.missing_left[at],
                    gain: saved.gain[at],
                })
            }
        });
        Ok(Self { nodes: nodes.collect() })
    }
}
