//! Models fitted and tuned on the same splits, and judged on rows that they never saw.

mod entry;
mod held_out;
mod learning_curve;
mod monte_carlo;
mod summary;
mod test_set;

use std::fmt::{self, Debug};
use std::sync::Arc;
use std::time::Instant;

use oncotune_encoding::Cohort;
use oncotune_metrics::compare::{self, PairedTest};
use oncotune_models::Train;
use oncotune_optimizers::History;
use rayon::prelude::*;

pub use entry::Entry;
pub use held_out::HeldOut;
pub use learning_curve::{CurvePoint, LearningCurve};
pub use monte_carlo::Draws;
pub use summary::Summary;

use crate::error::require;
use crate::folds::independent_cases;
use crate::workflow::in_order;
use crate::{Error, Folds, Learner, Pipeline, Result, Split, Tuner, Workflow};
use entry::Fit;

/// A cohort, its test rows, and each model's results on them.
///
/// Everything that is added, tuning included, sees only the training side of a split. With one hold-out
/// split this is a train-and-test study. With k folds it is cross-validation, nested if the model is tuned.
///
/// ```
/// use oncotune_encoding::{Cohort, Column, Recipe, Table};
/// use oncotune_metrics::Metric;
/// use oncotune_models::Logistic;
/// use oncotune_optimizers::Space;
/// use oncotune_tuning::{Experiment, Folds, Tunable, Tuner, Workflow};
///
/// let ages = (0..200).map(|row| f64::from(30 + row % 53));
/// let labels = ages.clone().zip(0..).map(|(age, row)| age + f64::from(row % 7 * 2) > 72.0);
/// let cohort = Cohort::from_labels(Table::new([Column::numbers("age", ages)])?, labels)?;
/// let learner = Tunable::new(Space::new().log("c", 1e-3, 1e3), |at| Ok(Logistic::params().c(at.real("c")?)));
///
/// let mut nested = Experiment::new(cohort, Folds::k_fold(4))?;
/// let entry = nested.tune("logistic", &Workflow::new(Recipe::all_columns()), Tuner::new(learner).budget(8))?;
/// assert_eq!(entry.held_out().evaluation().rows, 200);
/// assert!(entry.held_out().evaluation().get(Metric::Auc) > Some(0.9));
/// # Ok::<(), oncotune_tuning::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Experiment {
    cohort: Cohort,
    /// Test rows from elsewhere. If there are any, the one split's test side counts in these.
    test: Option<Cohort>,
    splits: Vec<Split>,
    design: String,
    notes: Vec<String>,
    majority: HeldOut,
    entries: Vec<Entry>,
}

impl Experiment {
    /// Splits `cohort` by `folds`, keeping each of its groups on one side.
    pub fn new(cohort: Cohort, folds: Folds) -> Result<Self> {
        independent_cases(&cohort)?;
        let splits = folds.split(cohort.labels(), cohort.groups())?;
        let notes = Folds::warning(&splits, cohort.labels()).into_iter().collect();
        let grouping = if cohort.groups().is_some() { ", each group on one side" } else { "" };
        Self::assemble(cohort, None, splits, format!("{folds}{grouping}"), notes)
    }

    /// Trains on all of `cohort`, and tests on rows from elsewhere, such as a later release.
    ///
    /// Test rows that `cohort` also holds are left out and counted: the same variant or, in a table with
    /// identifiers, the same row. They would measure memory.
    pub fn with_test(cohort: Cohort, test: Cohort) -> Result<Self> {
        let (test, notes) = test_set::unseen_rows(&cohort, &test)?;
        let split = Split { train: (0..cohort.rows()).collect(), test: (0..test.rows()).collect() };
        Self::assemble(cohort, Some(test), vec![split], "a separate test set".into(), notes)
    }

    fn assemble(
        cohort: Cohort,
        test: Option<Cohort>,
        splits: Vec<Split>,
        design: String,
        notes: Vec<String>,
    ) -> Result<Self> {
        let majority = HeldOut::of_majority(&cohort, test.as_ref().unwrap_or(&cohort), &splits)?;
        let notes = cohort.notes().iter().cloned().chain(notes).collect();
        Ok(Self { cohort, test, splits, design, notes, majority, entries: Vec::new() })
    }

