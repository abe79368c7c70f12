//! One classification tree, with its splits chosen by linfa-trees.

use linfa_trees::DecisionTree;
use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{corrupt_unless, finite_rows, score_rows};
use crate::distinct::{Merged, select_rows};
use crate::params::{model_params, require};
use crate::{Classifier, Error, Linfa, Result, Train, TrainingSet};

/// A tree grown by Gini impurity until its leaves are pure (Breiman et al., 1984). The score is the share of
/// positives in a row's leaf.
///
/// linfa-trees chooses every split, through [`Linfa::tree`]. It is asked for one node at a time: a whole tree of
/// its own scans every row at every node, recurses without bound and gives no probabilities. Each level of the
/// tree costs a sort of every column. `Forest::bagging().trees(1).bootstrap(false)` grows the same kind of tree
/// on binned columns, many times faster.
#[doc(alias = "DecisionTree")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Cart(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    columns: usize,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Node {
    Leaf(f64),
    /// Values up to the threshold go to node `left`, and greater ones to the node after it.
    Split {
        column: usize,
        threshold: f64,
        left: usize,
    },
}

/// Checked [`CartParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct CartValidParams {
    max_depth: usize,
}

impl Default for CartValidParams {
    fn default() -> Self {
        Self { max_depth: 100 }
    }
}

model_params! {
    /// The parameters of a [`Cart`].
    CartParams(CartValidParams) => Cart
}

impl CartParams {
    /// The most splits above a leaf; 100 by default.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.0.max_depth = depth;
        self
    }
}

impl CartValidParams {
    fn check(&self) -> Result<()> {
        require(self.max_depth > 0, "max_depth", self.max_depth, "at least 1")
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Cart> {
        let rows = finite_rows(rows)?;
        let mut nodes = vec![Node::Leaf(0.0)];
        let mut open = vec![(0, 0, (0..rows.labels.len()).collect::<Vec<_>>())];
        while let Some((node, depth, members)) = open.pop() {
            let mut totals = [0.0; 2];
            members.iter().for_each(|&row| totals[usize::from(rows.labels[row])] += rows.weights[row]);
            let total = totals[0] + totals[1];
            nodes[node] = Node::Leaf(totals[1] / total);
            if depth == self.max_depth || totals.contains(&0.0) {
                continue;
            }
            let Some((column, threshold)) = best_split(&rows, &members, total)? else { continue };
            let (low, high) = members.iter().partition(|&&row| rows.x[(row, column)] <= threshold);
            let left = nodes.len();
            nodes[node] = Node::Split { column, threshold, left };
            nodes.extend([Node::Leaf(0.0); 2]);
            open.extend([(left, depth + 1, low), (left + 1, depth + 1, high)]);
        }
        Ok(Cart(Parts { columns: rows.x.ncols(), nodes }))
    }
}

/// The column and threshold at which linfa-trees splits these rows, if any split makes them purer.
fn best_split(rows: &Merged, members: &[usize], total: f64) -> Result<Option<(usize, f64)>> {
    let x = select_rows(rows.x.view(), members);
    let labels: Vec<bool> = members.iter().map(|&row| rows.labels[row]).collect();
    let shares: Vec<f64> = members.iter().map(|&row| rows.weights[row] / total).collect();
    let params = DecisionTree::params()
        .max_depth(Some(1))
        .min_weight_leaf(f32::MIN_POSITIVE)
        .min_impurity_decrease(f64::EPSILON);
    let stump = Linfa::tree(params).train(&TrainingSet::weighted(x.view(), &labels, Some(&shares))?)?;
    // The root keeps its split even when both sides have one class and it is pruned to a leaf.
    let (column, rank, gain) = stump.inner().root_node().split();
    Ok((gain > 0.0).then(|| (column, stump.top_of_rank(column, rank as usize))))
}

impl Classifier for Cart {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        score_rows(x, self.0.columns, |row, (): &mut ()| {
            let mut node = 0;
            loop {
                match self.0.nodes[node] {
                    Node::Leaf(share) => return share,
                    Node::Split { column, threshold, left } => {
                        node = left + usize::from(row[column] > threshold)
                    }
                }
            }
        })
    }

    fn probability_of(&self, score: f64) -> Option<f64> {
        Some(score.clamp(0.0, 1.0))
    }
}

impl TryFrom<Parts> for Cart {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let Parts { columns, nodes } = &parts;
        let sound = nodes.iter().enumerate().all(|(index, node)| match *node {
            Node::Leaf(share) => (0.0..=1.0).contains(&share),
            Node::Split { column, left, .. } => column < *columns && index < left && left < nodes.len() - 1,
        });
        let fault = "a tree's leaves must be from 0 to 1, and its splits must name a column and later nodes";
        corrupt_unless(sound && *columns > 0 && !nodes.is_empty(), fault).map(|()| Self(parts))
    }
}

impl From<Cart> for Parts {
    fn from(model: Cart) -> Self {
        model.0
    }
}
