//! The 14 features of Pellegrino et al. (2023), Tables 1 to 3.

use super::{
    AminoAcid::{self, *},
    COLUMNS, ChangeKind, Consequence, ProteinChange,
    columns::{Decoded, Sites, numbers, optional},
};
use crate::{Column, Result, Table, error::list};

/// The names of the myeloid paper's features, in the order of its Table 1.
pub const PAPER_FEATURES: [&str; 14] = [
    "chr",
    "POS",
    "TypeBin",
    "Exon",
    "Freq",
    "MAFbin",
    "Coverage",
    "Protbin",
    "aarefbin",
    "aamutbin",
    "aarefChemical",
    "aamutChemicalVal",
    "Grantham",
    "varEffectBin",
];

/// Each residue's value in Table 3, in the order of the codes 1 to 21 of Table 1.
/// Table 3 omits selenocysteine; it takes the unused value next to cysteine's.
#[rustfmt::skip]
const RESIDUES: [(AminoAcid, f64); 21] = [
    (Arg, 4.3), (His, 4.1), (Lys, 4.2), (Asp, 3.1), (Glu, 3.2), (Ser, 2.5), (Thr, 2.6),
    (Asn, 2.3), (Gln, 2.4), (Trp, 1.8), (Sec, 2.2), (Gly, 1.9), (Pro, 1.6), (Ala, 1.1),
    (Val, 1.7), (Ile, 1.3), (Leu, 1.4), (Met, 1.5), (Phe, 1.2), (Tyr, 2.7), (Cys, 2.1),
];

/// The code of a stop, a frameshift or an in-frame indel.
const NOT_A_RESIDUE: f64 = 22.0;

/// The protein features of a variant that has no usable protein change.
const NO_CHANGE: [f64; 6] = [0.0, 0.0, 0.0, 0.0, 0.0, -1.0];

/// The canonical column that `table` lacks for one of the [`PAPER_FEATURES`], if it lacks one.
pub(crate) fn absent_source(table: &Table, feature: &str) -> Option<&'static str> {
    let sources: &[&str] = match feature {
        _ if table.has(feature) => return None,
        "chr" => &["chrom"],
        "POS" => &["pos"],
        "TypeBin" => &["ref", "alt"],
        "Exon" => &["exon"],
        "Freq" => &["vaf"],
        "MAFbin" => &["population_af"],
        "Coverage" => &["depth"],
        "varEffectBin" if !table.has("protein_change") => &["consequence"],
        _ if feature == "varEffectBin" => return None,
        _ => &["protein_change"],
    };
    sources.iter().copied().find(|source| !table.has(source))
}

