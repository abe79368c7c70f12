use std::fmt::{self, Display};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::driver;
use crate::engine::Engine;
use crate::error::check;
use crate::folds::Folds;
use crate::journal::{Header, Journal};
use crate::trial::Evaluation;
use crate::wave::Fitness;
use crate::{Candidate, Checkpoint, Direction, History, Plan, Racing, Result, Score, Session, Space, Trial};

const MOST_FOLDS: usize = 1_000_000;

/// What an observer sees after each trial.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The trial that has just joined the history.
    pub trial: &'a Trial,
    /// The best complete trial so far.
    pub best: Option<&'a Trial>,
    /// How many trials the history holds.
    pub finished: usize,
    /// The most that it can come to hold, if the budget or the space sets a limit.
    pub budget: Option<usize>,
    /// Whether the trial was read from the log and not evaluated again.
    pub resumed: bool,
}

/// Sees each trial, and returns `true` to end the search.
type Observer<'a> = Arc<dyn Fn(&Progress) -> bool + Send + Sync + 'a>;

/// Runs an optimizer on a space, with everything that is the same for all optimizers.
///
/// Candidates are evaluated on rayon's current pool, each at most once. The same seed gives the same
/// history on any number of threads, so long as the fitness depends on the candidate alone.
///
/// ```
/// use oncotune_optimizers::{DifferentialEvolution, Search, Space};
///
/// let space = Space::new().real("x", -5.0, 5.0).integer("n", 1, 9);
/// let search = Search::new(space, DifferentialEvolution::new()).budget(500);
/// let history = search.minimize(|c| (c["x"] - 1.0).powi(2) + (c["n"] - 4.0).abs())?;
/// assert_eq!(history.best().candidate().integer("n")?, 4);
/// assert!(history.best_score() < 1e-4);
/// # Ok::<(), oncotune_optimizers::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a search does nothing until it is given a fitness function"]
pub struct Search<'a> {
    pub(crate) space: Space,
    pub(crate) plan: Plan,
    pub(crate) seed: u64,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) starts: Vec<Candidate>,
    pub(crate) racing: Racing,
    pub(crate) log: Option<PathBuf>,
    pub(crate) fingerprint: String,
    pub(crate) observers: Vec<Observer<'a>>,
}

impl<'a> Search<'a> {
    /// A search of `space` by an optimizer, or by a [`Plan`] that also sets limits.
    pub fn new(space: Space, plan: impl Into<Plan>) -> Self {
        Self {
            space,
            plan: plan.into(),
            seed: 0,
            time_limit: None,
            starts: Vec::new(),
            racing: Racing::default(),
            log: None,
            fingerprint: String::new(),
            observers: Vec::new(),
        }
    }

    /// The most distinct candidates to try, over all runs; repeats come from the cache and are free.
    /// The default is 100, or no limit if [`generations`](Self::generations) is set.
    pub fn budget(mut self, trials: usize) -> Self {
        self.plan.budget = Some(trials);
        self
    }

    /// Ends a run after this many generations beyond its first. A generation is one [`ask`](crate::Optimizer::ask).
    pub fn generations(mut self, generations: usize) -> Self {
        self.plan.generations = Some(generations);
        self
    }

    /// Ends a run after this many generations in a row that do not improve on the run's best score.
    pub fn stagnation(mut self, generations: usize) -> Self {
        self.plan.stagnation = Some(generations);
        self
    }

    /// Starts the optimizer afresh whenever a run ends, for up to this many runs that share the cache and
    /// the budget. By default it restarts only if it converges with budget to spare.
    pub fn runs(mut self, runs: usize) -> Self {
        self.plan.runs = Some(runs);
        self
    }

    /// Starts no trial, except the first, once this much time has passed. Trials under way finish.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Seeds the optimizer. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Tries this candidate before the optimizer's own, and lets the optimizer build on it. Repeatable.
    /// Make one with [`Space::candidate`] or [`Space::nearest`], or take it from an earlier search.
    pub fn start_with(mut self, candidate: Candidate) -> Self {
        self.starts.push(candidate);
        self
    }

    /// Sets [`Racing`] for [`cross_validate`](Self::cross_validate); `true` and `false` will do. It is on by default.
    pub fn racing(mut self, racing: impl Into<Racing>) -> Self {
        self.racing = racing.into();
        self
    }

    /// Appends each trial to this file as it finishes, and resumes from the trials that the file holds.
    ///
    /// Kill the process at any moment and run it again: no finished trial is repeated, and the history is
    /// that of an unbroken run, bit for bit. A larger budget carries the logged search on.
    ///
    /// `fingerprint` stands for all that scores depend on besides the candidate: data, folds, metric. A log
    /// with another fingerprint, space, optimizer, seed or direction is refused and left as it is.
    pub fn log(mut self, path: impl Into<PathBuf>, fingerprint: impl Display) -> Self {
        self.log = Some(path.into());
        self.fingerprint(fingerprint)
    }

    /// Sets the fingerprint of [`log`](Self::log) alone, for a [`Checkpoint`] to carry.
    pub fn fingerprint(mut self, fingerprint: impl Display) -> Self {
        self.fingerprint = fingerprint.to_string();
        self
    }

