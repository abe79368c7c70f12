//! The SVM's parameters.

use super::{Kernel, Svm, SvmRows};
use crate::params::{model_params, require};
use crate::{ClassWeight, Result, TrainingSet};

/// What sets the trade between a wide margin and rows inside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Softness {
    C(f64),
    Nu(f64),
}

/// Checked parameters of [`Svm`].
#[derive(Clone, Debug, PartialEq)]
pub struct SvmValidParams {
    pub(super) kernel: Option<Kernel>,
    pub(super) softness: Softness,
    pub(super) class_weight: ClassWeight,
    pub(super) probabilities: bool,
    pub(super) tolerance: f64,
    pub(super) max_iterations: Option<usize>,
    pub(super) cache_megabytes: usize,
}

model_params! {
    /// Parameters of [`Svm`]. The defaults are those of scikit-learn's `SVC`.
    SvmParams(SvmValidParams) => Svm
}

impl SvmParams {
    /// The kernel. Default RBF, with `gamma = 1 / (columns · variance of all values)`.
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.0.kernel = Some(kernel);
        self
    }

    /// The cost of a row inside the margin; larger fits more closely. Replaces `nu`. Default 1.
    pub fn c(mut self, c: f64) -> Self {
        self.0.softness = Softness::C(c);
        self
    }

    /// The share of the weight that may lie inside the margin. Replaces `c`.
    ///
    /// It can be at most twice the share of the rarer class, after class weights.
    pub fn nu(mut self, nu: f64) -> Self {
        self.0.softness = Softness::Nu(nu);
        self
    }

    /// How much each class counts, for `nu` as for `c`. Default equal.
    pub fn class_weight(mut self, class_weight: ClassWeight) -> Self {
        self.0.class_weight = class_weight;
        self
    }

    /// Whether to give probabilities, by Platt scaling on five held-out folds. Default off.
    ///
    /// It costs five more fits. The folds know nothing of patients with several rows; a `Pipeline`
    /// does, and calibrates by itself.
    pub fn probabilities(mut self, probabilities: bool) -> Self {
        self.0.probabilities = probabilities;
        self
    }

    /// How far from optimal the margins of training rows may be. Default 0.001.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.0.tolerance = tolerance;
        self
    }

    /// Steps after which the solver stops, with a [warning](crate::Classifier::warning).
    /// Default ten million, or 100 per row if that is more.
    pub fn max_iterations(mut self, max_iterations: usize) -> Self {
        self.0.max_iterations = Some(max_iterations);
        self
    }

    /// The most memory for kernel values. Default 200.
    pub fn cache_megabytes(mut self, cache_megabytes: usize) -> Self {
        self.0.cache_megabytes = cache_megabytes;
        self
    }
}

impl Default for SvmValidParams {
    fn default() -> Self {
        Self {
            kernel: None,
            softness: Softness::C(1.0),
            class_weight: ClassWeight::Equal,
            probabilities: false,
            tolerance: 1e-3,
            max_iterations: None,
            cache_megabytes: 200,
        }
    }
}

impl SvmValidParams {
    fn check(&self) -> Result<()> {
        self.kernel.map_or(Ok(()), Kernel::check)?;
        match self.softness {
            Softness::C(c) => require(c.is_normal() && c > 0.0, "c", c, "finite and above 0")?,
            Softness::Nu(nu) => require(nu > 0.0 && nu <= 1.0, "nu", nu, "above 0 and at most 1")?,
        }
        require((1e-6..=1.0).contains(&self.tolerance), "tolerance", self.tolerance, "from 0.000001 to 1")?;
        require(self.max_iterations != Some(0), "max_iterations", 0, "at least 1")?;
        require(self.cache_megabytes > 0, "cache_megabytes", 0, "at least 1")?;
        self.class_weight.check()
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Svm> {
        SvmRows::unshared(rows)?.fit(self)
    }
}
