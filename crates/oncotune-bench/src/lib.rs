//! Times oncotune side by side with its peers, and prints a Markdown table for each suite.
//!
//! ```text
//! cargo run --release -p oncotune-bench                      # all but the --long cases
//! cargo run --release -p oncotune-bench -- metrics --quick   # one suite's small cases
//! cargo run --release -p oncotune-bench --no-default-features --features metrics   # builds one suite alone
//! ```
//!
//! The first run installs the Python peers of `peers/requirements.txt` under `target/`, unless
//! `ONCOTUNE_PYTHON` names an interpreter that has them. Cases on real data run when `ONCOTUNE_DATA` is set.
//!
//! # Method
//!
//! Every contender of a case gets the same data and the same number of threads. Each first runs once to warm
//! up, which gives its peak memory and the output that is judged. Then they take turns. The table shows the
//! median time and, as the spread, half the range over the median. Peak memory is measured on Linux: for a
//! function, how far the resident set grew during the run; for a whole process, its largest resident set.
//!
//! # Adding a suite
//!
//! A suite is a function in `src/suites/NAME.rs`, a line in [`suites::ALL`], a feature in `Cargo.toml`, and
//! its Python peers in `peers/NAME.py`, each of which returns the `Job` of `peers/worker.py`.
//!
//! ```
//! use oncotune_bench::workloads::Simulation;
//! use oncotune_bench::{Bench, Result, Size};
//!
//! fn run(bench: &mut Bench) -> Result<()> {
//!     let Some(case) = bench.case("sum, simulated dense 1,000 x 20", Size::Small) else { return Ok(()) };
//!     let table = Simulation::dense(1000, 20).generate();
//!     case.array("x", &table.x)
//!         .ours(|_threads| Ok(table.x.sum()), |sum| Ok(vec![sum]))
//!         .python("NumPy", "sums.total") // def total(threads, x): return Job(x.sum)
//!         .run()
//! }
//! ```

mod bench;
mod case;
mod contender;
mod machine;
mod results;
pub mod suites;
mod worker;
pub mod workloads;

pub use anyhow::Result;
pub use bench::{Bench, Options, Size, real_data};
pub use case::{Case, largest_difference};
pub use contender::python::Element;
pub use results::with_commas;
