use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use oncotune_encoding::Cohort;
use oncotune_optimizers::History;

use crate::{HeldOut, Pipeline, Result};

/// Makes an entry's pipeline from any rows.
pub(super) type Fit = Arc<dyn Fn(&Cohort) -> Result<Pipeline> + Send + Sync>;

/// One model's results in an [`Experiment`](crate::Experiment).
#[derive(Clone)]
pub struct Entry {
    pub(super) name: String,
    pub(super) held_out: HeldOut,
    pub(super) validation: Option<f64>,
    pub(super) history: Option<History>,
    pub(super) pipeline: Pipeline,
    pub(super) time: Duration,
    pub(super) refit: Fit,
}

impl Entry {
    /// The name that it was added under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its predictions for the test rows, and their metrics.
    pub fn held_out(&self) -> &HeldOut {
        &self.held_out
    }

    /// The workflow's metric on validation rows, as a mean over the splits; `None` if it used none.
    pub fn validation(&self) -> Option<f64> {
        self.validation
    }

    /// The search on the first split, if the model was tuned.
    pub fn history(&self) -> Option<&History> {
        self.history.as_ref()
    }

    /// The pipeline fitted on the first split's training rows.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// The clock time of tuning, fitting and testing.
    pub fn time(&self) -> Duration {
        self.time
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("name", &self.name)
            .field("validation", &self.validation)
            .finish_non_exhaustive()
    }
}

/// Prints as `de: accuracy 0.941 (0.927 to 0.953), MCC ...`.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.held_out)
    }
}
