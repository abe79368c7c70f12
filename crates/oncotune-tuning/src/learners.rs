//! The built-in model families, ready to tune. [`Tunable`](crate::Tunable) makes any other.
//!
//! ```
//! use oncotune_optimizers::Space;
//! use oncotune_tuning::{Learner, learners::Boosting};
//!
//! assert_eq!(Boosting::new().space().dimensions().len(), 7);
//! let two = Boosting::over(Space::new().integer("max_depth", 2, 10).log("l2", 0.1, 100.0));
//! ```

mod boosting;
mod svm;

pub use boosting::Boosting;
pub use svm::SupportVectors;
