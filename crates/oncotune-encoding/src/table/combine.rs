//! Tables side by side, and one under another.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Column, Kind, Origin, Table, Values, column::gather, dictionary::Dictionary};
use crate::{
    Error, Result,
    error::{count, list},
};

impl Table {
    /// Adds the columns of `other` to each row, from the row of `other` that has the same `key`.
    ///
    /// Every row of this table stays, in order, with missing cells where `other` has no match; the
    /// notes count the unmatched rows of both. A key may repeat here, but not in `other`. A column that both
    /// have is kept once if they agree on it, and otherwise the second gets the suffix `_2`.
    pub fn join(&self, other: &Table, key: &str) -> Result<Table> {
        let matches = match_rows(self.column(key)?, other.column(key)?)?;
        let mut joined = self.with_columns(self.columns.clone()).with_notes(other.notes().iter().cloned());
        let mut notes = Vec::new();
        for column in gather(other.without([key])?.columns(), &matches) {
            let Some(twin) = self.find(column.name()).map(|[first, _]| &self.columns[first]) else {
                joined.columns.push(column);
                continue;
            };
            if (0..self.rows).any(|row| column.get(row).is_some_and(|cell| Some(cell) != twin.get(row))) {
                let name = format!("{}_2", column.name());
                notes.push(format!(
                    "The joined tables differ in `{}`; the second's is `{name}`.",
                    twin.name()
                ));
                joined.columns.push(column.renamed(name));
            }
        }
        let lone = matches.iter().filter(|row| row.is_none()).count();
        if lone > 0 {
            notes.push(format!("The second table has no `{key}` for {} of the first.", count(lone, "row")));
        }
        let unused = other.rows - matches.iter().flatten().collect::<HashSet<_>>().len();
        if unused > 0 {
            let rows = count(unused, "row");
            notes.push(format!("Left out {rows} of the second table whose `{key}` is not in the first."));
        }
        Ok(joined.with_notes(notes))
    }

    /// The identifier column that this table and `other` both have, to [join](Self::join) them on.
    ///
    /// Of several, it is the one that matches the most rows.
    pub fn shared_key(&self, other: &Table) -> Result<&str> {
        let shared: Vec<&str> = self.names().filter(|name| other.has(name)).collect();
        let (mut best, mut failure) = (None, None);
        for &name in &shared {
            let (left, right) = (self.column(name)?, other.column(name)?);
            if left.kind() != Kind::Identifier && right.kind() != Kind::Identifier {
                continue;
            }
            match match_rows(left, right).map(|rows| rows.iter().flatten().count()) {
                Ok(matched) if best.is_none_or(|(most, _)| matched > most) => best = Some((matched, name)),
                Ok(_) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        best.map(|(_, name)| name).ok_or_else(|| {
            let common =
                if shared.is_empty() { "no column".to_owned() } else { format!("only {}", list(shared)) };
            let problem = format!("must name an identifier that both tables have, but they share {common}");
            failure.unwrap_or(Error::Parameter { name: "key", problem })
        })
    }

    /// The rows of these tables, one table after another, with columns matched by name.
    ///
    /// A column that only some of them have is left out, and noted: when a file of positives is pooled
    /// with a file of negatives, its gaps would give the label away.
    pub fn concat<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Result<Table> {
        let tables: Vec<&Table> = tables.into_iter().collect();
        let mut seen = HashSet::default();
        let (common, partial): (Vec<&str>, Vec<&str>) = (tables.iter().flat_map(|table| table.names()))
            .filter(|&name| seen.insert(name))
            .partition(|name| tables.iter().all(|table| table.has(name)));
        if common.is_empty() && !partial.is_empty() {
            let problem = format!("have no column in common; between them they have {}", list(&partial));
            return Err(Error::Parameter { name: "tables", problem });
        }
        let mut origins: HashMap<Vec<_>, Arc<Origin>> = HashMap::default();
        let mut columns = Vec::new();
        for name in common {
            let parts = tables.iter().map(|table| table.column(name)).collect::<Result<Vec<_>>>()?;
            let sources = parts.iter().map(|part| part.origin().map(Arc::as_ptr)).collect();
            let origin = origins.entry(sources).or_insert_with(|| {
                let mut origin = Origin::default();
                parts.iter().for_each(|part| origin.append(part.origin().map(|o| &**o), part.len()));
                Arc::new(origin)
            });
            let mut column = stack(name, &parts);
            column.set_origin(origin.clone());
            columns.push(column);
        }
        let left_out = (!partial.is_empty())
            .then(|| format!("Left out the columns that not every pooled table has: {}.", list(&partial)));
        let notes = tables.iter().flat_map(|table| table.notes()).cloned().chain(left_out);
        Ok(Table::new(columns)?.with_notes(notes))
    }
}

/// For each row of `left`, the row of `right` with the same key.
fn match_rows(left: &Column, right: &Column) -> Result<Vec<Option<usize>>> {
    let (codes, levels) = right.to_codes();
    let mut rows = HashMap::default();
    for (row, &code) in codes.iter().enumerate() {
        if let Some(first) = levels.get(code as usize).and_then(|key| rows.insert(key.as_str(), row)) {
            let first = right.place(first);
            let problem = format!("is also at {first}; the second table of a join needs one row per key");
            return Err(right.error(row, problem));
        }
    }
    let (codes, keys) = left.to_codes();
    let row_of: Vec<_> = keys.iter().map(|key| rows.get(key.as_str()).copied()).collect();
    let matches: Vec<_> = codes.iter().map(|&code| row_of.get(code as usize).copied().flatten()).collect();
    if !matches.is_empty() && matches.iter().all(Option::is_none) {
        let (ours, theirs) = (list(keys.iter().take(3)), list(levels.iter().take(3)));
        let problem =
            format!("has no value in both tables: the first starts {ours}, and the second {theirs}");
        return Err(Error::column(left.name(), problem));
    }
    Ok(matches)
}

fn stack(name: &str, parts: &[&Column]) -> Column {
    let numbers = parts.iter().map(|part| match part.values() {
        Values::Numbers(numbers) => Some(numbers),
        Values::Text { .. } => None,
    });
    if let Some(numbers) = numbers.collect::<Option<Vec<_>>>() {
        return Column::numbers(name, numbers.concat());
    }
    let (mut dictionary, mut stacked) = (Dictionary::default(), Vec::new());
    for part in parts {
        let (codes, levels) = part.to_codes();
        let recoded: Vec<u32> = levels.iter().map(|level| dictionary.code(level)).collect();
        stacked.extend(codes.iter().map(|&code| *recoded.get(code as usize).unwrap_or(&Column::MISSING)));
    }
    Column::coded(name, stacked, dictionary.into_levels())
}
