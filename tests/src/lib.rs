//! Tests across crates, against references and on real data.

use std::path::PathBuf;

/// A file under the folder that `ONCOTUNE_DATA` names; `docs/data.md` lists them.
///
/// # Panics
/// If the variable is unset.
pub fn real_data(file: &str) -> PathBuf {
    let folder = std::env::var_os("ONCOTUNE_DATA").expect("set ONCOTUNE_DATA to the folder of real data");
    PathBuf::from(folder).join(file)
}

/// The manual's code samples compile.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/formats.md")]
    struct Formats;
    #[doc = include_str!("../../docs/optimizers.md")]
    struct Optimizers;
    #[doc = include_str!("../../docs/report.md")]
    struct Report;
    #[doc = include_str!("../../docs/trees.md")]
    struct Trees;
}
