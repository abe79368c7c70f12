//! What a leaf is worth, and when a split is allowed.

use std::ops::{AddAssign, Sub};

/// A row's weighted hessian and gradient, in that order. The hessian is positive unless the row is left out.
pub(crate) type Gradient = [f32; 2];

/// A row under [`Rules::gini`], from its weight, which is negated if its label is `false`.
#[inline]
pub(crate) fn gini_gradient(signed_weight: f32) -> Gradient {
    [signed_weight.abs(), -signed_weight.max(0.0)]
}

/// The gradients and hessians of a set of rows, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sum {
    pub(super) gradient: f64,
    pub(super) hessian: f64,
}

impl From<Gradient> for Sum {
    #[inline]
    fn from([hessian, gradient]: Gradient) -> Self {
        Self { gradient: gradient.into(), hessian: hessian.into() }
    }
}

impl AddAssign for Sum {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.gradient += other.gradient;
        self.hessian += other.hessian;
    }
}

impl Sub for Sum {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { gradient: self.gradient - other.gradient, hessian: self.hessian - other.hessian }
    }
}

/// The best division of a node's rows that a search found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) feature: usize,
    /// The highest bin that goes left.
    pub(super) bin: u8,
    pub(super) missing_left: bool,
    pub(super) left: Sum,
}

/// The regularised objective of Chen and Guestrin (2016), and the limits on growth.
///
/// Amounts are in the rows' unit of weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub(crate) max_depth: usize,
    pub(crate) l1: f64,
    pub(crate) l2: f64,
    pub(crate) min_child_hessian: f64,
    pub(crate) min_gain: f64,
    /// Multiplies every leaf.
    pub(crate) learning_rate: f64,
}

impl Rules {
    /// Splits minimise Gini impurity until leaves are pure, and a leaf's value is its share of positives.
    pub(crate) fn gini(max_depth: usize, min_leaf_weight: f64) -> Self {
        Self {
            max_depth,
            l1: 0.0,
            l2: 0.0,
            min_child_hessian: min_leaf_weight,
            // A split that gains nothing may open the way to one that does, as in exclusive or.
            min_gain: f64::NEG_INFINITY,
            learning_rate: 1.0,
        }
    }

    pub(super) fn may_split(&self, sum: Sum, depth: usize) -> bool {
        let is_pure = self.min_gain < 0.0 && (sum.gradient == 0.0 || sum.gradient == -sum.hessian);
        depth < self.max_depth && sum.hessian >= 2.0 * self.min_child_hessian && !is_pure
    }

    #[inline]
    pub(super) fn allows_child(&self, sum: Sum) -> bool {
        sum.hessian >= self.min_child_hessian.max(f64::MIN_POSITIVE)
    }

    pub(super) fn leaf_value(&self, sum: Sum) -> f64 {
        if sum.hessian == 0.0 {
            return 0.0;
        }
        0.0 - self.learning_rate * self.shrunk(sum).copysign(sum.gradient) / (sum.hessian + self.l2)
    }

    /// Twice the loss that two leaves remove, as a numerator and a denominator.
    #[inline]
    pub(super) fn worth(&self, left: Sum, right: Sum) -> (f64, f64) {
        let (a, b) = (left.hessian + self.l2, right.hessian + self.l2);
        (self.shrunk(left).powi(2) * b + self.shrunk(right).powi(2) * a, a * b)
    }

    pub(super) fn gain(&self, left: Sum, total: Sum) -> f64 {
        let alone = |sum: Sum| self.shrunk(sum).powi(2) / (sum.hessian + self.l2);
        alone(left) + alone(total - left) - alone(total)
    }

    #[inline]
    fn shrunk(&self, sum: Sum) -> f64 {
        let excess = sum.gradient.abs() - self.l1;
        if excess > 0.0 { excess } else { 0.0 }
    }
}
