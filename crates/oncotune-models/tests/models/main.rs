//! The models through their public interface.

mod baselines;
mod boosting;
mod contract;
mod forest;
mod logistic;
mod margins;
mod shap;
mod trees;
