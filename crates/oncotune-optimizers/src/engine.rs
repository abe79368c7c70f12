//! The bookkeeping between an optimizer and whoever scores its candidates: cache, limits and restarts.
//!
//! It reads no clock and starts no thread, so the same results always lead to the same candidates.

use std::hash::{BuildHasher, Hasher};

use fearless_simd::dispatch;
use hashbrown::hash_table::{Entry, HashTable};

use crate::error::check;
use crate::trial::Evaluation;
use crate::{
    Candidate, Direction, Error, History, Optimizer, Plan, Points, Result, Rng, Search, Setup, Stop, Trial,
};

/// A run has converged after this many generations, and as many points, in a row without a new candidate.
const IDLE_GENERATIONS: usize = 20;
const IDLE_POINTS: usize = 200;
/// Restarting after convergence ends once this many runs in a row have found nothing new.
const IDLE_RUNS: usize = 5;

pub(crate) struct Engine {
    plan: Plan,
    setup: Setup,
    starts: Vec<Candidate>,
    space_size: Option<u64>,
    rng: Rng,
    run: Run,
    idle_runs: usize,
    /// The generation in progress, and for each of its points the trial that scores it.
    points: Points,
    slots: Vec<usize>,
    losses: Vec<f64>,
    /// Hashes of candidates, with the index of their trial.
    cache: HashTable<(u64, usize)>,
    /// The candidates that follow `trials` and await their results, last first.
    queue: Vec<Candidate>,
    pub(crate) direction: Direction,
    pub(crate) trials: Vec<Trial>,
    pub(crate) best: Option<usize>,
    pub(crate) stop: Option<Stop>,
}

struct Run {
    optimizer: Box<dyn Optimizer>,
    index: usize,
    first_trial: usize,
    generations: usize,
    best_loss: f64,
    stagnant: usize,
    idle_generations: usize,
    idle_points: usize,
}

impl Run {
    fn start(plan: &Plan, setup: &Setup, index: usize, first_trial: usize) -> Result<Self> {
        let mut optimizer = plan.optimizer.clone();
        optimizer.start(setup)?;
        let best_loss = f64::INFINITY;
        Ok(Self {
            optimizer,
            index,
            first_trial,
            generations: 0,
            best_loss,
            stagnant: 0,
            idle_generations: 0,
            idle_points: 0,
        })
    }
}

impl Engine {
    /// `planned` is the budget that the optimizer sizes itself for.
    pub(crate) fn new(search: &Search, direction: Direction, planned: usize) -> Result<Self> {
        let (space, plan) = (&search.space, &search.plan);
        space.validate()?;
        for (name, limit) in [("budget", plan.budget), ("stagnation", plan.stagnation), ("runs", plan.runs)] {
            check(limit != Some(0), name, 0, "at least 1")?;
        }
        let points = Points::new(space.dimensions().len());
        let starts =
            search.starts.iter().map(|start| space.candidate(start.iter())).collect::<Result<Vec<_>>>()?;
        let mut setup = Setup { space: space.clone(), budget: planned, starts: points.clone() };
        for start in &starts {
            setup
                .starts
                .push(start.point().map(|unit| if unit.is_nan() { 0.5 } else { unit.clamp(0.0, 1.0) }));
        }
        let expected = plan.budget.unwrap_or(0).min(1 << 14);
        let mut engine = Self {
            run: Run::start(plan, &setup, 0, 0)?,
            plan: plan.clone(),
            setup,
            starts: starts.clone(),
            space_size: space.size(),
            rng: Rng::new(search.seed),
            idle_runs: 0,
            points,
            slots: Vec::new(),
            losses: Vec::new(),
            cache: HashTable::with_capacity(expected),
            queue: Vec::new(),
            direction,
            trials: Vec::with_capacity(expected),
            best: None,
            stop: None,
        };
        for start in starts {
            engine.slot(start);
        }
        engine.queue.reverse();
        Ok(engine)
    }

    /// The most trials that there can be, if that is known.
    pub(crate) fn budget(&self) -> Option<usize> {
        let size = self.space_size.and_then(|size| usize::try_from(size).ok());
        Some(self.plan.trials().min(size.unwrap_or(usize::MAX))).filter(|&budget| budget < usize::MAX)
    }

    /// How many candidates await a result.
    pub(crate) fn waiting(&self) -> usize {
        self.queue.len()
    }

    /// The candidate of trial `index`, if it awaits a result.
    #[inline]
    pub(crate) fn candidate(&self, index: usize) -> Option<&Candidate> {
        self.queue.iter().rev().nth(index.checked_sub(self.trials.len())?)
    }

    /// The trial that a waiting candidate becomes with this result.
    pub(crate) fn trial(&self, index: usize, evaluation: Evaluation) -> Result<Trial> {
        let candidate = self.candidate(index).ok_or(Error::NotWaiting(index))?.clone();
        Ok(Trial { index, run: self.run.index, candidate, evaluation })
    }

    /// Gives the first waiting candidate its result.
    #[inline(always)]
    pub(crate) fn record(&mut self, evaluation: Evaluation) {
        let Some(candidate) = self.queue.pop() else { return };
        let trial = Trial { index: self.trials.len(), run: self.run.index, candidate, evaluation };
        let beats = |best: usize| trial.loss(self.direction) < self.trials[best].loss(self.direction);
        if trial.score().is_some() && self.best.is_none_or(beats) {
            self.best = Some(trial.index);
        }
        self.trials.push(trial);
    }

