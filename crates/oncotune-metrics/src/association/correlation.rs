use rayon::prelude::*;

use super::check_column;
use crate::error::{Result, check_weights};
use crate::{Predictions, ratio};

/// The phi coefficient: the correlation of two yes-or-no columns. `None` if either is constant.
///
/// # Errors
/// No rows, unequal lengths, or a weight that is negative or not finite.
pub fn phi(first: &[bool], second: &[bool], weights: Option<&[f64]>) -> Result<Option<f64>> {
    let unused_scores = vec![0.0; first.len()];
    let table = Predictions::from_scores(first, &unused_scores)?.with_classes(second)?.weighted(weights)?;
    Ok(table.confusion().phi())
}

/// Pearson's correlation of each pair of columns, over the rows where both are present.
///
/// On columns of 0 and 1 it is [`phi`]. An entry is `None` where either column is constant on those rows.
/// Costs a pass over the rows for each pair, on rayon's current pool.
///
/// # Errors
/// Unequal lengths, an infinite value, or a weight that is negative or not finite.
pub fn correlation_matrix(columns: &[&[f64]], weights: Option<&[f64]>) -> Result<Vec<Vec<Option<f64>>>> {
    let rows = columns.first().map_or(0, |column| column.len());
    columns.iter().try_for_each(|column| check_column(column, rows))?;
    weights.map_or(Ok(()), |weights| check_weights(weights, rows))?;
    let centred: Vec<Centred> = columns.par_iter().map(|column| Centred::new(column, weights)).collect();
    let with_earlier = |(index, column): (usize, &Centred)| -> Vec<Option<f64>> {
        centred[..=index].iter().map(|other| column.correlation(other)).collect()
    };
    let lower: Vec<_> = centred.par_iter().enumerate().with_max_len(1).map(with_earlier).collect();
    Ok((0..columns.len()).map(|a| (0..columns.len()).map(|b| lower[a.max(b)][a.min(b)]).collect()).collect())
}

/// A column less its mean, times the root of each row's weight, with 0 where it is missing.
struct Centred {
    values: Vec<f64>,
    /// The rows where it is missing.
    gaps: Vec<usize>,
    /// The root of each row's weight, with 0 where it is missing.
    roots: Vec<f64>,
    moments: Moments,
}

/// The weight, weighted sum and weighted sum of squares of a centred column's rows.
type Moments = [f64; 3];

impl Centred {
    fn new(column: &[f64], weights: Option<&[f64]>) -> Self {
        let gaps: Vec<usize> = (0..column.len()).filter(|&row| column[row].is_nan()).collect();
        let mut roots: Vec<f64> = match weights {
            Some(weights) => weights.iter().map(|weight| weight.sqrt()).collect(),
            None => vec![1.0; column.len()],
        };
        gaps.iter().for_each(|&row| roots[row] = 0.0);
        // Measured from one of its own values, a constant column is exactly zero.
        let origin = roots.iter().position(|&root| root > 0.0).map_or(0.0, |row| column[row]);
        let mut values: Vec<f64> =
            column.iter().zip(&roots).map(|(value, root)| (value - origin) * root).collect();
        gaps.iter().for_each(|&row| values[row] = 0.0);
        let weight = dot(&roots, &roots);
        let mean = ratio(dot(&values, &roots), weight).unwrap_or(0.0);
        values.iter_mut().zip(&roots).for_each(|(value, root)| *value -= mean * root);
        let moments = [weight, dot(&values, &roots), dot(&values, &values)];
        Self { values, gaps, roots, moments }
    }

    /// Its moments over the rows that `other` has too.
    fn moments_beside(&self, other: &Self) -> Moments {
        other.gaps.iter().fold(self.moments, |[weight, sum, squares], &row| {
            let (value, root) = (self.values[row], self.roots[row]);
            [weight - root * root, sum - value * root, squares - value * value]
        })
    }

    fn correlation(&self, other: &Self) -> Option<f64> {
        let spread = |column: &Self, [weight, sum, squares]: Moments| {
            let variation = squares - ratio(sum * sum, weight)?;
            // What is left of a constant column, after the subtractions, is rounding error.
            (variation > 1e-12 * column.moments[2]).then(|| variation.sqrt())
        };
        let (own, others) = (self.moments_beside(other), other.moments_beside(self));
        let spreads = spread(self, own)? * spread(other, others)?;
        let covariation = dot(&self.values, &other.values) - own[1] * others[1] / own[0];
        Some((covariation / spreads).clamp(-1.0, 1.0))
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        sums = std::array::from_fn(|lane| sums[lane] + first[lane] * second[lane]);
    }
    sums.iter().sum::<f64>() + first_rest.iter().zip(second_rest).map(|(a, b)| a * b).sum::<f64>()
}
