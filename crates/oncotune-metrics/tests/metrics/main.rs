//! The metrics against scikit-learn, worked examples, brute force and simulation.

mod coverage;
mod edge_cases;
mod properties;
mod reference;
mod thresholds;
mod worked_examples;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

fn bools(digits: &str) -> Vec<bool> {
    digits.chars().map(|digit| digit == '1').collect()
}

fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Compares to the six decimals that worked examples give.
#[track_caller]
fn assert_near(found: impl IntoIterator<Item = impl Into<Option<f64>>>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().map(|value| value.into().expect("defined")).collect();
    approx::assert_abs_diff_eq!(&found[..], expected, epsilon = 1e-6);
}
