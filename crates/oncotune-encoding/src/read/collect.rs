//! Turns rows into columns: one thread splits the next rows, while others read the cells of the last.

use rayon::prelude::*;

use super::{ColumnBuilder, Record, Records};
use crate::{Result, Table};

/// Rows that stay in the first-level cache while one column after another takes its cells.
const STEP: usize = 32;
/// The sizes of a batch from which threads pay, and at which it ends.
const SHARED_BYTES: usize = 1 << 17;
const MOST_BYTES: usize = 1 << 19;

/// Rows that are split but not yet read. It keeps its memory for the next.
#[derive(Default)]
struct Batch {
    records: Vec<Record>,
    count: usize,
    bytes: usize,
}

impl Batch {
    /// Splits the next rows and notes their lines, up to `most` in all. Says whether more may follow.
    fn fill(&mut self, records: &mut Records, lines: &mut Vec<usize>, most: usize) -> Result<bool> {
        // Batches grow with the table, so that a small one needs little memory.
        let grown = lines.len() / 16;
        let wanted = if grown > STEP && rayon::current_num_threads() > 1 { grown } else { STEP };
        (self.count, self.bytes) = (0, 0);
        while self.count < wanted && self.bytes < MOST_BYTES {
            self.records.resize_with(self.records.len().max(self.count + 1), Record::default);
            let record = &mut self.records[self.count];
            if lines.len() == most || !records.read(record)? {
                return Ok(false);
            }
            lines.push(record.line());
            (self.count, self.bytes) = (self.count + 1, self.bytes + record.size());
        }
        Ok(true)
    }

    /// Gives their cells to the columns from `first` on.
    fn pour(&self, builders: &mut [ColumnBuilder], first: usize) {
        for records in self.records[..self.count].chunks(STEP) {
            builders
                .iter_mut()
                .zip(first..)
                .for_each(|(builder, column)| builder.push_cells(records, column));
        }
    }
}

/// The next `rows` rows, or all that are left.
pub(crate) fn collect_rows(records: &mut Records, rows: usize) -> Result<Table> {
    let mut builders: Vec<_> = records.header().iter().map(|_| ColumnBuilder::default()).collect();
    let (mut batch, mut next, mut lines) = (Batch::default(), Batch::default(), Vec::new());
    while batch.fill(records, &mut lines, rows)? {
        if batch.bytes < SHARED_BYTES || rayon::current_num_threads() == 1 {
            batch.pour(&mut builders, 0);
            continue;
        }
        let width = builders.len().div_ceil(2 * rayon::current_num_threads()).max(1);
        rayon::scope(|_| -> Result<()> {
            loop {
                let parts = builders.par_chunks_mut(width).enumerate();
                let pour = || parts.for_each(|(part, builders)| batch.pour(builders, part * width));
                let (has_more, ()) = rayon::join(|| next.fill(records, &mut lines, rows), pour);
                std::mem::swap(&mut batch, &mut next);
                if !has_more? {
                    return Ok(());
                }
            }
        })?;
        break;
    }
    batch.pour(&mut builders, 0);

    let mut columns = Vec::new();
    for (index, (builder, name)) in builders.into_iter().zip(records.header()).enumerate() {
        let column = records.finish(builder, name)?;
        if !name.is_empty() {
            columns.push(column);
        } else if !column.is_blank() {
            columns.push(column.renamed(format!("column {}", index + 1)));
        }
    }
    Ok(Table::new(columns)?.with_lines(records.name(), lines))
}
