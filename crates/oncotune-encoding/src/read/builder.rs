//! Collects a column's cells, and decides whether they are numbers.

use super::{cell, notation::Notation};
use crate::{Column, Error, Result, table::dictionary::Dictionary};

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

impl Default for ColumnBuilder {
    fn default() -> Self {
        Self(Cells::Numbers { values: Vec::new(), decimals: Vec::new() })
    }
}

impl ColumnBuilder {
    #[inline]
    pub(crate) fn push(&mut self, text: &str) {
        match &mut self.0 {
            Cells::Text { dictionary, codes } => codes.push(dictionary.code(text)),
            Cells::Numbers { values, decimals } => match short_decimal(text).or_else(|| other_number(text)) {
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
                "whose point may mark decimals or thousands; set the reader's option `decimal_mark`";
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
    let code = |(&x, &places): (&f64, &u8)| match places {
        _ if x.is_nan() => Column::MISSING,
        SHORTEST => dictionary.code(&x.to_string()),
        _ => dictionary.code(&format!("{x:.*}", usize::from(places))),
    };
    let codes = values.iter().zip(decimals).map(code).collect();
    (dictionary, codes)
}

/// A number such as `-12.50` of up to 15 digits, and its count of decimals. Both the digits and the power
/// of ten are exact in an `f64`, so their quotient is correctly rounded (Clinger 1990).
#[inline]
fn short_decimal(text: &str) -> Option<(f64, u8)> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (negative, bytes) = match text.as_bytes() {
        [] => return Some((f64::NAN, 0)),
        [b'-', rest @ ..] => (true, rest),
        bytes => (false, bytes),
    };
    if bytes.len() > 15 || matches!(bytes, [] | [b'0', b'0'..=b'9', ..] | [b'.', ..] | [.., b'.']) {
        return None;
    }
    let (mut digits, mut decimals) = (0_i64, 0);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' if decimals == 0 => decimals = bytes.len() - at - 1,
            _ => return None,
        }
    }
    let value = digits as f64 / POWERS[decimals];
    Some((if negative { -value } else { value }, decimals as u8))
}

fn other_number(text: &str) -> Option<(f64, u8)> {
    match cell::number(text) {
        Some(number) => (!cell::is_code(text) && !text.starts_with('+')).then_some((number, SHORTEST)),
        None => cell::is_missing(text).then_some((f64::NAN, 0)),
    }
}
