use std::sync::Mutex;
use std::time::Duration;

use oncotune_optimizers::*;

use crate::{assert_refused, plane, sphere};

fn de() -> Search<'static> {
    Search::new(plane(), DifferentialEvolution::new().population(10))
}

#[test]
fn each_limit_ends_the_search_and_says_so() {
    let end = |search: Search, loss: fn(&Candidate) -> f64| {
        let history = search.minimize(loss).unwrap();
        (history.trials().len(), history.stop())
    };
    assert_eq!(end(de(), sphere), (100, Stop::Budget));
    assert_eq!(end(de().generations(3), sphere), (40, Stop::Generations));
    assert_eq!(end(de().stagnation(2), |_| 1.0), (30, Stop::Stagnation));
    assert_eq!(end(de().stagnation(2).runs(3), |_| 1.0), (90, Stop::Stagnation));
    assert_eq!(end(de().time_limit(Duration::ZERO), sphere), (1, Stop::TimeLimit));
    assert_eq!(end(de().stop_when(|progress| progress.finished == 15), sphere), (20, Stop::Requested));
    assert_refused(de().budget(0).minimize(sphere), "`budget` is 0");
}

#[test]
fn a_converged_optimizer_restarts_until_the_budget_is_spent() {
    let search = Search::new(Space::new().integer("x", -50, 50).integer("y", -50, 50), ParticleSwarm::new())
        .budget(1000);
    let history = search.minimize(sphere).unwrap();
    assert!(history.trials().len() == 1000 && history.trials()[999].run() > 0);
    assert_eq!(search.runs(1).minimize(sphere).unwrap().stop(), Stop::Converged);
}

#[test]
fn a_failed_trial_keeps_its_message() {
    let history = de().minimize(|c| if c["x"] < 0.0 { Err("no\nfit") } else { Ok(sphere(c)) }).unwrap();
    for trial in history.trials() {
        assert_eq!(*trial.status() == Status::Failed("no\nfit".to_owned()), trial.candidate()["x"] < 0.0);
    }
    assert_eq!(serde_json::from_str::<History>(&serde_json::to_string(&history).unwrap()).unwrap(), history);
    assert_refused(de().minimize(|c| c.real("z")), "all 100 trials failed");
    assert_refused(de().minimize(|_| f64::NEG_INFINITY), "the score is -inf");
}

#[test]
fn starting_candidates_come_first_exactly_and_once() {
    let space = Space::new().log("rate", 0.001, 1.0).real("x", -0.3, 0.9);
    let start = space.candidate([("rate", 0.3.into()), ("x", 0.1.into())]).unwrap();
    for name in Plan::NAMES {
        let search =
            Search::new(space.clone(), Plan::named(name).unwrap()).budget(20).start_with(start.clone());
        let history = search.start_with(start.clone()).minimize(|c| c["x"]).unwrap();
        let close = |trial: &&Trial| {
            (trial.candidate()["rate"] - 0.3).abs() + (trial.candidate()["x"] - 0.1).abs() < 1e-9
        };
        assert_eq!(
            (history.trials()[0].candidate(), history.trials().iter().filter(close).count()),
            (&start, 1),
            "{name}"
        );
    }
    assert_refused(de().start_with(start).minimize(sphere), "`rate` is not in");
}

#[test]
fn observers_see_every_trial_in_order() {
    let seen = Mutex::new(Vec::new());
    let search = Search::new(plane(), Genetic::new()).budget(33).observe(|progress| {
        assert_eq!((progress.finished, progress.budget), (progress.trial.index() + 1, Some(33)));
        seen.lock().unwrap().push(progress.best.and_then(Trial::score));
    });
    let history = search.maximize(sphere).unwrap();
    assert_eq!(*seen.lock().unwrap(), history.best_so_far());
}

#[test]
fn a_broken_optimizer_gets_an_error() {
    #[derive(Clone, Debug)]
    struct Fixed(Vec<f64>);

    impl Optimizer for Fixed {
        fn name(&self) -> &str {
            "fixed"
        }
        fn start(&mut self, _: &Setup) -> Result<()> {
            Ok(())
        }
        fn ask(&mut self, points: &mut Points, _: &mut Rng) {
            points.push(self.0.iter().copied());
        }
        fn tell(&mut self, _: &Points, _: &[f64]) {}
    }
    let run = |point: &[f64]| Search::new(plane(), Fixed(point.to_vec())).minimize(sphere);
    assert_refused(run(&[0.5]), "each needs 2");
    assert_refused(run(&[0.5, f64::NAN]), "NaN coordinate");
    let stuck = run(&[0.5, 7.0]).unwrap();
    assert_eq!(
        stuck.to_string(),
        "fixed: 25 at x=0, y=5, best of 1 trial; the optimizer finds no new candidate"
    );
}
