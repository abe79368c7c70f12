//! The steps around a model, declared once and fitted inside every fold.

use std::fmt::Debug;

use oncotune_encoding::variant::Build;
use oncotune_encoding::{Cohort, Recipe};
use oncotune_metrics::Metric;
use oncotune_models::calibration::Method;
use oncotune_models::{Classifier, Train};
use rayon::prelude::*;

use crate::decision::{Decision, Validation};
use crate::fold::{Fold, Scores, Training};
use crate::folds::independent_cases;
use crate::{Balance, Folds, Pipeline, Provenance, Result, Split, Threshold};

/// How a [`Pipeline`] is made: the recipe, balancing, validation folds, calibration and threshold.
///
/// It is the only way to make one, and it fits each step on training rows alone. By default there are
/// 5 stratified folds that keep the cohort's groups whole, log loss is the fitness, Platt's curve
/// calibrates on out-of-fold scores, and the threshold is the one with the best MCC on those.
///
/// ```
/// use oncotune_encoding::{Cohort, Column, Recipe, Table};
/// use oncotune_models::Logistic;
/// use oncotune_tuning::{Threshold, Workflow};
///
/// let ages = (0..100).map(|row| f64::from(30 + row % 53));
/// let labels = ages.clone().zip(0..).map(|(age, row)| age + f64::from(row % 7 * 2) > 72.0);
/// let cohort = Cohort::from_labels(Table::new([Column::numbers("age", ages)])?, labels)?;
/// let workflow = Workflow::new(Recipe::all_columns()).threshold(Threshold::Sensitivity(0.95));
/// let pipeline = workflow.fit(&cohort, &Logistic::params())?;
///
/// let patient = Table::new([Column::numbers("age", [90.0])])?;
/// assert_eq!(pipeline.predict(&patient)?[0].class, Some(true));
/// # Ok::<(), oncotune_tuning::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Workflow {
    pub(crate) recipe: Recipe,
    pub(crate) balance: Balance,
    folds: Option<Folds>,
    pub(crate) metric: Metric,
    calibration: Option<Method>,
    pub(crate) threshold: Threshold,
    pub(crate) seed: u64,
}

/// What models that never saw them say of a cohort's rows.
struct OutOfFold {
    scores: Scores,
    labels: Vec<bool>,
    weights: Option<Vec<f64>>,
    scheme: Folds,
    warning: Option<String>,
}

