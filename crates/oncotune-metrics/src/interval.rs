use std::fmt;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The normal quantile that leaves 2.5% in each tail.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// The like quantile of Student's t; `None` without a degree of freedom.
pub(crate) fn t_quantile(freedom: f64) -> Option<f64> {
    // Further out, the inverse loses its accuracy and t is as good as normal.
    Some(StudentsT::new(0.0, 1.0, freedom.min(1e4)).ok()?.inverse_cdf(0.975))
}

/// A 95% confidence interval. It prints as `0.786 to 0.957`, with as many decimals as the format asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower limit.
    pub low: f64,
    /// The upper limit.
    pub high: f64,
    /// How it was found.
    pub method: IntervalMethod,
}

/// How an [`Interval`] was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IntervalMethod {
    /// Wilson's score interval for a proportion.
    Wilson,
    /// DeLong's variance of an AUC.
    Delong,
    /// Percentiles of a bootstrap over whole groups, or over rows where there are no groups.
    Bootstrap,
    /// The sandwich variance, which is summed over whole groups.
    Sandwich,
    /// Student's t, with Nadeau and Bengio's correction for overlapping training sets.
    CorrectedT,
}

impl Interval {
    /// Wilson's interval for `successes` out of `trials`; `None` unless 0 ≤ `successes` ≤ `trials` and `trials` > 0.
    ///
    /// ```
    /// let interval = oncotune_metrics::Interval::wilson(45.0, 50.0).unwrap();
    /// assert_eq!(interval.to_string(), "0.786 to 0.957");
    /// ```
    pub fn wilson(successes: f64, trials: f64) -> Option<Self> {
        let share = successes / trials;
        if !(trials > 0.0 && trials.is_finite() && (0.0..=1.0).contains(&share)) {
            return None;
        }
        let centre = (successes + Z * Z / 2.0) / (trials + Z * Z);
        let half_width = Z * (successes * (1.0 - share) + Z * Z / 4.0).sqrt() / (trials + Z * Z);
        let (low, high) = ((centre - half_width).clamp(0.0, share), (centre + half_width).clamp(share, 1.0));
        Some(Self { low, high, method: IntervalMethod::Wilson })
    }

    pub(crate) fn around(value: f64, half_width: f64, method: IntervalMethod) -> Self {
        Self { low: value - half_width, high: value + half_width, method }
    }

    pub(crate) fn within(self, least: f64, most: f64) -> Self {
        Self { low: self.low.max(least), high: self.high.min(most), ..self }
    }

    /// Whether `value` lies within the limits.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(3);
        write!(formatter, "{:.digits$} to {:.digits$}", self.low, self.high)
    }
}

impl fmt::Display for IntervalMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Wilson => "Wilson",
            Self::Delong => "DeLong",
            Self::Bootstrap => "bootstrap",
            Self::Sandwich => "sandwich",
            Self::CorrectedT => "corrected t",
        })
    }
}

/// A value with its interval. It prints as `0.900 (0.786 to 0.957)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The value.
    pub value: f64,
    /// Its 95% interval; `None` if there are too few cases for one.
    pub interval: Option<Interval>,
}

impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(3);
        write!(formatter, "{:.digits$}", self.value)?;
        self.interval.map_or(Ok(()), |interval| write!(formatter, " ({interval:.digits$})"))
    }
}
