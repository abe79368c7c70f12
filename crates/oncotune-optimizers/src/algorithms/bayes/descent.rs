//! Quasi-Newton descent inside a box.

use super::cholesky::{add_scaled, dot};

/// Lowers `f` from `x` with at most `calls` calls, by projected L-BFGS with a backtracking line search.
///
/// `f` returns its value and writes its gradient. The first step has the length `reach`, and descent ends
/// once a step gains less than `tolerance`.
pub(super) struct Descent {
    pub(super) calls: usize,
    pub(super) reach: f64,
    pub(super) tolerance: f64,
}

impl Descent {
    pub(super) fn run(
        &self,
        x: &mut Vec<f64>,
        bounds: &[(f64, f64)],
        f: &mut dyn FnMut(&[f64], &mut [f64]) -> f64,
    ) {
        let mut evaluate = |x: &[f64]| {
            let mut gradient = vec![0.0; x.len()];
            let value = f(x, &mut gradient);
            (value, gradient)
        };
        let (mut value, mut gradient) = evaluate(x);
        let mut memory: Vec<Curvature> = Vec::new();
        let mut shrink = 1.0;
        for _ in 1..self.calls {
            let free: Vec<bool> = (0..x.len())
                .map(|at| if gradient[at] > 0.0 { x[at] > bounds[at].0 } else { x[at] < bounds[at].1 })
                .collect();
            let step = self.step(&gradient, &free, &memory);
            let next: Vec<f64> = (0..x.len())
                .map(|at| (x[at] - shrink * step[at]).clamp(bounds[at].0, bounds[at].1))
                .collect();
            if next == *x || next.iter().any(|x| x.is_nan()) {
                return;
            }
            let (next_value, next_gradient) = evaluate(&next);
            if next_value < value {
                let moved: Vec<f64> = next.iter().zip(&*x).map(|(next, x)| next - x).collect();
                let turned: Vec<f64> =
                    (0..x.len()).map(|at| f64::from(free[at]) * (next_gradient[at] - gradient[at])).collect();
                let product = dot(&moved, &turned);
                if product > 0.0 {
                    memory.push(Curvature { moved, turned, product });
                }
                let settled = value - next_value < self.tolerance && memory.len() > 1;
                (*x, value, gradient, shrink) = (next, next_value, next_gradient, 1.0);
                if settled {
                    return;
                }
            } else {
                shrink *= 0.25;
            }
        }
    }

    /// The gradient times the remembered inverse Hessian (Nocedal's two loops), in the free coordinates.
    fn step(&self, gradient: &[f64], free: &[bool], memory: &[Curvature]) -> Vec<f64> {
        let restrict = |vector: &[f64]| {
            vector.iter().zip(free).map(|(x, &free)| if free { *x } else { 0.0 }).collect::<Vec<_>>()
        };
        let mut step = restrict(gradient);
        let mut shares = Vec::with_capacity(memory.len());
        for pair in memory.iter().rev() {
            let share = dot(&pair.moved, &step) / pair.product;
            add_scaled(&mut step, -share, &pair.turned);
            shares.push(share);
        }
        let scale = match memory.last() {
            Some(pair) => pair.product / dot(&pair.turned, &pair.turned),
            None => self.reach / dot(&step, &step).sqrt(),
        };
        step.iter_mut().for_each(|x| *x *= scale);
        for (pair, share) in memory.iter().zip(shares.into_iter().rev()) {
            let correction = share - dot(&pair.turned, &step) / pair.product;
            add_scaled(&mut step, correction, &pair.moved);
        }
        restrict(&step)
    }
}

/// One step, and the change in the gradient over it.
struct Curvature {
    moved: Vec<f64>,
    turned: Vec<f64>,
    product: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_minimum_on_a_wall() {
        // (x - 2)² + 30 (y - x)² is lowest, for x up to 1, at (1, 1).
        let mut point = vec![-1.0, 2.0];
        let descent = Descent { calls: 60, reach: 0.1, tolerance: 1e-14 };
        descent.run(&mut point, &[(-3.0, 1.0), (-3.0, 3.0)], &mut |p, gradient| {
            gradient.copy_from_slice(&[2.0 * (p[0] - 2.0) - 60.0 * (p[1] - p[0]), 60.0 * (p[1] - p[0])]);
            (p[0] - 2.0).powi(2) + 30.0 * (p[1] - p[0]).powi(2)
        });
        approx::assert_abs_diff_eq!(point[..], [1.0, 1.0][..], epsilon = 1e-4);
    }
}
