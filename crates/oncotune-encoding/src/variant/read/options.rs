use std::{fmt, io::Cursor, path::Path, path::PathBuf, str::FromStr, sync::Arc};

use super::Variants;
use crate::{
    Error, ReadOptions, Result, Table,
    read::{Records, Source},
    variant::Build,
};

/// How a file writes the variant allele frequency.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VafUnit {
    /// From 0 to 1.
    Fraction,
    /// From 0 to 100.
    Percent,
}

impl FromStr for VafUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "fraction" => Ok(Self::Fraction),
            "percent" => Ok(Self::Percent),
            _ => {
                let problem = format!("is `{text}`, but must be `fraction` or `percent`");
                Err(Error::Parameter { name: "vaf_unit", problem })
            }
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Samples {
    #[default]
    Tumour,
    All,
    Named(String),
}

/// Pairs of a role and a column.
type Maps = Vec<(String, String)>;

#[derive(Clone)]
struct Predicate(Arc<dyn Fn(&str) -> bool + Send + Sync>);

impl fmt::Debug for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Predicate")
    }
}

/// Reads variants from VCF, MAF, the tables of Ion Reporter, ANNOVAR, VEP, dbNSFP and ClinVar, or a
/// lab's own table. The format is recognised from the content; the options settle what a file leaves open.
///
/// ```
/// use oncotune_encoding::variant::VariantReader;
///
/// let file = "Chr,Start,Ref,Alt,Gene,AA change,Burden,Verdict\n\
///             chr9,5073770,G,T,JAK2,p.V617F,31.5,driver\n";
/// let reader = VariantReader::new().map("vaf", "Burden").keep(["Verdict"]);
/// let table = reader.open_bytes("calls.csv", file.as_bytes())?.into_table()?;
/// assert_eq!(table.column("vaf")?.to_numbers()?[0], 0.315);
/// assert_eq!(table.column("Verdict")?.get(0).as_deref(), Some("driver"));
/// # Ok::<(), oncotune_encoding::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct VariantReader {
    pub(super) maps: Maps,
    pub(super) samples: Samples,
    pub(super) vaf_unit: Option<VafUnit>,
    pub(super) build: Option<Build>,
    pub(super) min_vaf: Option<f64>,
    pub(super) min_depth: Option<u32>,
    pub(super) passing_only: bool,
    pub(super) keep: Vec<String>,
    keep_if: Vec<Predicate>,
    pub(super) table_options: ReadOptions,
}

impl VariantReader {
    /// Leaves everything to the file, and filters nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column that plays a role: one of the canonical [`COLUMNS`](crate::variant::COLUMNS) or
    /// of the [`PAPER_FEATURES`](crate::variant::PAPER_FEATURES). In a VCF, the column is a FORMAT key,
    /// an INFO key or a field of the annotation; `FORMAT/` or `INFO/` in front tells them apart.
    pub fn map(mut self, role: impl Into<String>, column: impl Into<String>) -> Self {
        self.maps.push((role.into(), column.into()));
        self
    }

    /// Reads this sample only. By default a VCF gives its tumour, and a table all its samples.
    pub fn sample(mut self, name: impl Into<String>) -> Self {
        self.samples = Samples::Named(name.into());
        self
    }

    /// Reads every sample of a VCF.
    pub fn all_samples(mut self) -> Self {
        self.samples = Samples::All;
        self
    }

    /// States the unit of the VAF. By default it is decided once per file: percent if the column's name
    /// or its cells say so or if it has values above 1, and otherwise a fraction.
    pub fn vaf_unit(mut self, unit: VafUnit) -> Self {
        self.vaf_unit = Some(unit);
        self
    }

    /// States the genome build. It picks the coordinates where a file has two sets, as ClinVar's summary
    /// and dbNSFP do (GRCh38 by default). A file on another build is an error.
    pub fn build(mut self, build: Build) -> Self {
        self.build = Some(build);
        self
    }

