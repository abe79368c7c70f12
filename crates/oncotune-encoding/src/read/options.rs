use std::{io::Read, path::Path};

use super::{DecimalMark, Records, Source, collect_rows};
use crate::{Column, Result, Table, Values, table::Kind};

/// Settles what a file leaves open. Whatever is not set is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub(super) sheet: Option<String>,
    pub(super) separator: Option<char>,
    pub(crate) decimal_mark: Option<DecimalMark>,
    pub(super) header_line: Option<usize>,
    pub(super) data_line: Option<usize>,
    pub(crate) missing: Vec<String>,
}

impl ReadOptions {
    /// Leaves everything to the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sheet to read, of a workbook in which several could be the data.
    pub fn sheet(self, name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// The ASCII character between the cells of a text file.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The decimal mark, which decides whether `1,234` is above a thousand or below two.
    pub fn decimal_mark(self, mark: DecimalMark) -> Self {
        Self { decimal_mark: Some(mark), ..self }
    }

    /// The line, or row of a sheet, that holds the columns' names, counting from 1.
    pub fn header_line(self, line: usize) -> Self {
        Self { header_line: Some(line), ..self }
    }

    /// The line, or row of a sheet, on which the data start, counting from 1.
    pub fn data_line(self, line: usize) -> Self {
        Self { data_line: Some(line), ..self }
    }

    /// More placeholders for a missing value, such as `-99`, in any column and any letter case.
    pub fn missing(mut self, placeholders: impl IntoIterator<Item = impl ToString>) -> Self {
        self.missing.extend(placeholders.into_iter().map(|text| text.to_string().trim().to_owned()));
        self
    }

    /// Reads delimited text, gzipped or not, or a workbook. The contents decide which, not the file's name.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        collect(Records::open(path, self)?)
    }

    /// As [`read`](Self::read), from any bytes; `name` stands for them in messages.
    pub fn read_from(&self, name: &str, bytes: impl Read + Send + 'static) -> Result<Table> {
        collect(Records::new(Source::new(name, bytes)?, self)?)
    }
}

fn collect(mut records: Records) -> Result<Table> {
    let table = collect_rows(&mut records, usize::MAX)?;
    let strays: Vec<_> = table.columns().iter().filter_map(note_stray_text).collect();
    Ok(table.with_notes(records.notes()).with_notes(strays))
}

fn note_stray_text(column: &Column) -> Option<String> {
    let Values::Text { levels, .. } = column.values() else { return None };
    levels.iter().find(|level| !level.starts_with(char::is_alphabetic))?;
    let mixed = matches!(column.kind_of_values(), Kind::Number | Kind::Mixed);
    Some(format!("{}.", mixed.then(|| column.to_numbers().err())??))
}
