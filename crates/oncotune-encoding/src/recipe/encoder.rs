use foldhash::HashSet;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Coding, Recipe, Scaling,
    input::Input,
    paper,
    source::{Fitted, Start},
};
use crate::{
    Cohort, Column, Error, Result, Table,
    error::{count, list},
    limits,
};

/// A fitted [`Recipe`]: it encodes any table as it did the training rows.
///
/// It serialises with its column names and categories, and never with an identifier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Encoder(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    source: Fitted,
    inputs: Vec<Input>,
    columns: Vec<Coding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scaling: Vec<Scaling>,
}

/// Cells written at a time, so that a block of rows stays in cache while each column visits it.
const BLOCK_CELLS: usize = 8 << 10;
/// Blocks that are worth a thread of their own.
const BLOCKS_PER_THREAD: usize = 32;

impl Encoder {
    pub(super) fn fit(recipe: &Recipe, cohort: &Cohort) -> Result<(Self, Array2<f64>)> {
        if cohort.rows() == 0 {
            return Err(Error::Cohort("there are no training rows".into()));
        }
        let Start { fitted, inputs, columns: table } = recipe.source.fit(cohort)?;
        for name in recipe.categorical.iter().chain(recipe.orders.iter().map(|(name, _)| name)) {
            table.column(name).or_else(|_| cohort.table().column(name))?;
        }
        let weights = cohort.weights();
        let learn = table.columns().par_iter().with_min_len(1 + (1 << 17) / table.rows().max(1));
        let columns: Vec<_> = learn.map(|column| Coding::learn(recipe, column, weights)).collect();
        let columns = columns.into_iter().collect::<Result<_>>()?;
        let mut parts = Parts { source: fitted, inputs, columns, scaling: Vec::new() };
        parts.check()?;
        let mut x = parts.encode(&table)?;
        if let Some(scale) = recipe.scale {
            parts.scaling = scale.learn(&x, weights);
            parts.check()?;
            Scaling::apply(&parts.scaling, x.as_slice_mut().expect("the matrix was built by rows"));
        }
        Ok((Self(parts), x))
    }

    /// One row of features for each row of the table.
    ///
    /// Columns bind by name, and others are ignored. It is an error if one of the [inputs](Self::inputs) is
    /// absent, doubled or wholly empty. A few rows may all lack a value, as one patient may, if training had
    /// such gaps or the recipe imputes.
    pub fn transform(&self, table: &Table) -> Result<Array2<f64>> {
        self.0.encode(&self.0.start(table)?)
    }

    /// The features of [`transform`](Self::transform) as people know them: unscaled, and NaN where the table
    /// has a gap. They are for showing, not for the model.
    pub fn raw_features(&self, table: &Table) -> Result<Array2<f64>> {
        let table = self.0.start(table)?;
        let columns = self.0.columns.iter().map(|coding| Coding { fill: None, ..coding.clone() }).collect();
        let unfilled = Parts { source: Fitted::Columns, inputs: Vec::new(), columns, scaling: Vec::new() };
        let (mut x, mut start) = (unfilled.encode(&table)?, 0);
        for coding in &unfilled.columns {
            if coding.one_hot {
                let (codes, _) = table.column(&coding.name)?.to_codes();
                for row in (0..codes.len()).filter(|&row| codes[row] == Column::MISSING) {
                    x.row_mut(row)
                        .iter_mut()
                        .skip(start)
                        .take(coding.categories.len())
                        .for_each(|cell| *cell = f64::NAN);
                }
            }
            start += coding.width();
        }
        Ok(x)
    }

    /// What a reader of this table's predictions should know, a sentence each: categories unseen in
    /// training, gaps where training had none, and columns that were empty in training.
    pub fn notes(&self, table: &Table) -> Vec<String> {
        if let Fitted::Predictors(selection) = &self.0.source {
            return selection.notes(table);
        }
        let mut notes = Vec::new();
        let empty: Vec<_> =
            self.0.columns.iter().filter(|coding| coding.empty).map(|coding| &coding.name).collect();
        if !empty.is_empty() {
            notes.push(format!(
                "No training row has a value for {}, which the model therefore ignores.",
                list(empty)
            ));
        }
        for input in self.0.inputs.iter().filter(|input| input.missing == 0.0) {
            let missing = table.column(&input.name).map_or(0, |column| column.missing());
            if missing > 0 {
                notes.push(format!(
                    "`{}` is missing in {}, but never was in training.",
                    input.name,
                    count(missing, "row")
                ));
            }
        }
        if let Fitted::VariantContext(context) = &self.0.source {
            notes.extend(context.note_unseen(table));
        }
        if let Ok(table) = self.0.start(table) {
            notes.extend(self.0.columns.iter().filter_map(|coding| coding.bind(&table).ok()?.note_unseen()));
        }
        notes
    }

    /// Whether each row has what a class could rest on; [`transform`](Self::transform) refuses the others.
    ///
    /// Only [`Recipe::predictors`] leaves rows out: those with no call from SIFT, PolyPhen or PROVEAN.
    pub fn classifiable(&self, table: &Table) -> Result<Vec<bool>> {
        match &self.0.source {
            Fitted::Predictors(selection) => selection.classifiable(table),
            _ => Ok(vec![true; table.rows()]),
        }
    }

