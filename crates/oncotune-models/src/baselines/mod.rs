//! Small classic classifiers, to show what a stronger model is worth.
//!
//! They have scikit-learn's defaults, take row weights, and need finite values: impute first.
//!
//! | Model | scikit-learn's name |
//! |---|---|
//! | [`Neighbours`] | `KNeighborsClassifier` |
//! | [`Discriminant`] | `LinearDiscriminantAnalysis`, `QuadraticDiscriminantAnalysis`, `GaussianNB` |
//! | [`BernoulliBayes`] | `BernoulliNB` |
//! | [`Perceptron`] | `MLPClassifier` |
//! | [`Cart`] | `DecisionTreeClassifier` |
//!
//! ```
//! use ndarray::array;
//! use oncotune_models::{Classifier, Discriminant, Neighbours, Train, TrainingSet};
//!
//! let x = array![[0.0], [1.0], [2.0], [7.0], [8.0], [9.0]];
//! let rows = TrainingSet::new(x.view(), &[false, false, false, true, true, true])?;
//! let new = array![[3.0], [6.0]];
//!
//! assert_eq!(Discriminant::linear().train(&rows)?.classes(new.view())?, array![false, true]);
//! assert_eq!(Neighbours::params().train(&rows)?.probabilities(new.view())?, array![0.4, 0.6]);
//! # Ok::<(), oncotune_models::Error>(())
//! ```

mod bernoulli;
mod cart;
mod discriminant;
mod kd_tree;
mod neighbours;
mod network;
mod perceptron;
mod standard;
mod stump;

pub use bernoulli::{BernoulliBayes, BernoulliBayesParams, BernoulliBayesValidParams};
pub use cart::{Cart, CartParams, CartValidParams};
pub use discriminant::{Covariance, Discriminant, DiscriminantParams, DiscriminantValidParams};
use ndarray::{Array1, ArrayView2};
pub use neighbours::{Neighbours, NeighboursParams, NeighboursValidParams};
pub use perceptron::{Perceptron, PerceptronParams, PerceptronValidParams};
use rayon::prelude::*;

use crate::classifier::{require_finite, require_width};
use crate::distinct::Merged;
use crate::{Error, Result, TrainingSet};

/// Rows to a task: enough to outweigh handing it to another thread.
const ROWS_PER_TASK: usize = 256;

/// Checks `x`, then scores each row. `scratch` is working space that `score` may use as it likes.
fn score_rows<S: Default>(
    x: ArrayView2<'_, f64>,
    width: usize,
    score: impl Fn(&[f64], &mut S) -> f64 + Sync,
) -> Result<Array1<f64>> {
    require_width(x, width)?;
    require_finite(x)?;
    let values = x.as_standard_layout();
    let rows = values.as_slice().unwrap_or_default().par_chunks_exact(width).with_min_len(ROWS_PER_TASK);
    let scores: Vec<f64> = rows.map_init(S::default, |scratch, row| score(row, scratch)).collect();
    match scores.iter().position(|score| !score.is_finite()) {
        Some(row) => {
            Err(Error::Numerical(format!("row {row} is too far from the training rows to be scored")))
        }
        None => Ok(scores.into()),
    }
}

/// The distinct rows, which must be finite, in one row-major block.
fn finite_rows(rows: &TrainingSet<'_>) -> Result<Merged> {
    require_finite(rows.x())?;
    let mut merged = Merged::new(rows);
    if !merged.x.is_standard_layout() {
        merged.x = merged.x.as_standard_layout().into_owned();
    }
    Ok(merged)
}

fn corrupt_unless(holds: bool, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Corrupt(fault.into())) }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
