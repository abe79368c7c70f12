use std::collections::BTreeMap;
use std::path::Path;

use oncotune_metrics::{CalibrationSummary, Evaluation, Intervals};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Entry, Experiment, HeldOut, Provenance, Result, write_atomically};

/// An experiment's figures, as `summary.json` holds them.
///
/// It has `rows`, `positives` and `results`: for each model its `name` and every held-out metric, null where
/// undefined, then `intervals`, `calibration` and how it was trained. The last result is the `majority` baseline.
#[derive(Clone, Debug, Serialize)]
pub struct Summary<'a> {
    rows: usize,
    positives: usize,
    positive_class: &'a str,
    design: &'a str,
    best: Option<&'a str>,
    notes: &'a [String],
    results: Vec<Row<'a>>,
    #[serde(flatten)]
    extra: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Serialize)]
struct Row<'a> {
    name: &'a str,
    #[serde(flatten)]
    evaluation: &'a Evaluation,
    intervals: &'a Intervals,
    calibration: Option<CalibrationSummary>,
    #[serde(flatten)]
    fit: Option<Fit<'a>>,
}

#[derive(Clone, Debug, Serialize)]
struct Fit<'a> {
    validation: Option<f64>,
    evaluations: Option<usize>,
    seconds: f64,
    training: &'a Provenance,
}

impl Experiment {
    /// The figures of every entry.
    pub fn summary(&self) -> Summary<'_> {
        let models = self.entries.iter().map(|entry| Row::new(&entry.name, &entry.held_out, Some(entry)));
        Summary {
            rows: self.cohort.rows(),
            positives: self.cohort.positives(),
            positive_class: self.cohort.class_name(true),
            design: &self.design,
            best: self.best().ok().map(Entry::name),
            notes: &self.notes,
            results: models.chain([Row::new("majority", &self.majority, None)]).collect(),
            extra: BTreeMap::new(),
        }
    }
}

impl<'a> Row<'a> {
    fn new(name: &'a str, held_out: &'a HeldOut, entry: Option<&'a Entry>) -> Self {
        let fit = entry.map(|entry| Fit {
            validation: entry.validation,
            evaluations: entry.history().map(|history| history.trials().len()),
            seconds: entry.time.as_secs_f64(),
            training: entry.pipeline.provenance(),
        });
        let (evaluation, intervals) = (held_out.evaluation(), held_out.intervals());
        Self { name, evaluation, intervals, calibration: held_out.predictions().calibration(), fit }
    }
}

impl Summary<'_> {
    /// Adds a field of your own.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.extra.insert(name.into(), value.into());
        self
    }

    /// Writes it as JSON, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, format!("{:#}\n", json!(self)))
    }
}
