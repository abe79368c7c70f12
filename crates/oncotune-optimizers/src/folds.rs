//! Scoring one candidate fold by fold, and racing it against the best trial.

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::statistics::{Level, Sample, student_t};
use crate::trial::Evaluation;
use crate::{Candidate, Direction, Status, Trial};

/// How many recent trials show how far paired differences usually scatter, and the fewest that do.
const WITNESSES: usize = 15;
const FEWEST_WITNESSES: usize = 3;
/// The degrees of freedom that their median variance counts for.
const BORROWED_FREEDOM: usize = 3;

/// Whether [`Search::cross_validate`](crate::Search::cross_validate) stops scoring hopeless candidates.
///
/// After each fold, a candidate's best stage is compared with the best trial on the same folds. It is
/// stopped once a one-sided paired t-test at 5% says that its mean over all the folds would be worse. The
/// test borrows the variance of recent trials, so it can act after a single fold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Racing {
    /// Every candidate is scored on every fold.
    Off,
    /// A candidate stops once it is shown to be worse than the best.
    #[default]
    On,
    /// It stops once it is shown to be more than one standard error worse, which leaves
    /// [`History::simplest`](crate::History::simplest) its choice.
    WithinOneStandardError,
}

impl From<bool> for Racing {
    fn from(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

/// One fold's score at each stage.
pub(crate) type Stages = Vec<Option<f64>>;

/// A fitness function of a candidate and a fold.
pub(crate) struct Folds<'a> {
    pub(crate) count: usize,
    pub(crate) direction: Direction,
    pub(crate) fitness: &'a (dyn Fn(&Candidate, usize) -> Result<Stages, String> + Sync),
}

impl Folds<'_> {
    /// Adds the next fold to those `scored`, and gives the trial's result if that settles it.
    pub(crate) fn judge(
        &self,
        scored: &mut Vec<Stages>,
        next: Result<Stages, String>,
        rival: Option<&Rival>,
    ) -> Option<Evaluation> {
        match next.and_then(|stages| same_stages(scored, stages)) {
            Ok(stages) => scored.push(stages),
            Err(message) => return Some(Evaluation::of(Err(message))),
        }
        if scored.len() == self.count {
            return Some(summarize(scored, self.direction));
        }
        let (rival, leader) = (rival?, summarize(scored, self.direction));
        Some(Evaluation { status: Status::Stopped(rival.outruns(&leader.folds)?), ..leader })
    }
}

fn same_stages(earlier: &[Stages], stages: Stages) -> Result<Stages, String> {
    match earlier.first().map(Vec::len) {
        Some(first) if first != stages.len() => {
            Err(format!("fold {} has {} stages, but fold 0 has {first}", earlier.len(), stages.len()))
        }
        _ => Ok(stages),
    }
}

/// The best stage of folds that all have the same stages. A stage with a NaN or infinite score is out.
pub(crate) fn summarize(scored: &[Stages], direction: Direction) -> Evaluation {
    let column = |stage: usize| scored.iter().map(move |stages| stages[stage]);
    let means = (0..scored.first().map_or(0, Vec::len))
        .map(|stage| (stage, Sample::of(column(stage).flatten()).mean));
    let best = means
        .filter(|(_, mean)| mean.is_finite())
        .reduce(|best, next| if direction.loss(next.1) < direction.loss(best.1) { next } else { best });
    if let Some((stage, mean)) = best {
        return Evaluation { status: Status::Complete(mean), stage, folds: column(stage).collect() };
    }
    let not_finite = scored.iter().enumerate().find_map(|(fold, stages)| {
        stages
            .iter()
            .flatten()
            .find(|score| !score.is_finite())
            .map(|score| format!("fold {fold} scores {score}"))
    });
    Evaluation::of(Err(not_finite.unwrap_or_else(|| "the score is undefined on every fold".to_owned())))
}

/// The best trial so far, as something to race against.
pub(crate) struct Rival<'a> {
    best: &'a Trial,
    direction: Direction,
    /// How much worse a candidate may be and still finish.
    margin: f64,
    usual_variance: Option<f64>,
}

impl<'a> Rival<'a> {
    pub(crate) fn new(engine: &'a Engine, racing: Racing) -> Option<Self> {
        let (trials, direction) = (&engine.trials, engine.direction);
        let best = &trials[engine.best?];
        let margin = match racing {
            Racing::Off => return None,
            Racing::On => 0.0,
            Racing::WithinOneStandardError => best.standard_error().unwrap_or(0.0),
        };
        let mut rival = Self { best, direction, margin, usual_variance: None };
        // A trial that ties with the best on every fold is the same model, and says nothing about noise.
        let variances = trials.iter().rev().filter_map(|trial| rival.lead(trial.fold_scores()).variance());
        let mut variances: Vec<f64> = variances.filter(|&variance| variance > 0.0).take(WITNESSES).collect();
        variances.sort_by(f64::total_cmp);
        rival.usual_variance = (variances.len() >= FEWEST_WITNESSES).then(|| variances[variances.len() / 2]);
        Some(rival)
    }

    /// By how much the best trial beats these scores, on the folds where both are defined.
    fn lead(&self, folds: &[Option<f64>]) -> Sample {
        let pairs = folds.iter().zip(self.best.fold_scores());
        Sample::of(pairs.filter_map(|(&own, &best)| Some(self.direction.loss(own? - best?))))
    }

    /// The estimated score of a candidate with these first folds, if they show that it has lost.
    fn outruns(&self, folds: &[Option<f64>]) -> Option<f64> {
        let lead = self.lead(folds);
        let own_freedom = lead.count.checked_sub(1)?;
        let (squares, freedom) = match self.usual_variance {
            Some(variance) => {
                (lead.squares + BORROWED_FREEDOM as f64 * variance, own_freedom + BORROWED_FREEDOM)
            }
            None if own_freedom >= 2 => (lead.squares, own_freedom),
            None => return None,
        };
        // The question is the mean over these very folds, so doubt vanishes as they run out.
        let remaining = self.best.fold_scores().len().saturating_sub(folds.len()) as f64;
        let unseen = remaining / (remaining + lead.count as f64);
        let error = (squares / freedom as f64 / lead.count as f64 * unseen).sqrt();
        let estimate = self.direction.loss(self.best.loss(self.direction) + lead.mean);
        (lead.mean - self.margin > student_t(Level::P95, freedom) * error && estimate.is_finite())
            .then_some(estimate)
    }
}
