//! Train, tune and honestly evaluate classifiers of cancer variants and patients.
//!
//! Start with the [`guide`], which goes from a file to a tuned, tested and saved model in ten lines.
//! The models also take plain arrays, in which NaN is a missing value:
//!
//! ```
//! use oncotune::prelude::*;
//!
//! let x = oncotune::ndarray::Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
//! let data = Dataset::new(x.clone(), x.column(0).mapv(|value| value >= 60.0));
//! let booster = Booster::params().rounds(30).fit(&data)?;
//! assert!(booster.probabilities(x.view())?[99] > 0.9);
//! # Ok::<(), oncotune::Error>(())
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | [`encoding`] | Readers for variant files and clinical tables; recipes that turn them into matrices |
//! | [`models`] | Boosting, forests, SVMs, the ClinVar rule tree, baselines, the linfa adapter |
//! | [`optimizers`] | Bayesian optimization and metaheuristics behind one resumable search |
//! | [`metrics`] | Metrics, intervals and paired tests |
//! | [`tuning`] | Folds, workflows, pipelines and experiments, which join the four above |
//! | `report` | SVG plots and the HTML report |
//! | [`datasets`] | Simulated cohorts and published counts |
//!
//! | Cargo feature, on by default | Adds |
//! |---|---|
//! | `report` | The `report` module |
//! | `workbooks` | Reading Excel and OpenDocument files |
//! | `linfa-svm` | linfa-svm through the linfa adapter; our own SVM does not need it |
//!
//! Every error converts into [`Error`]. Threads come from [`rayon`]'s current pool, and their number never
//! changes a result. Build with `--release`: without optimisation, fitting is many times slower.
//!
//! Classification is binary. This is software for research, not a validated diagnostic.

pub mod guide;

#[cfg(feature = "report")]
pub use oncotune_report as report;
#[doc(no_inline)]
pub use oncotune_tuning::{Error, Result};
pub use {
    linfa, ndarray, oncotune_datasets as datasets, oncotune_encoding as encoding,
    oncotune_metrics as metrics, oncotune_models as models, oncotune_optimizers as optimizers,
    oncotune_tuning as tuning, rayon,
};

/// What most programs need: `use oncotune::prelude::*`.
///
/// ```
/// use oncotune::prelude::*;
///
/// let workflow = Workflow::new(Recipe::all_columns().impute(Impute::Median)).metric(Metric::Auc);
/// ```
pub mod prelude {
    #[cfg(feature = "report")]
    #[doc(no_inline)]
    pub use crate::report::Report;
    #[doc(no_inline)]
    pub use {
        crate::encoding::variant::{Build, Consequence, Variant, VariantReader},
        crate::encoding::{Cohort, Column, Impute, Outcome, Recipe, Scale, Table},
        crate::metrics::{Metric, Predictions},
        crate::models::svm::Kernel,
        crate::models::{
            Booster, ClassWeight, Classifier, Forest, Linfa, Logistic, RuleTree, Svm, Train, TrainingSet,
        },
        crate::optimizers::{Candidate, Plan, Search, Space},
        crate::tuning::learners::{Boosting, SupportVectors},
        crate::tuning::{
            Balance, Experiment, Folds, Learner, Pipeline, Prediction, Threshold, Tunable, Tuner, Workflow,
        },
        linfa::Dataset,
        linfa::traits::Fit,
    };
}
