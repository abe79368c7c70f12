use std::f64::consts::PI;

use oncotune_optimizers::*;

use crate::{plane, sphere};

#[test]
fn finds_branins_minimum_in_fifty_trials() {
    let space = Space::new().real("x", -5.0, 10.0).real("y", 0.0, 15.0);
    let branin = |c: &Candidate| {
        let (x, y) = (c["x"], c["y"]);
        (y - 5.1 / (4.0 * PI * PI) * x * x + 5.0 / PI * x - 6.0).powi(2)
            + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * x.cos()
            + 10.0
    };
    for seed in 0..3 {
        let history =
            Search::new(space.clone(), Bayes::new()).budget(50).seed(seed).minimize(branin).unwrap();
        approx::assert_abs_diff_eq!(history.best_score(), 0.397_887, epsilon = 0.005);
    }
}

#[test]
fn solves_a_mixed_space_in_batches() {
    let space = Space::new().choice("kind", ["a", "b", "c", "d"]).integer("depth", 1, 8);
    let space = space.log("rate", 1e-4, 1.0).only_when("kind", ["b", "c"]);
    let loss = |c: &Candidate| {
        let rate = c.real("rate").map_or(1.0, |rate| 0.3 * (rate.log10() + 2.0).abs());
        Ok::<_, Error>(rate + 0.2 * (c["depth"] - 5.0).abs() + f64::from(c.choice("kind")? != "c"))
    };
    let history = Search::new(space, Bayes::new().batch(6)).budget(60).minimize(loss).unwrap();
    assert!(history.best_score() < 0.05, "{history}");
}

#[test]
fn learns_to_avoid_failures_and_goes_on_past_a_full_model() {
    let loss = |c: &Candidate| if c["x"] < -1.0 { Err("diverged") } else { Ok(sphere(c)) };
    let history = Search::new(plane(), Bayes::new()).budget(200).minimize(loss).unwrap();
    // Random search would fail 80 times, and come no closer than about 0.1.
    assert!(
        history.trials().len() == 200 && history.failed() < 60 && history.best_score() < 1e-4,
        "{history}"
    );
}
