//! k nearest neighbours.

use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::kd_tree::KdTree;
use super::{corrupt_unless, finite_rows, score_rows};
use crate::params::{model_params, require};
use crate::{Classifier, Error, Result, TrainingSet};

/// The share of positives among the `k` training rows nearest by Euclidean distance (Cover and Hart, 1967).
/// Scale the columns first.
///
/// A row of weight 3 is three neighbours. Rows that tie for the last place share it, so the order of the
/// training rows does not matter. The score is the probability itself.
///
/// The search is exact. With few columns it visits a small part of a k-d tree, and with many, every row.
/// **A saved model holds the training rows.**
#[doc(alias = "KNN", alias = "Neighbors")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Neighbours {
    parts: Parts,
    tree: KdTree,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    k: usize,
    columns: usize,
    /// Row after row.
    values: Vec<f64>,
    labels: Vec<bool>,
    weights: Vec<f64>,
}

/// Checked [`NeighboursParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct NeighboursValidParams {
    k: usize,
}

impl Default for NeighboursValidParams {
    fn default() -> Self {
        Self { k: 5 }
    }
}

model_params! {
    /// The parameters of [`Neighbours`].
    NeighboursParams(NeighboursValidParams) => Neighbours
}

impl NeighboursParams {
    /// How many neighbours vote; 5 by default.
    pub fn k(mut self, k: usize) -> Self {
        self.0.k = k;
        self
    }
}

impl NeighboursValidParams {
    fn check(&self) -> Result<()> {
        require(self.k > 0, "k", self.k, "at least 1")
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Neighbours> {
        let rows = finite_rows(rows)?;
        let (columns, values) = (rows.x.ncols(), rows.x.into_iter().collect());
        Parts { k: self.k, columns, values, labels: rows.labels, weights: rows.weights }.try_into()
    }
}

/// The training rows at one distance from a query.
struct Shell {
    distance: f64,
    weight: f64,
    positive: f64,
}

impl Neighbours {
    fn vote(&self, query: &[f64], (gaps, shells): &mut (Vec<f64>, Vec<Shell>)) -> f64 {
        let Parts { k, labels, weights, .. } = &self.parts;
        let k = *k as f64;
        gaps.resize(query.len(), 0.0);
        shells.clear();
        let mut reach = f64::MAX;
        self.tree.search(query, (gaps, 0.0), &mut reach, &mut |row, distance| {
            let place = shells.partition_point(|shell| shell.distance < distance);
            if shells.get(place).is_none_or(|shell| shell.distance > distance) {
                shells.insert(place, Shell { distance, weight: 0.0, positive: 0.0 });
            }
            shells[place].weight += weights[row];
            shells[place].positive += f64::from(labels[row]) * weights[row];
            let mut inside = 0.0;
            let last = shells.iter().position(|shell| {
                inside += shell.weight;
                inside >= k
            });
            last.map_or(f64::MAX, |last| {
                shells.truncate(last + 1);
                shells[last].distance
            })
        });
        let (votes, positive) = shells.iter().fold((0.0, 0.0), |(votes, positive), shell| {
            let taken = shell.weight.min(k - votes);
            (votes + taken, positive + taken * (shell.positive / shell.weight))
        });
        positive / votes
    }
}

impl Classifier for Neighbours {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        score_rows(x, self.parts.columns, |row, scratch| self.vote(row, scratch))
    }

    fn probability_of(&self, score: f64) -> Option<f64> {
        Some(score.clamp(0.0, 1.0))
    }

    fn warning(&self) -> Option<String> {
        let (k, total) = (self.parts.k, self.parts.weights.iter().sum::<f64>());
        (total <= k as f64)
            .then(|| format!("k is {k} and the rows weigh {total}, so every prediction is the same"))
    }
}

impl TryFrom<Parts> for Neighbours {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let Parts { k, columns, values, labels, weights } = &parts;
        let sound = *k > 0
            && !values.is_empty()
            && labels.len().checked_mul(*columns) == Some(values.len())
            && weights.len() == labels.len()
            && weights.iter().all(|&weight| weight > 0.0);
        corrupt_unless(
            sound,
            "nearest neighbours need k above 0, and a label and a weight above 0 for each row",
        )?;
        let x =
            Array2::from_shape_fn((labels.len(), *columns), |(row, column)| values[row * columns + column]);
        Ok(Self { tree: KdTree::new(x.view()), parts })
    }
}

impl From<Neighbours> for Parts {
    fn from(model: Neighbours) -> Self {
        model.parts
    }
}
