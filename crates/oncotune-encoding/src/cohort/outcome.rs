use crate::{
    Column, Error, Result, Table,
    error::{count, list},
    read::cell,
};

/// Which column holds the label, and which of its values are the positive class.
///
/// Values match whatever their letter case, numbers match by value (`1` is `1.0`), and a spreadsheet's
/// `TRUE` and `FALSE` match `1` and `0`.
#[derive(Clone, Debug)]
pub struct Outcome {
    column: String,
    positive: Vec<String>,
    negative: Vec<String>,
}

/// A label, or none, for each row of a table, with what explains them.
pub(super) struct Labelling {
    pub(super) labels: Vec<Option<bool>>,
    /// The negative class, then the positive.
    pub(super) classes: [String; 2],
    pub(super) columns: Vec<String>,
    pub(super) notes: Vec<String>,
}

impl Outcome {
    /// Rows with one of the `positive` values in `column` are positive, and rows with any other value negative.
    pub fn new(column: impl Into<String>, positive: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { column: column.into(), positive: strings(positive), negative: Vec::new() }
    }

    /// Only these values are negative; rows in neither list are left out and counted.
    /// An empty list changes nothing.
    pub fn negative(self, values: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { negative: strings(values), ..self }
    }

    pub(super) fn apply(&self, table: &Table) -> Result<Labelling> {
        let column = table.column(&self.column)?;
        let (codes, levels) = column.to_codes();
        let mut rows = vec![0; levels.len()];
        codes.iter().filter(|&&code| code != Column::MISSING).for_each(|&code| rows[code as usize] += 1);
        let mut present: Vec<usize> = (0..levels.len()).filter(|&level| rows[level] > 0).collect();
        present.sort_by_key(|&level| std::cmp::Reverse(rows[level]));
        let values = |chosen: &[usize]| list(chosen.iter().map(|&level| &levels[level]));
        if present.is_empty() {
            return Err(Error::column(&self.column, "is empty, so no row has a label"));
        }
        self.check()?;

        let mut notes = Vec::new();
        for (class, wanted) in [("positive", &self.positive), ("negative", &self.negative)] {
            let absent = |value: &&String| !present.iter().any(|&level| same(value, &levels[level]));
            let absent: Vec<_> = wanted.iter().filter(absent).collect();
            let problem =
                format!("never has the {class} value {}; its values are {}", list(&absent), values(&present));
            match absent.len() {
                0 => {}
                some if some < wanted.len() => notes.push(format!("Column `{}` {problem}.", self.column)),
                _ => return Err(Error::column(&self.column, problem)),
            }
        }

        let class_of: Vec<_> = levels.iter().map(|level| self.class_of(level)).collect();
        let of_class =
            |class| present.iter().copied().filter(|&level| class_of[level] == class).collect::<Vec<_>>();
        let (positive, negative, neither) = (of_class(Some(true)), of_class(Some(false)), of_class(None));
        if negative.is_empty() {
            let problem =
                format!("has only positive labels ({}); a classifier needs both classes", values(&positive));
            return Err(Error::column(&self.column, problem));
        }
        if column.missing() > 0 {
            notes.push(format!("Left out {} with no `{}`.", count(column.missing(), "row"), self.column));
        }
        if !neither.is_empty() {
            let rows = count(neither.iter().map(|&level| rows[level]).sum(), "row");
            notes.push(format!(
                "Left out {rows} whose `{}` is in neither class: {}.",
                self.column,
                values(&neither)
            ));
        }
        if self.negative.is_empty() && negative.len() > 1 {
            notes.push(format!(
                "These values of `{}` count as negative: {}.",
                self.column,
                values(&negative)
            ));
        }

        let name = |chosen: &[usize]| {
            let mut names: Vec<&str> = Vec::new();
            for name in chosen.iter().take(8).map(|&level| levels[level].as_str()) {
                if !names.iter().any(|other| same(other, name)) {
                    names.push(name);
                }
            }
            names
        };
        let (negative, positive) = (name(&negative), name(&positive).join("/"));
        let negative = if negative.len() > 3 { format!("not {positive}") } else { negative.join("/") };
        let labels = codes.iter().map(|&code| class_of.get(code as usize).copied().flatten()).collect();
        Ok(Labelling { labels, classes: [negative, positive], columns: vec![self.column.clone()], notes })
    }

    fn check(&self) -> Result<()> {
        if self.positive.is_empty() {
            return Err(Error::Parameter { name: "positive", problem: "needs at least one value".into() });
        }
        match self.negative.iter().find(|value| self.class_of(value) == Some(true)) {
            Some(value) => Err(Error::Parameter {
                name: "negative",
                problem: format!("has `{value}`, which is also positive"),
            }),
            None => Ok(()),
        }
    }

    fn class_of(&self, value: &str) -> Option<bool> {
        let among = |values: &[String]| values.iter().any(|other| same(value, other));
        if among(&self.positive) {
            Some(true)
        } else {
            (among(&self.negative) || self.negative.is_empty() && !cell::is_missing(value)).then_some(false)
        }
    }
}

fn strings(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string().trim().to_owned()).collect()
}

fn same(a: &str, b: &str) -> bool {
    let spelling = |text: &str| match text.trim().to_lowercase().replace('_', " ") {
        word if word == "true" => "1".to_owned(),
        word if word == "false" => "0".to_owned(),
        word => cell::number(&word).map_or(word, |x| (x + 0.0).to_string()),
    };
    spelling(a) == spelling(b)
}
