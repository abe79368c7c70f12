//! Each column by itself against the label.

use oncotune_encoding::table::{Kind, Profile};
use oncotune_encoding::{Cohort, Column};
use oncotune_metrics::association::{FeatureScores, correlation_matrix};
use rayon::prelude::*;

use crate::Result;
use crate::workflow::in_order;

/// What each column of a cohort holds, and how strongly it goes with the label. Every row counts once.
///
/// It describes a cohort, and shows up columns that give the label away. Choosing predictors by these
/// scores would let test rows into training; choose by what is known when the prediction is needed.
///
/// ```
/// use oncotune_encoding::{Cohort, Column, Table};
/// use oncotune_tuning::Screening;
///
/// let table = Table::new([Column::numbers("age", [61.0, 70.0, 44.0, f64::NAN])])?;
/// let screening = Screening::of(&Cohort::from_labels(table, [false, false, true, true])?)?;
/// let (profile, scores) = &screening.columns()[0];
/// assert_eq!((profile.missing, scores.auc), (0.25, Some(0.0)));
/// assert!(screening.correlations().1[0][1] < Some(-0.9));
/// # Ok::<(), oncotune_tuning::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Screening {
    columns: Vec<(Profile, FeatureScores)>,
    numeric: Vec<String>,
    correlations: Vec<Vec<Option<f64>>>,
}

impl Screening {
    /// Scores every column of the cohort's table. Identifiers, dates and empty columns get no scores.
    ///
    /// It costs a sort for each column, and a pass over the rows for each pair of numeric ones.
    pub fn of(cohort: &Cohort) -> Result<Self> {
        let (table, labels) = (cohort.table(), cohort.labels());
        let profiles = table.profile();
        let score = |(column, profile): (&Column, &Profile)| {
            Ok(match profile.kind {
                Kind::Number => FeatureScores::of_numbers(&column.to_numbers()?, labels)?,
                Kind::Category | Kind::Mixed => {
                    let code = |&code: &u32| if code == Column::MISSING { f64::NAN } else { f64::from(code) };
                    FeatureScores::of_categories(
                        &Vec::from_iter(column.to_codes().0.iter().map(code)),
                        labels,
                    )?
                }
                _ => FeatureScores::default(),
            })
        };
        let scores = in_order(table.columns().par_iter().zip(&profiles).map(score))?;

        let label = Column::numbers(cohort.class_name(true), labels.iter().map(|&label| f64::from(label)));
        let numeric =
            table.columns().iter().zip(&profiles).filter(|(_, profile)| profile.kind == Kind::Number);
        let numeric = Vec::from_iter(numeric.map(|(column, _)| column).chain([&label]));
        let values = numeric.iter().map(|column| column.to_numbers()).collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            correlations: correlation_matrix(&Vec::from_iter(values.iter().map(|values| &values[..])), None)?,
            numeric: numeric.iter().map(|column| column.name().to_owned()).collect(),
            columns: profiles.into_iter().zip(scores).collect(),
        })
    }

    /// Each column in the table's order.
    pub fn columns(&self) -> &[(Profile, FeatureScores)] {
        &self.columns
    }

    /// The names of the numeric columns and, last, of the positive class; and Pearson's correlations among them.
    pub fn correlations(&self) -> (&[String], &[Vec<Option<f64>>]) {
        (&self.numeric, &self.correlations)
    }
}
