//! Scores a file with a saved pipeline, and prints tab-separated text in the file's order.
//!
//! ```text
//! cargo run --release --example predict -- out/model.json run_42.vcf.gz
//! ```

use std::{io, path::PathBuf, process::ExitCode};

use clap::Parser;
use oncotune::{encoding::write::TsvWriter, prelude::*};
use oncotune_examples::{VariantArgs, console};

/// Gives each variant or patient of a file a probability and a class.
#[derive(Parser)]
struct Args {
    /// A model.json that one of the paper examples has written
    model: PathBuf,

    /// Variants in any format that `features` reads or, for a clinical model, a table
    file: PathBuf,

    /// Add each row's main reasons, by feature name
    #[arg(long)]
    explain: bool,

    #[command(flatten)]
    variants: VariantArgs,
}

const REASONS: usize = 3;

fn main() -> ExitCode {
    // Inside the pool, no batch waits for a sleeping thread to wake.
    rayon::scope(|_| console::exit(run(&Args::parse())))
}

fn run(args: &Args) -> console::Result {
    let pipeline = Pipeline::load(&args.model)?;
    let reader = args.variants.reader();
    let mut scoring = pipeline.scoring(&args.file, &reader)?.explain(if args.explain { REASONS } else { 0 });
    let mut out = TsvWriter::new(io::stdout().lock());
    for predictions in &mut scoring {
        out.write(&predictions?)?;
    }
    scoring.notes().iter().for_each(console::note);
    Ok(())
}
