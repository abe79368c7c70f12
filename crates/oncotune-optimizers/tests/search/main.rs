//! The crate as its users see it.

mod algorithms;
mod bayes;
mod comparison;
mod driver;
mod folds;
mod resuming;
mod space;

use oncotune_optimizers::{Candidate, Space};

fn plane() -> Space {
    Space::new().real("x", -5.0, 5.0).real("y", -5.0, 5.0)
}

fn sphere(candidate: &Candidate) -> f64 {
    candidate.numbers().iter().map(|x| x * x).sum()
}

/// The grid of Sarkar and Mali (2023): 1,875 cells, which are 1,275 different models.
fn svm_grid() -> Space {
    let ladder = || (0..25).map(|step| 10_f64.powf(f64::from(step) / 12.0 - 1.0));
    let space = Space::new().choice("kernel", ["rbf", "sigmoid", "linear"]).listed("c", ladder());
    space.listed("gamma", ladder()).only_when("kernel", ["rbf", "sigmoid"])
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: oncotune_optimizers::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}
