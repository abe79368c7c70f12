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
                Values::Numbers(numbers) => push_number(&mut text, numbers[row])?,
                Values::Text { codes, .. } => {
                    text.extend(levels.get(codes[row] as usize).map_or(&[][..], |level| level.as_bytes()));
                }
            }
            text.push(if index + 1 < columns.len() { b'\t' } else { b'\n' });
        }
    }
    Ok(text)
}

/// Writes what `Display` would, several times faster for the short decimals that most cells are.
fn push_number(text: &mut Vec<u8>, number: f64) -> io::Result<()> {
    const SCALE: u64 = 1_000_000;
    // Most of the paper's features are codes of one or two digits.
    let code = number as i8;
    if f64::from(code).to_bits() == number.to_bits() && (-99..100).contains(&code) {
        let digits = code.unsigned_abs();
        let spelt = [b'-', b'0' + digits / 10, b'0' + digits % 10];
        // Each byte is written, and taken back if it is not needed: that is faster than a branch.
        for (byte, is_needed) in spelt.into_iter().zip([code < 0, digits > 9, true]) {
            text.push(byte);
            text.truncate(text.len() - usize::from(!is_needed));
        }
        return Ok(());
    }
    let size = number.abs();
    let millionths = (size * SCALE as f64 + 0.5) as u64;
    if !(1e-6..1e9).contains(&size) && number.to_bits() != 0 || millionths as f64 / SCALE as f64 != size {
        return write!(text, "{number}");
    }
    text.extend(number.is_sign_negative().then_some(b'-'));
    let (start, mut whole, mut fraction) = (text.len(), millionths / SCALE, millionths % SCALE);
    while whole > 0 || text.len() == start {
        text.push(b'0' + (whole % 10) as u8);
        whole /= 10;
    }
    text[start..].reverse();
    text.extend((fraction > 0).then_some(b'.'));
    while fraction > 0 {
        text.push(b'0' + (fraction * 10 / SCALE) as u8);
        fraction = fraction * 10 % SCALE;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_display_writes_them() {
        let scaled =
            (0..3000).flat_map(|n| [1.0, -7.0, 1e3, 1e6, 1e8, 1e-6].map(|by| f64::from(n * 37) / by));
        for number in
            scaled.chain((-130..130).map(f64::from)).chain([999_999_999.999_999, 1e300, f64::INFINITY])
        {
            let mut text = Vec::new();
            push_number(&mut text, number).unwrap();
            assert_eq!(String::from_utf8(text).unwrap(), number.to_string());
        }
    }
}
