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
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let means: Vec<f64> = columns.par_iter().map(|column| mean(column, weight)).collect();
    let mut lower = Vec::from_iter((1..=columns.len()).map(|count| vec![Pair::default(); count]));
    for first in (0..rows).step_by(BLOCK) {
        let block = first..rows.min(first + BLOCK);
        let roots = Vec::from_iter(block.clone().map(|row| weight(row).sqrt()));
        let centred = columns.par_iter().zip(&means);
        let centred: Vec<_> =
            centred.map(|(column, &mean)| Centred::new(&column[block.clone()], mean, &roots)).collect();
        lower.par_iter_mut().zip(&centred).with_max_len(1).for_each(|(pairs, column)| {
            pairs.iter_mut().zip(&centred).for_each(|(pair, other)| pair.add([column, other]));
        });
    }
    let correlation = |a: usize, b: usize| lower[a][b].correlation([a, b].map(|at| lower[at][at].product));
    Ok((0..columns.len())
        .map(|a| (0..columns.len()).map(|b| correlation(a.max(b), a.min(b))).collect())
        .collect())
}

/// Rows that stay in cache while every pair of columns meets.
const BLOCK: usize = 2048;

/// Of the values that are present. That of a constant column is exact.
fn mean(column: &[f64], weight: impl Fn(usize) -> f64) -> f64 {
    let present = || (0..column.len()).filter(|&row| !column[row].is_nan() && weight(row) > 0.0);
    let origin = present().next().map_or(0.0, |row| column[row]);
    let add = |(sum, total), row| (sum + weight(row) * (column[row] - origin), total + weight(row));
    let (sum, total) = present().fold((0.0, 0.0), add);
    origin + ratio(sum, total).unwrap_or(0.0)
}

/// Some rows of a column less its mean, times the root of each row's weight, with 0 where it is missing.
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
    fn new(column: &[f64], mean: f64, roots: &[f64]) -> Self {
        let gaps: Vec<usize> = (0..column.len()).filter(|&row| column[row].is_nan()).collect();
        let mut values: Vec<f64> =
            column.iter().zip(roots).map(|(value, root)| (value - mean) * root).collect();
        let mut roots = roots.to_vec();
        gaps.iter().for_each(|&row| (values[row], roots[row]) = (0.0, 0.0));
        let moments = [dot(&roots, &roots), dot(&values, &roots), dot(&values, &values)];
        Self { values, gaps, roots, moments }
    }

    /// Its moments over the rows that `other` has too.
    fn moments_beside(&self, other: &Self) -> Moments {
        other.gaps.iter().fold(self.moments, |[weight, sum, squares], &row| {
            let (value, root) = (self.values[row], self.roots[row]);
            [weight - root * root, sum - value * root, squares - value * value]
        })
    }
}

/// Sums over the rows where two columns are both present.
#[derive(Clone, Copy, Default)]
struct Pair {
    moments: [Moments; 2],
    product: f64,
}

impl Pair {
    fn add(&mut self, [a, b]: [&Centred; 2]) {
        self.product += dot(&a.values, &b.values);
        let more = [a.moments_beside(b), b.moments_beside(a)];
        self.moments
            .as_flattened_mut()
            .iter_mut()
            .zip(more.as_flattened())
            .for_each(|(sum, more)| *sum += more);
    }

    /// `all_squares` are each column's, over all its rows.
    fn correlation(&self, all_squares: [f64; 2]) -> Option<f64> {
        let spread = |side: usize| {
            let [weight, sum, squares] = self.moments[side];
            let variation = squares - ratio(sum * sum, weight)?;
            // What is left of a constant column, after the subtractions, is rounding error.
            (variation > 1e-12 * all_squares[side]).then(|| variation.sqrt())
        };
        let [[weight, own, _], [_, others, _]] = self.moments;
        Some(((self.product - own * others / weight) / (spread(0)? * spread(1)?)).clamp(-1.0, 1.0))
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
