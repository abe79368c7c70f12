use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use oncotune_encoding::Cohort;
use oncotune_metrics::{Estimate, Evaluation, FoldMean, Intervals, Metric, Predictions};

use crate::{Error, Prediction, Result, Split};

/// Predictions for rows that the model never saw, pooled over an experiment's splits.
#[derive(Clone, Debug)]
pub struct HeldOut {
    rows: Vec<usize>,
    /// Each split's stretch of `rows`.
    splits: Vec<Range<usize>>,
    truth: Vec<bool>,
    probabilities: Vec<f64>,
    classes: Vec<bool>,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<u32>>,
    evaluation: OnceLock<Evaluation>,
    intervals: OnceLock<Intervals>,
}

impl HeldOut {
    pub(super) fn new(tested: &Cohort, splits: &[Split], predictions: Vec<Vec<Prediction>>) -> Result<Self> {
        let rows: Vec<usize> = splits.iter().flat_map(|split| &split.test).copied().collect();
        let predictions = predictions.concat();
        if let Some(at) = predictions.iter().position(|prediction| prediction.class.is_none()) {
            let place = tested.table().place(rows[at]);
            return Err(Error::Mismatch(format!(
                "{place} cannot be classified, so it cannot be a test row; leave it out"
            )));
        }
        let mut end = 0;
        let stretch = |split: &Split| {
            end += split.test.len();
            end - split.test.len()..end
        };
        // A row that repeated splits test several times is still one case.
        let mut seen = vec![false; tested.rows()];
        let repeats = rows.iter().any(|&row| std::mem::replace(&mut seen[row], true));
        let group = |&row: &usize| tested.groups().map_or(row as u32, |groups| groups[row]);
        let held_out = Self {
            splits: splits.iter().map(stretch).collect(),
            truth: rows.iter().map(|&row| tested.labels()[row]).collect(),
            probabilities: predictions.iter().map(|prediction| prediction.probability).collect(),
            classes: predictions.iter().map(|prediction| prediction.class == Some(true)).collect(),
            weights: tested.weights().map(|weights| rows.iter().map(|&row| weights[row]).collect()),
            groups: (repeats || tested.groups().is_some()).then(|| rows.iter().map(group).collect()),
            rows,
            evaluation: OnceLock::new(),
            intervals: OnceLock::new(),
        };
        held_out.view(0..held_out.rows.len())?;
        Ok(held_out)
    }

    /// One prevalence serves all splits: small differences between them would rank rows backwards.
    pub(super) fn of_majority(cohort: &Cohort, tested: &Cohort, splits: &[Split]) -> Result<Self> {
        let mut totals = [0.0; 2];
        for &row in splits.iter().flat_map(|split| &split.train) {
            totals[usize::from(cohort.labels()[row])] += cohort.weights().map_or(1.0, |weights| weights[row]);
        }
        let probability = totals[1] / (totals[0] + totals[1]);
        let guess = Prediction { probability, class: Some(probability > 0.5) };
        Self::new(tested, splits, splits.iter().map(|split| vec![guess; split.test.len()]).collect())
    }

    fn view(&self, part: Range<usize>) -> oncotune_metrics::Result<Predictions<'_>> {
        Predictions::from_probabilities(&self.truth[part.clone()], &self.probabilities[part.clone()])?
            .with_classes(&self.classes[part.clone()])?
            .weighted(self.weights.as_ref().map(|weights| &weights[part.clone()]))?
            .grouped(self.groups.as_ref().map(|groups| &groups[part]))
    }

    /// The predictions beside the truth, for curves, calibration and [comparisons](oncotune_metrics::compare).
    pub fn predictions(&self) -> Predictions<'_> {
        self.view(0..self.rows.len()).expect("they were checked when they were pooled")
    }

    /// Each prediction's row in the [tested](crate::Experiment::tested) cohort.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// Each row's predicted class.
    pub fn classes(&self) -> &[bool] {
        &self.classes
    }

    /// Every metric of the pooled predictions.
    pub fn evaluation(&self) -> &Evaluation {
        self.evaluation.get_or_init(|| self.predictions().evaluate())
    }

    /// Every metric's 95% interval. A group of rows counts as one case.
    pub fn intervals(&self) -> &Intervals {
        self.intervals.get_or_init(|| self.predictions().intervals(0))
    }

    /// One metric with its interval; `None` where it is undefined.
    pub fn estimate(&self, metric: Metric) -> Option<Estimate> {
        Some(Estimate { value: self.evaluation().get(metric)?, interval: self.intervals().get(metric) })
    }

    /// One metric on each split's test rows.
    pub fn by_split(&self, metric: Metric) -> Vec<Option<f64>> {
        self.splits.iter().map(|part| metric.score(&self.view(part.clone()).ok()?)).collect()
    }

    /// The mean and deviation of [`by_split`](Self::by_split).
    pub fn mean(&self, metric: Metric) -> FoldMean {
        FoldMean::of(self.by_split(metric))
    }
}

/// Prints accuracy, MCC, AUC and log loss with their intervals.
impl fmt::Display for HeldOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |metric: Metric| match self.estimate(metric) {
            Some(estimate) => format!("{} {estimate}", metric.label()),
            None => format!("{} undefined", metric.label()),
        };
        f.write_str(&[Metric::Accuracy, Metric::Mcc, Metric::Auc, Metric::LogLoss].map(show).join(", "))
    }
}
