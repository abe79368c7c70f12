//! Fast binary classifiers: gradient boosting, forests, SVMs, rule trees and baselines.

pub mod calibration;
mod class_weight;
mod classifier;
mod distinct;
mod error;
pub mod logistic;
mod params;
mod simd;
mod training_set;

pub use calibration::Calibration;
pub use class_weight::ClassWeight;
pub use classifier::{Classifier, Train, logit, sigmoid};
pub use error::{Error, Result};
pub use logistic::{Logistic, LogisticParams};
pub use training_set::TrainingSet;
