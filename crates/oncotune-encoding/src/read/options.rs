use std::path::Path;

use super::{ColumnBuilder, Record, Records};
use crate::{Result, Table};

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1.5`, and `1,500` is fifteen hundred.
    Point,
    /// `1,5`, and `1.500` is fifteen hundred.
    Comma,
}

/// Settles what a file leaves open. Whatever is not set is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub(super) separator: Option<char>,
}

impl ReadOptions {
    /// Leaves everything to the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads delimited text, gzipped or not, or a workbook.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let mut records = Records::open(path, self)?;
        let mut builders: Vec<_> = records.header().iter().map(|_| ColumnBuilder::default()).collect();
        let (mut record, mut lines) = (Record::default(), Vec::new());
        while records.read(&mut record)? {
            builders.iter_mut().zip(record.iter()).for_each(|(builder, cell)| builder.push(cell));
            lines.push(record.line());
        }
        let columns = builders.into_iter().zip(records.header()).map(|(builder, name)| builder.finish(name));
        Ok(Table::new(columns)?.with_lines(records.name(), lines).with_notes(records.notes()))
    }
}