/// The [`PAPER_FEATURES`] of a table of variants, as columns of numbers.
///
/// A column that already has a feature's exact name is taken as it is. A feature whose source column
/// is absent is missing throughout, and the result's notes say so.
///
/// | Feature | Value |
/// |---|---|
/// | `chr` | 1 to 22; X is 23, Y 24, the mitochondrion 25; missing on other contigs |
/// | `POS` | The position that a minimal VCF record has, whatever the file's indel convention |
/// | `TypeBin` | One base 0, several bases 1, indel 2 |
/// | `Exon` | The exon, or 0 for a variant that is known to lie outside coding sequence and has none |
/// | `Freq`, `Coverage` | The VAF as a fraction, and the depth in reads |
/// | `MAFbin` | The population frequency, or -1 where there is none |
/// | `Protbin` | No usable protein change 0, synonymous 1, changed 2 |
/// | `aarefbin`, `aamutbin` | Residue 1 to 21; 22 for a stop, frameshift or in-frame indel; 0 for none |
/// | `aarefChemical`, `aamutChemicalVal` | The side chain's value in the paper's Table 3, or 0 |
/// | `Grantham` | 5 to 215 for a missense change, otherwise -1 |
/// | `varEffectBin` | Synonymous 0, missense 1, nonsense 2, frameshift 3, otherwise -1 |
///
/// The six protein features are missing where the protein change cannot be read.
pub fn paper_features(table: &Table) -> Result<Table> {
    let sites = Sites::of(table)?;
    let consequences = Decoded::new(table, "consequence", Consequence::parse)?;
    let changes = Decoded::new(table, "protein_change", |text| {
        let change = ProteinChange::parse(text);
        (change.as_ref().map(|change| change.kind), change.as_ref().map_or([f64::NAN; 6], protein_features))
    })?;
    let kind = |row| changes.get(row).and_then(|change| change.0);
    let consequence = |row| {
        let stated = consequences.get(row).copied().flatten();
        let is_vague = matches!(stated, None | Some(Consequence::Other | Consequence::SpliceRegion));
        kind(row).filter(|_| is_vague).and_then(Consequence::of_change).or(stated)
    };
    let is_outside_exons =
        |row| consequence(row).map_or(kind(row) == Some(ChangeKind::Unknown), |class| !class.is_coding());

    let each = |value: &dyn Fn(usize) -> Option<f64>| -> Vec<f64> {
        (0..table.rows()).map(|row| value(row).unwrap_or(f64::NAN)).collect()
    };
    let filled = |name, default: &dyn Fn(usize) -> Option<f64>| -> Result<Vec<f64>> {
        let values = numbers(table, name)?;
        Ok(each(&|row| if values[row].is_nan() { default(row) } else { Some(values[row]) }))
    };
    let (mut columns, mut absent) = (Vec::new(), Vec::new());
    for (index, name) in PAPER_FEATURES.into_iter().enumerate() {
        let values = match (name, optional(table, name)?, absent_source(table, name)) {
            (_, _, Some(source)) => {
                absent.push((source, name));
                each(&|_| None)
            }
            ("chr", ..) => each(&|row| sites.chromosome(row)?.number().map(f64::from)),
            ("POS", ..) => each(&|row| sites.position(row).map(f64::from)),
            (_, Some(stated), _) => stated.to_numbers()?.into_owned(),
            ("TypeBin", ..) => each(&|row| {
                sites.change(row).map(|change| match (change.removed.len(), change.added.len()) {
                    (removed, added) if removed != added => 2.0,
                    (bases, _) => f64::from(bases > 1),
                })
            }),
            ("Exon", ..) => filled("exon", &|row| is_outside_exons(row).then_some(0.0))?,
            ("Freq", ..) => numbers(table, "vaf")?,
            ("MAFbin", ..) => filled("population_af", &|_| Some(-1.0))?,
            ("Coverage", ..) => numbers(table, "depth")?,
            ("varEffectBin", ..) => each(&|row| Some(effect_code(consequence(row)))),
            _ => each(&|row| Some(changes.get(row).map_or(&NO_CHANGE, |change| &change.1)[index - 7])),
        };
        columns.push(Column::numbers(name, values));
    }
    let notes = absent.chunk_by(|a, b| a.0 == b.0).map(|features| {
        let (source, names) = (features[0].0, list(features.iter().map(|feature| feature.1)));
        format!("Nothing gives `{source}`, so every row is missing {names}.")
    });
    Ok(Table::new(columns)?.with_notes(notes))
}

/// All the canonical [`COLUMNS`], empty where `table` lacks one, and then its [`paper_features`] with their notes.
pub fn with_paper_features(table: &Table) -> Result<Table> {
    let empty = |name| Column::numbers(name, std::iter::repeat_n(f64::NAN, table.rows()));
    let described = COLUMNS.map(|name| table.column(name).map_or_else(|_| empty(name), Column::clone));
    let features = paper_features(table)?;
    Ok(Table::new(described.iter().chain(features.columns()).cloned())?.with_notes(features.notes().to_vec()))
}

/// `Protbin`, `aarefbin`, `aamutbin`, `aarefChemical`, `aamutChemicalVal` and `Grantham`.
fn protein_features(change: &ProteinChange) -> [f64; 6] {
    let encode = |residue: Option<AminoAcid>| match RESIDUES.iter().position(|row| Some(row.0) == residue) {
        Some(index) => (index as f64 + 1.0, RESIDUES[index].1),
        None if residue == Some(Ter) => (NOT_A_RESIDUE, 0.0),
        None => (0.0, 0.0),
    };
    let old = encode(change.reference);
    let (effect, new) = match change.kind {
        ChangeKind::Splice | ChangeKind::StartLost | ChangeKind::NoProtein | ChangeKind::Unknown => {
            return NO_CHANGE;
        }
        ChangeKind::Synonymous => (1.0, (old.0, 0.0)),
        ChangeKind::Missense | ChangeKind::Extension => (2.0, encode(change.alternate.first().copied())),
        _ => (2.0, (NOT_A_RESIDUE, 0.0)),
    };
    [effect, old.0, new.0, old.1, new.1, change.grantham().map_or(-1.0, f64::from)]
}

