//! Collects a column's cells, and decides whether they are numbers.

use foldhash::HashMap;

use super::{
    Record, cell,
    notation::Notation,
    word::{self, Window},
};
use crate::{
    Column, Error, Result,
    table::dictionary::{Dictionary, Short},
};

/// A column that is being read.
#[derive(Debug)]
pub(crate) struct ColumnBuilder(Cells);

#[derive(Debug)]
enum Cells {
    /// Plain numbers so far, each with its count of decimals, which spells it again if text turns up.
    Numbers {
        values: Vec<f64>,
        decimals: Vec<u8>,
    },
    Text {
        dictionary: Dictionary,
        codes: Vec<u32>,
    },
}

/// In place of a count of decimals: the number had an exponent, or more digits than an `f64` holds.
const SHORTEST: u8 = u8::MAX;
/// The longest text whose digits an `f64` surely holds.
const MOST_EXACT: usize = 15;

impl Default for ColumnBuilder {
    fn default() -> Self {
        Self(Cells::Numbers { values: Vec::new(), decimals: Vec::new() })
    }
}

impl ColumnBuilder {
    /// As [`push`](Self::push) of each record's cell. Plain numbers and known texts take no branch on their
    /// characters, which a processor could not predict.
    pub(super) fn push_cells(&mut self, mut records: &[Record], column: usize) {
        while let Some((record, rest)) = records[self.push_quickly(records, column)..].split_first() {
            self.push(record.get(column));
            records = rest;
        }
    }

    /// Pushes cells up to the first that is not quick to read, and counts them.
    #[inline]
    fn push_quickly(&mut self, records: &[Record], column: usize) -> usize {
        let windows = records.iter().map_while(|record| record.window(column));
        match &mut self.0 {
            Cells::Text { dictionary, codes } => {
                let before = codes.len();
                let find = |(bytes, length): (&Window, _)| {
                    dictionary.find(Short::new(bytes.first_chunk()?, length)?)
                };
                codes.extend(windows.map_while(find));
                codes.len() - before
            }
            Cells::Numbers { values, decimals } => {
                let before = values.len();
                for (bytes, length) in windows {
                    let Some((value, places)) = word::decimal(bytes, length) else { break };
                    values.push(value);
                    decimals.push(if length > MOST_EXACT { SHORTEST } else { places });
                }
                values.len() - before
            }
        }
    }

    pub(crate) fn push(&mut self, text: &str) {
        match &mut self.0 {
            Cells::Text { dictionary, codes } => codes.push(dictionary.code(text)),
            Cells::Numbers { values, decimals } => match number(text) {
                Some((value, places)) => {
                    values.push(value);
                    decimals.push(places);
                }
                None => {
                    let (mut dictionary, mut codes) = spell(values, decimals);
                    codes.push(dictionary.code(text));
                    self.0 = Cells::Text { dictionary, codes };
                }
            },
        }
    }

    /// Numbers if every cell is a number or a placeholder, and otherwise text.
    pub(crate) fn finish(self, name: &str) -> Column {
        self.finish_in(name, &Notation::default()).expect("points are trusted by default")
    }

    pub(super) fn finish_in(self, name: &str, notation: &Notation) -> Result<Column> {
        let (dictionary, mut codes) = match self.0 {
            Cells::Text { dictionary, codes } => (dictionary, codes),
            Cells::Numbers { values, decimals }
                if !notation.trusts_points()
                    && decimals.contains(&3)
                    && decimals.iter().all(|d| [0, 3].contains(d)) =>
            {
                spell(&values, &decimals)
            }
            Cells::Numbers { mut values, .. } => {
                for placeholder in notation.missing_numbers() {
                    values.iter_mut().filter(|x| **x == placeholder).for_each(|x| *x = f64::NAN);
                }
                return Ok(Column::numbers(name, values));
            }
        };
        let mut levels = dictionary.into_levels();
        let numbers = notation.numbers(&levels).map_err(|text| {
            let problem =
                "whose point may mark decimals or thousands; state the mark (option `decimal_mark`, --decimal-mark)";
            Error::column(name, format!("has `{text}`, {problem}"))
        })?;
        if let Some(numbers) = numbers {
            return Ok(Column::numbers(
                name,
                codes.iter().map(|&code| *numbers.get(code as usize).unwrap_or(&f64::NAN)),
            ));
        }
        let (mut recoded, mut kept) = (Vec::with_capacity(levels.len()), 0);
        levels.retain(|level| {
            let keep = !notation.is_missing(level);
            recoded.push(if keep { kept } else { Column::MISSING });
            kept += u32::from(keep);
            keep
        });
        if levels.len() < recoded.len() {
            codes
                .iter_mut()
                .for_each(|code| *code = *recoded.get(*code as usize).unwrap_or(&Column::MISSING));
        }
        Ok(Column::coded(name, codes, levels))
    }
}

#[cold]
fn spell(values: &[f64], decimals: &[u8]) -> (Dictionary, Vec<u32>) {
    let mut dictionary = Dictionary::default();
    let mut code = |(&x, &places): (&f64, &u8)| match places {
        _ if x.is_nan() => Column::MISSING,
        SHORTEST => dictionary.code(&x.to_string()),
        _ => dictionary.code(&format!("{x:.*}", usize::from(places))),
    };
    let mut known = HashMap::default();
    let once =
        |(x, places): (&f64, &u8)| *known.entry((x.to_bits(), *places)).or_insert_with(|| code((x, places)));
    let codes = values.iter().zip(decimals).map(once).collect();
    (dictionary, codes)
}

/// A plain number, or NaN for a placeholder, and its count of decimals.
fn number(text: &str) -> Option<(f64, u8)> {
    let Some(number) = cell::number(text) else { return cell::is_missing(text).then_some((f64::NAN, 0)) };
    if cell::is_code(text) || text.starts_with('+') {
        return None;
    }
    if text.len() > MOST_EXACT {
        return Some((number, SHORTEST));
    }
    let digits = text.bytes().rev().take_while(u8::is_ascii_digit).count();
    Some(match text.as_bytes()[..text.len() - digits] {
        [] | [b'-'] => (number, 0),
        [.., b'.'] => (number, digits as u8),
        _ => (number, SHORTEST),
    })
}
