//! Newton's method on the penalised cross-entropy of a linear model.

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::{Error, Result, logit};

const MAX_ITERATIONS: usize = 200;
/// The fit ends when a step promises less than this share of the loss. That last step is still taken.
const TOLERANCE: f64 = 1e-9;
/// Rows per block of the Hessian's sums, so that a block stays in cache.
const BLOCK: usize = 256;

/// Log-odds that are linear in a row.
pub(crate) struct Solution {
    pub(crate) coefficients: Vec<f64>,
    pub(crate) intercept: f64,
    pub(crate) converged: bool,
}

/// Minimises the weighted cross-entropy against `targets` (each from 0 to 1), plus `penalty / 2`
/// times the squared coefficients. The intercept is free. `x` must be finite.
pub(crate) fn minimise(
    x: ArrayView2<'_, f64>,
    targets: &[f64],
    weights: &[f64],
    penalty: f64,
) -> Result<Solution> {
    let problem = Problem::new(x, targets, weights, penalty)?;
    let mut beta = Array1::zeros(x.ncols() + 1);
    beta[x.ncols()] = logit(problem.weights.dot(&problem.targets));
    let mut at = problem.evaluate(&beta);
    let mut converged = false;
    for _ in 0..MAX_ITERATIONS {
        let (step, promised) = problem.newton_step(&beta, &at)?;
        converged = promised <= TOLERANCE * at.loss;
        if converged {
            beta -= &step;
            break;
        }
        let accepted = (0..40).map(|halvings| 0.5_f64.powi(halvings)).find_map(|length| {
            let trial = &beta - &(length * &step);
            let there = problem.evaluate(&trial);
            (there.loss < at.loss - 1e-4 * length * promised).then_some((trial, there))
        });
        let Some(next) = accepted else { break };
        (beta, at) = next;
    }
    let coefficients = &beta.slice(s![..-1]) / &problem.scales;
    let intercept = beta[x.ncols()] - coefficients.dot(&problem.means);
    Ok(Solution { coefficients: coefficients.to_vec(), intercept, converged })
}

/// The problem in centred, scaled columns, which keeps the Hessian well conditioned whatever the units.
struct Problem<'a> {
    /// One row per column of `x`, then ones for the intercept.
    columns: Array2<f64>,
    means: Array1<f64>,
    scales: Array1<f64>,
    penalties: Array1<f64>,
    targets: ArrayView1<'a, f64>,
    /// They sum to 1.
    weights: Array1<f64>,
}

/// The loss at a point, and its first two derivatives by each row's log-odds.
struct Evaluation {
    loss: f64,
    slopes: Array1<f64>,
    curvatures: Array1<f64>,
}

impl<'a> Problem<'a> {
    fn new(x: ArrayView2<'_, f64>, targets: &'a [f64], weights: &[f64], penalty: f64) -> Result<Self> {
        let (rows, width) = x.dim();
        let total: f64 = weights.iter().sum();
        let weights = &ArrayView1::from(weights) / total;
        let mut columns = Array2::ones((width + 1, rows));
        columns.slice_mut(s![..-1, ..]).assign(&x.t());
        let (mut means, mut scales) = (Array1::zeros(width), Array1::ones(width));
        let mut penalties = Array1::zeros(width + 1);
        for (index, mut column) in columns.outer_iter_mut().take(width).enumerate() {
            // Measured from one of its own values, a constant column becomes exactly 0.
            let origin = column[0];
            column -= origin;
            let mean = column.dot(&weights);
            column -= mean;
            let spread = (&column * &column).dot(&weights) + penalty / total;
            if !spread.is_finite() {
                return Err(Error::Numerical(format!(
                    "column {index} is too large to square; scale it first"
                )));
            }
            if spread > 0.0 {
                scales[index] = spread.sqrt();
                penalties[index] = penalty / total / spread;
                column /= scales[index];
            }
            means[index] = origin + mean;
        }
        Ok(Self { columns, means, scales, penalties, targets: targets.into(), weights })
    }

    fn evaluate(&self, beta: &Array1<f64>) -> Evaluation {
        let mut slopes = Array1::<f64>::zeros(self.weights.len());
        for (column, &coefficient) in self.columns.outer_iter().zip(beta) {
            slopes.scaled_add(coefficient, &column);
        }
        let mut curvatures = Array1::zeros(slopes.len());
        let mut loss = 0.5 * (beta * beta).dot(&self.penalties);
        ndarray::azip!((slope in &mut slopes, curvature in &mut curvatures, &t in self.targets, &w in &self.weights) {
            let log_odds = *slope;
            let tail = (-log_odds.abs()).exp();
            let likelier = 1.0 / (1.0 + tail);
            loss += w * (log_odds.max(0.0) - t * log_odds + tail.ln_1p());
            *slope = w * (if log_odds > 0.0 { likelier } else { tail * likelier } - t);
            *curvature = w * tail * likelier * likelier;
        });
        Evaluation { loss, slopes, curvatures }
    }

    /// The step to subtract, and twice the fall in loss that the quadratic model promises for it.
    fn newton_step(&self, beta: &Array1<f64>, at: &Evaluation) -> Result<(Array1<f64>, f64)> {
        let gradient =
            self.columns.map_axis(Axis(1), |column| column.dot(&at.slopes)) + &self.penalties * beta;
        let mut hessian = Array2::from_diag(&self.penalties);
        let blocks = self.columns.axis_chunks_iter(Axis(1), BLOCK);
        for (block, curvatures) in blocks.zip(at.curvatures.axis_chunks_iter(Axis(0), BLOCK)) {
            for (a, column) in block.outer_iter().enumerate() {
                let weighted = &column * &curvatures;
                for b in 0..=a {
                    hessian[[a, b]] += weighted.dot(&block.row(b));
                }
            }
        }
        // The ridge keeps repeated and constant columns solvable, and does not move the minimum.
        let ridge = 1e-11 * hessian.diag().sum() + f64::MIN_POSITIVE;
        hessian.diag_mut().mapv_inplace(|value| value + ridge);
        let step = hessian
            .solvec_into(gradient.clone().insert_axis(Axis(1)))
            .map_err(|error| {
                Error::Numerical(format!("logistic regression broke down ({error}); lower `c`"))
            })?
            .remove_axis(Axis(1));
        let promised = gradient.dot(&step);
        Ok((step, promised))
    }
}
