use std::fmt;
use std::ops::Index;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Domain, Error, Result, Space};

/// The value of one parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// From an integer dimension.
    Integer(i64),
    /// From a real, log or listed dimension.
    Real(f64),
    /// From a choice.
    Choice(String),
}

impl Value {
    /// The number, unless this is a choice.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            Self::Choice(_) => None,
        }
    }

    /// The name, if this is a choice.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Choice(name) => Some(name),
            _ => None,
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Real(number)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<&str> for Value {
    fn from(name: &str) -> Self {
        Self::Choice(name.to_owned())
    }
}

/// Reals print in full, or to as many significant digits as the precision asks: `{:.3}`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => write!(f, "{number}"),
            Self::Choice(name) => f.write_str(name),
            Self::Real(number) => {
                let round = |digits: usize| format!("{number:.*e}", digits.saturating_sub(1)).parse().ok();
                let number: f64 = f.precision().and_then(round).unwrap_or(*number);
                let plain = number == 0.0 || (1e-5..1e15).contains(&number.abs());
                if plain { write!(f, "{number}") } else { write!(f, "{number:e}") }
            }
        }
    }
}

/// One point of a [`Space`]: a typed value for each parameter that applies.
///
/// It prints as `depth=3, rate=0.1235`, to four significant digits unless a precision says otherwise, and
/// serialises exactly, as a map from names to values.
///
/// ```
/// use oncotune_optimizers::Space;
///
/// let space = Space::new().integer("depth", 2, 6).log("rate", 0.01, 1.0);
/// let candidate = space.candidate([("depth", 3.into()), ("rate", 0.123456.into())])?;
/// assert_eq!(candidate.integer("depth")?, 3);
/// assert_eq!(candidate["rate"], 0.123456);
/// assert_eq!(candidate.to_string(), "depth=3, rate=0.1235");
/// # Ok::<(), oncotune_optimizers::Error>(())
/// ```
#[derive(Clone)]
pub struct Candidate {
    /// A generation's candidates share one allocation, which would otherwise cost more than the optimizer.
    shared: Arc<Shared>,
    row: usize,
}

struct Shared {
    space: Space,
    codes: Vec<f64>,
    is_abandoned: AtomicBool,
}

impl Candidate {
    /// One candidate for each row of `codes`.
    pub(crate) fn rows(space: &Space, codes: Vec<f64>) -> impl Iterator<Item = Self> + use<> {
        let count = codes.len() / space.dimensions().len();
        std::iter::repeat_n(Self::new(space, codes).shared, count)
            .zip(0..)
            .map(|(shared, row)| Self { shared, row })
    }

    pub(crate) fn new(space: &Space, codes: Vec<f64>) -> Self {
        Self { shared: Arc::new(Shared { space: space.clone(), codes, is_abandoned: false.into() }), row: 0 }
    }

    /// A copy that can be abandoned on its own.
    pub(crate) fn detached(&self) -> Self {
        Self::new(self.space(), self.numbers().to_vec())
    }

    pub(crate) fn abandon(&self) {
        self.shared.is_abandoned.store(true, Relaxed);
    }

    /// Within a fitness function, whether an earlier fold on another thread has meanwhile ended this trial.
    ///
    /// Whatever this fold returns is then ignored, so a long one may give up. The search is the same either way.
    pub fn is_abandoned(&self) -> bool {
        self.shared.is_abandoned.load(Relaxed)
    }

    #[inline]
    fn space(&self) -> &Space {
        &self.shared.space
    }

    /// A parameter's value; `None` if there is no such parameter or it does not apply to this candidate.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.find(name).ok().map(|(domain, code)| domain.value(*code))
    }

    /// The value of any numeric parameter.
    pub fn real(&self, name: &str) -> Result<f64> {
        self.number(name).copied()
    }

    /// The value of a parameter that holds a whole number.
    pub fn integer(&self, name: &str) -> Result<i64> {
        let number = self.real(name)?;
        if number as i64 as f64 == number {
            Ok(number as i64)
        } else {
            Err(Error::parameter(
                name,
                format!("is {number}, but must be a whole number; declare it with `integer`"),
            ))
        }
    }

    /// The value of a choice.
    pub fn choice(&self, name: &str) -> Result<&str> {
        match self.find(name)? {
            (Domain::Choice(names), &code) => Ok(&names[code as usize]),
            (_, number) => {
                Err(Error::parameter(name, format!("is the number {number}, but must be a choice")))
            }
        }
    }

    /// The names and values of the parameters that apply, in the space's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Value)> {
        let pairs = self.space().dimensions().iter().zip(self.numbers()).filter(|(_, code)| !code.is_nan());
        pairs.map(|(dimension, &code)| (dimension.name(), dimension.domain().value(code)))
    }

    /// Every parameter as a number, in the space's order, for a function of a vector. A choice is its
    /// position in its list, and a parameter that does not apply is NaN.
    #[inline]
    pub fn numbers(&self) -> &[f64] {
        let width = self.space().dimensions().len();
        &self.shared.codes[self.row * width..][..width]
    }

    /// Its place in the unit cube; NaN where a parameter does not apply.
    pub(crate) fn point(&self) -> impl Iterator<Item = f64> {
        let pairs = self.space().dimensions().iter().zip(self.numbers());
        pairs.map(|(dimension, &code)| if code.is_nan() { code } else { dimension.domain().encode(code) })
    }

    fn find(&self, name: &str) -> Result<(&Domain, &f64)> {
        let at = self
            .space()
            .position(name)
            .filter(|&at| !self.numbers()[at].is_nan())
            .ok_or_else(|| self.lacks(name))?;
        Ok((self.space().dimensions()[at].domain(), &self.numbers()[at]))
    }

    fn number(&self, name: &str) -> Result<&f64> {
        match self.find(name)? {
            (Domain::Choice(names), &code) => Err(Error::parameter(
                name,
                format!("is the choice `{}`, but must be a number", names[code as usize]),
            )),
            (_, number) => Ok(number),
        }
    }

    pub(crate) fn lacks(&self, name: &str) -> Error {
        Error::parameter(name, format!("is not in the candidate {self}"))
    }
}

/// `candidate["x"]` is short for [`real`](Candidate::real).
///
/// # Panics
/// Like a map, if the candidate has no number of that name.
impl Index<&str> for Candidate {
    type Output = f64;

    #[track_caller]
    fn index(&self, name: &str) -> &f64 {
        match self.number(name) {
            Ok(number) => number,
            Err(error) => panic!("{error}"),
        }
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        // By name, since a JSON tool may have reordered the keys.
        self.iter().count() == other.iter().count()
            && self.iter().all(|(name, value)| other.get(name) == Some(value))
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        let parts: Vec<_> = self.iter().map(|(name, value)| format!("{name}={value:.digits$}")).collect();
        f.write_str(&parts.join(", "))
    }
}

impl fmt::Debug for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Candidate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(NamedValues)
    }
}

/// Reads a candidate as the only point of a space of its own.
struct NamedValues;

impl<'de> Visitor<'de> for NamedValues {
    type Value = Candidate;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from parameter names to numbers or text")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Candidate, A::Error> {
        let mut space = Space::new();
        while let Some((name, value)) = map.next_entry::<String, Value>()? {
            space = match value {
                Value::Integer(number) => space.integer(name, number, number),
                Value::Real(number) => space.real(name, number, number),
                Value::Choice(choice) => space.choice(name, [choice]),
            };
        }
        space.nearest([]).map_err(serde::de::Error::custom)
    }
}
