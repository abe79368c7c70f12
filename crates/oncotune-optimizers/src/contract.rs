//! The behaviour that every optimizer must show, as checks that an outside implementer can run.
//!
//! ```
//! use oncotune_optimizers::{Genetic, contract};
//!
//! contract::check(Genetic::new().population(10))?;
//! # Ok::<(), oncotune_optimizers::Error>(())
//! ```

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Candidate, Direction, Error, History, Plan, Result, Search, Space, Stop};

/// Any error fails a check, and its text says how.
type Verdict = std::result::Result<(), Box<dyn std::error::Error>>;
type Check = fn(&Plan) -> Verdict;

/// Runs every check, and names the first that fails. Limits in a [`Plan`] are ignored.
///
/// - A NaN score never wins, failures are counted, and a search in which all trials fail is an error.
/// - Bounds are inclusive and may be equal; wrong ones are refused before any evaluation.
/// - In a small discrete space no point is evaluated twice, the best is found, and the search ends.
/// - Constant, huge and tiny scores lead to no NaN point, on a space with every kind of dimension.
/// - A search resumed in the middle of a generation, and told its results in reverse, equals an unbroken one.
/// - The history does not depend on the number of threads, and a trial that racing stopped never wins.
pub fn check(plan: impl Into<Plan>) -> Result<()> {
    let plan = Plan::from(plan.into().optimizer);
    let checks: [(&str, Check); 6] = [
        ("a NaN score never wins", nan_never_wins),
        ("bounds hold", bounds_hold),
        ("a small space is tried once", small_space_is_tried_once),
        ("odd scores do no harm", odd_scores_do_no_harm),
        ("a resumed search equals an unbroken one", resuming_changes_nothing),
        ("racing is the same on any threads", threads_change_nothing),
    ];
    checks.into_iter().try_for_each(|(name, check)| {
        check(&plan).map_err(|why| Error::Optimizer {
            name: plan.name().to_owned(),
            problem: format!("fails the check that {name}: {why}"),
        })
    })
}

fn ensure(holds: bool, expected: &str, history: &History) -> Verdict {
    if holds { Ok(()) } else { Err(format!("expected {expected}, but got {history}").into()) }
}

fn search(plan: &Plan, space: &Space, budget: usize) -> Search<'static> {
    Search::new(space.clone(), plan.clone()).budget(budget).seed(7)
}

fn nan_never_wins(plan: &Plan) -> Verdict {
    let space = Space::new().real("x", -5.0, 5.0);
    let plain = search(plan, &space, 1000);
    let nan_first = plain.clone().start_with(space.candidate([("x", (-3.0).into())])?);
    for (search, direction, nan) in
        [(plain, Direction::Minimize, -f64::NAN), (nan_first, Direction::Maximize, f64::NAN)]
    {
        let score = |c: &Candidate| if c["x"] < 0.0 { nan } else { direction.loss((c["x"] - 1.0).powi(2)) };
        let history = search.optimize(direction, score)?;
        let (best, trials) = (history.best().candidate(), history.trials());
        let lowest =
            trials.iter().map(|trial| direction.loss(score(trial.candidate()))).fold(f64::INFINITY, f64::min);
        ensure((best["x"] - 1.0).abs() < 0.1, "x within 0.1 of 1", &history)?;
        ensure(
            history.best_score() == score(best) && score(best) == direction.loss(lowest),
            "the best finite score",
            &history,
        )?;
        let negative = trials.iter().filter(|trial| trial.candidate()["x"] < 0.0).count();
        ensure(history.failed() == negative, "a failure for each NaN", &history)?;
    }
    match search(plan, &space, 40).minimize(|_| f64::NAN) {
        Err(Error::AllFailed { .. }) => Ok(()),
        other => ensure(false, "an error when every trial fails", &other?),
    }
}

fn bounds_hold(plan: &Plan) -> Verdict {
    let space = Space::new().integer("depth", 3, 6).real("subsample", 0.8, 0.8).real("free", 0.0, 1.0);
    let history = search(plan, &space, 100).maximize(|c| c["depth"])?;
    let within = |c: &Candidate| {
        [3.0, 4.0, 5.0, 6.0].contains(&c["depth"])
            && c["subsample"] == 0.8
            && (0.0..=1.0).contains(&c["free"])
    };
    ensure(history.best_score() == 6.0, "the upper bound, depth 6", &history)?;
    ensure(
        history.trials().iter().all(|trial| within(trial.candidate())),
        "every trial within its bounds",
        &history,
    )?;
    match search(plan, &space.real("rate", 1.0, 0.1), 100).minimize(|_| 0.0) {
        Err(Error::Parameter { name, .. }) if name == "rate" => Ok(()),
        other => ensure(false, "an error that names the inverted bounds", &other?),
    }
}