    /// Fits a model with fixed parameters on each split, and tests it.
    pub fn fit<P>(&mut self, name: &str, workflow: &Workflow, params: P) -> Result<&Entry>
    where
        P: Train<Model: 'static> + Debug + 'static,
    {
        let workflow = workflow.clone();
        let fit: Fit = Arc::new(move |cohort| Ok(workflow.fit(cohort, &params)?.into_any()));
        let run = |_, cohort: &Cohort| Ok((fit(cohort)?, None, fit.clone()));
        self.add(name, true, &run)
    }

    /// Tunes a model on the training side of each split, and tests the winner.
    ///
    /// With several splits, a [log](Tuner::log) `trials.jsonl` becomes `trials.1.jsonl` and so on.
    pub fn tune<L>(&mut self, name: &str, workflow: &Workflow, tuner: Tuner<L>) -> Result<&Entry>
    where
        L: Learner<Params: Train<Model: 'static> + 'static> + 'static,
    {
        let (tuner, nested) = (Arc::new(tuner), self.splits.len() > 1);
        let run = |split: usize, cohort: &Cohort| {
            let number = |log: std::path::PathBuf| {
                if nested { log.with_extension(format!("{}.jsonl", split + 1)) } else { log }
            };
            let tuned = workflow.tune_with(cohort, &tuner, tuner.settings.log.clone().map(number))?;
            let (workflow, tuner) = (workflow.clone(), tuner.clone());
            // Nested cross-validation judges the search, not any one winner, so a refit searches again.
            let refit: Fit = if nested {
                Arc::new(move |cohort| Ok(workflow.tune_with(cohort, &tuner, None)?.pipeline.into_any()))
            } else {
                let params = tuner.learner().params(&tuned.candidate, workflow.seed)?;
                let (optimizer, candidate) = (tuned.history.optimizer().to_owned(), tuned.candidate);
                Arc::new(move |cohort| {
                    Ok(workflow.fit(cohort, &params)?.tuned_by(&optimizer, &candidate).into_any())
                })
            };
            Ok((tuned.pipeline.into_any(), Some(tuned.history), refit))
        };
        self.add(name, false, &run)
    }

    /// Runs `fit` on every split: side by side, unless it is a search that fills the threads by itself.
    fn add(&mut self, name: &str, side_by_side: bool, fit: &Run<'_>) -> Result<&Entry> {
        require(
            name != "majority" && self.entry(name).is_err(),
            "the model's name",
            name,
            "new in this experiment",
        )?;
        let started = Instant::now();
        let run = |(index, split): (usize, &Split)| {
            let (pipeline, history, refit) = fit(index, &split.training_rows(&self.cohort)?)?;
            let predictions = pipeline.predict(&self.tested_rows(&split.test))?;
            Ok((
                (predictions, pipeline.provenance().validation),
                (index == 0).then_some((pipeline, history, refit)),
            ))
        };
        let runs: Vec<_> = if side_by_side {
            in_order(self.splits.par_iter().enumerate().with_max_len(1).map(run))?
        } else {
            self.splits.iter().enumerate().map(run).collect::<Result<_>>()?
        };
        let ((predictions, validations), first): ((Vec<_>, Vec<_>), Vec<_>) = runs.into_iter().unzip();
        let (pipeline, history, refit) = first.into_iter().flatten().next().expect("there is a first split");
        let held_out = HeldOut::new(self.tested(), &self.splits, predictions)?;
        let validation = oncotune_metrics::FoldMean::of(validations).mean;
        self.entries.push(Entry {
            name: name.into(),
            held_out,
            validation,
            history,
            pipeline,
            time: started.elapsed(),
            refit,
        });
        Ok(&self.entries[self.entries.len() - 1])
    }

    /// A separate test file must have every column that a model needs; a few rows of the cohort need not.
    fn tested_rows(&self, rows: &[usize]) -> oncotune_encoding::Table {
        let table = self.tested().table().select(rows);
        if self.test.is_some() { table } else { table.into_part() }
    }

