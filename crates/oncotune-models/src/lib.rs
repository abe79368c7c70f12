//! Fast binary classifiers: gradient boosting, forests, SVMs, rule trees and baselines.

mod classifier;
mod distinct;
mod error;
mod params;
mod training_set;

pub use classifier::{Classifier, Train, logit, sigmoid};
pub use error::{Error, Result};
pub use training_set::TrainingSet;
