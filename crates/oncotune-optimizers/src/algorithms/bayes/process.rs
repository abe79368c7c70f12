//! A Gaussian process with a Matérn 5/2 kernel and a mean of 0.
//!
//! Its parameters are the log of one length for each feature, then the log of the noise's share of the
//! variance. The variance takes whichever value is likeliest.

use fearless_simd::{dispatch, f64x8, prelude::*};
use oncotune_simd::level;

use super::cholesky::Whitener;
use super::descent::Descent;
use super::kernel::{Kernel, squared_gaps};
use crate::panels::{GROUP, LANES, Panels, combine, dot};

/// The prior on the parameters is normal. The lengths share a loose one, and each is held nearer to their mean.
const SHARED_SPREAD: f64 = 1.0;
const OWN_SPREAD: f64 = 1.0;
const NOISE_SPREAD: f64 = 4.0;

pub(super) struct Process {
    /// The observed points, as columns, and how many there are.
    points: Panels,
    count: usize,
    kernel: Kernel,
    noise: f64,
    whitener: Whitener,
    variance: f64,
    /// The targets times the inverse of the kernel matrix, then zeros.
    weights: Vec<f64>,
    /// The loss to improve on.
    lowest: f64,
    /// About the point last looked at: its kernel's slopes, its kernel times `L⁻¹`, and times the whole inverse.
    slopes: Vec<f64>,
    whitened: Vec<f64>,
    solved: Vec<f64>,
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

    /// A process that can [believe](Self::believe) `spare` more points.
    pub(super) fn new(parameters: &[f64], points: &[&[f64]], targets: &[f64], spare: usize) -> Self {
        dispatch!(level(), simd => Self::fit(simd, parameters, points, targets, spare, None))
    }

    /// If given `slopes`, it writes the kernel's slopes between the points into their upper triangle.
    #[inline(always)]
    fn fit<S: Simd>(
        simd: S,
        parameters: &[f64],
        points: &[&[f64]],
        targets: &[f64],
        spare: usize,
        mut slopes: Option<&mut Panels>,
    ) -> Self {
        let (features, count) = (parameters.len() - 1, points.len());
        let room = (count + spare).next_multiple_of(LANES);
        let points = Panels::of_points(points.iter().copied(), features, room);
        let kernel = Kernel(parameters[..features].iter().map(|length| (-2.0 * length).exp()).collect());
        let (noise, mut matrix) = (parameters[features].exp(), Panels::zeros(room, room));
        for panel in 0..count.div_ceil(LANES) {
            for top in groups_to_diagonal(panel, count) {
                let found = kernel.group(simd, points.panel(panel), &points, top);
                for (out, lines) in [Some(&mut matrix), slopes.as_deref_mut()].into_iter().zip(found) {
                    if let Some(out) = out {
                        store(lines, &mut out.panel_mut(panel)[top..]);
                    }
                }
            }
        }
        (0..count).for_each(|at| matrix[[at, at]] += noise);
        let whitener = Whitener::new(simd, matrix, count, room, noise);
        let [mut weights, mut whitened, slopes, solved] = [(); 4].map(|()| vec![0.0; room]);
        weights[..count].copy_from_slice(targets);
        whitener.forward(simd, &weights, &mut whitened);
        whitener.backward(simd, &whitened, &mut weights);
        let variance = dot(&whitened, &whitened) / count as f64;
        let lowest = targets.iter().copied().fold(f64::INFINITY, f64::min);
        Self { points, count, kernel, noise, whitener, variance, weights, lowest, slopes, whitened, solved }
    }

