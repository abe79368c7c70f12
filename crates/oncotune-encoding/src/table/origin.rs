use std::sync::Arc;

use crate::Place;

/// The file and line of each row. Columns that were read together share one.
#[derive(Debug, Default)]
pub(crate) struct Origin {
    files: Vec<Arc<str>>,
    /// An index into `files` and a line, where line 0 is a row that no file had.
    rows: Vec<(u32, u32)>,
}

impl Origin {
    pub(crate) fn new(file: &str, lines: impl IntoIterator<Item = usize>) -> Self {
        let rows = lines.into_iter().map(|line| (0, u32::try_from(line).unwrap_or(0))).collect();
        Self { files: vec![file.into()], rows }
    }

    pub(crate) fn place(&self, row: usize) -> Option<Place> {
        let &(file, line) = self.rows.get(row).filter(|(_, line)| *line > 0)?;
        Some(Place::Line { file: self.files[file as usize].to_string(), line: line as usize })
    }

    pub(super) fn gather(&self, rows: impl Iterator<Item = Option<usize>>) -> Self {
        let rows = rows.map(|row| row.and_then(|row| self.rows.get(row).copied()).unwrap_or_default());
        Self { files: self.files.clone(), rows: rows.collect() }
    }

    pub(super) fn append(&mut self, other: Option<&Self>, rows: usize) {
        let (end, offset) = (self.rows.len() + rows, self.files.len() as u32);
        if let Some(other) = other {
            self.files.extend(other.files.iter().cloned());
            self.rows.extend(other.rows.iter().map(|&(file, line)| (file + offset, line)));
        }
        self.rows.resize(end, (0, 0));
    }
}
