//! Tests across crates. Those on real data are ignored unless asked for, and need `ONCOTUNE_DATA`.

mod clinvar;
mod context;
mod myeloid;
mod prelude;
mod saved_files;
mod scoring;
mod tnbc;
