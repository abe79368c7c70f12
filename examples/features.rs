//! Prints each variant of a file with the myeloid paper's 14 features, as tab-separated text.
//!
//! ```text
//! cargo run --release --example features -- calls.vcf.gz
//! ```

use std::{io, path::PathBuf, process::ExitCode};

use clap::Parser;
use oncotune::encoding::{variant::with_paper_features, write::TsvWriter};
use oncotune_examples::{TableArgs, VariantArgs, console};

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

    #[command(flatten)]
    table: TableArgs,
}

fn main() -> ExitCode {
    console::exit(run(&Args::parse()))
}

fn run(args: &Args) -> console::Result {
    let reader = args.variants.reader().table_options(args.table.options(0));
    let mut variants = if args.paper_filters { reader.paper_filters() } else { reader }.open(&args.file)?;
    let (mut out, mut notes) = (TsvWriter::new(io::stdout().lock()), Vec::new());
    while let Some(batch) = variants.next_batch(4096)? {
        let features = with_paper_features(&batch)?;
        out.write(&features)?;
        notes = features.notes().to_vec();
    }
    variants.report().notes().iter().chain(&notes).for_each(console::note);
    Ok(())
}
