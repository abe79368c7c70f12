//! How one column becomes features.

use std::borrow::Cow;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{Impute, Recipe, categories};
use crate::{
    Column, Error, Result, Table,
    error::{count, list},
    limits,
    table::Kind,
};

/// What a recipe learned about one column.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Coding {
    /// The column's name.
    pub name: String,
    /// Its categories, each at its code. Empty for a column of numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
    /// Whether each category is a feature of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_hot: bool,
    /// What fills a gap: a number, or a category's code, where -1 is no category.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<f64>,
    /// Whether one more feature marks the gaps.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub indicator: bool,
    /// Whether it had no value in training. Its feature then never varies, whatever later tables hold.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub empty: bool,
}

/// The code of a category that training did not see.
const NO_CATEGORY: f64 = -1.0;

impl Coding {
    pub(super) fn learn(recipe: &Recipe, column: &Column, weights: Option<&[f64]>) -> Result<Self> {
        let (name, missing) = (column.name(), column.missing());
        let order = recipe.orders.iter().find(|(other, _)| other == name).map(|(_, order)| order);
        let declared = order.is_some() || recipe.categorical.iter().any(|other| other == name);
        let empty = missing == column.len();
        let indicator = recipe.indicators && missing > 0 && !empty;
        let coding = Self { name: name.to_owned(), indicator, empty, ..Self::default() };
        let kind = if declared { Kind::Category } else { column.kind_of_values() };
        if empty {
            return Ok(Self { fill: recipe.impute.map(|method| method.learn(&[], None)), ..coding });
        }
        match kind {
            Kind::Date => {
                Err(Error::column(name, "holds dates; turn them into a number, such as an age or a year"))
            }
            Kind::Category => coding.with_categories(recipe, column, order, weights),
            _ => {
                let numbers = finite_numbers(column)?;
                Ok(Self { fill: recipe.impute.map(|method| method.learn(&numbers, weights)), ..coding })
            }
        }
    }

    fn with_categories(
        mut self,
        recipe: &Recipe,
        column: &Column,
        order: Option<&Vec<String>>,
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let (seen, totals): (Vec<String>, Vec<f64>) = categories::tally(column, weights).into_iter().unzip();
        let commonest = (0..seen.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        let mut commonest = commonest.map(|index| index as u32);
        self.one_hot = recipe.one_hot && order.is_none();
        if let Some(order) = order {
            let codes = categories::find(order, &seen);
            if let Some(stray) = codes.iter().position(Option::is_none) {
                let problem = format!("has `{}`, which is not in its order {}", seen[stray], list(order));
                return Err(Error::column(&self.name, problem));
            }
            commonest = commonest.and_then(|index| codes[index as usize]);
        }
        self.categories = order.cloned().unwrap_or(seen);
        self.empty = self.categories.is_empty();
        self.one_hot &= !self.empty;
        self.fill = recipe.impute.map(|method| match (method, commonest) {
            (Impute::Constant(_), _) | (_, None) => NO_CATEGORY,
            (_, Some(code)) => f64::from(code),
        });
        Ok(self)
    }

    /// Checks what learning or loading gave.
    pub(super) fn check(&self) -> Result<()> {
        let size = self.categories.len();
        let is_code = |fill: f64| fill.fract() == 0.0 && (NO_CATEGORY..size as f64).contains(&fill);
        let problem = if size > limits::CATEGORIES {
            format!("has {size} categories, past the limit of {}", limits::CATEGORIES)
        } else if self.one_hot && size > limits::ONE_HOT_CATEGORIES {
            let limit = limits::ONE_HOT_CATEGORIES;
            format!(
                "has {size} categories, past the one-hot limit of {limit}; encode it as ordinal or drop it"
            )
        } else if self.categories.iter().collect::<HashSet<_>>().len() < size {
            "lists a category twice".to_owned()
        } else if self.one_hot && size == 0 || self.empty && size > 0 {
            "both has and lacks categories".to_owned()
        } else if let Some(fill) = self.fill.filter(|&fill| !fill.is_finite() || size > 0 && !is_code(fill)) {
            format!("cannot have its gaps filled with {fill}")
        } else {
            return Ok(());
        };
        Err(Error::column(&self.name, problem))
    }

    pub(super) fn width(&self) -> usize {
        (if self.one_hot { self.categories.len() } else { 1 }) + usize::from(self.indicator)
    }

    pub(super) fn feature_names(&self) -> impl Iterator<Item = String> {
        (0..self.width()).map(|feature| match self.categories.get(feature) {
            Some(category) if self.one_hot => format!("{}={category}", self.name),
            _ if feature == 0 => self.name.clone(),
            _ => format!("{} missing", self.name),
        })
    }

    /// Looks the column up in `table`, ready to be written out.
    pub(super) fn bind<'a>(&'a self, table: &'a Table) -> Result<Bound<'a>> {
        let cells = if self.empty {
            Cells::Empty
        } else if self.categories.is_empty() {
            Cells::Numbers(finite_numbers(table.column(&self.name)?)?)
        } else {
            let (codes, levels) = table.column(&self.name)?.to_codes();
            Cells::Categories { codes, known: categories::find(&self.categories, &levels), levels }
        };
        Ok(Bound { coding: self, cells })
    }
}

fn finite_numbers(column: &Column) -> Result<Cow<'_, [f64]>> {
    let numbers = column.to_numbers()?;
    match numbers.iter().position(|x| x.is_infinite()) {
        Some(row) => Err(column.error(row, "is not a finite number")),
        None => Ok(numbers),
    }
}

