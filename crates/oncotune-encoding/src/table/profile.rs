//! What a column holds, and whether it can be a predictor.

use std::fmt;

use super::{Column, Table, Values};
use crate::read::{cell, notation::any_number};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Measurements or numeric codes.
    Number,
    /// Text that recurs.
    Category,
    /// Names or numbers of patients, samples or rows, or free text. Never a predictor.
    Identifier,
    /// Calendar dates. Not a predictor.
    Date,
    /// Measurements with stray text among them, such as `6O`. An error as a predictor.
    Mixed,
    /// No values.
    Empty,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Number => "number",
            Self::Category => "category",
            Self::Identifier => "identifier",
            Self::Date => "date",
            Self::Mixed => "numbers and text",
            Self::Empty => "empty",
        })
    }
}

/// One column at a glance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The column's name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// The share of its cells that are missing, from 0 to 1.
    pub missing: f64,
    /// How many different values it has.
    pub distinct: usize,
}

impl Table {
    /// Each column's kind, missing share and number of different values.
    pub fn profile(&self) -> Vec<Profile> {
        let profile = |column: &Column| Profile {
            name: column.name().to_owned(),
            kind: column.kind(),
            missing: column.missing() as f64 / column.len().max(1) as f64,
            distinct: column.distinct(),
        };
        self.columns().iter().map(profile).collect()
    }
}

/// Fewer values than this can all differ by chance.
const TELLING_ROWS: usize = 20;
/// More distinct texts than this tell nothing new about a column.
const TELLING_LEVELS: usize = 500;

impl Column {
    /// What the column holds, judged by its name and its values.
    pub fn kind(&self) -> Kind {
        if self.missing() == self.len() {
            return Kind::Empty;
        }
        match self.kind_of_values() {
            Kind::Date => Kind::Date,
            _ if self.holds_serial_dates() => Kind::Date,
            _ if self.is_identifier() || self.numbers_the_rows() => Kind::Identifier,
            kind => kind,
        }
    }

    /// How many different values there are.
    pub fn distinct(&self) -> usize {
        let (codes, levels) = self.to_codes();
        let mut used = vec![false; levels.len()];
        codes.iter().filter(|&&code| code != Self::MISSING).for_each(|&code| used[code as usize] = true);
        used.into_iter().filter(|&used| used).count()
    }

    /// Number, category, date or mixed. Selected rows keep all levels, so every fold gets the same answer.
    pub(crate) fn kind_of_values(&self) -> Kind {
        let Values::Text { levels, .. } = self.values() else { return Kind::Number };
        let answers: Vec<&str> = levels
            .iter()
            .map(String::as_str)
            .filter(|level| !cell::is_missing_number(level))
            .take(TELLING_LEVELS)
            .collect();
        let count = |is: fn(&str) -> bool| answers.iter().filter(|answer| is(answer)).count();
        let numbers: Vec<f64> = answers.iter().filter_map(|answer| cell::number(answer)).collect();
        let (words, quantities) = (answers.len() - numbers.len(), count(is_quantity));
        // Stages, grades and chromosomes mix small whole numbers with words, and are categories.
        let measured = numbers.iter().any(|x| x.fract() != 0.0 || x.abs() > 30.0);
        // A few quantities alone, such as `<50` and `>=50`, are categories too.
        let unsettled = || count(|answer| any_number(answer).is_some() && !is_list(answer)) == answers.len();
        if count(cell::is_date) * 2 > answers.len() {
            Kind::Date
        } else if quantities * 2 > words && (quantities > 12 || numbers.len() > 4 || unsettled()) {
            Kind::Mixed
        } else if numbers.is_empty() || count(cell::is_code) > 0 && !is_padded(&numbers) {
            Kind::Category
        } else if words == 0 {
            Kind::Number
        } else if measured && numbers.len() >= words {
            Kind::Mixed
        } else {
            Kind::Category
        }
    }

    /// Whether the column is named and filled as patients' identifiers are, and some of them recur.
    pub(crate) fn has_recurring_identifiers(&self) -> bool {
        if naming(self.name()) == Naming::Other || !self.is_identifier() {
            return false;
        }
        // A `sample` of `tumour` or `normal` names nobody.
        let (distinct, present) = (self.distinct(), self.len() - self.missing());
        distinct < present && distinct > 2 && (distinct >= 10 || distinct * 3 >= present)
    }

    /// Whether the column names patients or samples, or holds text that hardly ever recurs.
    pub(crate) fn is_identifier(&self) -> bool {
        let naming = naming(self.name());
        let (distinct, is_text) = match self.values() {
            _ if naming == Naming::Certain => return true,
            Values::Numbers(numbers) if naming == Naming::Likely && numbers.iter().all(|&x| is_whole(x)) => {
                (self.distinct(), false)
            }
            Values::Numbers(_) => return false,
            Values::Text { .. } => (self.distinct(), self.kind_of_values() == Kind::Category),
        };
        let present = self.len() - self.missing();
        match naming {
            Naming::Likely => {
                distinct * 10 >= present * 9 || distinct > 100 || distinct > 20 && distinct * 4 > present
            }
            _ => is_text && present >= TELLING_ROWS && distinct * 10 >= present * 9,
        }
    }

