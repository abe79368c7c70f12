//! Every format takes one path: a layout (VCF or table) finds each called allele and its raw fields, a
//! binding says what the fields mean, and the interpreter makes a [`Variant`] of them.

mod binding;
mod dialect;
mod interpreter;
mod ion;
mod options;
mod other_info;
mod role;
mod summary;
mod tabular;
#[cfg(test)]
mod tests;
mod transcript;
mod unit;
mod value;
mod vcf;

use std::fmt;

use interpreter::{CELL_END, Interpreter, Row};
use options::{Input, Samples};
pub use options::{VafUnit, VariantReader};
pub use summary::{Format, ReadSummary, Skip};
use tabular::Tabular;
use vcf::Vcf;

use super::{Variant, columns};
use crate::{Error, Result, Table, read::ColumnBuilder};

enum Layout {
    Vcf(Box<Vcf>),
    Tabular(Box<Tabular>),
}

/// An open file of variants, read in order and in constant memory. It ends at its first error.
///
/// Tables of a VCF are read on rayon's current pool, and are the same on any number of threads.
///
/// ```
/// use oncotune_encoding::variant::{Skip, VariantReader};
///
/// let file = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS1\n\
///             chr9\t5073770\t.\tG\tT\t.\tPASS\t.\tGT:AD\t0/1:300,100\n\
///             chr9\t5073781\t.\tC\tA\t.\tPASS\t.\tGT:AD\t0/0:399,1\n";
/// let mut variants = VariantReader::new().open_bytes("run.vcf", file.as_bytes())?;
/// for variant in &mut variants {
///     assert_eq!(variant?.vaf, Some(0.25));
/// }
/// assert_eq!(variants.summary().skipped(Skip::ReferenceCall), 1);
/// # Ok::<(), oncotune_encoding::Error>(())
/// ```
pub struct Variants {
    layout: Layout,
    interpreter: Interpreter,
    has_ended: bool,
    batches: usize,
}

impl Variants {
    fn new(reader: &VariantReader, input: &Input) -> Result<Self> {
        if let Some(fraction) = reader.min_vaf.filter(|fraction| !(0.0..=1.0).contains(fraction)) {
            let problem = format!("is {fraction}, but must be a fraction from 0 to 1");
            return Err(Error::Parameter { name: "min_vaf", problem });
        }
        let mut source = input.source()?;
        let (layout, interpreter) = if vcf::is_vcf(&mut source)? {
            Vcf::open(source, reader).map(|(vcf, interpreter)| (Layout::Vcf(vcf.into()), interpreter))?
        } else {
            let (table, interpreter) = Tabular::open(source, input, reader)?;
            (Layout::Tabular(table.into()), interpreter)
        };
        for (column, is_filtered) in
            [("vaf", reader.min_vaf.is_some()), ("depth", reader.min_depth.is_some())]
        {
            if is_filtered && !interpreter.gives(column) {
                let problem =
                    format!("nothing gives `{column}` to filter on; name its column (--map {column}=COLUMN)");
                return Err(Error::file(&interpreter.summary.file, problem));
            }
        }
        Ok(Self { layout, interpreter, has_ended: false, batches: 0 })
    }

    /// What has been read and skipped so far.
    pub fn summary(&self) -> &ReadSummary {
        &self.interpreter.summary
    }

    /// The next `rows` variants or fewer as a table, or `None` after the last.
    ///
    /// Every batch has the same columns: the canonical ones for which the file has a source, then the
    /// kept ones. A file without variants gives one empty batch.
    pub fn next_batch(&mut self, rows: usize) -> Result<Option<Table>> {
        self.fill(rows.max(1))?;
        let queued = self.interpreter.rows.len().min(rows.max(1));
        let rows: Vec<Row> = self.interpreter.rows.drain(..queued).collect();
        self.batches += 1;
        let batch = match self.batches {
            1 => Some(self.table(&rows)?),
            _ if rows.is_empty() => None,
            _ => Some(self.table(&rows)?.into_part()),
        };
        self.interpreter.spent = rows;
        Ok(batch)
    }

    /// All the remaining variants as one table, with the summary in its notes.
    pub fn into_table(mut self) -> Result<Table> {
        self.fill(usize::MAX)?;
        let rows = Vec::from(std::mem::take(&mut self.interpreter.rows));
        Ok(self.table(&rows)?.with_notes(self.summary().notes()))
    }

    /// Reads on until so many rows are queued, or the file ends.
    fn fill(&mut self, rows: usize) -> Result<()> {
        while self.interpreter.rows.len() < rows && !self.has_ended {
            if let Layout::Vcf(vcf) = &mut self.layout {
                vcf.read_ahead(rows - self.interpreter.rows.len(), &mut self.interpreter);
                if self.interpreter.rows.len() >= rows {
                    break;
                }
            }
            let advanced = match &mut self.layout {
                Layout::Vcf(vcf) => vcf.advance(&mut self.interpreter),
                Layout::Tabular(table) => table.advance(&mut self.interpreter),
            };
            self.has_ended = !matches!(advanced, Ok(true));
            if !advanced.inspect_err(|_| self.interpreter.rows.clear())? {
                self.finish()?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let Interpreter { summary, reader, .. } = &mut self.interpreter;
        if let Layout::Tabular(table) = &self.layout {
            summary.remarks.extend(table.records.notes());
        }
        let filtered: usize =
            [Skip::FailedFilter, Skip::LowVaf, Skip::LowDepth].map(|skip| summary.skipped(skip)).iter().sum();
        match &reader.samples {
            Samples::Named(name)
                if summary.variants + filtered == 0 && summary.skipped(Skip::OtherSample) > 0 =>
            {
                Err(Error::file(&summary.file, format!("no row belongs to sample `{name}`")))
            }
            _ => Ok(()),
        }
    }

    fn table(&self, rows: &[Row]) -> Result<Table> {
        let kept = self.interpreter.binding.kept();
        let is_wanted = |name: &str| self.interpreter.gives(name) && kept.iter().all(|kept| kept.1 != name);
        let mut columns = columns::canonical(rows.iter().map(|row| &row.variant), is_wanted);
        let mut builders: Vec<_> = kept.iter().map(|_| ColumnBuilder::default()).collect();
        for row in rows {
            builders.iter_mut().zip(row.kept.split(CELL_END)).for_each(|(builder, cell)| builder.push(cell));
        }
        for (builder, (_, name)) in builders.into_iter().zip(kept) {
            columns.push(match &self.layout {
                Layout::Vcf(_) => builder.finish(name),
                Layout::Tabular(table) => table.records.finish(builder, name)?,
            });
        }
        Ok(Table::new(columns)?.with_lines(&self.summary().file, rows.iter().map(|row| row.line)))
    }
}

impl Iterator for Variants {
    type Item = Result<Variant>;

    fn next(&mut self) -> Option<Result<Variant>> {
        self.fill(1).map(|()| self.interpreter.rows.pop_front().map(|row| row.variant)).transpose()
    }
}

impl fmt::Debug for Variants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Variants").field("summary", self.summary()).finish_non_exhaustive()
    }
}
