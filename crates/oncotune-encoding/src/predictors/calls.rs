//! From a predictor's cells to its calls and scores.

use super::Sources;
use super::catalogue::{
    Cut, DAMAGING_WORDS, Form, HARMLESS_WORDS, POLYPHEN, POLYPHEN_HVAR, PREDICTORS, PROVEAN, Predictor, Role,
    SIFT,
};
use crate::{Column, Error, Result, Table, Values, error::letters, error::list, read::cell};

/// What the table says of one predictor. A form for which it has no column is `None`; a gap is NaN.
pub(super) struct Evidence {
    pub(super) name: &'static str,
    pub(super) calls: Option<Vec<f64>>,
    pub(super) scores: Option<Vec<f64>>,
    pub(super) ranks: Option<Vec<f64>>,
    /// Whether rank scores are its only source of calls.
    pub(super) by_rank: bool,
}

/// Ordered so that the greatest of a list is its verdict.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Call {
    Missing,
    /// The predictor declines to say, so its score does not speak for it either.
    Withheld,
    Harmless,
    Damaging,
}

/// One entry per predictor, in the order of [`PREDICTORS`].
pub(super) fn read(sources: &Sources<'_>) -> Result<Vec<Evidence>> {
    let discretised = sources.has(Role::RareFlag);
    let evidence = |(index, predictor): (usize, &Predictor)| {
        let forms = [Form::Call, Form::Bare, Form::Score, Form::Rank];
        let plain = index == POLYPHEN && !forms.iter().any(|&form| sources.has(Role::Predictor(index, form)));
        let mut found =
            Evidence { name: predictor.name, calls: None, scores: None, ranks: None, by_rank: false };
        let mut calls = vec![Call::Missing; sources.table.rows()];
        let mut votes = false;
        for form in forms {
            for column in
                sources.of(if plain { Role::PlainPolyPhen(form) } else { Role::Predictor(index, form) })
            {
                let cut = match form {
                    Form::Bare if discretised => Cut::AtLeast(1.0),
                    Form::Rank => predictor.rank,
                    // VEP's conventions: HumVar for PolyPhen, and a SIFT score of 0.05 is tolerated.
                    _ if plain => PREDICTORS[POLYPHEN_HVAR].score,
                    Form::Bare if index == SIFT => Cut::Below(0.05),
                    _ => predictor.score,
                };
                let cells = Reading { predictor, form, cut }.column(column)?;
                found.by_rank |= form == Form::Rank && !votes;
                votes |= !(form == Form::Score && matches!(cut, Cut::Unknown));
                for (call, cell) in calls.iter_mut().zip(&cells).filter(|(call, _)| **call == Call::Missing) {
                    *call = cell.0;
                }
                let scores = || Some(cells.iter().map(|cell| cell.1).collect());
                let words_only =
                    || cells.iter().all(|cell| cell.1.is_nan()) && column.missing() < column.len();
                match form {
                    Form::Rank => found.ranks = scores(),
                    Form::Score => found.scores = scores(),
                    Form::Bare if !discretised && !words_only() => found.scores = scores(),
                    _ => {}
                }
            }
        }
        let number = |call| if call < Call::Harmless { f64::NAN } else { f64::from(call == Call::Damaging) };
        found.calls = votes.then(|| calls.into_iter().map(number).collect());
        Ok(found)
    };
    PREDICTORS.iter().enumerate().map(evidence).collect()
}

/// The calls of SIFT, PolyPhen and PROVEAN. PolyPhen's HumVar model stands in for an absent HumDiv.
pub(super) fn first_level(evidence: &[Evidence], table: &Table) -> Result<[Vec<f64>; 3]> {
    let calls = |index: usize| evidence[index].calls.clone();
    let three = [calls(SIFT), calls(POLYPHEN).or_else(|| calls(POLYPHEN_HVAR)), calls(PROVEAN)];
    if three.iter().all(Option::is_none) {
        return Err(Error::Cohort(format!(
            "the table has no SIFT, PolyPhen or PROVEAN column, such as `SIFT_pred`, only {}; \
             annotate the variants with dbNSFP, VEP or ANNOVAR",
            list(table.names())
        )));
    }
    Ok(three.map(|calls| calls.unwrap_or_else(|| vec![f64::NAN; table.rows()])))
}

