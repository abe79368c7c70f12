//! What a field can mean, and the names under which tools and labs write it.

use std::ops::{Index, IndexMut};

/// The meaning of a column, an INFO key or a part of an annotation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Chrom,
    Pos,
    Ref,
    Alt,
    Sample,
    Vaf,
    Depth,
    AltCount,
    RefCount,
    Filter,
    Build,
    /// MAF's `Tumor_Seq_Allele1`.
    OtherAlt,
    /// Ion Reporter's called bases, such as `G/A`.
    Genotype,
    /// Ion Reporter's kind of row.
    RowType,
    /// VEP's name for its input line, such as `1_100_A/T`.
    Upload,
    Gene,
    Consequence,
    Protein,
    Exon,
    PopulationAf,
    Clinvar,
    Stars,
    Transcript,
    /// The part of the gene, which stands in for a missing consequence.
    Region,
    /// ANNOVAR's list of `gene:transcript:exon:c.:p.`.
    AaChange,
    /// `P/L`, or the old residue alone beside `NewResidue`.
    Residues,
    NewResidue,
    ResidueNumber,
    /// The allele that an annotation is about.
    Allele,
    AlleleNumber,
    /// Ion Reporter's allele without the bases that it shares with the reference.
    MinimalAlt,
    Pick,
    Mane,
    Canonical,
}

use Role::*;

pub(super) const ROLES: usize = Canonical as usize + 1;

