//! Searches a learner's parameters by the cross-validated fitness of the whole workflow.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use oncotune_encoding::Cohort;
use oncotune_models::Train;
use oncotune_optimizers::{
    Bayes, Candidate, Comparison, Direction, History, Plan, Progress, Racing, Search, Space, Standings, Trial,
};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::workflow::in_order;
use crate::{Error, Fold, Learner, Pipeline, Result, Scorer, Workflow};

/// A [`Learner`] and how to search it: by default 40 trials of `bayes`, with racing.
#[derive(Clone)]
#[must_use]
pub struct Tuner<L> {
    learner: L,
    pub(crate) settings: Settings,
}

#[derive(Clone)]
pub(crate) struct Settings {
    plan: Option<Plan>,
    budget: Option<usize>,
    time_limit: Option<Duration>,
    target: Option<f64>,
    racing: bool,
    simplest: bool,
    pub(crate) log: Option<PathBuf>,
    observer: Option<Observer>,
}

type Observer = Arc<dyn Fn(&Progress) + Send + Sync>;

/// What tuning found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned<M> {
    /// The chosen candidate, fitted to all the rows given.
    pub pipeline: Pipeline<M>,
    /// The chosen candidate.
    pub candidate: Candidate,
    /// Every trial, with its score on each fold.
    pub history: History,
}

const DEFAULT_BUDGET: usize = 40;

impl<L: Learner> Tuner<L> {
    /// The default search of this learner's space.
    pub fn new(learner: L) -> Self {
        let settings = Settings {
            plan: None,
            budget: None,
            time_limit: None,
            target: None,
            racing: true,
            simplest: false,
            log: None,
            observer: None,
        };
        Self { learner, settings }
    }

    /// Searches with this optimizer, or with a [`Plan`]. Either brings its own limits, unless there is a
    /// [`budget`](Self::budget).
    pub fn optimizer(mut self, plan: impl Into<Plan>) -> Self {
        self.settings.plan = Some(plan.into());
        self
    }

    /// The most candidates to try.
    pub fn budget(mut self, trials: usize) -> Self {
        self.settings.budget = Some(trials);
        self
    }

    /// Starts no trial after this much time. The result then depends on the machine.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.time_limit = Some(limit);
        self
    }

    /// Ends the search once a candidate's mean over the folds is this good.
    pub fn target(mut self, score: f64) -> Self {
        self.settings.target = Some(score);
        self
    }

    /// Whether to stop scoring a candidate once paired folds show it to be worse than the best, and to let
    /// one fit price its [stages](Learner::stages). On by default.
    pub fn racing(mut self, racing: bool) -> Self {
        self.settings.racing = racing;
        self
    }

    /// Chooses the [simplest](Learner::complexity) candidate within one standard error of the best.
    pub fn simplest(mut self) -> Self {
        self.settings.simplest = true;
        self
    }

    /// Appends each trial to this file, and resumes from it after a crash.
    /// A log of other rows, steps, parameters or seed is refused.
    pub fn log(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.log = Some(path.into());
        self
    }

    /// Calls `observer` after each trial, as for a progress bar.
    pub fn observe(mut self, observer: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.settings.observer = Some(Arc::new(observer));
        self
    }

    pub(crate) fn learner(&self) -> &L {
        &self.learner
    }

    fn stage(&self, trial: &Trial) -> Result<Candidate> {
        if self.settings.racing {
            let stage = self.learner.stages(trial.candidate())?.into_iter().nth(trial.stage());
            stage.ok_or_else(|| {
                Error::Mismatch("the trial log names a stage that does not exist; delete it".into())
            })
        } else {
            Ok(trial.candidate().clone())
        }
    }
}

impl Settings {
    fn apply<'a>(&self, space: Space, starts: Vec<Candidate>) -> Search<'a> {
        let search = match self.plan.clone() {
            Some(plan) => Search::new(space, plan),
            None => Search::new(space, Bayes::new()).budget(DEFAULT_BUDGET),
        };
        let racing =
            if self.racing && self.simplest { Racing::WithinOneStandardError } else { self.racing.into() };
        let mut search = starts.into_iter().fold(search.racing(racing), Search::start_with);
        if let Some(budget) = self.budget {
            search = search.budget(budget);
        }
        if let Some(limit) = self.time_limit {
            search = search.time_limit(limit);
        }
        if let Some(observer) = self.observer.clone() {
            search = search.observe(move |progress| observer(progress));
        }
        search
    }
}

