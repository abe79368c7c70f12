//! The variables that the paper tried and left out of its tree.
//!
//! Its supplement defines them, and was not at hand; the residue classes are the textbook ones.

use super::calls::{decode, items};
use super::catalogue::Role;
use super::{Sources, Variables};
use crate::variant::{AminoAcid, ChangeKind, ProteinChange};
use crate::{Column, Result, read::cell};

const RESIDUE_CLASSES: [(&str, &str); 3] =
    [("Charge", "DEHKR"), ("Hydrophobicity", "ACFILMPVW"), ("Essential", "FHIKLMTVW")];

pub(super) fn add(sources: &Sources<'_>, variables: &mut Variables) -> Result<()> {
    for (name, role) in [("InterPro", Role::Domain), ("PPI", Role::Interaction)] {
        let columns = sources.of(role).map(is_listed).collect::<Result<Vec<_>>>()?;
        if !columns.is_empty() {
            let rows = 0..sources.table.rows();
            variables.add_call(name, rows.map(|row| f64::from(columns.iter().any(|listed| listed[row]))))?;
        }
    }
    let first = |role| sources.of(role).next();
    if let (Some(from), Some(to)) = (first(Role::Reference), first(Role::Alternate)) {
        let is_purine = |base: &str| {
            ["A", "G", "C", "T"].iter().position(|one| one.eq_ignore_ascii_case(base)).map(|i| i < 2)
        };
        let pairs = lenient(from, is_purine)?.into_iter().zip(lenient(to, is_purine)?);
        variables
            .add_call("Transition", pairs.map(|(from, to)| bit(from.zip(to).map(|(from, to)| from == to))))?;
    }
    if let Some(exons) = first(Role::Exon) {
        let text = |text: &str| Some(text.split('/').next().and_then(cell::number).map(|exon| exon == 1.0));
        let is_first =
            decode(exons, |exon| Some((!exon.is_nan()).then_some(exon == 1.0)), text, String::new)?;
        variables.add_call("First_exon", is_first.into_iter().map(bit))?;
    }
    if let Some(changes) = residues(sources)? {
        for (name, class) in RESIDUE_CLASSES {
            let differs =
                |[from, to]: [AminoAcid; 2]| class.contains(from.letter()) != class.contains(to.letter());
            variables.add_call(name, changes.iter().map(|change| bit(change.map(differs))))?;
        }
    }
    Ok(())
}

/// The two residues of each missense change.
fn residues(sources: &Sources<'_>) -> Result<Option<Vec<Option<[AminoAcid; 2]>>>> {
    let first = |role| sources.of(role).next();
    let residue =
        |text: &str| AminoAcid::from_letter(text.parse().ok()?).filter(|one| one.grantham(*one).is_some());
    if let (Some(from), Some(to)) = (first(Role::ReferenceResidue), first(Role::AlternateResidue)) {
        let pairs = lenient(from, residue)?.into_iter().zip(lenient(to, residue)?);
        return Ok(Some(pairs.map(|(from, to)| Some([from?, to?])).collect()));
    }
    if let Some(column) = first(Role::Residues) {
        let pair =
            |text: &str| text.split_once('/').and_then(|(from, to)| Some([residue(from)?, residue(to)?]));
        return lenient(column, pair).map(Some);
    }
    let change = |text: &str| {
        let change = ProteinChange::parse(text).filter(|change| change.kind == ChangeKind::Missense)?;
        Some([change.reference?, *change.alternate.first()?])
    };
    first(Role::ProteinChange).map(|column| lenient(column, change)).transpose()
}

/// Whether each cell names anything, or counts more than 0.
fn is_listed(column: &Column) -> Result<Vec<bool>> {
    let names_one =
        |text: &str| items(text).any(|item| cell::number_or_missing(item).is_none_or(|count| count > 0.0));
    decode(column, |count| Some(count > 0.0), |text| Some(names_one(text)), String::new)
}

/// A cell that does not parse is missing: an indel, say, is neither transition nor transversion.
fn lenient<T: Copy>(column: &Column, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<Option<T>>> {
    decode(column, |_| Some(None), |text| Some(parse(text)), String::new)
}

fn bit(value: Option<bool>) -> f64 {
    value.map_or(f64::NAN, f64::from)
}
