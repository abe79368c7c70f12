//! Leak-free folds, pipelines, tuning and evaluation of binary classifiers.
