//! Reads variant files and clinical tables, and encodes them as matrices.

pub mod cohort;
mod error;
pub mod limits;
pub mod predictors;
pub mod read;
pub mod recipe;
pub mod table;
pub mod variant;
pub mod write;

pub use cohort::{Cohort, Outcome, Receptors};
pub use error::{Error, Place, Result};
pub use read::{DecimalMark, ReadOptions};
pub use recipe::{Encoder, Impute, Recipe, Scale};
pub use table::{Column, Table, Values};
