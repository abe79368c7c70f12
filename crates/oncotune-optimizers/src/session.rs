use std::fmt;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::folds::summarize;
use crate::journal::Journal;
use crate::trial::Evaluation;
use crate::{Candidate, Checkpoint, Error, History, Result, Score, Search, Stop};

/// A candidate that awaits its score. It serialises, to travel to the machine that will evaluate it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The number to [`tell`](Session::tell) the score under.
    pub trial: usize,
    /// What to evaluate.
    pub candidate: Candidate,
}

/// A search whose candidates the caller evaluates, for instance through a cluster's scheduler.
///
/// Results may be told in any order, and the history is the one that [`Search::optimize`] gives. Between
/// processes, keep a [`Checkpoint`], or give the search a [`log`](Search::log) and open a session again.
///
/// ```
/// use oncotune_optimizers::{Direction, ParticleSwarm, Search, Space};
///
/// let search = Search::new(Space::new().real("x", -5.0, 5.0), ParticleSwarm::new()).budget(40);
/// let mut saved = serde_json::to_string(&search.session(Direction::Minimize)?.checkpoint())?;
/// let history = loop {
///     // Each turn of this loop could be a new process.
///     let mut session = search.resume(Direction::Minimize, serde_json::from_str(&saved)?)?;
///     let Some(job) = session.ask().pop() else { break session.finish()? };
///     session.tell(job.trial, job.candidate["x"].abs())?;
///     saved = serde_json::to_string(&session.checkpoint())?;
/// };
/// assert_eq!(history, search.minimize(|c| c["x"].abs())?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session<'a> {
    search: Search<'a>,
    engine: Engine,
    journal: Journal,
    began: Instant,
}

impl<'a> Session<'a> {
    pub(crate) fn new(search: Search<'a>, engine: Engine, journal: Journal) -> Result<Self> {
        let mut session = Self { search, engine, journal, began: Instant::now() };
        session.catch_up(true)?;
        Ok(session)
    }

    /// Every candidate that awaits a score, whether or not it was handed out before; none once the search is
    /// over. The next generation appears when all of this one has been told.
    pub fn ask(&self) -> Vec<Job> {
        let first = self.engine.trials.len();
        let count = if self.engine.stop.is_some() { 0 } else { self.engine.waiting() };
        let untold = (first..first + count).filter(|trial| !self.journal.ahead.contains_key(trial));
        untold
            .filter_map(|trial| Some(Job { trial, candidate: self.engine.candidate(trial)?.clone() }))
            .collect()
    }

    /// Gives a waiting trial its score, or its error. Telling a trial twice is an error.
    pub fn tell(&mut self, trial: usize, score: impl Score) -> Result<()> {
        self.accept(trial, Evaluation::of(score.into_score()))
    }

    /// Gives a waiting trial its score on each fold, `None` where it is undefined.
    pub fn tell_folds(&mut self, trial: usize, scores: &[Option<f64>]) -> Result<()> {
        let folds: Vec<_> = scores.iter().map(|&score| vec![score]).collect();
        self.accept(trial, summarize(&folds, self.engine.direction))
    }

    /// All that has been told so far.
    pub fn checkpoint(&self) -> Checkpoint {
        let trials = self.engine.trials.iter().chain(self.journal.ahead.values()).cloned().collect();
        Checkpoint { header: self.journal.header.clone(), trials }
    }

    /// Ends the search, early if candidates are still waiting, with every result that has been told.
    pub fn finish(mut self) -> Result<History> {
        let reached = self.engine.trials.len() + self.engine.waiting();
        let mut early: Vec<_> =
            self.journal.ahead.into_values().filter(|trial| trial.index < reached).collect();
        self.engine.trials.append(&mut early);
        self.engine.trials.iter_mut().enumerate().for_each(|(index, trial)| trial.index = index);
        self.engine.into_history()
    }

    fn accept(&mut self, index: usize, evaluation: Evaluation) -> Result<()> {
        if self.journal.ahead.contains_key(&index) {
            return Err(Error::NotWaiting(index));
        }
        let trial = self.engine.trial(index, evaluation)?;
        self.journal.write(&self.engine, index, &trial.evaluation)?;
        self.journal.ahead.insert(index, trial);
        self.catch_up(false)?;
        if self.search.time_limit.is_some_and(|limit| self.began.elapsed() >= limit) {
            self.engine.stop.get_or_insert(Stop::TimeLimit);
        }
        Ok(())
    }

    /// Moves results into the history for as long as the next in order is there.
    fn catch_up(&mut self, resumed: bool) -> Result<()> {
        loop {
            let unchecked = self.engine.waiting() == 0 || self.engine.trials.is_empty();
            if !self.engine.advance()? {
                return Ok(());
            } else if unchecked {
                self.journal.verify(&self.engine)?;
            }
            let Some(evaluation) = self.journal.take(self.engine.trials.len()) else { return Ok(()) };
            self.search.record(&mut self.engine, evaluation, resumed);
        }
    }
}

impl fmt::Debug for Session<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("search", &self.search)
            .field("waiting", &self.ask())
            .finish_non_exhaustive()
    }
}
