//! Train, tune and honestly evaluate classifiers of cancer variants and patients.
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

#[cfg(feature = "report")]
pub use oncotune_report as report;
#[doc(no_inline)]
pub use oncotune_tuning::{Error, Result};
pub use {
    linfa, ndarray, oncotune_datasets as datasets, oncotune_encoding as encoding,
    oncotune_metrics as metrics, oncotune_models as models, oncotune_optimizers as optimizers,
    oncotune_tuning as tuning,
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
        crate::encoding::variant::{Variant, VariantReader},
        crate::encoding::{Cohort, Column, Impute, Outcome, Recipe, Scale, Table},
        crate::metrics::{Metric, Predictions},
        crate::models::svm::Kernel,
        crate::models::{
            Booster, ClassWeight, Classifier, Forest, Linfa, Logistic, RuleTree, Svm, Train, TrainingSet,
        },
        crate::optimizers::{Candidate, Plan, Search, Space},
        crate::tuning::learners::{Boosting, SupportVectors},
        crate::tuning::{Balance, Experiment, Folds, Pipeline, Threshold, Tunable, Tuner, Workflow},
        linfa::Dataset,
        linfa::traits::Fit,
    };
}
