use std::fmt;

/// What a [`Pipeline`](crate::Pipeline) says of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The probability of the positive class; NaN if the row is unclassified.
    pub probability: f64,
    /// Whether the row is called positive. `None` if it holds nothing to go by, such as a variant with
    /// no predictor call.
    pub class: Option<bool>,
}

/// The five classes of pathogenicity in Table 8 of Pellegrino et al. (2023).
///
/// ```
/// use oncotune_tuning::Tier;
///
/// let tiers = [0.0009, 0.001, 0.0499, 0.05, 0.9499, 0.95, 0.99, 0.991].map(|p| Tier::of(p).map(|t| t as u8));
/// assert_eq!(tiers, [0, 1, 1, 2, 2, 3, 3, 4].map(Some));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// Below 0.001.
    Benign,
    /// From 0.001, below 0.05.
    LikelyBenign,
    /// From 0.05, below 0.95.
    Uncertain,
    /// From 0.95 to 0.99.
    LikelyPathogenic,
    /// Above 0.99.
    Pathogenic,
}

impl Tier {
    /// From benign to pathogenic.
    pub const ALL: [Self; 5] =
        [Self::Benign, Self::LikelyBenign, Self::Uncertain, Self::LikelyPathogenic, Self::Pathogenic];

    /// The class of a probability of being pathogenic; `None` if it is no probability.
    pub fn of(probability: f64) -> Option<Self> {
        match probability {
            0.0..0.001 => Some(Self::Benign),
            0.001..0.05 => Some(Self::LikelyBenign),
            0.05..0.95 => Some(Self::Uncertain),
            0.95..=0.99 => Some(Self::LikelyPathogenic),
            p => (p > 0.99 && p <= 1.0).then_some(Self::Pathogenic),
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["Benign", "Likely benign", "Uncertain", "Likely pathogenic", "Pathogenic"][*self as usize])
    }
}