    /// Whether it came from [`Recipe::predictors`], and so reads no coordinates and suits any genome build.
    pub fn is_of_predictors(&self) -> bool {
        matches!(self.0.source, Fitted::Predictors(_))
    }

    /// Whether a reader should keep a column of this name for the encoder.
    pub fn reads(&self, name: &str) -> bool {
        let is_source = self.is_of_predictors() && crate::predictors::reads(name);
        is_source || self.0.inputs.iter().any(|input| input.name == name)
    }

    /// The columns that a table must have.
    pub fn inputs(&self) -> Vec<&str> {
        self.0.inputs.iter().map(|input| input.name.as_str()).collect()
    }

    /// Whether some features were learned from the training labels, and so flatter the training rows.
    pub fn learns_from_labels(&self) -> bool {
        !matches!(self.0.source, Fitted::Columns | Fitted::PaperFeatures | Fitted::Predictors(_))
    }

    pub(super) fn source(&self) -> &Fitted {
        &self.0.source
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.0.width()
    }

    /// The name of each column of the matrix.
    pub fn feature_names(&self) -> Vec<String> {
        self.0.columns.iter().flat_map(Coding::feature_names).collect()
    }

    /// Whether a feature is a code or an indicator, so that values between its training values mean nothing.
    pub fn is_categorical(&self, mut feature: usize) -> bool {
        for coding in &self.0.columns {
            if feature < coding.width() {
                return feature > 0 || !coding.categories.is_empty() || self.0.source.is_code(&coding.name);
            }
            feature -= coding.width();
        }
        false
    }

    /// What was learned about each column, in the order of their features.
    pub fn codings(&self) -> &[Coding] {
        &self.0.columns
    }

    /// What scaling learned about each feature. Empty if the recipe does not scale.
    pub fn scalings(&self) -> &[Scaling] {
        &self.0.scaling
    }
}

impl Parts {
    fn width(&self) -> usize {
        self.columns.iter().map(Coding::width).sum()
    }

    fn start(&self, table: &Table) -> Result<Table> {
        let imputes = self.columns.iter().any(|coding| coding.fill.is_some());
        let of_variants = self.source.reads_variants();
        for input in &self.inputs {
            let name = if of_variants { paper::stand_in(table, &input.name) } else { &input.name };
            let column = table.column(name)?;
            if !(of_variants && paper::may_be_empty(table, column)) {
                input.check(column, imputes)?;
            }
        }
        if of_variants {
            let trained = self.columns.iter().filter(|coding| !coding.empty);
            paper::check(table, trained.map(|coding| coding.name.as_str()), &self.inputs)?;
        }
        self.source.apply(table)
    }

    fn encode(&self, table: &Table) -> Result<Array2<f64>> {
        let bound = self.columns.iter().map(|coding| coding.bind(table)).collect::<Result<Vec<_>>>()?;
        let width = self.width();
        let block_rows = (BLOCK_CELLS / width).max(8);
        let mut x = Array2::zeros((table.rows(), width));
        let blocks =
            x.as_slice_mut().expect("a new matrix is laid out by rows").par_chunks_mut(block_rows * width);
        blocks.with_min_len(BLOCKS_PER_THREAD).enumerate().for_each(|(index, block)| {
            let mut start = 0;
            for column in &bound {
                let end = start + column.coding.width();
                column
                    .write(index * block_rows, block.chunks_exact_mut(width).map(|row| &mut row[start..end]));
                start = end;
            }
            if !self.scaling.is_empty() {
                Scaling::apply(&self.scaling, block);
            }
        });
        Ok(x)
    }

    fn check(&self) -> Result<()> {
        self.columns.iter().try_for_each(Coding::check)?;
        let mut names = HashSet::default();
        if let Some(twice) = self.columns.iter().find(|coding| !names.insert(&coding.name)) {
            return Err(Error::column(&twice.name, "is among the predictors twice"));
        }
        let width = self.width();
        if !(1..=limits::COLUMNS).contains(&width) {
            let problem = format!("give {width} features, but must give between 1 and {}", limits::COLUMNS);
            return Err(Error::Parameter { name: "columns", problem });
        }
        if ![0, width].contains(&self.scaling.len()) {
            let problem = format!("covers {} of {width} features", self.scaling.len());
            return Err(Error::Parameter { name: "scale", problem });
        }
        let features = self.columns.iter().flat_map(|coding| std::iter::repeat_n(coding, coding.width()));
        match features.zip(&self.scaling).find(|(_, scaling)| !scaling.is_valid()) {
            Some((coding, _)) => Err(Error::column(&coding.name, "has no finite spread above 0 to scale by")),
            None => Ok(()),
        }
    }
}

impl TryFrom<Parts> for Encoder {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        parts.check().map_err(|error| Error::Corrupt(error.to_string()))?;
        Ok(Self(parts))
    }
}
