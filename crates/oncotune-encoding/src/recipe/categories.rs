//! Finds a column's categories, and matches later values to them.

use std::cmp::Ordering;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::{Column, read::cell};

/// The categories that occur with any weight, in natural order, each with its weight.
/// Of several [spellings](key) of one category, the commonest names it.
pub(super) fn tally(column: &Column, weights: Option<&[f64]>) -> Vec<(String, f64)> {
    let (codes, levels) = column.to_codes();
    let mut totals = vec![0.0; levels.len()];
    for (row, &code) in codes.iter().enumerate() {
        if let Some(total) = totals.get_mut(code as usize) {
            *total += weights.map_or(1.0, |weights| weights[row]);
        }
    }
    let present = levels.iter().zip(totals).filter(|(_, total)| *total > 0.0);
    let mut spellings: Vec<_> = present.map(|(level, total)| (key(level), level, total)).collect();
    spellings.sort_unstable_by(|a, b| natural_order(&a.0, &b.0).then(b.2.total_cmp(&a.2)).then(a.1.cmp(b.1)));
    let categories = spellings.chunk_by(|a, b| a.0 == b.0);
    categories.map(|same| (same[0].1.clone(), same.iter().map(|spelling| spelling.2).sum())).collect()
}

/// The index among `categories` of each level, if it has one.
pub(super) fn find(categories: &[String], levels: &[String]) -> Vec<Option<u32>> {
    let codes: HashMap<String, u32> = categories.iter().map(|category| key(category)).zip(0..).collect();
    // A later file may have lost the zero of `01`, as a spreadsheet or a column of numbers does.
    let unpadded = |text: &str| text.trim_start_matches('0').to_owned();
    let mut padded = HashMap::default();
    for (category, code) in categories.iter().zip(0..).filter(|(category, _)| cell::is_code(category)) {
        padded.entry(unpadded(category)).and_modify(|twin| *twin = None).or_insert(Some(code));
    }
    let code = |level: &String| codes.get(&key(level)).copied().or_else(|| *padded.get(&unpadded(level))?);
    levels.iter().map(code).collect()
}

/// What spellings of one category share: `Left`, `left.` and `LEFT`, `2` and `2.0`, or `é` in one
/// character and in two. The genotypes `AA`, `Aa` and `aa` stay apart.
fn key(text: &str) -> String {
    match (text.as_bytes(), text.trim_end_matches(".0").bytes().all(|byte| byte.is_ascii_digit())) {
        ([first, second], _) if first.eq_ignore_ascii_case(second) => return text.to_owned(),
        (_, true) => return text.trim_end_matches(".0").to_owned(),
        _ => {}
    }
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    };
    lower.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ")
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
