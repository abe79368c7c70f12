//! The models through their public interface.

mod logistic;
mod margins;
