//! The models through their public interface.

mod baselines;
mod boosting;
mod contract;
mod forest;
mod linfa_adapter;
mod logistic;
mod margins;
mod shap;
mod svm;
mod trees;
