//! Results from XGBoost and scikit-learn, written by `tests/references/trees.py`.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, s};
use oncotune_models::TrainingSet;
use serde::Deserialize;

pub(crate) struct Reference {
    pub(crate) x: Array2<f64>,
    pub(crate) labels: Vec<bool>,
    pub(crate) results: Results,
}

#[derive(Deserialize)]
pub(crate) struct Results {
    x: Vec<[f64; 10]>,
    labels: Vec<u8>,
    /// One for each training row; the other rows are held out.
    weights: Vec<f64>,
    pub(crate) boosters: BTreeMap<String, BTreeMap<String, Vec<f64>>>,
    pub(crate) exact: BTreeMap<String, Vec<f64>>,
    pub(crate) forests: BTreeMap<String, OverSeeds>,
}

/// The held-out results of a random model, averaged over 40 seeds.
#[derive(Deserialize)]
pub(crate) struct OverSeeds {
    pub(crate) brier: f64,
    pub(crate) mean: Vec<f64>,
}

impl Reference {
    pub(crate) fn load() -> Self {
        let results: Results = serde_json::from_str(include_str!("trees.json")).unwrap();
        let labels = results.labels.iter().map(|&label| label == 1).collect();
        Self { x: results.x.clone().into(), labels, results }
    }

    /// The table in which every 3 is missing.
    pub(crate) fn with_missing() -> Self {
        let mut reference = Self::load();
        reference.x.mapv_inplace(|value| if value == 3.0 { f64::NAN } else { value });
        reference
    }

    pub(crate) fn training(&self, weighted: bool) -> TrainingSet<'_> {
        let weights = &self.results.weights[..];
        let (x, labels) = (self.first(weights.len()), &self.labels[..weights.len()]);
        TrainingSet::weighted(x, labels, weighted.then_some(weights)).unwrap()
    }

    pub(crate) fn first(&self, rows: usize) -> ArrayView2<'_, f64> {
        self.x.slice(s![..rows, ..])
    }

    pub(crate) fn held_out(&self) -> (ArrayView2<'_, f64>, &[bool]) {
        let first = self.results.weights.len();
        (self.x.slice(s![first.., ..]), &self.labels[first..])
    }
}

#[track_caller]
pub(crate) fn assert_close<'a>(found: impl IntoIterator<Item = &'a f64>, expected: &[f64], tolerance: f64) {
    let found: Vec<f64> = found.into_iter().copied().collect();
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let allowed = tolerance * expected.abs().max(1.0);
        assert!((found - expected).abs() <= allowed, "item {index} is {found}, not {expected}");
    }
}
