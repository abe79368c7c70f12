use std::{collections::BTreeMap, fmt};

use crate::{
    error::{count, shorten},
    variant::Build,
};

/// The kind of file that variants were read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// VCF, from any caller and with any annotation.
    Vcf,
    /// Mutation Annotation Format.
    Maf,
    /// One of Ion Reporter's exports.
    IonReporter,
    /// ANNOVAR's `multianno` table.
    Annovar,
    /// VEP's tab-separated output.
    Vep,
    /// dbNSFP.
    DbNsfp,
    /// ClinVar's `variant_summary.txt`.
    ClinVarSummary,
    /// Any other table.
    Table,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vcf => "a VCF",
            Self::Maf => "a MAF",
            Self::IonReporter => "an Ion Reporter export",
            Self::Annovar => "an ANNOVAR table",
            Self::Vep => "a VEP table",
            Self::DbNsfp => "a dbNSFP table",
            Self::ClinVarSummary => "ClinVar's variant summary",
            Self::Table => "a table",
        })
    }
}

/// Why a record, or one allele of it, gave no variant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Skip {
    /// The sample has the reference allele only.
    ReferenceCall,
    /// The caller made no call.
    NoCall,
    /// The record lists the allele, but the genotype names another.
    UncalledAllele,
    /// A fusion or a breakend.
    Fusion,
    /// An allele that is not bases, such as `<DEL>` or `*`, or a copy-number or control row.
    Symbolic,
    /// The row repeats a variant for a transcript that was not chosen.
    OtherTranscript,
    /// The row belongs to another sample.
    OtherSample,
    /// The row is on another genome build.
    OtherBuild,
    /// The call failed the caller's filters.
    FailedFilter,
    /// The VAF is below the minimum, or unknown.
    LowVaf,
    /// The depth is below the minimum, or unknown.
    LowDepth,
}

impl Skip {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ReferenceCall => ("reference call", ""),
            Self::NoCall => ("no-call", ""),
            Self::UncalledAllele => ("listed allele", " that the genotype does not name"),
            Self::Fusion => ("fusion", ""),
            Self::Symbolic => ("symbolic allele", " (structural, copy-number or control)"),
            Self::OtherTranscript => ("row", " for a transcript that was not chosen"),
            Self::OtherSample => ("row", " of other samples"),
            Self::OtherBuild => ("row", " on another genome build"),
            Self::FailedFilter => ("call", " that failed the caller's filters"),
            Self::LowVaf => ("call", " with a low or unknown VAF"),
            Self::LowDepth => ("call", " with a low or unknown depth"),
        }
    }
}

/// What is wrong with a variant that was read all the same. It ends a sentence that starts "3 variants".
pub(super) type Doubt = &'static str;

/// What a read found, skipped and left missing, so far.
#[derive(Debug, Clone)]
pub struct ReadSummary {
    pub(super) format: Format,
    pub(super) build: Option<Build>,
    pub(super) variants: usize,
    pub(super) file: String,
    pub(super) remarks: Vec<String>,
    skipped: BTreeMap<Skip, usize>,
    /// Each doubt with its count, and the line and text of its first case.
    doubts: Vec<(Doubt, usize, usize, String)>,
}

impl ReadSummary {
    pub(super) fn new(file: &str, format: Format, build: Option<Build>) -> Self {
        let (remarks, skipped, doubts) = Default::default();
        Self { format, build, variants: 0, file: file.into(), remarks, skipped, doubts }
    }

    /// The file's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The genome build, if the file says. A table may say so only in its rows.
    pub fn build(&self) -> Option<Build> {
        self.build
    }

    /// How many variants were read.
    pub fn variants(&self) -> usize {
        self.variants
    }

    /// How many records or alleles were skipped for this reason. In a VCF, each sample counts.
    pub fn skipped(&self, reason: Skip) -> usize {
        self.skipped.get(&reason).copied().unwrap_or(0)
    }

    /// All of it in words, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let build = self.build.map(|build| format!(" on {build}")).unwrap_or_default();
        let (variants, file, format) = (count(self.variants, "variant"), &self.file, self.format);
        let mut notes = vec![format!("Read {variants} from {file}, {format}{build}.")];
        notes.extend(self.remarks.iter().cloned());
        notes.extend(self.skipped.iter().map(|(reason, &number)| {
            let (noun, rest) = reason.words();
            format!("Skipped {}{rest}.", count(number, noun))
        }));
        notes.extend(self.doubts.iter().map(|(doubt, number, line, text)| {
            let text = if text.is_empty() { String::new() } else { format!(": `{text}`") };
            format!("{} {doubt} (first at line {line}{text}).", count(*number, "variant"))
        }));
        notes
    }

    /// Moves here what a summary on the lines that follow has counted.
    pub(super) fn absorb(&mut self, later: &mut Self) {
        self.variants += std::mem::take(&mut later.variants);
        self.remarks.append(&mut later.remarks);
        for (reason, number) in std::mem::take(&mut later.skipped) {
            *self.skipped.entry(reason).or_default() += number;
        }
        for doubt in later.doubts.drain(..) {
            match self.doubts.iter_mut().find(|known| known.0 == doubt.0) {
                Some(known) => known.1 += doubt.1,
                None => self.doubts.push(doubt),
            }
        }
    }

    pub(super) fn skip(&mut self, reason: Skip) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    pub(super) fn doubt(&mut self, doubt: Doubt, line: usize, text: &str) {
        match self.doubts.iter_mut().find(|known| known.0 == doubt) {
            Some(known) => known.1 += 1,
            None => self.doubts.push((doubt, 1, line, shorten(text))),
        }
    }
}
