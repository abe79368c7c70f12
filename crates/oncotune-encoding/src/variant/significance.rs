use std::{borrow::Cow, sync::LazyLock};

use foldhash::HashMap;

/// ClinVar's verdict on a variant, reduced to what training needs.
///
/// ```
/// use oncotune_encoding::variant::ClinicalSignificance;
///
/// let verdict = ClinicalSignificance::parse("Pathogenic/Likely_pathogenic|drug_response");
/// assert_eq!(verdict, Some(ClinicalSignificance::Pathogenic));
/// assert_eq!(ClinicalSignificance::stars("reviewed by expert panel"), Some(3));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClinicalSignificance {
    /// Pathogenic or likely pathogenic.
    Pathogenic,
    /// Benign or likely benign.
    Benign,
    /// Of uncertain significance.
    Uncertain,
    /// Submitters disagree.
    Conflicting,
    /// No verdict on disease: a drug response, a risk factor, not provided and the like.
    Other,
}

use ClinicalSignificance::*;

/// The numbers are the codes of ClinVar's VCF before 2018.
const TERMS: [(ClinicalSignificance, &str); 5] = [
    (Pathogenic, "pathogenic likely_pathogenic probable_pathogenic probably_pathogenic 4 5"),
    (Benign, "benign likely_benign non_pathogenic probable_non_pathogenic 2 3"),
    (Uncertain, "uncertain_significance uncertain vus vus_high vus_mid vus_low 0"),
    (
        Conflicting,
        "conflicting conflicting_interpretations_of_pathogenicity conflicting_classifications_of_pathogenicity \
         conflicting_data_from_submitters",
    ),
    (
        Other,
        "other not_provided low_penetrance established_risk_allele likely_risk_allele uncertain_risk_allele \
         drug_response risk_factor association association_not_found protective affects confers_sensitivity \
         histocompatibility untested unknown no_classification_for_the_single_variant \
         no_interpretation_for_the_single_variant no_classifications_from_unflagged_records 1 6 7 255",
    ),
];

/// The term that decides each number of stars.
const STARS: [&str; 5] = [
    "no_assertion_criteria_provided no_assertion_provided no_classification_provided no_criteria no_assertion \
     no_classification_for_the_single_variant no_interpretation_for_the_single_variant \
     no_classifications_from_unflagged_records 0",
    "single_submitter conflicting_classifications conflicting_interpretations single conf 1",
    "multiple_submitters mult 2",
    "reviewed_by_expert_panel exp 3",
    "practice_guideline guideline 4",
];

static CLASS_OF_TERM: LazyLock<HashMap<&str, ClinicalSignificance>> = LazyLock::new(|| by_term(TERMS));
static STARS_OF_TERM: LazyLock<HashMap<&str, u8>> = LazyLock::new(|| by_term((0..).zip(STARS)));

impl ClinicalSignificance {
    /// Reads ClinVar's text or its old numeric codes, term by term. Terms of different classes are a
    /// conflict; qualifiers such as `risk_factor` change nothing. Gives `None` if any term is unknown.
    pub fn parse(text: &str) -> Option<Self> {
        let mut verdict = None;
        for term in terms(text) {
            let class = *CLASS_OF_TERM.get(&*term)?;
            verdict = Some(match (verdict, class) {
                (None | Some(Other), class) | (Some(class), Other) => class,
                (Some(earlier), class) if earlier == class => class,
                _ => Conflicting,
            });
        }
        verdict
    }

    /// The stars, 0 to 4, of a review status. Of several records, the best reviewed counts.
    pub fn stars(review_status: &str) -> Option<u8> {
        terms(review_status).filter_map(|term| STARS_OF_TERM.get(&*term).copied()).max()
    }
}

fn terms(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let terms = text.split(['/', '|', ',', ';', '&']).map(|term| term.trim_matches([' ', '_']));
    terms.filter(|term| !matches!(*term, "" | ".")).map(|term| {
        if term.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
            return term.into();
        }
        // dbNSFP negates a code that describes the reference allele: it must stay unknown.
        let (first, rest) = term.split_at(term.ceil_char_boundary(1));
        (first.to_owned() + &rest.replace([' ', '-'], "_")).to_ascii_lowercase().into()
    })
}

fn by_term<T: Copy>(lists: impl IntoIterator<Item = (T, &'static str)>) -> HashMap<&'static str, T> {
    lists.into_iter().flat_map(|(value, list)| list.split(' ').map(move |term| (term, value))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn significance_is_read_by_term() {
        let pathogenic = [
            "Pathogenic",
            "Likely_pathogenic",
            "Pathogenic/Likely_pathogenic",
            "Pathogenic|drug_response",
            "likely pathogenic",
            "Pathogenic/Likely_pathogenic/Pathogenic,_low_penetrance|other",
            "pathogenic&_low_penetrance",
            "255|4",
        ];
        let benign = ["Benign", "Likely_benign", "Benign/Likely_benign", "Benign; risk factor", "2|3"];
        let conflicting = [
            "Conflicting_interpretations_of_pathogenicity",
            "Conflicting_classifications_of_pathogenicity",
            "benign&pathogenic",
            "5|0",
        ];
        for (texts, class) in [
            (&pathogenic[..], Some(Pathogenic)),
            (&benign, Some(Benign)),
            (&conflicting, Some(Conflicting)),
            (&["Uncertain_significance"], Some(Uncertain)),
            (&["not_provided", "drug response"], Some(Other)),
            (&["not_benign", "Benign|mostly_harmless", "-5", ""], None),
        ] {
            for text in texts {
                assert_eq!(ClinicalSignificance::parse(text), class, "{text}");
            }
        }
    }

    #[test]
    fn review_status_gives_stars() {
        for (text, stars) in [
            ("practice_guideline", Some(4)),
            ("no_criteria|exp", Some(3)),
            ("criteria_provided,_multiple_submitters,_no_conflicts", Some(2)),
            ("criteria provided, conflicting classifications", Some(1)),
            ("no_assertion_criteria_provided", Some(0)),
            ("pending", None),
        ] {
            assert_eq!(ClinicalSignificance::stars(text), stars, "{text}");
        }
    }
}
