//! Optimizers side by side: equal budgets, many seeds, and ranks with intervals.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::check;
use crate::statistics::{Level, Sample, student_t};
use crate::{Candidate, Direction, Error, History, Plan, Result, Score, Search, Space, Value};

const MOST_SEEDS: usize = 100_000;

/// Runs several optimizers on one problem, with the same budget and the same seeds.
///
/// One run of each says little, since the seed often matters more than the optimizer. This ranks the
/// optimizers within each seed, and gives their mean ranks with intervals.
///
/// ```
/// use oncotune_optimizers::{Bayes, Comparison, Direction, RandomSearch, Space};
///
/// let space = Space::new().real("x", -5.0, 5.0).real("y", -5.0, 5.0);
/// let comparison = Comparison::new(space).with(Bayes::new()).with(RandomSearch::new()).budget(30);
/// let standings = comparison.optimize(Direction::Minimize, |c| (c["x"] - 1.0).hypot(c["y"] + 2.0))?;
/// let [bayes, random] = standings.entries() else { unreachable!() };
/// assert!(bayes.rank.high < random.rank.low, "{standings}");
/// # Ok::<(), oncotune_optimizers::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a comparison does nothing until it is given a fitness function"]
pub struct Comparison {
    space: Space,
    entrants: Vec<(String, Plan)>,
    budget: usize,
    seeds: usize,
}

impl Comparison {
    /// A comparison on `space`, with no optimizer yet.
    pub fn new(space: Space) -> Self {
        Self { space, entrants: Vec::new(), budget: 100, seeds: 10 }
    }

    /// Enters an optimizer under its own name. Of a [`Plan`]'s limits, only the budget is replaced.
    pub fn with(self, plan: impl Into<Plan>) -> Self {
        let plan = plan.into();
        self.with_named(plan.name().to_owned(), plan)
    }

    /// Enters an optimizer under another name, to tell two of its settings apart.
    pub fn with_named(mut self, name: impl Into<String>, plan: impl Into<Plan>) -> Self {
        self.entrants.push((name.into(), plan.into()));
        self
    }

    /// The trials that each optimizer gets for each seed. The default is 100.
    pub fn budget(mut self, trials: usize) -> Self {
        self.budget = trials;
        self
    }

    /// How many seeds to use, counted from 0. The default is 10.
    pub fn seeds(mut self, seeds: usize) -> Self {
        self.seeds = seeds;
        self
    }

    /// Compares the optimizers on a fitness function.
    pub fn optimize<S: Score>(
        &self,
        direction: Direction,
        fitness: impl Fn(&Candidate) -> S + Sync,
    ) -> Result<Standings> {
        self.run(|search, _| search.optimize(direction, &fitness))
    }

    /// Compares the optimizers on whatever `run` does with each [`Search`] and its seed, such as
    /// [`cross_validate`](Search::cross_validate) on that seed's folds. Searches run in parallel.
    pub fn run<E: From<Error> + Send>(
        &self,
        run: impl Fn(Search<'static>, u64) -> Result<History, E> + Sync,
    ) -> Result<Standings, E> {
        check(!self.entrants.is_empty(), "optimizers", 0, "at least 1; enter one by `with`")?;
        check((2..=MOST_SEEDS).contains(&self.seeds), "seeds", self.seeds, "from 2 to 100,000")?;
        let search = |at: usize| {
            let (plan, seed) = (self.entrants[at / self.seeds].1.clone(), (at % self.seeds) as u64);
            let history = run(Search::new(self.space.clone(), plan).budget(self.budget).seed(seed), seed)?;
            Ok((history.direction(), history.best_so_far()))
        };
        let searches = (0..self.entrants.len() * self.seeds).into_par_iter().with_max_len(1).map(search);
        // In order, so that which error is reported does not depend on the threads.
        let (directions, curves): (Vec<_>, Vec<_>) =
            searches.collect::<Vec<Result<_, E>>>().into_iter().collect::<Result<_, E>>()?;
        let alike = directions.iter().all(|&direction| direction == directions[0]);
        check(alike, "direction", "different between searches", "the same in all")?;
        let named = self
            .entrants
            .iter()
            .zip(curves.chunks(self.seeds))
            .map(|((name, _), curves)| (name.clone(), curves.to_vec()));
        Ok(Standings::from_curves(directions[0], named)?)
    }
}

/// A mean over seeds, with its 95% interval by Student's t.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// The lower end of its interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Mean {
    fn of(values: &[f64]) -> Self {
        let sample = Sample::of(values.iter().copied());
        let reach = student_t(Level::P975, sample.count - 1) * sample.standard_error().unwrap_or(0.0);
        Self { value: sample.mean, low: sample.mean - reach, high: sample.mean + reach }
    }
}

