//! What each predictor's columns are called, and what its letters and scores mean.

use crate::error::letters;

/// Which scores are damaging.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    Above(f64),
    AtLeast(f64),
    Below(f64),
    AtMost(f64),
    /// The score does not say which way the call went.
    Unknown,
}

impl Cut {
    pub(super) fn is_damaging(self, score: f64) -> Option<bool> {
        match self {
            _ if score.is_nan() => None,
            Self::Above(cut) => Some(score > cut),
            Self::AtLeast(cut) => Some(score >= cut),
            Self::Below(cut) => Some(score < cut),
            Self::AtMost(cut) => Some(score <= cut),
            Self::Unknown => None,
        }
    }

    /// The more damaging of two scores, either of which may be NaN.
    pub(super) fn worse(self, a: f64, b: f64) -> f64 {
        if matches!(self, Self::Below(_) | Self::AtMost(_)) { a.min(b) } else { a.max(b) }
    }
}

pub(super) struct Predictor {
    pub(super) name: &'static str,
    /// How its columns' names start, as [`letters`] writes them.
    stems: &'static [&'static str],
    /// Its own letters; the same letter may mean the opposite for another predictor.
    pub(super) damaging: &'static str,
    pub(super) harmless: &'static str,
    pub(super) score: Cut,
    /// Whether scores lie from 0 to 1.
    pub(super) fraction: bool,
    /// The rank scores that reproduce the letters of dbNSFP 3.5.
    pub(super) rank: Cut,
}

pub(super) const SIFT: usize = 0;
pub(super) const POLYPHEN: usize = 1;
pub(super) const POLYPHEN_HVAR: usize = 2;
pub(super) const PROVEAN: usize = 3;

#[rustfmt::skip]
pub(super) const PREDICTORS: [Predictor; 9] = {
    use Cut::*;
    const fn row(
        name: &'static str, stems: &'static [&'static str], damaging: &'static str, harmless: &'static str,
        score: Cut, fraction: bool, rank: Cut,
    ) -> Predictor {
        Predictor { name, stems, damaging, harmless, score, fraction, rank }
    }
    [
        row("SIFT",             &["sift"],                          "D",  "T",  AtMost(0.05), true,  Above(0.395)),
        row("PolyPhen",         &["polyphen2hdiv", "polyphenhdiv"], "DP", "B",  Above(0.452), true,  AtLeast(0.34282)),
        row("PolyPhen_HVAR",    &["polyphen2hvar", "polyphenhvar"], "DP", "B",  Above(0.446), true,  AtLeast(0.44195)),
        row("PROVEAN",          &["provean"],                       "D",  "N",  AtMost(-2.5), false, AtLeast(0.543)),
        row("LRT",              &["lrt"],                           "D",  "N",  Below(0.001), true,  AtLeast(0.41)),
        row("MutationTaster",   &["mutationtaster"],                "AD", "NP", Unknown,      true,  Above(0.31713)),
        row("MutationAssessor", &["mutationassessor"],              "HM", "LN", Above(1.935), false, Above(0.52)),
        row("FATHMM",           &["fathmm"],                        "D",  "T",  AtMost(-1.5), false, AtLeast(0.81332)),
        row("MetaSVM",          &["metasvm", "radialsvm"],          "D",  "T",  Above(0.0),   false, Above(0.82268)),
    ]
};

/// Words that mean the same for every predictor, as [`letters`] writes them.
pub(super) const DAMAGING_WORDS: [&str; 10] = [
    "damaging",
    "deleterious",
    "deleteriouslowconfidence",
    "damaginglowconfidence",
    "probablydamaging",
    "possiblydamaging",
    "diseasecausing",
    "diseasecausingautomatic",
    "high",
    "medium",
];
pub(super) const HARMLESS_WORDS: [&str; 7] = [
    "tolerated",
    "toleratedlowconfidence",
    "benign",
    "neutral",
    "polymorphism",
    "polymorphismautomatic",
    "low",
];

/// What a predictor's column holds, best source of a call first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Call,
    /// Under the predictor's bare name: a word, a score, or both.
    Bare,
    Score,
    Rank,
}

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// An index into [`PREDICTORS`].
    Predictor(usize, Form),
    /// PolyPhen with no word on its model, as VEP writes it.
    PlainPolyPhen(Form),
    Exac,
    ExacAdjusted,
    GnomadJoint,
    Gnomad,
    ThousandGenomes,
    /// VEP's 1000 Genomes frequency; elsewhere the name means a VAF.
    BareAf,
    /// A column that VEP writes whenever it writes `AF`.
    VepMark,
    Population,
    RareFlag,
    HighFlag,
    CommonFlag,
    Domain,
    Interaction,
    Reference,
    Alternate,
    ReferenceResidue,
    AlternateResidue,
    Residues,
    ProteinChange,
    Exon,
}

impl Role {
    pub(super) fn of(name: &str) -> Option<Self> {
        let name = letters(name);
        let name =
            ["dbnsfp", "ljb23", "ljb26"].iter().find_map(|tool| name.strip_prefix(tool)).unwrap_or(&name);
        Some(match name {
            "exacaf" | "exacall" | "afexac" | "exacmaf" => Self::Exac,
            "exacadjaf" => Self::ExacAdjusted,
            "aftgp" | "1000gaf" | "1000gp1af" | "1000gp3af" | "1000gall" => Self::ThousandGenomes,
            _ if name.starts_with("1000g20") && name.ends_with("all") => Self::ThousandGenomes,
            "af" => Self::BareAf,
            "pheno" => Self::VepMark,
            "populationaf" => Self::Population,
            "exacrare" => Self::RareFlag,
            "ndamagehigh" => Self::HighFlag,
            "common" => Self::CommonFlag,
            "interprodomain" => Self::Domain,
            "ppi" | "interactionsintact" | "interactionsbiogrid" | "interactionsconsensuspathdb" => {
                Self::Interaction
            }
            "ref" => Self::Reference,
            "alt" => Self::Alternate,
            "aaref" => Self::ReferenceResidue,
            "aaalt" => Self::AlternateResidue,
            "aminoacids" => Self::Residues,
            "proteinchange" => Self::ProteinChange,
            "exon" => Self::Exon,
            _ => return Self::gnomad(name).or_else(|| Self::predictor(name)),
        })
    }

    /// The frequency over all of gnomAD's samples, in any version; not that of one population or subset.
    fn gnomad(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("gnomad")?.replace(|c: char| c.is_ascii_digit() || c == 'v', "");
        match rest.strip_suffix("af").or(rest.strip_suffix("all"))? {
            "joint" => Some(Self::GnomadJoint),
            "" | "e" | "g" | "exome" | "exomes" | "genome" | "genomes" => Some(Self::Gnomad),
            _ => None,
        }
    }

    fn predictor(name: &str) -> Option<Self> {
        let form = |stem: &&str| match name.strip_prefix(stem)? {
            "pred" | "prediction" => Some(Form::Call),
            "" => Some(Form::Bare),
            "score" => Some(Form::Score),
            "rankscore" | "convertedrankscore" | "scorerankscore" => Some(Form::Rank),
            _ => None,
        };
        let named =
            |index: usize| Some(Self::Predictor(index, PREDICTORS[index].stems.iter().find_map(form)?));
        let plain = || ["polyphen", "polyphen2"].iter().find_map(form).map(Self::PlainPolyPhen);
        (0..PREDICTORS.len()).find_map(named).or_else(plain)
    }
}
