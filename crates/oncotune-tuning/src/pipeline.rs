//! A fitted encoder, model, calibration and threshold, which take a table to predictions.

mod any_model;
mod explain;
mod file;
mod levels;
mod prediction;
mod provenance;
mod scoring;

use ndarray::Array2;
use oncotune_encoding::variant::Build;
use oncotune_encoding::{Encoder, Table};
use oncotune_models::Classifier;
use oncotune_models::calibration::Calibration;
use oncotune_optimizers::Candidate;

pub use any_model::AnyModel;
pub use explain::Contributions;
pub use prediction::{Prediction, Tier};
pub use provenance::Provenance;
pub use scoring::Scoring;

use crate::decision::Decision;
use crate::fold::Training;
use crate::{Error, Result, Scores};

/// Everything that was learned from a cohort, ready to score new rows. A [`Workflow`](crate::Workflow) makes one.
///
/// It is immutable, so any number of threads can share it. [`save`](Self::save) writes it as one JSON
/// file, from which [`load`](Self::load) gives bit-identical predictions.
#[derive(Clone, Debug)]
pub struct Pipeline<M = AnyModel> {
    encoder: Encoder,
    /// What a feature is set to in order to see what it does.
    feature_means: Vec<f64>,
    model: M,
    decision: Decision,
    /// The negative class's name, then the positive's.
    classes: [String; 2],
    provenance: Provenance,
}

impl<M: Classifier> Pipeline<M> {
    pub(crate) fn new(
        training: Training,
        model: M,
        decision: Decision,
        classes: [String; 2],
        provenance: Provenance,
    ) -> Self {
        let feature_means = explain::feature_means(training.rows.x.view());
        Self { encoder: training.encoder, feature_means, model, decision, classes, provenance }
    }

    pub(crate) fn tuned_by(mut self, optimizer: &str, candidate: &Candidate) -> Self {
        self.provenance.optimizer = Some(optimizer.into());
        self.provenance.tuned = candidate.iter().map(|(name, value)| (name.to_owned(), value)).collect();
        self
    }

    /// One prediction for each row, in order. Columns bind by name.
    ///
    /// Fails if the table lacks a column that the model needs, or is on another genome build.
    pub fn predict(&self, table: &Table) -> Result<Vec<Prediction>> {
        let (classifiable, x) = self.encode(table)?;
        let unclassified = Prediction { probability: f64::NAN, class: None };
        let scores = Scores::of(&self.model, x.view())?;
        Ok(spread(&classifiable, self.decision.apply(&scores))
            .map(|row| row.unwrap_or(unclassified))
            .collect())
    }

    /// Which rows can be classified, and the features of those.
    fn encode(&self, table: &Table) -> Result<(Vec<bool>, Array2<f64>)> {
        let (classifiable, rows) = self.classifiable_rows(table)?;
        Ok((classifiable, self.encoder.transform(&rows)?))
    }

    /// Which rows can be classified, and a table of those.
    fn classifiable_rows(&self, table: &Table) -> Result<(Vec<bool>, Table)> {
        if let (Some(trained), Some(given)) = (self.provenance.genome_build, Build::of(table))
            && trained != given
        {
            return Err(Error::Mismatch(format!(
                "the model was trained on genome build {trained}, but these variants are on {given}; \
                 lift them over, or train on {given}"
            )));
        }
        let classifiable = self.encoder.classifiable(table)?;
        let rows = if classifiable.contains(&false) {
            table.select(&rows_where(&classifiable)).into_part()
        } else {
            table.clone()
        };
        Ok((classifiable, rows))
    }

    /// The name that a class had in training.
    pub fn class_name(&self, positive: bool) -> &str {
        &self.classes[usize::from(positive)]
    }

    /// The fitted encoder, which knows the input columns and the features' names.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The fitted model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The curve from the model's scores to probabilities, if there is one.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.decision.calibration.as_ref()
    }

    /// The probability from which a row is called positive; `None` if the bare model decides.
    pub fn threshold(&self) -> Option<f64> {
        self.decision.threshold
    }

    /// How it was trained.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// Forgets the model's type, so that pipelines of several kinds can be kept together.
    pub fn into_any(self) -> Pipeline
    where
        M: 'static,
    {
        self.with_model(AnyModel::new)
    }

    fn with_model<N>(self, convert: impl FnOnce(M) -> N) -> Pipeline<N> {
        let Self { encoder, feature_means, model, decision, classes, provenance } = self;
        Pipeline { encoder, feature_means, model: convert(model), decision, classes, provenance }
    }
}

impl Pipeline {
    /// The same pipeline with its model's own type, if that is `M`: the reverse of [`into_any`](Self::into_any).
    ///
    /// A model that is not built in needs this before it can be [saved](Self::save).
    pub fn downcast<M: Classifier + Clone + 'static>(&self) -> Option<Pipeline<M>> {
        let model = self.model.downcast_ref::<M>()?;
        Some(self.clone().with_model(|_| model.clone()))
    }
}

fn rows_where(flags: &[bool]) -> Vec<usize> {
    (0..flags.len()).filter(|&row| flags[row]).collect()
}

/// Puts the results for the classifiable rows back among the others.
fn spread<T>(classifiable: &[bool], results: impl IntoIterator<Item = T>) -> impl Iterator<Item = Option<T>> {
    let mut results = results.into_iter();
    classifiable.iter().map(move |&has_result| has_result.then(|| results.next()).flatten())
}
