use std::str::FromStr;

use super::outcome::Labelling;
use crate::{
    Column, Error, Result, Table,
    error::{count, letters},
    read::cell,
};

/// The columns from which the triple-negative label follows.
///
/// A patient is triple-negative if ER, PR and HER2 are all negative, and is not if any one is positive,
/// even when another is unknown. Otherwise the patient has no label.
///
/// ```
/// use oncotune_encoding::Receptors;
///
/// // HER2 is the FISH result where that is definite, and otherwise the IHC result.
/// let receptors: Receptors = "er,pr,her2_fish|her2_ihc".parse()?;
/// # Ok::<(), oncotune_encoding::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Receptors([Vec<String>; 3]);

impl Receptors {
    /// One column for each receptor, or several joined by `|`, of which the first definite value counts.
    pub fn new(er: &str, pr: &str, her2: &str) -> Self {
        Self([er, pr, her2].map(|names| names.split('|').map(|name| name.trim().to_owned()).collect()))
    }

    pub(super) fn apply(&self, table: &Table) -> Result<Labelling> {
        let columns = self.0.concat();
        if let Some((_, name)) = columns.iter().enumerate().find(|(at, name)| columns[..*at].contains(name)) {
            return Err(Error::Parameter { name: "receptors", problem: format!("names `{name}` twice") });
        }
        let mut statuses = [(); 3].map(|()| vec![None; table.rows()]);
        for (receptor, (status, names)) in statuses.iter_mut().zip(&self.0).enumerate() {
            for name in names {
                let read = read_statuses(table.column(name)?, receptor == 2)?;
                status.iter_mut().zip(read).for_each(|(status, read)| *status = status.or(read));
            }
        }
        let label = |row: usize| match statuses.each_ref().map(|status| status[row]) {
            [Some(false), Some(false), Some(false)] => Some(true),
            statuses => statuses.contains(&Some(true)).then_some(false),
        };
        let labels: Vec<_> = (0..table.rows()).map(label).collect();
        let open = labels.iter().filter(|label| label.is_none()).count();
        let note = format!("Left out {} with no positive receptor and an unknown one.", count(open, "row"));
        let notes = if open > 0 { vec![note] } else { Vec::new() };
        Ok(Labelling { labels, classes: ["non-TNBC".into(), "TNBC".into()], columns, notes })
    }
}

impl FromStr for Receptors {
    type Err = Error;

    /// Reads `ER,PR,HER2`.
    fn from_str(text: &str) -> Result<Self> {
        match text.split(',').collect::<Vec<_>>()[..] {
            [er, pr, her2] => Ok(Self::new(er, pr, her2)),
            _ => Err(Error::Parameter {
                name: "receptors",
                problem: format!("is `{text}`, but must name three columns, as in `ER,PR,HER2`"),
            }),
        }
    }
}

fn read_statuses(column: &Column, is_her2: bool) -> Result<Vec<Option<bool>>> {
    let (codes, levels) = column.to_codes();
    let has = |values: &[&str]| levels.iter().any(|level| values.contains(&level.as_str()));
    // Bare digits are IHC scores only beside a 3 or a `+`: a 1 beside a 2 alone could be any coding.
    let scored = is_her2 && has(&["3", "1+", "2+", "3+"]);
    // Beside `++`, a `+` is the score 1+, which is negative.
    let tallied = is_her2 && has(&["++", "+++"]);
    // Allred scores end at 8, and codes such as 99 for unknown are few; many values past that are percentages.
    let numbers = || levels.iter().filter_map(|level| cell::number(level));
    let stained = !is_her2 && numbers().filter(|x| (9.0..=100.0).contains(x)).count() > 3;
    let percent = |level: &str| cell::number(level).filter(|x| stained && (0.0..=100.0).contains(x));
    let status = |level: &String| match level.as_str() {
        _ if percent(level).is_some() => Some(percent(level).map(|percent| percent >= 1.0)),
        "0" | "0+" | "1" | "1+" if scored => Some(Some(false)),
        "+" if tallied => Some(Some(false)),
        "2" | "2+" | "++" if scored || tallied => Some(None),
        "3" | "3+" | "+++" if is_her2 => Some(Some(true)),
        "1+" | "2+" | "3+" | "++" | "+++" => Some(Some(true)),
        other if is_her2 && other.ends_with('%') => None,
        other => status_in_words(other),
    };
    let statuses: Vec<_> = levels.iter().map(status).collect();
    let problem = "is not a receptor status; write positive or negative (or + and -, 1 and 0, yes and no), \
                   or name it as a placeholder (option `missing`, --missing)";
    let read = |(row, &code): (usize, &u32)| match statuses.get(code as usize) {
        Some(status) => status.ok_or_else(|| column.error(row, problem)),
        None => Ok(None),
    };
    codes.iter().enumerate().map(read).collect()
}

/// Positive, negative or unknown; `None` if the text is none of these.
fn status_in_words(text: &str) -> Option<Option<bool>> {
    let lower = text.to_lowercase().replace(['−', '–'], "-");
    let prefixes = ["her2/neu", "her-2", "her2", "pgr", "er", "pr"];
    let rest = prefixes.iter().find_map(|name| lower.strip_prefix(name)).unwrap_or(&lower);
    let rest = rest.trim_matches([' ', '(', ')']);
    if let Some(percent) = rest.strip_suffix('%').and_then(|number| cell::number(number.trim())) {
        return Some(Some(percent >= 1.0));
    }
    // `Positive (3+)` says it all before the bracket.
    let word = letters(rest.split('(').next().unwrap_or_default());
    match (rest, word.as_str()) {
        ("+" | "+ve" | "1" | "1.0", _) => Some(Some(true)),
        ("-" | "-ve" | "0" | "0.0" | "<1%", _) => Some(Some(false)),
        (
            _,
            "positive" | "pos" | "p" | "yes" | "y" | "true" | "amplified" | "positif" | "positiv"
            | "positivo",
        )
        | (_, "lowpositive" | "weakpositive" | "weaklypositive" | "strongpositive" | "stronglypositive") => {
            Some(Some(true))
        }
        (_, "negative" | "neg" | "n" | "no" | "false" | "notamplified" | "nonamplified" | "unamplified")
        | (_, "negatif" | "négatif" | "negativ" | "negativo") => Some(Some(false)),
        (_, "equivocal" | "indeterminate" | "borderline" | "inconclusive" | "undef") | ("+/-" | "±", _) => {
            Some(None)
        }
        _ => cell::is_missing_number(text).then_some(None),
    }
}
