//! A multilayer perceptron, and its training by Adam.

use fearless_simd::{Simd, dispatch};
use ndarray::{Array1, ArrayView2};
use oncotune_simd as simd;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::network::Network;
use super::standard::Standard;
use super::{corrupt_unless, finite_rows, score_rows};
use crate::distinct::Merged;
use crate::params::{model_params, require};
use crate::{Classifier, Error, Result, TrainingSet};

const BATCH: usize = 200;
/// Training ends once the loss has not fallen by `TOLERANCE` in more than `PATIENCE` epochs.
const TOLERANCE: f64 = 1e-4;
const PATIENCE: usize = 10;
/// Heavy rows stand for copies, and earn an epoch more steps: up to this many.
const MOST_STEPS_FOR_COPIES: usize = 50;

/// A perceptron with one hidden layer of rectified linear units, trained on the log loss by Adam
/// (Kingma and Ba, 2015) in shuffled batches of 200 distinct rows.
///
/// It standardises its columns itself. An epoch costs rows × columns × units.
#[doc(alias = "MLP")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Perceptron {
    parts: Parts,
    network: Network,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    columns: Vec<Standard>,
    /// Per hidden unit: a weight for each column, its bias, then its output weight.
    units: Vec<Vec<f64>>,
    intercept: f64,
    converged: bool,
}

/// Checked [`PerceptronParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct PerceptronValidParams {
    hidden_units: usize,
    l2: f64,
    learning_rate: f64,
    max_epochs: usize,
    seed: u64,
}

impl Default for PerceptronValidParams {
    fn default() -> Self {
        Self { hidden_units: 100, l2: 1e-4, learning_rate: 1e-3, max_epochs: 200, seed: 0 }
    }
}

model_params! {
    /// The parameters of a [`Perceptron`].
    PerceptronParams(PerceptronValidParams) => Perceptron
}

impl PerceptronParams {
    /// The size of the hidden layer; 100 by default.
    pub fn hidden_units(mut self, units: usize) -> Self {
        self.0.hidden_units = units;
        self
    }

    /// The penalty on the squared weights, scikit-learn's `alpha`; 1e-4 by default.
    pub fn l2(mut self, l2: f64) -> Self {
        self.0.l2 = l2;
        self
    }

    /// Adam's step size; 1e-3 by default.
    pub fn learning_rate(mut self, rate: f64) -> Self {
        self.0.learning_rate = rate;
        self
    }

    /// The most passes over the rows; 200 by default.
    pub fn max_epochs(mut self, epochs: usize) -> Self {
        self.0.max_epochs = epochs;
        self
    }

    /// Seeds the starting weights and the shuffles; 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }
}

impl PerceptronValidParams {
    fn check(&self) -> Result<()> {
        let (units, rate) = (self.hidden_units, self.learning_rate);
        require((1..=100_000).contains(&units), "hidden_units", units, "from 1 to 100,000")?;
        require(self.l2 >= 0.0 && self.l2.is_finite(), "l2", self.l2, "finite and not negative")?;
        require(rate > 0.0 && rate.is_finite(), "learning_rate", rate, "above 0")?;
        require(self.max_epochs > 0, "max_epochs", self.max_epochs, "at least 1")
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Perceptron> {
        let rows = finite_rows(rows)?;
        let columns =
            Standard::fit(&TrainingSet::weighted(rows.x.view(), &rows.labels, Some(&rows.weights))?)?;
        let mut scaled = Vec::with_capacity(rows.x.len());
        rows.x.outer_iter().for_each(|row| Standard::extend(&columns, row, &mut scaled));
        let (mut network, converged) = dispatch!(simd::level(), simd => self.descend(simd, &scaled, &rows));
        if !network.flat().iter().all(|weight| weight.is_finite()) {
            return Err(Error::Numerical(
                "the perceptron's weights overflowed; lower `learning_rate`".into(),
            ));
        }
        let units = (0..self.hidden_units).map(|unit| network.unit(unit)).collect();
        Ok(Perceptron { parts: Parts { columns, units, intercept: network.intercept(), converged }, network })
    }

    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, scaled: &[f64], rows: &Merged) -> (Network, bool) {
        let (count, width) = rows.x.dim();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut network = Network::random(width, self.hidden_units, &mut rng);
        let (mut gradient, mut adam) = (network.zeroed(), Adam::new(network.flat().len()));
        let total: f64 = rows.weights.iter().sum();
        let passes =
            (((total / BATCH as f64) as usize).min(MOST_STEPS_FOR_COPIES) / count.div_ceil(BATCH)).max(1);
        let (mut order, mut hidden): (Vec<_>, _) = ((0..count).collect(), Vec::new());
        let (mut best, mut stalled) = (f64::INFINITY, 0);
        for _ in 0..self.max_epochs {
            let mut loss = 0.0;
            for _ in 0..passes {
                order.shuffle(&mut rng);
                for batch in order.chunks(BATCH) {
                    gradient.flat().fill(0.0);
                    for &row in batch {
                        // Weights average 1, so a heavy row counts the same in whichever batch it falls.
                        let weight = rows.weights[row] / total * count as f64;
                        let case = (&scaled[row * width..][..width], rows.labels[row], weight);
                        loss += network.backward(simd, case, &mut hidden, &mut gradient);
                    }
                    loss += network.penalise(simd, self.l2, &mut gradient);
                    adam.step(network.flat(), gradient.flat(), batch.len(), self.learning_rate);
                }
            }
            loss /= (passes * count) as f64;
            stalled = if loss < best - TOLERANCE { 0 } else { stalled + 1 };
            best = best.min(loss);
            if stalled > PATIENCE {
                return (network, true);
            }
        }
        (network, false)
    }
}

