//! Chooses the solver and its precision for one problem, and makes a model of the solution.

use ndarray::ArrayView2;

use super::dual::{Dual, Solution, gap};
use super::gram::{Frame, Gram};
use super::matrix::Matrix;
use super::model::Boundary;
use super::params::{Softness, SvmValidParams};
use super::solver::{CacheSizes, Solver, Source};
use super::{Kernel, Svm, linear};
use crate::{Error, Result};

/// The most columns for which the interior-point method beats SMO.
const MOST_LINEAR_COLUMNS: usize = 1000;

/// One problem to solve.
pub(super) struct Fit<'a> {
    pub(super) x: ArrayView2<'a, f64>,
    pub(super) limits: &'a [f64],
    pub(super) kernel: Kernel,
    pub(super) params: &'a SvmValidParams,
}

impl Fit<'_> {
    pub(super) fn run(&self, shared: Option<&(Frame, Matrix)>) -> Result<Svm> {
        let (rows, columns) = self.x.dim();
        let max_iterations = self.params.max_iterations.unwrap_or((100 * rows).max(10_000_000));
        let primal = self.kernel == Kernel::Linear && columns < rows.min(MOST_LINEAR_COLUMNS);
        let Solution { mut coefficients, levels, converged } = match shared {
            _ if primal => linear::solve(self.x, self.limits, self.nu(), max_iterations)?,
            Some((frame, products)) => self.solve_dual(frame, Some(products), max_iterations)?,
            None => self.solve_dual(&Frame::new(self.x, self.kernel.is_radial()), None, max_iterations)?,
        };
        let margin = self.margin(levels);
        if margin.is_nan() || margin <= 0.0 || (primal && self.nu().is_some() && !converged) {
            return Err(self.no_margin());
        }
        coefficients.iter_mut().for_each(|value| *value /= margin);
        let boundary = if primal {
            Boundary::Linear(coefficients)
        } else {
            Boundary::around(self.kernel, self.x, &coefficients)
        };
        Svm::new(boundary, levels[0].midpoint(levels[1]) / margin, converged)
    }

    /// nu, lowered if need be to what these rows allow, since a fold may allow a little less than the whole.
    fn nu(&self) -> Option<f64> {
        let Softness::Nu(nu) = self.params.softness else { return None };
        let [negative, positive] = self.class_totals();
        Some(nu.min(2.0 * negative.min(positive) / (negative + positive) * (1.0 - 1e-10)))
    }

    fn class_totals(&self) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| self.limits.iter().map(|limit| (sign * limit).max(0.0)).sum())
    }

    /// The unscaled score of a positive row on the margin.
    fn margin(&self, levels: [f64; 2]) -> f64 {
        match self.params.softness {
            Softness::C(_) => 1.0,
            Softness::Nu(_) => (levels[0] - levels[1]) / 2.0,
        }
    }

    fn no_margin(&self) -> Error {
        let value = self.nu().unwrap_or_default().to_string();
        Error::Parameter {
            name: "nu",
            value,
            expected: "larger: these classes overlap so much that it leaves no margin",
        }
    }

    /// The solution, with a coefficient per row.
    fn solve_dual(&self, frame: &Frame, products: Option<&Matrix>, steps: usize) -> Result<Solution> {
        let kernel = self.kernel;
        if !(kernel.largest(frame.reach) < 1e30 && frame.reach.is_finite()) {
            let longest = frame.reach.sqrt();
            return Err(Error::Numerical(format!(
                "the kernel {kernel:?} overflows on rows of length {longest:.3e}; scale the columns, or lower gamma or the degree"
            )));
        }
        let mut solver = Solver {
            x: self.x.view(),
            gram: Gram { kernel, frame, in_f64: kernel.needs_f64(frame.reach, &[]) },
            cache: CacheSizes::new(self.x.ncols(), self.params.cache_megabytes.saturating_mul(1 << 20)),
            steps_left: steps,
        };
        let all_rows = || Vec::from_iter(0..self.limits.len());
        let mut source = match products {
            Some(products) if !solver.gram.in_f64 && self.limits.len() <= solver.cache.whole => {
                Source::Cached(products.through(kernel))
            }
            _ => solver.source(all_rows()),
        };
        let mut dual = self.start();
        let linear_term = |limit: f64| if self.nu_is_set() { 0.0 } else { limit.signum() };
        solver.reset_gradient(&source, &mut dual, linear_term);
        loop {
            if !dual.gradient.iter().all(|slope| slope.is_finite()) {
                return Err(Error::Numerical(
                    "the SVM's margins overflow; scale the columns, or lower `c`".into(),
                ));
            }
            let extremes = dual.extremes();
            let levels = [0, dual.sides - 1].map(|side| extremes[side].level());
            // For nu, scores are divided by the margin. Under the floor, the gap would be lost in rounding.
            let (gap, margin) = (gap(extremes), self.margin(levels));
            let floor = if self.nu_is_set() { 0.01 * kernel.largest(frame.reach).min(1.0) } else { 0.0 };
            let tolerance = self.params.tolerance * kernel.strictness() * margin.max(floor);
            if gap >= tolerance && solver.steps_left > 0 {
                solver.solve(
                    &mut source,
                    &mut dual,
                    tolerance.max(if self.nu_is_set() { 0.03 * gap } else { 0.0 }),
                );
                continue;
            }
            if self.nu_is_set() && gap < tolerance && margin < 10.0 * gap {
                return Err(self.no_margin());
            }
            let scaled = Vec::from_iter(dual.coefficients.iter().map(|value| value / margin));
            if solver.gram.in_f64 || solver.steps_left == 0 || !kernel.needs_f64(frame.reach, &scaled) {
                return Ok(Solution { coefficients: dual.coefficients, levels, converged: gap < tolerance });
            }
            // The coefficients grew large enough to magnify the rounding of f32, so polish them.
            solver.gram.in_f64 = true;
            source = Source::Rows(all_rows());
            solver.reset_gradient(&source, &mut dual, linear_term);
        }
    }

    fn nu_is_set(&self) -> bool {
        matches!(self.params.softness, Softness::Nu(_))
    }

    /// A point that meets the constraints: for nu, the first rows of each class at their limits.
    fn start(&self) -> Dual {
        let mut left = [self.nu().unwrap_or(0.0) * self.class_totals().iter().sum::<f64>() / 2.0; 2];
        let fill = |&limit: &f64| {
            let left = &mut left[usize::from(limit > 0.0)];
            let size = if *left < 1e-9 * limit.abs() { 0.0 } else { limit.abs().min(*left) };
            *left -= size;
            size.copysign(limit)
        };
        let coefficients = self.limits.iter().map(fill).collect();
        Dual {
            coefficients,
            gradient: Vec::new(),
            limits: self.limits.to_vec(),
            sides: 1 + usize::from(self.nu_is_set()),
        }
    }
}
