//! A family of models, as a search sees it.

use std::fmt::Debug;

use oncotune_models::Train;
use oncotune_optimizers::{Candidate, Space};

use crate::{Fold, Result, Scores};

/// Scores a fold's held-out rows for any candidate: once for each of the candidate's [stages](Learner::stages).
pub type Scorer<'a> = Box<dyn Fn(&Candidate) -> Result<Vec<Scores>> + Send + Sync + 'a>;

/// A model family that can be tuned: its space, and the parameters at each point of it.
///
/// Only those two are required, and [`Tunable`] makes them from a closure. The rest is for speed.
pub trait Learner: Send + Sync {
    /// The parameters of one model.
    type Params: Train + Debug;

    /// The parameters to search, and their ranges.
    fn space(&self) -> Space;

    /// The parameters that a candidate stands for. A model that draws random numbers takes `seed`.
    fn params(&self, candidate: &Candidate, seed: u64) -> Result<Self::Params>;

    /// Candidates worth trying before the optimizer's own.
    fn starts(&self) -> Result<Vec<Candidate>> {
        Ok(Vec::new())
    }

    /// The candidates that one fit of this one prices, such as the same booster after fewer rounds.
    /// The last is the candidate itself.
    fn stages(&self, candidate: &Candidate) -> Result<Vec<Candidate>> {
        Ok(vec![candidate.clone()])
    }

    /// How complex a candidate is, for [`Tuner::simplest`](crate::Tuner::simplest). By default all are alike.
    fn complexity(&self, _candidate: &Candidate) -> f64 {
        0.0
    }

    /// Does once what all candidates share on this fold, such as binning or dot products.
    ///
    /// The scorer runs on many threads at once, and its scores must depend on the candidate alone.
    /// If `staged`, it scores the stages in order, and may give up on the later ones, which then cannot win.
    /// Otherwise it scores the candidate alone.
    fn prepare<'a>(&'a self, fold: &'a Fold, seed: u64, staged: bool) -> Result<Scorer<'a>> {
        let rows = fold.training()?;
        Ok(Box::new(move |candidate| {
            let stages = if staged { self.stages(candidate)? } else { vec![candidate.clone()] };
            let score = |stage| Scores::of(&self.params(stage, seed)?.train(&rows)?, fold.held_out());
            stages.iter().map(score).collect()
        }))
    }
}

/// Any model as a [`Learner`]: a space, and a closure from a candidate to parameters.
///
/// ```
/// use oncotune_models::Logistic;
/// use oncotune_optimizers::Space;
/// use oncotune_tuning::{Tunable, Tuner};
///
/// let learner = Tunable::new(Space::new().log("c", 1e-3, 1e3), |at| Ok(Logistic::params().c(at.real("c")?)));
/// let tuner = Tuner::new(learner).budget(20);
/// ```
#[derive(Clone)]
pub struct Tunable<F> {
    space: Space,
    params: F,
}

impl<F> Tunable<F> {
    /// Searches `space`, and trains what `params` makes of each candidate.
    pub fn new<P>(space: Space, params: F) -> Self
    where
        F: Fn(&Candidate) -> Result<P>,
    {
        Self { space, params }
    }
}

impl<P: Train + Debug, F: Fn(&Candidate) -> Result<P> + Send + Sync> Learner for Tunable<F> {
    type Params = P;

    fn space(&self) -> Space {
        self.space.clone()
    }

    fn params(&self, candidate: &Candidate, _seed: u64) -> Result<P> {
        (self.params)(candidate)
    }
}
