//! Exact Shapley values of trees.
//!
//! The game is that of path-dependent TreeSHAP (Lundberg and others, 2020): a row follows the splits on
//! features that are known, and divides by cover at the others. If each feature is known with chance
//! `t`, a leaf is reached with chance `Π F`, over the features on its path, where `F = t·o + (1 − t)·z`,
//! `o` is 1 if the row passes all the path's splits on that feature, and `z` is the product of their
//! shares of cover. A feature's Shapley value is the integral over `t` of `Σ leaf · Π F · (o − z) / F`.
//!
//! That is a polynomial, which Gauss–Legendre quadrature integrates exactly with half as many points as
//! a path has features. Each edge changes one factor, so one walk over the tree serves every leaf and
//! feature, and the walk is the same for all rows, so it is made for a batch of rows at once.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use fearless_simd::{dispatch, f64x8, i8x32, mask64x8, prelude::*, u8x32};
use ndarray::Array2;
use oncotune_simd as simd;

use super::codes::Codes;
use super::router::{Locate, Test};
use super::tree::{Node, Subtree, Tree};

/// Rows that are explained in step.
const BATCH: usize = 32;

/// Why each row got its score: `base` plus the row's `values` is the score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapValues {
    /// The score when no feature is known: the mean over the leaves, weighted by their cover.
    pub base: f64,
    /// What each feature adds to each row's score, in the shape of the matrix that was explained.
    pub values: Array2<f64>,
}

/// The way from a split to one of its children.
struct Edge {
    column: usize,
    test: Test,
    is_right: bool,
    /// The child's depth.
    depth: usize,
    /// The depth of the last edge above on the same column, or 0.
    earlier: usize,
    /// The child's share of the split's cover.
    share: f64,
    /// `z` before this edge.
    earlier_share: f64,
    /// The child's value if it is a leaf, or 0.
    value: f64,
}

/// What an edge does at one point of the quadrature, to rows that pass it and to rows that first
/// fail here. Rows that failed earlier on the same column are only scaled by the edge's share.
#[derive(Clone, Copy)]
struct Effect {
    /// The new `F` over the old.
    scale: [f64; 2],
    /// The new `(o − z) / F` less the old, times the point's weight.
    credit: [f64; 2],
}

/// For a node on the current path and one point: the chance to reach it, and `Σ leaf · Π F` below it.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Flow {
    reach: [f64; BATCH],
    below: [f64; BATCH],
}

/// The mean leaf of a tree, weighted by cover.
pub(super) fn mean_leaf(tree: &Tree) -> f64 {
    let total = tree.subtrees()[0].cover;
    let part =
        |node: &Node| if let Node::Leaf { value, cover } = node { value * (cover / total) } else { 0.0 };
    tree.nodes().iter().map(part).sum()
}

/// The values of all trees together, by column of `codes` and then by padded row.
pub(super) fn explain(trees: &[Tree], locate: &Locate<'_>, codes: &Codes) -> Array2<f64> {
    let mut values = Array2::zeros((codes.columns(), codes.rows().next_multiple_of(BATCH)));
    let mut rules = BTreeMap::new();
    let (mut effects, mut flows) = (Vec::new(), Vec::new());
    for tree in trees.iter().filter(|tree| tree.nodes().len() > 1) {
        let (edges, features) = edges(tree, locate);
        let rule = rules.entry(features.div_ceil(2)).or_insert_with_key(|&points| gauss_legendre(points));
        effects.clear();
        effects.extend(edges.iter().flat_map(|edge| rule.iter().map(|&(t, weight)| edge.effect(t, weight))));
        let depth = edges.iter().map(|edge| edge.depth).max().unwrap_or(0);
        flows.resize((depth + 1) * rule.len(), Flow::default());
        flows[..rule.len()].fill(Flow { reach: [1.0; BATCH], below: [0.0; BATCH] });
        dispatch!(simd::level(), simd => walk(simd, &edges, &effects, &mut flows, codes, &mut values));
    }
    values
}

/// The edges in preorder, and the most features on one path.
fn edges(tree: &Tree, locate: &Locate<'_>) -> (Vec<Edge>, usize) {
    let (nodes, subtrees) = (tree.nodes(), tree.subtrees());
    let (mut edges, mut most) = (Vec::<Edge>::with_capacity(nodes.len()), 0);
    // The edges from the root down, each with the features so far; and the children yet to be seen.
    let (mut path, mut waiting) = (Vec::<(usize, usize)>::new(), Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        if let Some((parent, (column, test), depth)) = waiting.pop() {
            path.truncate(depth - 1);
            let earlier = path.iter().map(|&(edge, _)| &edges[edge]).rfind(|edge| edge.column == column);
            let features = path.last().map_or(0, |&(_, features)| features) + usize::from(earlier.is_none());
            most = most.max(features);
            path.push((edges.len(), features));
            let Subtree { cover: parent_cover, .. } = subtrees[parent];
            edges.push(Edge {
                column,
                test,
                is_right: index != parent + 1,
                depth,
                earlier: earlier.map_or(0, |edge| edge.depth),
                share: subtrees[index].cover / parent_cover,
                earlier_share: earlier.map_or(1.0, |edge| edge.earlier_share * edge.share),
                value: if let Node::Leaf { value, .. } = node { *value } else { 0.0 },
            });
        }
        if let Node::Split(split) = node {
            waiting.extend([(index, locate(split), path.len() + 1); 2]);
        }
    }
    (edges, most)
}

