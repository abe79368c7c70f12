//! Scores from scikit-learn and libsvm, written by `tests/references/margins.py`.

use std::collections::BTreeMap;

use ndarray::Array2;
use oncotune_models::{ClassWeight, Classifier, TrainingSet};
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Reference {
    x: Vec<[f64; 5]>,
    pub(crate) labels: Vec<bool>,
    pub(crate) weights: Vec<f64>,
    held_out: Vec<[f64; 5]>,
    scores: BTreeMap<String, Vec<f64>>,
}

/// One fitted reference model, named like `rbf c=1 balanced`.
pub(crate) struct Case<'a> {
    pub(crate) setting: &'a str,
    pub(crate) value: f64,
    pub(crate) class_weight: ClassWeight,
    pub(crate) rows: TrainingSet<'a>,
}

impl Reference {
    pub(crate) fn load() -> Self {
        serde_json::from_str(include_str!("margins.json")).unwrap()
    }

    pub(crate) fn x(&self) -> Array2<f64> {
        self.x.clone().into()
    }

    pub(crate) fn held_out(&self) -> Array2<f64> {
        self.held_out.clone().into()
    }

    /// Fits every case of a family, and compares the held-out scores.
    pub(crate) fn compare<M: Classifier>(&self, family: &str, tolerance: f64, fit: impl Fn(Case<'_>) -> M) {
        let x = self.x();
        let cases: Vec<_> = self.scores.iter().filter(|(name, _)| name.starts_with(family)).collect();
        assert!(cases.len() >= 9);
        for (name, expected) in cases {
            let words: Vec<_> = name.split([' ', '=']).collect();
            let weights = (words[3] == "rows").then_some(self.weights.as_slice());
            let model = fit(Case {
                setting: words[1],
                value: words[2].parse().unwrap(),
                class_weight: if words[3] == "balanced" { ClassWeight::Balanced } else { ClassWeight::Equal },
                rows: TrainingSet::weighted(x.view(), &self.labels, weights).unwrap(),
            });
            assert_eq!(model.warning(), None, "{name}");
            for (ours, theirs) in model.scores(self.held_out().view()).unwrap().iter().zip(expected) {
                assert!((ours - theirs).abs() < tolerance, "{name}: {ours} against {theirs}");
            }
        }
    }
}
