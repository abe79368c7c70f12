//! Labelled rows: a table whose label has been taken out of it, so that it can never be a predictor.
//!
//! ```
//! use oncotune_encoding::{Cohort, Column, Outcome, Table};
//!
//! let table = Table::new([
//!     Column::numbers("age", [52.0, 47.0, 60.0, 71.0]),
//!     Column::text("relapse", ["Yes", "no", "", "yes"]),
//! ])?;
//! let cohort = Cohort::new(table, &Outcome::new("relapse", ["yes"]))?;
//! assert_eq!(cohort.labels(), [true, false, true]);
//! assert_eq!(cohort.predictors(), ["age"]);
//! assert_eq!(cohort.notes(), ["Left out 1 row with no `relapse`."]);
//! # Ok::<(), oncotune_encoding::Error>(())
//! ```

mod missense;
mod outcome;
mod receptors;

use std::sync::Arc;

use foldhash::HashMap;
use outcome::Labelling;
pub use outcome::Outcome;
pub use receptors::Receptors;

use crate::{Column, Error, Result, Table, error::count, table::Kind, variant};

/// Rows with a label each, and optionally a group and a weight.
#[derive(Clone, Debug)]
pub struct Cohort {
    table: Table,
    labels: Vec<bool>,
    classes: Arc<[String; 2]>,
    label_columns: Arc<[String]>,
    groups: Option<Arc<[u32]>>,
    /// Which variant each row is, however the rows are grouped.
    variants: Option<Arc<[u32]>>,
    weights: Option<Vec<f64>>,
}

impl Cohort {
    /// Labels the rows by one column, which leaves the table. Rows without a label are left out and counted.
    ///
    /// A table of variants is grouped by variant, so that splits keep its recurrences on one side.
    /// Any other table is grouped by its identifier column, if some patients have several rows.
    pub fn new(table: Table, outcome: &Outcome) -> Result<Self> {
        Self::label(table, |table| outcome.apply(table))
    }

    /// Labels triple-negative breast cancer from the receptor columns, which leave the table.
    pub fn triple_negative(table: Table, receptors: &Receptors) -> Result<Self> {
        Self::label(table, |table| receptors.apply(table))
    }

    /// Pairs each row with a label that is not in the table. The classes are named `positive` and `negative`.
    pub fn from_labels(table: Table, labels: impl IntoIterator<Item = bool>) -> Result<Self> {
        let labels: Vec<_> = labels.into_iter().map(Some).collect();
        check_length("labels", labels.len(), table.rows())?;
        let classes = ["negative".into(), "positive".into()];
        Self::label(table, |_| Ok(Labelling { labels, classes, columns: Vec::new(), notes: Vec::new() }))
    }

    fn label(table: Table, labelling: impl FnOnce(&Table) -> Result<Labelling>) -> Result<Self> {
        if table.rows() == 0 {
            return Err(Error::Cohort("the table has no rows".into()));
        }
        let Labelling { labels, classes, columns, notes } = labelling(&table)?;
        let rows: Vec<usize> = (0..labels.len()).filter(|&row| labels[row].is_some()).collect();
        let labels: Vec<bool> = labels.into_iter().flatten().collect();
        if let Some(absent) = [true, false].into_iter().find(|class| !labels.contains(class)) {
            let (rows, class) = (count(labels.len(), "labelled row"), &classes[usize::from(absent)]);
            return Err(Error::Cohort(format!(
                "of {rows}, none is `{class}`; a classifier needs both classes"
            )));
        }
        let table = table.with_notes(notes);
        let table = if rows.len() == table.rows() { table } else { table.select(&rows) };
        let variants: Option<Arc<[u32]>> = variant::groups(&table)?.map(Into::into);
        let (mut table, mut groups) = (table.without(&columns)?, variants.clone());
        let patients =
            table.columns().iter().filter(|column| groups.is_none() && column.has_recurring_identifiers());
        if let Some(patient) = patients.min_by_key(|column| column.distinct()).cloned() {
            let note =
                format!("Some rows share their `{}`, so splits keep them on one side.", patient.name());
            (table, groups) = (table.with_notes([note]), Some(group(&[patient]).into()));
        }
        let running =
            table.columns().iter().filter(|column| column.numbers_the_rows() && !column.is_identifier());
        let notes: Vec<_> = running
            .map(|column| {
                format!("`{}` seems to number the rows, so it is a predictor only if named.", column.name())
            })
            .collect();
        Ok(Self {
            table: table.with_notes(notes),
            labels,
            classes: classes.into(),
            label_columns: columns.into(),
            groups,
            variants,
            weights: None,
        })
    }

