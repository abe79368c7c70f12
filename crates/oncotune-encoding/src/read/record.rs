//! One row of cells, and how a line of delimited text splits into one.

use std::ops::Range;

use super::{Source, scan, word::Window};
use crate::{Error, Result, limits};

/// Gives every cell a whole [`Window`].
const PADDING: &str = "                                        ";

/// The cells of one row, without their quotes and surrounding spaces.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    text: String,
    cells: Vec<Range<u32>>,
    line: usize,
}

impl Record {
    /// A cell's text, which is empty past the end of the row.
    #[inline]
    pub(crate) fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| trim(&self.text[cell.start as usize..cell.end as usize]))
    }

    /// A cell with any spaces around it, and its length, if it can be had quickly.
    #[inline]
    pub(super) fn window(&self, column: usize) -> Option<(&Window, usize)> {
        let cell = self.cells.get(column)?;
        Some((
            self.text.as_bytes().get(cell.start as usize..)?.first_chunk()?,
            (cell.end - cell.start) as usize,
        ))
    }

    /// The bytes that the row takes.
    pub(super) fn size(&self) -> usize {
        self.text.len() + size_of_val(&*self.cells)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|column| self.get(column))
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// The line on which the row starts, counting from 1.
    pub(crate) fn line(&self) -> usize {
        self.line
    }

    /// The cells that have text, each with its column.
    pub(super) fn filled(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.iter().enumerate().filter(|(_, text)| !text.is_empty())
    }

    pub(super) fn is_comment(&self) -> bool {
        self.get(0).starts_with('#')
    }

    /// The row on one line, for notes and preambles.
    pub(super) fn joined(&self, separator: char) -> String {
        let joined = self.iter().collect::<Vec<_>>().join(separator.encode_utf8(&mut [0; 4]));
        joined.trim_end_matches(separator).to_owned()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.iter().all(str::is_empty)
    }

    pub(super) fn reset(&mut self, line: usize) {
        self.text.clear();
        self.cells.clear();
        self.line = line;
    }

    /// Reads the next row in place of this one, and says whether there was one.
    pub(super) fn read(&mut self, source: &mut Source, separator: u8) -> Result<bool> {
        self.reset(source.line() + 1);
        let Some(line) = source.next_line()? else { return Ok(false) };
        let mut open = self.split(line, separator, false);
        if open && line.starts_with('#') {
            // A quote in a comment opens nothing.
            self.push("");
            open = false;
        }
        while open && self.text.len() <= limits::LINE_BYTES {
            let Some(line) = source.next_line()? else { break };
            self.text.push('\n');
            open = self.split(line, separator, true);
        }
        // Two stray quotes, such as ditto marks, would swallow the rows between them.
        let separators = |cell: &str| cell.bytes().filter(|&byte| byte == separator).count();
        let swallows =
            |cell: &str| cell.contains('\n') && self.len() > 3 && separators(cell) + 1 >= self.len();
        let problem = if open
            || source.line() > self.line
                && separator != b' '
                && self.iter().any(|cell| swallows(cell) && !is_prose(cell))
        {
            "a cell opens with a quote that is never closed; close or remove it".to_owned()
        } else if self.len() > limits::COLUMNS {
            format!("the line has more than the limit of {} columns", limits::COLUMNS)
        } else {
            return Ok(true);
        };
        Err(Error::line(source.name(), self.line, problem))
    }

    /// Adds a line's cells, and says whether the last is still inside its quotes.
    pub(super) fn split(&mut self, line: &str, separator: u8, open: bool) -> bool {
        if !open && self.split_simple(line, separator) {
            return false;
        }
        self.split_quoted(line, separator, open)
    }

    /// Splits a line whose quotes, if any, only wrap whole cells; or says that it has others.
    fn split_simple(&mut self, line: &str, separator: u8) -> bool {
        self.text.push_str(line);
        self.text.push_str(PADDING);
        let (bytes, mut start, mut quotes) = (line.as_bytes(), 0, 0);
        scan::blocks(
            bytes,
            [separator, b'"'],
            #[inline(always)]
            |offset, [mut separators, found]| {
                quotes += found.count_ones();
                if self.cells.len() < limits::COLUMNS {
                    for _ in 0..separators.count_ones() {
                        let end = offset + scan::pop(&mut separators);
                        self.cells.push(start..end);
                        start = end + 1;
                    }
                }
            },
        );
        self.cells.push(start..line.len() as u32);
        for cell in self.cells.iter_mut().take(if quotes > 0 { usize::MAX } else { 0 }) {
            if let [b'"', .., b'"'] = bytes[cell.start as usize..cell.end as usize] {
                (*cell, quotes) = (cell.start + 1..cell.end - 1, quotes - 2);
            }
        }
        if quotes > 0 {
            self.reset(self.line);
        }
        quotes == 0
    }

    fn split_quoted(&mut self, mut rest: &str, separator: u8, mut open: bool) -> bool {
        while self.len() <= limits::COLUMNS {
            if !open && let Some(inside) = rest.trim_start_matches(' ').strip_prefix('"') {
                (rest, open) = (inside, true);
            }
            while open {
                let quote = rest.bytes().position(|byte| byte == b'"');
                self.text.push_str(&rest[..quote.unwrap_or(rest.len())]);
                let Some(quote) = quote else { return true };
                rest = &rest[quote + 1..];
                open = rest.starts_with('"');
                if open {
                    self.text.push('"');
                    rest = &rest[1..];
                }
            }
            let end = rest.bytes().position(|byte| byte == separator);
            self.push(&rest[..end.unwrap_or(rest.len())]);
            let Some(end) = end else { break };
            rest = &rest[end + 1..];
        }
        false
    }

    /// Ends a cell with this text.
    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.cells.push(self.cells.last().map_or(0, |cell| cell.end)..self.text.len() as u32);
    }
}

/// Whether a space follows each comma and semicolon, as in a sentence and not in rows.
fn is_prose(text: &str) -> bool {
    !text.contains('\t') && text.split([',', ';']).skip(1).all(|rest| rest.starts_with(char::is_whitespace))
}

#[inline]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [] => text,
        [only] if only.is_ascii_graphic() => text,
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => {
            text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}'))
        }
    }
}
