use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use oncotune_optimizers::*;

use crate::{assert_refused, plane, sphere};

/// One candidate, whose scores are given by fold and then by stage.
fn only_trial(scores: &[&[Option<f64>]]) -> Result<Trial> {
    let search = Search::new(Space::new().integer("n", 1, 1), Grid::new());
    let history = search
        .cross_validate(Direction::Maximize, scores.len(), |_, fold| Ok::<_, Error>(scores[fold].to_vec()))?;
    Ok(history.best().clone())
}

#[test]
fn p22_an_undefined_fold_is_left_out_and_counted() {
    let trial = only_trial(&[&[Some(0.8)], &[None], &[Some(0.6)]]).unwrap();
    assert_eq!((trial.to_string().as_str(), trial.undefined_folds()), ("0.7 at n=1 (on 2 of 3 folds)", 1));
    assert_refused(only_trial(&[&[None], &[None]]), "undefined on every fold");
}

#[test]
fn one_stage_wins_for_all_folds() {
    let trial =
        only_trial(&[&[Some(9.0), Some(6.0), Some(f64::NAN)], &[Some(1.0), Some(8.0), Some(99.0)]]).unwrap();
    assert_eq!(
        (trial.score(), trial.stage(), trial.fold_scores()),
        (Some(7.0), 1, &[Some(6.0), Some(8.0)][..])
    );
    assert_refused(only_trial(&[&[Some(1.0)], &[Some(f64::NAN)]]), "fold 1 scores NaN");
    assert_refused(only_trial(&[&[Some(1.0)], &[]]), "fold 1 has 0 stages, but fold 0 has 1");
    assert_refused(only_trial(&[]), "`folds` is 0");
}

/// A simulated loss: folds differ widely in difficulty, and each pair of fold and candidate has its own noise.
fn noisy(c: &Candidate, fold: usize) -> f64 {
    let noise = Rng::new(c["x"].to_bits() ^ c["y"].to_bits().rotate_left(17) ^ fold as u64).normal();
    sphere(c).sqrt() + 10.0 * Rng::new(fold as u64).normal() + 0.5 * noise
}

#[test]
fn racing_saves_most_fits_and_keeps_the_winner() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (folds, share) in [(5, 0.4), (30, 0.15)] {
        let (fits, mut kept) = (AtomicUsize::new(0), 0);
        for seed in 0..40 {
            let search = Search::new(plane(), RandomSearch::new()).seed(seed);
            let raced = one_thread.install(|| {
                search.cross_validate(Direction::Maximize, folds, |c, fold| {
                    fits.fetch_add(1, Relaxed);
                    Ok::<_, Error>(vec![Some(-noisy(c, fold))])
                })
            });
            let full = search.racing(false).cross_validate(Direction::Maximize, folds, |c, fold| {
                Ok::<_, Error>(vec![Some(-noisy(c, fold))])
            });
            let (raced, full) = (raced.unwrap(), full.unwrap());
            assert_eq!((full.stopped(), raced.best()), (0, &full.trials()[raced.best().index()]));
            let below_the_best = |trial: &Trial| !matches!(*trial.status(), Status::Stopped(score) if score >= raced.best_score());
            assert!(raced.trials().iter().all(below_the_best));
            kept += usize::from(raced.best() == full.best());
        }
        let spent = fits.into_inner() as f64 / (40 * 100 * folds) as f64;
        assert!(spent < share && kept >= 34, "{folds} folds: {spent} of the fits, {kept} of 40 winners");
    }
}

#[test]
fn the_simplest_trial_within_one_standard_error_survives_racing() {
    // Every mean is 2 - n / 100, and its standard error 0.1 sqrt(10) / sqrt(20) = 0.0707, which n = 13 is within.
    let loss = |c: &Candidate, fold| Ok::<_, Error>(vec![Some(1.8 - c["n"] / 100.0 + 0.1 * fold as f64)]);
    let space = Space::new().integer("n", 1, 20);
    let search =
        Search::new(space.clone(), Grid::new()).start_with(space.candidate([("n", 20.into())]).unwrap());
    let history =
        search.racing(Racing::WithinOneStandardError).cross_validate(Direction::Minimize, 5, loss).unwrap();
    approx::assert_abs_diff_eq!(history.best().standard_error().unwrap(), 0.070_710_678, epsilon = 1e-9);
    assert_eq!(
        (history.simplest(|trial| trial.candidate()["n"]).candidate()["n"], history.stopped()),
        (13.0, 12)
    );
}

#[test]
fn a_fold_learns_that_its_trial_has_ended_and_is_ignored() {
    let (has_begun, was_told) = (AtomicBool::new(false), AtomicBool::new(false));
    let wait_for = |event: &dyn Fn() -> bool| {
        let limit = Instant::now() + Duration::from_secs(20);
        while !event() && Instant::now() < limit {
            std::thread::yield_now();
        }
        event()
    };
    let fitness = |c: &Candidate, fold| {
        if fold == 0 {
            wait_for(&|| has_begun.load(Relaxed));
            return Err("the first fold fails");
        }
        has_begun.store(true, Relaxed);
        was_told.store(wait_for(&|| c.is_abandoned()), Relaxed);
        Err("the second gives up")
    };
    let search = Search::new(Space::new().integer("n", 1, 1), Grid::new());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    assert_refused(
        pool.install(|| search.cross_validate(Direction::Minimize, 2, fitness)),
        "the first fold fails",
    );
    assert!(was_told.into_inner());
}