    /// Calls `observer` after each trial, in the history's order. Repeatable.
    pub fn observe(self, observer: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        self.stop_when(move |progress| {
            observer(progress);
            false
        })
    }

    /// Ends the search once `condition` holds after a trial. Trials evaluated alongside that one are kept.
    pub fn stop_when(mut self, condition: impl Fn(&Progress) -> bool + Send + Sync + 'a) -> Self {
        self.observers.push(Arc::new(condition));
        self
    }

    /// Looks for the lowest score. `fitness` returns an `f64` or a `Result` of one: see [`Score`].
    pub fn minimize<S: Score>(&self, fitness: impl Fn(&Candidate) -> S + Sync) -> Result<History> {
        self.optimize(Direction::Minimize, fitness)
    }

    /// Looks for the highest score.
    pub fn maximize<S: Score>(&self, fitness: impl Fn(&Candidate) -> S + Sync) -> Result<History> {
        self.optimize(Direction::Maximize, fitness)
    }

    /// Looks for the best score in the given direction.
    pub fn optimize<S: Score>(
        &self,
        direction: Direction,
        fitness: impl Fn(&Candidate) -> S + Sync,
    ) -> Result<History> {
        driver::run(self, direction, &Fitness::Whole(&|candidate| fitness(candidate).into_score()))
    }

    /// Looks for the best mean over `folds` folds, with candidates and folds spread over the threads.
    ///
    /// `fitness(candidate, fold)` returns one score for each *stage*: a cheaper version of the candidate
    /// that the same fit prices, such as boosting after fewer rounds. Ordinarily there is one. Their number
    /// may differ between candidates, but not between the folds of one. A trial's score is its best stage's
    /// mean, from which undefined scores (`None`) are left out. An error on any fold fails the trial.
    ///
    /// ```
    /// use oncotune_optimizers::{Direction, Error, RandomSearch, Search, Space};
    ///
    /// let optima = [0.9, 1.0, 1.1, 0.95, 1.05];
    /// let search = Search::new(Space::new().real("x", -5.0, 5.0), RandomSearch::new());
    /// let history = search.cross_validate(Direction::Minimize, 5, |candidate, fold| {
    ///     Ok::<_, Error>(vec![Some((candidate.real("x")? - optima[fold]).abs())])
    /// })?;
    /// assert_eq!(history.best().fold_scores().len(), 5);
    /// assert!(history.stopped() > 50, "racing drops most candidates early");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn cross_validate<E: Display>(
        &self,
        direction: Direction,
        folds: usize,
        fitness: impl Fn(&Candidate, usize) -> Result<Vec<Option<f64>>, E> + Sync,
    ) -> Result<History> {
        check((1..=MOST_FOLDS).contains(&folds), "folds", folds, "from 1 to 1,000,000")?;
        let fitness =
            &|candidate: &Candidate, fold| fitness(candidate, fold).map_err(|error| error.to_string());
        driver::run(self, direction, &Fitness::Folds(Folds { count: folds, direction, fitness }))
    }

    /// Hands out candidates for the caller to evaluate, in this process or elsewhere: see [`Session`].
    pub fn session(&self, direction: Direction) -> Result<Session<'a>> {
        let (engine, journal) = self.begin(direction, None, None)?;
        Session::new(self.clone(), engine, journal)
    }

    /// Carries on the session that `checkpoint` was taken from, which must be of this same search.
    pub fn resume(&self, direction: Direction, checkpoint: Checkpoint) -> Result<Session<'a>> {
        check(
            self.log.is_none(),
            "log",
            "set",
            "unset to resume from a checkpoint; `session` resumes from a log",
        )?;
        let (engine, journal) = self.begin(direction, None, Some(checkpoint))?;
        Session::new(self.clone(), engine, journal)
    }

    pub(crate) fn begin(
        &self,
        direction: Direction,
        folds: Option<usize>,
        saved: Option<Checkpoint>,
    ) -> Result<(Engine, Journal)> {
        // Before the log is opened, so that a search that cannot run leaves no file.
        let mut engine = Engine::new(self, direction, self.plan.trials())?;
        let header = Header::new(self, direction, folds);
        let mut journal = match &self.log {
            Some(path) => Journal::open(header, path)?,
            None => Journal::new(header),
        };
        saved.map_or(Ok(()), |saved| journal.load(saved))?;
        let planned = journal.header.planned.unwrap_or(usize::MAX);
        if planned != self.plan.trials() {
            engine = Engine::new(self, direction, planned)?;
        }
        Ok((engine, journal))
    }

    /// Adds the next result to the history and shows it to the observers.
    #[inline(always)]
    pub(crate) fn record(&self, engine: &mut Engine, evaluation: Evaluation, resumed: bool) {
        engine.record(evaluation);
        if let (false, Some(trial)) = (self.observers.is_empty(), engine.trials.last()) {
            let best = engine.best.map(|best| &engine.trials[best]);
            let progress =
                Progress { trial, best, finished: engine.trials.len(), budget: engine.budget(), resumed };
            if self.observers.iter().filter(|observer| observer(&progress)).count() > 0 {
                engine.stop = Some(crate::Stop::Requested);
            }
        }
    }
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut search = f.debug_struct("Search");
        search
            .field("space", &self.space)
            .field("plan", &self.plan)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