fn effect_code(consequence: Option<Consequence>) -> f64 {
    match consequence {
        Some(Consequence::Synonymous) => 0.0,
        Some(Consequence::Missense) => 1.0,
        Some(Consequence::Nonsense) => 2.0,
        Some(Consequence::Frameshift) => 3.0,
        _ => -1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::variant::Variant;

    fn rows(table: &Table) -> Vec<String> {
        let features = paper_features(table).unwrap();
        let cells = |row| features.columns().iter().map(move |column| column.get(row).unwrap_or("_".into()));
        (0..table.rows()).map(|row| cells(row).collect::<Vec<_>>().join(" ")).collect()
    }

    #[test]
    fn codes_are_those_of_the_papers_tables() {
        let at = |reference, alternate, change| {
            Variant::new("X", 100, reference, alternate).protein_change(change)
        };
        let table = Table::from_variants(&[
            at("G", "T", "p.Val617Phe").exon(14).vaf(0.3).depth(900).population_af(0.001),
            at("GC", "AA", "p.R213*"),
            at("AT", "-", "p.W288Cfs*12"),
            at("G", "A", "p.Leu422="),
            at("CTTT", "C", "p.G104del"),
            at("G", "A", "p.?"),
            at("G", "A", "p.V6E").consequence(Consequence::Missense),
        ]);
        // Only a file can give a change that cannot be read.
        let table = table.unwrap();
        let changes = table.column("protein_change").unwrap().clone();
        let changes = (0..7).map(|row| changes.get(row).unwrap().replace("p.V6E", "gibberish"));
        let table = table.with_column(Column::text("protein_change", changes)).unwrap();
        assert_eq!(
            rows(&table),
            [
                "23 100 0 14 0.3 0.001 900 2 15 19 1.7 1.2 50 1",
                "23 100 1 _ _ -1 _ 2 1 22 4.3 0 -1 2",
                "23 99 2 _ _ -1 _ 2 10 22 1.8 0 -1 3",
                "23 100 0 _ _ -1 _ 1 17 17 1.4 0 -1 0",
                "23 100 2 _ _ -1 _ 2 12 22 1.9 0 -1 -1",
                "23 100 0 0 _ -1 _ 0 0 0 0 0 -1 -1",
                "23 100 0 _ _ -1 _ _ _ _ _ _ _ 1",
            ]
        );
        assert_eq!(rows(&paper_features(&table).unwrap()), rows(&table));
    }

    #[test]
    fn an_absent_source_is_missing_and_named() {
        let table = Table::from_variants(&[Variant::new("2", 5, "A", "C").vaf(0.5)]).unwrap();
        let table = table.without(["population_af", "exon", "protein_change", "consequence"]).unwrap();
        assert_eq!(rows(&table), ["2 5 0 _ 0.5 _ _ _ _ _ _ _ _ _"]);
        let features = paper_features(&table).unwrap();
        assert_eq!(features.notes()[1], "Nothing gives `population_af`, so every row is missing `MAFbin`.");
    }

    #[test]
    fn a_variant_in_code_that_cannot_be_right_is_refused() {
        let jak2 = Variant::new("9", 5_073_770, "G", "T");
        for (variant, words) in [
            (jak2.clone().vaf(31.0), "`vaf`: `31` is not a fraction from 0 to 1"),
            (jak2.clone().protein_change("c.1849G>T"), "`protein_change`: `c.1849G>T` is not a protein"),
            (Variant::new("9", 5, "G", "T,A"), "`alt`: `T,A` is not one allele"),
            (Variant::new("9", 0, "G", "T"), "`pos`: `0` is not a position"),
        ] {
            let error = Table::from_variants(&[jak2.clone(), variant]).unwrap_err().to_string();
            assert!(error.starts_with(&format!("row 1, column {words}")), "{error}");
        }
    }
}
