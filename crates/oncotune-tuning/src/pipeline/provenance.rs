use std::collections::BTreeMap;

use oncotune_encoding::variant::Build;
use oncotune_metrics::Metric;
use oncotune_optimizers::Value;
use serde::{Deserialize, Serialize};

/// How a [`Pipeline`](crate::Pipeline) was trained. It names no sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The version of oncotune.
    pub library: String,
    /// All of the model's parameters, as text for people.
    pub parameters: String,
    /// The workflow's seed.
    pub seed: u64,
    /// The genome build of the training variants, if their file said.
    pub genome_build: Option<Build>,
    /// Training rows, before any balancing.
    pub rows: usize,
    /// How many of them were positive.
    pub positives: usize,
    /// How the classes were balanced, in words.
    pub balance: String,
    /// How the threshold was set, in words.
    pub threshold: String,
    /// The metric of tuning and validation.
    pub metric: Metric,
    /// The validation folds in words, if any were used.
    pub folds: Option<String>,
    /// The metric on the pooled validation rows. Those also set the parameters, calibration and threshold,
    /// so it compares pipelines but flatters them. After a search with a [bare](crate::Workflow::bare)
    /// workflow, it is the search's mean over the folds.
    pub validation: Option<f64>,
    /// The optimizer that tuned it, if one did.
    pub optimizer: Option<String>,
    /// The values that the optimizer chose.
    pub tuned: BTreeMap<String, Value>,
    /// What went less than well, such as a solver that stopped at its limit.
    pub warnings: Vec<String>,
}