    /// The entry that validated best, by the first entry's metric. One split's test rows have no say.
    ///
    /// With several splits, an entry without validation folds competes with its cross-validated score.
    pub fn best(&self) -> Result<&Entry> {
        let first = self.entries.first().ok_or(Error::NoEntries)?;
        let metric = first.pipeline.provenance().metric;
        let score = |entry: &Entry| {
            let validation = entry.validation.filter(|_| entry.pipeline.provenance().metric == metric);
            validation.or_else(|| entry.held_out.evaluation().get(metric).filter(|_| self.splits.len() > 1))
        };
        let scored = self.entries.iter().filter_map(|entry| Some((entry, score(entry)?)));
        Ok(scored
            .reduce(|best, next| if metric.is_better(next.1, best.1) { next } else { best })
            .map_or(first, |best| best.0))
    }

    /// The entry of this name.
    pub fn entry(&self, name: &str) -> Result<&Entry> {
        self.entries.iter().find(|entry| entry.name == name).ok_or_else(|| match &self.entries[..] {
            [] => Error::NoEntries,
            entries => {
                let known = Vec::from_iter(entries.iter().map(Entry::name)).join(", ");
                Error::NoEntry { name: name.into(), known }
            }
        })
    }

    /// Tests each other entry's AUC against this one's, by [`compare::delong_against`], in the order added.
    ///
    /// A positive difference favours the other entry. There is no test if a class has too few test rows.
    pub fn compare(&self, entry: &Entry) -> Result<Vec<(&Entry, Option<PairedTest>)>> {
        let rivals = self.entries.iter().filter(|rival| rival.name != entry.name);
        let predictions = Vec::from_iter(rivals.clone().map(|rival| rival.held_out.predictions()));
        Ok(rivals.zip(compare::delong_against(&entry.held_out.predictions(), &predictions)?).collect())
    }

    /// Fits an entry's model to the whole cohort, for use on new rows. A separate test set stays out.
    ///
    /// An entry that was tuned on one split keeps its parameters; one that was tuned on several is tuned again.
    /// To save a model of your own, first give the pipeline its type back with [`Pipeline::downcast`].
    pub fn refit(&self, entry: &Entry) -> Result<Pipeline> {
        if self.test.is_some() { Ok(entry.pipeline.clone()) } else { (entry.refit)(&self.cohort) }
    }

    /// Tests an entry's model again, with no value of `column` on both sides: on unseen genes, for example.
    ///
    /// The values are dealt to five parts. Each part's test rows are scored by a fit to the training rows
    /// of the other parts.
    pub fn unseen(&self, entry: &Entry, column: &str) -> Result<HeldOut> {
        let splits = test_set::unseen_values(&self.cohort, self.test.as_ref(), &self.splits, column)?;
        let predict = |split: &Split| {
            let pipeline = (entry.refit)(&split.training_rows(&self.cohort)?)?;
            pipeline.predict(&self.tested().table().select(&split.test).into_part())
        };
        let predictions = in_order(splits.par_iter().with_max_len(1).map(predict))?;
        HeldOut::new(&self.tested().clone().grouped_by([column])?, &splits, predictions)
    }

    /// Every entry, in the order added.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The baseline that gives every row the training prevalence, and so the commoner class.
    pub fn majority(&self) -> &HeldOut {
        &self.majority
    }

    /// The labelled rows, without any separate test set.
    pub fn cohort(&self) -> &Cohort {
        &self.cohort
    }

    /// The cohort in which the splits' test rows count: the separate test set, if there is one.
    pub fn tested(&self) -> &Cohort {
        self.test.as_ref().unwrap_or(&self.cohort)
    }

    /// The splits.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// How rows were held out, in words.
    pub fn design(&self) -> &str {
        &self.design
    }

    /// What was skipped or left out, from reading to splitting.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// Prints the design, each entry's result and the baseline's, and then every note and warning.
impl fmt::Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Test rows: {}; 95% intervals in brackets.", self.design)?;
        self.entries.iter().try_for_each(|entry| writeln!(f, "{entry}"))?;
        write!(f, "majority: {}", self.majority)?;
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))?;
        for entry in &self.entries {
            for warning in &entry.pipeline.provenance().warnings {
                write!(f, "\nwarning: {}: {warning}", entry.name)?;
            }
        }
        Ok(())
    }
}

/// Fits one split, given its number and its training rows; also says how to fit other rows likewise.
type Run<'a> = dyn Fn(usize, &Cohort) -> Result<(Pipeline, Option<History>, Fit)> + Sync + 'a;
