//! Named columns of numbers or text, with missing cells. Every reader ends here.
//!
//! ```
//! use oncotune_encoding::{Column, Table};
//!
//! let table = Table::new([
//!     Column::numbers("age", [52.0, f64::NAN, 60.0]),
//!     Column::text("chemo", ["None", "Taxane", ""]),
//! ])?;
//! let last_two = table.select(&[1, 2]);
//! assert_eq!(last_two.column("age")?.to_numbers()?[1], 60.0);
//! assert_eq!(last_two.column("chemo")?.get(1), None);
//! # Ok::<(), oncotune_encoding::Error>(())
//! ```

mod column;
mod combine;
pub(crate) mod dictionary;
mod origin;
mod profile;

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

pub(crate) use column::gather;
pub use column::{Column, Values};
use foldhash::{HashMap, HashSet};
pub(crate) use origin::Origin;
pub use profile::{Kind, Profile};

use crate::{Error, Place, ReadOptions, Result, error::count};

/// Named columns of equal length. A clone shares the cells.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
    notes: Arc<Vec<String>>,
    /// For a wide table, each name's first and last column.
    index: OnceLock<Arc<HashMap<String, [usize; 2]>>>,
}

/// Up to so many columns, a search for a name is quicker than an index.
const FEW_COLUMNS: usize = 64;

impl Table {
    /// A table of these columns, which must be equally long.
    ///
    /// Two columns may share a name, as they do in some exports; asking for that name is then an error.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        let columns: Vec<Column> = columns.into_iter().collect();
        let table = Self { rows: columns.first().map_or(0, Column::len), columns, ..Self::default() };
        table.columns.iter().try_for_each(|column| table.check_length(column))?;
        Ok(table)
    }

    /// Reads delimited text, gzipped or not, or a workbook. [`ReadOptions`] settles what a file leaves open.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().read(path)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The columns' names, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.columns.iter().map(Column::name)
    }

    /// Whether a column has exactly this name.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The column of exactly this name; an error if there is none, or more than one.
    pub fn column(&self, name: &str) -> Result<&Column> {
        match self.find(name) {
            Some([first, last]) if first == last => Ok(&self.columns[first]),
            Some(_) => Err(Error::column(name, "appears more than once; rename or remove one")),
            None => {
                Err(Error::NoColumn { name: name.into(), available: self.names().map(Into::into).collect() })
            }
        }
    }

    /// The first and the last column of this name.
    fn find(&self, name: &str) -> Option<[usize; 2]> {
        if self.columns.len() <= FEW_COLUMNS {
            let is_named = |column: &Column| column.name() == name;
            return Some([self.columns.iter().position(is_named)?, self.columns.iter().rposition(is_named)?]);
        }
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::default();
            for (at, name) in self.names().enumerate() {
                index.entry(name.to_owned()).or_insert([at; 2])[1] = at;
            }
            Arc::new(index)
        });
        index.get(name).copied()
    }

    /// The same rows and notes with other columns.
    fn with_columns(&self, columns: Vec<Column>) -> Self {
        Self { columns, rows: self.rows, notes: self.notes.clone(), index: OnceLock::new() }
    }

    /// Adds a column at the end, or in place of those that have its name.
    pub fn with_column(mut self, column: Column) -> Result<Self> {
        if self.columns.is_empty() && self.rows == 0 {
            self.rows = column.len();
        }
        self.check_length(&column)?;
        let position = self.names().position(|name| name == column.name()).unwrap_or(self.columns.len());
        self.columns.retain(|other| other.name() != column.name());
        self.columns.insert(position, column);
        self.index.take();
        Ok(self)
    }

    /// The table without these columns. A name that it lacks is an error, since a misspelt
    /// name would leave a column in that was meant to go.
    pub fn without(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut dropped = HashSet::default();
        for name in names {
            let name = name.as_ref();
            if !self.has(name) {
                self.column(name)?;
            }
            dropped.insert(name.to_owned());
        }
        Ok(self.with_columns(
            self.columns.iter().filter(|column| !dropped.contains(column.name())).cloned().collect(),
        ))
    }

    /// Only these columns, in this order.
    pub fn only(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let columns = names.into_iter().map(|name| self.column(name.as_ref()).cloned());
        Ok(self.with_columns(columns.collect::<Result<_>>()?))
    }

    /// These rows, in this order; a row may be repeated.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { rows: rows.len(), index: self.index.clone(), ..self.with_columns(gather(&self.columns, rows)) }
    }

    /// The file and line that a row came from, for messages.
    pub fn place(&self, row: usize) -> Place {
        self.columns.iter().find_map(|column| column.origin()?.place(row)).unwrap_or(Place::Row(row))
    }

    /// What was skipped, assumed or left missing on the way to this table, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Adds to the [notes](Self::notes).
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        Arc::make_mut(&mut self.notes).extend(notes);
        self
    }

    /// Records the line of `file` that each row came from.
    pub(crate) fn with_lines(mut self, file: &str, lines: impl IntoIterator<Item = usize>) -> Self {
        let origin = Arc::new(Origin::new(file, lines));
        self.columns.iter_mut().for_each(|column| column.set_origin(origin.clone()));
        self
    }

    /// Marks these rows as part of a larger table, such as a batch or a fold, in which an empty column is
    /// no sign of a wrong file.
    pub fn into_part(mut self) -> Self {
        self.columns.iter_mut().for_each(Column::set_part);
        self
    }

    fn check_length(&self, column: &Column) -> Result<()> {
        if column.len() == self.rows {
            return Ok(());
        }
        let problem = format!("has {}, but the table has {}", count(column.len(), "row"), self.rows);
        Err(Error::column(column.name(), problem))
    }
}
