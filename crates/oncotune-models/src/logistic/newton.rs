//! Newton's method on the penalised cross-entropy of a linear model.

use fearless_simd::dispatch;
use ndarray::Array1;
use oncotune_simd::{Aligned, level};

use super::problem::{Problem, Solution, differentiate};
use crate::classifier::require_finite;
use crate::design::{Design, dot};
use crate::{Result, logit};

const MAX_ITERATIONS: usize = 200;

pub(super) fn minimise(problem: &Problem<'_>, start: Option<Solution>) -> Result<Solution> {
    let &Problem { x, targets, ref weights, penalty, margin, tolerance } = problem;
    require_finite(x)?;
    let weights = Aligned::padded(weights.iter().copied());
    let mut state = State {
        design: Design::new(x, &weights, penalty, None)?,
        targets: Aligned::padded(targets.iter().copied()),
        slopes: Aligned::zeros(weights.len()),
        curvatures: Aligned::zeros(weights.len()),
        weights,
        margin,
    };
    let mut beta = match start {
        Some(start) => state.design.scale(&start.coefficients, start.intercept),
        None => state.design.scale(&vec![0.0; x.ncols()], logit(dot(&state.weights, &state.targets))),
    };
    let mut loss = state.move_to(&beta);
    let mut converged = false;
    for _ in 0..MAX_ITERATIONS {
        let gradient = state.design.transposed_times(&state.slopes) + &state.design.penalties * &beta;
        let step = state.design.hessian(&state.curvatures).solve(&gradient);
        let promised = gradient.dot(&step);
        converged = promised <= tolerance * loss;
        if converged {
            beta -= &step;
            break;
        }
        let accepted = (0..40).map(|halvings| 0.5_f64.powi(halvings)).find_map(|length| {
            let trial = &beta - &(length * &step);
            let there = state.move_to(&trial);
            (there < loss - 1e-4 * length * promised).then_some((trial, there))
        });
        let Some(next) = accepted else { break };
        (beta, loss) = next;
    }
    let (coefficients, intercept) = state.design.unscale(&beta);
    Ok(Solution { coefficients, intercept, converged })
}

struct State {
    design: Design,
    targets: Aligned<f64>,
    weights: Aligned<f64>,
    margin: f64,
    /// The loss's first derivative by each row's log-odds, at the current point.
    slopes: Aligned<f64>,
    /// Its second derivative.
    curvatures: Aligned<f64>,
}

impl State {
    /// Makes `beta` the current point, and returns its loss.
    fn move_to(&mut self, beta: &Array1<f64>) -> f64 {
        self.design.times(beta, &mut self.slopes);
        let Self { targets, weights, slopes, curvatures, margin, .. } = self;
        let loss =
            dispatch!(level(), simd => differentiate(simd, *margin, targets, weights, slopes, curvatures));
        loss + 0.5 * (beta * beta).dot(&self.design.penalties)
    }
}
