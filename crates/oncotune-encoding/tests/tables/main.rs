//! Tables, cohorts and recipes, through the public API.

mod cohorts;
mod context;
mod properties;
mod real_data;
mod recipes;
mod text;
#[cfg(feature = "workbooks")]
mod workbooks;

use std::io::Cursor;

use oncotune_encoding::{ReadOptions, Result, Table};

fn read_with(options: &ReadOptions, bytes: impl AsRef<[u8]>) -> Result<Table> {
    options.read_from("t.csv", Cursor::new(bytes.as_ref().to_vec()))
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table> {
    read_with(&ReadOptions::new(), bytes)
}

/// A column's cells between bars, with `_` for a missing one.
fn cells(table: &Table, name: &str) -> String {
    let column = table.column(name).unwrap();
    (0..table.rows()).map(|row| column.get(row).unwrap_or("_".into())).collect::<Vec<_>>().join("|")
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
fn assert_noted(notes: &[String], part: &str) {
    assert!(notes.iter().any(|note| note.contains(part)), "{notes:?}");
}
