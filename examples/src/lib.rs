//! The command-line and printing code that the examples share.

pub mod console;
pub mod results;
mod study;
mod variant_args;

pub use study::StudyArgs;
pub use variant_args::VariantArgs;
