//! Simulated cohorts and published counts for trying oncotune.

pub mod clinvar;
pub mod myeloid;
pub mod tnbc;
