//! Times oncotune side by side with its peers.

use clap::Parser;
use oncotune_bench::{Bench, Options, Result};

fn main() -> Result<()> {
    Bench::run(Options::parse())
}
