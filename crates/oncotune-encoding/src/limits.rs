//! The sizes past which input is refused, each set well above real use.
//!
//! ```
//! assert_eq!(oncotune_encoding::limits::COLUMNS, 100_000);
//! ```

/// Bytes in one line of text, or in one row whose quoted cells span several lines.
pub const LINE_BYTES: usize = 64 << 20;

/// Columns in a table, and features in an encoded matrix.
pub const COLUMNS: usize = 100_000;

/// Samples in a VCF.
pub const SAMPLES: usize = 1_000_000;

/// Categories in one column that a recipe encodes.
pub const CATEGORIES: usize = 100_000;

/// Categories in one column that a recipe spreads over one feature each.
pub const ONE_HOT_CATEGORIES: usize = 2_000;

/// Bytes in a workbook once it is unpacked.
pub const WORKBOOK_BYTES: u64 = 1 << 30;
