//! Streams the rows under a table's header.

use std::path::Path;

use super::{ReadOptions, Record, Source};
use crate::{Error, Place, Result};

/// The data rows of a table, one at a time and in constant memory.
pub(crate) struct Records {
    source: Source,
    separator: u8,
    header: Vec<String>,
    preamble: Vec<String>,
    notes: Vec<String>,
}

impl Records {
    pub(crate) fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::new(Source::open(path)?, options)
    }

    pub(crate) fn new(mut source: Source, options: &ReadOptions) -> Result<Self> {
        let mut preamble = Vec::new();
        while source.peek(2)?.starts_with("##") || source.peek(9)?.starts_with("#version") {
            preamble.extend(source.next_line()?.map(str::to_owned));
        }
        let first = source.peek(1 << 16)?.lines().next().unwrap_or_default();
        let commonest = b";,\t".iter().copied().max_by_key(|&mark| first.matches(char::from(mark)).count());
        let separator = options.separator.map(|mark| mark as u8).or(commonest).unwrap_or(b',');
        let mut record = Record::default();
        if !record.read(&mut source, separator)? {
            return Err(Error::file(source.name(), "the file is empty"));
        }
        let header = record.iter().map(|name| name.trim_start_matches(['#', ' ']).to_owned()).collect();
        Ok(Self { source, separator, header, preamble, notes: Vec::new() })
    }

    /// The file's name in messages.
    pub(crate) fn name(&self) -> &str {
        self.source.name()
    }

    /// The columns' names, without a comment mark before the first.
    pub(crate) fn header(&self) -> &[String] {
        &self.header
    }

    /// The comment and title lines above the header.
    pub(crate) fn preamble(&self) -> &[String] {
        &self.preamble
    }

    /// What has been skipped so far.
    pub(crate) fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    pub(crate) fn place(&self, record: &Record) -> Place {
        Place::Line { file: self.name().to_owned(), line: record.line() }
    }

    /// Reads the next data row into `record`, and says whether there was one.
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool> {
        while record.read(&mut self.source, self.separator)? {
            if record.is_blank() {
                continue;
            }
            if record.len() != self.header.len() {
                let problem = format!("{} cells under a header of {}", record.len(), self.header.len());
                return Err(Error::line(self.name(), record.line(), problem));
            }
            return Ok(true);
        }
        Ok(false)
    }
}
