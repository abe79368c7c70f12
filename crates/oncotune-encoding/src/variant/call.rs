use super::{Build, Chromosome, ClinicalSignificance, Consequence};

/// One alternate allele in one sample, the same from every file format.
///
/// Text that is not known is empty. Position and alleles stay in the convention they came in:
/// VCF's, with a base before an indel, or MAF's, with `-` for no bases. [`Variant::key`] is the same in both.
///
/// ```
/// use oncotune_encoding::variant::{Consequence, Variant};
///
/// let jak2 = Variant::new("chr9", 5_073_770, "G", "T")
///     .gene("JAK2")
///     .consequence(Consequence::Missense)
///     .protein_change("p.Val617Phe")
///     .vaf(0.31)
///     .depth(1_850);
/// assert_eq!(jak2.key(), Variant::new("9", 5_073_770, "g", "t").key());
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// The genome that the position refers to.
    pub build: Option<Build>,
    /// The chromosome or contig.
    pub chromosome: Option<Chromosome>,
    /// The position, from 1.
    pub position: Option<u32>,
    /// The reference allele.
    pub reference: String,
    /// The alternate allele.
    pub alternate: String,
    /// The sample in which the allele was called.
    pub sample: String,
    /// The gene's symbol.
    pub gene: String,
    /// The transcript that the consequence, protein change and exon refer to.
    pub transcript: String,
    /// What the variant does to the transcript.
    pub consequence: Option<Consequence>,
    /// The protein change, as text for [`ProteinChange::parse`](super::ProteinChange::parse).
    pub protein_change: String,
    /// The exon's number, from 1.
    pub exon: Option<u32>,
    /// The fraction of reads that carry the allele, from 0 to 1.
    pub vaf: Option<f64>,
    /// The number of reads at the position.
    pub depth: Option<u32>,
    /// The allele's frequency in the population, from 0 to 1.
    pub population_af: Option<f64>,
    /// ClinVar's verdict.
    pub clinvar: Option<ClinicalSignificance>,
    /// ClinVar's review stars, from 0 to 4.
    pub stars: Option<u8>,
}

macro_rules! setters {
    ($($field:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

impl Variant {
    /// A variant with nothing known but its place and alleles.
    pub fn new(chromosome: &str, position: u32, reference: &str, alternate: &str) -> Self {
        Self {
            chromosome: Some(Chromosome::new(chromosome)),
            position: Some(position),
            reference: reference.into(),
            alternate: alternate.into(),
            ..Self::default()
        }
    }

    setters! {
        sample: &str, gene: &str, transcript: &str, consequence: Consequence, protein_change: &str, exon: u32,
        vaf: f64, depth: u32, population_af: f64, clinvar: ClinicalSignificance, stars: u8, build: Build
    }

    /// What identifies the variant across files, if its place and alleles are known.
    pub fn key(&self) -> Option<VariantKey> {
        VariantKey::new(self.chromosome.clone()?, self.position?, &self.reference, &self.alternate)
    }
}

/// A variant's identity, free of chromosome spelling, letter case and indel convention.
///
/// Bases that both alleles share are cut. An indel is not shifted along a repeat, which takes the
/// reference genome.
///
/// ```
/// use oncotune_encoding::variant::Variant;
///
/// let in_vcf = Variant::new("chr4", 106_157_699, "AT", "A");
/// let in_maf = Variant::new("4", 106_157_700, "T", "-");
/// assert_eq!(in_vcf.key(), in_maf.key());
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct VariantKey {
    chromosome: Chromosome,
    position: u32,
    alleles: String,
}

impl VariantKey {
    pub(super) fn new(
        chromosome: Chromosome,
        position: u32,
        reference: &str,
        alternate: &str,
    ) -> Option<Self> {
        let change = BaseChange::new(reference, alternate)?;
        let mut alleles = [change.removed, change.added].join(">");
        alleles.make_ascii_uppercase();
        Some(Self { chromosome, position: change.position(position), alleles })
    }
}

/// Two alleles without the bases that they share.
#[derive(Debug, Clone, Copy)]
pub(super) struct BaseChange<'a> {
    pub removed: &'a str,
    pub added: &'a str,
    /// From the written position to the first changed base or, for a plain indel, to the base before it.
    shift: i64,
}

impl<'a> BaseChange<'a> {
    /// Gives `None` unless both alleles are bases or `-`.
    pub(super) fn new(reference: &'a str, alternate: &'a str) -> Option<Self> {
        let bases =
            |allele: &'a str| if allele == "-" { Some("") } else { is_bases(allele).then_some(allele) };
        let (old, new) = (bases(reference)?, bases(alternate)?);
        // The first base is kept from the suffix: it is VCF's padding base.
        let (mut removed, mut added) = without_suffix(old, new, 1);
        let prefix =
            removed.bytes().zip(added.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        (removed, added) = without_suffix(&removed[prefix..], &added[prefix..], 0);
        // MAF already places an insertion at the base before it.
        let steps_back = removed.is_empty() != added.is_empty() && !old.is_empty();
        Some(Self { removed, added, shift: prefix as i64 - i64::from(steps_back) })
    }

    /// The position that a minimal VCF record would have.
    pub(super) fn position(self, written: u32) -> u32 {
        u32::try_from(i64::from(written) + self.shift).unwrap_or(written)
    }
}

pub(super) fn is_bases(allele: &str) -> bool {
    let is_base = |byte: u8| matches!(byte.to_ascii_uppercase(), b'A' | b'C' | b'G' | b'T' | b'N');
    !allele.is_empty() && allele.bytes().all(is_base)
}

/// Cuts the bases that end both alleles, leaving at least `keep` of each.
pub(super) fn without_suffix<'a>(a: &'a str, b: &'a str, keep: usize) -> (&'a str, &'a str) {
    let pairs = a.bytes().skip(keep).rev().zip(b.bytes().skip(keep).rev());
    let shared = pairs.take_while(|(a, b)| a.is_ascii() && a.eq_ignore_ascii_case(b)).count();
    (&a[..a.len() - shared], &b[..b.len() - shared])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conventions_give_one_key() {
        let key = |(position, reference, alternate)| Variant::new("1", position, reference, alternate).key();
        let variants = [
            vec![(100, "A", "T"), (100, "AG", "TG"), (99, "cAg", "cTg")],
            vec![(100, "CAT", "C"), (101, "AT", "-"), (100, "CATAT", "CAT"), (101, "ATG", "G")],
            vec![(100, "C", "CAT"), (100, "-", "AT"), (100, "CAT", "CATAT")],
            vec![(100, "A", "AA"), (100, "-", "A")],
            vec![(100, "GAT", "GC"), (101, "AT", "C")],
        ];
        for (index, spellings) in variants.iter().enumerate() {
            assert!(key(spellings[0]).is_some());
            assert!(spellings.iter().all(|&other| key(other) == key(spellings[0])), "{spellings:?}");
            assert!(variants[..index].iter().all(|other| key(other[0]) != key(spellings[0])));
        }
        assert_eq!(key((100, "A", "<DEL>")), None);
    }
}
