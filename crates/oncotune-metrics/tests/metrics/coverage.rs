//! Simulations in which the truth is known: 95% intervals must hold it, and tests must not cry wolf.

use oncotune_metrics::{Interval, Metric, Predictions, compare};
use rand::Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::seeded;

const TRIALS: u64 = 3000;

/// Calibrated probabilities, and a rival's that are just as good. A group's rows share a label and most of a score.
#[derive(Default)]
struct Cohort {
    truth: Vec<bool>,
    probabilities: [Vec<f64>; 2],
    groups: Vec<u32>,
}

impl Cohort {
    fn simulate(groups: u32, largest_group: usize, seed: u64) -> Self {
        const PREVALENCE: f64 = 0.35;
        const SEPARATION: f64 = 1.2;
        let (mut rng, mut cohort) = (seeded(seed), Self::default());
        for group in 0..groups {
            let (positive, size) = (rng.gen_bool(PREVALENCE), rng.gen_range(1..=largest_group));
            cohort.truth.extend([positive].repeat(size));
            cohort.groups.extend([group].repeat(size));
            for probabilities in &mut cohort.probabilities {
                let shared: f64 = rng.sample(StandardNormal);
                probabilities.extend((0..size).map(|_| {
                    let noise = 0.8 * shared + 0.6 * rng.sample::<f64, _>(StandardNormal);
                    let evidence = SEPARATION * (noise + SEPARATION * if positive { 0.5 } else { -0.5 });
                    1.0 / (1.0 + (1.0 - PREVALENCE) / PREVALENCE * (-evidence).exp())
                }));
            }
        }
        cohort
    }

    fn predictions(&self, model: usize) -> Predictions<'_> {
        let predictions = Predictions::from_probabilities(&self.truth, &self.probabilities[model]).unwrap();
        predictions.grouped(&self.groups[..]).unwrap()
    }
}

fn assert_coverage(groups: u32, largest_group: usize) {
    let population = Cohort::simulate(500_000, 1, u64::MAX).predictions(0).evaluate();
    let trial = |seed| {
        let cohort = Cohort::simulate(groups, largest_group, seed);
        let (model, rival) = (cohort.predictions(0), cohort.predictions(1));
        let (intervals, calibration) = (model.intervals(seed), model.calibration().unwrap());
        let holds = |interval: Option<Interval>, truth: f64| interval.unwrap().contains(truth);
        let (delong, mcnemar) = (compare::delong(&model, &rival), compare::mcnemar(&model, &rival));
        let others = [
            ("slope", holds(calibration.slope.unwrap().interval, 1.0)),
            ("intercept", holds(calibration.intercept.unwrap().interval, 0.0)),
            ("DeLong's test", !delong.unwrap().unwrap().significance.is_significant()),
            ("difference in accuracy", holds(mcnemar.unwrap().difference.interval, 0.0)),
        ];
        let metrics = Metric::ALL.map(|m| (m.name(), holds(intervals.get(m), population.get(m).unwrap())));
        [&metrics[..], &others].concat()
    };
    let trials: Vec<_> = (0..TRIALS).into_par_iter().map(trial).collect();
    let share = |index: usize| trials.iter().filter(|trial| trial[index].1).count() as f64 / TRIALS as f64;
    let coverage: Vec<_> =
        trials[0].iter().enumerate().map(|(index, (name, _))| (name, share(index))).collect();
    println!("{coverage:?}");
    assert!(coverage.iter().all(|(_, share)| (0.93..=0.97).contains(share)));
}

#[test]
fn intervals_cover_the_truth_on_independent_rows() {
    assert_coverage(250, 1);
}

#[test]
fn intervals_cover_the_truth_on_grouped_rows() {
    assert_coverage(200, 4);
}

#[test]
fn many_groups_give_the_textbook_width_and_the_same_bits_on_any_threads() {
    let cohort = Cohort::simulate(20_000, 1, 0);
    let (truth, scores, groups) =
        (cohort.truth.repeat(2), cohort.probabilities[0].repeat(2), cohort.groups.repeat(2));
    let doubled = Predictions::from_probabilities(&truth, &scores).unwrap().grouped(&groups[..]).unwrap();
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let [bootstrap, again] = [1, 3].map(|threads| on(threads).install(|| doubled.intervals(7)));
    assert_eq!(bootstrap, again);

    let textbook = cohort.predictions(0).intervals(7);
    for metric in [Metric::Auc, Metric::Accuracy, Metric::Sensitivity] {
        let [found, expected] = [&bootstrap, &textbook].map(|all| all.get(metric).unwrap());
        assert_ne!(found.method, expected.method);
        approx::assert_relative_eq!(found.high - found.low, expected.high - expected.low, max_relative = 0.1);
    }
}
