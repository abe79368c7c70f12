//! Shares the folds of some candidates among threads.
//!
//! Folds are judged in order, and any that were scored past a stop are dropped. So which thread scores what
//! changes the time taken and nothing else.

use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use rayon::prelude::*;

use crate::engine::Engine;
use crate::folds::{Folds, Rival, Stages};
use crate::journal::Journal;
use crate::trial::Evaluation;
use crate::{Candidate, Result};

pub(crate) enum Fitness<'a> {
    Whole(&'a (dyn Fn(&Candidate) -> Result<f64, String> + Sync)),
    Folds(Folds<'a>),
}

/// The next `size` trials.
pub(crate) struct Wave<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) journal: &'a Journal,
    pub(crate) fitness: &'a Fitness<'a>,
    pub(crate) rival: Option<Rival<'a>>,
    pub(crate) deadline: Option<Instant>,
    pub(crate) size: usize,
}

/// A trial that has begun.
#[derive(Default)]
struct Entrant {
    /// `None` once it has its result, or if the journal has.
    candidate: Option<Candidate>,
    /// The folds that have been judged.
    scored: Vec<Stages>,
    /// One for each fold that has been handed out, with its result while that waits for an earlier one.
    handed: Vec<Option<Result<Stages, String>>>,
    result: Option<Evaluation>,
}

impl Wave<'_> {
    /// The trials' results in order, or fewer if time runs out; `None` for one that the journal holds.
    pub(crate) fn evaluate(&self, threads: usize) -> Result<Vec<Option<Evaluation>>> {
        let entrants = Mutex::new(Vec::with_capacity(self.size));
        match threads {
            1 => self.work(&entrants)?,
            _ => (0..threads).into_par_iter().with_max_len(1).try_for_each(|_| self.work(&entrants))?,
        }
        Ok(lock(&entrants).drain(..).map(|entrant| entrant.result).collect())
    }

    /// Scores folds until none is left to hand out. It never waits for another thread's.
    fn work(&self, entrants: &Mutex<Vec<Entrant>>) -> Result<()> {
        while let Some((at, fold, candidate)) = self.claim(entrants) {
            let result = match self.fitness {
                Fitness::Whole(fitness) => Some(Evaluation::of(fitness(&candidate))),
                Fitness::Folds(folds) => {
                    let stages = (folds.fitness)(&candidate, fold);
                    lock(entrants)[at].judge(folds, self.rival.as_ref(), fold, stages)
                }
            };
            if let Some(evaluation) = &result {
                self.journal.write(self.engine, self.engine.trials.len() + at, evaluation)?;
                lock(entrants)[at].result = result;
            }
        }
        Ok(())
    }

    /// The entrant and fold to score next. A racer's later folds may be wasted, so they go to idle threads only.
    fn claim(&self, entrants: &Mutex<Vec<Entrant>>) -> Option<(usize, usize, Candidate)> {
        let folds = if let Fitness::Folds(folds) = self.fitness { folds.count } else { 1 };
        let mut entrants = lock(entrants);
        loop {
            let open =
                (0..).zip(&*entrants).filter(|(_, one)| one.candidate.is_some() && one.handed.len() < folds);
            let doubt =
                |one: &Entrant| if self.rival.is_some() { one.handed.len() - one.scored.len() } else { 0 };
            let surest = open.map(|(at, one)| (doubt(one), at)).min();
            // Trials begin in order, so those that begin in time leave no gap in the history.
            let index = self.engine.trials.len() + entrants.len();
            if surest.is_none_or(|(doubt, _)| doubt > 0) && entrants.len() < self.size && self.in_time(index)
            {
                let candidate =
                    self.engine.candidate(index).filter(|_| !self.journal.ahead.contains_key(&index));
                entrants
                    .push(Entrant { candidate: candidate.map(Candidate::detached), ..Entrant::default() });
                continue;
            }
            let (_, at) = surest?;
            let entrant = &mut entrants[at];
            entrant.handed.push(None);
            return Some((at, entrant.handed.len() - 1, entrant.candidate.clone()?));
        }
    }

    fn in_time(&self, index: usize) -> bool {
        self.deadline.is_none_or(|deadline| {
            index == 0 || self.journal.ahead.contains_key(&index) || Instant::now() < deadline
        })
    }
}

impl Entrant {
    /// Takes a fold's result, and gives the trial's if that settles it.
    fn judge(
        &mut self,
        folds: &Folds<'_>,
        rival: Option<&Rival>,
        fold: usize,
        stages: Result<Stages, String>,
    ) -> Option<Evaluation> {
        self.candidate.as_ref()?;
        self.handed[fold] = Some(stages);
        loop {
            let next = self.handed.get_mut(self.scored.len())?.take()?;
            if let Some(evaluation) = folds.judge(&mut self.scored, next, rival) {
                self.candidate.take()?.abandon();
                return Some(evaluation);
            }
        }
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no fitness runs under the lock")
}
