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

/// Compiles the Rust samples of each page of the manual.
macro_rules! manual {
    ($($page:literal),*) => {
        #[cfg(doctest)]
        $(#[doc = include_str!(concat!("../../", $page))])*
        struct Manual;

        #[test]
        fn every_page_with_a_rust_sample_is_compiled() {
            let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..");
            let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
            for page in pages.filter(|page| page.is_file()) {
                let has_sample = std::fs::read_to_string(&page).unwrap().contains("```rust");
                assert!(!has_sample || [$($page),*].iter().any(|known| page.ends_with(known)), "{page:?}");
            }
        }
    };
}

manual!("README.md", "docs/formats.md", "docs/optimizers.md", "docs/report.md", "docs/trees.md");
