//! The suites. Each sits behind the cargo feature of its name.

use crate::{Bench, Result};

#[cfg(feature = "baselines")]
mod baselines;
#[cfg(feature = "boosting")]
mod boosting;
#[cfg(feature = "metrics")]
mod metrics;
#[cfg(any(feature = "baselines", feature = "tuning"))]
mod mvp;
#[cfg(feature = "optimizers")]
mod optimizers;
#[cfg(feature = "pipeline")]
mod pipeline;
#[cfg(feature = "report")]
mod report;
#[cfg(feature = "svm")]
mod svm;
#[cfg(feature = "tables")]
mod tables;
#[cfg(feature = "tuning")]
mod tuning;
#[cfg(feature = "variants")]
mod variants;

/// A function that declares and runs some cases.
pub type Suite = fn(&mut Bench) -> Result<()>;

/// The suites in this build, by name.
pub const ALL: &[(&str, Suite)] = &[
    #[cfg(feature = "boosting")]
    ("boosting", boosting::run),
    #[cfg(feature = "svm")]
    ("svm", svm::run),
    #[cfg(feature = "tuning")]
    ("tuning", tuning::run),
    #[cfg(feature = "optimizers")]
    ("optimizers", optimizers::run),
    #[cfg(feature = "metrics")]
    ("metrics", metrics::run),
    #[cfg(feature = "variants")]
    ("variants", variants::run),
    #[cfg(feature = "tables")]
    ("tables", tables::run),
    #[cfg(feature = "pipeline")]
    ("pipeline", pipeline::run),
    #[cfg(feature = "baselines")]
    ("baselines", baselines::run),
    #[cfg(feature = "report")]
    ("report", report::run),
];