/// Names in order of preference, in lower case and without punctuation. `*` stands for any text and `#`
/// for any digits. Of names joined by `+`, each row takes the first that has a value.
pub(super) type Names = [(Role, &'static str)];

/// The roles that a user can map, under the names of their canonical columns.
pub(super) const PUBLIC: &Names = &[
    (Chrom, "chrom"),
    (Pos, "pos"),
    (Ref, "ref"),
    (Alt, "alt"),
    (Sample, "sample"),
    (Gene, "gene"),
    (Consequence, "consequence"),
    (Protein, "protein_change"),
    (Exon, "exon"),
    (Vaf, "vaf"),
    (Depth, "depth"),
    (PopulationAf, "population_af"),
    (Clinvar, "clinvar"),
    (Transcript, "transcript"),
    (Stars, "stars"),
    (Build, "build"),
];

/// The paper's features that are a role under another name.
pub(super) const FEATURES: &Names = &[(Chrom, "chr"), (Pos, "POS"), (Vaf, "Freq"), (Depth, "Coverage")];

pub(super) const CLINVAR: &Names = &[
    (Clinvar, "clnsig clinvarclnsig clinicalsignificance clinsig clnsig1 germlineclassification"),
    (
        Stars,
        "clnrevstat clinvarclnrevstat reviewstatus clinvarreview clinvarrev clnrevstat1 clinvargoldenstars",
    ),
];

/// Names of annotations that mean the same wherever they stand, a VCF's INFO included.
pub(super) const ANNOTATIONS: &Names = &[
    (
        Gene,
        "hugosymbol symbol genesymbol hgncsymbol genename generefgene* geneensgene* geneknowngene* geneinfo gene",
    ),
    (
        Consequence,
        "variantclassification consequence exonicfuncrefgene* exonicfuncensgene* exonicfuncknowngene* \
         exonicfunc mc",
    ),
    (Region, "funcrefgene* funcensgene* funcknowngene*"),
    (AaChange, "aachangerefgene* aachangeensgene* aachangeknowngene*"),
    (Protein, "hgvspshort+hgvsp+proteinchange+hgvspvep+hgvspsnpeff+hgvspannovar"),
    (Residues, "aminoacids aaref"),
    (NewResidue, "aaalt"),
    (ResidueNumber, "proteinposition aapos"),
    (
        PopulationAf,
        "populationaf \
         gnomad#jointaf+gnomadaf+gnomadall+gnomadeaf+gnomad#exomeaf+gnomad#exomesaf+gnomadexomeall+gnomadgaf\
         +gnomad#genomeaf+gnomad#genomesaf+gnomadgenomeall \
         maxaf exacaf exacall afexac+aftgp+afesp 1000gp#af 1000g*all popfreqmax caf",
    ),
];

/// Names of annotations that are safe in a table or inside one annotation, but not as INFO keys.
pub(super) const LOOSE_ANNOTATIONS: &Names = &[
    (Gene, "genes func1gene"),
    (
        Consequence,
        "varianteffect exonicfunction annotation effect function func1function variantconsequence \
         molecularconsequence mutationtype mutationeffect variantclass",
    ),
    (Region, "location func1location func region intronicexonic"),
    (
        Protein,
        "aminoacidchange aachange protein func1protein hgvsprotein proteinhgvs aamutation mutationaa pchange pdot \
         aminoacid aa",
    ),
    (Exon, "exon exonnumber exonno exonid exonrank rank func1exon"),
    (PopulationAf, "popaf populationfrequency popfreq maf mafbin minorallelefrequency gmaf"),
    (Clinvar, "clinvar clinvarsignificance"),
    (
        Transcript,
        "transcript transcriptid feature featureid ensembltranscriptid transcriptname func1transcript",
    ),
    (Pick, "pick"),
    (Mane, "maneselect mane"),
    (Canonical, "canonical vepcanonical"),
];

/// Names of the columns that describe a call.
pub(super) const CALLS: &Names = &[
    (Chrom, "chrom chromosome chr chromosomename contig seqnames locus"),
    (Pos, "pos position startposition start startpos chromstart genomicposition locus"),
    (Ref, "ref referenceallele refallele reference refbase"),
    (
        Alt,
        "alt tumorseqallele2 alternateallele altallele alternate alternativeallele variantallele tumorallele \
         tumourallele observedallele mutantallele altbase var obs",
    ),
    (OtherAlt, "tumorseqallele1"),
    (
        Sample,
        "sample tumorsamplebarcode sampleid samplename tumorsample tumoursample specimen specimenid patientid \
         patient caseid subjectid",
    ),
    (
        Vaf,
        "vaf tumorvaf tumourvaf tvaf vaft vaftumor vaftumour variantallelefrequency variantallelefraction \
         allelefrequency allelefraction allelefreq variantfrequency varfreq tumorf tumoraf vafpercent vafpct \
         vaffraction freq",
    ),
    (
        Depth,
        "depth tdepth tumordepth tumourdepth totaldepth readdepth coverage dp totalreads totalcoverage \
         sequencingdepth cov",
    ),
    (AltCount, "taltcount altcount altreads altdepth variantreads variantdepth tumoraltcount"),
    (RefCount, "trefcount refcount refreads refdepth tumorrefcount"),
    (Filter, "filter"),
    (Build, "ncbibuild genomebuild assembly referencegenome build"),
];

/// One allele's raw text for each role. What is missing is empty.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fields<'a>(pub [&'a str; ROLES]);

impl<'a> Index<Role> for Fields<'a> {
    type Output = &'a str;

    fn index(&self, role: Role) -> &&'a str {
        &self.0[role as usize]
    }
}

impl IndexMut<Role> for Fields<'_> {
    fn index_mut(&mut self, role: Role) -> &mut Self::Output {
        &mut self.0[role as usize]
    }
}

/// Whether a name, already reduced to letters and digits, fits one of [`Names`]' patterns.
pub(super) fn fits(pattern: &str, key: &str) -> bool {
    let Some(at) = pattern.find(['*', '#']) else { return pattern == key };
    let middle = key.strip_prefix(&pattern[..at]).and_then(|rest| rest.strip_suffix(&pattern[at + 1..]));
    middle.is_some_and(|middle| pattern.contains('*') || middle.bytes().all(|byte| byte.is_ascii_digit()))
}
