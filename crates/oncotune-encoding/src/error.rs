use std::fmt;

/// The result of reading or encoding.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where a row came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of a file, or a row of a sheet.
    Line {
        /// The file.
        file: String,
        /// The line, counting from 1.
        line: usize,
    },
    /// A row of a table that was built in code, counting from 0.
    Row(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line { file, line } => write!(f, "{file}, line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

/// Why a file could not be read, or a table not encoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system or the decompressor gave up.
    #[error("cannot read {file}: {source}")]
    Io {
        /// The file.
        file: String,
        /// The cause.
        source: std::io::Error,
    },
    /// A compressed file stops before its end.
    #[error("{file} is truncated: its compressed data stop before their end; copy or download it again")]
    Truncated {
        /// The file.
        file: String,
    },
    /// Something is wrong with a file as a whole.
    #[error("{file}: {problem}")]
    File {
        /// The file.
        file: String,
        /// What is wrong, and what would do.
        problem: String,
    },
    /// Something is wrong with one line.
    #[error("{place}: {problem}")]
    Line {
        /// The line.
        place: Place,
        /// What is wrong, and what would do.
        problem: String,
    },
    /// Something is wrong with one cell.
    #[error("{place}, column `{column}`: `{}` {problem}", shorten(value))]
    Cell {
        /// The cell's row.
        place: Place,
        /// The cell's column.
        column: String,
        /// The cell's text.
        value: String,
        /// The rest of the sentence, such as `is not a number`.
        problem: String,
    },
    /// A column that is needed is absent.
    #[error("there is no column `{name}`; {}", suggest(name, available))]
    NoColumn {
        /// The name asked for.
        name: String,
        /// The names that the table has.
        available: Vec<String>,
    },
    /// A column is there, but cannot be used.
    #[error("column `{name}` {problem}")]
    Column {
        /// The column.
        name: String,
        /// The rest of the sentence, such as `appears twice`.
        problem: String,
    },
    /// The rows or their labels leave nothing to learn from.
    #[error("{0}")]
    Cohort(String),
    /// An option or argument cannot be used.
    #[error("`{name}` {problem}")]
    Parameter {
        /// The option's setter, or the argument.
        name: &'static str,
        /// The rest of the sentence, with the value given and what would do.
        problem: String,
    },
    /// A deserialised encoder contradicts itself.
    #[error("the saved encoder is invalid: {0}")]
    Corrupt(String),
}

impl Error {
    pub(crate) fn column(name: &str, problem: impl Into<String>) -> Self {
        Self::Column { name: name.to_owned(), problem: problem.into() }
    }

    pub(crate) fn file(file: &str, problem: impl Into<String>) -> Self {
        Self::File { file: file.to_owned(), problem: problem.into() }
    }

    pub(crate) fn line(file: &str, line: usize, problem: impl Into<String>) -> Self {
        Self::Line { place: Place::Line { file: file.to_owned(), line }, problem: problem.into() }
    }
}

/// Users' text, cut to a length that fits in a message.
pub(crate) fn shorten(text: &str) -> String {
    let mut short: String = text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(60).is_some() {
        short.push('…');
    }
    short
}

/// The first few items in backquotes, and how many more there are.
pub(crate) fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(12).map(|item| format!("`{}`", shorten(item.as_ref()))).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 row` or `2 rows`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A name or word without its letter case, spaces and punctuation.
pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn suggest(name: &str, available: &[String]) -> String {
    let wanted = letters(name);
    match available.iter().find(|other| letters(other) == wanted) {
        Some(near) => format!("did you mean `{near}`?"),
        None if available.is_empty() => "the table has no columns".to_owned(),
        None => format!("the table has {}", list(available)),
    }
}
