//! Finds a column's categories, and matches later values to them.

use std::cmp::Ordering;

use foldhash::HashMap;

use crate::{Column, read::cell};

/// The categories that occur with any weight, in natural order, each with its weight.
pub(super) fn tally(column: &Column, weights: Option<&[f64]>) -> Vec<(String, f64)> {
    let (codes, levels) = column.to_codes();
    let mut totals = vec![0.0; levels.len()];
    for (row, &code) in codes.iter().enumerate() {
        if let Some(total) = totals.get_mut(code as usize) {
            *total += weights.map_or(1.0, |weights| weights[row]);
        }
    }
    let present = levels.iter().zip(totals).filter(|(_, total)| *total > 0.0);
    let mut tally: Vec<_> = present.map(|(level, total)| (level.clone(), total)).collect();
    tally.sort_unstable_by(|a, b| natural_order(&a.0, &b.0));
    tally
}

/// The index among `categories` of each level, if it has one.
///
/// A level that is not there as spelt may be the only category of the same number or letters:
/// another export writes `2.0` for `2`, or `LEFT` for `Left`.
pub(super) fn find(categories: &[String], levels: &[String]) -> Vec<Option<u32>> {
    let exact: HashMap<&str, u32> = categories.iter().map(String::as_str).zip(0..).collect();
    let loosely = |text: &str| cell::number(text).map_or_else(|| text.to_lowercase(), |x| x.to_string());
    let mut loose: Option<HashMap<String, Option<u32>>> = None;
    let index = |level: &String| {
        exact.get(level.as_str()).copied().or_else(|| {
            let loose = loose.get_or_insert_with(|| {
                let mut loose = HashMap::default();
                for (category, index) in categories.iter().zip(0..) {
                    loose.entry(loosely(category)).and_modify(|twin| *twin = None).or_insert(Some(index));
                }
                loose
            });
            loose.get(&loosely(level)).copied().flatten()
        })
    };
    levels.iter().map(index).collect()
}

/// Numbers by value, then text, in which runs of digits count as numbers.
fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    let value = |text| cell::number(text).unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then_with(|| runs(a).cmp(runs(b)))
}
