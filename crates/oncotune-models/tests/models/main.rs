//! The models through their public interface.

mod baselines;
mod contract;
mod logistic;
mod margins;
