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
    text: Vec<u8>,
    /// Numbers that were written lately, each at a hash of its bits. Most columns repeat a few.
    recent: Vec<(u64, Spelt)>,
}

/// A short cell, padded so that copying it takes no call and no branch.
#[derive(Clone, Copy, Debug, Default)]
struct Spelt {
    bytes: [u8; 23],
    length: u8,
}

impl Spelt {
    fn new(text: &[u8]) -> Option<Self> {
        let mut spelt = Self { length: text.len() as u8, ..Self::default() };
        spelt.bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(spelt)
    }

    #[inline]
    fn push_to(&self, text: &mut Vec<u8>) {
        let end = text.len() + usize::from(self.length);
        text.extend_from_slice(&self.bytes);
        text.truncate(end);
    }
}

const RECENT_BITS: u32 = 12;

impl<W: Write> TsvWriter<W> {
    /// Each table goes to `out` in one piece, so it needs no buffer.
    pub fn new(out: W) -> Self {
        let recent = vec![(f64::NAN.to_bits(), Spelt::default()); 1 << RECENT_BITS];
        Self { out, has_header: false, text: Vec::new(), recent }
    }

    /// Writes the rows, after the header if they are the first. A missing cell is empty.
    pub fn write(&mut self, table: &Table) -> io::Result<()> {
        let text = &mut self.text;
        text.clear();
        if !std::mem::replace(&mut self.has_header, true) {
            writeln!(
                text,
                "{}",
                table.names().map(|name| escape(name, '\t')).collect::<Vec<_>>().join("\t")
            )?;
        }
        let spell = |level: &String| Spelt::new(escape(level, '\t').as_bytes());
        let columns: Vec<(_, Vec<_>)> = (table.columns().iter())
            .map(|column| match column.values() {
                values @ Values::Text { levels, .. } => (values, levels.iter().map(spell).collect()),
                values => (values, Vec::new()),
            })
            .collect();
        for row in 0..table.rows() {
            for (values, spelt) in &columns {
                match values {
                    Values::Numbers(numbers) => push_recent(text, numbers[row], &mut self.recent)?,
                    Values::Text { codes, levels } => match spelt.get(codes[row] as usize) {
                        Some(Some(spelt)) => spelt.push_to(text),
                        Some(None) => text.extend(escape(&levels[codes[row] as usize], '\t').as_bytes()),
                        None => {}
                    },
                }
                text.push(b'\t');
            }
            text.truncate(text.len() - usize::from(!columns.is_empty()));
            text.push(b'\n');
        }
        self.out.write_all(text)?;
        self.out.flush()
    }
}

#[inline]
fn push_recent(text: &mut Vec<u8>, number: f64, recent: &mut [(u64, Spelt)]) -> io::Result<()> {
    let bits = number.to_bits();
    let known =
        &mut recent[((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize];
    if known.0 == bits {
        known.1.push_to(text);
    } else if !number.is_nan() {
        let start = text.len();
        push_number(text, number)?;
        *known = Spelt::new(&text[start..]).map_or(*known, |spelt| (bits, spelt));
    }
    Ok(())
}

/// Writes what `Display` would, several times faster for the short decimals that most cells are.
fn push_number(text: &mut Vec<u8>, number: f64) -> io::Result<()> {
    const SCALE: u64 = 1_000_000;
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
        let numbers: Vec<_> =
            scaled.chain([-0.0, 999_999_999.999_999, 1e300, 1e300, f64::INFINITY]).collect();
        let mut text = Vec::new();
        TsvWriter::new(&mut text)
            .write(&Table::new([crate::Column::numbers("x", numbers.clone())]).unwrap())
            .unwrap();
        let written: Vec<_> = str::from_utf8(&text).unwrap().lines().skip(1).collect();
        assert_eq!(written, numbers.iter().map(f64::to_string).collect::<Vec<_>>());
    }
}
