//! The command-line and printing code that the examples share.

pub mod console;
pub mod results;
mod study;

pub use study::StudyArgs;
