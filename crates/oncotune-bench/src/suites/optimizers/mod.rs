//! The optimizers: what they find beside Optuna, SciPy and NiaPy, and their overhead beside those and two crates.

mod jobs;
mod problems;
mod referee;
mod rust_peers;

use std::sync::OnceLock;

use oncotune_optimizers::{
    Annealing, Bayes, DifferentialEvolution, Direction, Firefly, Genetic, History, ParticleSwarm, Plan,
    Search, Standings,
};

use crate::{Bench, Case, Result, Size, real_data, with_commas};
use problems::{Problem, SEEDS, cube, functions, sphere};
use referee::Referee;

/// The evaluations at which the metaheuristics are compared.
const LONG: usize = 2000;
const POPULATION: usize = 25;

/// One of ours, and the Python peers with the same settings: their names, and their functions in `peers/`.
struct Match {
    plan: Plan,
    peers: &'static [(&'static str, &'static str)],
    /// The numbers of evaluations after which they are ranked; the last is the budget.
    budgets: &'static [usize],
}

fn matches() -> [Match; 6] {
    let long = |plan, peers| Match { plan, peers, budgets: &[LONG] };
    let de = DifferentialEvolution::myeloid().population(POPULATION);
    [
        Match {
            plan: Bayes::new().into(),
            peers: &[("Optuna TPE", "tpe"), ("Optuna GP", "gp")],
            budgets: &[30, 100],
        },
        long(
            de.into(),
            &[
                ("SciPy", "scipy_de"),
                ("SciPy, updating at once", "scipy_de_immediate"),
                ("NiaPy", "niapy_de"),
            ],
        ),
        // NiaPy limits a step to 1.5, on a domain that is 10 wide.
        long(ParticleSwarm::tnbc().max_speed(0.15).into(), &[("NiaPy", "niapy_pso")]),
        long(Genetic::tnbc().into(), &[("NiaPy", "niapy_ga")]),
        long(Firefly::tnbc().into(), &[("NiaPy", "niapy_firefly")]),
        // The three kinds of annealing share no setting, so each runs with its defaults.
        long(Annealing::new().into(), &[("SciPy", "scipy_sa"), ("NiaPy", "niapy_sa")]),
    ]
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for contest in &matches() {
        overhead::<2>(bench, contest)?;
        overhead::<10>(bench, contest)?;
        for held_out in [true, false] {
            quality(bench, contest, "5 test functions", held_out, || Ok(functions()))?;
            if let Some(data) = real_data("").filter(|_| contest.budget() < LONG) {
                quality(bench, contest, "3 real tuning jobs", held_out, || jobs::jobs(&data))?;
            }
        }
    }
    Ok(())
}

impl Match {
    fn budget(&self) -> usize {
        self.budgets[self.budgets.len() - 1]
    }

    /// Optuna's GP is installed for the long cases only.
    fn with_peers<'a>(&self, case: Case<'a>, size: Size) -> Case<'a> {
        let case = case.value("budget", self.budget()).single_threaded();
        self.peers
            .iter()
            .filter(|(_, function)| size == Size::Long || *function != "gp")
            .fold(case, |case, (name, function)| case.python(name, &format!("optimizers.{function}")))
    }

    /// Each trial's loss, padded with NaN to the budget as the peers' are.
    fn losses(&self, history: &History) -> impl Iterator<Item = f64> {
        (0..self.budget())
            .map(|at| history.trials().get(at).and_then(|trial| trial.score()).unwrap_or(f64::NAN))
    }
}

