use oncotune_metrics::Metric;
use oncotune_models::boosting::BinnedFold;
use oncotune_models::{Booster, BoosterParams, sigmoid};
use oncotune_optimizers::{Candidate, Domain, Space, Value};

use crate::error::require;
use crate::{Fold, Learner, Result, Scorer, Scores, Threshold};

/// The booster's default, which all candidates share so that a fold is binned once.
const BINS: usize = 256;
const NAMES: &str = "rounds, learning_rate, max_depth, min_split_gain, column_sample, min_child_weight, \
                     row_sample, l1 or l2";
/// Each stage has this share of the next one's rounds.
const STAGE_STEP: f64 = 0.75;
const MOST_STAGES: usize = 12;
/// A fit ends once this many stages in a row have a higher held-out log loss than an earlier one.
const PATIENCE: usize = 2;

/// Gradient boosting. Each fold is binned once, and one fit prices several smaller numbers of rounds.
///
/// When racing, a fit that has clearly begun to overfit on a fold grows no further.
#[derive(Clone, Debug)]
pub struct Boosting {
    space: Space,
    fixed: BoosterParams,
    starts_at_defaults: bool,
}

impl Boosting {
    /// Searches the seven parameters of Pellegrino et al. (2023), over ranges that suit most tables.
    pub fn new() -> Self {
        let space = Space::new()
            .log_integer("rounds", 20, 600)
            .log("learning_rate", 0.02, 0.5)
            .integer("max_depth", 2, 8)
            .real("min_split_gain", 0.0, 1.0)
            .real("column_sample", 0.3, 1.0)
            .log("min_child_weight", 0.3, 10.0)
            .real("row_sample", 0.5, 1.0);
        Self { starts_at_defaults: true, ..Self::over(space) }
    }

    /// Searches that paper's own ranges.
    ///
    /// It states a learning rate from 10⁻⁵ to 10⁻³, but reports optima up to 10^-0.36, so this range ends at 1.
    pub fn paper() -> Self {
        Self::over(
            Space::new()
                .integer("rounds", 100, 600)
                .log("learning_rate", 1e-5, 1.0)
                .integer("max_depth", 2, 6)
                .real("min_split_gain", 0.0, 1.0)
                .real("column_sample", 0.4, 1.0)
                .real("min_child_weight", 1.0, 3.0)
                .real("row_sample", 0.5, 1.0),
        )
    }

    /// Searches a space of your own. Name its dimensions after those seven parameters, `l1` or `l2`.
    pub fn over(space: Space) -> Self {
        Self { space, fixed: Booster::params(), starts_at_defaults: false }
    }

    /// Searches one parameter over another range, or adds it to the space.
    #[must_use]
    pub fn searching(self, name: &str, domain: Domain) -> Self {
        let others = self.space.dimensions().iter().filter(|dimension| dimension.name() != name);
        let space =
            others.fold(Space::new(), |space, other| space.with(other.name(), other.domain().clone()));
        Self { space: space.with(name, domain), ..self }
    }

    /// Sets the parameters that the space does not name, except for the seed and the number of bins.
    #[must_use]
    pub fn with(self, fixed: BoosterParams) -> Self {
        Self { fixed, ..self }
    }
}

impl Default for Boosting {
    fn default() -> Self {
        Self::new()
    }
}

fn count(candidate: &Candidate, name: &str) -> Result<usize> {
    Ok(usize::try_from(candidate.integer(name)?).unwrap_or(0))
}

impl Learner for Boosting {
    type Params = BoosterParams;

    fn space(&self) -> Space {
        self.space.clone()
    }

    fn params(&self, candidate: &Candidate, seed: u64) -> Result<BoosterParams> {
        candidate.iter().try_fold(self.fixed.clone().seed(seed).max_bins(BINS), |params, (name, _)| {
            let value = candidate.real(name)?;
            Ok(match name {
                "rounds" => params.rounds(count(candidate, name)?),
                "learning_rate" => params.learning_rate(value),
                "max_depth" => params.max_depth(count(candidate, name)?),
                "min_split_gain" => params.min_split_gain(value),
                "column_sample" => params.column_sample(value),
                "min_child_weight" => params.min_child_weight(value),
                "row_sample" => params.row_sample(value),
                "l1" => params.l1(value),
                _ => require(name == "l2", "a dimension's name", name, NAMES).map(|()| params.l2(value))?,
            })
        })
    }

    /// The settings that people start from by hand give racing a worthy rival from the first trial.
    fn starts(&self) -> Result<Vec<Candidate>> {
        let usual = [
            ("rounds", 200.0),
            ("learning_rate", 0.1),
            ("max_depth", 5.0),
            ("min_split_gain", 0.0),
            ("column_sample", 0.7),
            ("min_child_weight", 1.0),
            ("row_sample", 0.9),
        ];
        let start = || self.space.nearest(usual.map(|(name, value)| (name, Value::from(value))));
        Ok(self.starts_at_defaults.then(start).transpose()?.into_iter().collect())
    }

    fn stages(&self, candidate: &Candidate) -> Result<Vec<Candidate>> {
        let mut stages = vec![candidate.clone()];
        if let Some(mut rounds) = candidate.get("rounds").and_then(|rounds| rounds.as_f64()) {
            while stages.len() < MOST_STAGES {
                rounds = (rounds * STAGE_STEP).round();
                let values = candidate.iter().map(|(name, value)| {
                    (name, if name == "rounds" { Value::from(rounds as i64) } else { value })
                });
                // The space refuses a count below its range, or outside its list.
                let Ok(stage) = self.space.candidate(values) else { break };
                stages.push(stage);
            }
        }
        stages.reverse();
        Ok(stages)
    }

    /// The most leaves that the trees can have.
    fn complexity(&self, candidate: &Candidate) -> f64 {
        candidate.real("rounds").unwrap_or(1.0) * candidate.real("max_depth").unwrap_or(0.0).exp2()
    }

    fn prepare<'a>(&'a self, fold: &'a Fold, seed: u64, staged: bool) -> Result<Scorer<'a>> {
        let binned = BinnedFold::new(&fold.training()?, fold.held_out(), BINS)?;
        Ok(Box::new(move |candidate| {
            let params = self.params(candidate, seed)?;
            let with_probabilities = |scores| Scores::new(scores, |score| Some(sigmoid(score)));
            if !staged || candidate.get("rounds").is_none() {
                return Ok(vec![with_probabilities(binned.scores(&params)?)]);
            }
            let rounds = self
                .stages(candidate)?
                .iter()
                .map(|stage| count(stage, "rounds"))
                .collect::<Result<Vec<_>>>()?;
            let (mut stages, mut lowest, mut worse) = (Vec::new(), f64::INFINITY, 0);
            for scores in binned.staged_scores(&params, &rounds)?.map(with_probabilities) {
                let loss =
                    fold.validation(&scores).fitness(Metric::LogLoss, Threshold::Model)?.unwrap_or(f64::NAN);
                (lowest, worse) = if loss > lowest { (lowest, worse + 1) } else { (loss, 0) };
                stages.push(scores);
                if worse == PATIENCE || candidate.is_abandoned() {
                    break;
                }
            }
            Ok(stages)
        }))
    }
}
