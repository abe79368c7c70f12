//! Streams the rows under a table's header.

use std::{collections::VecDeque, path::Path};

use super::{
    ColumnBuilder, ReadOptions, Record, Source, footer::Footer, header::Header, notation::Notation, separator,
};
use crate::{
    Column, Error, Place, Result,
    error::{count, shorten},
};

/// Rows, besides comments, from which a table's layout is judged.
pub(super) const SAMPLE_ROWS: usize = 100;
/// More rows than this in a footer are data.
const LONGEST_FOOTER: usize = 50;

/// The data rows of a table, one at a time; for a text file, in constant memory.
pub(crate) struct Records {
    name: String,
    /// The file and its separator. A sheet has all its rows in `ahead`.
    text: Option<(Source, u8)>,
    ahead: VecDeque<Record>,
    /// How many of the rows ahead are known to be no footer.
    cleared: usize,
    header: Vec<String>,
    widths: Widths,
    footer: Footer,
    notation: Notation,
    preamble: Vec<String>,
    notes: Vec<String>,
    between: Skipped,
}

impl Records {
    pub(crate) fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::new(Source::open(path)?, options)
    }

    pub(crate) fn new(mut source: Source, options: &ReadOptions) -> Result<Self> {
        let name = source.name().to_owned();
        if source.is_workbook() {
            #[cfg(feature = "workbooks")]
            return super::workbook::open(source, options);
            #[cfg(not(feature = "workbooks"))]
            return Err(Error::file(&name, "reading a workbook needs the Cargo feature `workbooks`"));
        }
        let separator = separator::find(&mut source, options.separator)?;
        let skipped = options.header_line.max(options.data_line).unwrap_or(0);
        let (mut rows, mut sampled, mut row) = (Vec::new(), 0, Record::default());
        while sampled < SAMPLE_ROWS && row.read(&mut source, separator)? {
            if !row.is_blank() {
                sampled += usize::from(row.line() > skipped && (!row.is_comment() || rows.len() > 100_000));
                rows.push(std::mem::take(&mut row));
            }
        }
        let mut records = Self::from_rows(name, rows, Some((source, separator)), options)?;
        if let Some(sheet) = &options.sheet {
            records.note(format!("is no workbook, so it has no sheet `{sheet}`, and was read whole"));
        }
        Ok(records)
    }

    /// Starts from rows that are not blank: a text file's first, or all of a sheet's.
    pub(super) fn from_rows(
        name: String,
        mut rows: Vec<Record>,
        text: Option<(Source, u8)>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let separator = text.as_ref().map(|(_, separator)| *separator);
        let skipped = options.header_line.max(options.data_line).unwrap_or(0);
        let sampled =
            if text.is_some() { rows.len() } else { rows.len().min(skipped.saturating_add(SAMPLE_ROWS)) };
        let Header { mut names, rows: span, first_data } = Header::find(&name, &rows[..sampled], options)?;
        let data = &rows[first_data..sampled];
        let widths = Widths::new(&mut names, data, separator);
        if text.is_none() {
            names.resize(rows.iter().map(Record::len).max().unwrap_or(0), String::new());
        }
        let joined = |row: &Record| row.joined(separator.map_or('\t', char::from));
        let mut records = Self {
            footer: Footer::new(&names, data),
            notation: Notation::new(options, separator, data),
            preamble: rows[..span.start].iter().map(joined).collect(),
            name,
            text,
            ahead: VecDeque::new(),
            cleared: 0,
            header: names,
            widths,
            notes: Vec::new(),
            between: Skipped::default(),
        };
        records.notes.extend(Skipped::of(&rows[..span.start]).note(&records.name, "above the header"));
        records
            .notes
            .extend(Skipped::of(&rows[span.end..first_data]).note(&records.name, "of units or second names"));
        if records.notation.has_decimal_commas() {
            records.note("read commas in numbers as decimal marks");
        }
        records.ahead = rows.split_off(first_data).into();
        Ok(records)
    }

    /// The file's name in messages.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The columns' names, without a comment mark before the first. A column may have none.
    pub(crate) fn header(&self) -> &[String] {
        &self.header
    }

    /// The comment and title lines above the header.
    pub(crate) fn preamble(&self) -> &[String] {
        &self.preamble
    }

    /// What has been skipped so far.
    pub(crate) fn notes(&self) -> Vec<String> {
        self.notes
            .iter()
            .cloned()
            .chain(self.between.note(&self.name, "of comments or repeated names"))
            .collect()
    }

    pub(super) fn note(&mut self, note: impl std::fmt::Display) {
        self.notes.push(format!("{}: {note}.", self.name));
    }

    pub(crate) fn place(&self, record: &Record) -> Place {
        Place::Line { file: self.name.clone(), line: record.line() }
    }

    /// Ends a column, with this file's decimal mark and placeholders.
    pub(crate) fn finish(&self, builder: ColumnBuilder, name: &str) -> Result<Column> {
        builder.finish_in(name, &self.notation).map_err(|error| Error::file(&self.name, error.to_string()))
    }

    /// Lets rows run on past the header, as old ANNOVAR's do.
    pub(crate) fn allow_longer_rows(&mut self) {
        (self.widths.most, self.widths.named) = (usize::MAX, usize::MAX);
    }

    /// Reads the next data row into `record`, and says whether there was one.
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool> {
        if !self.next_row(record)? {
            return Ok(false);
        }
        if self.cleared > 0 {
            self.cleared -= 1;
        } else if self.footer.could_hold(record, false) && self.ends_with(record)? {
            return Ok(false);
        }
        if self.widths.allows(record) {
            return Ok(true);
        }
        let (found, expected) = (count(record.len(), "cell"), self.header.len());
        let cause = if record.len() > expected {
            "put quotes around a cell that holds the separator"
        } else {
            "is it cut short?"
        };
        Err(Error::line(
            &self.name,
            record.line(),
            format!("the row has {found}, but the header has {expected}; {cause}"),
        ))
    }

    /// Whether the footer starts at this row. If data follow after all, the rows between are put back.
    #[cold]
    fn ends_with(&mut self, first: &Record) -> Result<bool> {
        let (mut held, mut row) = (vec![first.clone()], Record::default());
        while self.next_row(&mut row)? {
            let is_data = held.len() > LONGEST_FOOTER || !self.footer.could_hold(&row, true);
            held.push(std::mem::take(&mut row));
            if is_data {
                self.cleared = held.len() - 1;
                held.drain(1..).rev().for_each(|row| self.ahead.push_front(row));
                return Ok(false);
            }
        }
        self.notes.extend(Skipped::of(&held).note(&self.name, "below the data"));
        Ok(true)
    }

    /// The next row that is not blank, a comment or the header again.
    fn next_row(&mut self, row: &mut Record) -> Result<bool> {
        loop {
            if let Some(next) = self.ahead.pop_front() {
                *row = next;
            } else if !self
                .text
                .as_mut()
                .map_or(Ok(false), |(source, separator)| row.read(source, *separator))?
            {
                return Ok(false);
            }
            if row.is_blank() {
                continue;
            }
            let width = self.header.len();
            let is_short = || if self.text.is_some() { row.len() < width } else { row.len() < width.min(2) };
            let is_comment = row.is_comment() && (is_short() || width > 1 && row.get(0).starts_with("# "));
            let names = row.iter().zip(&self.header);
            let is_header = row.len() == width && width > 1 && { names }
                .all(|(text, name)| text.trim_start_matches('#') == name);
            if !is_comment && !is_header {
                return Ok(true);
            }
            self.between.add(row);
        }
    }
}