    /// Whether a column called a date holds a spreadsheet's day numbers, or dates such as 20140113.
    fn holds_serial_dates(&self) -> bool {
        let Values::Numbers(numbers) = self.values() else { return false };
        let mut words = self.name().split(|c: char| !c.is_alphabetic());
        let is_day = |x: &f64| x.is_nan() || (1e3..7e4).contains(x) || (1.9e7..2.2e7).contains(x);
        words.any(|word| ["date", "dob", "datum"].iter().any(|date| word.eq_ignore_ascii_case(date)))
            && numbers.iter().all(is_day)
            && numbers.iter().any(|&x| x > 2e4)
    }

    /// Whether the values are different whole numbers that nearly fill their range, or are too long to measure
    /// anything, under a name that is no measurement's.
    pub(crate) fn numbers_the_rows(&self) -> bool {
        let Values::Numbers(numbers) = self.values() else { return false };
        if numbers.len() < TELLING_ROWS || !numbers.iter().all(|x| x.fract() == 0.0) {
            return false;
        }
        let (low, high) =
            numbers.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        let crowded = high - low < 2.0 * numbers.len() as f64 && (numbers.len() >= 50 || numbers.is_sorted());
        (crowded || low >= 1e9) && !names_a_measurement(self.name()) && self.distinct() == numbers.len()
    }
}

/// Whether a word of the name is a quantity or a unit, as in `age`, `TumourSize` and `stay (days)`.
fn names_a_measurement(name: &str) -> bool {
    const WORDS: &str = "age size weight height length diameter volume area count score level dose depth coverage \
        reads rate ratio percent pct pressure duration time survival grade stage pos position residue exon bmi \
        value measurement concentration platelet node cell year month week day hour minute yr mm cm kg mg ml mmhg";
    let mut spaced = String::new();
    for (c, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        spaced.extend((c.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    let is_listed = |word: &str| {
        WORDS.split(' ').any(|known| word.strip_prefix(known).is_some_and(|s| s == "s" || s.is_empty()))
    };
    name.contains('%') || spaced.split(|c: char| !c.is_alphabetic()).any(is_listed)
}

/// Whether leading zeros only pad a measurement, as in an age of `08` or a size of `05` beside `2.5`.
fn is_padded(numbers: &[f64]) -> bool {
    numbers.iter().any(|x| x.fract() != 0.0) || numbers.iter().all(|&x| x < 100.0) && numbers.len() > 30
}

/// Whether the text is no plain number, but one with another mark, a unit or a bound.
fn is_quantity(text: &str) -> bool {
    let number = text.trim_start_matches(['<', '>', '≤', '≥', '=', '~', ' ']);
    let unit = number.rsplit_once(' ').filter(|(_, unit)| unit.starts_with(char::is_alphabetic));
    let number = unit
        .map(|(number, _)| number)
        .or(number.strip_suffix("mm"))
        .or(number.strip_suffix("cm"))
        .unwrap_or(number);
    cell::number(text).is_none() && any_number(number).is_some()
}

/// Whether the text may be ticked boxes, as `1,3` may.
fn is_list(text: &str) -> bool {
    text.len() == 3 && text.contains(',')
}

fn is_whole(x: f64) -> bool {
    x.is_nan() || x.fract() == 0.0
}

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// `patient_id`: an identifier however often it repeats.
    Certain,
    /// `race_id` or `case`: an identifier if it has many values.
    Likely,
    Other,
}

fn naming(name: &str) -> Naming {
    const SUBJECTS: [&str; 13] = [
        "patient",
        "pat",
        "pt",
        "subject",
        "subj",
        "sample",
        "participant",
        "specimen",
        "person",
        "donor",
        "individual",
        "case",
        "record",
    ];
    const TAGS: [&str; 9] = ["id", "identifier", "name", "no", "nr", "num", "number", "code", "key"];
    let joined = crate::error::letters(name);
    let last = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    let tag = SUBJECTS.iter().filter_map(|subject| joined.strip_prefix(subject)).min_by_key(|tag| tag.len());
    if ["id", "mrn", "sample", "patient", "subject", "name", "surname", "firstname", "lastname"]
        .contains(&&*joined)
        || joined.ends_with("barcode")
        || joined.ends_with("uuid")
        || tag.is_some_and(|tag| TAGS[..3].contains(&tag))
    {
        Naming::Certain
    } else if tag.is_some_and(|tag| tag.is_empty() || TAGS.contains(&tag))
        || ["id", "identifier", "no", "nr", "accession", "sample", "patient"]
            .iter()
            .any(|tag| last.eq_ignore_ascii_case(tag))
        || joined.starts_with("id")
            && name.get(2..).is_some_and(|rest| rest.starts_with(['_', ' ', '.', '-']))
        || name.ends_with("ID")
        || name.ends_with("Id")
        || ["", "row", "unnamed0", "studyid", "pid", "sn"].contains(&&*joined)
    {
        Naming::Likely
    } else {
        Naming::Other
    }
}
