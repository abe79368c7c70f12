//! Variants from the files that labs have, and the features of the myeloid paper.
//!
//! ```
//! use oncotune_encoding::{Table, variant::{Variant, paper_features}};
//!
//! let jak2 = Variant::new("chr9", 5_073_770, "G", "T").protein_change("p.Val617Phe").vaf(0.31);
//! let features = paper_features(&Table::from_variants(&[jak2])?)?;
//! assert_eq!(features.column("Grantham")?.to_numbers()?[0], 50.0);
//! # Ok::<(), oncotune_encoding::Error>(())
//! ```

mod amino_acid;
mod build;
mod call;
mod chromosome;
mod columns;
mod consequence;
mod description;
mod features;
mod identity;
mod protein;
mod read;
mod significance;

pub use amino_acid::AminoAcid;
pub use build::Build;
pub use call::{Variant, VariantKey};
pub use chromosome::Chromosome;
pub use columns::COLUMNS;
pub use consequence::Consequence;
pub(crate) use description::{Class, Description};
pub(crate) use features::absent_source;
pub use features::{PAPER_FEATURES, paper_features, with_paper_features};
pub use identity::groups;
pub use protein::{ChangeKind, ProteinChange};
pub use read::{Format, ReadSummary, Skip, VafUnit, VariantReader, Variants};
pub use significance::ClinicalSignificance;

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
