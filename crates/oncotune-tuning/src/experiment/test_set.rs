//! Keeps what was trained on out of what is tested, across two tables.

use foldhash::HashSet;
use oncotune_encoding::table::Kind;
use oncotune_encoding::{Cohort, Table, variant};

use crate::error::require;
use crate::{Error, Folds, Result, Split};

/// The test rows that `training` does not hold, and notes on the test set.
pub(super) fn unseen_rows(training: &Cohort, test: &Cohort) -> Result<(Cohort, Vec<String>)> {
    let shared: Vec<&str> = training.table().names().filter(|name| test.table().has(name)).collect();
    let both = stack(training, Some(test), &shared)?;
    let (ids, what) = match variant::groups(both.table())? {
        Some(variants) => (Some(variants), "variant"),
        // Without identifiers, equal rows may well be different patients.
        None if both
            .table()
            .columns()
            .iter()
            .chain(training.table().columns())
            .any(|column| column.kind() == Kind::Identifier && shared.contains(&column.name())) =>
        {
            (both.grouped_by(&shared)?.groups().map(<[u32]>::to_vec), "row")
        }
        None => (None, ""),
    };
    let mut notes: Vec<String> = test.notes().iter().map(|note| format!("Test set: {note}")).collect();
    let Some(ids) = ids else { return Ok((test.clone(), notes)) };
    let (trained, tested) = ids.split_at(training.rows());
    let trained: HashSet<u32> = trained.iter().copied().collect();
    let new: Vec<usize> = (0..test.rows()).filter(|&row| !trained.contains(&tested[row])).collect();
    if new.is_empty() {
        return Err(Error::Mismatch(format!(
            "every {what} of the test set is also in the training set, so nothing is left to test"
        )));
    }
    if new.len() < test.rows() {
        let (seen, all) = (test.rows() - new.len(), test.rows());
        notes.push(format!(
            "Left out {seen} of {all} test rows, because the same {what} is in the training set."
        ));
    }
    Ok((test.select(&new), notes))
}

/// Splits whose sides share no value of `column`. They keep within the sides of a single split.
pub(super) fn unseen_values(
    cohort: &Cohort,
    test: Option<&Cohort>,
    splits: &[Split],
    column: &str,
) -> Result<Vec<Split>> {
    let both = stack(cohort, test, &[column])?.grouped_by([column])?;
    let values = both.groups().into_iter().flatten().collect::<HashSet<_>>().len();
    require(values >= 2, "the number of values to keep apart", values, "at least 2")?;
    let parts = Folds::k_fold(values.min(5)).split(both.labels(), both.groups())?;
    let [split] = splits else { return Ok(parts) };
    let offset = if test.is_some() { cohort.rows() } else { 0 };
    let within = |part: Split| {
        let is_held = |row: usize| part.test.binary_search(&row).is_ok();
        Split {
            train: split.train.iter().copied().filter(|&row| !is_held(row)).collect(),
            test: split.test.iter().copied().filter(|&row| is_held(row + offset)).collect(),
        }
    };
    Ok(parts.into_iter().map(within).filter(|part| !part.test.is_empty()).collect())
}

/// These columns of the first cohort's rows, and then of the second's.
fn stack(first: &Cohort, second: Option<&Cohort>, columns: &[&str]) -> Result<Cohort> {
    let cohorts = || [first].into_iter().chain(second);
    let tables = cohorts().map(|cohort| cohort.table().only(columns)).collect::<Result<Vec<Table>, _>>()?;
    Ok(Cohort::from_labels(Table::concat(&tables)?, cohorts().flat_map(Cohort::labels).copied())?)
}