/// How to read one column.
struct Reading<'a> {
    predictor: &'a Predictor,
    form: Form,
    cut: Cut,
}

impl Reading<'_> {
    fn column(&self, column: &Column) -> Result<Vec<(Call, f64)>> {
        let worst = |text: &str| {
            items(text).try_fold((Call::Missing, f64::NAN), |worst, item| {
                let (call, score) = self.item(item)?;
                Some((worst.0.max(call), self.cut.worse(worst.1, score)))
            })
        };
        decode(column, |score| self.score(score), worst, || self.complaint())
    }

    fn score(&self, score: f64) -> Option<(Call, f64)> {
        let in_range = (0.0..=1.0).contains(&score) || !(self.predictor.fraction || self.form == Form::Rank);
        let call = self
            .cut
            .is_damaging(score)
            .map(|damaging| if damaging { Call::Damaging } else { Call::Harmless });
        (score.is_nan() || (in_range && self.form != Form::Call))
            .then_some((call.unwrap_or(Call::Missing), score))
    }

    /// Reads `D`, `deleterious`, `0.01` or `deleterious(0.01)`.
    fn item(&self, item: &str) -> Option<(Call, f64)> {
        if let Some(score) = cell::number(item) {
            return self.score(score);
        }
        let (word, score) =
            item.strip_suffix(')').and_then(|item| item.split_once('(')).unwrap_or((item, ""));
        let (word, score) = (letters(word), cell::number_or_missing(score.trim())?);
        let is = |own: &str, words: &[&str]| {
            words.contains(&word.as_str()) || (word.len() == 1 && own.contains(&word.to_ascii_uppercase()))
        };
        match word.as_str() {
            "u" | "unknown" => Some((Call::Withheld, f64::NAN)),
            _ if is(self.predictor.damaging, &DAMAGING_WORDS) => Some((Call::Damaging, score)),
            _ if is(self.predictor.harmless, &HARMLESS_WORDS) => Some((Call::Harmless, score)),
            _ => cell::is_missing_number(item).then_some((Call::Missing, f64::NAN)),
        }
    }

    fn complaint(&self) -> String {
        let Predictor { name, damaging, harmless, fraction, .. } = self.predictor;
        let own = list(damaging.chars().chain(harmless.chars()).map(String::from));
        match self.form {
            Form::Call => format!("is not a call of {name}: one of {own}, or a word such as `damaging`"),
            Form::Rank => "is not a rank score from 0 to 1".into(),
            _ => format!(
                "is not a call of {name} ({own}) or a score{}",
                if *fraction { " from 0 to 1" } else { "" }
            ),
        }
    }
}

/// The items of a per-transcript list.
pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([';', ',', '&', '|']).map(str::trim)
}

/// Interprets each distinct cell once; a gap is given to `number` as NaN. `None` refuses a cell.
pub(super) fn decode<T: Copy>(
    column: &Column,
    number: impl Fn(f64) -> Option<T>,
    text: impl Fn(&str) -> Option<T>,
    complaint: impl Fn() -> String,
) -> Result<Vec<T>> {
    let checked = |(row, value): (usize, Option<T>)| value.ok_or_else(|| column.error(row, complaint()));
    match column.values() {
        Values::Numbers(numbers) => {
            numbers.iter().map(|&value| number(value)).enumerate().map(checked).collect()
        }
        Values::Text { codes, levels } => {
            let mut seen = vec![None; levels.len()];
            let cell = |&code: &u32| match seen.get_mut(code as usize) {
                Some(slot) => *slot.get_or_insert_with(|| text(&levels[code as usize])),
                None => number(f64::NAN),
            };
            codes.iter().map(cell).enumerate().map(checked).collect()
        }
    }
}

/// A column of 0 and 1, or of `true` and `false`.
pub(super) fn flags(column: &Column) -> Result<Vec<f64>> {
    let number = |value: f64| (value.is_nan() || value == 0.0 || value == 1.0).then_some(value);
    let text = |text: &str| match text.to_ascii_lowercase().parse::<bool>() {
        Ok(flag) => Some(f64::from(flag)),
        Err(_) => number(cell::number_or_missing(text)?),
    };
    decode(column, number, text, || "is not 0 or 1".into())
}
