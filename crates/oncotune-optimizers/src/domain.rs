//! The values that one parameter can take, and how the unit interval maps onto them.
//!
//! A value travels as one `f64`, its code: the number itself, or the position of a choice.

use serde::{Deserialize, Serialize};

use crate::Value;

/// Beyond this an `f64` no longer holds every integer and its half.
const LARGEST_INTEGER: u64 = 1 << 51;

/// The values that one parameter can take. Bounds are inclusive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Domain {
    /// Real numbers from the first bound to the second.
    Real(f64, f64),
    /// Positive real numbers, each factor of ten as likely as the next.
    Log(f64, f64),
    /// Whole numbers, all equally likely.
    Integer(i64, i64),
    /// Positive whole numbers on a logarithmic scale.
    LogInteger(i64, i64),
    /// The numbers in a list.
    Listed(Vec<f64>),
    /// Names, in no order.
    Choice(Vec<String>),
}

impl Domain {
    /// How many values there are; `None` for a range of real numbers.
    pub fn levels(&self) -> Option<u64> {
        match self {
            Self::Real(low, high) | Self::Log(low, high) => (low == high).then_some(1),
            Self::Integer(low, high) | Self::LogInteger(low, high) => {
                Some(high.abs_diff(*low).saturating_add(1))
            }
            Self::Listed(values) => Some(values.len() as u64),
            Self::Choice(names) => Some(names.len() as u64),
        }
    }

    /// What is wrong with the declaration, if anything.
    pub(crate) fn problem(&self) -> Option<String> {
        let range = |low: f64, high: f64, log: bool| {
            let expected = if !(high - low).is_finite() {
                "both, and the distance between them, must be finite"
            } else if low > high {
                "the lower bound must come first"
            } else if log && low <= 0.0 {
                "a log scale must start above 0"
            } else {
                return None;
            };
            Some(format!("has the bounds [{low}, {high}]; {expected}"))
        };
        match *self {
            Self::Real(low, high) => range(low, high, false),
            Self::Log(low, high) => range(low, high, true),
            Self::Integer(low, high) | Self::LogInteger(low, high)
                if low.unsigned_abs().max(high.unsigned_abs()) > LARGEST_INTEGER =>
            {
                Some(format!("has the bounds [{low}, {high}]; integers must lie within 2^51 of 0"))
            }
            Self::Integer(low, high) => range(low as f64, high as f64, false),
            Self::LogInteger(low, high) => range(low as f64, high as f64, true),
            Self::Listed(ref values) => match values.iter().find(|value| !value.is_finite()) {
                Some(value) => Some(format!("lists {value}; every value must be finite")),
                None => list_problem(values.iter().map(|value| (value + 0.0).to_string())),
            },
            Self::Choice(ref names) => list_problem(names.iter().cloned()),
        }
    }

    /// The code at `unit`, from 0 to 1.
    #[inline(always)]
    pub(crate) fn decode(&self, unit: f64) -> f64 {
        let bin = |count: usize| ((unit * count as f64) as usize).min(count - 1);
        match *self {
            Self::Real(low, high) => {
                let value = low + unit * (high - low);
                if value < high { value } else { high }
            }
            Self::Log(low, high) => geometric(low, high, unit),
            Self::Integer(low, high) => (low + (unit * (high - low + 1) as f64) as i64).min(high) as f64,
            Self::LogInteger(low, high) => {
                geometric(low as f64 - 0.5, high as f64 + 0.5, unit).round().clamp(low as f64, high as f64)
            }
            Self::Listed(ref values) => values[bin(values.len())],
            Self::Choice(ref names) => bin(names.len()) as f64,
        }
    }

    /// The place of `code` in the unit interval: the middle of its bin, if it has one.
    pub(crate) fn encode(&self, code: f64) -> f64 {
        let share = |x: f64, low: f64, high: f64| if low < high { (x - low) / (high - low) } else { 0.5 };
        match *self {
            Self::Real(low, high) => share(code, low, high),
            Self::Log(low, high) => share(code.ln(), low.ln(), high.ln()),
            Self::Integer(low, high) => share(code, low as f64 - 0.5, high as f64 + 0.5),
            Self::LogInteger(low, high) => {
                share(code.ln(), (low as f64 - 0.5).ln(), (high as f64 + 0.5).ln())
            }
            Self::Listed(ref values) => {
                (values.iter().position(|&value| value == code).unwrap_or(0) as f64 + 0.5)
                    / values.len() as f64
            }
            Self::Choice(ref names) => (code + 0.5) / names.len() as f64,
        }
    }

    pub(crate) fn value(&self, code: f64) -> Value {
        match self {
            Self::Real(..) | Self::Log(..) | Self::Listed(_) => Value::Real(code),
            Self::Integer(..) | Self::LogInteger(..) => Value::Integer(code as i64),
            Self::Choice(names) => Value::Choice(names[code as usize].clone()),
        }
    }

    /// The code of the closest value, unless `value` is of another kind.
    pub(crate) fn nearest(&self, value: &Value) -> Option<f64> {
        let number = value.as_f64().filter(|number| number.is_finite());
        match *self {
            Self::Real(low, high) | Self::Log(low, high) => Some(number?.clamp(low, high)),
            Self::Integer(low, high) | Self::LogInteger(low, high) => {
                Some(number?.round().clamp(low as f64, high as f64))
            }
            Self::Listed(ref values) => {
                let number = number?;
                values.iter().copied().min_by(|a, b| (a - number).abs().total_cmp(&(b - number).abs()))
            }
            Self::Choice(ref names) => {
                names.iter().position(|name| Some(name.as_str()) == value.as_str()).map(|at| at as f64)
            }
        }
    }
}

/// Gives the bounds themselves at the ends, which `exp` and `ln` would miss by a bit.
fn geometric(low: f64, high: f64, unit: f64) -> f64 {
    if unit <= 0.0 {
        low
    } else if unit >= 1.0 {
        high
    } else {
        (low.ln() + unit * (high.ln() - low.ln())).exp().clamp(low, high)
    }
}

fn list_problem(mut items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    if items.len() == 0 {
        return Some("lists no values; it needs at least one".to_owned());
    }
    let mut seen = std::collections::HashSet::new();
    items
        .find_map(|item| seen.replace(item))
        .map(|item| format!("lists `{item}` twice; list each value once"))
}
