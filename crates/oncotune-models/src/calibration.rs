//! Turns scores into probabilities, by a curve that never falls.
//!
//! Fit it to scores of rows that the model was not trained on: a model is too sure of its own rows.
//!
//! - Platt scaling fits a sigmoid to slightly softened labels (Lin, Lin and Weng 2007), in time
//!   linear in the rows. It suits small samples.
//! - Isotonic regression fits any rising curve by pooling adjacent violators, after one sort. It
//!   wants a thousand rows or more, and can give exactly 0 or 1.
//!
//! ```
//! use oncotune_models::calibration::{Calibration, Method};
//!
//! let scores = [-2.0, -1.0, -0.5, 0.3, -0.2, 0.8, 1.5];
//! let labels = [false, false, false, false, true, true, true];
//! let calibration = Calibration::fit(Method::Platt, &scores, &labels, None)?;
//! assert!((calibration.apply(1.0) - 0.69178).abs() < 1e-5);
//! # Ok::<(), oncotune_models::Error>(())
//! ```

use ndarray::{ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use crate::classifier::require_finite;
use crate::logistic;
use crate::{Error, Result, TrainingSet, logit, sigmoid};

/// The kind of curve to fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// A sigmoid.
    #[default]
    Platt,
    /// Straight lines between rising points.
    Isotonic,
}

/// A fitted map from scores to probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Calibration {
    /// A sigmoid.
    Platt(Platt),
    /// Straight lines between rising points.
    Isotonic(Isotonic),
}

impl Calibration {
    /// Fits a curve to held-out scores. Weight 3 means three copies of a row.
    ///
    /// Scores that fall with the positive class give a flat curve. Fails unless the scores are
    /// finite and both classes have weight.
    pub fn fit(method: Method, scores: &[f64], labels: &[bool], weights: Option<&[f64]>) -> Result<Self> {
        let rows = TrainingSet::weighted(ArrayView1::from(scores).insert_axis(Axis(1)), labels, weights)?;
        require_finite(rows.x())?;
        Ok(match method {
            Method::Platt => Self::Platt(Platt::fit(&rows)?),
            Method::Isotonic => Self::Isotonic(Isotonic::fit(scores, &rows)),
        })
    }

    /// The probability of the positive class at `score`.
    pub fn apply(&self, score: f64) -> f64 {
        match self {
            Self::Platt(platt) => platt.apply(score),
            Self::Isotonic(isotonic) => isotonic.apply(score),
        }
    }
}

/// The curve `sigmoid(slope · score + intercept)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedPlatt")]
pub struct Platt {
    slope: f64,
    intercept: f64,
}

impl Platt {
    /// Log-odds per unit of score; never negative.
    pub fn slope(&self) -> f64 {
        self.slope
    }

    /// The log-odds at a score of 0.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    fn fit(rows: &TrainingSet<'_>) -> Result<Self> {
        let [negatives, positives] = rows.class_weights();
        let soft = [1.0 / (negatives + 2.0), (positives + 1.0) / (positives + 2.0)];
        let (targets, weights): (Vec<f64>, Vec<f64>) = (rows.labels().iter().enumerate())
            .map(|(row, &label)| (soft[usize::from(label)], rows.weight(row)))
            .unzip();
        let line = logistic::Problem::new(rows.x(), &targets, weights, 0.0).minimise(None)?;
        if line.coefficients[0] > 0.0 {
            return Ok(Self { slope: line.coefficients[0], intercept: line.intercept });
        }
        // The loss is convex, so the best line that does not fall is flat.
        let mean = (soft[0] * negatives + soft[1] * positives) / (negatives + positives);
        Ok(Self { slope: 0.0, intercept: logit(mean) })
    }

    fn apply(&self, score: f64) -> f64 {
        sigmoid(self.slope * score.clamp(f64::MIN, f64::MAX) + self.intercept)
    }
}

#[derive(Deserialize)]
struct SavedPlatt {
    slope: f64,
    intercept: f64,
}

impl TryFrom<SavedPlatt> for Platt {
    type Error = Error;

    fn try_from(SavedPlatt { slope, intercept }: SavedPlatt) -> Result<Self> {
        if slope.is_finite() && slope >= 0.0 && intercept.is_finite() {
            return Ok(Self { slope, intercept });
        }
        Err(Error::Corrupt(format!(
            "Platt scaling needs a finite line that does not fall, not slope {slope}"
        )))
    }
}

/// Straight lines between points, flat beyond the first and the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedIsotonic")]
pub struct Isotonic {
    points: Vec<(f64, f64)>,
}

/// Neighbouring scores that share one probability.
struct Pool {
    lowest: f64,
    highest: f64,
    positive: f64,
    weight: f64,
}

impl Isotonic {
    /// The corners of the curve, as score and probability, in rising order.
    pub fn points(&self) -> &[(f64, f64)] {
        &self.points
    }

