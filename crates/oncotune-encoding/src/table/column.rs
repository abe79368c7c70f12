use std::{borrow::Cow, sync::Arc};

use foldhash::HashMap;

use super::{Origin, dictionary::Dictionary};
use crate::{Error, Place, Result, read::cell};

/// One named column of numbers or of text. A clone shares the cells.
#[derive(Clone, Debug)]
pub struct Column {
    name: Arc<str>,
    cells: Cells,
    origin: Option<Arc<Origin>>,
    /// Whether the cells are a part of a column that has values elsewhere, or may have.
    part: bool,
}

#[derive(Clone, Debug)]
enum Cells {
    Numbers(Arc<Vec<f64>>),
    Text { codes: Arc<Vec<u32>>, levels: Arc<Vec<String>> },
}

/// A [`Column`]'s cells as they are stored.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// Numbers, where NaN is missing.
    Numbers(&'a [f64]),
    /// Text, with each distinct value stored once.
    Text {
        /// Per row, an index into `levels`, or [`Column::MISSING`].
        codes: &'a [u32],
        /// The distinct values. After [`Table::select`](super::Table::select), some may be in no row.
        levels: &'a [String],
    },
}

impl Column {
    /// The code of a missing cell in [`Values::Text`].
    pub const MISSING: u32 = u32::MAX;

    /// A column of numbers, where NaN is missing.
    pub fn numbers(name: impl AsRef<str>, values: impl IntoIterator<Item = f64>) -> Self {
        let cells = Cells::Numbers(Arc::new(values.into_iter().collect()));
        Self { name: name.as_ref().into(), cells, origin: None, part: false }
    }

    /// A column of text, where the empty string is missing.
    pub fn text(name: impl AsRef<str>, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut dictionary = Dictionary::default();
        let codes = values.into_iter().map(|value| dictionary.code(value.as_ref())).collect();
        Self::coded(name.as_ref(), codes, dictionary.into_levels())
    }

