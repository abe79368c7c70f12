//! Variants as a table of canonical columns.

use super::{
    Build, Chromosome, ClinicalSignificance, Consequence, ProteinChange, Variant,
    call::{BaseChange, is_bases},
};
use crate::{Column, Error, Place, Result, Table, table::dictionary::Dictionary};

/// The canonical columns that describe a variant. A table of variants may also have `transcript`,
/// `stars` and `build`.
pub const COLUMNS: [&str; 13] = [
    "chrom",
    "pos",
    "ref",
    "alt",
    "sample",
    "gene",
    "consequence",
    "protein_change",
    "exon",
    "vaf",
    "depth",
    "population_af",
    "clinvar",
];

enum Getter {
    Text(fn(&Variant) -> &str),
    Number(fn(&Variant) -> Option<f64>),
}

const GETTERS: [(&str, Getter); 16] = [
    ("chrom", Getter::Text(|v| v.chromosome.as_ref().map_or("", Chromosome::name))),
    ("pos", Getter::Number(|v| v.position.map(f64::from))),
    ("ref", Getter::Text(|v| &v.reference)),
    ("alt", Getter::Text(|v| &v.alternate)),
    ("sample", Getter::Text(|v| &v.sample)),
    ("gene", Getter::Text(|v| &v.gene)),
    ("consequence", Getter::Text(|v| v.consequence.map_or("", Consequence::name))),
    ("protein_change", Getter::Text(|v| &v.protein_change)),
    ("exon", Getter::Number(|v| v.exon.map(f64::from))),
    ("vaf", Getter::Number(|v| v.vaf)),
    ("depth", Getter::Number(|v| v.depth.map(f64::from))),
    ("population_af", Getter::Number(|v| v.population_af)),
    ("clinvar", Getter::Text(|v| label(v.clinvar))),
    ("transcript", Getter::Text(|v| &v.transcript)),
    ("stars", Getter::Number(|v| v.stars.map(f64::from))),
    ("build", Getter::Text(|v| v.build.map_or("", Build::name))),
];

fn label(significance: Option<ClinicalSignificance>) -> &'static str {
    match significance {
        Some(ClinicalSignificance::Pathogenic) => "pathogenic",
        Some(ClinicalSignificance::Benign) => "benign",
        _ => "",
    }
}

pub(super) fn is_canonical(name: &str) -> bool {
    GETTERS.iter().any(|getter| getter.0 == name)
}

/// The canonical columns that `wanted` accepts.
pub(super) fn canonical<'a>(
    variants: impl Iterator<Item = &'a Variant> + Clone,
    wanted: impl Fn(&str) -> bool,
) -> Vec<Column> {
    let column = |(name, getter): &(&str, Getter)| match getter {
        Getter::Number(get) => Column::numbers(name, variants.clone().map(|v| get(v).unwrap_or(f64::NAN))),
        Getter::Text(get) => {
            let mut dictionary = Dictionary::default();
            let codes = variants.clone().map(|variant| dictionary.code(get(variant))).collect();
            Column::coded(name, codes, dictionary.into_levels())
        }
    };
    GETTERS.iter().filter(|getter| wanted(getter.0)).map(column).collect()
}

impl Table {
    /// A table of variants that were built in code, with every canonical column.
    ///
    /// A variant without a population frequency counts as absent from the population.
    /// It is an error if a position is 0, an allele is not bases or `-`, a protein change cannot be
    /// [read](ProteinChange::parse), or a frequency lies outside 0 to 1. What is not known may stay empty.
    pub fn from_variants(variants: &[Variant]) -> Result<Self> {
        for (row, variant) in variants.iter().enumerate() {
            check(variant).map_err(|(column, value, problem)| Error::Cell {
                place: Place::Row(row),
                column: column.into(),
                value,
                problem: problem.into(),
            })?;
        }
        Self::new(canonical(variants.iter(), |_| true))
    }
}

