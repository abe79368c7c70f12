//! Minimises a closure, then compares every optimizer on it.
//!
//! ```text
//! cargo run --release --example optimize
//! ```

use std::process::ExitCode;

use oncotune::optimizers::{Candidate, Comparison, DifferentialEvolution, Direction, Plan, Search, Space};
use oncotune_examples::console::{self, Result, say};

fn main() -> ExitCode {
    console::exit(run())
}

fn run() -> Result {
    // Rosenbrock's valley, whose minimum is 0 at (1, 1).
    let loss = |c: &Candidate| (1.0 - c["x"]).powi(2) + 100.0 * (c["y"] - c["x"].powi(2)).powi(2);
    let space = Space::new().real("x", -2.0, 2.0).real("y", -1.0, 3.0);
    let search = Search::new(space.clone(), DifferentialEvolution::new()).budget(2000);
    say(search.minimize(loss)?)?;

    let mut comparison = Comparison::new(space).budget(50).seeds(20);
    for name in Plan::NAMES {
        comparison = comparison.with(Plan::named(name)?);
    }
    say("\nWith only 50 evaluations, over 20 seeds:")?;
    say(comparison.optimize(Direction::Minimize, loss)?)
}
