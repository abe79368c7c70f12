//! Tests of whether one model is really better than another.
//!
//! [`delong`] and [`mcnemar`] compare two models on the same test rows, and [`corrected_t`] on the same folds.
//! [`delong_against`] compares many models with one.
//!
//! ```
//! use oncotune_metrics::{Predictions, compare};
//!
//! let truth = [true, true, true, true, false, false, false, false, false];
//! let first = Predictions::from_probabilities(&truth, &[0.9, 0.8, 0.6, 0.4, 0.7, 0.4, 0.3, 0.2, 0.1])?;
//! let second = Predictions::from_probabilities(&truth, &[0.8, 0.5, 0.7, 0.2, 0.6, 0.3, 0.4, 0.5, 0.1])?;
//!
//! let test = compare::delong(&first, &second)?.expect("each class has two rows");
//! assert_eq!(test.to_string(), "0.150 (-0.187 to 0.487), p = 0.382");
//! assert!(!test.significance.is_significant());
//! # Ok::<(), oncotune_metrics::Error>(())
//! ```

use std::fmt;

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::cases::Cases;
use crate::delong::Influence;
use crate::error::{Error, Result, each_value, parameter};
use crate::interval::{Z, t_quantile};
use crate::{Estimate, FoldMean, Interval, IntervalMethod, Predictions, Significance, ratio};

/// The difference between two models, and whether it could be noise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairedTest {
    /// The first model's metric minus the second's.
    pub difference: Estimate,
    /// The test of that difference against zero.
    pub significance: Significance,
}

/// Prints as `0.150 (-0.187 to 0.487), p = 0.382`.
impl fmt::Display for PairedTest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, {}", self.difference, self.significance)
    }
}

/// The test of DeLong, DeLong and Clarke-Pearson (1988) of two AUCs on the same rows.
///
/// Its statistic is a normal Z. With groups it is Obuchowski's extension to clustered data. `None` unless
/// each class occurs in two rows, or two groups. Costs a sort for each model.
///
/// # Errors
/// The two differ in their truth, weights or groups.
pub fn delong(first: &Predictions<'_>, second: &Predictions<'_>) -> Result<Option<PairedTest>> {
    let cases = paired_cases(first, second)?;
    let difference =
        Influence::new(first).zip(Influence::new(second)).map(|(first, second)| first.minus(&second));
    Ok(difference.and_then(|difference| {
        let (value, error) = (difference.auc, difference.standard_error(first, &cases)?);
        let interval = Interval::around(value, Z * error, IntervalMethod::Delong).within(-1.0, 1.0);
        Some(PairedTest {
            difference: Estimate { value, interval: Some(interval) },
            significance: Significance::of_effect(value, error, None),
        })
    }))
}

/// [`delong`] of each rival, first, against one `reference` model, with Bonferroni's correction.
///
/// Each test is another chance of a fluke, so p-values are multiplied by the number of rivals. Intervals
/// are not widened.
///
/// # Errors
/// A rival differs from the reference in its truth, weights or groups.
pub fn delong_against(
    reference: &Predictions<'_>,
    rivals: &[Predictions<'_>],
) -> Result<Vec<Option<PairedTest>>> {
    let corrected = |mut test: PairedTest| {
        test.significance.p_value = (test.significance.p_value * rivals.len() as f64).min(1.0);
        test
    };
    rivals.iter().map(|rival| Ok(delong(rival, reference)?.map(corrected))).collect()
}

/// McNemar's test of two accuracies on the same rows. It costs one pass.
///
/// With `b` rows that only the first model gets right and `c` that only the second does, the statistic is
/// (b - c) / √(b + c) and the p-value is the exact binomial one. With groups or weights, `b - c` is summed
/// within each case, the root is that of the sum of those sums' squares, and the p-value is the normal one.
///
/// # Errors
/// The two differ in their truth, weights or groups.
pub fn mcnemar(first: &Predictions<'_>, second: &Predictions<'_>) -> Result<PairedTest> {
    let cases = paired_cases(first, second)?;
    let right = |model: &Predictions<'_>, row| f64::from(u8::from(model.class(row) == model.truth[row]));
    let gains = cases
        .totals((0..first.rows()).map(|row| first.weight(row) * (right(first, row) - right(second, row))));
    let (gain, squares) = (gains.iter().sum::<f64>(), gains.iter().map(|gain| gain * gain).sum::<f64>());

    let mut significance = Significance::of_effect(gain, squares.sqrt(), None);
    if cases.are_plain(first)
        && let Ok(discordant) = Binomial::new(0.5, squares as u64)
    {
        let fewer = (squares - gain.abs()) / 2.0;
        significance.p_value = (2.0 * discordant.cdf(fewer as u64)).min(1.0);
    }

    let weights = cases.totals((0..first.rows()).map(|row| first.weight(row)));
    let (total, count) = (weights.iter().sum::<f64>(), cases.count() as f64);
    let value = gain / total;
    let residuals: f64 =
        gains.iter().zip(&weights).map(|(gain, weight)| (gain - value * weight).powi(2)).sum();
    let interval = ratio(residuals * count, count - 1.0).map(|variance| {
        Interval::around(value, Z * variance.sqrt() / total, IntervalMethod::Sandwich).within(-1.0, 1.0)
    });
    Ok(PairedTest { difference: Estimate { value, interval }, significance })
}

/// Nadeau and Bengio's corrected t-test of two models' scores on the same folds.
///
/// Folds share training rows, so a plain t-test finds differences that are not there. `differences` holds the
/// first model's score minus the second's for each fold of each repeat. `test_to_train` is a fold's test
/// rows over its training rows: 1 / (k - 1) for k folds. `None` with fewer than two folds.
///
/// # Errors
/// A difference is not finite, or `test_to_train` is negative or not finite.
pub fn corrected_t(differences: &[f64], test_to_train: f64) -> Result<Option<PairedTest>> {
    each_value("difference", differences, "a finite number", f64::is_finite)?;
    let valid = test_to_train >= 0.0 && test_to_train.is_finite();
    parameter("test_to_train", test_to_train, "a finite number from 0 up", valid)?;
    let FoldMean { mean: Some(value), deviation: Some(deviation), folds, .. } =
        FoldMean::of(differences.iter().copied().map(Some))
    else {
        return Ok(None);
    };
    let error = deviation * (1.0 / folds as f64 + test_to_train).sqrt();
    let freedom = folds as f64 - 1.0;
    let interval =
        t_quantile(freedom).map(|t| Interval::around(value, t * error, IntervalMethod::CorrectedT));
    let significance = Significance::of_effect(value, error, Some(freedom));
    Ok(Some(PairedTest { difference: Estimate { value, interval }, significance }))
}

fn paired_cases(first: &Predictions<'_>, second: &Predictions<'_>) -> Result<Cases> {
    let checks = [
        ("truth", first.truth == second.truth),
        ("weights", first.weights == second.weights),
        ("groups", first.groups == second.groups),
    ];
    match checks.into_iter().find(|(_, same)| !same) {
        Some((what, _)) => Err(Error::Unpaired(what)),
        None => Ok(Cases::new(first)),
    }
}
