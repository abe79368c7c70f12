use crate::error::{Error, Result, check_weights, each_value, parameter, same_length};

/// A model's output beside the truth: the checked view from which every metric is computed.
///
/// It borrows its slices and is free to copy. `true` is the positive class, scores rise with it, and a
/// row is called positive when its score is at or above the [threshold](Self::with_threshold).
///
/// ```
/// use oncotune_metrics::{Metric, Predictions};
///
/// let truth = [true, false, true, false];
/// let predictions = Predictions::from_probabilities(&truth, &[0.9, 0.4, 0.3, 0.1])?.with_threshold(0.2)?;
/// assert_eq!(Metric::Sensitivity.score(&predictions), Some(1.0));
/// assert_eq!(Metric::Auc.score(&predictions), Some(0.75));
/// # Ok::<(), oncotune_metrics::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Predictions<'a> {
    pub(crate) truth: &'a [bool],
    pub(crate) scores: &'a [f64],
    pub(crate) probabilities: Option<&'a [f64]>,
    pub(crate) threshold: f64,
    pub(crate) classes: Option<&'a [bool]>,
    pub(crate) weights: Option<&'a [f64]>,
    pub(crate) groups: Option<&'a [u32]>,
}

impl<'a> Predictions<'a> {
    /// Scores on any scale, such as margins, with the threshold at 0.
    ///
    /// Metrics that [need probabilities](crate::Metric::needs_probabilities) are undefined.
    ///
    /// # Errors
    /// No rows, unequal lengths, or a score that is not finite.
    pub fn from_scores(truth: &'a [bool], scores: &'a [f64]) -> Result<Self> {
        same_length("scores", scores.len(), truth.len())?;
        each_value("score", scores, "a finite number", f64::is_finite)?;
        Self::new(truth, scores, 0.0)
    }

    /// Probabilities of the positive class, which serve as the scores too, with the threshold at 0.5.
    ///
    /// # Errors
    /// No rows, unequal lengths, or a probability that is not from 0 to 1.
    pub fn from_probabilities(truth: &'a [bool], probabilities: &'a [f64]) -> Result<Self> {
        Self::new(truth, probabilities, 0.5)?.with_probabilities(probabilities)
    }

    fn new(truth: &'a [bool], scores: &'a [f64], threshold: f64) -> Result<Self> {
        if truth.is_empty() {
            return Err(Error::Empty);
        }
        Ok(Self { truth, scores, probabilities: None, threshold, classes: None, weights: None, groups: None })
    }

    /// Adds probabilities to scores. Ranking and the threshold stay on the scale of the scores.
    pub fn with_probabilities(self, probabilities: &'a [f64]) -> Result<Self> {
        same_length("probabilities", probabilities.len(), self.rows())?;
        each_value("probability", probabilities, "a number from 0 to 1", |p| (0.0..=1.0).contains(&p))?;
        Ok(Self { probabilities: Some(probabilities), ..self })
    }

    /// Calls a row positive when its score is at or above `threshold`, which must be finite.
    pub fn with_threshold(self, threshold: f64) -> Result<Self> {
        parameter("threshold", threshold, "a finite number", threshold.is_finite())?;
        Ok(Self { threshold, classes: None, ..self })
    }

    /// Gives each row's predicted class in place of a threshold, as when folds with their own thresholds are pooled.
    pub fn with_classes(self, classes: &'a [bool]) -> Result<Self> {
        same_length("classes", classes.len(), self.rows())?;
        Ok(Self { classes: Some(classes), ..self })
    }

    /// Weights the rows in every metric; `None` weights them alike.
    ///
    /// A row of weight 2 scores as two copies of it would, but is still one case to intervals and tests.
    ///
    /// # Errors
    /// A wrong length, a weight that is negative or not finite, or no weight above zero.
    pub fn weighted(self, weights: impl Into<Option<&'a [f64]>>) -> Result<Self> {
        let weights = weights.into();
        weights.map_or(Ok(()), |weights| check_weights(weights, self.rows()))?;
        Ok(Self { weights, ..self })
    }

    /// Says which rows belong together, such as one patient's or one variant's; `None` if none do.
    ///
    /// Groups change no metric. Intervals and tests treat a whole group as one case.
    pub fn grouped(self, groups: impl Into<Option<&'a [u32]>>) -> Result<Self> {
        let groups = groups.into();
        groups.map_or(Ok(()), |groups| same_length("groups", groups.len(), self.rows()))?;
        Ok(Self { groups, ..self })
    }

    /// The number of rows, which is at least one.
    pub fn rows(&self) -> usize {
        self.truth.len()
    }

    /// Each row's true class.
    pub fn truth(&self) -> &'a [bool] {
        self.truth
    }

    /// Each row's score.
    pub fn scores(&self) -> &'a [f64] {
        self.scores
    }

    /// Each row's probability of being positive, if they were given.
    pub fn probabilities(&self) -> Option<&'a [f64]> {
        self.probabilities
    }

    /// The decision threshold; `None` if the [classes were given](Self::with_classes).
    pub fn threshold(&self) -> Option<f64> {
        self.classes.is_none().then_some(self.threshold)
    }

    pub(crate) fn class(&self, row: usize) -> bool {
        self.classes.map_or_else(|| self.scores[row] >= self.threshold, |classes| classes[row])
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}
