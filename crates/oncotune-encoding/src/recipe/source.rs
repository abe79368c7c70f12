//! Where a recipe's columns come from.

use serde::{Deserialize, Serialize};

use super::{context::Context, input::Input, paper, predictors::Selection};
use crate::{Cohort, Error, Result, Table, error::list, table::Kind, variant::paper_features};

/// A source as declared.
#[derive(Clone, Debug)]
pub(super) enum Source {
    Columns(Vec<String>),
    AllColumns,
    Paper,
    Context,
    Predictors(Selection),
}

/// A source with what it learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fitted {
    Columns,
    PaperFeatures,
    VariantContext(Context),
    Predictors(Selection),
}

/// What fitting a source gives.
pub(super) struct Start {
    pub(super) fitted: Fitted,
    /// The columns that a table must have from now on.
    pub(super) inputs: Vec<Input>,
    /// The training rows' columns for the later steps.
    pub(super) columns: Table,
}

impl Source {
    pub(super) fn fit(&self, cohort: &Cohort) -> Result<Start> {
        let table = cohort.table();
        let plain = |columns: Table| Start { fitted: Fitted::Columns, inputs: Input::all(&columns), columns };
        match self {
            Self::Columns(names) => {
                names.iter().try_for_each(|name| check_predictor(cohort, name))?;
                Ok(plain(table.only(names)?))
            }
            Self::AllColumns => match cohort.predictors() {
                names if names.is_empty() => Err(no_predictor(table)),
                names => Ok(plain(table.only(names)?)),
            },
            Self::Context => Context::fit(cohort),
            Self::Paper => Ok(Start {
                fitted: Fitted::PaperFeatures,
                inputs: paper::inputs(table)?,
                columns: paper_features(table)?,
            }),
            Self::Predictors(selection) => {
                let columns = selection.apply(table)?;
                Ok(Start { fitted: Fitted::Predictors(selection.clone()), inputs: Vec::new(), columns })
            }
        }
    }
}

impl Fitted {
    /// Whether the source starts from variants, for which a table may hold the paper's features instead.
    pub(super) fn reads_variants(&self) -> bool {
        matches!(self, Self::PaperFeatures | Self::VariantContext(_))
    }

    /// The columns for the later steps, from a table whose inputs have been checked.
    pub(super) fn apply(&self, table: &Table) -> Result<Table> {
        match self {
            Self::Columns => Ok(table.clone()),
            Self::PaperFeatures => paper_features(table),
            Self::VariantContext(context) => context.apply(table),
            Self::Predictors(selection) => selection.apply(table),
        }
    }

    /// Whether a column of numbers that this source makes holds codes rather than measurements.
    pub(super) fn is_code(&self, name: &str) -> bool {
        match self {
            Self::Columns => false,
            Self::PaperFeatures => paper::is_code(name),
            Self::VariantContext(_) => Context::is_code(name),
            Self::Predictors(_) => !(name.ends_with("score") || name.ends_with("_AF")),
        }
    }
}

fn no_predictor(table: &Table) -> Error {
    let kinds = table.columns().iter().map(|column| format!("{}: {}", column.name(), column.kind()));
    Error::Cohort(match list(kinds) {
        kinds if kinds.is_empty() => "the table has no column but the label".into(),
        kinds => format!(
            "no column can be a predictor ({kinds}); if running numbers are a measurement, name their column \
             (`Recipe::columns`, --columns)"
        ),
    })
}

fn check_predictor(cohort: &Cohort, name: &str) -> Result<()> {
    if cohort.is_label(name) {
        return Err(Error::column(name, "gives the label, so it cannot be a predictor"));
    }
    let column = cohort.table().column(name)?;
    if column.is_identifier() && column.kind() == Kind::Identifier {
        return Err(Error::column(name, "identifies patients, samples or rows, so it cannot be a predictor"));
    }
    Ok(())
}
