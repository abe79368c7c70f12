//! Reads tables as people save them.

mod builder;
pub(crate) mod cell;
mod gzip;
mod options;
mod record;
mod records;
mod source;

pub(crate) use builder::ColumnBuilder;
pub use options::{DecimalMark, ReadOptions};
pub(crate) use record::Record;
pub(crate) use records::Records;
pub(crate) use source::Source;
