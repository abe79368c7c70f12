//! Evaluates the engine's candidates in waves, on as many threads as pay.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;

use crate::engine::Engine;
use crate::folds::{Folds, Rival};
use crate::journal::Journal;
use crate::trial::Evaluation;
use crate::{Candidate, Direction, History, Racing, Result, Search, Stop};

/// A wave that takes fewer seconds than this is quicker on the calling thread than handed to a pool.
const WORTH_THREADS: f64 = 100e-6;
const LARGEST_RACE: usize = 32;
const LARGEST_WAVE: usize = 256;

pub(crate) enum Fitness<'a> {
    Whole(&'a (dyn Fn(&Candidate) -> Result<f64, String> + Sync)),
    Folds(Folds<'a>),
}

pub(crate) fn run(search: &Search, direction: Direction, fitness: &Fitness) -> Result<History> {
    let folds = match fitness {
        Fitness::Whole(_) => None,
        Fitness::Folds(folds) => Some(folds.count),
    };
    let deadline = search.time_limit.and_then(|limit| Instant::now().checked_add(limit));
    let (mut engine, mut journal) = search.begin(direction, folds, None)?;
    let racing = folds.is_some_and(|folds| folds > 1) && search.racing != Racing::Off;
    // The time that one candidate took in the last wave. It decides only where the next wave runs.
    let mut cost: Option<f64> = None;
    while engine.advance()? {
        let first = engine.trials.len();
        // A wave races against the trials before it, so its size must not depend on the threads. Early
        // waves are small, while the best still changes often.
        let size =
            engine.waiting().min(if racing { (first / 4).clamp(1, LARGEST_RACE) } else { LARGEST_WAVE });
        let alone = size == 1 && folds.is_none();
        let began = (!alone && journal.ahead.is_empty()).then(Instant::now);
        let parallel = !alone
            && cost.is_none_or(|cost| cost * size as f64 > WORTH_THREADS)
            && rayon::current_num_threads() > 1;
        match fitness {
            // A fitness of nanoseconds would spend most of its time in a wave's bookkeeping.
            Fitness::Whole(fitness) if !parallel && deadline.is_none() && journal.is_idle() => {
                for index in first..first + size {
                    let Some(score) = engine.candidate(index).map(fitness) else { break };
                    search.record(&mut engine, Evaluation::of(score), false);
                }
            }
            _ => {
                journal.verify(&engine)?;
                let rival = racing.then(|| Rival::new(&engine, search.racing)).flatten();
                let unfinished = size.into();
                let wave = Wave {
                    engine: &engine,
                    journal: &journal,
                    fitness,
                    rival,
                    deadline,
                    parallel,
                    unfinished,
                };
                let results = wave.evaluate(size)?;
                if results.len() < size {
                    engine.stop = Some(Stop::TimeLimit);
                }
                for (index, result) in results {
                    let resumed = result.is_none();
                    if let Some(evaluation) = result.or_else(|| journal.take(index)) {
                        search.record(&mut engine, evaluation, resumed);
                    }
                }
            }
        }
        cost = began.map(|began| began.elapsed().as_secs_f64() / size as f64).or(cost);
    }
    engine.into_history()
}

struct Wave<'a> {
    engine: &'a Engine,
    journal: &'a Journal,
    fitness: &'a Fitness<'a>,
    rival: Option<Rival<'a>>,
    deadline: Option<Instant>,
    parallel: bool,
    unfinished: AtomicUsize,
}

impl Wave<'_> {
    /// The results of the next `size` trials in order, or of fewer if time runs out; `None` for one that the
    /// journal holds.
    fn evaluate(&self, size: usize) -> Result<Vec<(usize, Option<Evaluation>)>> {
        // Jobs draw their trial from a counter, so those that begin in time leave no gap in the history.
        let next = AtomicUsize::new(self.engine.trials.len());
        let job = |_| {
            let index =
                next.fetch_update(Relaxed, Relaxed, |index| self.in_time(index).then_some(index + 1)).ok()?;
            let result = self.trial(index);
            self.unfinished.fetch_sub(1, Relaxed);
            Some(result.map(|evaluation| (index, evaluation)))
        };
        let mut results: Vec<_> = if self.parallel {
            (0..size).into_par_iter().with_max_len(1).filter_map(job).collect::<Result<_>>()?
        } else {
            (0..size).filter_map(job).collect::<Result<_>>()?
        };
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results)
    }

    fn in_time(&self, index: usize) -> bool {
        self.deadline.is_none_or(|deadline| {
            index == 0 || self.journal.ahead.contains_key(&index) || Instant::now() < deadline
        })
    }

    /// How many of a candidate's folds to score at once.
    fn width(&self) -> usize {
        match (self.parallel, &self.rival) {
            (false, _) => 1,
            (true, None) => usize::MAX,
            // Folds past a stop are wasted, so a racer takes only the threads that would stand idle.
            (true, Some(_)) => rayon::current_num_threads().div_ceil(self.unfinished.load(Relaxed).max(1)),
        }
    }

    fn trial(&self, index: usize) -> Result<Option<Evaluation>> {
        let Some(candidate) =
            self.engine.candidate(index).filter(|_| !self.journal.ahead.contains_key(&index))
        else {
            return Ok(None);
        };
        let evaluation = match self.fitness {
            Fitness::Whole(fitness) => Evaluation::of(fitness(candidate)),
            Fitness::Folds(folds) => folds.evaluate(candidate, self.rival.as_ref(), &|| self.width()),
        };
        self.journal.write(self.engine, index, &evaluation)?;
        Ok(Some(evaluation))
    }
}
