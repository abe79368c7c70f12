//! A Gaussian process with a Matérn 5/2 kernel and a mean of 0.
//!
//! Its parameters are the log of one length for each feature, then the log of the noise's share of the
//! variance. The variance takes whichever value is likeliest.

use super::cholesky::{Cholesky, add_scaled, dot};
use super::descent::Descent;

/// The prior on the parameters is normal. The lengths share a loose one, and each is held nearer to their mean.
const SHARED_SPREAD: f64 = 1.0;
const OWN_SPREAD: f64 = 1.0;
const NOISE_SPREAD: f64 = 4.0;

/// Numeric features lie in the unit interval and choices are whole numbers, so any two choices are 1 apart.
#[inline]
fn squared_gap(a: f64, b: f64) -> f64 {
    let squared = (a - b) * (a - b);
    if squared < 1.0 { squared } else { 1.0 }
}

pub(super) struct Process {
    /// The observed points, feature by feature.
    columns: Vec<Vec<f64>>,
    /// One over each squared length.
    relevance: Vec<f64>,
    noise: f64,
    factor: Cholesky,
    variance: f64,
    /// The targets times `L⁻¹`, and times the whole inverse.
    whitened: Vec<f64>,
    weights: Vec<f64>,
    /// The loss to improve on.
    lowest: f64,
}

impl Process {
    /// The parameters to start from, which are the prior's centre.
    pub(super) fn prior(features: usize) -> Vec<f64> {
        let mut parameters = vec![(0.3 * (features as f64).sqrt()).ln(); features];
        parameters.push(-8.0);
        parameters
    }

    /// Moves `parameters` towards their posterior mode.
    pub(super) fn tune(parameters: &mut Vec<f64>, points: &[&[f64]], targets: &[f64]) {
        let mut bounds = vec![(-5.0, 4.0); parameters.len() - 1];
        bounds.push((-20.0, 1.0));
        let descent = Descent { calls: 12, reach: 0.5, tolerance: 0.02 };
        descent.run(parameters, &bounds, &mut |parameters, gradient| {
            Self::surprise(parameters, points, targets, gradient)
        });
    }

    pub(super) fn new(parameters: &[f64], points: &[&[f64]], targets: &[f64]) -> Self {
        Self::fit(parameters, points, targets).0
    }

    /// The process, its negative log likelihood, and the kernel's slopes between the points.
    fn fit(parameters: &[f64], points: &[&[f64]], targets: &[f64]) -> (Self, f64, Vec<Vec<f64>>) {
        let features = parameters.len() - 1;
        let mut process = Self {
            columns: vec![Vec::new(); features],
            relevance: parameters[..features].iter().map(|length| (-2.0 * length).exp()).collect(),
            noise: parameters[features].exp(),
            factor: Cholesky::default(),
            variance: 1.0,
            whitened: targets.to_vec(),
            weights: Vec::new(),
            lowest: targets.iter().copied().fold(f64::INFINITY, f64::min),
        };
        let slopes = points.iter().map(|point| process.push(point)).collect();
        let count = points.len() as f64;
        process.factor.forward(&mut process.whitened);
        process.variance = dot(&process.whitened, &process.whitened) / count;
        process.solve();
        let surprise = 0.5 * count * process.variance.ln() + process.factor.half_log_determinant();
        (process, surprise, slopes)
    }

    /// The negative log posterior of `parameters`, and its gradient.
    fn surprise(parameters: &[f64], points: &[&[f64]], targets: &[f64], gradient: &mut [f64]) -> f64 {
        let (process, mut surprise, slopes) = Self::fit(parameters, points, targets);
        let features = process.columns.len();
        for (at, mut row) in process.factor.inverse().into_iter().enumerate() {
            add_scaled(&mut row, -process.weights[at] / process.variance, &process.weights);
            gradient[features] += 0.5 * process.noise * row[at];
            let pulls: Vec<f64> = row.iter().zip(&slopes[at]).map(|(entry, slope)| entry * slope).collect();
            for (feature, column) in process.columns.iter().enumerate() {
                row.iter_mut().zip(column).for_each(|(gap, &other)| *gap = squared_gap(column[at], other));
                gradient[feature] -= 2.0 * process.relevance[feature] * dot(&pulls, &row);
            }
        }
        let prior = Self::prior(features);
        let centre = parameters[..features].iter().sum::<f64>() / features as f64;
        let mut penalise = |distance: f64, spread: f64| {
            surprise += 0.5 * (distance / spread).powi(2);
            distance / (spread * spread)
        };
        let shared = penalise(centre - prior[0], SHARED_SPREAD) / features as f64;
        (0..features).for_each(|feature| {
            gradient[feature] += shared + penalise(parameters[feature] - centre, OWN_SPREAD)
        });
        gradient[features] += penalise(parameters[features] - prior[features], NOISE_SPREAD);
        surprise
    }

