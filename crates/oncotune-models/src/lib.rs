//! Fast binary classifiers: gradient boosting, forests, SVMs, rule trees and baselines.
//!
//! Every model is used alike: start from its `params()`, set what you need, [`train`](Train::train) on a
//! [`TrainingSet`], and ask the [`Classifier`] for scores, probabilities or classes.
//!
//! ```
//! use ndarray::{Array2, array};
//! use oncotune_models::{Booster, Classifier, Train, TrainingSet};
//!
//! let x = Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
//! let labels: Vec<bool> = (0..100).map(|row| row >= 60).collect();
//!
//! let booster = Booster::params().rounds(50).max_depth(3).train(&TrainingSet::new(x.view(), &labels)?)?;
//! assert_eq!(booster.classes(array![[10.0], [90.0]].view())?, array![false, true]);
//! # Ok::<(), oncotune_models::Error>(())
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | [`boosting`] | Gradient-boosted trees, with early stopping, importance and SHAP values |
//! | [`forest`], [`adaboost`] | Random forests, bagging, extra trees and AdaBoost, on the same tree engine |
//! | [`svm`], [`logistic`] | Support vector machines and logistic regression |
//! | [`rule_tree`] | Decision lists short enough to check by eye |
//! | [`baselines`] | Nearest neighbours, discriminants, naive Bayes, a perceptron and CART |
//! | [`calibration`] | Probabilities from any scores |
//! | [`linfa_adapter`], [`contract`] | Models from linfa, and the checks that any model should pass |
//!
//! Parameters are also linfa's `Fit`, and models its `Predict`. Threads come from rayon's current pool,
//! and the same seed gives the same bits on any number of them.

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
