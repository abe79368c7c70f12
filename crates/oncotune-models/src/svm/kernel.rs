//! The kernels, and what each needs of the arithmetic.

use fearless_simd::prelude::*;
use oncotune_simd::{Real, exp_each};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::params::require;

/// How alike two rows `a` and `b` are. The names of the parameters are libsvm's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kernel {
    /// `a · b`
    Linear,
    /// `exp(-gamma |a - b|²)`
    Rbf {
        /// Larger values make the boundary more local. About `1 / columns` suits standardised rows.
        gamma: f64,
    },
    /// `(gamma a · b + coef0) ^ degree`
    Polynomial {
        /// The factor on the dot product.
        gamma: f64,
        /// The constant, which brings in the terms of lower degree.
        coef0: f64,
        /// From 1 to 100.
        degree: u32,
    },
    /// `tanh(gamma a · b + coef0)`. It is not positive definite, so solvers may end at different models.
    Sigmoid {
        /// The factor on the dot product.
        gamma: f64,
        /// The constant.
        coef0: f64,
    },
}

impl Kernel {
    pub(super) fn check(self) -> Result<()> {
        let (gamma, coef0, degree) = self.terms();
        require(gamma.is_finite() && gamma > 0.0, "gamma", gamma, "finite and above 0")?;
        require(coef0.is_finite(), "coef0", coef0, "finite")?;
        require((1..=100).contains(&degree), "degree", degree, "from 1 to 100")
    }

    fn terms(self) -> (f64, f64, u32) {
        match self {
            Self::Linear => (1.0, 0.0, 1),
            Self::Rbf { gamma } => (gamma, 0.0, 1),
            Self::Polynomial { gamma, coef0, degree } => (gamma, coef0, degree),
            Self::Sigmoid { gamma, coef0 } => (gamma, coef0, 1),
        }
    }

    /// Whether it is a function of the squared distance, rather than of the dot product.
    pub(super) fn is_radial(self) -> bool {
        matches!(self, Self::Rbf { .. })
    }

    /// A factor on the tolerance: an unbounded kernel magnifies errors at rows beyond the training rows.
    pub(super) fn strictness(self) -> f64 {
        if matches!(self, Self::Linear | Self::Polynomial { .. }) { 0.1 } else { 1.0 }
    }

    /// The largest size of a value, among rows whose squared length is at most `reach`.
    pub(super) fn largest(self, reach: f64) -> f64 {
        let (gamma, coef0, degree) = self.terms();
        match self {
            Self::Rbf { .. } | Self::Sigmoid { .. } => 1.0,
            Self::Linear | Self::Polynomial { .. } => (gamma * reach + coef0.abs()).powi(degree as i32),
        }
    }

    /// Whether rounding such rows to `f32` could change a value, or its weighted sum by about 0.001.
    pub(super) fn needs_f64(self, reach: f64, coefficients: &[f64]) -> bool {
        let gamma = self.terms().0;
        let noise = self.largest(reach) * crate::design::dot(coefficients, coefficients).sqrt();
        !((1e-15..1e15).contains(&gamma) && gamma * reach < 1e6 && noise < 5e3)
    }

    /// The kernel's values, from squared distances or dot products.
    #[inline(always)]
    pub(super) fn apply<S: Simd, T: Real, V: SimdFloat<S, Element = T>>(self, mut lines: [V; 4]) -> [V; 4] {
        // e^-50 is as good as 0, and leaves later products clear of the slow subnormal range.
        let limit = T::of(50.0);
        match self {
            Self::Linear => {}
            Self::Rbf { gamma } => {
                for line in &mut lines {
                    *line = (*line * T::of(-gamma)).max(-limit);
                }
                lines = exp_each(lines);
            }
            Self::Polynomial { gamma, coef0, degree } => {
                for line in &mut lines {
                    *line = line.mul_add_precise(T::of(gamma), T::of(coef0));
                }
                let bases = lines;
                for _ in 1..degree {
                    for (line, base) in lines.iter_mut().zip(bases) {
                        *line *= base;
                    }
                }
            }
            Self::Sigmoid { gamma, coef0 } => {
                for line in &mut lines {
                    *line =
                        line.mul_add_precise(T::of(2.0 * gamma), T::of(2.0 * coef0)).max(-limit).min(limit);
                }
                lines = exp_each(lines);
                for line in &mut lines {
                    *line = (*line - T::of(1.0)) / (*line + T::of(1.0));
                }
            }
        }
        lines
    }
}
