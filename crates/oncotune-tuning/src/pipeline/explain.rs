//! Why a pipeline says what it says: of one row, and over many.

use ndarray::{Array2, ArrayView2, Axis};
use oncotune_encoding::{Cohort, Table};
use oncotune_metrics::Metric;
use oncotune_models::{AdaBoost, Booster, Classifier, Forest, Importance, RuleTree};
use oncotune_optimizers::Value;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::any_model::downcast;
use super::{Pipeline, rows_where, spread};
use crate::decision::Validation;
use crate::error::require;
use crate::workflow::in_order;
use crate::{Error, Result, Scores};

/// What each feature did to each row's score, before calibration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contributions {
    /// The rows of the table that could be classified; the matrices have one row for each.
    pub rows: Vec<usize>,
    /// Their [raw features](oncotune_encoding::Encoder::raw_features): unscaled, and NaN where missing.
    pub features: Array2<f64>,
    /// How far each feature moved the score towards the positive class.
    pub effects: Array2<f64>,
    /// If the effects are exact Shapley values, the number that they add to in order to give the score.
    pub base: Option<f64>,
}

impl<M: Classifier + 'static> Pipeline<M> {
    /// Each feature's effect on each row's score.
    ///
    /// For boosting, forests and AdaBoost these are exact TreeSHAP values. For any other model, an effect is how far
    /// the score falls when the feature alone is set to its training mean, at one prediction per feature.
    pub fn contributions(&self, table: &Table) -> Result<Contributions> {
        let (classifiable, rows) = self.classifiable_rows(table)?;
        let encoded = self.encoder.transform(&rows)?;
        let (model, x) = (&self.model, encoded.view());
        let shap = (downcast::<Booster>(model).map(|model| model.shap_values(x)))
            .or_else(|| downcast::<Forest>(model).map(|model| model.shap_values(x)))
            .or_else(|| downcast::<AdaBoost>(model).map(|model| model.shap_values(x)));
        let (effects, base) = match shap.transpose()? {
            Some(shap) => (shap.values, Some(shap.base)),
            None => (occlusion(model, x, &self.feature_means)?, None),
        };
        let features = self.encoder.raw_features(&rows)?;
        Ok(Contributions { rows: rows_where(&classifiable), features, effects, base })
    }

    /// For each row, its `count` largest [contributions](Self::contributions) in words, such as
    /// `Grantham 121 (+0.83); Freq 0.04 (-0.31)`. A rule tree gives its path, and an unclassified row nothing.
    pub fn reasons(&self, table: &Table, count: usize) -> Result<Vec<String>> {
        if let Some(tree) = downcast::<RuleTree>(&self.model) {
            let (classifiable, x) = self.encode(table)?;
            let paths = tree.paths(x.view())?;
            return Ok(spread(&classifiable, paths).map(Option::unwrap_or_default).collect());
        }
        let Contributions { rows, features, effects, .. } = self.contributions(table)?;
        let names = self.encoder.feature_names();
        let mut reasons = vec![String::new(); table.rows()];
        for ((row, values), effects) in rows.into_iter().zip(features.rows()).zip(effects.rows()) {
            let mut largest: Vec<usize> =
                (0..names.len()).filter(|&feature| effects[feature] != 0.0).collect();
            largest.sort_by(|&a, &b| effects[b].abs().total_cmp(&effects[a].abs()));
            let describe = |&feature: &usize| {
                format!("{} {} ({:+.2})", names[feature], readable(values[feature]), effects[feature])
            };
            reasons[row] = largest.iter().take(count).map(describe).collect::<Vec<_>>().join("; ");
        }
        Ok(reasons)
    }

    /// Each feature's importance in a tree ensemble's splits, largest first; `None` for other models.
    pub fn split_importance(&self, kind: Importance) -> Option<Vec<(String, f64)>> {
        let model = &self.model;
        let values = (downcast::<Booster>(model).map(|model| model.importance(kind)))
            .or_else(|| downcast::<Forest>(model).map(|model| model.importance(kind)))
            .or_else(|| downcast::<AdaBoost>(model).map(|model| model.importance(kind)))?;
        Some(self.ranked(values))
    }

    /// By how much `metric` worsens on these rows when one feature is shuffled, largest first (Breiman 2001).
    ///
    /// Give it held-out rows. It costs `repeats` predictions of them per feature.
    pub fn permutation_importance(
        &self,
        cohort: &Cohort,
        metric: Metric,
        repeats: usize,
    ) -> Result<Vec<(String, f64)>> {
        require(repeats > 0, "repeats", repeats, "at least 1")?;
        let (classifiable, x) = self.encode(&cohort.table().clone().into_part())?;
        let cohort = cohort.select(&rows_where(&classifiable));
        let loss = |x: ArrayView2<'_, f64>| {
            let (scores, shift) = (&Scores::of(&self.model, x)?, self.decision.shift);
            let rows = Validation { scores, labels: cohort.labels(), weights: cohort.weights(), shift };
            let score = self.decision.score(metric, &rows)?;
            let score = score
                .ok_or_else(|| Error::Mismatch(format!("{} is undefined on these rows", metric.label())))?;
            Ok::<_, Error>(if metric.higher_is_better() { -score } else { score })
        };
        let intact = loss(x.view())?;
        let harm = |shuffled: &mut Array2<f64>, feature: usize| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.provenance.seed);
            let (mut values, mut total) = (x.column(feature).to_vec(), 0.0);
            for _ in 0..repeats {
                values.shuffle(&mut rng);
                shuffled.column_mut(feature).assign(&ndarray::aview1(&values));
                total += loss(shuffled.view())? - intact;
            }
            shuffled.column_mut(feature).assign(&x.column(feature));
            Ok(total / repeats as f64)
        };
        Ok(self.ranked(in_order((0..x.ncols()).into_par_iter().map_init(|| x.clone(), harm))?))
    }

    fn ranked(&self, values: impl IntoIterator<Item = f64>) -> Vec<(String, f64)> {
        let mut ranked: Vec<_> = self.encoder.feature_names().into_iter().zip(values).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}

/// The mean of each column's finite values, or 0 without any.
pub(crate) fn feature_means(x: ArrayView2<'_, f64>) -> Vec<f64> {
    let mut totals = vec![(0.0, 0.0); x.ncols()];
    for row in x.rows() {
        for ((sum, count), value) in totals.iter_mut().zip(row).filter(|(_, value)| value.is_finite()) {
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
    }
    totals
        .into_iter()
        .map(|(sum, count)| Some(sum / count).filter(|mean: &f64| mean.is_finite()).unwrap_or(0.0))
        .collect()
}

fn occlusion(model: &dyn Classifier, x: ArrayView2<'_, f64>, means: &[f64]) -> Result<Array2<f64>> {
    let (scores, mut hidden, mut effects) = (model.scores(x)?, x.to_owned(), Array2::zeros(x.raw_dim()));
    for (feature, (mut effect, &mean)) in effects.axis_iter_mut(Axis(1)).zip(means).enumerate() {
        hidden.column_mut(feature).fill(mean);
        effect.assign(&(&scores - model.scores(hidden.view())?));
        hidden.column_mut(feature).assign(&x.column(feature));
    }
    Ok(effects)
}

/// Whole numbers in full, and others to three significant digits.
fn readable(value: f64) -> String {
    if value.is_nan() {
        "missing".into()
    } else if value.fract() == 0.0 {
        (value + 0.0).to_string()
    } else {
        format!("{:.3}", Value::Real(value))
    }
}
