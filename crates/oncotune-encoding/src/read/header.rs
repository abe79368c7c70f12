//! Finds the header among a table's first rows, and the rows of units or second names under it.

use std::ops::Range;

use super::{ReadOptions, Record, cell, footer::shape, notation::any_number};
use crate::{Error, Result};

/// Where a table starts. The indices are into the rows that it was found among.
pub(super) struct Header {
    /// Empty for a column that has no name.
    pub(super) names: Vec<String>,
    /// One row, or two whose names complete each other.
    pub(super) rows: Range<usize>,
    pub(super) first_data: usize,
}

/// More rows than this between a header and its data are data.
const MOST_LEGENDS: usize = 5;

impl Header {
    /// `rows` are the first rows of the file that are not blank.
    pub(super) fn find(file: &str, rows: &[Record], options: &ReadOptions) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::file(file, "there is no table: it is empty"));
        }
        let span = match options.header_line {
            None => guess(file, rows)?,
            Some(line) => {
                rows.iter().position(|row| row.line() == line).map(|at| at..at + 1).ok_or_else(|| {
                    let problem = format!("is {line}, but no row of {file} starts on that line");
                    Error::Parameter { name: "header_line", problem }
                })?
            }
        };
        let (upper, lower) = (&rows[span.start], &rows[span.end - 1]);
        let name = |column| if lower.get(column).is_empty() { upper.get(column) } else { lower.get(column) };
        let mut names: Vec<String> = (0..upper.len().max(lower.len()))
            .map(|column| name(column).split(['\n', '\r']).map(str::trim).collect::<Vec<_>>().join(" "))
            .collect();
        if names[0].len() > 1 && names[0].starts_with('#') {
            names[0] = names[0].trim_start_matches(['#', ' ']).to_owned();
        }
        let first_data = match options.data_line {
            Some(line) if line <= lower.line() => {
                let problem = format!("is {line}, but must be past the header, on line {}", lower.line());
                return Err(Error::Parameter { name: "data_line", problem });
            }
            Some(line) => rows.partition_point(|row| row.line() < line),
            None => {
                let legends = (span.end..rows.len()).take(MOST_LEGENDS);
                span.end + legends.take_while(|&at| is_legend(&rows[at], &rows[at + 1..])).count()
            }
        };
        Ok(Self { names, rows: span, first_data })
    }
}

fn guess(file: &str, rows: &[Record]) -> Result<Range<usize>> {
    let mut used = vec![false; rows.iter().map(Record::len).max().unwrap_or(0)];
    rows.iter()
        .filter(|row| !row.is_comment())
        .flat_map(Record::filled)
        .for_each(|(column, _)| used[column] = true);
    let used = used.into_iter().filter(|&used| used).count();
    let is_wide = |row: &Record| row.filled().count() * 2 > used;
    let Some(first_plain) = rows.iter().position(|row| !row.is_comment()) else {
        return Ok(rows.len() - 1..rows.len());
    };
    let mut at = rows.iter().position(|row| !row.is_comment() && is_wide(row)).unwrap_or(first_plain);
    // `#CHROM` and `# locus` are headers; cBioPortal's comments have a plain header under them.
    if let Some(marked) = rows[..at].iter().rposition(Record::is_comment)
        && rows[marked].len() == rows[at].len()
        && rows[marked].filled().count() > 1
        && is_wide(&rows[marked])
        && !rows[marked].iter().any(is_value)
        && !is_names(&rows[at], &rows[at + 1..])
    {
        return Ok(marked..marked + 1);
    }
    // Export details such as `Exported:,2024-01-31` can be half as wide as a narrow table.
    let is_narrow = |row: &Record| row.filled().count() <= 2 && row.filled().count() < used;
    if let Some(skip) = rows[at..].iter().take(20).position(|row| !is_narrow(row))
        && heads_values(&rows[at + skip], &rows[at + skip + 1..])
        && rows[at + skip].filled().count() == used
    {
        at += skip;
    }
    let fills_gap =
        |row: &Record, gapped: &Record| row.filled().any(|(column, _)| gapped.get(column).is_empty());
    let adjoin = |at: usize| rows[at].line() + 1 == rows[at + 1].line();
    if let Some(lower) = rows.get(at + 1)
        && fills_gap(lower, &rows[at])
        && heads_values(lower, &rows[at + 2..])
    {
        return Ok(at + usize::from(!fills_gap(&rows[at], lower))..at + 2);
    }
    if is_data(&rows[at], &rows[at + 1..]) {
        let problem = "this looks like data, but a table starts with its columns' names; add them, \
                       or name their line (option `header_line`, --header-line N)";
        return Err(Error::line(file, rows[at].line(), problem));
    }
    let completes =
        |upper: &Record| !upper.is_comment() && upper.filled().count() > 1 && fills_gap(upper, &rows[at]);
    Ok(if at > 0 && adjoin(at - 1) && completes(&rows[at - 1]) { at - 1..at + 1 } else { at..at + 1 })
}