impl Workflow {
    /// Searches for the parameters that validate best on `cohort`, and fits a pipeline with them.
    ///
    /// The winner's validation score is flattered by having won. For an honest estimate, tune inside an
    /// [`Experiment`](crate::Experiment).
    pub fn tune<L: Learner>(
        &self,
        cohort: &Cohort,
        tuner: &Tuner<L>,
    ) -> Result<Tuned<<L::Params as Train>::Model>> {
        self.tune_with(cohort, tuner, tuner.settings.log.clone())
    }

    pub(crate) fn tune_with<L: Learner>(
        &self,
        cohort: &Cohort,
        tuner: &Tuner<L>,
        log: Option<PathBuf>,
    ) -> Result<Tuned<<L::Params as Train>::Model>> {
        let Tuner { learner, settings } = tuner;
        let space = learner.space();
        space.validate()?;
        let folds = self.prepare(cohort)?;
        let mut search = settings.apply(space.clone(), learner.starts()?).seed(self.seed);
        if let Some(target) = settings.target {
            let reached =
                move |best: &Trial| best.score().is_some_and(|score| !self.metric.is_better(target, score));
            search = search.stop_when(move |progress| progress.best.is_some_and(reached));
        }
        if let Some(path) = log {
            // The parameters at one point stand for whatever the learner fixes outside its space.
            let fixed = format!("{:?}", learner.params(&space.nearest([])?, self.seed)?);
            search = search.log(path, self.fingerprint(&folds, &fixed));
        }
        let history = self.fitness(learner, &folds, settings.racing)?.run(&search)?;
        drop(folds);

        let complexity =
            |trial: &Trial| tuner.stage(trial).map_or(f64::NAN, |stage| learner.complexity(&stage));
        let chosen = if settings.simplest { history.simplest(complexity) } else { history.best() };
        let candidate = tuner.stage(chosen)?;
        let pipeline = self.finish(cohort, &learner.params(&candidate, self.seed)?, chosen.score())?;
        Ok(Tuned { pipeline: pipeline.tuned_by(history.optimizer(), &candidate), candidate, history })
    }

    /// Runs a [`Comparison`] of optimizers on this tuning job, with racing. Make it over `learner.space()`.
    ///
    /// All seeds share the folds and the models' seed, so only the searches differ.
    pub fn compare(
        &self,
        cohort: &Cohort,
        learner: &impl Learner,
        comparison: &Comparison,
    ) -> Result<Standings> {
        let folds = self.prepare(cohort)?;
        let fitness = self.fitness(learner, &folds, true)?;
        comparison.run(|search, _| fitness.run(&search))
    }

    fn fitness<'a>(
        &'a self,
        learner: &'a impl Learner,
        folds: &'a [Fold],
        staged: bool,
    ) -> Result<Fitness<'a>> {
        let scorers = in_order(folds.par_iter().map(|fold| learner.prepare(fold, self.seed, staged)))?;
        let stages = Box::new(move |candidate: &Candidate| {
            Ok(if staged { learner.stages(candidate)?.len() } else { 1 })
        });
        Ok(Fitness { workflow: self, folds, scorers, stages })
    }

    /// Stands for everything that a trial's score depends on, besides its candidate.
    fn fingerprint(&self, folds: &[Fold], learner: &str) -> String {
        let mut hash = Xxh3::new();
        hash.update(format!("{} {} {learner}", self.metric, self.threshold).as_bytes());
        folds.iter().for_each(|fold| fold.fingerprint(&mut hash));
        format!("{:032x}", hash.digest128())
    }
}

/// A workflow's metric as a function of a candidate and a fold.
struct Fitness<'a> {
    workflow: &'a Workflow,
    folds: &'a [Fold],
    scorers: Vec<Scorer<'a>>,
    stages: Box<StageCount<'a>>,
}

type StageCount<'a> = dyn Fn(&Candidate) -> Result<usize> + Sync + 'a;

impl Fitness<'_> {
    fn run(&self, search: &Search<'_>) -> Result<History> {
        let Workflow { metric, threshold, .. } = *self.workflow;
        let direction = if metric.higher_is_better() { Direction::Maximize } else { Direction::Minimize };
        Ok(search.cross_validate(direction, self.folds.len(), |candidate, fold| -> Result<_> {
            let fitness = |scores| self.folds[fold].validation(scores).fitness(metric, threshold);
            let stages = self.scorers[fold](candidate)?;
            let mut scores = stages.iter().map(fitness).collect::<Result<Vec<_>>>()?;
            // NaN on any fold puts a stage out, so one that was given up on cannot win on the other folds.
            scores.resize((self.stages)(candidate)?, Some(f64::NAN));
            Ok(scores)
        })?)
    }
}
