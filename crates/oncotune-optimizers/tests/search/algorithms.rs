use std::sync::atomic::{AtomicU64, Ordering};

use oncotune_optimizers::*;

use crate::{assert_refused, plane, sphere, svm_grid};

#[test]
fn every_default_keeps_the_contract() {
    for name in Plan::NAMES {
        contract::check(Plan::named(name).unwrap()).unwrap();
    }
}

#[test]
fn every_preset_and_strategy_keeps_the_contract() {
    for name in ["de", "ga", "pso", "sa"] {
        contract::check(Plan::paper(name, Paper::Myeloid).unwrap()).unwrap();
    }
    for name in ["firefly", "ga", "pso"] {
        contract::check(Plan::paper(name, Paper::Tnbc).unwrap()).unwrap();
    }
    contract::check(DifferentialEvolution::new().strategy(Strategy::Best)).unwrap();
}

#[test]
fn the_contract_catches_an_optimizer_with_randomness_of_its_own() {
    #[derive(Clone, Debug, Default)]
    struct Unseeded(usize);
    static DRAWS: AtomicU64 = AtomicU64::new(0);

    impl Optimizer for Unseeded {
        fn name(&self) -> &str {
            "unseeded"
        }
        fn start(&mut self, setup: &Setup) -> Result<()> {
            self.0 = setup.dimensions();
            Ok(())
        }
        fn ask(&mut self, points: &mut Points, _: &mut Rng) {
            let mut rng = Rng::new(DRAWS.fetch_add(1, Ordering::Relaxed));
            points.push((0..self.0).map(|_| rng.uniform()));
        }
        fn tell(&mut self, _: &Points, _: &[f64]) {}
    }
    assert_refused(contract::check(Unseeded::default()), "a resumed search equals an unbroken one");
}

#[test]
fn every_optimizer_beats_random_search_at_small_and_large_budgets() {
    let space = (0..5).fold(Space::new(), |space, at| space.real(format!("x{at}"), -3.0, 7.0));
    for (budget, factor) in [(100, 0.5), (2000, 0.001)] {
        let names = ["random", "de", "ga", "pso", "sa", "firefly"];
        let comparison = names
            .iter()
            .fold(Comparison::new(space.clone()), |all, name| all.with(Plan::named(name).unwrap()));
        let standings = comparison.budget(budget).optimize(Direction::Minimize, sphere).unwrap();
        let [random, others @ ..] = standings.entries() else { unreachable!() };
        assert!(others.iter().all(|other| other.score.value < factor * random.score.value), "{standings}");
    }
}

#[test]
fn rand_1_builds_each_mutant_from_three_other_members() {
    let de = DifferentialEvolution::myeloid().population(4).crossover(1.0);
    let history = Search::new(Space::new().real("x", 0.0, 1.0), de).budget(8).minimize(sphere).unwrap();
    let x: Vec<f64> = history.trials().iter().map(|trial| trial.candidate()["x"]).collect();
    for parent in 0..4 {
        let [a, b, c] = [1, 2, 3].map(|offset| x[(parent + offset) % 4]);
        let mutants = [(a, b, c), (a, c, b), (b, a, c), (b, c, a), (c, a, b), (c, b, a)]
            .map(|(a, b, c)| a + 0.5 * (b - c));
        let repaired =
            mutants.map(|m| if (0.0..=1.0).contains(&m) { m } else { x[parent].midpoint(m.clamp(0.0, 1.0)) });
        assert!(repaired.iter().any(|mutant| (mutant - x[4 + parent]).abs() < 1e-12));
    }
}

#[test]
fn a_firefly_moves_by_equation_3() {
    let space = Space::new().real("x", 0.0, 1.0);
    let firefly = Firefly::new().population(4).attraction(0.8).absorption(2.0).randomness(0.0);
    let start =
        |search: Search<'static>, x: f64| search.start_with(space.candidate([("x", x.into())]).unwrap());
    let search = [0.1, 0.6, 0.8, 0.9].into_iter().fold(Search::new(space.clone(), firefly), start);
    let history = search.budget(5).minimize(sphere).unwrap();
    // The brightest stays. The second moves by 0.8 exp(-2 × 0.5²) × -0.5.
    approx::assert_abs_diff_eq!(history.trials()[4].candidate()["x"], 0.357_387_736, epsilon = 1e-9);
}

#[test]
fn the_papers_presets_have_the_papers_sizes() {
    for (name, trials) in [("de", 110), ("ga", 100), ("pso", 110), ("sa", 100)] {
        let search = Search::new(plane(), Plan::paper(name, Paper::Myeloid).unwrap());
        assert_eq!(search.minimize(sphere).unwrap().trials().len(), trials);
    }
    let run =
        |name| Search::new(svm_grid(), Plan::paper(name, Paper::Tnbc).unwrap()).minimize(|c| c["c"]).unwrap();
    assert_eq!((run("grid").trials().len(), run("grid").stop()), (1275, Stop::Exhausted));
    let firefly = run("firefly");
    assert_eq!((firefly.trials().last().unwrap().run(), firefly.stop()), (2, Stop::Stagnation));
}

#[test]
fn a_grid_fits_its_budget_and_reaches_the_bounds() {
    let values = |grid: Grid, space, budget| {
        let history = Search::new(space, grid).budget(budget).minimize(sphere).unwrap();
        history.trials().iter().map(|trial| trial.candidate().numbers().to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(
        values(Grid::new(), plane(), 7),
        [[-5.0, -5.0], [-5.0, 5.0], [0.0, -5.0], [0.0, 5.0], [5.0, -5.0], [5.0, 5.0]]
    );
    assert_eq!(
        values(Grid::new(), Space::new().log_integer("n", 1, 5), 100).concat(),
        [1.0, 2.0, 3.0, 4.0, 5.0]
    );
    assert_eq!(values(Grid::new().levels(30), plane(), 50).len(), 50);
    assert_refused(Search::new(plane(), Grid::new().levels(1001)).minimize(sphere), "1001 x 1001");
}

#[test]
fn impossible_settings_are_named() {
    let plans: [(Plan, &str); 8] = [
        (DifferentialEvolution::new().population(3).into(), "`population` is 3"),
        (DifferentialEvolution::new().weight(f64::NAN).into(), "`weight` is NaN"),
        (Genetic::new().elitism(0.6).random_selection(0.4).into(), "room for children"),
        (ParticleSwarm::new().social(-1.0).into(), "`social` is -1"),
        (Annealing::new().step(0.0).into(), "`step` is 0"),
        (Firefly::new().absorption(f64::INFINITY).into(), "`absorption` is inf"),
        (Grid::new().levels(0).into(), "`levels` is 0"),
        (Bayes::new().batch(0).into(), "`batch` is 0"),
    ];
    plans
        .into_iter()
        .for_each(|(plan, words)| assert_refused(Search::new(plane(), plan).minimize(sphere), words));
    assert_refused(Plan::named("tpe"), "choose from de, ga, pso, sa, firefly, grid, random, bayes");
}

#[test]
fn vectorised_optimizers_have_the_same_bits_at_every_simd_level() {
    oncotune_simd::assert_same_everywhere(|| {
        ["bayes", "firefly", "pso"]
            .map(|name| Search::new(plane(), Plan::named(name).unwrap()).budget(30).minimize(sphere).unwrap())
    });
}
