//! Reads variant files and clinical tables, and encodes them as matrices.
//!
//! Every reader ends in a [`Table`]. A [`Cohort`] takes the labels out of it, and a [`Recipe`] fitted on the
//! training rows gives an [`Encoder`], which turns any later table into the same features.
//!
//! ```
//! use oncotune_encoding::{Cohort, Impute, Outcome, ReadOptions, Recipe, Scale};
//!
//! let export = "id;size;side;relapse\nP1;1,5;left;yes\nP2;n/a;right;no\nP3;2,5;left;no\n";
//! let table = ReadOptions::new().read_from("ward.csv", export.as_bytes())?; // or Table::read(path)
//! let cohort = Cohort::new(table, &Outcome::new("relapse", ["yes"]))?;
//!
//! let (encoder, x) = Recipe::all_columns().impute(Impute::Median).scale(Scale::MinMax).fit(&cohort)?;
//! assert_eq!(encoder.feature_names(), ["size", "side=left", "side=right"]);
//! assert_eq!(x.column(0).to_vec(), [0.0, 0.5, 1.0]);
//! # Ok::<(), oncotune_encoding::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Read a clinical table or a workbook | [`read`], [`Table::join`] |
//! | Read VCF, MAF or a lab's table of calls | [`variant`] |
//! | Encode variants | [`Recipe::variant_context`], [`Recipe::paper_features`], [`predictors`] |
//! | Write tables that a spreadsheet opens safely | [`mod@write`] |
//!
//! The Cargo feature `workbooks`, which is on by default, reads Excel and OpenDocument files.

pub mod cohort;
mod error;
pub mod limits;
pub mod predictors;
pub mod read;
pub mod recipe;
pub mod table;
pub mod variant;
pub mod write;

pub use cohort::{Cohort, Outcome, Receptors};
pub use error::{Error, Place, Result};
pub use read::{DecimalMark, ReadOptions};
pub use recipe::{Batches, Encoder, Impute, Recipe, Scale};
pub use table::{Column, Table, Values};
