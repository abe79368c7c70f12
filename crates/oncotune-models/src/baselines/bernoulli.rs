//! Naive Bayes for columns that are on or off.

use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{corrupt_unless, score_rows};
use crate::classifier::require_finite;
use crate::params::{model_params, require};
use crate::{Classifier, Error, Result, TrainingSet};

/// Bernoulli naive Bayes: a value is on when it is above a threshold, and columns are taken to be
/// independent within a class (McCallum and Nigam, 1998). Fitting is one pass over the matrix.
#[doc(alias = "BernoulliNB")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct BernoulliBayes(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    threshold: f64,
    /// The log-odds when every column is off.
    intercept: f64,
    /// What each column adds when it is on.
    weights: Vec<f64>,
}

/// Checked [`BernoulliBayesParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct BernoulliBayesValidParams {
    alpha: f64,
    threshold: f64,
}

impl Default for BernoulliBayesValidParams {
    fn default() -> Self {
        Self { alpha: 1.0, threshold: 0.0 }
    }
}

model_params! {
    /// The parameters of [`BernoulliBayes`].
    BernoulliBayesParams(BernoulliBayesValidParams) => BernoulliBayes
}

impl BernoulliBayesParams {
    /// The count added to every cell, so that none is empty; 1 by default.
    pub fn alpha(mut self, alpha: f64) -> Self {
        self.0.alpha = alpha;
        self
    }

    /// The value above which a column is on; 0 by default, which suits bits and centred columns.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.0.threshold = threshold;
        self
    }
}

impl BernoulliBayesValidParams {
    fn check(&self) -> Result<()> {
        require(self.alpha > 0.0 && self.alpha.is_finite(), "alpha", self.alpha, "above 0")?;
        require(self.threshold.is_finite(), "threshold", self.threshold, "finite")
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<BernoulliBayes> {
        let x = rows.x();
        require_finite(x)?;
        // By column, then class, then off and on.
        let mut counts = vec![[[self.alpha; 2]; 2]; x.ncols()];
        for (index, (row, &label)) in x.outer_iter().zip(rows.labels()).enumerate() {
            let weight = rows.weight(index);
            for (column, &value) in counts.iter_mut().zip(row) {
                column[usize::from(label)][usize::from(value > self.threshold)] += weight;
            }
        }
        let evidence = |column: &[[f64; 2]; 2], state: usize| {
            let [negative, positive] = column.map(|class| class[state].ln() - (class[0] + class[1]).ln());
            positive - negative
        };
        let [negative, positive] = rows.class_weights().map(f64::ln);
        Ok(BernoulliBayes(Parts {
            threshold: self.threshold,
            intercept: positive - negative + counts.iter().map(|column| evidence(column, 0)).sum::<f64>(),
            weights: counts.iter().map(|column| evidence(column, 1) - evidence(column, 0)).collect(),
        }))
    }
}

impl Classifier for BernoulliBayes {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        let Parts { threshold, intercept, weights } = &self.0;
        score_rows(x, weights.len(), |row, (): &mut ()| {
            let terms = row.iter().zip(weights).map(|(value, weight)| f64::from(value > threshold) * weight);
            intercept + terms.sum::<f64>()
        })
    }
}

impl TryFrom<Parts> for BernoulliBayes {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        corrupt_unless(!parts.weights.is_empty(), "naive Bayes has no columns").map(|()| Self(parts))
    }
}

impl From<BernoulliBayes> for Parts {
    fn from(model: BernoulliBayes) -> Self {
        model.0
    }
}