    /// Runs the optimizer until candidates are waiting (`true`) or the search is over.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        while self.queue.is_empty() && self.stop.is_none() {
            if self.space_size == Some(self.trials.len() as u64) {
                self.stop = Some(Stop::Exhausted);
            } else if self.trials.len() >= self.plan.trials() {
                self.stop = Some(Stop::Budget);
            } else if let Some(reason) = self.tell() {
                self.end_run(reason)?;
            } else {
                self.ask()?;
            }
        }
        Ok(self.stop.is_none())
    }

    pub(crate) fn into_history(self) -> Result<History> {
        History::new(
            self.plan.name().to_owned(),
            self.direction,
            self.stop.unwrap_or(Stop::Requested),
            self.trials,
        )
    }

    /// Tells the optimizer how its generation did, and says if that ends the run.
    fn tell(&mut self) -> Option<Stop> {
        if self.slots.is_empty() {
            return None;
        }
        self.losses.clear();
        self.losses.extend(self.slots.iter().map(|&slot| self.trials[slot].loss(self.direction)));
        self.slots.clear();
        let run = &mut self.run;
        run.optimizer.tell(&self.points, &self.losses);
        let lowest =
            self.losses.iter().fold(run.best_loss, |lowest, &loss| if loss < lowest { loss } else { lowest });
        run.stagnant = if lowest < run.best_loss { 0 } else { run.stagnant + 1 };
        run.best_loss = lowest;
        run.generations += 1;
        if self.plan.generations.is_some_and(|limit| run.generations > limit) {
            Some(Stop::Generations)
        } else if self.plan.stagnation.is_some_and(|limit| run.stagnant >= limit) {
            Some(Stop::Stagnation)
        } else {
            (run.idle_generations >= IDLE_GENERATIONS && run.idle_points >= IDLE_POINTS)
                .then_some(Stop::Converged)
        }
    }

    fn ask(&mut self) -> Result<()> {
        self.points.clear();
        self.run.optimizer.ask(&mut self.points, &mut self.rng);
        if self.points.is_empty() {
            return self.end_run(Stop::Exhausted);
        }
        self.clamp_points()?;
        let space = &self.setup.space;
        for (at, decoded) in Candidate::rows(space, space.codes(&self.points.data)).enumerate() {
            // Decoding a start's point could miss the caller's values by a bit, and try them twice.
            let start = self.setup.starts.iter().position(|start| *start == self.points[at]);
            let candidate = start.map_or(decoded, |start| self.starts[start].clone());
            match self.slot(candidate) {
                Some(slot) => self.slots.push(slot),
                None => break,
            }
        }
        self.queue.reverse();
        let run = &mut self.run;
        (run.idle_generations, run.idle_points) = if self.queue.is_empty() {
            (run.idle_generations + 1, run.idle_points + self.points.len())
        } else {
            (0, 0)
        };
        Ok(())
    }

    fn clamp_points(&mut self) -> Result<()> {
        let (points, width) = (&mut self.points, self.setup.dimensions());
        let clamp = |any_nan: bool, unit: &mut f64| {
            *unit = unit.clamp(0.0, 1.0);
            any_nan | unit.is_nan()
        };
        let any_nan = dispatch!(oncotune_simd::level(), _ => points.data.iter_mut().fold(false, clamp));
        let problem = if points.data.len() != points.len() * width {
            format!("gave {} coordinates for {} points; each needs {width}", points.data.len(), points.len())
        } else if any_nan {
            "proposed a point with a NaN coordinate".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Optimizer { name: self.plan.name().to_owned(), problem })
    }

    /// The trial that scores `candidate`, queued if it is new; `None` if the budget has no room for it.
    #[inline(always)]
    fn slot(&mut self, candidate: Candidate) -> Option<usize> {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        candidate.numbers().iter().for_each(|code| hasher.write_u64(code.to_bits()));
        let hash = hasher.finish();
        let (trials, queue) = (&self.trials, &mut self.queue);
        let same = |&(other_hash, index): &(u64, usize)| {
            let other = || trials.get(index).map_or_else(|| &queue[index - trials.len()], Trial::candidate);
            hash == other_hash
                && other().numbers().iter().zip(candidate.numbers()).all(|(a, b)| a.to_bits() == b.to_bits())
        };
        let next = trials.len() + queue.len();
        match self.cache.entry(hash, same, |entry| entry.0) {
            Entry::Occupied(entry) => Some(entry.get().1),
            Entry::Vacant(_) if next >= self.plan.trials() => None,
            Entry::Vacant(entry) => {
                entry.insert((hash, next));
                queue.push(candidate);
                Some(next)
            }
        }
    }

    fn end_run(&mut self, reason: Stop) -> Result<()> {
        self.idle_runs = if self.trials.len() == self.run.first_trial { self.idle_runs + 1 } else { 0 };
        let again = match self.plan.runs {
            Some(runs) => self.run.index + 1 < runs,
            None => reason == Stop::Converged,
        };
        if again && self.idle_runs < IDLE_RUNS {
            self.setup.starts.clear();
            self.run = Run::start(&self.plan, &self.setup, self.run.index + 1, self.trials.len())?;
        } else {
            self.stop = Some(reason);
        }
        Ok(())
    }
}