/// Running means of each gradient and its square.
struct Adam {
    first: Vec<f64>,
    second: Vec<f64>,
    /// Each decay rate to the power of the steps taken.
    decayed: [f64; 2],
}

impl Adam {
    const DECAY: [f64; 2] = [0.9, 0.999];

    fn new(weights: usize) -> Self {
        Self { first: vec![0.0; weights], second: vec![0.0; weights], decayed: [1.0; 2] }
    }

    #[inline(always)]
    fn step(&mut self, weights: &mut [f64], sums: &[f64], rows: usize, rate: f64) {
        self.decayed = [0, 1].map(|i| self.decayed[i] * Self::DECAY[i]);
        let (rate, per_row) =
            (rate * (1.0 - self.decayed[1]).sqrt() / (1.0 - self.decayed[0]), 1.0 / rows as f64);
        for ((weight, sum), (first, second)) in
            weights.iter_mut().zip(sums).zip(self.first.iter_mut().zip(&mut self.second))
        {
            let slope = sum * per_row;
            *first += (1.0 - Self::DECAY[0]) * (slope - *first);
            *second += (1.0 - Self::DECAY[1]) * (slope * slope - *second);
            let moved = *weight - rate * *first / (second.sqrt() + 1e-8);
            // A dead unit's weights decay towards subnormal numbers, on which processors crawl.
            *weight = if moved.abs() < 1e-100 { 0.0 } else { moved };
            *first = if first.abs() < 1e-150 { 0.0 } else { *first };
        }
    }
}

impl Classifier for Perceptron {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        let (columns, level) = (&self.parts.columns, simd::level());
        score_rows(x, columns.len(), |row, (scaled, hidden): &mut (Vec<f64>, Vec<_>)| {
            scaled.clear();
            Standard::extend(columns, row, scaled);
            dispatch!(level, simd => self.network.forward(simd, scaled, hidden))
        })
    }

    fn warning(&self) -> Option<String> {
        (!self.parts.converged).then(|| "the perceptron's loss was still falling at `max_epochs`".into())
    }
}

impl TryFrom<Parts> for Perceptron {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let width = parts.columns.len();
        let fits = width > 0 && parts.units.iter().all(|unit| unit.len() == width + 2);
        corrupt_unless(
            fits,
            "each unit of a perceptron needs a weight per column, a bias and an output weight",
        )?;
        Ok(Self { network: Network::new(width, &parts.units, parts.intercept), parts })
    }
}

impl From<Perceptron> for Parts {
    fn from(model: Perceptron) -> Self {
        model.parts
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn every_simd_level_gives_the_same_bits() {
        let x = Array2::from_shape_fn((300, 3), |(row, column)| ((row * (37 + 16 * column)) % 101) as f64);
        let labels: Vec<bool> = x.outer_iter().map(|row| row[0] + row[1] > 100.0).collect();
        let rows = TrainingSet::new(x.view(), &labels).unwrap();
        let params = Perceptron::params().max_epochs(5).0;
        simd::assert_same_everywhere(|| params.train(&rows).unwrap().scores(x.view()).unwrap());
    }
}
