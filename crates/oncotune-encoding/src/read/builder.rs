//! Collects a column's cells, and decides whether they are numbers.

use super::cell;
use crate::{Column, table::dictionary::Dictionary};

/// A column that is being read.
#[derive(Debug, Default)]
pub(crate) struct ColumnBuilder {
    dictionary: Dictionary,
    codes: Vec<u32>,
}

impl ColumnBuilder {
    pub(crate) fn push(&mut self, text: &str) {
        self.codes.push(self.dictionary.code(if cell::is_missing(text) { "" } else { text }));
    }

    /// Numbers if every cell is a number or a placeholder, and otherwise text.
    pub(crate) fn finish(self, name: &str) -> Column {
        let numeric = self.dictionary.len() == 0
            || self.dictionary.texts().any(|text| cell::number(text).is_some())
                && !self.dictionary.texts().any(cell::is_code);
        let text = Column::coded(name, self.codes, self.dictionary.into_levels());
        match text.to_numbers() {
            Ok(numbers) if numeric => Column::numbers(name, numbers.into_owned()),
            _ => text,
        }
    }
}
