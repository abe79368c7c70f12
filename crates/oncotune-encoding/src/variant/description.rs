//! What a variant is and where it lies in its protein, beyond the paper's features. No label is involved.

use serde::{Deserialize, Serialize};

use super::{
    ChangeKind, Consequence, ProteinChange,
    columns::{Decoded, Sites, numbers},
};
use crate::{Column, Result, Table};

/// The lower triangle of BLOSUM62 (Henikoff and Henikoff 1992), in the order of [`AminoAcid`](super::AminoAcid).
const BLOSUM62: [&[i8]; 20] = [
    &[5],
    &[0, 8],
    &[2, -1, 5],
    &[-2, -1, -1, 6],
    &[0, 0, 1, 2, 5],
    &[-1, -1, 0, 0, 0, 4],
    &[-1, -2, -1, -1, -1, 1, 5],
    &[0, 1, 0, 1, 0, 1, 0, 6],
    &[1, 0, 1, 0, 2, 0, -1, 0, 5],
    &[-3, -2, -3, -4, -3, -3, -2, -4, -2, 11],
    &[-2, -2, -2, -1, -2, 0, -2, 0, -2, -2, 6],
    &[-2, -2, -1, -1, -1, -1, -1, -2, -1, -4, -2, 7],
    &[-1, -2, -1, -2, -1, 1, 0, -2, -1, -3, 0, -1, 4],
    &[-3, -3, -2, -3, -2, -2, 0, -3, -2, -3, -3, -2, 0, 4],
    &[-3, -3, -3, -3, -3, -2, -1, -3, -3, -3, -4, -3, -1, 3, 4],
    &[-2, -3, -2, -4, -3, -2, -1, -3, -2, -2, -4, -3, -1, 1, 2, 4],
    &[-1, -2, -1, -3, -2, -1, -1, -2, 0, -1, -3, -2, -1, 1, 1, 2, 5],
    &[-3, -1, -3, -3, -3, -2, -2, -3, -3, 1, -3, -4, -2, -1, 0, 0, 0, 6],
    &[-2, 2, -2, -3, -2, -2, -2, -2, -1, 2, -3, -3, -2, -1, -1, -1, -1, 3, 7],
    &[-3, -3, -3, -3, -4, -1, -1, -3, -3, -2, -3, -3, 0, -1, -1, -1, -1, -2, -2, 9],
];

/// Hydropathy (Kyte and Doolittle 1982), in the same order.
#[rustfmt::skip]
const HYDROPATHY: [f64; 20] = [
    -4.5, -3.2, -3.9, -3.5, -3.5, -0.8, -0.7, -3.5, -3.5, -0.9,
    -0.4, -1.6, 1.8, 4.2, 4.5, 3.8, 1.9, 2.8, -1.3, 2.5,
];

/// The side chain's volume (Grantham 1974), in the same order.
#[rustfmt::skip]
const VOLUME: [f64; 20] = [
    124.0, 96.0, 119.0, 54.0, 83.0, 32.0, 61.0, 56.0, 85.0, 170.0,
    3.0, 32.5, 31.0, 84.0, 111.0, 111.0, 105.0, 132.0, 136.0, 55.0,
];

/// Consequences that tend to share their fate within a gene, from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Class {
    Synonymous,
    Other,
    Missense,
    Inframe,
    /// Nonsense, frameshift, splice site and lost start.
    Truncating,
}

impl Class {
    pub(crate) const COUNT: usize = 5;
}

/// Each row's class and residue, and its label-free features.
pub(crate) struct Description {
    pub(crate) classes: Vec<Class>,
    /// From 1; 0 where it is not known.
    pub(crate) residues: Vec<u32>,
    pub(crate) columns: Vec<Column>,
}

impl Description {
    /// `paper` holds the table's paper features.
    pub(crate) fn of(table: &Table, paper: &Table) -> Result<Self> {
        let sites = Sites::of(table)?;
        let effects = numbers(paper, "varEffectBin")?;
        let consequences = Decoded::new(table, "consequence", Consequence::parse)?;
        let changes = Decoded::new(table, "protein_change", |text| {
            ProteinChange::parse(text).map(|change| (change.kind, change.position, substitution(&change)))
        })?;
        let change = |row| changes.get(row).copied().flatten();
        let class = |row: usize| {
            let implied = change(row).and_then(|change| Consequence::of_change(change.0));
            let either = [consequences.get(row).copied().flatten(), implied];
            match effects[row] {
                0.0 => Class::Synonymous,
                1.0 => Class::Missense,
                2.0 | 3.0 => Class::Truncating,
                _ if either.contains(&Some(Consequence::Splice)) => Class::Truncating,
                _ if either.contains(&Some(Consequence::StartLost)) => Class::Truncating,
                _ if either.contains(&Some(Consequence::Inframe)) => Class::Inframe,
                _ => Class::Other,
            }
        };
        let rows = || 0..table.rows();
        let classes: Vec<_> = rows().map(class).collect();
        let residues: Vec<_> =
            rows().map(|row| change(row).and_then(|change| change.1).unwrap_or(0)).collect();
        let bases: Vec<_> = rows().map(|row| sites.change(row)).collect();

        let column = |name, value: &dyn Fn(usize) -> Option<f64>| {
            Column::numbers(name, rows().map(|row| value(row).unwrap_or(f64::NAN)))
        };
        let property = |index: usize| move |row| Some(change(row)?.2?[index]);
        let columns = vec![
            column("residue", &|row| (residues[row] > 0).then(|| residues[row].into())),
            column("consequence_class", &|row| {
                (!effects[row].is_nan()).then(|| f64::from(classes[row] as u8))
            }),
            column("blosum62", &property(0)),
            column("hydropathy_change", &property(1)),
            column("volume_change", &property(2)),
            column("base_change", &|row| {
                bases[row].and_then(|bases| base_change(bases.removed, bases.added))
            }),
            column("length_change", &|row| {
                bases[row].map(|bases| bases.added.len() as f64 - bases.removed.len() as f64)
            }),
        ];
        Ok(Self { classes, residues, columns })
    }
}

/// BLOSUM62, and the changes in hydropathy and volume, for a missense change between standard residues.
fn substitution(change: &ProteinChange) -> Option<[f64; 3]> {
    let old = change.reference.filter(|_| change.kind == ChangeKind::Missense)? as usize;
    let new = *change.alternate.first()? as usize;
    let score = BLOSUM62.get(old.max(new))?[old.min(new)];
    Some([score.into(), HYDROPATHY[new] - HYDROPATHY[old], VOLUME[new] - VOLUME[old]])
}

/// The six classes of single-base change, whichever the strand: transitions first.
fn base_change(old: &str, new: &str) -> Option<f64> {
    Some(match (old.as_bytes(), new.as_bytes()) {
        (b"C", b"T") | (b"G", b"A") => 0.0,
        (b"T", b"C") | (b"A", b"G") => 1.0,
        (b"C", b"A") | (b"G", b"T") => 2.0,
        (b"C", b"G") | (b"G", b"C") => 3.0,
        (b"T", b"A") | (b"A", b"T") => 4.0,
        (b"T", b"G") | (b"A", b"C") => 5.0,
        _ => return None,
    })
}
