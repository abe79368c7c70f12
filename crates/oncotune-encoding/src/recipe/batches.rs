//! Opens a file in the way that an encoder needs.

use std::path::Path;

use super::Encoder;
use crate::{
    Column, Error, Result, Table,
    read::{Records, collect_rows},
    variant::{COLUMNS, VariantReader, Variants},
};

/// The columns that tell one variant from another.
const VARIANT_NAMES: [&str; 7] = ["chrom", "pos", "ref", "alt", "sample", "gene", "protein_change"];

/// A file's rows in order, a table at a time, with the columns that an [`Encoder`] reads.
pub struct Batches {
    rows: Rows,
    /// Settled by the first batch, so that all agree.
    identifiers: Option<Vec<String>>,
}

enum Rows {
    Variants(Box<Variants>),
    /// With the encoder's name for each column that the user has mapped, and the file's.
    Plain(Box<Records>, Vec<(String, String)>),
}

impl Encoder {
    /// Whether the features are the myeloid paper's, or build on them.
    pub fn uses_paper_features(&self) -> bool {
        self.source().reads_variants()
    }

    /// Opens a file of new rows, to be read in constant memory.
    ///
    /// It is read as variants if the encoder was fitted on variants. Otherwise it is a plain table, to
    /// which the `reader`'s table options apply, and whose columns its maps rename.
    pub fn open(&self, path: impl AsRef<Path>, reader: &VariantReader) -> Result<Batches> {
        let canonical: Vec<_> = self.inputs().into_iter().filter(|name| COLUMNS.contains(name)).collect();
        if matches!(self.source(), super::source::Fitted::Columns) {
            match reader.open_plain(path.as_ref(), &canonical)? {
                Some((records, maps)) => {
                    return Ok(Batches { rows: Rows::Plain(records.into(), maps), identifiers: None });
                }
                None if canonical.is_empty() => {
                    let problem =
                        "the model was not trained on variants, so it takes no VCF, sample or VAF unit";
                    return Err(Error::file(&path.as_ref().display().to_string(), problem));
                }
                None => {}
            }
        }
        let encoder = self.clone();
        let variants = reader.clone().keep_if(move |name| encoder.reads(name)).open(path)?;
        Ok(Batches { rows: Rows::Variants(variants.into()), identifiers: None })
    }
}

impl Batches {
    /// The next `rows` rows or fewer, or `None` after the last. A file without rows gives one empty batch.
    pub fn next_batch(&mut self, rows: usize) -> Result<Option<Table>> {
        let batch = match &mut self.rows {
            Rows::Variants(variants) => variants.next_batch(rows)?,
            Rows::Plain(records, maps) => {
                let mut table = collect_rows(records, rows.max(1))?;
                for (name, column) in maps {
                    let renamed = table.column(column)?.renamed(name);
                    table = table.with_column(renamed)?;
                }
                match self.identifiers {
                    None => Some(table),
                    Some(_) => (table.rows() > 0).then(|| table.into_part()),
                }
            }
        };
        if let (None, Some(table)) = (&self.identifiers, &batch) {
            let identifies = |column: &&Column| match self.rows {
                Rows::Variants(_) => VARIANT_NAMES.contains(&column.name()),
                Rows::Plain(..) => column.is_identifier(),
            };
            self.identifiers =
                Some(table.columns().iter().filter(identifies).map(|column| column.name().into()).collect());
        }
        Ok(batch)
    }

    /// The names of the columns that identify a row. They are known from the first batch on.
    pub fn identifiers(&self) -> &[String] {
        self.identifiers.as_deref().unwrap_or_default()
    }

    /// Whether the rows are variants, in canonical columns.
    pub fn are_variants(&self) -> bool {
        matches!(self.rows, Rows::Variants(_))
    }

    /// What has been skipped, assumed or left missing so far, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        match &self.rows {
            Rows::Variants(variants) => variants.summary().notes(),
            Rows::Plain(records, _) => records.notes(),
        }
    }
}

impl std::fmt::Debug for Batches {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batches").field("identifiers", &self.identifiers).finish_non_exhaustive()
    }
}