/// The time of one search of a function that costs next to nothing.
fn overhead<const D: usize>(bench: &mut Bench, contest: &Match) -> Result<()> {
    let (name, budget) = (contest.plan.name(), contest.budget());
    let title = format!("{name}, overhead of {} evaluations in {D} dimensions", with_commas(budget));
    let size = if budget == LONG { Size::Small } else { Size::Large };
    let Some(case) = bench.case(title, size) else { return Ok(()) };
    let search = Search::new(cube(D), contest.plan.clone()).budget(budget);
    let case = case
        .ours(|_| Ok(search.minimize(|c| sphere(c.numbers()))?), |history| Ok(vec![history.best_score()]));
    let case = case.value("spaces", [cube(D)]).value("seeds", 1).value("port", ());
    let lowest = |losses: &[f64], _: &[f64]| {
        format!("reaches {:.0e}", losses.iter().copied().fold(f64::NAN, f64::min))
    };
    rust_peers::add::<D>(contest.with_peers(case, size), name).judge(lowest).run()
}

/// Each peer's mean rank beside ours over problems and seeds: 1 if it always wins, and 2 if it always loses.
/// The peers' times include their calls to the [`Referee`].
fn quality(
    bench: &mut Bench,
    contest: &Match,
    what: &str,
    held_out: bool,
    problems: impl Fn() -> Result<Vec<Problem>>,
) -> Result<()> {
    let half = if held_out { "held out" } else { "used to choose defaults" };
    let title = format!("{}, ranks on {what} {half}, {SEEDS} seeds", contest.plan.name());
    let Some(case) = bench.case(title, Size::Long) else { return Ok(()) };
    let problems: Vec<Problem> =
        problems()?.into_iter().filter(|problem| problem.held_out == held_out).collect();
    let search = |(problem, seed): (&Problem, u64)| {
        let search =
            Search::new(problem.space.clone(), contest.plan.clone()).budget(contest.budget()).seed(seed);
        Ok(search.minimize(|candidate| (problem.loss)(candidate, seed))?)
    };
    let searches = |_| {
        problems
            .iter()
            .flat_map(|p| (0..SEEDS).map(move |seed| (p, seed)))
            .map(search)
            .collect::<Result<Vec<_>>>()
    };
    let ours = OnceLock::new();
    let keep = |histories: Vec<History>| {
        Ok(ours.get_or_init(|| histories.iter().flat_map(|h| contest.losses(h)).collect::<Vec<_>>()).clone())
    };
    let judge = |theirs: &[f64], _: &[f64]| match ours.get() {
        Some(ours) if ours.iter().zip(theirs).any(|(a, b)| a.to_bits() != b.to_bits()) => {
            ranks(contest, ours, theirs).unwrap_or_else(|error| error.to_string())
        }
        _ => problems.iter().map(|problem| problem.name.as_str()).collect::<Vec<_>>().join(", "),
    };
    let spaces: Vec<_> = problems.iter().map(|problem| &problem.space).collect();
    Referee::during(&problems, |port| {
        let case =
            case.value("spaces", spaces).value("seeds", SEEDS).value("port", port).ours(searches, keep);
        contest.with_peers(case, Size::Long).judge(judge).run()
    })
}

fn ranks(contest: &Match, ours: &[f64], theirs: &[f64]) -> Result<String> {
    let curve = |losses: &[f64]| {
        let lower = |best: &mut f64, loss: &f64| {
            *best = best.min(*loss);
            Some(Some(*best))
        };
        losses.iter().scan(f64::INFINITY, lower).collect()
    };
    let entrant = |(name, losses): (&str, &[f64])| {
        (name.to_owned(), losses.chunks(contest.budget()).map(curve).collect())
    };
    let standings =
        Standings::from_curves(Direction::Minimize, [("ours", ours), ("theirs", theirs)].map(entrant))?;
    let after = |&budget: &usize| {
        let standings = standings.after(budget)?;
        let [ours, theirs] = [0, 1].map(|at| standings.entries()[at].rank);
        Ok(format!("after {}: mean rank {theirs} to our {:.2}", with_commas(budget), ours.value))
    };
    Ok(contest.budgets.iter().map(after).collect::<Result<Vec<_>>>()?.join("; "))
}
