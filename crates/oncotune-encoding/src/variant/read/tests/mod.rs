//! The variant readers, on invented files and on real ones.

mod properties;
mod real;
mod tables;
mod vcf;

use crate::{
    Result, Table,
    variant::{VariantReader, Variants},
};

/// Spaces stand for tabs, and `~` for a space.
fn file(text: &str) -> String {
    text.lines().map(|line| line.trim().replace(' ', "\t").replace('~', " ") + "\n").collect()
}

fn open(reader: &VariantReader, text: &str) -> Result<Variants> {
    reader.open_bytes("calls", file(text).into_bytes())
}

fn read(reader: &VariantReader, text: &str) -> Result<Table> {
    open(reader, text)?.into_table()
}

/// The named columns of each row, with `_` for a missing cell.
#[track_caller]
fn cells(table: &Table, names: &str) -> Vec<String> {
    let columns: Vec<_> = names.split(' ').map(|name| table.column(name).unwrap()).collect();
    let row = |row| {
        columns.iter().map(|column| column.get(row).unwrap_or("_".into())).collect::<Vec<_>>().join(" ")
    };
    (0..table.rows()).map(row).collect()
}

#[track_caller]
fn rows(text: &str, names: &str) -> Vec<String> {
    cells(&read(&VariantReader::new(), text).unwrap(), names)
}

#[track_caller]
fn assert_refused(result: Result<Table>, words: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[track_caller]
fn assert_noted(table: &Table, words: &str) {
    assert!(table.notes().iter().any(|note| note.contains(words)), "{:?}", table.notes());
}
