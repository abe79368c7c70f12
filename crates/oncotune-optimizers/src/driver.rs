//! Evaluates the engine's candidates in waves, on as many threads as pay.

use std::time::Instant;

use crate::folds::Rival;
use crate::trial::Evaluation;
use crate::wave::{Fitness, Wave};
use crate::{Direction, History, Racing, Result, Search, Stop};

/// A wave that takes fewer seconds than this is quicker on the calling thread than handed to a pool.
const WORTH_THREADS: f64 = 100e-6;
const LARGEST_RACE: usize = 32;
const LARGEST_WAVE: usize = 256;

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
                let wave = Wave { engine: &engine, journal: &journal, fitness, rival, deadline, size };
                let results = wave.evaluate(if parallel { rayon::current_num_threads() } else { 1 })?;
                if results.len() < size {
                    engine.stop = Some(Stop::TimeLimit);
                }
                for (index, result) in (first..).zip(results) {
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