    /// The kernel between `point` and each observed point, and its slope in the squared distance.
    fn kernel(&self, point: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut values = vec![0.0; self.columns[0].len()];
        for ((column, &own), &relevance) in self.columns.iter().zip(point).zip(&self.relevance) {
            values
                .iter_mut()
                .zip(column)
                .for_each(|(sum, &other)| *sum += relevance * squared_gap(own, other));
        }
        values.iter_mut().for_each(|value| *value = (5.0 * *value).sqrt());
        let matern = |value: &mut f64| {
            let (distance, decay) = (*value, (-*value).exp());
            *value = (1.0 + distance + distance * distance * (1.0 / 3.0)) * decay;
            -5.0 / 6.0 * (1.0 + distance) * decay
        };
        let slopes = values.iter_mut().map(matern).collect();
        (values, slopes)
    }

    fn push(&mut self, point: &[f64]) -> Vec<f64> {
        let (row, slopes) = self.kernel(point);
        self.factor.push(row, 1.0 + self.noise, self.noise);
        self.columns.iter_mut().zip(point).for_each(|(column, &feature)| column.push(feature));
        slopes
    }

    fn solve(&mut self) {
        self.weights.clone_from(&self.whitened);
        self.factor.backward(&mut self.weights);
    }

    /// Pretends that `point` scored as predicted, which sends the next point of a batch elsewhere.
    pub(super) fn believe(&mut self, point: &[f64]) {
        self.lowest = self.lowest.min(dot(&self.kernel(point).0, &self.weights));
        self.push(point);
        self.whitened.push(0.0);
        self.solve();
    }

    /// The log of the expected improvement at `point`. If given `gradient`, it writes that too.
    pub(super) fn promise(&self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let (mut row, slopes) = self.kernel(point);
        let mean = dot(&row, &self.weights);
        self.factor.forward(&mut row);
        let unexplained = (1.0 - dot(&row, &row)).max(1e-14);
        let deviation = (self.variance * unexplained).sqrt();
        let z = (self.lowest - mean) / deviation;
        let (log_gain, slope) = log_gain(z);
        if let Some(gradient) = gradient {
            self.factor.backward(&mut row);
            let (by_mean, by_variance) = (-slope / deviation, -(1.0 - slope * z) / unexplained);
            for (at, pull) in row.iter_mut().enumerate() {
                *pull = slopes[at] * (by_mean * self.weights[at] + by_variance * *pull);
            }
            let total: f64 = row.iter().sum();
            for (feature, column) in self.columns.iter().enumerate() {
                gradient[feature] =
                    2.0 * self.relevance[feature] * (point[feature] * total - dot(&row, column));
            }
        }
        deviation.ln() + log_gain
    }
}

/// `ln(φ(z) + z Φ(z))` and its slope. Far below zero, where that underflows, the asymptotic series takes over.
fn log_gain(z: f64) -> (f64, f64) {
    let log_density = -0.5 * (z * z + std::f64::consts::TAU.ln());
    if z < -30.0 {
        return (log_density - (z * z + 3.0).ln(), -z - 2.0 * z / (z * z + 3.0));
    }
    let below = 0.5 * libm::erfc(-z * std::f64::consts::FRAC_1_SQRT_2);
    let gain = log_density.exp() + z * below;
    (gain.ln(), below / gain)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::Rng;

    fn assert_gradient(x: &[f64], f: impl Fn(&[f64], &mut [f64]) -> f64) {
        let mut gradient = vec![0.0; x.len()];
        f(x, &mut gradient);
        for at in 0..x.len() {
            let nudged = |by: f64| {
                let mut x = x.to_vec();
                x[at] += by;
                f(&x, &mut vec![0.0; x.len()])
            };
            let expected = (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
            approx::assert_relative_eq!(gradient[at], expected, epsilon = 1e-5, max_relative = 1e-5);
        }
    }

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = Rng::new(1);
        let points: Vec<[f64; 3]> = (0..15).map(|_| [(); 3].map(|()| rng.uniform())).collect();
        let targets: Vec<f64> = points.iter().map(|p| (4.0 * p[0]).sin() + p[1] * p[2]).collect();
        let points: Vec<&[f64]> = points.iter().map(|point| &point[..]).collect();
        let parameters = [-0.5, 0.1, -1.0, -4.0];
        assert_gradient(&parameters, |x, gradient| Process::surprise(x, &points, &targets, gradient));
        let process = Process::new(&parameters, &points, &targets);
        assert_gradient(&[0.8, 0.3, 0.6], |x, gradient| process.promise(x, Some(gradient)));
    }

    #[test]
    fn expected_improvement_matches_the_normal_loss_table() {
        for (z, gain) in [(0.0, 0.3989), (-1.0, 0.0833), (-2.0, 0.0085), (1.0, 1.0833)] {
            assert_abs_diff_eq!(log_gain(z).0.exp(), gain, epsilon = 1e-4);
        }
        assert_abs_diff_eq!(log_gain(-30.0).0, log_gain(-30.0 - 1e-9).0, epsilon = 1e-4);
    }
}
