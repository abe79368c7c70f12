//! Decides once per file whether its VAF is a fraction or a percentage.

use super::{
    VafUnit,
    value::{small_number, without_percent},
};
use crate::{
    Error, Result,
    error::letters,
    read::{Record, Records},
};

/// The unit that a column's name states.
pub(super) fn named(column: &str) -> Option<VafUnit> {
    let key = letters(column);
    (column.contains('%') || key.contains("percent") || key.ends_with("pct")).then_some(VafUnit::Percent)
}

/// The unit that the values in `column` show. It takes a pass over `records`, in constant memory.
///
/// A value above 1 means percent. Where such values are fewer than 1 in 100, a slip in a file of
/// fractions is as likely, and the user has to say.
pub(super) fn shown(mut records: Records, column: usize) -> Result<VafUnit> {
    let (mut bare, mut above_one) = (0_usize, 0);
    let (mut record, mut odd) = (Record::default(), None);
    while above_one < (bare / 100).max(100) && records.read(&mut record)? {
        let text = record.get(column);
        let is_signed = without_percent(text).is_some();
        let number = small_number(text).filter(|&number| number > 0.0);
        let is_above_one = number.is_some_and(|number| number > 1.0);
        if (is_signed || is_above_one) && odd.is_none() {
            odd = Some((records.place(&record), text.to_owned()));
        }
        bare += usize::from(number.is_some());
        above_one += usize::from(is_above_one);
    }
    match odd {
        None => Ok(VafUnit::Fraction),
        Some(_) if above_one * 100 >= bare => Ok(VafUnit::Percent),
        Some((place, value)) => {
            let problem = "is a percentage, but most of the column looks like fractions; correct it, or state \
                           the unit (--vaf-unit)";
            Err(Error::Cell {
                place,
                column: records.header()[column].clone(),
                value,
                problem: problem.into(),
            })
        }
    }
}