/// How many cells a row may have. Any other count means that cells have slid into the wrong columns.
struct Widths {
    fewest: usize,
    most: usize,
    /// The header's cells. Any past them must be empty.
    named: usize,
}

impl Widths {
    fn new(names: &mut Vec<String>, rows: &[Record], separator: Option<u8>) -> Self {
        let Some(separator) = separator else {
            return Self { fewest: 0, most: usize::MAX, named: usize::MAX };
        };
        let mostly =
            |is: &dyn Fn(&Record) -> bool| rows.iter().filter(|row| is(row)).count() * 2 > rows.len();
        let width = names.len();
        // R's `write.table` gives the row names no name.
        let is_new = |at: usize| rows[..at].iter().all(|row| row.get(0) != rows[at].get(0));
        if separator != b','
            && rows.iter().all(|row| row.len() == width + 1)
            && rows.iter().any(|row| !row.get(width).is_empty())
            && (0..rows.len()).all(is_new)
        {
            names.insert(0, "row".into());
        }
        let named = names.len();
        let most = named + usize::from(mostly(&|row| row.len() == named + 1));
        let last_name = names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1);
        // Some programs drop every row's last empty cells.
        let trimmed = rows.iter().filter(|row| row.len() < last_name && row.len() > 1).count() >= 3
            && rows.iter().all(|row| !row.get(row.len() - 1).is_empty());
        Self { fewest: if trimmed { 1 } else { last_name }, most, named }
    }

    fn allows(&self, row: &Record) -> bool {
        (self.fewest..=self.most).contains(&row.len())
            && (row.len() <= self.named || row.get(self.named).is_empty())
    }
}

/// Lines that were skipped for one reason.
#[derive(Default)]
struct Skipped {
    lines: usize,
    first: Option<(usize, String)>,
}

impl Skipped {
    fn of(rows: &[Record]) -> Self {
        let mut skipped = Self::default();
        rows.iter().for_each(|row| skipped.add(row));
        skipped
    }

    fn add(&mut self, row: &Record) {
        self.lines += 1;
        self.first.get_or_insert_with(|| (row.line(), shorten(row.joined(' ').trim())));
    }

    fn note(&self, file: &str, kind: &str) -> Option<String> {
        let (line, text) = self.first.as_ref()?;
        Some(format!("{file}: skipped {} {kind}, from line {line}: `{text}`.", count(self.lines, "line")))
    }
}