    /// A column of text from codes into `levels`, which must be distinct and not empty.
    pub(crate) fn coded(name: &str, codes: Vec<u32>, levels: Vec<String>) -> Self {
        let cells = Cells::Text { codes: codes.into(), levels: levels.into() };
        Self { name: name.into(), cells, origin: None, part: false }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same cells under another name.
    pub fn renamed(&self, name: impl AsRef<str>) -> Self {
        Self { name: name.as_ref().into(), ..self.clone() }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match self.values() {
            Values::Numbers(numbers) => numbers.len(),
            Values::Text { codes, .. } => codes.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cells as they are stored.
    pub fn values(&self) -> Values<'_> {
        match &self.cells {
            Cells::Numbers(numbers) => Values::Numbers(numbers),
            Cells::Text { codes, levels } => Values::Text { codes, levels },
        }
    }

    /// One cell as text, or `None` if it is missing or past the end.
    pub fn get(&self, row: usize) -> Option<Cow<'_, str>> {
        match self.values() {
            Values::Numbers(numbers) => numbers.get(row).filter(|x| !x.is_nan()).map(|&x| spell(x).into()),
            Values::Text { codes, levels } => levels.get(*codes.get(row)? as usize).map(Cow::from),
        }
    }

    /// How many cells are missing.
    pub fn missing(&self) -> usize {
        match self.values() {
            Values::Numbers(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
            Values::Text { codes, .. } => codes.iter().filter(|&&code| code == Self::MISSING).count(),
        }
    }

    /// The cells as numbers, where NaN is missing. Text that is neither a number nor a placeholder
    /// is an error that names its line.
    pub fn to_numbers(&self) -> Result<Cow<'_, [f64]>> {
        let (codes, levels) = match self.values() {
            Values::Numbers(numbers) => return Ok(numbers.into()),
            Values::Text { codes, levels } => (codes, levels),
        };
        let parsed: Vec<_> = levels.iter().map(|level| cell::number_or_missing(level)).collect();
        let number = |(row, &code): (usize, &u32)| match parsed.get(code as usize) {
            None => Ok(f64::NAN),
            Some(number) => number.ok_or_else(|| self.error(row, cell::NOT_A_NUMBER)),
        };
        codes.iter().enumerate().map(number).collect()
    }

    /// The cells as [`Values::Text`] holds them: codes and levels. Numbers are spelt out.
    pub fn to_codes(&self) -> (Cow<'_, [u32]>, Cow<'_, [String]>) {
        let numbers = match self.values() {
            Values::Numbers(numbers) => numbers,
            Values::Text { codes, levels } => return (codes.into(), levels.into()),
        };
        let (mut seen, mut levels) = (HashMap::default(), Vec::new());
        let mut code = |x: f64| {
            *seen.entry((x + 0.0).to_bits()).or_insert_with(|| {
                levels.push(spell(x));
                levels.len() as u32 - 1
            })
        };
        let codes = numbers.iter().map(|&x| if x.is_nan() { Self::MISSING } else { code(x) }).collect();
        (codes, levels.into())
    }

    /// The file and line that a cell came from, for messages.
    pub fn place(&self, row: usize) -> Place {
        self.origin().and_then(|origin| origin.place(row)).unwrap_or(Place::Row(row))
    }

    /// An error about one cell; `problem` ends the sentence that starts with its text.
    pub(crate) fn error(&self, row: usize, problem: impl Into<String>) -> Error {
        let value = self.get(row).unwrap_or_default().into_owned();
        Error::Cell { place: self.place(row), column: self.name().into(), value, problem: problem.into() }
    }

    /// Whether no cell has a value, here or in the column that these rows were selected from.
    pub(crate) fn is_blank(&self) -> bool {
        !self.part && (0..self.len()).all(|row| self.is_missing(row))
    }

    pub(crate) fn is_missing(&self, row: usize) -> bool {
        match self.values() {
            Values::Numbers(numbers) => numbers[row].is_nan(),
            Values::Text { codes, .. } => codes[row] == Self::MISSING,
        }
    }

    pub(super) fn set_part(&mut self) {
        self.part = true;
    }

    pub(super) fn origin(&self) -> Option<&Arc<Origin>> {
        self.origin.as_ref()
    }

    pub(super) fn set_origin(&mut self, origin: Arc<Origin>) {
        self.origin = Some(origin);
    }
}

/// Columns are equal when their names and cells are, wherever they came from.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        let alike = std::mem::discriminant(&self.cells) == std::mem::discriminant(&other.cells);
        alike
            && (self.name(), self.len()) == (other.name(), other.len())
            && (0..self.len()).all(|row| self.get(row) == other.get(row))
    }
}

/// The shortest text that reads back as `x`, with one spelling for both zeros.
fn spell(x: f64) -> String {
    (x + 0.0).to_string()
}

/// The given rows of each column, where a row of `None` is missing throughout.
pub(crate) fn gather<R: Copy + Into<Option<usize>>>(columns: &[Column], rows: &[R]) -> Vec<Column> {
    let rows = || rows.iter().map(|&row| row.into());
    let mut shared: Option<(&Arc<Origin>, Arc<Origin>)> = None;
    let mut gathered = Vec::with_capacity(columns.len());
    for column in columns {
        let cells = match &column.cells {
            Cells::Numbers(numbers) => {
                Cells::Numbers(Arc::new(rows().map(|row| row.map_or(f64::NAN, |row| numbers[row])).collect()))
            }
            Cells::Text { codes, levels } => Cells::Text {
                codes: Arc::new(rows().map(|row| row.map_or(Column::MISSING, |row| codes[row])).collect()),
                levels: levels.clone(),
            },
        };
        let origin = column.origin().map(|origin| match &shared {
            Some((before, after)) if Arc::ptr_eq(before, origin) => after.clone(),
            _ => shared.insert((origin, Arc::new(origin.gather(rows())))).1.clone(),
        });
        gathered.push(Column { name: column.name.clone(), cells, origin, part: !column.is_blank() });
    }
    gathered
}
