//! What sets each kind of table apart.

use super::{
    Format,
    role::{self, Names, Role::*},
};
use crate::variant::Build;

/// One kind of table, as its differences from the usual names.
pub(super) struct Dialect {
    pub format: Format,
    /// The columns that reveal it. It has them all.
    marks: &'static str,
    /// Names that come before the usual ones.
    pub first: &'static Names,
    /// Names that count only where no usual one is found.
    pub last: &'static Names,
    /// What may separate the items of a cell that lists one per transcript.
    pub lists: &'static [char],
    /// The build that the format fixes.
    pub build: Option<Build>,
}

/// A lab's own table. Here alone, a bare `AF` is the VAF.
const LAB: Dialect = Dialect {
    format: Format::Table,
    marks: "",
    first: &[],
    last: &[(Vaf, "af frequency vafn"), (PopulationAf, "gnomad exac")],
    lists: &[],
    build: None,
};

/// A table with VEP's columns, where `AF` is the frequency in 1000 Genomes.
const ANNOTATED: Dialect = Dialect { last: &[(PopulationAf, "af")], ..LAB };

const ION: Dialect = Dialect {
    format: Format::IonReporter,
    marks: "locus genotype",
    first: &[
        (Genotype, "genotype"),
        (RowType, "type"),
        (Vaf, "allelefrequency frequency"),
        (AltCount, "allelecoverage"),
        (MinimalAlt, "normalizedalt"),
    ],
    last: &[(Vaf, "alleleratio")],
    lists: &['|', ','],
    build: None,
};

const DBNSFP: Dialect = Dialect {
    format: Format::DbNsfp,
    marks: "chr pos1based aaref hg19chr",
    lists: &[';'],
    build: Some(Build::Grch38),
    ..LAB
};

const DIALECTS: &[Dialect] = &[
    ION,
    Dialect {
        marks: "rowtype func1gene",
        first: &[(RowType, "rowtype"), (Filter, "call"), (Vaf, "infoaaf"), (Depth, "info1fdp+info1dp")],
        lists: &[],
        ..ION
    },
    Dialect { format: Format::Maf, marks: "tumorseqallele#", ..ANNOTATED },
    Dialect {
        format: Format::Vep,
        marks: "uploadedvariation location allele",
        first: &[
            (Upload, "uploadedvariation"),
            (Chrom, "location"),
            (Pos, "location"),
            (Ref, "refallele usedref givenref"),
            (Alt, "allele"),
            (Sample, "ind"),
        ],
        ..ANNOTATED
    },
    Dialect {
        format: Format::ClinVarSummary,
        marks: "alleleid assembly positionvcf",
        first: &[
            (Pos, "positionvcf"),
            (Ref, "referenceallelevcf"),
            (Alt, "alternateallelevcf"),
            (Protein, "name"),
        ],
        ..LAB
    },
    DBNSFP,
    Dialect {
        marks: "hg19chr hg19pos1based aaref",
        first: &[(Chrom, "hg19chr"), (Pos, "hg19pos1based")],
        build: Some(Build::Grch37),
        ..DBNSFP
    },
    Dialect { marks: "chr pos1based aaref", build: None, ..DBNSFP },
    Dialect { format: Format::Annovar, marks: "chr start end exonicfunc*", ..ANNOTATED },
    Dialect { marks: "afraf", ..ANNOTATED },
];

impl Dialect {
    /// The first dialect that fits the header. One on the `wanted` build goes before others.
    pub(super) fn of(keys: &[String], wanted: Option<Build>) -> &'static Self {
        let has = |mark: &str| keys.iter().any(|key| role::fits(mark, key));
        let fitting = || DIALECTS.iter().filter(|dialect| dialect.marks.split(' ').all(has));
        let first = fitting().next().unwrap_or(&LAB);
        let on_build =
            |other: &&Self| other.format == first.format && wanted.is_some() && other.build == wanted;
        fitting().find(on_build).unwrap_or(first)
    }
}
