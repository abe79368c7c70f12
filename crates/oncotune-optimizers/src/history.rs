use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Direction, Error, Result, Status, Trial};

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The budget is spent.
    Budget,
    /// The last run reached its limit of generations.
    Generations,
    /// The last run stopped improving.
    Stagnation,
    /// The time limit passed.
    TimeLimit,
    /// Every candidate of the space, or of the optimizer's grid, has been tried.
    Exhausted,
    /// The optimizer proposes only candidates that have been tried.
    Converged,
    /// The caller ended it.
    Requested,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Budget => "the budget is spent",
            Self::Generations => "the last generation is done",
            Self::Stagnation => "the score stopped improving",
            Self::TimeLimit => "the time limit passed",
            Self::Exhausted => "every candidate has been tried",
            Self::Converged => "the optimizer finds no new candidate",
            Self::Requested => "it was asked to stop",
        })
    }
}

/// A finished search: every trial in order, the best of them, and why it ended.
///
/// It holds at least one complete trial, and no clock time, so equal searches give equal histories.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct History {
    optimizer: String,
    direction: Direction,
    stop: Stop,
    trials: Vec<Trial>,
    #[serde(skip)]
    best: usize,
}

#[derive(Deserialize)]
struct Saved {
    optimizer: String,
    direction: Direction,
    stop: Stop,
    trials: Vec<Trial>,
}

impl TryFrom<Saved> for History {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::new(saved.optimizer, saved.direction, saved.stop, saved.trials)
    }
}

impl History {
    pub(crate) fn new(
        optimizer: String,
        direction: Direction,
        stop: Stop,
        trials: Vec<Trial>,
    ) -> Result<Self> {
        let losses =
            trials.iter().enumerate().filter_map(|(at, trial)| Some((at, direction.loss(trial.score()?))));
        if let Some((best, _)) = losses.reduce(|best, next| if next.1 < best.1 { next } else { best }) {
            return Ok(Self { optimizer, direction, stop, trials, best });
        }
        Err(match trials.first().map(|first| (first.candidate(), first.status())) {
            Some((candidate, Status::Failed(message))) => Error::AllFailed {
                trials: trials.len(),
                candidate: candidate.to_string(),
                message: message.clone(),
            },
            _ => Error::NoTrials,
        })
    }

    /// The complete trial with the best score; the earliest among equals.
    pub fn best(&self) -> &Trial {
        &self.trials[self.best]
    }

    /// That trial's score.
    pub fn best_score(&self) -> f64 {
        self.direction.loss(self.best().loss(self.direction))
    }

    /// Among the complete trials within one standard error of the best, the one of least `complexity`;
    /// among equals, the better. This is Breiman's one-standard-error rule.
    ///
    /// Search with [`Racing::WithinOneStandardError`](crate::Racing::WithinOneStandardError), so that racing
    /// spares the trials that qualify. Without folds there is no error, and only ties with the best qualify.
    pub fn simplest(&self, complexity: impl Fn(&Trial) -> f64) -> &Trial {
        let loss = |trial: &Trial| trial.loss(self.direction);
        let limit = loss(self.best()) + self.best().standard_error().unwrap_or(0.0);
        let close = self.trials.iter().filter(|trial| trial.score().is_some() && loss(trial) <= limit);
        let rated =
            close.map(|trial| (complexity(trial), trial)).filter(|(complexity, _)| !complexity.is_nan());
        let simplest = rated.min_by(|a, b| a.0.total_cmp(&b.0).then(loss(a.1).total_cmp(&loss(b.1))));
        simplest.map_or(self.best(), |(_, trial)| trial)
    }

    /// Every distinct candidate tried, in the order proposed.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The best score after each trial; `None` until one is complete.
    pub fn best_so_far(&self) -> Vec<Option<f64>> {
        let mut best: Option<f64> = None;
        let improve = |trial: &Trial| {
            let better =
                |score: &f64| best.is_none_or(|best| self.direction.loss(*score) < self.direction.loss(best));
            best = trial.score().filter(better).or(best);
            best
        };
        self.trials.iter().map(improve).collect()
    }

    /// How many trials failed.
    pub fn failed(&self) -> usize {
        self.trials.iter().filter(|trial| matches!(trial.status(), Status::Failed(_))).count()
    }

    /// How many trials racing stopped.
    pub fn stopped(&self) -> usize {
        self.trials.iter().filter(|trial| matches!(trial.status(), Status::Stopped(_))).count()
    }

    /// Why the search ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// Whether lower or higher scores are better.
    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// The optimizer's name.
    pub fn optimizer(&self) -> &str {
        &self.optimizer
    }
}

/// Prints as `de: 0.9132 at depth=3, rate=0.1235, best of 100 trials (2 failed); the budget is spent`.
impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        let (count, plural) = (self.trials.len(), if self.trials.len() == 1 { "" } else { "s" });
        write!(f, "{}: {:.digits$}, best of {count} trial{plural}", self.optimizer, self.best())?;
        for (count, what) in [(self.stopped(), "stopped early"), (self.failed(), "failed")] {
            if count > 0 {
                write!(f, " ({count} {what})")?;
            }
        }
        write!(f, "; {}", self.stop)
    }
}