/// The error is the column, value and problem of the first field that cannot be right.
fn check(variant: &Variant) -> Result<(), (&'static str, String, &'static str)> {
    if variant.position == Some(0) {
        return Err(("pos", "0".into(), "is not a position, which counts from 1"));
    }
    for (column, allele) in [("ref", &variant.reference), ("alt", &variant.alternate)] {
        if !matches!(allele.as_str(), "" | "-") && !is_bases(allele) {
            return Err((column, allele.clone(), "is not one allele of A, C, G, T and N, or `-` for none"));
        }
    }
    let change = &variant.protein_change;
    if !change.is_empty() && ProteinChange::parse(change).is_none() {
        return Err((
            "protein_change",
            change.clone(),
            "is not a protein change such as `p.Val617Phe` or `p.?`",
        ));
    }
    for (column, value) in [("vaf", variant.vaf), ("population_af", variant.population_af)] {
        if let Some(value) = value.filter(|value| *value < 0.0 || *value > 1.0) {
            return Err((column, value.to_string(), "is not a fraction from 0 to 1"));
        }
    }
    Ok(())
}

/// A column that the table may lack. Having it twice is still an error.
pub(super) fn optional<'a>(table: &'a Table, name: &str) -> Result<Option<&'a Column>> {
    table.has(name).then(|| table.column(name)).transpose()
}

/// A text column in which each distinct text has been interpreted once.
pub(super) struct Decoded<T> {
    codes: Vec<u32>,
    values: Vec<T>,
}

impl<T> Decoded<T> {
    /// An absent column is missing in every row.
    pub(super) fn new(table: &Table, name: &str, decode: impl Fn(&str) -> T) -> Result<Self> {
        let (codes, levels) = optional(table, name)?.map(Column::to_codes).unwrap_or_default();
        Ok(Self { codes: codes.into_owned(), values: levels.iter().map(|level| decode(level)).collect() })
    }

    pub(super) fn get(&self, row: usize) -> Option<&T> {
        self.values.get(*self.codes.get(row)? as usize)
    }
}

/// An absent column is NaN in every row.
pub(super) fn numbers(table: &Table, name: &str) -> Result<Vec<f64>> {
    optional(table, name)?.map_or(Ok(vec![f64::NAN; table.rows()]), |column| Ok(column.to_numbers()?.into()))
}

/// The place and alleles of each row of a table.
pub(super) struct Sites {
    chromosomes: Decoded<Chromosome>,
    positions: Vec<f64>,
    references: Decoded<String>,
    alternates: Decoded<String>,
}

impl Sites {
    /// Falls back on the paper's `chr` and `POS`.
    pub(super) fn of(table: &Table) -> Result<Self> {
        let either = |name, feature| if table.has(name) { name } else { feature };
        Ok(Self {
            chromosomes: Decoded::new(table, either("chrom", "chr"), Chromosome::new)?,
            positions: numbers(table, either("pos", "POS"))?,
            references: Decoded::new(table, "ref", str::to_ascii_uppercase)?,
            alternates: Decoded::new(table, "alt", str::to_ascii_uppercase)?,
        })
    }

    pub(super) fn chromosome(&self, row: usize) -> Option<&Chromosome> {
        self.chromosomes.get(row)
    }

    pub(super) fn change(&self, row: usize) -> Option<BaseChange<'_>> {
        BaseChange::new(self.references.get(row)?, self.alternates.get(row)?)
    }

    /// The position in VCF's convention.
    pub(super) fn position(&self, row: usize) -> Option<u32> {
        let written = Some(self.positions[row]).filter(|&position| position >= 1.0)? as u32;
        Some(self.change(row).map_or(written, |change| change.position(written)))
    }

    /// Equal for two rows exactly when their [`VariantKey`](super::VariantKey)s are.
    pub(super) fn key(&self, row: usize) -> Option<(&Chromosome, u32, &str, &str)> {
        let change = self.change(row)?;
        Some((self.chromosome(row)?, self.position(row)?, change.removed, change.added))
    }
}