    /// The negative log likelihood of `parameters`. Its gradient is added to `gradient`.
    #[inline(always)]
    fn misfit<S: Simd>(
        simd: S,
        parameters: &[f64],
        points: &[&[f64]],
        targets: &[f64],
        gradient: &mut [f64],
    ) -> f64 {
        let mut pulls = Panels::zeros(points.len(), points.len());
        let Self { points, count, kernel, noise, whitener, variance, weights, .. } =
            Self::fit(simd, parameters, points, targets, 0, Some(&mut pulls));
        for (panel, own_weights) in weights.chunks_exact(LANES).enumerate() {
            let (own_weights, pulls) =
                (f64x8::from_slice(simd, own_weights) / variance, pulls.panel_mut(panel));
            for top in groups_to_diagonal(panel, count) {
                for (row, inverse) in (top..).zip(whitener.inverse(simd, top, panel)) {
                    let mut excess = inverse - own_weights * weights[row];
                    // Around the diagonal, each pair comes twice.
                    if row / LANES == panel {
                        excess *= 0.5;
                        gradient[kernel.0.len()] += noise * excess[row % LANES];
                    }
                    pulls[row] = (excess * f64x8::from_slice(simd, &pulls[row])).to_array();
                }
            }
            for (feature, (line, relevance)) in points.panel(panel).iter().zip(&kernel.0).enumerate() {
                let mut sums = [f64x8::splat(simd, 0.0); 2];
                for (other, pulls) in pulls.chunks(LANES).take(panel + 1).enumerate() {
                    for (pulls, pair) in
                        pulls.as_chunks::<2>().0.iter().zip(points.panel(other)[feature].as_chunks::<2>().0)
                    {
                        for at in 0..2 {
                            let pull = f64x8::from_slice(simd, &pulls[at]);
                            sums[at] = squared_gaps(simd, line, pair[at]).mul_add_precise(pull, sums[at]);
                        }
                    }
                }
                gradient[feature] -= 2.0 * relevance * (sums[0] + sums[1]).reduce_sum();
            }
        }
        0.5 * count as f64 * variance.ln() + whitener.half_log_determinant()
    }