/// Prints as `1.3 (1.05 to 1.55)`, to three significant digits unless a precision says otherwise.
impl fmt::Display for Mean {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, [value, low, high]) =
            (f.precision().unwrap_or(3), [self.value, self.low, self.high].map(Value::Real));
        write!(f, "{value:.digits$} ({low:.digits$} to {high:.digits$})")
    }
}

/// The best score after each trial of one search, as [`History::best_so_far`] gives it.
type Curve = Vec<Option<f64>>;

/// A search that ended early keeps its last score.
fn score_after(curve: &Curve, trials: usize) -> Option<f64> {
    *curve[..trials.min(curve.len())].last()?
}

/// How one optimizer did in a [`Comparison`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The optimizer's name.
    pub name: String,
    /// Its rank by final score within each seed: 1 is the best, and equals share their ranks.
    pub rank: Mean,
    /// Its final score.
    pub score: Mean,
    /// For each seed, the best score after each trial.
    pub curves: Vec<Vec<Option<f64>>>,
}

impl Standing {
    /// The best score after each trial, as a mean over seeds; `None` until every seed has one.
    pub fn mean_curve(&self) -> Vec<Option<Mean>> {
        let after =
            |trials| self.curves.iter().map(|curve| score_after(curve, trials)).collect::<Option<Vec<_>>>();
        let longest = self.curves.iter().map(Vec::len).max().unwrap_or(0);
        (1..=longest).map(|trials| after(trials).map(|scores| Mean::of(&scores))).collect()
    }
}

/// The result of a [`Comparison`]. It prints as a table, best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standings {
    direction: Direction,
    entries: Vec<Standing>,
}

impl Standings {
    /// Ranks searches that were run elsewhere, by another library or on several problems.
    ///
    /// Each optimizer has a name and one best-so-far curve per contest, such as a seed, in the same order.
    pub fn from_curves(
        direction: Direction,
        entrants: impl IntoIterator<Item = (String, Vec<Vec<Option<f64>>>)>,
    ) -> Result<Self> {
        let entrants: Vec<(String, Vec<Curve>)> = entrants.into_iter().collect();
        let contests = entrants.first().map_or(0, |(_, curves)| curves.len());
        check(contests >= 2, "curves", contests, "at least 2 for each optimizer")?;
        let mut finals = Vec::new();
        for (at, (name, curves)) in entrants.iter().enumerate() {
            let unique = entrants[..at].iter().all(|(earlier, _)| earlier != name);
            check(
                unique,
                "name",
                format_args!("`{name}` twice"),
                "different for each optimizer; use `with_named`",
            )?;
            let last = curves.iter().filter_map(|curve| score_after(curve, usize::MAX));
            let scores: Vec<f64> = last.filter(|score| score.is_finite()).collect();
            let found =
                format_args!("{} for `{name}`, of which {} end in a score", curves.len(), scores.len());
            let paired = curves.len() == contests && scores.len() == contests;
            check(paired, "curves", found, "as many for each optimizer, all ending in a finite score")?;
            finals.push(scores);
        }
        let standing = |((name, curves), scores): ((String, Vec<Curve>), &Vec<f64>)| {
            let rank = |(contest, &own): (usize, &f64)| {
                let ahead = |other: f64| {
                    f64::from(direction.loss(other) < direction.loss(own)) + 0.5 * f64::from(other == own)
                };
                0.5 + finals.iter().map(|other| ahead(other[contest])).sum::<f64>()
            };
            let Mean { value, low, high } =
                Mean::of(&scores.iter().enumerate().map(rank).collect::<Vec<_>>());
            let rank = Mean { value, low: low.max(1.0), high: high.min(finals.len() as f64) };
            Standing { name, rank, score: Mean::of(scores), curves }
        };
        Ok(Self { direction, entries: entrants.into_iter().zip(&finals).map(standing).collect() })
    }

    /// The optimizers, in the order entered.
    pub fn entries(&self) -> &[Standing] {
        &self.entries
    }

    /// The standings as they were after this many trials.
    pub fn after(&self, trials: usize) -> Result<Self> {
        let shorten = |curve: &Curve| curve[..trials.min(curve.len())].to_vec();
        let entrants =
            self.entries.iter().map(|entry| (entry.name.clone(), entry.curves.iter().map(shorten).collect()));
        Self::from_curves(self.direction, entrants)
    }

    /// Whether lower or higher scores are better.
    pub fn direction(&self) -> Direction {
        self.direction
    }
}

impl fmt::Display for Standings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by(|a, b| a.rank.value.total_cmp(&b.rank.value));
        let width =
            entries.iter().map(|entry| entry.name.chars().count()).fold("optimizer".len(), usize::max);
        write!(f, "{:width$}  {:24}  best score (95% interval)", "optimizer", "mean rank (95% interval)")?;
        entries.iter().try_for_each(|Standing { name, rank, score, .. }| {
            let rank = format!("{:.2} ({:.2} to {:.2})", rank.value, rank.low, rank.high);
            write!(f, "\n{name:width$}  {rank:24}  {score:.4}")
        })
    }
}
