//! Labelled rows, checked once for every model.

use std::borrow::Cow;

use linfa::DatasetBase;
use ndarray::{ArrayBase, ArrayView2, Data, Ix1, Ix2};

use crate::{Error, Result};

/// A matrix, its labels and optional row weights, known to be fit for training.
///
/// It has rows and columns, both classes have weight, and no weight is negative or NaN.
/// Weight 3 means three copies of a row, and weight 0 means that the row is absent.
///
/// ```
/// use ndarray::array;
/// use oncotune_models::TrainingSet;
///
/// let x = array![[1.0], [2.0]];
/// assert!(TrainingSet::new(x.view(), &[false, true]).is_ok());
/// assert!(TrainingSet::new(x.view(), &[true, true]).is_err());
/// ```
#[derive(Clone, Debug)]
pub struct TrainingSet<'a> {
    x: ArrayView2<'a, f64>,
    labels: Cow<'a, [bool]>,
    weights: Option<Cow<'a, [f64]>>,
}

impl<'a> TrainingSet<'a> {
    /// Rows of equal weight. NaN in `x` is a missing value.
    pub fn new(x: ArrayView2<'a, f64>, labels: &'a [bool]) -> Result<Self> {
        Self::weighted(x, labels, None)
    }

    /// Rows with the given weights, or of equal weight.
    pub fn weighted(x: ArrayView2<'a, f64>, labels: &'a [bool], weights: Option<&'a [f64]>) -> Result<Self> {
        Self { x, labels: labels.into(), weights: weights.map(Cow::from) }.checked()
    }

    /// The rows, labels and weights of a linfa dataset.
    pub fn from_dataset<X, Y>(dataset: &'a DatasetBase<ArrayBase<X, Ix2>, ArrayBase<Y, Ix1>>) -> Result<Self>
    where
        X: Data<Elem = f64>,
        Y: Data<Elem = bool>,
    {
        let weights =
            (!dataset.weights.is_empty()).then(|| dataset.weights.iter().map(|&w| f64::from(w)).collect());
        Self { x: dataset.records.view(), labels: dataset.targets.to_vec().into(), weights }.checked()
    }

    /// The matrix, one row per case.
    pub fn x(&self) -> ArrayView2<'a, f64> {
        self.x
    }

    /// The label of each row.
    pub fn labels(&self) -> &[bool] {
        &self.labels
    }

    /// The weight of each row, unless all are 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The weight of one row.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The total weight of the negative rows and of the positive rows.
    pub fn class_weights(&self) -> [f64; 2] {
        let mut totals = [0.0; 2];
        for (row, &label) in self.labels.iter().enumerate() {
            totals[usize::from(label)] += self.weight(row);
        }
        totals
    }

    fn checked(self) -> Result<Self> {
        let (rows, columns) = self.x.dim();
        if rows == 0 || columns == 0 {
            return Err(Error::Empty { rows, columns });
        }
        for (what, found) in
            [("labels", self.labels.len()), ("weights", self.weights().map_or(rows, <[f64]>::len))]
        {
            if found != rows {
                return Err(Error::Length { what, found, rows });
            }
        }
        let weights = self.weights().unwrap_or_default();
        if let Some(row) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            return Err(Error::Weight { row, value: weights[row] });
        }
        match self.class_weights().map(|total| total > 0.0) {
            [true, true] => Ok(self),
            [false, false] => Err(Error::NoWeight),
            [_, positive] => Err(Error::OneClass(positive)),
        }
    }
}
