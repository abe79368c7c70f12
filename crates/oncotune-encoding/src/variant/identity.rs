//! Which rows hold the same variant, in one table or across two.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{
    AminoAcid, Build, ChangeKind, Chromosome, ProteinChange,
    columns::{Decoded, Sites, numbers},
};
use crate::{Column, Error, Result, Table, error::count};

/// The best evidence that a row has of which variant it is.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Bases(Option<&'a Chromosome>, u32, &'a str, &'a str),
    /// With the new residue, as a protein change or as the paper's `aamutbin` gives it.
    Site(Option<&'a Chromosome>, u32, Option<AminoAcid>, Option<u64>),
    Protein(Protein<'a>),
    Unknown(usize),
}

/// A gene and a change, without the details that annotators spell differently.
type Protein<'a> = (Option<&'a String>, Option<(ChangeKind, Option<u32>, Option<AminoAcid>)>);

/// Numbers the rows from 0 so that those of one variant share a number. Gives `None` for a table that
/// has neither positions nor protein changes.
///
/// A variant is known by its [`VariantKey`](super::VariantKey); without alleles, by its position and new
/// residue, which a table of the paper's 14 features also has; and without a position, by its gene and
/// protein change. Rows that may be the same variant go together, so a split by these groups never leaks.
pub fn groups(table: &Table) -> Result<Option<Vec<u32>>> {
    let has_sites = [["chrom", "pos"], ["chr", "POS"], ["gene", "pos"], ["ref", "pos"]]
        .iter()
        .any(|names| names.iter().all(|name| table.has(name)));
    if !has_sites && !table.has("protein_change") {
        return Ok(None);
    }
    let sites = Sites::of(table)?;
    let genes = Decoded::new(table, "gene", str::to_ascii_uppercase)?;
    let changes = Decoded::new(table, "protein_change", |text| {
        let change = ProteinChange::parse(text)?;
        let new = change.alternate.first().filter(|_| change.kind == ChangeKind::Missense);
        Some((change.kind, change.position, new.copied()))
    })?;
    let residues = numbers(table, "aamutbin")?;
    let protein = |row| (genes.get(row), changes.get(row).copied().flatten());

    let mut first_rows = HashMap::default();
    let mut parents = Vec::with_capacity(table.rows());
    for (row, &residue) in residues.iter().enumerate() {
        let identity = match (sites.position(row), sites.change(row)) {
            (Some(at), Some(change)) => {
                Identity::Bases(sites.chromosome(row), at, change.removed, change.added)
            }
            (Some(at), None) => {
                let code = (!residue.is_nan()).then(|| residue.to_bits());
                Identity::Site(sites.chromosome(row), at, protein(row).1.and_then(|change| change.2), code)
            }
            (None, _) if protein(row) == (None, None) => Identity::Unknown(row),
            (None, _) => Identity::Protein(protein(row)),
        };
        parents.push(*first_rows.entry(identity).or_insert(row));
    }

    // A row that lacks part of its coordinates joins every row with its protein change.
    let is_partial =
        |row: &usize| sites.key(*row).is_none() && protein(*row).1.is_some_and(|c| c.1.is_some());
    let partial: HashMap<_, _> =
        (0..table.rows()).filter(is_partial).map(|row| (protein(row), row)).collect();
    for row in 0..table.rows() {
        if let Some(&other) = partial.get(&protein(row)) {
            let (a, b) = (root(&mut parents, row), root(&mut parents, other));
            parents[a.max(b)] = a.min(b);
        }
    }
    let mut numbers = HashMap::default();
    let number = |row| {
        let next = numbers.len() as u32;
        *numbers.entry(root(&mut parents, row)).or_insert(next)
    };
    Ok(Some((0..table.rows()).map(number).collect()))
}

fn root(parents: &mut [usize], mut row: usize) -> usize {
    while parents[row] != row {
        parents[row] = parents[parents[row]];
        row = parents[row];
    }
    row
}