impl Edge {
    fn effect(&self, t: f64, weight: f64) -> Effect {
        let z = self.earlier_share * self.share;
        let over_old = (t + (1.0 - t) * self.earlier_share).recip();
        let (failed, old_credit) = ((1.0 - t) * z, (1.0 - self.earlier_share) * over_old);
        Effect {
            scale: [(t + failed) * over_old, failed * over_old],
            credit: [(1.0 - z) / (t + failed), -1.0 / (1.0 - t)].map(|credit| weight * (credit - old_credit)),
        }
    }
}

#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    edges: &[Edge],
    effects: &[Effect],
    flows: &mut [Flow],
    codes: &Codes,
    values: &mut Array2<f64>,
) {
    let points = effects.len() / edges.len();
    let stride = values.ncols();
    let values = values.as_slice_mut().expect("the array is contiguous");
    // For each depth: the edge that led there, and a bit for each row whose `o` is still 1.
    let mut path = vec![(0, u64::MAX); flows.len() / points];
    for first in (0..stride).step_by(BATCH) {
        for (index, edge) in edges.iter().enumerate() {
            let bins: i8x32<S> =
                u8x32::from_slice(simd, &codes.column(edge.column)[first..][..BATCH]).bitcast();
            let right = (bins + edge.test.shift).simd_gt(edge.test.limit).to_bitmask();
            let passed_earlier = path[edge.earlier].1;
            let passed = passed_earlier & if edge.is_right { right } else { !right };
            path[edge.depth] = (index, passed);
            let (parent, child) = flows[(edge.depth - 1) * points..].split_at_mut(points);
            for at in (0..BATCH).step_by(8) {
                let cases = Cases::new(simd, passed >> at, passed_earlier >> at);
                for ((parent, child), effect) in
                    parent.iter().zip(&mut *child).zip(&effects[index * points..])
                {
                    let reach = f64x8::from_slice(simd, &parent.reach[at..at + 8])
                        * cases.pick(effect.scale, edge.share);
                    reach.store_slice(&mut child.reach[at..at + 8]);
                    (reach * edge.value).store_slice(&mut child.below[at..at + 8]);
                }
            }

            // Back up to where the next edge starts, crediting each edge with all that lay below it.
            for depth in (edges.get(index + 1).map_or(1, |next| next.depth)..=edge.depth).rev() {
                let (index, passed) = path[depth];
                let (parent, child) = flows[(depth - 1) * points..].split_at_mut(points);
                let values = &mut values[edges[index].column * stride + first..][..BATCH];
                for at in (0..BATCH).step_by(8) {
                    let cases = Cases::new(simd, passed >> at, path[edges[index].earlier].1 >> at);
                    let mut value = f64x8::from_slice(simd, &values[at..at + 8]);
                    for ((parent, child), effect) in
                        parent.iter_mut().zip(&*child).zip(&effects[index * points..])
                    {
                        let below = f64x8::from_slice(simd, &child.below[at..at + 8]);
                        value += below * cases.pick(effect.credit, 0.0);
                        let parent = &mut parent.below[at..at + 8];
                        (f64x8::from_slice(simd, parent) + below).store_slice(parent);
                    }
                    value.store_slice(&mut values[at..at + 8]);
                }
            }
        }
    }
}

/// Which of eight rows pass an edge, and which passed the earlier ones on its column.
struct Cases<S: Simd> {
    simd: S,
    passed: mask64x8<S>,
    passed_earlier: mask64x8<S>,
}

impl<S: Simd> Cases<S> {
    #[inline(always)]
    fn new(simd: S, passed: u64, passed_earlier: u64) -> Self {
        let passed_earlier = mask64x8::from_bitmask(simd, passed_earlier);
        Self { simd, passed: mask64x8::from_bitmask(simd, passed), passed_earlier }
    }

    #[inline(always)]
    fn pick(&self, [passed, failed_here]: [f64; 2], failed_earlier: f64) -> f64x8<S> {
        let simd = self.simd;
        let failed =
            self.passed_earlier.select(f64x8::splat(simd, failed_here), f64x8::splat(simd, failed_earlier));
        self.passed.select(f64x8::splat(simd, passed), failed)
    }
}

/// Points in (0, 1) and their weights, which integrate every polynomial of degree below `2 * points`.
fn gauss_legendre(points: usize) -> Vec<(f64, f64)> {
    // The Legendre polynomial and its slope, by Bonnet's recurrence.
    let legendre = |x: f64| {
        let (before, value) = (1..=points).map(|k| k as f64).fold((0.0, 1.0), |(before, value), k| {
            (value, ((2.0 * k - 1.0) * x * value - (k - 1.0) * before) / k)
        });
        (value, points as f64 * (x * value - before) / (x * x - 1.0))
    };
    let point = |index: usize| {
        let mut root = (PI * (index as f64 + 0.75) / (points as f64 + 0.5)).cos();
        for _ in 0..6 {
            let (value, slope) = legendre(root);
            root -= value / slope;
        }
        ((1.0 - root) / 2.0, ((1.0 - root * root) * legendre(root).1.powi(2)).recip())
    };
    (0..points).map(point).collect()
}
