use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::Candidate;

/// Whether a lower or a higher score is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Lower is better.
    Minimize,
    /// Higher is better.
    Maximize,
}

impl Direction {
    /// Turns a score into a loss, and back.
    #[inline]
    pub(crate) fn loss(self, score: f64) -> f64 {
        match self {
            Self::Minimize => score,
            Self::Maximize => -score,
        }
    }
}

/// What a fitness function may return: an `f64`, or a `Result` of one whose error can be displayed.
///
/// An error, a NaN or an infinity fails the trial, and the search goes on.
pub trait Score {
    /// The score, or the message that the failed trial keeps.
    fn into_score(self) -> Result<f64, String>;
}

impl Score for f64 {
    #[inline]
    fn into_score(self) -> Result<f64, String> {
        Ok(self)
    }
}

impl<E: Display> Score for Result<f64, E> {
    fn into_score(self) -> Result<f64, String> {
        self.map_err(|error| error.to_string())
    }
}

/// How a trial ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It was scored in full, and this is its score.
    Complete(f64),
    /// Racing stopped it, and this is the estimate that the optimizer was told: the best trial's score
    /// plus the mean difference from it on the folds scored.
    Stopped(f64),
    /// The fitness function gave this error, or no finite score.
    Failed(String),
}

/// What scoring one candidate gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    #[serde(flatten)]
    pub(crate) status: Status,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) stage: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) folds: Vec<Option<f64>>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Evaluation {
    #[inline]
    pub(crate) fn of(score: Result<f64, String>) -> Self {
        let status = match score {
            Ok(score) if score.is_finite() => Status::Complete(score),
            Ok(score) => Status::Failed(format!("the score is {score}")),
            Err(message) => Status::Failed(message),
        };
        Self { status, stage: 0, folds: Vec::new() }
    }
}

/// One candidate that was tried, and how it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    #[serde(rename = "trial")]
    pub(crate) index: usize,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) run: usize,
    pub(crate) candidate: Candidate,
    #[serde(flatten)]
    pub(crate) evaluation: Evaluation,
}

impl Trial {
    /// Its place in the history, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The run that proposed it first, from 0.
    pub fn run(&self) -> usize {
        self.run
    }

    /// What was tried.
    pub fn candidate(&self) -> &Candidate {
        &self.candidate
    }

    /// How it ended.
    pub fn status(&self) -> &Status {
        &self.evaluation.status
    }

    /// Its score, if it is complete. With folds, the best stage's mean over those where it is defined.
    pub fn score(&self) -> Option<f64> {
        match self.evaluation.status {
            Status::Complete(score) => Some(score),
            _ => None,
        }
    }

    /// The stage that scored best, from 0; the earliest among equals.
    pub fn stage(&self) -> usize {
        self.evaluation.stage
    }

    /// That stage's score on each fold, `None` where it is undefined. A stopped trial has only its first
    /// folds, and a failed trial or a search without folds has none.
    pub fn fold_scores(&self) -> &[Option<f64>] {
        &self.evaluation.folds
    }

    /// How many of the [`fold_scores`](Self::fold_scores) are undefined, and so left out of the mean.
    pub fn undefined_folds(&self) -> usize {
        self.fold_scores().iter().filter(|score| score.is_none()).count()
    }

    /// The standard error of the mean over folds, if at least two are defined.
    pub fn standard_error(&self) -> Option<f64> {
        crate::statistics::Sample::of(self.fold_scores().iter().flatten().copied()).standard_error()
    }

    /// What its optimizer is told.
    #[inline]
    pub(crate) fn loss(&self, direction: Direction) -> f64 {
        match self.evaluation.status {
            Status::Complete(score) | Status::Stopped(score) => direction.loss(score),
            Status::Failed(_) => f64::INFINITY,
        }
    }
}

/// Prints as `0.9132 at depth=3, rate=0.1235`.
impl Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, candidate) = (f.precision().unwrap_or(4), &self.candidate);
        match self.status() {
            Status::Complete(score) => write!(f, "{:.digits$}", crate::Value::Real(*score))?,
            Status::Stopped(_) => write!(f, "stopped after fold {}", self.fold_scores().len())?,
            Status::Failed(message) => write!(f, "failed ({message})")?,
        }
        write!(f, " at {candidate:.digits$}")?;
        match (self.undefined_folds(), self.fold_scores().len()) {
            (0, _) => Ok(()),
            (undefined, folds) => write!(f, " (on {} of {folds} folds)", folds - undefined),
        }
    }
}
