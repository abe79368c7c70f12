//! The source that makes its columns from pathogenicity predictors and population frequencies.

use serde::{Deserialize, Serialize};

use super::{Recipe, source::Source, strings};
use crate::{Error, Result, Table, predictors::Predictors};

impl Recipe {
    /// Starts from these [variables](crate::predictors), made with these thresholds.
    ///
    /// The encoder takes any table that gives the same variables, whatever its columns are called. It refuses
    /// a variant with no call from SIFT, PolyPhen or PROVEAN, which would otherwise pass for harmless:
    /// see [`Encoder::classifiable`](super::Encoder::classifiable).
    pub fn predictors(thresholds: Predictors, variables: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(Source::Predictors(Selection { thresholds, variables: strings(variables) }))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Selection {
    thresholds: Predictors,
    variables: Vec<String>,
}

impl Selection {
    pub(super) fn apply(&self, table: &Table) -> Result<Table> {
        let variables = self.thresholds.encode(table)?;
        let selected = variables.only(&self.variables)?;
        match variables.classifiable().position(|called| !called) {
            None => Ok(selected),
            Some(row) => Err(Error::Line {
                place: table.place(row),
                problem:
                    "the variant has no call from SIFT, PolyPhen or PROVEAN, so it cannot be classified; \
                          select the rows that have one"
                        .into(),
            }),
        }
    }

    pub(super) fn classifiable(&self, table: &Table) -> Result<Vec<bool>> {
        Ok(self.thresholds.encode(table)?.classifiable().collect())
    }

    pub(super) fn notes(&self, table: &Table) -> Vec<String> {
        self.thresholds.encode(table).map_or(Vec::new(), |variables| variables.notes().to_vec())
    }
}
