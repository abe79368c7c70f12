//! Evens out the classes of a training fold.

use std::fmt;

use ndarray::{Array2, Axis};
use oncotune_models::TrainingSet;
use rand::distributions::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_distr::{Binomial, Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Error, Result};

/// How to give a rare class as much say as a common one.
///
/// A [`Workflow`](crate::Workflow) applies it after splitting and encoding, to training rows only,
/// and brings the probabilities back to the real prevalence afterwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Balance {
    /// Leave the classes as they are.
    #[default]
    None,
    /// Copy rows of the rarer class at random until the classes weigh the same.
    Oversample,
    /// Draw both classes afresh from a smoothed bootstrap (ROSE: Menardi and Torelli 2014).
    /// Categories and missing values are copied unchanged. It costs a random number for each other cell.
    Rose,
    /// Weigh each row inversely to the weight of its class.
    ClassWeights,
}

impl fmt::Display for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Oversample => "random oversampling",
            Self::Rose => "ROSE",
            Self::ClassWeights => "class weights",
        })
    }
}

/// An encoded training fold.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub(crate) x: Array2<f64>,
    pub(crate) labels: Vec<bool>,
    pub(crate) weights: Option<Vec<f64>>,
}

impl Rows {
    pub(crate) fn training_set(&self) -> Result<TrainingSet<'_>> {
        Ok(TrainingSet::weighted(self.x.view(), &self.labels, self.weights.as_deref())?)
    }

    pub(crate) fn log_odds(&self) -> Result<f64> {
        let [negative, positive] = self.training_set()?.class_weights();
        Ok((positive / negative).ln())
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.select(Axis(0), rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            weights: self.weights.as_ref().map(|weights| rows.iter().map(|&row| weights[row]).collect()),
        }
    }
}

impl Balance {
    pub(crate) fn apply(self, rows: Rows, is_categorical: impl Fn(usize) -> bool, seed: u64) -> Result<Rows> {
        let set = rows.training_set()?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        match self {
            Self::None => Ok(rows),
            Self::Oversample => Ok(rows.select(&oversampled(set.labels(), set.weights(), &mut rng))),
            Self::Rose => rose(&set, is_categorical, &mut rng),
            Self::ClassWeights => {
                let totals = set.class_weights();
                let factor = totals.map(|total| (totals[0] + totals[1]) / (2.0 * total));
                let weigh = |(row, &label)| set.weight(row) * factor[usize::from(label)];
                let weights = rows.labels.iter().enumerate().map(weigh).collect();
                Ok(Rows { weights: Some(weights), ..rows })
            }
        }
    }
}

/// Every row once, then random rows of the lighter class until it has caught up.
pub(crate) fn oversampled(labels: &[bool], weights: Option<&[f64]>, rng: &mut impl Rng) -> Vec<usize> {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let mut rows: Vec<usize> = (0..labels.len()).collect();
    let (positive, negative): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| labels[row]);
    let mut classes =
        [negative, positive].map(|class| (class.iter().map(|&row| weight(row)).sum::<f64>(), class));
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [(light, rare), (heavy, _)] = classes;
    // Weights can make the gap any size; the bound keeps the copies within memory.
    let copies = ((heavy / light - 1.0) * rare.len() as f64).round().min(100.0 * labels.len() as f64);
    rows.extend((0..copies as usize).map(|_| rare[rng.gen_range(0..rare.len())]));
    rows
}

