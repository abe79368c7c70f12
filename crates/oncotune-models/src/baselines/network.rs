//! The arithmetic of a perceptron with one hidden layer.
//!
//! Loops run across hidden units, one lane each, so they vectorise without reordering any sum.

use fearless_simd::{f64x8, prelude::*};
use rand::Rng;

use crate::sigmoid;

/// Hidden units to a block.
pub(super) const LANES: usize = 16;

type Lanes = [f64; LANES];

/// Weights, or anything of their shape, such as a gradient.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Network {
    width: usize,
    /// Per block of units: a weight for each column, the bias, then the output weight.
    /// Spare lanes are 0 and stay 0. A last entry holds the output's bias in its first lane.
    values: Vec<Lanes>,
}

impl Network {
    /// `units` holds, for each hidden unit, a weight per column, its bias and its output weight.
    pub(super) fn new(width: usize, units: &[Vec<f64>], intercept: f64) -> Self {
        let mut values = Vec::new();
        for block in units.chunks(LANES) {
            values.extend(
                (0..width + 2)
                    .map(|i| std::array::from_fn(|lane| block.get(lane).map_or(0.0, |unit| unit[i]))),
            );
        }
        values.push(std::array::from_fn(|lane| if lane == 0 { intercept } else { 0.0 }));
        Self { width, values }
    }

    /// Glorot and Bengio's uniform start.
    pub(super) fn random(width: usize, units: usize, rng: &mut impl Rng) -> Self {
        let bounds = [width + units, units + 1].map(|fan| (6.0 / fan as f64).sqrt());
        let mut draw = |layer: usize| rng.gen_range(-bounds[layer]..bounds[layer]);
        let units: Vec<Vec<f64>> =
            (0..units).map(|_| (0..width + 2).map(|i| draw(usize::from(i > width))).collect()).collect();
        Self::new(width, &units, draw(1))
    }

    pub(super) fn zeroed(&self) -> Self {
        Self { width: self.width, values: vec![[0.0; LANES]; self.values.len()] }
    }

    /// One unit, in the form that [`Self::new`] takes.
    pub(super) fn unit(&self, unit: usize) -> Vec<f64> {
        let block = &self.values[unit / LANES * (self.width + 2)..][..self.width + 2];
        block.iter().map(|lanes| lanes[unit % LANES]).collect()
    }

    pub(super) fn intercept(&self) -> f64 {
        self.values[self.values.len() - 1][0]
    }

    pub(super) fn flat(&mut self) -> &mut [f64] {
        self.values.as_flattened_mut()
    }

    /// The log-odds of a row. Leaves the units' outputs in `hidden`.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, row: &[f64], hidden: &mut Vec<Lanes>) -> f64 {
        hidden.clear();
        let mut output = [0.0; LANES];
        for block in self.values.chunks_exact(self.width + 2) {
            let mut sums = block[self.width];
            for (weights, &value) in block.iter().zip(row) {
                add_scaled(simd, &mut sums, weights, value);
            }
            for lane in 0..LANES {
                sums[lane] = if sums[lane] < 0.0 { 0.0 } else { sums[lane] };
                output[lane] += sums[lane] * block[self.width + 1][lane];
            }
            hidden.push(sums);
        }
        self.intercept() + output.iter().sum::<f64>()
    }

    /// Adds the gradient of a row's weighted log loss to `gradient`, and returns that loss.
    #[inline(always)]
    pub(super) fn backward<S: Simd>(
        &self,
        simd: S,
        (row, label, weight): (&[f64], bool, f64),
        hidden: &mut Vec<Lanes>,
        gradient: &mut Self,
    ) -> f64 {
        let probability = sigmoid(self.forward(simd, row, hidden));
        let error = weight * (probability - f64::from(label));
        let blocks =
            self.values.chunks_exact(self.width + 2).zip(gradient.values.chunks_exact_mut(self.width + 2));
        for ((block, slopes), outputs) in blocks.zip(&*hidden) {
            let mut errors = [0.0; LANES];
            for lane in 0..LANES {
                let through = error * block[self.width + 1][lane];
                errors[lane] = if outputs[lane] > 0.0 { through } else { 0.0 };
            }
            for (slope, &value) in slopes.iter_mut().zip(row) {
                add_scaled(simd, slope, &errors, value);
            }
            add_scaled(simd, &mut slopes[self.width], &errors, 1.0);
            add_scaled(simd, &mut slopes[self.width + 1], outputs, error);
        }
        gradient.values[self.values.len() - 1][0] += error;
        -weight * if label { probability } else { 1.0 - probability }.max(f64::EPSILON).ln()
    }

    /// Adds the gradient of `strength` / 2 × the squared weights, biases aside, and returns that penalty.
    #[inline(always)]
    pub(super) fn penalise<S: Simd>(&self, simd: S, strength: f64, gradient: &mut Self) -> f64 {
        let mut squares = [0.0; LANES];
        let blocks =
            self.values.chunks_exact(self.width + 2).zip(gradient.values.chunks_exact_mut(self.width + 2));
        for (block, slopes) in blocks {
            for i in (0..self.width).chain([self.width + 1]) {
                add_scaled(simd, &mut slopes[i], &block[i], strength);
                for lane in 0..LANES {
                    squares[lane] += block[i][lane] * block[i][lane];
                }
            }
        }
        0.5 * strength * squares.iter().sum::<f64>()
    }
}

/// In explicit vectors: left to itself, the compiler gathers across calls under AVX-512.
#[inline(always)]
fn add_scaled<S: Simd>(simd: S, sums: &mut Lanes, terms: &Lanes, factor: f64) {
    for (sums, terms) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks::<8>().0) {
        *sums = (f64x8::from_slice(simd, sums) + f64x8::from_slice(simd, terms) * factor).to_array();
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let network = Network::random(3, 20, &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1));
        let loss = |network: &Network, gradient: &mut Network| {
            fearless_simd::dispatch!(oncotune_simd::level(), simd => {
                network.backward(simd, (&[0.5, -1.0, 2.0], true, 3.0), &mut Vec::new(), gradient)
                    + network.penalise(simd, 0.1, gradient)
            })
        };
        let mut gradient = network.zeroed();
        let here = loss(&network, &mut gradient);
        for (index, &slope) in gradient.flat().iter().enumerate() {
            let mut moved = network.clone();
            moved.flat()[index] += 1e-7;
            approx::assert_abs_diff_eq!(
                (loss(&moved, &mut network.zeroed()) - here) / 1e-7,
                slope,
                epsilon = 1e-5
            );
        }
    }
}
