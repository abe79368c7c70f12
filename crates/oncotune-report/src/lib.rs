//! SVG plots, and a self-contained HTML report of a classifier's evaluation.
//!
//! A [`Report`] turns an experiment into one page with no script and nothing to fetch. Each of its figures is
//! also a function in [`plot`].
//!
//! ```
//! use oncotune_encoding::{Cohort, Column, Recipe, Table};
//! use oncotune_models::Booster;
//! use oncotune_report::Report;
//! use oncotune_tuning::{Experiment, Folds, Workflow};
//!
//! let ages = Column::numbers("age", (0..200).map(|row| 20.0 + 0.3 * f64::from(row)));
//! let cohort = Cohort::from_labels(Table::new([ages])?, (0..200).map(|row| row + row % 7 * 9 > 150))?;
//! let mut experiment = Experiment::new(cohort, Folds::hold_out(0.3))?;
//! experiment.fit("booster", &Workflow::new(Recipe::all_columns()), Booster::params().rounds(20))?;
//!
//! let html = Report::new("Age and outcome", &experiment).simulated(true).render()?;
//! assert!(html.contains("ROC curve"));
//! # Ok::<(), oncotune_tuning::Error>(())
//! ```

pub mod plot;

mod error;
mod report;
mod words;

pub use error::{Error, Result};
pub use report::Report;
