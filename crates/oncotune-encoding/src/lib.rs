//! Reads variant files and clinical tables, and encodes them as matrices.

mod error;
pub mod limits;
pub mod read;
pub mod table;

pub use error::{Error, Place, Result};
pub use read::{DecimalMark, ReadOptions};
pub use table::{Column, Table, Values};
