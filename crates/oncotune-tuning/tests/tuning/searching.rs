use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_abs_diff_eq;
use oncotune_metrics::Metric;
use oncotune_models::{Booster, Logistic, Svm};
use oncotune_optimizers::{Grid, Plan, Space};
use oncotune_tuning::learners::Boosting;
use oncotune_tuning::{Balance, Experiment, Folds, Learner, Threshold, Tunable, Tuner};

use crate::{assert_fails, cohort, workflow};

fn small() -> Boosting {
    Boosting::over(Space::new().integer("rounds", 5, 60).integer("max_depth", 1, 5).real(
        "row_sample",
        0.5,
        1.0,
    ))
}

#[test]
fn p15_tuning_does_not_depend_on_the_thread_count() {
    let rows = cohort(600, 1);
    for name in ["de", "sa", "bayes"] {
        let [one, two, eight] = [1, 2, 8].map(|threads| {
            let tuner = Tuner::new(small()).optimizer(Plan::named(name).unwrap()).budget(16);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let tuned =
                pool.install(|| workflow().balance(Balance::Rose).seed(5).tune(&rows, &tuner)).unwrap();
            (tuned.history, tuned.pipeline.predict(rows.table()).unwrap())
        });
        assert!(one == two && one == eight, "{name}");
    }
}

#[test]
fn a_trials_score_is_that_of_cross_validating_its_winning_stage() {
    let (rows, folds) = (cohort(500, 2), Folds::k_fold(4).seed(3));
    for metric in [Metric::LogLoss, Metric::Auc, Metric::Mcc] {
        let workflow = workflow().folds(folds).metric(metric).bare();
        let tuned = workflow.tune(&rows, &Tuner::new(small()).budget(10)).unwrap();
        let mut plain = Experiment::new(rows.clone(), folds).unwrap();
        let entry = plain.fit("winner", &workflow, small().params(&tuned.candidate, 0).unwrap()).unwrap();
        assert_abs_diff_eq!(
            tuned.history.best_score(),
            entry.held_out().mean(metric).mean.unwrap(),
            epsilon = 1e-12
        );
    }
}

#[test]
fn any_metric_tunes_margins_and_probabilities_alike() {
    let rows = cohort(200, 3);
    let space = || Space::new().listed("c", [0.1, 1.0]);
    let svm = Tuner::new(Tunable::new(space(), |at| Ok(Svm::params().c(at.real("c")?))));
    let logistic = Tuner::new(Tunable::new(space(), |at| Ok(Logistic::params().c(at.real("c")?))));
    for metric in Metric::ALL {
        for threshold in [Threshold::Fixed(0.2), Threshold::Sensitivity(0.8)] {
            let workflow = workflow().metric(metric).threshold(threshold);
            for history in [
                workflow.tune(&rows, &svm).unwrap().history,
                workflow.tune(&rows, &logistic).unwrap().history,
            ] {
                assert_eq!((history.trials().len(), history.failed()), (2, 0), "{metric}");
            }
        }
    }
}

#[test]
fn the_simplest_candidate_within_one_standard_error_is_smaller_than_the_best() {
    let space = Space::new().integer("rounds", 1, 80);
    let learner = Boosting::over(space).with(Booster::params().max_depth(1).learning_rate(0.1));
    let (rows, tuner) = (cohort(600, 4), Tuner::new(learner).optimizer(Grid::new()).racing(false));
    let [best, simplest] =
        [tuner.clone(), tuner.simplest()].map(|tuner| workflow().tune(&rows, &tuner).unwrap());
    assert!(simplest.candidate["rounds"] < best.candidate["rounds"]);
    let chosen =
        simplest.history.trials().iter().find(|trial| trial.candidate() == &simplest.candidate).unwrap();
    assert!(
        chosen.score().unwrap() <= best.history.best_score() + best.history.best().standard_error().unwrap()
    );
}

#[test]
fn a_log_resumes_its_own_search_and_refuses_any_other() {
    let (folder, rows) = (tempfile::tempdir().unwrap(), cohort(300, 5));
    let (log, fresh) = (folder.path().join("trials.jsonl"), Arc::new(AtomicUsize::new(0)));
    let counter = fresh.clone();
    let tuner = Tuner::new(small()).budget(12).log(&log).observe(move |progress| {
        counter.fetch_add(usize::from(!progress.resumed), Ordering::Relaxed);
    });
    let whole = workflow().tune(&rows, &tuner).unwrap().history;

    let text = std::fs::read_to_string(&log).unwrap();
    std::fs::write(&log, &text[..text.len() * 3 / 4]).unwrap();
    assert_eq!(workflow().tune(&rows, &tuner).unwrap().history, whole);
    assert!((13..20).contains(&fresh.load(Ordering::Relaxed)), "only the lost trials run again");

    assert_fails(workflow().tune(&cohort(300, 6), &tuner), "trials.jsonl");
    assert_fails(workflow().seed(1).tune(&rows, &tuner), "trials.jsonl");
    assert_fails(workflow().metric(Metric::Brier).tune(&rows, &tuner), "trials.jsonl");
    let penalised = Tuner::new(small().with(Booster::params().l2(5.0))).budget(12).log(&log);
    assert_fails(workflow().tune(&rows, &penalised), "trials.jsonl");
}

#[test]
fn a_faulty_space_is_named() {
    let tune = |space| workflow().tune(&cohort(100, 7), &Tuner::new(Boosting::over(space)).budget(3));
    assert_fails(tune(Space::new().real("learning_rate", 1.0, 0.1)), "learning_rate");
    assert_fails(tune(Space::new().real("eta", 0.1, 1.0)), "eta");
    assert_fails(tune(Space::new().real("row_sample", 2.0, 3.0)), "row_sample");
}
