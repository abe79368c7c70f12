//! Prints each variant of a file with the myeloid paper's 14 features, as tab-separated text.
//!
//! ```text
//! cargo run --release --example features -- calls.vcf.gz
//! ```

use std::{io, path::PathBuf, process::ExitCode};

use clap::Parser;
use oncotune::encoding::{variant::with_paper_features, write::TsvWriter};
use oncotune_examples::{VariantArgs, console};

/// How many variants are read at a time.
const BATCH: usize = 1024;

/// Prints each variant of a file with the myeloid paper's 14 features.
#[derive(Parser)]
struct Args {
    /// A VCF, a MAF, an export of Ion Reporter, ANNOVAR, VEP, dbNSFP or ClinVar, or a lab's own table
    file: PathBuf,

    #[command(flatten)]
    variants: VariantArgs,

    /// Keep only calls with a VAF of at least 5% and a depth of at least 300, as the paper does
    #[arg(long)]
    paper_filters: bool,
}

fn main() -> ExitCode {
    // Inside the pool, no batch waits for a sleeping thread to wake.
    rayon::scope(|_| console::exit(run(&Args::parse())))
}

fn run(args: &Args) -> console::Result {
    let reader = args.variants.reader();
    let mut variants = if args.paper_filters { reader.paper_filters() } else { reader }.open(&args.file)?;
    let (mut out, mut notes) = (TsvWriter::new(io::stdout()), Vec::new());
    let mut next = variants.next_batch(BATCH)?;
    while let Some(batch) = next {
        // One thread reads on while another encodes and prints.
        let print = || with_paper_features(&batch).map(|features| out.write(&features).map(|()| features));
        let (ahead, printed) = rayon::join(|| variants.next_batch(BATCH), print);
        notes = printed??.notes().to_vec();
        next = ahead?;
    }
    variants.summary().notes().iter().chain(&notes).for_each(console::note);
    Ok(())
}
