//! One classification tree, with its splits chosen by linfa-trees.

use ndarray::{Array1, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::stump::{Cell, best_split, sum};
use super::{corrupt_unless, finite_rows, score_rows};
use crate::params::{model_params, require};
use crate::{Classifier, Error, Result, TrainingSet};

/// A tree grown by Gini impurity until its leaves are pure (Breiman et al., 1984). The score is the share of
/// positives in a row's leaf.
///
/// linfa-trees finds each column's best split, through [`Linfa::tree`](crate::Linfa::tree). It is asked about one node at a time: a
/// whole tree of its own scans every row at every node, recurses without bound and gives no probabilities. Rows of
/// one class that are neighbours in the column reach it as one row, since no best split divides them (Fayyad and
/// Irani, 1992). `Forest::bagging().trees(1).bootstrap(false)` grows the same kind of tree on binned columns,
/// several times faster.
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
        let sorted = |column: ArrayView1<'_, f64>| {
            let mut cells = Vec::from_iter(column.iter().zip(0..).map(|(&value, row)| (value, row)));
            cells.sort_unstable_by(|a: &Cell, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            cells
        };
        let weights = rows.labels.iter().zip(&rows.weights);
        let weights = Vec::from_iter(
            weights.map(|(&label, &weight)| if label { [0.0, weight] } else { [weight, 0.0] }),
        );
        let (mut nodes, mut goes_left) = (vec![Node::Leaf(0.0)], vec![false; weights.len()]);
        let mut open = vec![(0, 0, Vec::from_iter(rows.x.columns().into_iter().map(sorted)))];
        while let Some((node, depth, columns)) = open.pop() {
            let totals = sum(columns[0].iter().map(|cell| weights[cell.1]));
            nodes[node] = Node::Leaf(totals[1] / (totals[0] + totals[1]));
            if depth == self.max_depth || totals.contains(&0.0) {
                continue;
            }
            let Some((column, threshold)) = best_split(&columns, &weights, totals)? else { continue };
            columns[column].iter().for_each(|&(value, row)| goes_left[row] = value <= threshold);
            let divide = |mut low: Vec<Cell>| {
                let high = low.extract_if(.., |cell| !goes_left[cell.1]).collect();
                low.shrink_to_fit();
                (low, high)
            };
            let (low, high) = columns.into_iter().map(divide).unzip();
            let left = nodes.len();
            nodes[node] = Node::Split { column, threshold, left };
            nodes.extend([Node::Leaf(0.0); 2]);
            open.extend([(left, depth + 1, low), (left + 1, depth + 1, high)]);
        }
        Ok(Cart(Parts { columns: rows.x.ncols(), nodes }))
    }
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
