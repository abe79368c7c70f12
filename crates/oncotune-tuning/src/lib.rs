//! Leak-free folds, pipelines, tuning and evaluation of binary classifiers.
//!
//! A [`Workflow`] declares the steps around a model, and fits each of them on training rows alone. The
//! result is a [`Pipeline`], which scores tables and saves as one file. A [`Tuner`] searches the model's
//! parameters, and an [`Experiment`] judges all of that on rows that none of it saw.
//!
//! ```
//! use oncotune_encoding::{Cohort, Column, Recipe, Table};
//! use oncotune_metrics::Metric;
//! use oncotune_models::Logistic;
//! use oncotune_tuning::{Experiment, Folds, Workflow};
//!
//! let ages = (0..300).map(|row| f64::from(30 + row % 53));
//! let labels = ages.clone().zip(0..).map(|(age, row)| age + f64::from(row % 7 * 2) > 72.0);
//! let cohort = Cohort::from_labels(Table::new([Column::numbers("age", ages)])?, labels)?;
//!
//! let mut experiment = Experiment::new(cohort, Folds::hold_out(0.3))?;
//! let entry = experiment.fit("logistic", &Workflow::new(Recipe::all_columns()), Logistic::params())?;
//! assert!(entry.held_out().evaluation().get(Metric::Auc) > Some(0.9), "{entry}");
//!
//! let pipeline = experiment.refit(experiment.best()?)?;
//! assert!(pipeline.predict(&Table::new([Column::numbers("age", [80.0])])?)?[0].probability > 0.9);
//! # Ok::<(), oncotune_tuning::Error>(())
//! ```

pub mod folds;
pub mod leaky;
pub mod learners;
pub mod rule_search;

mod atomic;
mod balance;
mod decision;
mod error;
mod experiment;
mod fold;
mod learner;
mod pipeline;
mod screening;
mod tuner;
mod workflow;

pub use atomic::write_atomically;
pub use balance::Balance;
pub use decision::Threshold;
pub use error::{Error, Result};
pub use experiment::{CurvePoint, Draws, Entry, Experiment, HeldOut, LearningCurve, Summary};
pub use fold::{Fold, Scores};
pub use folds::{Folds, Split};
pub use learner::{Learner, Scorer, Tunable};
pub use pipeline::{AnyModel, Contributions, Pipeline, Prediction, Provenance, Scoring, Tier};
pub use rule_search::RuleSearch;
pub use screening::Screening;
pub use tuner::{Tuned, Tuner};
pub use workflow::Workflow;