fn is_value(text: &str) -> bool {
    any_number(text).is_some() || cell::is_date(text)
}

fn is_word(text: &str) -> bool {
    !cell::is_missing_number(text) && !is_value(text)
}

fn recurs(column: usize, text: &str, below: &[Record]) -> bool {
    below.iter().any(|row| row.get(column) == text && !row.is_comment())
}

/// Whether a column is mostly numbers or dates.
fn holds_values(column: usize, below: &[Record]) -> bool {
    let cells =
        below.iter().map(|row| row.get(column)).filter(|text| !cell::is_missing_number(text)).take(20);
    cells.map(|text| if is_value(text) { 1 } else { -1 }).sum::<i32>() > 0
}

/// Whether a row has no number, and no word that recurs or is patterned like an identifier in its column.
fn is_names(row: &Record, below: &[Record]) -> bool {
    let is_patterned = |column, text: &str| {
        let alike = |other: &&Record| shape(other.get(column)) == shape(text);
        text.contains(|c: char| c.is_ascii_digit()) && below.iter().filter(alike).count() * 2 > below.len()
    };
    let is_data = |column, text| is_word(text) && (recurs(column, text, below) || is_patterned(column, text));
    !row.iter().any(is_value) && !row.filled().any(|(column, text)| is_data(column, text))
}

/// The words that a row has above columns of numbers. `6O` and `<5` are mistyped data, not such words.
fn words_over_values<'a>(row: &'a Record, below: &'a [Record]) -> impl Iterator<Item = &'a str> {
    let is_name =
        |text: &str| is_word(text) && !text.starts_with(|c: char| c.is_ascii_digit() || "<>≤≥~".contains(c));
    row.filled()
        .filter(move |&(column, text)| is_name(text) && holds_values(column, below))
        .map(|(_, text)| text)
}

fn heads_values(row: &Record, below: &[Record]) -> bool {
    is_names(row, below) && words_over_values(row, below).next().is_some()
}

/// Whether what should be the header is already data. Names that count up, such as years, are not.
fn is_data(row: &Record, below: &[Record]) -> bool {
    let numbers: Vec<f64> = row.iter().filter_map(any_number).collect();
    let counts_up = numbers.len() > 1 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let repeats = || row.filled().any(|(column, text)| is_word(text) && recurs(column, text, below));
    !numbers.is_empty()
        && words_over_values(row, below).next().is_none()
        && (repeats() || !counts_up && numbers.len() * 2 >= row.filled().count())
}

/// Whether a row under the header holds units, codes or second names.
fn is_legend(row: &Record, below: &[Record]) -> bool {
    const UNITS: [&str; 14] =
        ["years", "yrs", "y", "months", "days", "mm", "cm", "m", "kg", "g", "%", "ml", "number", "numeric"];
    if row.filled().count() < row.len() && row.filled().all(|(_, text)| text == "-") {
        return !below.is_empty() && row.filled().all(|(column, _)| holds_values(column, below));
    }
    if !is_names(row, below) {
        return false;
    }
    let is_unit = |text: &str| text.starts_with(['(', '[']) || UNITS.contains(&text.to_lowercase().as_str());
    // One word among numbers is a patient's stray text, unless it is a unit.
    match words_over_values(row, below).take(2).collect::<Vec<_>>()[..] {
        [] => false,
        [word] => is_unit(word),
        _ => true,
    }
}
