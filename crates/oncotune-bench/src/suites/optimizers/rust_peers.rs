//! The same work in argmin and metaheuristics-nature, which keep no cache and no history.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use argmin::core::{CostFunction, Executor};
use argmin::solver::particleswarm::ParticleSwarm;
use argmin::solver::simulatedannealing::{Anneal, SimulatedAnnealing};
use metaheuristics_nature::{AlgCfg, De, Fa, Fx, Pso, Rga, Solver, Strategy};
use oncotune_optimizers::Rng;

use super::problems::sphere;
use super::{LONG, POPULATION};
use crate::Case;

const ARGMIN: &str = "argmin";
const NATURE: &str = "metaheuristics-nature";

/// Adds the crates that have the algorithm `name`.
pub(super) fn add<'a, const D: usize>(case: Case<'a>, name: &str) -> Case<'a> {
    let peer = |case: Case<'a>, name, run: fn() -> Result<f64>| {
        case.rust(name, move |_| run(), |best| Ok(vec![best]))
    };
    match name {
        "de" => peer(case, NATURE, || nature::<D>(De::new().strategy(Strategy::C2F2).f(0.5).cross(0.9))),
        "pso" => peer(peer(case, ARGMIN, argmin_swarm::<D>), NATURE, || nature::<D>(Pso::new())),
        "ga" => peer(case, NATURE, || nature::<D>(Rga::new())),
        "firefly" => peer(case, NATURE, || nature::<D>(Fa::new())),
        "sa" => peer(case, ARGMIN, argmin_annealing::<D>),
        _ => case,
    }
}

fn nature<const D: usize>(algorithm: impl AlgCfg) -> Result<f64> {
    let calls = AtomicUsize::new(0);
    let loss = |x: &[f64; D]| {
        // One thread calls it, and an atomic addition would be timed as the peer's.
        calls.store(calls.load(Relaxed) + 1, Relaxed);
        sphere(x)
    };
    let bounds = [[-5.0, 5.0]; D];
    let solver = Solver::build(algorithm, Fx::new(&bounds, loss)).pop_num(POPULATION).seed(0);
    Ok(solver.task(|_| calls.load(Relaxed) >= LONG).solve().get_best_eval())
}

struct Sphere(RefCell<Rng>);

impl CostFunction for Sphere {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> Result<f64> {
        Ok(sphere(x))
    }
}

impl Anneal for Sphere {
    type Param = Vec<f64>;
    type Output = Vec<f64>;
    type Float = f64;

    fn anneal(&self, x: &Vec<f64>, temperature: f64) -> Result<Vec<f64>> {
        let (mut rng, step) = (self.0.borrow_mut(), temperature.sqrt());
        Ok(x.iter().map(|x| (x + step * (2.0 * rng.uniform() - 1.0)).clamp(-5.0, 5.0)).collect())
    }
}

fn argmin_swarm<const D: usize>() -> Result<f64> {
    let swarm = ParticleSwarm::new((vec![-5.0; D], vec![5.0; D]), POPULATION);
    let swarm = swarm.with_inertia_factor(0.7)?.with_cognitive_factor(2.0)?.with_social_factor(2.0)?;
    let executor = Executor::new(Sphere(Rng::new(0).into()), swarm).timer(false);
    Ok(executor.configure(|state| state.max_iters((LONG / POPULATION - 1) as u64)).run()?.state.best_cost)
}

fn argmin_annealing<const D: usize>() -> Result<f64> {
    let executor = Executor::new(Sphere(Rng::new(0).into()), SimulatedAnnealing::new(10.0)?).timer(false);
    Ok(executor
        .configure(|state| state.param(vec![3.0; D]).max_iters(LONG as u64 - 1))
        .run()?
        .state
        .best_cost)
}
