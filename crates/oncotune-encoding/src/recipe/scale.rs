use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// How features are brought to one scale. Missing values are ignored, and stay missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Mean 0 and standard deviation 1 (divisor n) in training.
    Standard,
    /// From 0 to 1 in training. Later values are not clipped.
    MinMax,
}

/// What scaling learned for one feature: a value becomes `(value - offset) / divisor`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    /// The training mean, or minimum.
    pub offset: f64,
    /// The training standard deviation, or range; 1 for a constant feature.
    pub divisor: f64,
}

impl Scale {
    pub(super) fn learn(self, x: &Array2<f64>, weights: Option<&[f64]>) -> Vec<Scaling> {
        let rows = || {
            let rows = x.rows().into_iter().filter_map(|row| row.to_slice()).enumerate();
            rows.map(|(at, row)| (row, weights.map_or(1.0, |w| w[at]))).filter(|&(_, weight)| weight > 0.0)
        };
        let filled = |value| vec![value; x.ncols()];
        let (mut low, mut high, mut sum, mut total) =
            (filled(f64::MAX), filled(f64::MIN), filled(0.0), filled(0.0));
        for (row, weight) in rows() {
            for ((low, high), &value) in low.iter_mut().zip(&mut high).zip(row) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
            }
            for ((sum, total), &value) in sum.iter_mut().zip(&mut total).zip(row) {
                *sum += if value.is_nan() { 0.0 } else { weight * value };
                *total += if value.is_nan() { 0.0 } else { weight };
            }
        }
        let means: Vec<f64> = sum.iter().zip(&total).map(|(sum, total)| sum / total).collect();
        let mut squares = filled(0.0);
        if self == Self::Standard {
            for (row, weight) in rows() {
                for ((square, mean), &value) in squares.iter_mut().zip(&means).zip(row) {
                    *square += if value.is_nan() { 0.0 } else { weight * (value - mean) * (value - mean) };
                }
            }
        }
        let scaling = |at: usize| {
            let (range, deviation) = (high[at] - low[at], (squares[at] / total[at]).sqrt());
            // A spread of a few last digits is rounding, which scaling would blow up to look like signal.
            let constant = range <= 4.0 * f64::EPSILON * high[at].abs();
            match self {
                _ if total[at] == 0.0 => Scaling { offset: 0.0, divisor: 1.0 },
                Self::MinMax if !constant => Scaling { offset: low[at], divisor: range },
                Self::Standard if !constant && deviation != 0.0 => {
                    Scaling { offset: means[at], divisor: deviation }
                }
                _ => Scaling { offset: low[at], divisor: 1.0 },
            }
        };
        (0..x.ncols()).map(scaling).collect()
    }
}

impl Scaling {
    pub(super) fn is_valid(&self) -> bool {
        self.offset.is_finite() && self.divisor.is_finite() && self.divisor > 0.0
    }

    /// Scales whole rows, laid end to end.
    pub(super) fn apply(scalings: &[Self], rows: &mut [f64]) {
        for row in rows.chunks_exact_mut(scalings.len()) {
            row.iter_mut().zip(scalings).for_each(|(value, by)| *value = (*value - by.offset) / by.divisor);
        }
    }
}
