//! Finds identical rows, so that a model pays for each only once.

use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashMapExt};
use ndarray::{Array2, ArrayView1, Axis};

use crate::TrainingSet;

/// Training rows with copies merged into weights, and weightless rows gone, in order of first sight.
pub(crate) struct Merged {
    pub(crate) x: Array2<f64>,
    pub(crate) labels: Vec<bool>,
    pub(crate) weights: Vec<f64>,
}

impl Merged {
    pub(crate) fn new(rows: &TrainingSet<'_>) -> Self {
        let x = rows.x();
        let mut slots = HashMap::with_capacity(x.nrows());
        let (mut kept, mut weights) = (Vec::new(), Vec::new());
        for (row, &label) in rows.labels().iter().enumerate().filter(|&(row, _)| rows.weight(row) > 0.0) {
            let slot = *slots.entry((RowBits(x.row(row)), label)).or_insert_with(|| {
                kept.push(row);
                weights.push(0.0);
                kept.len() - 1
            });
            weights[slot] += rows.weight(row);
        }
        let labels = kept.iter().map(|&row| rows.labels()[row]).collect();
        Self { x: x.select(Axis(0), &kept), labels, weights }
    }
}

/// A row compared by its bits, so that a missing value equals a missing value.
struct RowBits<'a>(ArrayView1<'a, f64>);

impl Hash for RowBits<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|value| state.write_u64(value.to_bits()));
    }
}

impl PartialEq for RowBits<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a.to_bits() == b.to_bits())
    }
}

impl Eq for RowBits<'_> {}
