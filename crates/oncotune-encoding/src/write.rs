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

mod cell;

use std::{
    borrow::Cow,
    io::{self, Write},
};

use self::cell::{Cell, Spellings};
use crate::{Table, Values, read::notation::any_number};

/// The bytes from which whole rows are written out.
const PIECE: usize = 60 << 10;

/// The text as one cell of a line whose cells are divided by `separator`.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe before it; numbers and a lone `-` or
/// `+` do not. Tabs, line ends and other control characters become spaces, so that a row is always one
/// line. A cell that holds the separator or a quote is put in quotes.
pub fn escape(text: &str, separator: char) -> Cow<'_, str> {
    let mut cell = Cow::from(text);
    let is_plain = |byte: u8| byte.is_ascii_graphic() & (byte != b'"') & (char::from(byte) != separator);
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.bytes().all(is_plain) {
        return cell;
    }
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
    numbers: Spellings,
}

impl<W: Write> TsvWriter<W> {
    /// Text goes to `out` in large pieces, so it needs no buffer.
    pub fn new(out: W) -> Self {
        Self { out, has_header: false, numbers: Spellings::new() }
    }

    /// Writes the rows, after the header if they are the first. A missing cell is empty.
    pub fn write(&mut self, table: &Table) -> io::Result<()> {
        let mut text = Vec::new();
        if !std::mem::replace(&mut self.has_header, true) {
            writeln!(
                text,
                "{}",
                table.names().map(|name| escape(name, '\t')).collect::<Vec<_>>().join("\t")
            )?;
        }
        let columns = Vec::from_iter(table.columns().iter().map(|column| match column.values() {
            values @ Values::Text { levels, .. } => {
                let levels = levels.iter().map(|level| escape(level, '\t')).chain(["".into()]);
                (values, Vec::from_iter(levels.map(|level| (Cell::new(level.as_bytes()), level))))
            }
            values => (values, Vec::new()),
        }));
        for row in 0..table.rows() {
            for (values, levels) in &columns {
                match values {
                    Values::Numbers(numbers) => self.numbers.push(numbers[row], &mut text)?,
                    Values::Text { codes, .. } => {
                        match &levels[(codes[row] as usize).min(levels.len() - 1)] {
                            (Some(cell), _) => cell.push(&mut text),
                            (None, long) => text.extend(long.bytes().chain(*b"\t")),
                        }
                    }
                }
            }
            text.pop();
            text.push(b'\n');
            if text.len() >= PIECE {
                self.out.write_all(&text)?;
                text.clear();
            }
        }
        self.out.write_all(&text)?;
        self.out.flush()
    }
}
