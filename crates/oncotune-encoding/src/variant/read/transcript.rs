//! The one rule for choosing among a variant's transcripts, and the lists that tables keep them in.

use super::{
    role::{Fields, Role},
    value,
};
use crate::variant::{Consequence, ProteinChange, call::without_suffix};

pub(super) type Rank = (bool, bool, bool, bool, Consequence);

/// Sorts the preferred annotation first: the annotator's own pick; then one whose transcript overlaps the
/// variant; then MANE Select; then the canonical transcript; then the most severe consequence.
/// Ties go to the one listed first.
pub(super) fn rank<'a>(field: impl Fn(Role) -> &'a str) -> Rank {
    let consequence = consequence(field(Role::Consequence), field(Role::Region))
        .or_else(|| Consequence::of_change(ProteinChange::parse(field(Role::Protein))?.kind))
        .unwrap_or(Consequence::Other);
    let [pick, mane, canonical] = marks(field);
    (pick, consequence == Consequence::Intergenic, mane, canonical, consequence)
}

/// Whether an annotation lacks each of the annotator's marks, from the weightiest.
#[inline]
pub(super) fn marks<'a>(field: impl Fn(Role) -> &'a str) -> [bool; 3] {
    let lacks = |text| matches!(text, "" | "." | "0" | "NO" | "MANE_Plus_Clinical" | "Plus_Clinical");
    [lacks(field(Role::Pick)), lacks(field(Role::Mane)), lacks(field(Role::Canonical))]
}

/// The first of the lowest [`rank`] among annotations with their [`marks`].
///
/// Only the best marked are ranked, unless none of them overlaps the variant.
pub(super) fn choose<T>(annotations: &[(T, [bool; 3])], mut rank: impl FnMut(&T) -> Rank) -> Option<&T> {
    let mut best_up_to = |marks| {
        let marked = annotations.iter().filter(|annotation| annotation.1 <= marks);
        marked.map(|annotation| (&annotation.0, rank(&annotation.0))).min_by_key(|ranked| ranked.1)
    };
    match best_up_to(annotations.iter().map(|annotation| annotation.1).min()?)? {
        (chosen, (_, false, ..)) => Some(chosen),
        _ => Some(best_up_to([true; 3])?.0),
    }
}

/// The stated consequence or, where that says nothing, what the region of the gene implies.
pub(super) fn consequence(stated: &str, region: &str) -> Option<Consequence> {
    match Consequence::parse(stated) {
        vague @ (None | Some(Consequence::Other)) if !region.is_empty() => {
            // Ion Reporter writes `gene:region:transcript`.
            Consequence::parse(region.split(':').nth(1).unwrap_or(region)).or(vague)
        }
        known => known,
    }
}

const LISTED: [Role; 10] = [
    Role::Consequence,
    Role::Protein,
    Role::Region,
    Role::Transcript,
    Role::Gene,
    Role::Exon,
    Role::ResidueNumber,
    Role::MinimalAlt,
    Role::Mane,
    Role::Canonical,
];

/// Reduces fields that list one item per transcript to the chosen transcript's items. The separator is
/// the first of `separators` that any of them has. With `allele`, only items about that allele count.
///
/// Says whether there was an item to choose; if not, the fields are emptied.
pub(super) fn choose_from_lists(fields: &mut Fields<'_>, separators: &[char], allele: Option<&str>) -> bool {
    let has = |separator: &&char| LISTED.iter().any(|&role| fields[role].contains(**separator));
    let Some(&separator) = separators.iter().find(has).or(separators.first()) else { return true };
    let lists = LISTED.map(|role| fields[role].split(separator).map(str::trim).collect::<Vec<_>>());
    let length =
        LISTED.iter().position(|&role| !fields[role].is_empty()).map_or(1, |first| lists[first].len());

    // Ion Reporter's table view leaves out empty items, so its coding lists hold the exonic transcripts only.
    let regions = &lists[2];
    let exonic: Vec<_> = (0..regions.len()).filter(|&index| regions[index] == "exonic").collect();
    let item = |role: Role, index: usize| {
        let Some(list) = LISTED.iter().position(|&listed| listed == role).map(|at| &lists[at]) else {
            return "";
        };
        let index = match exonic.get(index) {
            _ if list.len() == length => index,
            Some(&among_all) if list.len() == regions.len() => among_all,
            _ => 0,
        };
        if list[index] == "." { "" } else { list[index] }
    };
    let is_about_allele =
        |&index: &usize| allele.is_none_or(|allele| item(Role::MinimalAlt, index) == allele);
    let chosen = (0..length).filter(is_about_allele).min_by_key(|&index| rank(|role| item(role, index)));

    for role in LISTED {
        fields[role] = chosen.map_or("", |index| item(role, index));
    }
    if let Some((gene, _)) = fields[Role::Region].split_once(':') {
        fields[Role::Gene] = gene;
    }
    chosen.is_some()
}

/// The alleles of the shortest VCF record that says the same, as Ion Reporter normalises them.
pub(super) fn minimal<'a>(reference: &'a str, alternate: &'a str) -> (&'a str, &'a str) {
    let (reference, alternate) = without_suffix(reference, alternate, 1);
    let shared = reference.bytes().zip(alternate.bytes()).take_while(|(a, b)| a.is_ascii() && a == b).count();
    let cut = shared.min(reference.len().min(alternate.len()).saturating_sub(1));
    (&reference[cut..], &alternate[cut..])
}

/// Spreads the first of ANNOVAR's `gene:transcript:exon:c.:p.` items that has a protein change over the fields.
/// All its items share one consequence, and none is marked.
pub(super) fn choose_from_aa_change(fields: &mut Fields<'_>) {
    let protein = fields[Role::Protein];
    let list = if memchr::memchr_iter(b':', protein.as_bytes()).any(|at| protein[at..].starts_with(":exon")) {
        std::mem::take(&mut fields[Role::Protein])
    } else {
        fields[Role::AaChange]
    };
    if list.is_empty() || !fields[Role::Protein].is_empty() {
        return;
    }
    let items =
        || list.split([',', ';']).flat_map(|item| item.split("\\x3b")).filter(|item| item.contains(':'));
    let Some(item) = items().find(|item| item.contains(":p.")).or_else(|| items().next()) else { return };
    for (index, part) in item.split(':').enumerate() {
        let role = match index {
            _ if part.starts_with("exon") => Role::Exon,
            _ if part.starts_with("p.") => Role::Protein,
            0 if !part.starts_with("NM_") => Role::Gene,
            0 | 1 => Role::Transcript,
            _ => continue,
        };
        fields[role] = part;
    }
}

/// A protein change from VEP's `Amino_acids` and `Protein_position`, or dbNSFP's residues.
pub(super) fn spell_change(fields: &Fields<'_>, consequence: Option<Consequence>) -> Option<String> {
    let residues = fields[Role::Residues];
    let (old, new) = residues.split_once('/').unwrap_or((residues, fields[Role::NewResidue]));
    let start: u32 = value::position(fields[Role::ResidueNumber].split(['-', '/']).next()?, None).ok()??;
    let first = old.get(..1)?.trim_matches('-');
    Some(match (old, new) {
        _ if consequence == Some(Consequence::Frameshift) => format!("p.{first}{start}fs"),
        (_, "") => format!("p.{first}{start}="),
        ("-", _) => format!("p.{start}_{}ins{new}", start.checked_add(1)?),
        (_, "-") => format!("p.{first}{start}del"),
        _ if old.len() == 1 && new.len() == 1 => format!("p.{old}{start}{new}"),
        _ => format!("p.{first}{start}delins{new}"),
    })
}
