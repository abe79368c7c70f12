//! Tells totals, legends and footnotes from data.

use super::{Record, notation::any_number};

/// What the first cells of a table's rows look like.
pub(super) struct Footer {
    column: usize,
    width: usize,
    shapes: Vec<u64>,
}

impl Footer {
    pub(super) fn new(names: &[String], rows: &[Record]) -> Self {
        let column = names.iter().position(|name| !name.is_empty()).unwrap_or(0);
        let width = names.iter().filter(|name| !name.is_empty()).count();
        let mut footer = Self { column, width, shapes: Vec::new() };
        let is_full = |row: &&Record| !footer.is_sparse(row) && !is_summary(row.get(column));
        let rows = rows.iter().enumerate().filter(|(at, row)| *at == 0 || is_full(row));
        footer.shapes = rows.map(|(_, row)| shape(row.get(column))).collect();
        footer.shapes.sort_unstable();
        footer.shapes.dedup();
        footer
    }

    /// Whether a row is no data, should only such rows come after it. A patient with nothing but an
    /// identifier is data: a footer starts with a total, or with words unlike the first cells above.
    #[inline]
    pub(super) fn could_hold(&self, row: &Record, under_remark: bool) -> bool {
        let first = row.get(self.column);
        if is_summary(first) {
            return true;
        }
        if !(under_remark || is_prose(first)) || !self.is_sparse(row) {
            return false;
        }
        let is_foreign = !self.shapes.contains(&shape(first));
        let has_numbers = row.iter().any(|text| any_number(text).is_some());
        if under_remark {
            is_foreign || row.filled().count() > 1
        } else {
            is_foreign && (!has_numbers || first.ends_with(':'))
        }
    }

    fn is_sparse(&self, row: &Record) -> bool {
        self.width > 1 && row.filled().nth((self.width / 2).min(3)).is_none()
    }
}

fn is_prose(text: &str) -> bool {
    const HEADINGS: [&str; 8] = ["legend", "key", "note", "notes", "source", "abbreviations", "codes", "end"];
    text.bytes().any(|byte| matches!(byte, b' ' | b'='))
        || text.ends_with(':')
        || text.starts_with(['*', '†', '`', '(', '©'])
        || HEADINGS.iter().any(|heading| text.eq_ignore_ascii_case(heading))
}

fn is_summary(text: &str) -> bool {
    const WORDS: [&str; 10] =
        ["total", "totals", "grand total", "sum", "mean", "average", "median", "summe", "gesamt", "totaal"];
    let word = text.trim_end_matches(':');
    word.starts_with(char::is_alphabetic) && WORDS.iter().any(|summary| word.eq_ignore_ascii_case(summary))
}

/// The pattern of a text's first runs of letters, digits and marks: `MB-0002` and `MTS-17` share one.
pub(super) fn shape(text: &str) -> u64 {
    let class = |c: char| match c {
        '0'..='9' => b'9',
        _ if c.is_ascii() && !c.is_alphabetic() => c as u8,
        _ => b'a',
    };
    let (mut pattern, mut runs) = (0_u64, 0);
    for class in text.chars().map(class) {
        if runs < 8 && pattern as u8 != class {
            (pattern, runs) = (pattern << 8 | u64::from(class), runs + 1);
        }
    }
    pattern
}
