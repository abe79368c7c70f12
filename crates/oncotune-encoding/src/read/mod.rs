//! Reads tables as people save them: delimited text, gzipped or not, and workbooks.
//!
//! The separator, encoding, line ends, header line and decimal mark are worked out from the file. Titles,
//! comments, units, legends and totals are skipped, and the table's [notes](crate::Table::notes) say so.
//! Where a file can be read in two ways, the error names the [`ReadOptions`] setting that decides.
//! Reading is one pass over the file, and a large one shares it among the threads of rayon's current pool.
//!
//! ```
//! use oncotune_encoding::ReadOptions;
//!
//! let export = "Ward 4 audit\r\n\r\nid;size;grade\r\n007;1,5;2\r\n008;n/a;-99\r\n";
//! let table = ReadOptions::new().missing(["-99"]).read_from("audit.csv", export.as_bytes())?;
//! assert_eq!(table.column("id")?.get(0).as_deref(), Some("007"));
//! assert_eq!(table.column("size")?.to_numbers()?[0], 1.5);
//! assert_eq!(table.column("grade")?.missing(), 1);
//! assert_eq!(table.notes()[0], "audit.csv: skipped 1 line above the header, from line 1: `Ward 4 audit`.");
//! # Ok::<(), oncotune_encoding::Error>(())
//! ```

mod builder;
pub(crate) mod cell;
mod collect;
mod footer;
mod gzip;
mod header;
pub(crate) mod notation;
#[cfg(feature = "workbooks")]
mod open_document;
mod options;
mod record;
mod records;
pub(crate) mod scan;
mod separator;
mod source;
mod word;
#[cfg(feature = "workbooks")]
mod workbook;

pub(crate) use builder::ColumnBuilder;
pub(crate) use collect::collect_rows;
pub use notation::DecimalMark;
pub use options::ReadOptions;
pub(crate) use record::Record;
pub(crate) use records::Records;
pub(crate) use source::Source;
