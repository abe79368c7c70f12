use std::cell::RefCell;
use std::fmt;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::ChangeKind;

/// What a variant does to a transcript, in classes that every annotator can express.
///
/// The order is by severity: the most severe class is the smallest.
///
/// ```
/// use oncotune_encoding::variant::Consequence;
///
/// for word in ["missense_variant&splice_region_variant", "nonsynonymous SNV", "Missense_Mutation"] {
///     assert_eq!(Consequence::parse(word), Some(Consequence::Missense));
/// }
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Consequence {
    /// A splice donor or acceptor site.
    Splice,
    /// A new stop codon.
    Nonsense,
    /// A shift of the reading frame.
    Frameshift,
    /// The stop codon is lost.
    StopLost,
    /// The start codon is lost.
    StartLost,
    /// Whole codons are inserted, deleted or replaced.
    Inframe,
    /// One residue becomes another.
    Missense,
    /// The protein stays the same.
    Synonymous,
    /// Near a splice site, but not in it.
    SpliceRegion,
    /// An untranslated region.
    Utr,
    /// An intron.
    Intron,
    /// A transcript that makes no protein.
    NonCoding,
    /// A known term that fits no other class, or the annotator's own "unknown".
    Other,
    /// Outside any transcript: upstream, downstream, regulatory or between genes.
    Intergenic,
}

use Consequence::*;

/// Each class's name, then its terms in Sequence Ontology, SnpEff's `EFF`, ANNOVAR, Ion Reporter,
/// MAF and common use. Terms are in lower case, without punctuation or a final "variant" or "mutation".
const TERMS: [(Consequence, &str, &str); 14] = [
    (
        Splice,
        "splice",
        "splicedonor spliceacceptor splicesite splicing splicesite5 splicesite3 splicesitedonor \
         splicesiteacceptor essentialsplice essentialsplicesite",
    ),
    (Nonsense, "nonsense", "stopgained stopgain stopgainsnv substitutionnonsense"),
    (
        Frameshift,
        "frameshift",
        "frameshiftins frameshiftdel frameshiftinsertion frameshiftdeletion frameshiftsubstitution \
         frameshiftblocksubstitution frameshiftindel frameshiftelongation frameshifttruncation \
         frameshiftduplication insertionframeshift deletionframeshift",
    ),
    (StopLost, "stop_lost", "stoploss stoplosssnv nonstop"),
    (StartLost, "start_lost", "startloss initiatorcodon translationstartsite nonsynonymousstart"),
    (
        Inframe,
        "inframe",
        "inframeins inframedel inframeinsertion inframedeletion inframeindel conservativeinframeinsertion \
         conservativeinframedeletion disruptiveinframeinsertion disruptiveinframedeletion proteinaltering \
         nonframeshift nonframeshiftinsertion nonframeshiftdeletion nonframeshiftsubstitution \
         nonframeshiftblocksubstitution codoninsertion codondeletion codonchangepluscodoninsertion \
         codonchangepluscodondeletion insertioninframe deletioninframe internaltandemduplication itd",
    ),
    (
        Missense,
        "missense",
        "nonsynonymous nonsynonymoussnv nonsynonymouscoding rareaminoacid substitutionmissense",
    ),
    (
        Synonymous,
        "synonymous",
        "silent synonymoussnv synonymouscoding stopretained startretained synonymousstop synonymousstart \
         substitutioncodingsilent",
    ),
    (
        SpliceRegion,
        "splice_region",
        "splicedonor5thbase splicedonorregion splicepolypyrimidinetract splicesiteregion splicebranch",
    ),
    (
        Utr,
        "utr",
        "3utr 5utr utr3 utr5 3primeutr 5primeutr utr3prime utr5prime 5primeutrprematurestartcodongain \
         3primeutrtruncation 5primeutrtruncation startgain startgained denovostartinframe \
         denovostartoutofframe",
    ),
    (Intron, "intron", "intronic conservedintron"),
    (
        NonCoding,
        "non_coding",
        "rna lincrna ncrna noncodingtranscript noncodingtranscriptexon noncodingexon nctranscript maturemirna \
         ncrnaexonic ncrnaintronic ncrnasplicing ncrnautr3 ncrnautr5 exonicnc intronicnc",
    ),
    (
        Other,
        "other",
        "unknown refallele exonic exon codingsequence codingtranscript exonloss exondeleted transcriptablation \
         transcriptamplification incompleteterminalcodon nmdtranscript featureelongation featuretruncation \
         targetedregion sequencefeature sequence nextprot intragenic transcript gene genefusion \
         bidirectionalgenefusion structuralinteraction proteinproteincontact nosequencealteration",
    ),
    (
        Intergenic,
        "intergenic",
        "igr intergenicregion upstream downstream upstreamgene downstreamgene 3flank 5flank regulatoryregion \
         tfbindingsite tfbsablation regulatoryregionablation 2kbupstream 500bdownstream \
         genicupstreamtranscript genicdownstreamtranscript",
    ),
];