impl Workflow {
    /// The default steps around this recipe.
    pub fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            balance: Balance::None,
            folds: None,
            metric: Metric::LogLoss,
            calibration: Some(Method::Platt),
            threshold: Threshold::Best(Metric::Mcc),
            seed: 0,
        }
    }

    /// Evens out the classes of each training fold.
    pub fn balance(self, balance: Balance) -> Self {
        Self { balance, ..self }
    }

    /// The validation folds, with their own seed. By default 5, or as many as the rarer class has cases.
    pub fn folds(self, folds: Folds) -> Self {
        Self { folds: Some(folds), ..self }
    }

    /// The metric by which candidates are tuned and models are compared.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// How probabilities are calibrated on out-of-fold scores.
    ///
    /// `None` keeps the model's own, corrected for any [`balance`](Self::balance). A model that has only
    /// margins is calibrated all the same.
    pub fn calibration(self, method: impl Into<Option<Method>>) -> Self {
        Self { calibration: method.into(), ..self }
    }

    /// How the line between the classes is drawn.
    pub fn threshold(self, threshold: Threshold) -> Self {
        Self { threshold, ..self }
    }

    /// Takes the model as it is, with its own probabilities and classes. That spares the validation fits.
    pub fn bare(self) -> Self {
        self.calibration(None).threshold(Threshold::Model)
    }

    /// Seeds the default folds, the balancing and, in tuning, the search and its models.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fits a pipeline with fixed parameters to all of `cohort`.
    ///
    /// Calibration and a chosen threshold cost one more fit per validation fold.
    pub fn fit<P: Train + Debug>(&self, cohort: &Cohort, params: &P) -> Result<Pipeline<P::Model>> {
        self.finish(cohort, params, None)
    }

    fn splits(&self, cohort: &Cohort) -> Result<(Folds, Vec<Split>)> {
        let scheme = match self.folds {
            Some(folds) => folds,
            None => Folds::k_fold(independent_cases(cohort)?.min(5)).seed(self.seed),
        };
        Ok((scheme, scheme.split(cohort.labels(), cohort.groups())?))
    }

    /// The validation folds, encoded once for all candidates.
    pub(crate) fn prepare(&self, cohort: &Cohort) -> Result<Vec<Fold>> {
        self.threshold.check()?;
        in_order(self.splits(cohort)?.1.par_iter().map(|split| Fold::new(self, cohort, split)))
    }

    /// Fits the model on all rows, and the steps after it on out-of-fold scores. If there are no such
    /// steps, a search's score stands for the validation.
    pub(crate) fn finish<P: Train + Debug>(
        &self,
        cohort: &Cohort,
        params: &P,
        search_score: Option<f64>,
    ) -> Result<Pipeline<P::Model>> {
        self.threshold.check()?;
        let training = Training::new(self, cohort)?;
        let rows = training.rows.training_set()?;
        let score = |fold: &Fold| Scores::of(&params.train(&fold.training()?)?, fold.held_out());
        let validates = self.calibration.is_some() || self.threshold.needs_validation();
        let validate = || self.out_of_fold(cohort, &score);
        let (model, validation) = rayon::join(|| params.train(&rows), || validates.then(validate));
        let model = model?;
        let validation =
            validation.or_else(|| model.probability_of(0.0).is_none().then(validate)).transpose()?;
        let mut provenance = Provenance {
            library: env!("CARGO_PKG_VERSION").into(),
            parameters: format!("{params:?}"),
            seed: self.seed,
            genome_build: Build::of(cohort.table()).filter(|_| !training.encoder.is_of_predictors()),
            rows: cohort.rows(),
            positives: cohort.positives(),
            balance: self.balance.to_string(),
            threshold: self.threshold.to_string(),
            metric: self.metric,
            folds: None,
            validation: None,
            optimizer: None,
            tuned: Default::default(),
            warnings: model.warning().into_iter().collect(),
        };
        let shift = training.shift;
        let decision = match validation {
            None => {
                if search_score.is_some() {
                    let (scheme, splits) = self.splits(cohort)?;
                    (provenance.validation, provenance.folds) = (search_score, Some(scheme.to_string()));
                    provenance.warnings.extend(Folds::warning(&splits, cohort.labels()));
                }
                Decision { calibration: None, shift, threshold: self.threshold.choose(None)? }
            }
            Some(OutOfFold { scores, labels, weights, scheme, warning }) => {
                let rows =
                    Validation { scores: &scores, labels: &labels, weights: weights.as_deref(), shift };
                let decision = Decision::learn(self.calibration, self.threshold, &rows)?;
                provenance.validation = decision.score(self.metric, &rows)?;
                provenance.folds = Some(scheme.to_string());
                provenance.warnings.extend(warning);
                decision
            }
        };
        let classes = [false, true].map(|class| cohort.class_name(class).to_owned());
        Ok(Pipeline::new(training, model, decision, classes, provenance))
    }

    /// Each thread holds one encoded fold at a time.
    fn out_of_fold(
        &self,
        cohort: &Cohort,
        score: &(dyn Fn(&Fold) -> Result<Scores> + Sync),
    ) -> Result<OutOfFold> {
        let (scheme, splits) = self.splits(cohort)?;
        let folds =
            in_order(splits.par_iter().with_max_len(1).map(|split| score(&Fold::new(self, cohort, split)?)))?;
        let probabilities: Option<Vec<&[f64]>> =
            folds.iter().map(|fold| fold.probabilities.as_deref()).collect();
        let rows = || splits.iter().flat_map(|split| &split.test);
        Ok(OutOfFold {
            scores: Scores {
                values: folds.iter().flat_map(|fold| &fold.values).copied().collect(),
                probabilities: probabilities.map(|folds| folds.concat()),
            },
            labels: rows().map(|&row| cohort.labels()[row]).collect(),
            weights: cohort.weights().map(|weights| rows().map(|&row| weights[row]).collect()),
            scheme,
            warning: Folds::warning(&splits, cohort.labels()),
        })
    }
}

/// Runs everything, then reports the first failure by position, so that threads cannot change the message.
pub(crate) fn in_order<T: Send>(results: impl IndexedParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
