//! The flags that settle how a table is read.

use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use oncotune::encoding::{DecimalMark, ReadOptions, Table};

use crate::console::Result;

const HEADING: &str = "Reading tables";

/// Flags for what a table's file leaves open. Whatever is not given is worked out from the file.
#[derive(Args, Clone, Debug, Default)]
pub struct TableArgs {
    /// The sheet of a workbook; with several files, give one for all or one for each
    #[arg(help_heading = HEADING, long, value_name = "NAME")]
    sheet: Vec<String>,
    /// The column on which to join several files [default: the identifier that they share]
    #[arg(help_heading = HEADING, long, value_name = "COLUMN")]
    key: Option<String>,
    /// More placeholders for a missing value
    #[arg(help_heading = HEADING, long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The character between cells
    #[arg(help_heading = HEADING, long, value_name = "CHARACTER")]
    separator: Option<char>,
    /// The decimal mark
    #[arg(help_heading = HEADING, long, value_name = "MARK", value_parser = PossibleValuesParser::new(["point", "comma"]).map(decimal_mark))]
    decimal_mark: Option<DecimalMark>,
    /// The line that holds the columns' names
    #[arg(help_heading = HEADING, long, value_name = "N")]
    header_line: Option<usize>,
    /// The line on which the data start
    #[arg(help_heading = HEADING, long, value_name = "N")]
    data_line: Option<usize>,
}

fn decimal_mark(name: String) -> DecimalMark {
    if name == "comma" { DecimalMark::Comma } else { DecimalMark::Point }
}

impl TableArgs {
    /// Reads the files, and joins each further one to the first.
    pub fn read(&self, files: &[impl AsRef<Path>]) -> Result<Table> {
        if self.sheet.len() > 1 && self.sheet.len() != files.len() {
            return Err(format!(
                "--sheet is given {} times; give it once, or once per file",
                self.sheet.len()
            )
            .into());
        }
        let mut tables = files.iter().enumerate().map(|(at, file)| self.options(at).read(file));
        let first = tables.next().ok_or("there is no file to read")??;
        tables.try_fold(first, |joined, table| {
            let table = table?;
            Ok(joined.join(&table, self.key.as_deref().map_or_else(|| joined.shared_key(&table), Ok)?)?)
        })
    }

    /// The options for the file at this position.
    pub fn options(&self, at: usize) -> ReadOptions {
        let mut options = ReadOptions::new().missing(&self.missing);
        options = self.sheet.get(at).or(self.sheet.first()).into_iter().fold(options, ReadOptions::sheet);
        options = self.separator.into_iter().fold(options, ReadOptions::separator);
        options = self.decimal_mark.into_iter().fold(options, ReadOptions::decimal_mark);
        options = self.header_line.into_iter().fold(options, ReadOptions::header_line);
        self.data_line.into_iter().fold(options, ReadOptions::data_line)
    }
}
