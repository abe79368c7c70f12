//! One split of a cohort, encoded: the only form in which a learner sees data.

use ndarray::{Array1, Array2, ArrayView2};
use oncotune_encoding::{Cohort, Encoder};
use oncotune_models::{Classifier, TrainingSet};
use xxhash_rust::xxh3::Xxh3;

use crate::balance::Rows;
use crate::decision::Validation;
use crate::{Result, Split, Workflow};

/// Rows that were encoded and balanced by what they alone taught.
pub(crate) struct Training {
    pub(crate) encoder: Encoder,
    pub(crate) rows: Rows,
    /// Added to a model's log-odds, this undoes the change of prevalence that balancing made.
    pub(crate) shift: f64,
}

impl Training {
    pub(crate) fn new(workflow: &Workflow, cohort: &Cohort) -> Result<Self> {
        let (encoder, x) = workflow.recipe.fit(cohort)?;
        let rows =
            Rows { x, labels: cohort.labels().to_vec(), weights: cohort.weights().map(<[f64]>::to_vec) };
        let real = rows.log_odds()?;
        let rows = workflow.balance.apply(rows, |feature| encoder.is_categorical(feature), workflow.seed)?;
        Ok(Self { encoder, shift: real - rows.log_odds()?, rows })
    }
}

/// A validation fold: training rows, and held-out rows without their labels.
///
/// The encoder and any balancing were fitted on the training rows alone.
pub struct Fold {
    pub(crate) training: Training,
    pub(crate) held_out: Rows,
}

impl Fold {
    pub(crate) fn new(workflow: &Workflow, cohort: &Cohort, split: &Split) -> Result<Self> {
        let training = Training::new(workflow, &split.training_rows(cohort)?)?;
        let test = cohort.select(&split.test);
        let x: Array2<f64> = training.encoder.transform(&test.table().clone().into_part())?;
        let held_out =
            Rows { x, labels: test.labels().to_vec(), weights: test.weights().map(<[f64]>::to_vec) };
        Ok(Self { training, held_out })
    }

    /// The rows to learn from.
    pub fn training(&self) -> Result<TrainingSet<'_>> {
        self.training.rows.training_set()
    }

    /// The rows to score.
    pub fn held_out(&self) -> ArrayView2<'_, f64> {
        self.held_out.x.view()
    }

    pub(crate) fn validation<'a>(&'a self, scores: &'a Scores) -> Validation<'a> {
        let Rows { labels, weights, .. } = &self.held_out;
        Validation { scores, labels, weights: weights.as_deref(), shift: self.training.shift }
    }

    pub(crate) fn fingerprint(&self, hash: &mut Xxh3) {
        for rows in [&self.training.rows, &self.held_out] {
            let labels = rows.labels.iter().map(|&label| f64::from(label));
            let numbers = rows.x.iter().chain(rows.weights.iter().flatten()).copied().chain(labels);
            hash.update(&numbers.flat_map(f64::to_le_bytes).collect::<Vec<u8>>());
        }
    }
}

/// What a model says of a fold's held-out rows.
#[derive(Clone, Debug)]
pub struct Scores {
    pub(crate) values: Vec<f64>,
    pub(crate) probabilities: Option<Vec<f64>>,
}

impl Scores {
    /// The scores that `model` gives these rows, which must be finite.
    pub fn of(model: &dyn Classifier, x: ArrayView2<'_, f64>) -> Result<Self> {
        let scores = model.scores(x)?;
        if let Some(row) = scores.iter().position(|score| !score.is_finite()) {
            let problem =
                format!("the model scored row {row} as {}, but a score must be finite", scores[row]);
            return Err(oncotune_models::Error::Numerical(problem).into());
        }
        Ok(Self::new(scores, |score| model.probability_of(score)))
    }

    /// Scores, and the function that [`Classifier::probability_of`] would apply to them.
    pub fn new(values: Array1<f64>, probability_of: impl Fn(f64) -> Option<f64>) -> Self {
        Self {
            probabilities: values.iter().map(|&score| probability_of(score)).collect(),
            values: values.to_vec(),
        }
    }
}