fn small_space_is_tried_once(plan: &Plan) -> Verdict {
    let space = Space::new().integer("depth", 2, 4).choice("kernel", ["linear", "rbf"]);
    (0..10).try_for_each(|seed| {
        let calls = AtomicUsize::new(0);
        let history = search(plan, &space, 200).seed(seed).minimize(|c| {
            calls.fetch_add(1, Relaxed);
            Ok::<_, Error>((c["depth"] - 3.0).abs() + f64::from(c.choice("kernel")? == "linear"))
        })?;
        let trials = history.trials();
        let distinct =
            (0..trials.len()).all(|at| trials[..at].iter().all(|t| t.candidate() != trials[at].candidate()));
        ensure(
            distinct && calls.into_inner() == trials.len(),
            "one call for each of at most six points",
            &history,
        )?;
        ensure(
            history.best_score() == 0.0 && history.stop() != Stop::Budget,
            "depth 3 with rbf, and an end",
            &history,
        )
    })
}

fn odd_scores_do_no_harm(plan: &Plan) -> Verdict {
    let space =
        Space::new().choice("kind", ["a", "b", "c"]).log("rate", 1e-6, 1.0).only_when("kind", ["a", "b"]);
    let space = space.log_integer("rounds", 1, 1000).listed("c", [0.1, 1.0, 10.0]).real("x", -1.0, 1.0);
    [0.0, f64::MAX, f64::MIN_POSITIVE].into_iter().try_for_each(|scale| {
        let history = search(plan, &space, 50).minimize(|c| scale * c["x"])?;
        ensure(
            history.failed() == 0 && history.trials().len() <= 50,
            "no failure, within the budget",
            &history,
        )
    })
}

fn resuming_changes_nothing(plan: &Plan) -> Verdict {
    let space = Space::new().real("x", -5.0, 5.0).real("y", -5.0, 5.0);
    let calls = AtomicUsize::new(0);
    let sphere = |c: &Candidate| {
        calls.fetch_add(1, Relaxed);
        c["x"].powi(2) + c["y"].powi(2)
    };
    let whole = search(plan, &space, 65);
    let unbroken = whole.minimize(sphere)?;
    calls.store(0, Relaxed);

    let mut session = whole.session(Direction::Minimize)?;
    while let Some(job) = session.ask().pop() {
        session.tell(job.trial, sphere(&job.candidate))?;
        if calls.load(Relaxed) == 25 {
            let saved = serde_json::to_string(&session.checkpoint())?;
            session = whole.resume(Direction::Minimize, serde_json::from_str(&saved)?)?;
        }
    }
    let other_space =
        search(plan, &space.real("z", 0.0, 1.0), 65).resume(Direction::Minimize, session.checkpoint());
    let resumed = session.finish()?;
    ensure(resumed == unbroken, &unbroken.to_string(), &resumed)?;
    ensure(calls.into_inner() == unbroken.trials().len(), "no trial repeated", &resumed)?;
    ensure(matches!(other_space, Err(Error::Resume { .. })), "another space to be refused", &resumed)
}

fn threads_change_nothing(plan: &Plan) -> Verdict {
    let search = search(plan, &Space::new().real("x", -5.0, 5.0).real("y", -5.0, 5.0), 60);
    let fitness = |c: &Candidate, fold: usize| {
        // Slow enough for the search to use its threads.
        std::thread::sleep(std::time::Duration::from_micros(100));
        let noise = (37.0 * c["x"] + 101.0 * c["y"] + 5.0 * fold as f64).sin();
        Ok::<_, Error>(vec![Some(c["x"].abs() + c["y"].abs() + fold as f64 + 0.2 * noise)])
    };
    let race = |threads| -> std::result::Result<_, Box<dyn std::error::Error>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        Ok(pool.install(|| search.cross_validate(Direction::Minimize, 5, fitness))?)
    };
    let (one, five) = (race(1)?, race(5)?);
    ensure(one == five, &one.to_string(), &five)?;
    ensure(one.best().fold_scores().len() == 5, "a winner scored on every fold", &one)
}
