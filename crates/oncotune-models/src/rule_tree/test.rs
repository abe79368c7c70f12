//! The questions that a rule tree asks, and their wording.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::params::require;

/// A comparison of one matrix column with a threshold. A missing value never meets it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    name: String,
    column: usize,
    #[serde(flatten)]
    cut: Cut,
    met: String,
    unmet: String,
    /// The column whose value a path quotes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shows: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Cut {
    AtLeast(f64),
    Below(f64),
}

impl Condition {
    /// Met when the column, which paths call `name`, is `threshold` or more.
    pub fn at_least(column: usize, name: impl Into<String>, threshold: f64) -> Self {
        let (met, unmet) = (format!(">= {threshold}"), format!("< {threshold}"));
        Self { name: name.into(), column, cut: Cut::AtLeast(threshold), met, unmet, shows: Some(column) }
    }

    /// Met when the column, which paths call `name`, is less than `threshold`.
    pub fn below(column: usize, name: impl Into<String>, threshold: f64) -> Self {
        let opposite = Self::at_least(column, name, threshold);
        Self { cut: Cut::Below(threshold), met: opposite.unmet, unmet: opposite.met, ..opposite }
    }

    /// Met when a column of 0 and 1 holds 1. Paths say `name`, then `met` or `unmet`.
    pub fn flag(column: usize, name: impl Into<String>, met: &str, unmet: &str) -> Self {
        Self::at_least(column, name, 0.5).worded(met, unmet)
    }

    /// Has paths say `met` or `unmet` after the name, in place of the value and the threshold.
    #[must_use]
    pub fn worded(self, met: &str, unmet: &str) -> Self {
        Self { met: met.into(), unmet: unmet.into(), shows: None, ..self }
    }

    /// Has paths quote another column, such as the frequency from which a flag was made.
    #[must_use]
    pub fn showing(self, column: usize) -> Self {
        Self { shows: Some(column), ..self }
    }

    fn is_met(&self, row: ArrayView1<'_, f64>) -> bool {
        match self.cut {
            Cut::AtLeast(threshold) => row[self.column] >= threshold,
            Cut::Below(threshold) => row[self.column] < threshold,
        }
    }

    fn answer(&self, row: ArrayView1<'_, f64>) -> String {
        let name = &self.name;
        let words = if self.is_met(row) { &self.met } else { &self.unmet };
        match self.shows.map(|column| row[column]) {
            _ if row[self.column].is_nan() => format!("{name} missing"),
            Some(value) if !value.is_nan() => format!("{name} {value} {words}"),
            _ => format!("{name} {words}"),
        }
    }
}

/// Which answer to a [`Test`] ends the walk, and with which class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// A row that meets the test is positive.
    PositiveIfMet,
    /// A row that meets the test is negative.
    NegativeIfMet,
    /// A row that does not meet the test is positive.
    PositiveUnlessMet,
    /// A row that does not meet the test is negative.
    NegativeUnlessMet,
}

impl Exit {
    /// The class of the rows that leave.
    pub fn class(self) -> bool {
        matches!(self, Self::PositiveIfMet | Self::PositiveUnlessMet)
    }

    /// Whether the rows that leave are those that meet the test.
    pub fn when_met(self) -> bool {
        matches!(self, Self::PositiveIfMet | Self::NegativeIfMet)
    }
}

/// One level of a rule tree: it is met when any of its conditions is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    name: String,
    any_of: Vec<Condition>,
    exit: Exit,
    /// Matters only to the builder, so it is not saved.
    #[serde(skip)]
    pub(super) never_root: bool,
}

impl Test {
    /// A test that orders and the greedy builder know by `name`.
    pub fn new(name: impl Into<String>, any_of: impl IntoIterator<Item = Condition>, exit: Exit) -> Self {
        Self { name: name.into(), any_of: any_of.into_iter().collect(), exit, never_root: false }
    }

    /// Keeps the greedy builder from making this test the root.
    #[must_use]
    pub fn never_root(self) -> Self {
        Self { never_root: true, ..self }
    }

    /// The test's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The test's exit.
    pub fn exit(&self) -> Exit {
        self.exit
    }

    /// What it takes to meet the test, in words.
    pub fn question(&self) -> String {
        let phrases: Vec<_> = self.any_of.iter().map(|one| format!("{} {}", one.name, one.met)).collect();
        phrases.join(" or ")
    }

    pub(super) fn exits(&self, row: ArrayView1<'_, f64>) -> bool {
        self.is_met(row) == self.exit.when_met()
    }

    /// The conditions that a row meets or, if there are none, all that it fails.
    pub(super) fn answer(&self, row: ArrayView1<'_, f64>) -> String {
        let met = self.is_met(row);
        let deciding = self.any_of.iter().filter(|condition| condition.is_met(row) == met);
        deciding.map(|condition| condition.answer(row)).collect::<Vec<_>>().join(", ")
    }

    fn is_met(&self, row: ArrayView1<'_, f64>) -> bool {
        self.any_of.iter().any(|condition| condition.is_met(row))
    }
}

/// Fails unless the tests can be put to a matrix of this width.
pub(super) fn check(tests: &[Test], columns: usize) -> Result<()> {
    require(!tests.is_empty(), "test", "never called", "called at least once")?;
    for Test { name, any_of, .. } in tests {
        require(!any_of.is_empty(), "test", format_args!("{name}, with no condition"), "given one or more")?;
        for Condition { name, column, cut: Cut::AtLeast(cut) | Cut::Below(cut), shows, .. } in any_of {
            let last = shows.unwrap_or(0).max(*column);
            let place = format_args!("{last} for {name}, in a matrix of {columns} columns");
            require(last < columns, "column", place, "a column of the matrix, counted from 0")?;
            require(cut.is_finite(), "threshold", format_args!("{cut} for {name}"), "finite")?;
        }
    }
    Ok(())
}
