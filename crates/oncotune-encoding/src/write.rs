//! Writes cells so that users' text stays text in a spreadsheet.
//!
//! ```
//! use oncotune_encoding::write::escape;
//!
//! assert_eq!(escape("=1+1", '\t'), "'=1+1");
//! assert_eq!(escape("-0.5", '\t'), "-0.5");
//! assert_eq!(escape("two\tcells\n", '\t'), "two cells ");
//! assert_eq!(escape("FEC, then taxane", ','), "\"FEC, then taxane\"");
//! ```

use std::{
    borrow::Cow,
    io::{self, Write},
};

use crate::{Table, Values, read::notation::any_number};

/// The text as one cell of a line whose cells are divided by `separator`.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe before it; numbers and a lone `-` or
/// `+` do not. Tabs, line ends and other control characters become spaces, so that a row is always one
/// line. A cell that holds the separator or a quote is put in quotes.
pub fn escape(text: &str, separator: char) -> Cow<'_, str> {
    let mut cell = Cow::from(text);
    if text.contains(char::is_control) {
        cell = text.replace(char::is_control, " ").into();
    }
    let start = cell.trim_start();
    if start.starts_with(['=', '+', '-', '@']) && !matches!(start, "-" | "+") && any_number(start).is_none() {
        cell = format!("'{cell}").into();
    }
    if cell.contains([separator, '"']) {
        cell = format!("\"{}\"", cell.replace('"', "\"\"")).into();
    }
    cell
}

/// Writes tables with the same columns, such as the batches of one file, as tab-separated text under one header.
///
/// ```
/// use oncotune_encoding::{Column, Table, write::TsvWriter};
///
/// let table = Table::new([Column::text("gene", ["JAK2", ""]), Column::numbers("vaf", [0.5, 1.0])])?;
/// let mut text = Vec::new();
/// TsvWriter::new(&mut text).write(&table)?;
/// assert_eq!(text, b"gene\tvaf\nJAK2\t0.5\n\t1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct TsvWriter<W> {
    out: W,
    has_header: bool,
}

impl<W: Write> TsvWriter<W> {
    /// Each table goes to `out` in one piece, so it needs no buffer.
    pub fn new(out: W) -> Self {
        Self { out, has_header: false }
    }

    /// Writes the rows, after the header if they are the first. A missing cell is empty.
    pub fn write(&mut self, table: &Table) -> io::Result<()> {
        let with_header = !std::mem::replace(&mut self.has_header, true);
        self.out.write_all(&tsv(table, with_header)?)?;
        self.out.flush()
    }
}

fn tsv(table: &Table, with_header: bool) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(table.rows() * table.columns().len() * 6);
    if with_header {
        writeln!(text, "{}", table.names().map(|name| escape(name, '\t')).collect::<Vec<_>>().join("\t"))?;
    }
    let columns: Vec<(_, Vec<_>)> = (table.columns().iter())
        .map(|column| match column.values() {
            values @ Values::Text { levels, .. } => {
                (values, levels.iter().map(|level| escape(level, '\t')).collect())
            }
            values => (values, Vec::new()),
        })
        .collect();
    for row in 0..table.rows() {
        for (index, (values, levels)) in columns.iter().enumerate() {
            match values {
                Values::Numbers(numbers) if numbers[row].is_nan() => {}
                Values::Numbers(numbers) => write!(text, "{}", numbers[row])?,
                Values::Text { codes, .. } => {
                    text.extend(levels.get(codes[row] as usize).map_or(&[][..], |level| level.as_bytes()));
                }
            }
            text.push(if index + 1 < columns.len() { b'\t' } else { b'\n' });
        }
    }
    Ok(text)
}