fn rose(set: &TrainingSet<'_>, is_categorical: impl Fn(usize) -> bool, rng: &mut impl Rng) -> Result<Rows> {
    let (x, count) = (set.x(), set.labels().len());
    let numeric: Vec<usize> = (0..x.ncols()).filter(|&column| !is_categorical(column)).collect();
    let drawn = Binomial::new(count as u64, 0.5).expect("one half is a probability").sample(rng);
    let positives = (drawn as usize).clamp(1, count - 1);

    let mut synthetic = Array2::zeros(x.raw_dim());
    let labels: Vec<bool> = (0..count).map(|row| row < positives).collect();
    for (label, targets) in [(true, 0..positives), (false, positives..count)] {
        let class: Vec<usize> =
            (0..count).filter(|&row| set.labels()[row] == label && set.weight(row) > 0.0).collect();
        if class.len() < 2 {
            return Err(Error::RoseRows);
        }
        let factor = bandwidth_factor(numeric.len(), class.len());
        let spread = |&column: &usize| {
            factor * deviation(class.iter().map(|&row| (x[[row, column]], set.weight(row))))
        };
        let bandwidths: Vec<f64> = numeric.iter().map(spread).collect();
        let pick =
            WeightedIndex::new(class.iter().map(|&row| set.weight(row))).map_err(|_| Error::RoseRows)?;
        for target in targets {
            let mut row = synthetic.row_mut(target);
            row.assign(&x.row(class[pick.sample(rng)]));
            for (&column, bandwidth) in numeric.iter().zip(&bandwidths) {
                row[column] += bandwidth * rng.sample::<f64, _>(StandardNormal);
            }
        }
    }
    let mean_weight = set.class_weights().iter().sum::<f64>() / count as f64;
    Ok(Rows { x: synthetic, labels, weights: set.weights().map(|_| vec![mean_weight; count]) })
}

/// Silverman's rule for a normal kernel.
fn bandwidth_factor(dimensions: usize, rows: usize) -> f64 {
    let d = dimensions as f64;
    (4.0 / ((d + 2.0) * rows as f64)).powf(1.0 / (d + 4.0))
}

/// The sample standard deviation of the finite values, or 0 with fewer than two.
fn deviation(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let values: Vec<(f64, f64)> = values.filter(|(value, _)| value.is_finite()).collect();
    if values.len() < 2 {
        return 0.0;
    }
    let total: f64 = values.iter().map(|(_, weight)| weight).sum();
    let mean = values.iter().map(|(value, weight)| value * weight).sum::<f64>() / total;
    let variance = values.iter().map(|(value, weight)| weight * (value - mean).powi(2)).sum::<f64>() / total;
    (variance * values.len() as f64 / (values.len() - 1) as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// A number that is 0 or 4, a category code, and a column that is always missing; one row in five is positive.
    fn rows(count: usize) -> Rows {
        let x = Array2::from_shape_fn((count, 3), |(row, column)| {
            [4.0 * (row % 2) as f64, (row % 3) as f64, f64::NAN][column]
        });
        Rows { x, labels: (0..count).map(|row| row % 5 == 0).collect(), weights: None }
    }

    #[test]
    fn bandwidth_matches_the_worked_example() {
        assert_abs_diff_eq!(bandwidth_factor(3, 50), 0.553918, epsilon = 1e-6);
        assert_abs_diff_eq!(deviation([1.0, 3.0, f64::NAN, 5.0].map(|v| (v, 1.0)).into_iter()), 2.0);
    }

    #[test]
    fn rose_smooths_numbers_and_keeps_codes() {
        let drawn = Balance::Rose.apply(rows(20_000), |column| column == 1, 1).unwrap();
        assert_eq!(drawn.labels.len(), 20_000);
        assert_abs_diff_eq!(drawn.log_odds().unwrap(), 0.0, epsilon = 0.05);
        assert!(drawn.x.column(1).iter().all(|code| [0.0, 1.0, 2.0].contains(code)));
        assert!(drawn.x.column(2).iter().all(|value| value.is_nan()));
        // 4,000 positives, 2 numeric columns, deviation 2: h = 2 * (1 / 4000)^(1/6) = 0.502.
        let positives = drawn.x.column(0).into_iter().zip(&drawn.labels).filter(|(_, label)| **label);
        let noise = positives.map(|(&value, _)| (if value > 2.0 { value - 4.0 } else { value }, 1.0));
        assert_abs_diff_eq!(deviation(noise), 0.502, epsilon = 0.015);
    }

    #[test]
    fn rose_needs_two_rows_of_each_class() {
        assert!(matches!(Balance::Rose.apply(rows(5), |_| false, 1), Err(Error::RoseRows)));
    }

    #[test]
    fn class_weights_even_the_classes_and_keep_the_total() {
        let weighted = Balance::ClassWeights.apply(rows(10), |_| false, 1).unwrap();
        assert_eq!(weighted.training_set().unwrap().class_weights(), [5.0, 5.0]);
    }
}