    /// The negative log posterior of `parameters`, and its gradient.
    fn surprise(parameters: &[f64], points: &[&[f64]], targets: &[f64], gradient: &mut [f64]) -> f64 {
        let features = parameters.len() - 1;
        let mut surprise =
            dispatch!(level(), simd => Self::misfit(simd, parameters, points, targets, gradient));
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

    /// The mean at `point`, and the share of the variance that the observed points explain there.
    #[inline(always)]
    fn look_at<S: Simd>(&mut self, simd: S, point: &[f64]) -> (f64, f64) {
        self.kernel.row(simd, point, &self.points, [&mut self.solved, &mut self.slopes]);
        let mean = dot(&self.solved, &self.weights);
        self.whitener.forward(simd, &self.solved, &mut self.whitened);
        self.whitener.backward(simd, &self.whitened, &mut self.solved);
        (mean, dot(&self.whitened, &self.whitened))
    }

    /// Pretends that `point` scored as predicted, which sends the next point of a batch elsewhere.
    pub(super) fn believe(&mut self, point: &[f64]) {
        let (mean, explained) = dispatch!(level(), simd => self.look_at(simd, point));
        self.lowest = self.lowest.min(mean);
        self.whitener.push(&self.solved, 1.0 + self.noise - explained);
        self.points.set_column(self.count, point);
        self.count += 1;
    }

    /// The outlook at each of the points, which lie end to end.
    pub(super) fn outlooks(&self, points: &[f64]) -> Vec<Outlook> {
        let (features, mut outlooks) = (self.kernel.0.len(), Vec::new());
        let count = points.len() / features;
        let points = Panels::of_points(points.chunks_exact(features), features, count);
        let mut kernels = Panels::zeros(self.count, LANES);
        let kernels = kernels.panel_mut(0);
        outlooks.reserve(count + LANES);
        dispatch!(level(), simd => for panel in 0..count.div_ceil(LANES) {
            for top in (0..self.count).step_by(GROUP) {
                store(self.kernel.group(simd, points.panel(panel), &self.points, top)[0], &mut kernels[top..]);
            }
            let means = combine(simd, kernels, &self.weights).to_array();
            let explained = self.whitener.squared_lengths(simd, kernels).to_array();
            outlooks.extend((0..LANES).map(|lane| self.outlook(means[lane], explained[lane])));
        });
        outlooks.truncate(count);
        outlooks
    }

    #[inline(always)]
    fn outlook(&self, mean: f64, explained: f64) -> Outlook {
        let deviation = (self.variance * (1.0 - explained).max(1e-14)).sqrt();
        Outlook { deviation, z: (self.lowest - mean) / deviation }
    }

    /// The [promise](Outlook::promise) of `point`, and its gradient.
    pub(super) fn promise(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        dispatch!(level(), simd => {
            let (mean, explained) = self.look_at(simd, point);
            let Outlook { deviation, z } = self.outlook(mean, explained);
            let (log_gain, slope) = log_gain(z);
            let (by_mean, by_variance) = (-slope / deviation, (slope * z - 1.0) * self.variance / deviation.powi(2));
            for ((pull, slope), weight) in self.solved.iter_mut().zip(&self.slopes).zip(&self.weights) {
                *pull = slope * (by_mean * weight + by_variance * *pull);
            }
            for (feature, (&own, relevance)) in point.iter().zip(&self.kernel.0).enumerate() {
                let mut sum = f64x8::splat(simd, 0.0);
                for (pulls, panel) in self.solved.chunks_exact(LANES).zip(self.points.panels()) {
                    let gaps = f64x8::from_slice(simd, &panel[feature]) - own;
                    sum = gaps.mul_add_precise(f64x8::from_slice(simd, pulls), sum);
                }
                gradient[feature] = -2.0 * relevance * sum.reduce_sum();
            }
            deviation.ln() + log_gain
        })
    }
}

/// The first rows of the groups that a panel of a square matrix has on or above the diagonal.
#[inline(always)]
fn groups_to_diagonal(panel: usize, size: usize) -> impl Iterator<Item = usize> {
    (0..size.min((panel + 1) * LANES)).step_by(GROUP)
}

#[inline(always)]
fn store<S: Simd>(lines: [f64x8<S>; GROUP], out: &mut [[f64; LANES]]) {
    for (line, out) in lines.into_iter().zip(&mut out[..GROUP]) {
        *out = line.to_array();
    }
}

/// What the process expects of a point.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    deviation: f64,
    /// By how many deviations its mean beats the lowest loss.
    z: f64,
}

impl Outlook {
    /// The log of the expected improvement.
    pub(super) fn promise(self) -> f64 {
        self.deviation.ln() + log_gain(self.z).0
    }

    /// Whether it cannot promise more than `other`, which is quicker to tell than by how much.
    pub(super) fn is_outdone_by(self, other: Self) -> bool {
        self.deviation <= other.deviation && self.z <= other.z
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

    fn assert_gradient(x: &[f64], mut f: impl FnMut(&[f64], &mut [f64]) -> f64) {
        let mut gradient = vec![0.0; x.len()];
        f(x, &mut gradient);
        for at in 0..x.len() {
            let mut nudged = |by: f64| {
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
        let mut process = Process::new(&parameters, &points, &targets, 2);
        [[0.1, 0.9, 0.5], [0.7, 0.2, 0.2]].iter().for_each(|point| process.believe(point));
        let point = [0.8, 0.3, 0.6];
        assert_gradient(&point, |x, gradient| process.promise(x, gradient));
        let alone = process.promise(&point, &mut [0.0; 3]);
        assert_abs_diff_eq!(process.outlooks(&point)[0].promise(), alone, epsilon = 1e-9);
    }

    #[test]
    fn expected_improvement_matches_the_normal_loss_table() {
        for (z, gain) in [(0.0, 0.3989), (-1.0, 0.0833), (-2.0, 0.0085), (1.0, 1.0833)] {
            assert_abs_diff_eq!(log_gain(z).0.exp(), gain, epsilon = 1e-4);
        }
        assert_abs_diff_eq!(log_gain(-30.0).0, log_gain(-30.0 - 1e-9).0, epsilon = 1e-4);
    }
}