/// A coding with the cells that it applies to.
pub(super) struct Bound<'a> {
    pub(super) coding: &'a Coding,
    cells: Cells<'a>,
}

enum Cells<'a> {
    Empty,
    Numbers(Cow<'a, [f64]>),
    Categories { codes: Cow<'a, [u32]>, levels: Cow<'a, [String]>, known: Vec<Option<u32>> },
}

impl Bound<'_> {
    /// Writes this column's features for the rows from `first` on, into zeroed slices of its width.
    pub(super) fn write<'a>(&self, first: usize, rows: impl Iterator<Item = &'a mut [f64]>) {
        let &Coding { one_hot, indicator, fill, .. } = self.coding;
        let unseen = if fill.is_some() { NO_CATEGORY } else { f64::NAN };
        let fill = fill.unwrap_or(f64::NAN);
        let put = |row: &mut [f64], value: f64, missing: bool| {
            let value = if missing { fill } else { value };
            if !one_hot {
                row[0] = value;
            } else if value >= 0.0 {
                row[value as usize] = 1.0;
            }
            if indicator {
                row[row.len() - 1] = f64::from(missing);
            }
        };
        match &self.cells {
            Cells::Empty => rows.for_each(|row| put(row, fill, true)),
            Cells::Numbers(numbers) => {
                rows.zip(&numbers[first..]).for_each(|(row, &x)| put(row, x, x.is_nan()))
            }
            Cells::Categories { codes, known, .. } => rows.zip(&codes[first..]).for_each(|(row, &code)| {
                let category = known.get(code as usize);
                put(row, category.copied().flatten().map_or(unseen, f64::from), category.is_none());
            }),
        }
    }

    /// Says which categories training did not see, if any.
    pub(super) fn note_unseen(&self) -> Option<String> {
        let Cells::Categories { codes, levels, known } = &self.cells else { return None };
        let mut unseen: Vec<_> =
            codes.iter().filter(|&&code| known.get(code as usize) == Some(&None)).collect();
        let rows = unseen.len();
        unseen.sort_unstable();
        unseen.dedup();
        let (name, values) = (&self.coding.name, list(unseen.iter().map(|&&code| &levels[code as usize])));
        (rows > 0)
            .then(|| format!("`{name}` is unknown in {}: training did not see {values}.", count(rows, "row")))
    }
}