    /// Skips calls whose VAF is below this fraction, or unknown.
    pub fn min_vaf(mut self, fraction: f64) -> Self {
        self.min_vaf = Some(fraction);
        self
    }

    /// Skips calls whose depth is below this many reads, or unknown.
    pub fn min_depth(mut self, reads: u32) -> Self {
        self.min_depth = Some(reads);
        self
    }

    /// The myeloid paper's filters: a VAF of at least 5% and a depth of at least 300.
    pub fn paper_filters(self) -> Self {
        self.min_vaf(0.05).min_depth(300)
    }

    /// Skips calls that failed the caller's own filters. By default they are read, and counted.
    pub fn passing_only(mut self) -> Self {
        self.passing_only = true;
        self
    }

    /// Carries these columns, such as a label, into the table. One that the file lacks is an error.
    pub fn keep(mut self, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for column in columns {
            if !self.keep.iter().any(|kept| kept == column.as_ref()) {
                self.keep.push(column.as_ref().into());
            }
        }
        self
    }

    /// Carries every field whose name passes `test` into the table.
    ///
    /// A VCF's fields are `ID`, `QUAL`, `FILTER`, those of the chosen annotation, the INFO keys, and the
    /// FORMAT keys as `FORMAT/key`. INFO's `AF`, and a key that the annotation has too, is `INFO/key`.
    /// A cell holds the allele's own value; a list per transcript stays a list.
    pub fn keep_if(mut self, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.keep_if.push(Predicate(Arc::new(test)));
        self
    }

    /// Settles the separator, the sheet and the like for a file that is a table.
    pub fn table_options(mut self, options: ReadOptions) -> Self {
        self.table_options = options;
        self
    }

    /// Reads a whole file into a table of canonical and kept columns. Its notes say what was skipped.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        self.open(path)?.into_table()
    }

    /// Opens a file, to be read in constant memory.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Variants> {
        Variants::new(self, &Input::Path(path.as_ref().into()))
    }

    /// Opens a file that is already in memory, such as an upload. `name` stands for it in messages.
    pub fn open_bytes(&self, name: &str, bytes: impl Into<Arc<[u8]>>) -> Result<Variants> {
        Variants::new(self, &Input::Bytes(name.into(), bytes.into()))
    }

    /// Opens a file as a plain table, with the maps to apply to it. Gives `None` if it has to be read as
    /// variants: it is a VCF, an option is about variants, or one of the `canonical` columns has to be found.
    pub(crate) fn open_plain(&self, path: &Path, canonical: &[&str]) -> Result<Option<(Records, Maps)>> {
        let mut source = Source::open(path)?;
        if super::vcf::is_vcf(&mut source)? || self.samples != Samples::Tumour || self.vaf_unit.is_some() {
            return Ok(None);
        }
        let records = Records::new(source, &self.table_options)?;
        let is_there = |name: &&str| {
            records.header().iter().chain(self.maps.iter().map(|map| &map.0)).any(|other| other == name)
        };
        Ok(canonical.iter().all(is_there).then(|| (records, self.maps.clone())))
    }

    pub(super) fn keeps(&self, name: &str) -> bool {
        self.keep.iter().any(|kept| kept == name) || self.keep_if.iter().any(|test| (test.0)(name))
    }
}

/// Where the bytes are. Deciding the unit of the VAF can take a second pass over them.
pub(super) enum Input {
    Path(PathBuf),
    Bytes(String, Arc<[u8]>),
}

impl Input {
    pub(super) fn source(&self) -> Result<Source> {
        match self {
            Self::Path(path) => Source::open(path),
            Self::Bytes(name, bytes) => Source::new(name, Cursor::new(bytes.clone())),
        }
    }

    /// The table from its start, or `None` for a pipe, which cannot be opened twice.
    pub(super) fn records(&self, options: &ReadOptions) -> Result<Option<Records>> {
        match self {
            Self::Path(path) if !path.is_file() => Ok(None),
            _ => super::tabular::records(self.source()?, options).map(Some),
        }
    }
}