static CLASSES: LazyLock<HashMap<Vec<u8>, Consequence>> = LazyLock::new(|| {
    let terms = TERMS.iter().flat_map(|&(class, name, terms)| {
        terms.split(' ').chain([name]).map(move |term| (term.replace('_', "").into_bytes(), class))
    });
    terms.collect()
});

/// The most texts that a thread remembers the class of, and the most bytes in each.
const REMEMBERED: usize = 256;

impl Consequence {
    /// The most severe of the terms in `text`, or `None` if no term is known. Terms are matched whole,
    /// whatever their case and punctuation, so `nonsynonymous` is never taken for `synonymous`.
    pub fn parse(text: &str) -> Option<Self> {
        thread_local! {
            /// A file repeats a few dozen texts, once for each transcript of each variant.
            static SEEN: RefCell<HashMap<Box<str>, Option<Consequence>>> = RefCell::default();
        }
        SEEN.with_borrow_mut(|seen| {
            seen.get(text).copied().unwrap_or_else(|| {
                let terms = text.as_bytes().split(|byte| b"&,;|+/:[".contains(byte));
                let class = terms.filter_map(Self::of_term).min();
                if seen.len() < REMEMBERED && text.len() < REMEMBERED {
                    seen.insert(text.into(), class);
                }
                class
            })
        })
    }

    fn of_term(term: &[u8]) -> Option<Self> {
        let (mut buffer, mut length) = ([0; 48], 0);
        for byte in term.iter().filter(|byte| byte.is_ascii_alphanumeric()) {
            *buffer.get_mut(length)? = byte.to_ascii_lowercase();
            length += 1;
        }
        let term = &buffer[..length];
        CLASSES.get(term.strip_suffix(b"variant").or(term.strip_suffix(b"mutation")).unwrap_or(term)).copied()
    }

    /// The class that a protein change implies.
    pub(super) fn of_change(kind: ChangeKind) -> Option<Self> {
        use ChangeKind as Kind;
        Some(match kind {
            Kind::Missense => Missense,
            Kind::Nonsense => Nonsense,
            Kind::Synonymous => Synonymous,
            Kind::Frameshift => Frameshift,
            Kind::Deletion | Kind::Duplication | Kind::Insertion | Kind::Delins => Inframe,
            Kind::Extension => StopLost,
            Kind::StartLost => StartLost,
            Kind::Splice => Splice,
            Kind::NoProtein | Kind::Unknown => return None,
        })
    }

    /// Whether the variant lies in coding sequence.
    pub fn is_coding(self) -> bool {
        (Nonsense..=Synonymous).contains(&self)
    }

    /// The name in the `consequence` column, such as `missense` or `stop_lost`.
    pub fn name(self) -> &'static str {
        TERMS[self as usize].1
    }
}

impl fmt::Display for Consequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for (class, ..) in TERMS {
            assert_eq!(Consequence::parse(class.name()), Some(class));
        }
    }

    #[test]
    fn terms_match_whole_and_the_most_severe_wins() {
        for (text, class) in [
            ("nonsynonymous_SNV", Some(Missense)),
            ("synonymous SNV", Some(Synonymous)),
            ("nonframeshift block substitution", Some(Inframe)),
            ("frameshiftBlockSubstitution", Some(Frameshift)),
            ("Frame_Shift_Del", Some(Frameshift)),
            ("intron_variant&splice_donor_variant", Some(Splice)),
            ("splice_donor_region_variant,intron_variant", Some(SpliceRegion)),
            ("SO:0001587|nonsense", Some(Nonsense)),
            ("5'Flank", Some(Intergenic)),
            ("not missense at all", None),
            ("", None),
        ] {
            assert_eq!(Consequence::parse(text), class, "{text}");
        }
    }
}
