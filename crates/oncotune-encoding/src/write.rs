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

const RECENT_BITS: u32 = 12;

/// Cells that are spelt a column at a time, where branches are foreseeable, before they are joined in rows.
const BLOCK_CELLS: usize = 1024;

/// A cell and its tab, padded so that copying them takes no call and no branch.
#[derive(Clone, Copy, Debug)]
struct Spelt {
    bytes: [u8; 23],
    /// 0 for a cell that does not fit.
    length: u8,
}

impl Spelt {
    const EMPTY: Self = Self { bytes: [b'\t'; 23], length: 1 };

    fn new(cell: &[u8]) -> Self {
        let mut spelt = Self { length: 0, ..Self::EMPTY };
        if cell.len() < spelt.bytes.len() {
            spelt.bytes[..cell.len()].copy_from_slice(cell);
            spelt.length = cell.len() as u8 + 1;
        }
        spelt
    }
}

impl<W: Write> TsvWriter<W> {
    /// Each table goes to `out` in one piece, so it needs no buffer.
    pub fn new(out: W) -> Self {
        let recent = vec![(f64::NAN.to_bits(), Spelt::EMPTY); 1 << RECENT_BITS];
        Self { out, has_header: false, text: Vec::new(), recent }
    }

    /// Writes the rows, after the header if they are the first. A missing cell is empty.
    pub fn write(&mut self, table: &Table) -> io::Result<()> {
        self.text.clear();
        if !std::mem::replace(&mut self.has_header, true) {
            let names: Vec<_> = table.names().map(|name| escape(name, '\t')).collect();
            writeln!(self.text, "{}", names.join("\t"))?;
        }
        let (columns, width) = (table.columns(), table.columns().len().max(1));
        let levels = columns.iter().map(|column| match column.values() {
            Values::Text { levels, .. } => {
                levels.iter().map(|text| Spelt::new(escape(text, '\t').as_bytes())).collect()
            }
            Values::Numbers(_) => Vec::new(),
        });
        let levels: Vec<Vec<_>> = levels.collect();
        let block_rows = BLOCK_CELLS.div_ceil(width);
        let mut block = vec![Spelt::EMPTY; block_rows * width];
        for first in (0..table.rows()).step_by(block_rows) {
            for (index, (column, levels)) in columns.iter().zip(&levels).enumerate() {
                let cells = block.chunks_exact_mut(width).map(|row| &mut row[index]);
                match column.values() {
                    Values::Numbers(numbers) => {
                        for (cell, &number) in cells.zip(&numbers[first..]) {
                            *cell = self.spell(number)?;
                        }
                    }
                    Values::Text { codes, .. } => cells.zip(&codes[first..]).for_each(|(cell, &code)| {
                        *cell = *levels.get(code as usize).unwrap_or(&Spelt::EMPTY);
                    }),
                }
            }
            for (cells, row) in block.chunks_exact(width).zip(first..table.rows()) {
                self.push_row(cells, |index| columns[index].get(row).unwrap_or_default());
            }
        }
        self.out.write_all(&self.text)?;
        self.out.flush()
    }

    #[inline]
    fn spell(&mut self, number: f64) -> io::Result<Spelt> {
        let bits = number.to_bits();
        let hash = (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS);
        let known = &mut self.recent[hash as usize];
        if known.0 != bits {
            let start = self.text.len();
            if !number.is_nan() {
                push_number(&mut self.text, number)?;
            }
            *known = (bits, Spelt::new(&self.text[start..]));
            self.text.truncate(start);
        }
        Ok(known.1)
    }

    fn push_row<'a>(&mut self, cells: &[Spelt], long: impl Fn(usize) -> Cow<'a, str>) {
        let (mut end, room) = (self.text.len(), size_of_val(cells));
        self.text.resize(end + room, 0);
        for (index, cell) in cells.iter().enumerate() {
            self.text[end..][..cell.bytes.len()].copy_from_slice(&cell.bytes);
            end += usize::from(cell.length);
            if cell.length == 0 {
                self.text.truncate(end);
                self.text.extend(escape(&long(index), '\t').as_bytes());
                end = self.text.len() + 1;
                self.text.resize(end + (cells.len() - index) * size_of::<Spelt>(), b'\t');
            }
        }
        self.text.truncate(end - 1);
        self.text.push(b'\n');
    }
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
