//! A Gaussian process with a Matérn 5/2 kernel, fitted to warped losses.
//!
//! Its parameters are the log of one length for each feature, then the log of the noise's share of the
//! variance. The mean, the variance and the warp take whichever values are likeliest.

use super::cholesky::{Cholesky, add_scaled, dot};
use super::descent::Descent;

/// Losses after a monotone warp, and the log of how much it stretches them.
pub(super) struct Warped {
    values: Vec<f64>,
    log_stretch: f64,
}

/// The losses as they are, and on log scales that spread out the best ones more and more. A few terrible
/// candidates would otherwise flatten the differences among the good. A failure counts as the worst loss.
pub(super) fn warps(losses: &[f64]) -> Option<Vec<Warped>> {
    // Halved, so that no difference overflows.
    let mut sorted: Vec<f64> = losses.iter().filter(|loss| loss.is_finite()).map(|loss| 0.5 * loss).collect();
    sorted.sort_by(f64::total_cmp);
    let (&lowest, &highest) = (sorted.first()?, sorted.last()?);
    let unit = sorted[sorted.len() / 2..].iter().find(|&&loss| loss > lowest)? - lowest;
    let excess: Vec<f64> =
        losses.iter().map(|loss| (((0.5 * loss).min(highest) - lowest) / unit).min(1e12)).collect();
    let logarithm = |offset: f64| {
        let values: Vec<f64> = excess.iter().map(|excess| (excess + offset).ln()).collect();
        Warped { log_stretch: -values.iter().sum::<f64>(), values }
    };
    let mut warps: Vec<_> = [3.0, 1.0, 0.3, 0.1].into_iter().map(logarithm).collect();
    warps.push(Warped { values: excess, log_stretch: 0.0 });
    Some(warps)
}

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
    mean: f64,
    variance: f64,
    /// The residuals times `L⁻¹`, and times the whole inverse.
    whitened: Vec<f64>,
    weights: Vec<f64>,
    /// The loss to improve on.
    lowest: f64,
}

impl Process {
    /// The parameters to start from, which are the prior's centre.
    pub(super) fn prior(features: usize) -> Vec<f64> {
        let mut parameters = vec![(0.3 * (features as f64).sqrt()).ln(); features];
        parameters.push(-7.0);
        parameters
    }

    /// Moves `parameters` towards their posterior mode.
    pub(super) fn tune(parameters: &mut Vec<f64>, points: &[&[f64]], warps: &[Warped], calls: usize) {
        let mut bounds = vec![(-5.0, 4.0); parameters.len() - 1];
        bounds.push((-20.0, 1.0));
        let descent = Descent { calls, reach: 0.5, tolerance: 0.02 };
        descent.run(parameters, &bounds, &mut |parameters, gradient| {
            Self::surprise(parameters, points, warps, gradient)
        });
    }

    pub(super) fn new(parameters: &[f64], points: &[&[f64]], warps: &[Warped]) -> Self {
        Self::fit(parameters, points, warps).0
    }

    /// The process, its negative log likelihood, and the kernel's slopes between the points.
    fn fit(parameters: &[f64], points: &[&[f64]], warps: &[Warped]) -> (Self, f64, Vec<Vec<f64>>) {
        let features = parameters.len() - 1;
        let mut process = Self {
            columns: vec![Vec::new(); features],
            relevance: parameters[..features].iter().map(|length| (-2.0 * length).exp()).collect(),
            noise: parameters[features].exp(),
            factor: Cholesky::default(),
            mean: 0.0,
            variance: 1.0,
            whitened: vec![0.0; points.len()],
            weights: Vec::new(),
            lowest: 0.0,
        };
        let slopes = points.iter().map(|point| process.push(point)).collect();
        let count = points.len() as f64;
        let mut ones = vec![1.0; points.len()];
        process.factor.forward(&mut ones);
        let mut least = f64::INFINITY;
        for warp in warps {
            let mut whitened = warp.values.clone();
            process.factor.forward(&mut whitened);
            let mean = dot(&ones, &whitened) / dot(&ones, &ones);
            add_scaled(&mut whitened, -mean, &ones);
            let variance = dot(&whitened, &whitened) / count;
            let surprise = 0.5 * count * variance.ln() - warp.log_stretch;
            if surprise < least {
                (least, process.mean, process.variance, process.whitened) =
                    (surprise, mean, variance, whitened);
                process.lowest = warp.values.iter().copied().fold(f64::INFINITY, f64::min);
            }
        }
        process.solve();
        let surprise = least + process.factor.half_log_determinant();
        (process, surprise, slopes)
    }

    /// The negative log posterior of `parameters`, and its gradient.
    fn surprise(parameters: &[f64], points: &[&[f64]], warps: &[Warped], gradient: &mut [f64]) -> f64 {
        let (process, mut surprise, slopes) = Self::fit(parameters, points, warps);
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
        // The lengths share a loose prior, and each is held near their mean until the data say otherwise.
        let prior = Self::prior(features);
        let centre = parameters[..features].iter().sum::<f64>() / features as f64;
        let (shared, own, noise) = (1.0, 0.7, 4.0);
        let mut penalise = |distance: f64, spread: f64| {
            surprise += 0.5 * (distance / spread).powi(2);
            distance / (spread * spread)
        };
        let shared = penalise(centre - prior[0], shared) / features as f64;
        (0..features)
            .for_each(|feature| gradient[feature] += shared + penalise(parameters[feature] - centre, own));
        gradient[features] += penalise(parameters[features] - prior[features], noise);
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
        self.lowest = self.lowest.min(self.mean + dot(&self.kernel(point).0, &self.weights));
        self.push(point);
        self.whitened.push(0.0);
        self.solve();
    }

    /// The log of the expected improvement at `point`. If given `gradient`, it writes that too.
    pub(super) fn promise(&self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let (mut row, slopes) = self.kernel(point);
        let mean = self.mean + dot(&row, &self.weights);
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
        let warps =
            warps(&points.iter().map(|p| (4.0 * p[0]).sin() + p[1] * p[2]).collect::<Vec<_>>()).unwrap();
        let points: Vec<&[f64]> = points.iter().map(|point| &point[..]).collect();
        let parameters = [-0.5, 0.1, -1.0, -4.0];
        assert_gradient(&parameters, |x, gradient| Process::surprise(x, &points, &warps, gradient));
        let process = Process::new(&parameters, &points, &warps);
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
