//! The command-line and printing code that the examples share.

pub mod clinical;
pub mod console;
pub mod results;
mod study;
mod table_args;
mod variant_args;

pub use study::StudyArgs;
pub use table_args::TableArgs;
pub use variant_args::VariantArgs;
