//! Folds, workflows, tuning and experiments, as a user calls them.

mod experiments;
mod explanations;
mod folds;
mod leaks;
mod saving;
mod searching;
mod workflows;

use oncotune_encoding::{Cohort, Column, Recipe, Table};
use oncotune_models::sigmoid;
use oncotune_tuning::Workflow;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Rows whose true log-odds are `2 * signal - 3`, beside a column of noise. About 13% are positive.
fn cohort(rows: usize, seed: u64) -> Cohort {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let [signal, noise] =
        [(); 2].map(|()| (0..rows).map(|_| rng.sample(StandardNormal)).collect::<Vec<f64>>());
    let labels: Vec<bool> = signal.iter().map(|x| rng.gen_bool(sigmoid(2.0 * x - 3.0))).collect();
    let table = Table::new([Column::numbers("signal", signal), Column::numbers("noise", noise)]).unwrap();
    Cohort::from_labels(table, labels).unwrap()
}

fn column_of(name: &str, values: impl IntoIterator<Item = f64>) -> Table {
    Table::new([Column::numbers(name, values)]).unwrap()
}

fn workflow() -> Workflow {
    Workflow::new(Recipe::all_columns())
}

#[track_caller]
fn assert_fails<T>(result: oncotune_tuning::Result<T>, words: &str) {
    let Err(error) = result else { panic!("expected an error about {words:?}") };
    assert!(error.to_string().contains(words), "{error} does not say {words:?}");
}