    fn fit(scores: &[f64], rows: &TrainingSet<'_>) -> Self {
        let mut cases: Vec<_> = (0..scores.len())
            .map(|row| (scores[row], rows.labels()[row], rows.weight(row)))
            .filter(|&(_, _, weight)| weight > 0.0)
            .collect();
        cases.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut pools: Vec<Pool> = Vec::new();
        for tied in cases.chunk_by(|a, b| a.0 == b.0) {
            let mut pool = Pool { lowest: tied[0].0, highest: tied[0].0, positive: 0.0, weight: 0.0 };
            for &(_, label, weight) in tied {
                pool.positive += f64::from(label) * weight;
                pool.weight += weight;
            }
            while let Some(lower) =
                pools.pop_if(|lower| lower.positive / lower.weight >= pool.positive / pool.weight)
            {
                pool.lowest = lower.lowest;
                pool.positive += lower.positive;
                pool.weight += lower.weight;
            }
            pools.push(pool);
        }
        let ends =
            |pool: &Pool| [pool.lowest, pool.highest].map(|score| (score, pool.positive / pool.weight));
        let mut points: Vec<_> = pools.iter().flat_map(ends).collect();
        points.dedup();
        Self { points }
    }

    fn apply(&self, score: f64) -> f64 {
        let above = self.points.partition_point(|point| point.0 <= score);
        let (low, high) =
            (self.points[above.saturating_sub(1)], self.points[above.min(self.points.len() - 1)]);
        if score.is_nan() {
            f64::NAN
        } else if low.1 == high.1 {
            low.1
        } else {
            (low.1 + (score - low.0) / (high.0 - low.0) * (high.1 - low.1)).min(high.1)
        }
    }
}

#[derive(Deserialize)]
struct SavedIsotonic {
    points: Vec<(f64, f64)>,
}

impl TryFrom<SavedIsotonic> for Isotonic {
    type Error = Error;

    fn try_from(SavedIsotonic { points }: SavedIsotonic) -> Result<Self> {
        let in_range = points.iter().all(|(score, p)| score.is_finite() && (0.0..=1.0).contains(p));
        if !points.is_empty() && in_range && points.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1) {
            return Ok(Self { points });
        }
        Err(Error::Corrupt("an isotonic curve needs rising points, with probabilities from 0 to 1".into()))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    const SCORES: [f64; 7] = [-2.0, -1.0, -0.5, 0.3, -0.2, 0.8, 1.5];
    const LABELS: [bool; 7] = [false, false, false, false, true, true, true];
    const METHODS: [Method; 2] = [Method::Platt, Method::Isotonic];

    #[test]
    fn platt_matches_libsvm_in_any_unit() {
        for unit in [1.0, 1e-9, 1e9] {
            let fitted = Calibration::fit(Method::Platt, &SCORES.map(|s| s * unit), &LABELS, None).unwrap();
            let Calibration::Platt(platt) = fitted else { panic!("{fitted:?}") };
            assert_abs_diff_eq!(platt.slope() * unit, 0.97559, epsilon = 1e-5);
            assert_abs_diff_eq!(platt.intercept(), -0.16715, epsilon = 1e-5);
        }
    }

    #[test]
    fn isotonic_pools_violators_and_interpolates() {
        let fitted = Calibration::fit(Method::Isotonic, &SCORES, &LABELS, None).unwrap();
        for (score, expected) in
            [(-9.0, 0.0), (-0.5, 0.0), (-0.35, 0.25), (0.0, 0.5), (0.55, 0.75), (9.0, 1.0)]
        {
            assert_abs_diff_eq!(fitted.apply(score), expected, epsilon = 1e-12);
        }
    }

    #[test]
    fn weights_are_copies() {
        let copies = [0, 0, 0, 1, 3, 3, 4, 5, 6];
        for method in METHODS {
            let weights = [3.0, 1.0, 0.0, 2.0, 1.0, 1.0, 1.0];
            let weighted = Calibration::fit(method, &SCORES, &LABELS, Some(&weights)).unwrap();
            let repeated =
                Calibration::fit(method, &copies.map(|i| SCORES[i]), &copies.map(|i| LABELS[i]), None);
            for score in SCORES {
                assert_abs_diff_eq!(
                    weighted.apply(score),
                    repeated.as_ref().unwrap().apply(score),
                    epsilon = 1e-9
                );
            }
        }
    }

    #[test]
    fn useless_scores_give_a_flat_curve() {
        for method in METHODS {
            for scores in [[2.0, 1.0, -1.0, -2.0], [0.1; 4]] {
                let fitted = Calibration::fit(method, &scores, &[false, false, true, true], None).unwrap();
                for score in [f64::NEG_INFINITY, -5.0, 5.0] {
                    assert_abs_diff_eq!(fitted.apply(score), 0.5, epsilon = 1e-12);
                }
            }
        }
    }

    #[test]
    fn saves_exactly_and_refuses_edits() {
        for method in METHODS {
            let fitted = Calibration::fit(method, &SCORES, &LABELS, None).unwrap();
            assert_eq!(
                serde_json::from_str::<Calibration>(&serde_json::to_string(&fitted).unwrap()).unwrap(),
                fitted
            );
        }
        for edited in [
            r#"{"platt":{"slope":-1,"intercept":0}}"#,
            r#"{"isotonic":{"points":[]}}"#,
            r#"{"isotonic":{"points":[[0,0.6],[1,0.4]]}}"#,
        ] {
            assert!(serde_json::from_str::<Calibration>(edited).is_err(), "{edited}");
        }
    }
}
