//! Fast binary classifiers: gradient boosting, forests, SVMs, rule trees and baselines.

pub mod adaboost;
pub mod baselines;
pub mod boosting;
pub mod calibration;
mod class_weight;
mod classifier;
pub mod contract;
mod design;
mod distinct;
mod error;
pub mod forest;
pub mod linfa_adapter;
pub mod logistic;
mod params;
pub mod rule_tree;
mod simd;
pub mod svm;
mod training_set;
mod trees;

pub use adaboost::{AdaBoost, AdaBoostParams};
pub use baselines::{BernoulliBayes, Cart, Discriminant, Neighbours, Perceptron};
pub use boosting::{Booster, BoosterParams};
pub use calibration::Calibration;
pub use class_weight::ClassWeight;
pub use classifier::{Classifier, Train, logit, sigmoid};
pub use error::{Error, Result};
pub use forest::{Forest, ForestParams};
pub use linfa_adapter::Linfa;
pub use logistic::{Logistic, LogisticParams};
pub use rule_tree::{RuleTree, RuleTreeParams};
pub use svm::{Kernel, Svm, SvmParams};
pub use training_set::TrainingSet;
pub use trees::{Importance, ShapValues};
