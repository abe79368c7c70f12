use std::time::Instant;

use oncotune_encoding::Cohort;
use oncotune_metrics::{FoldMean, Metric};
use rayon::prelude::*;
use serde::Serialize;

use crate::folds::independent_cases;
use crate::workflow::in_order;
use crate::{Entry, Experiment, Folds, HeldOut, Result, Split};

/// The shares of each fold's training rows that are tried.
const SHARES: [f64; 5] = [0.1, 0.325, 0.55, 0.775, 1.0];
const FOLDS: usize = 5;

/// How a model's quality and its cost grow with its training rows.
///
/// A validation score that still rises at the end says that more rows would help. A training score far
/// above it says that the model overfits.
#[derive(Clone, Debug, Serialize)]
pub struct LearningCurve {
    /// What the scores measure.
    pub metric: Metric,
    /// From the fewest rows to the most.
    pub points: Vec<CurvePoint>,
}

/// One size of training set in a [`LearningCurve`].
#[derive(Clone, Debug, Serialize)]
pub struct CurvePoint {
    /// Training rows, as a mean over the folds.
    pub rows: usize,
    /// The score on those rows.
    pub training: FoldMean,
    /// The score on each fold's held-out rows.
    pub validation: FoldMean,
    /// The clock time of fitting the whole pipeline, calibration included.
    pub seconds: FoldMean,
}

impl Experiment {
    /// [Refits](Self::refit) an entry to five sizes of training set in each of five folds.
    ///
    /// It uses the first split's training rows and never the test rows. Those rows chose a tuned entry's
    /// parameters, which flatters its curve a little. Sizes too small to fit are left out. After nested
    /// cross-validation, each of the 25 fits is a whole search.
    ///
    /// ```
    /// use oncotune_encoding::{Cohort, Column, Recipe, Table};
    /// use oncotune_metrics::Metric;
    /// use oncotune_models::Forest;
    /// use oncotune_tuning::{Experiment, Folds, Workflow};
    ///
    /// let ages = Column::numbers("age", (0..200).map(|row| 20.0 + 0.3 * f64::from(row)));
    /// let cohort = Cohort::from_labels(Table::new([ages])?, (0..200).map(|row| row + row % 7 * 20 > 160))?;
    /// let mut experiment = Experiment::new(cohort, Folds::hold_out(0.25))?;
    /// experiment.fit("tree", &Workflow::new(Recipe::all_columns()).bare(), Forest::extra_tree())?;
    ///
    /// let curve = experiment.learning_curve(experiment.best()?, Metric::Accuracy)?;
    /// assert!(curve.points[4].rows.abs_diff(120) <= 1); // Four fifths of the 150 training rows.
    /// assert_eq!(curve.points[4].training.mean, Some(1.0));
    /// assert!(curve.points[4].validation.mean < Some(0.9));
    /// # Ok::<(), oncotune_tuning::Error>(())
    /// ```
    pub fn learning_curve(&self, entry: &Entry, metric: Metric) -> Result<LearningCurve> {
        let cohort = self.splits[0].training_rows(&self.cohort)?;
        let seed = entry.pipeline.provenance().seed;
        let folds = Folds::k_fold(independent_cases(&cohort)?.min(FOLDS)).seed(seed);
        let splits = folds.split(cohort.labels(), cohort.groups())?;
        let mut points = Vec::new();
        for share in SHARES {
            let measure = |split| measure(&cohort, split, entry, metric, share, seed);
            let folds = match in_order(splits.par_iter().with_max_len(1).map(measure)) {
                Err(_) if share < 1.0 => continue,
                folds => folds?,
            };
            let mean = |field: usize| FoldMean::of(folds.iter().map(|fold| fold.1[field]));
            let rows = folds.iter().map(|fold| fold.0).sum::<usize>() / folds.len();
            points.push(CurvePoint { rows, training: mean(0), validation: mean(1), seconds: mean(2) });
        }
        Ok(LearningCurve { metric, points })
    }
}

/// Fits a share of a split's training rows. Returns their number, the two scores and the seconds.
fn measure(
    cohort: &Cohort,
    split: &Split,
    entry: &Entry,
    metric: Metric,
    share: f64,
    seed: u64,
) -> Result<(usize, [Option<f64>; 3])> {
    let mut training = split.training_rows(cohort)?;
    if share < 1.0 {
        let part = Folds::hold_out(1.0 - share).seed(seed).split(training.labels(), training.groups())?;
        training = part[0].training_rows(&training)?;
    }
    let started = Instant::now();
    let pipeline = (entry.refit)(&training)?;
    let seconds = started.elapsed().as_secs_f64();
    let score = |rows: &Cohort| -> Result<Option<f64>> {
        let predictions = pipeline.predict(&rows.table().clone().into_part())?;
        let all = Split { train: Vec::new(), test: (0..rows.rows()).collect() };
        Ok(HeldOut::new(rows, &[all], vec![predictions])?.evaluation().get(metric))
    };
    Ok((training.rows(), [score(&training)?, score(&cohort.select(&split.test))?, Some(seconds)]))
}