impl Table {
    /// Adds these columns of `other`, such as ClinVar's labels, to the rows that hold the same variant,
    /// whatever the chromosome spelling and indel convention. They replace columns of the same name.
    ///
    /// A row with no match gets missing cells, and the notes count the matches. It is an error if the
    /// tables are on different genome builds, or if `other` gives one of the variants two different values.
    ///
    /// ```
    /// use oncotune_encoding::{Table, variant::{ClinicalSignificance, Variant}};
    ///
    /// let calls = Table::from_variants(&[Variant::new("chr7", 5000, "AT", "A")])?;
    /// let known = Table::from_variants(&[Variant::new("7", 5001, "T", "-").clinvar(ClinicalSignificance::Benign)])?;
    /// let labelled = calls.join_variants(&known, ["clinvar"])?;
    /// assert_eq!(labelled.column("clinvar")?.get(0).as_deref(), Some("benign"));
    /// # Ok::<(), oncotune_encoding::Error>(())
    /// ```
    pub fn join_variants(
        &self,
        other: &Self,
        columns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        if let (Some(ours), Some(theirs)) = (Build::of(self), Build::of(other))
            && ours != theirs
        {
            let problem =
                format!("is on {theirs}, but the calls are on {ours}; use files of one genome build");
            return Err(Error::Parameter { name: "other", problem });
        }
        for table in [self, other] {
            table.only(["chrom", "pos", "ref", "alt"])?;
        }
        let (ours, theirs, added) = (Sites::of(self)?, Sites::of(other)?, other.only(columns)?);
        let mut matches: HashMap<_, Vec<usize>> =
            (0..self.rows()).filter_map(|row| Some((ours.key(row)?, Vec::new()))).collect();
        for row in 0..other.rows() {
            if let Some(rows) = theirs.key(row).and_then(|key| matches.get_mut(&key)) {
                rows.push(row);
            }
        }
        let found: Vec<&[usize]> =
            (0..self.rows()).map(|row| ours.key(row).map_or(&[][..], |key| &matches[&key])).collect();

        let mut joined = self.clone();
        for column in added.columns() {
            let mut agreed = HashMap::default();
            for rows in found.iter().filter(|rows| !rows.is_empty()) {
                if let Entry::Vacant(entry) = agreed.entry(rows[0]) {
                    entry.insert(agreed_row(column, rows)?);
                }
            }
            let rows: Vec<_> =
                found.iter().map(|rows| rows.first().and_then(|first| agreed[first])).collect();
            joined =
                joined.with_column(crate::table::gather(std::slice::from_ref(column), &rows).remove(0))?;
        }
        let matched = found.iter().filter(|rows| !rows.is_empty()).count();
        Ok(joined
            .with_notes([format!("{matched} of {} found in the joined table.", count(self.rows(), "row"))]))
    }
}

/// The first of `rows` that has a value, which the others must not contradict.
fn agreed_row(column: &Column, rows: &[usize]) -> Result<Option<usize>> {
    let mut filled = rows.iter().copied().filter(|&row| column.get(row).is_some());
    let Some(first) = filled.next() else { return Ok(None) };
    match filled.find(|&row| column.get(row) != column.get(first)) {
        None => Ok(Some(first)),
        Some(row) => {
            Err(column.error(row, format!("contradicts {} for the same variant", column.place(first))))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::variant::{ClinicalSignificance, Variant, paper_features};

    fn table(variants: &[Variant]) -> Table {
        Table::from_variants(variants).unwrap()
    }

    #[test]
    fn a_recurring_variant_is_one_group_with_or_without_coordinates() {
        let change = |variant: Variant, text| variant.gene("DNMT3A").protein_change(text);
        let calls = table(&[
            change(Variant::new("2", 100, "C", "T"), "p.R882H").vaf(0.1),
            change(Variant::new("2", 100, "C", "G"), "p.R882P"),
            change(Variant::new("chr2", 100, "c", "t"), "p.Arg882His").vaf(0.4),
            change(Variant::new("2", 200, "CA", "C"), "p.W288Cfs*12"),
            change(Variant::new("2", 201, "A", "-"), "p.W288fs"),
            change(Variant::default(), "R882P"),
            Variant::default(),
            Variant::default(),
        ]);
        let expected = [0, 1, 0, 2, 2, 1, 3, 4];
        assert_eq!(groups(&calls).unwrap().unwrap(), expected);
        assert_eq!(groups(&calls.only(["gene", "protein_change"]).unwrap()).unwrap().unwrap(), expected);
        assert_eq!(groups(&paper_features(&calls).unwrap()).unwrap().unwrap()[..5], expected[..5]);
        assert_eq!(groups(&calls.only(["vaf"]).unwrap()).unwrap(), None);
    }

    #[test]
    fn labels_join_across_chromosome_spellings() {
        let on = |names: [&str; 3]| names.map(|name| Variant::new(name, 900, "A", "T"));
        for (ours, theirs) in
            [(["chr7", "chrM", "chrX"], ["7", "MT", "X"]), (["7", "MT", "X"], ["chr7", "chrM", "chrX"])]
        {
            let known = table(&on(theirs).map(|variant| variant.clinvar(ClinicalSignificance::Pathogenic)));
            let calls =
                table(&[&on(ours)[..], &[Variant::new("chr7_KI270803v1_alt", 900, "A", "T")]].concat());
            let joined = calls.join_variants(&known, ["clinvar"]).unwrap();
            let labels = ["pathogenic", "pathogenic", "pathogenic", ""];
            assert_eq!(joined.column("clinvar").unwrap(), &Column::text("clinvar", labels));
            assert_eq!(joined.notes(), ["3 of 4 rows found in the joined table."]);
        }
    }

    #[test]
    fn contradictions_and_other_builds_do_not_join() {
        let variant = || Variant::new("1", 5, "A", "T");
        let calls = table(&[variant().build(Build::Grch37)]);
        let both = table(&[
            variant().clinvar(ClinicalSignificance::Benign),
            variant().clinvar(ClinicalSignificance::Pathogenic),
        ]);
        assert!(
            calls.join_variants(&both, ["clinvar"]).unwrap_err().to_string().contains("contradicts row 0")
        );
        let newer = table(&[variant().build(Build::Grch38)]);
        assert!(calls.join_variants(&newer, ["clinvar"]).unwrap_err().to_string().contains("is on GRCh38"));
    }
}
