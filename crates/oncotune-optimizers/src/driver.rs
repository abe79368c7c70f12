//! Evaluates the engine's candidates in waves, on as many threads as pay.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::engine::Engine;
use crate::folds::{Folds, Rival};
use crate::journal::Journal;
use crate::trial::Evaluation;
use crate::{Candidate, Direction, History, Racing, Result, Search, Stop};

/// A wave that takes less than this is quicker on the calling thread than handed to a pool.
const WORTH_THREADS: Duration = Duration::from_micros(100);
const LARGEST_RACE: usize = 32;
const LARGEST_WAVE: usize = 256;

pub(crate) enum Fitness<'a> {
    Whole(&'a (dyn Fn(&Candidate) -> Evaluation + Sync)),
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
    let mut cost = None;
    let mut results = Vec::new();
    while engine.advance()? {
        journal.verify(&engine)?;
        let first = engine.trials.len();
        // A wave races against the trials before it, so its size must not depend on the threads. Early
        // waves are small, while the best still changes often.
        let size =
            engine.waiting().min(if racing { (first / 4).clamp(1, LARGEST_RACE) } else { LARGEST_WAVE });
        let rival = racing.then(|| Rival::new(&engine.trials, direction, search.racing)).flatten();
        let wave =
            Wave { engine: &engine, journal: &journal, fitness, rival, deadline, unfinished: size.into() };
        wave.evaluate(size, &mut cost, &mut results)?;
        if results.len() < size {
            engine.stop = Some(Stop::TimeLimit);
        }
        for (index, result) in (first..).zip(results.drain(..)) {
            let resumed = result.is_none();
            if let Some(evaluation) = result.or_else(|| journal.take(index)) {
                search.record(&mut engine, evaluation, resumed);
            }
        }
    }
    engine.into_history()
}

struct Wave<'a> {
    engine: &'a Engine,
    journal: &'a Journal,
    fitness: &'a Fitness<'a>,
    rival: Option<Rival<'a>>,
    deadline: Option<Instant>,
    unfinished: AtomicUsize,
}

impl Wave<'_> {
    /// Pushes the results of the next `size` candidates, or of fewer if time runs out; `None` for one that
    /// the journal holds.
    fn evaluate(
        &self,
        size: usize,
        cost: &mut Option<Duration>,
        results: &mut Vec<Option<Evaluation>>,
    ) -> Result<()> {
        let first = self.engine.trials.len();
        let alone = size == 1 && matches!(self.fitness, Fitness::Whole(_));
        let began = (!alone).then(Instant::now);
        let cheap = cost.is_some_and(|cost| cost * (size as u32) < WORTH_THREADS);
        if alone || cheap || rayon::current_num_threads() == 1 {
            for index in (first..first + size).take_while(|&index| self.in_time(index)) {
                results.push(self.trial(index, false)?);
            }
        } else {
            // Jobs draw their trial from a counter, so those that begin in time leave no gap in the history.
            let next = AtomicUsize::new(first);
            let job = |_| {
                let index = next
                    .fetch_update(Relaxed, Relaxed, |index| self.in_time(index).then_some(index + 1))
                    .ok()?;
                let result = self.trial(index, true);
                self.unfinished.fetch_sub(1, Relaxed);
                Some(result.map(|evaluation| (index, evaluation)))
            };
            let mut done: Vec<_> =
                (0..size).into_par_iter().with_max_len(1).filter_map(job).collect::<Result<_>>()?;
            done.sort_unstable_by_key(|(index, _)| *index);
            results.extend(done.into_iter().map(|(_, evaluation)| evaluation));
        }
        if let Some(began) = began.filter(|_| results.iter().all(Option::is_some)) {
            *cost = Some(began.elapsed() / size as u32);
        }
        Ok(())
    }

    #[inline]
    fn in_time(&self, index: usize) -> bool {
        self.deadline.is_none_or(|deadline| {
            index == 0 || self.journal.ahead.contains_key(&index) || Instant::now() < deadline
        })
    }

    #[inline]
    fn trial(&self, index: usize, parallel: bool) -> Result<Option<Evaluation>> {
        let Some(candidate) =
            self.engine.candidate(index).filter(|_| !self.journal.ahead.contains_key(&index))
        else {
            return Ok(None);
        };
        let evaluation = match self.fitness {
            Fitness::Whole(fitness) => fitness(candidate),
            Fitness::Folds(folds) => {
                folds.evaluate(candidate, self.rival.as_ref(), &|| match (parallel, &self.rival) {
                    (false, _) => 1,
                    (true, None) => usize::MAX,
                    // Folds past a stop are wasted, so a racer takes only the threads that would stand idle.
                    (true, Some(_)) => {
                        rayon::current_num_threads().div_ceil(self.unfinished.load(Relaxed).max(1))
                    }
                })
            }
        };
        self.journal.write(self.engine, index, &evaluation)?;
        Ok(Some(evaluation))
    }
}