    /// Names the classes, for predictions and reports.
    pub fn with_class_names(self, positive: impl Into<String>, negative: impl Into<String>) -> Self {
        Self { classes: Arc::new([negative.into(), positive.into()]), ..self }
    }

    /// Puts rows that agree in all these columns in one group, in place of any earlier groups.
    /// A row that has none of them is a group of its own.
    pub fn grouped_by(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let keys = self.table.only(names)?;
        if keys.columns().is_empty() {
            return Err(Error::Parameter { name: "grouped_by", problem: "needs at least one column".into() });
        }
        if let Some(empty) = keys.columns().iter().find(|column| column.missing() == column.len()) {
            return Err(Error::column(empty.name(), "is empty, so it cannot group the rows"));
        }
        Ok(Self { groups: Some(group(keys.columns()).into()), ..self })
    }

    /// Forgets the groups, so that recurrences of a variant or patient can fall on both sides of a split.
    /// Scores then measure memory as well as learning.
    pub fn ungrouped(self) -> Self {
        Self { groups: None, ..self }
    }

    /// Gives each row a weight, which acts as a count of such rows.
    pub fn weighted(self, weights: impl IntoIterator<Item = f64>) -> Result<Self> {
        let weights: Vec<f64> = weights.into_iter().collect();
        check_length("weights", weights.len(), self.rows())?;
        if let Some(row) = weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0)) {
            let (weight, place) = (weights[row], self.table.place(row));
            let problem = format!("has {weight} for {place}; weights must be finite and not negative");
            return Err(Error::Parameter { name: "weights", problem });
        }
        let weighs = |class| self.labels.iter().zip(&weights).any(|(&label, &w)| label == class && w > 0.0);
        if !(weighs(true) && weighs(false)) {
            let problem = "must be above 0 for at least one row of each class".into();
            return Err(Error::Parameter { name: "weights", problem });
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// These rows, in this order; a row may be repeated. Groups keep their numbers.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        Self {
            table: self.table.select(rows),
            labels: pick(&self.labels, rows),
            classes: self.classes.clone(),
            label_columns: self.label_columns.clone(),
            groups: self.groups().map(|groups| pick(groups, rows).into()),
            variants: self.variants().map(|variants| pick(variants, rows).into()),
            weights: self.weights().map(|weights| pick(weights, rows)),
        }
    }

    /// The cohort without these columns; see [`Table::without`].
    pub fn without(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let names = names.into_iter().filter(|name| !self.is_label(name.as_ref()));
        Ok(Self { table: self.table.without(names)?, ..self })
    }

    /// The rows, without the columns that their labels came from.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The number of rows in the positive class.
    pub fn positives(&self) -> usize {
        self.labels.iter().filter(|&&label| label).count()
    }

    /// Whether each row is in the positive class.
    pub fn labels(&self) -> &[bool] {
        &self.labels
    }

    /// The name of the positive class, or of the negative.
    pub fn class_name(&self, positive: bool) -> &str {
        &self.classes[usize::from(positive)]
    }

    /// Each row's group. Splits keep a group on one side.
    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.as_deref()
    }

    /// Each row's weight.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// What was skipped or left out, in reading and in labelling.
    pub fn notes(&self) -> &[String] {
        self.table.notes()
    }

    /// The columns that can be predictors: all but identifiers, dates and empty columns.
    pub fn predictors(&self) -> Vec<&str> {
        let usable = |column: &&Column| !matches!(column.kind(), Kind::Identifier | Kind::Date | Kind::Empty);
        self.table.columns().iter().filter(usable).map(Column::name).collect()
    }

    pub(crate) fn variants(&self) -> Option<&[u32]> {
        self.variants.as_deref()
    }

    /// Whether the labels came from a column of this name.
    pub(crate) fn is_label(&self, name: &str) -> bool {
        self.label_columns.iter().any(|label| label == name)
    }
}

fn check_length(name: &'static str, found: usize, rows: usize) -> Result<()> {
    if found == rows {
        return Ok(());
    }
    Err(Error::Parameter {
        name,
        problem: format!("has {} for {}", count(found, "value"), count(rows, "row")),
    })
}

/// Numbers the distinct combinations of these columns' values, in order of first appearance.
fn group(keys: &[Column]) -> Vec<u32> {
    let rows = keys.first().map_or(0, Column::len);
    let lone = |row| if keys.iter().all(|key| key.is_missing(row)) { row as u32 } else { u32::MAX };
    let mut groups: Vec<u32> = (0..rows).map(lone).collect();
    for key in keys {
        let mut numbers = HashMap::default();
        for (group, &code) in groups.iter_mut().zip(key.to_codes().0.iter()) {
            let next = numbers.len() as u32;
            *group = *numbers.entry((*group, code)).or_insert(next);
        }
    }
    groups
}
