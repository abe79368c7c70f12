//! Quasi-Newton descent inside a box.

use crate::panels::dot;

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
        let [mut gradient, mut free, mut step, mut next, mut next_gradient] =
            [(); 5].map(|()| vec![0.0; x.len()]);
        let mut value = f(x, &mut gradient);
        let (mut memory, mut shrink) = (Memory::new(x.len(), self.calls), 1.0);
        for _ in 1..self.calls {
            if shrink == 1.0 {
                for (at, free) in free.iter_mut().enumerate() {
                    *free = f64::from(if gradient[at] > 0.0 {
                        x[at] > bounds[at].0
                    } else {
                        x[at] < bounds[at].1
                    });
                    step[at] = *free * gradient[at];
                }
                memory.divide(&mut step, self.reach);
            }
            for (at, next) in next.iter_mut().enumerate() {
                *next = (x[at] - shrink * free[at] * step[at]).clamp(bounds[at].0, bounds[at].1);
            }
            if next == *x || next.iter().any(|x| x.is_nan()) {
                break;
            }
            next_gradient.fill(0.0);
            let next_value = f(&next, &mut next_gradient);
            if next_value < value {
                let turned = (0..x.len()).map(|at| free[at] * (next_gradient[at] - gradient[at]));
                memory.push(next.iter().zip(&*x).map(|(next, x)| next - x), turned);
                let settled = value - next_value < self.tolerance && memory.weights.len() > 1;
                std::mem::swap(x, &mut next);
                std::mem::swap(&mut gradient, &mut next_gradient);
                (value, shrink) = (next_value, 1.0);
                if settled {
                    break;
                }
            } else {
                shrink *= 0.25;
            }
        }
    }
}

/// The steps so far, and the change in the gradient over each.
struct Memory {
    width: usize,
    /// Each step, then its change.
    pairs: Vec<f64>,
    /// One over their product, and room for the share that [`Memory::divide`] takes of them.
    weights: Vec<(f64, f64)>,
}

impl Memory {
    fn new(width: usize, steps: usize) -> Self {
        Self { width, pairs: Vec::with_capacity(2 * width * steps), weights: Vec::with_capacity(steps) }
    }

    /// Keeps a step along which the function curves upwards.
    fn push(&mut self, moved: impl Iterator<Item = f64>, turned: impl Iterator<Item = f64>) {
        let start = self.pairs.len();
        self.pairs.extend(moved);
        self.pairs.extend(turned);
        match dot(&self.pairs[start..], &self.pairs[start + self.width..]) {
            product if product > 0.0 => self.weights.push((1.0 / product, 0.0)),
            _ => self.pairs.truncate(start),
        }
    }

    /// Divides a gradient by the curvature (Nocedal's two loops) or, with none known, gives it the length `reach`.
    fn divide(&mut self, step: &mut [f64], reach: f64) {
        let Self { width, pairs, weights } = self;
        let pair = |at: usize| pairs[2 * *width * at..][..2 * *width].split_at(*width);
        for (at, (weight, share)) in weights.iter_mut().enumerate().rev() {
            *share = *weight * dot(pair(at).0, step);
            add_scaled(step, -*share, pair(at).1);
        }
        let scale = match weights.len().checked_sub(1) {
            Some(last) => 1.0 / (weights[last].0 * dot(pair(last).1, pair(last).1)),
            None => reach / dot(step, step).sqrt(),
        };
        step.iter_mut().for_each(|x| *x *= scale);
        for (at, (weight, share)) in weights.iter().enumerate() {
            add_scaled(step, share - weight * dot(pair(at).1, step), pair(at).0);
        }
    }
}

fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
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
