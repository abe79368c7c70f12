//! How much each class counts in training.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::params::require;

/// A factor on the weight of every row of a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassWeight {
    /// Rows keep their weights.
    #[default]
    Equal,
    /// Each class gets half of the total weight.
    Balanced,
    /// The given factors.
    Custom {
        /// The factor on negative rows.
        negative: f64,
        /// The factor on positive rows.
        positive: f64,
    },
}

impl ClassWeight {
    pub(crate) fn check(self) -> Result<()> {
        self.factors([1.0; 2]).into_iter().try_for_each(|factor| {
            require(factor.is_finite() && factor > 0.0, "class_weight", factor, "finite and above 0")
        })
    }

    /// The factors on negative and positive rows, given the total weight of each class.
    pub(crate) fn factors(self, totals: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Equal => [1.0; 2],
            Self::Balanced => totals.map(|total| (totals[0] + totals[1]) / (2.0 * total)),
            Self::Custom { negative, positive } => [negative, positive],
        }
    }
}
