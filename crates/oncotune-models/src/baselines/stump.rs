//! The best split of one node of a [`Cart`](super::Cart).

use linfa_trees::DecisionTree;
use ndarray::{Axis, aview1};

use crate::linfa_adapter::between;
use crate::{Linfa, Result, Train, TrainingSet};

/// A value and its row.
pub(super) type Cell = (f64, usize);

/// The weight of the negative and of the positive class.
type Weights = [f64; 2];

pub(super) fn sum(weights: impl IntoIterator<Item = Weights>) -> Weights {
    weights.into_iter().fold([0.0; 2], |sum, weights| [sum[0] + weights[0], sum[1] + weights[1]])
}

/// Half the Gini impurity, times the weight.
fn impurity([negative, positive]: Weights) -> f64 {
    negative / (negative + positive) * positive
}

/// Neighbouring values that no best split divides: equal ones, or those of one class.
struct Run {
    first: f64,
    last: f64,
    weights: Weights,
}

fn runs(column: &[Cell], weights: &[Weights]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::with_capacity(column.len());
    for equal in column.chunk_by(|a, b| a.0 == b.0) {
        let (value, weights) = (equal[0].0, sum(equal.iter().map(|cell| weights[cell.1])));
        match runs.last_mut() {
            Some(run)
                if let joined = sum([run.weights, weights])
                    && (joined[0] == 0.0) | (joined[1] == 0.0) =>
            {
                (run.last, run.weights) = (value, joined);
            }
            _ => runs.push(Run { first: value, last: value, weights }),
        }
    }
    runs
}

/// How many of the runs linfa-trees sends left, if any split makes them purer.
fn split(runs: &[Run], total: f64) -> Result<Option<usize>> {
    // Two runs leave it no choice.
    if runs.len() <= 2 {
        return Ok((runs.len() == 2).then_some(1));
    }
    let size = 2 * runs.len();
    let (mut places, mut labels, mut shares) =
        (Vec::with_capacity(size), Vec::with_capacity(size), Vec::with_capacity(size));
    for (place, run) in runs.iter().enumerate() {
        for (label, weight) in [false, true].into_iter().zip(run.weights).filter(|class| class.1 > 0.0) {
            places.push(place as f64);
            labels.push(label);
            shares.push((weight / total).max(f64::MIN_POSITIVE));
        }
    }
    let params = DecisionTree::params()
        .max_depth(Some(1))
        .min_weight_leaf(f32::MIN_POSITIVE)
        .min_weight_split(f32::MIN_POSITIVE)
        .min_impurity_decrease(f64::EPSILON);
    let rows = TrainingSet::weighted(aview1(&places).insert_axis(Axis(1)), &labels, Some(&shares))?;
    // The root keeps its split even when both sides have one class and it is pruned to a leaf.
    let (_, rank, gain) = Linfa::tree(params).train(&rows)?.inner().root_node().split();
    Ok((gain > 0.0).then_some(rank as usize + 1))
}

/// The column and threshold that make a node purest, if any makes it purer. Its `columns` are ascending.
pub(super) fn best_split(
    columns: &[Vec<Cell>],
    weights: &[Weights],
    totals: Weights,
) -> Result<Option<(usize, f64)>> {
    let (mut best, mut least) = (None, impurity(totals));
    for (column, cells) in columns.iter().enumerate() {
        let runs = runs(cells, weights);
        let Some(count) = split(&runs, totals[0] + totals[1])? else { continue };
        let sides =
            [&runs[..count], &runs[count..]].map(|side| impurity(sum(side.iter().map(|run| run.weights))));
        // The margin keeps the rounding of sums from deciding between equal splits.
        if sides[0] + sides[1] < least * (1.0 - 1e-12) {
            (best, least) =
                (Some((column, between(runs[count - 1].last, runs[count].first))), sides[0] + sides[1]);
        }
        if least == 0.0 {
            break;
        }
    }
    Ok(best)
}
