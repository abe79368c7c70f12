use std::fmt;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The outcome of a two-sided test. It prints as `p = 0.382`, or as `p < 0.001`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Significance {
    /// The test's statistic; `None` where an effect with no variation makes it infinite.
    pub statistic: Option<f64>,
    /// The chance of so extreme a statistic if there were no real effect.
    pub p_value: f64,
}

impl Significance {
    /// Whether the p-value is below 0.05.
    pub fn is_significant(&self) -> bool {
        self.p_value < 0.05
    }

    /// Tests `effect` against zero: by Student's t if it has degrees of `freedom`, or else by the normal.
    pub(crate) fn of_effect(effect: f64, standard_error: f64, freedom: Option<f64>) -> Self {
        let statistic = if effect == 0.0 { 0.0 } else { effect / standard_error };
        if !statistic.is_finite() {
            return Self { statistic: None, p_value: 0.0 };
        }
        let tail = match freedom.and_then(|freedom| StudentsT::new(0.0, 1.0, freedom).ok()) {
            Some(student) => student.sf(statistic.abs()),
            None => Normal::standard().sf(statistic.abs()),
        };
        Self { statistic: Some(statistic), p_value: (2.0 * tail).min(1.0) }
    }
}

impl fmt::Display for Significance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.p_value {
            ..0.001 => formatter.write_str("p < 0.001"),
            p => write!(formatter, "p = {p:.3}"),
        }
    }
}
