use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Candidate, Domain, Error, Result, Value, error::check};

const MOST_DIMENSIONS: usize = 10_000;

/// One named parameter of a [`Space`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dimension {
    name: String,
    #[serde(flatten)]
    domain: Domain,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    only_when: Option<Condition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Condition {
    choice: String,
    is: Vec<String>,
}

impl Dimension {
    /// The parameter's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values that it can take.
    pub fn domain(&self) -> &Domain {
        &self.domain
    }
}

/// The parameters to search, by name.
///
/// A space maps the unit cube, one coordinate per parameter, to typed values, so an optimizer never sees
/// a bound. Bounds are inclusive and may be equal. Declaring cannot fail: a search checks its space
/// before the first trial, and so does [`validate`](Self::validate).
///
/// ```
/// use oncotune_optimizers::Space;
///
/// let space = Space::new()
///     .choice("kernel", ["linear", "rbf"])
///     .listed("c", [0.1, 1.0, 10.0])
///     .listed("gamma", [0.01, 0.1])
///     .only_when("kernel", ["rbf"]);
/// assert_eq!(space.size(), Some(3 + 3 * 2));
/// assert_eq!(space.decode(&[0.2, 0.5, 0.9])?.to_string(), "kernel=linear, c=1");
/// # Ok::<(), oncotune_optimizers::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Dimension>", into = "Vec<Dimension>")]
pub struct Space(Arc<Vec<Dimension>>);

impl Space {
    /// A space with no parameter yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a real number from `low` to `high`.
    pub fn real(self, name: impl Into<String>, low: f64, high: f64) -> Self {
        self.with(name, Domain::Real(low, high))
    }

    /// Adds a positive real number searched on a logarithmic scale, such as a learning rate.
    pub fn log(self, name: impl Into<String>, low: f64, high: f64) -> Self {
        self.with(name, Domain::Log(low, high))
    }

    /// Adds a whole number from `low` to `high`.
    pub fn integer(self, name: impl Into<String>, low: i64, high: i64) -> Self {
        self.with(name, Domain::Integer(low, high))
    }

    /// Adds a positive whole number searched on a logarithmic scale.
    pub fn log_integer(self, name: impl Into<String>, low: i64, high: i64) -> Self {
        self.with(name, Domain::LogInteger(low, high))
    }

    /// Adds a number from a list. Optimizers take neighbours in the list to be alike.
    pub fn listed(self, name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(name, Domain::Listed(values.into_iter().collect()))
    }

    /// Adds one of several names.
    pub fn choice(self, name: impl Into<String>, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(name, Domain::Choice(names.into_iter().map(Into::into).collect()))
    }

    /// Adds a parameter with any domain.
    pub fn with(mut self, name: impl Into<String>, domain: Domain) -> Self {
        Arc::make_mut(&mut self.0).push(Dimension { name: name.into(), domain, only_when: None });
        self
    }

    /// Makes the parameter added last exist only where the earlier `choice` is one of `values`.
    /// Other candidates lack it, so those that differ only in this parameter are one point.
    pub fn only_when(mut self, choice: &str, values: impl IntoIterator<Item: Into<String>>) -> Self {
        if let Some(last) = Arc::make_mut(&mut self.0).last_mut() {
            let is = values.into_iter().map(Into::into).collect();
            last.only_when = Some(Condition { choice: choice.to_owned(), is });
        }
        self
    }

    /// The parameters, in the order of a point's coordinates.
    #[inline]
    pub fn dimensions(&self) -> &[Dimension] {
        &self.0
    }

    /// Checks every declaration; the error names the first parameter at fault.
    pub fn validate(&self) -> Result<()> {
        if self.0.is_empty() {
            return Err(Error::EmptySpace);
        }
        check(self.0.len() <= MOST_DIMENSIONS, "dimensions", self.0.len(), "at most 10,000")?;
        for (at, dimension) in self.0.iter().enumerate() {
            let repeated = self.position(&dimension.name) != Some(at);
            let problem = repeated.then(|| "is declared twice".to_owned());
            if let Some(problem) = problem.or_else(|| dimension.domain.problem()).or_else(|| self.unmet(at)) {
                return Err(Error::parameter(&dimension.name, problem));
            }
        }
        Ok(())
    }

    /// Why the condition of a dimension could never hold.
    fn unmet(&self, at: usize) -> Option<String> {
        let Condition { choice, is } = self.0[at].only_when.as_ref()?;
        let parent = self.0[..at].iter().find(|parent| parent.name == *choice);
        let Some(Domain::Choice(names)) = parent.map(Dimension::domain) else {
            return Some(format!("depends on `{choice}`, which must be a choice declared before it"));
        };
        if is.is_empty() {
            return Some(format!("depends on `{choice}`, but on none of its values"));
        }
        let unknown = is.iter().find(|value| !names.contains(value))?;
        Some(format!("depends on `{choice}` being `{unknown}`, but its values are {}", names.join(", ")))
    }

    /// How many distinct candidates there are; `None` if a parameter is real or the count overflows.
    pub fn size(&self) -> Option<u64> {
        self.count(&|at| self.0[at].domain.levels())
    }

    /// The distinct candidates when dimension `at` has `levels(at)` values, and a choice all of its own.
    pub(crate) fn count(&self, levels: &dyn Fn(usize) -> Option<u64>) -> Option<u64> {
        // Backwards, so that what depends on a choice is counted before the choice is.
        let mut counts = vec![1_u64; self.0.len()];
        let mut total = 1_u64;
        for (at, dimension) in self.0.iter().enumerate().rev() {
            counts[at] = match &dimension.domain {
                Domain::Choice(names) => names.iter().try_fold(0_u64, |sum, name| {
                    let needs = |when: &Condition| when.choice == dimension.name && when.is.contains(name);
                    let mut children =
                        (at + 1..self.0.len()).filter(|&c| self.0[c].only_when.as_ref().is_some_and(needs));
                    sum.checked_add(
                        children.try_fold(1_u64, |product, child| product.checked_mul(counts[child]))?,
                    )
                })?,
                _ => levels(at)?,
            };
            if dimension.only_when.is_none() {
                total = total.checked_mul(counts[at])?;
            }
        }
        Some(total)
    }

    /// The candidate at a point of the unit cube.
    pub fn decode(&self, point: &[f64]) -> Result<Candidate> {
        self.validate()?;
        let fits = point.len() == self.0.len() && point.iter().all(|unit| (0.0..=1.0).contains(unit));
        check(fits, "point", format_args!("{point:?}"), "one coordinate from 0 to 1 for each parameter")?;
        Ok(Candidate::new(self, self.codes(point)))
    }

    /// The candidate with exactly these values: one for each parameter that applies, within its bounds.
    pub fn candidate<'a>(&self, values: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Candidate> {
        let values: Vec<_> = values.into_iter().collect();
        let candidate = self.nearest(values.iter().cloned())?;
        for (name, value) in &values {
            let kept = candidate.get(name).ok_or_else(|| candidate.lacks(name))?;
            if (kept.as_f64(), kept.as_str()) != (value.as_f64(), value.as_str()) {
                return Err(Error::parameter(
                    name,
                    format!("cannot be {value}; a value that it can take is {kept}"),
                ));
            }
        }
        let missing = candidate.iter().find(|(name, _)| values.iter().all(|(given, _)| given != name));
        match missing {
            Some((name, _)) => Err(Error::parameter(name, "needs a value")),
            None => Ok(candidate),
        }
    }

    /// The candidate closest to these values, such as a model's defaults. Names that the space lacks are
    /// ignored, and a parameter with no usable value takes the middle of its range.
    pub fn nearest<'a>(&self, values: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Candidate> {
        self.validate()?;
        let mut codes: Vec<f64> = self.0.iter().map(|dimension| dimension.domain.decode(0.5)).collect();
        for (name, value) in values {
            if let Some(at) = self.position(name) {
                codes[at] = self.0[at].domain.nearest(&value).unwrap_or(codes[at]) + 0.0;
            }
        }
        self.drop_unused(&mut codes);
        Ok(Candidate::new(self, codes))
    }

    /// The codes of one or more points of a valid space, laid end to end. Equal candidates get equal bits.
    pub(crate) fn codes(&self, points: &[f64]) -> Vec<f64> {
        let mut codes = points.to_vec();
        for (at, dimension) in self.0.iter().enumerate() {
            // A column at a time, so that the usual kind of domain is looked up once. Adding 0 removes the sign of -0.
            let column = codes[at..].chunks_mut(self.0.len()).map(|row| &mut row[0]);
            match dimension.domain {
                Domain::Real(low, high) => {
                    column.for_each(|code| *code = Domain::Real(low, high).decode(*code) + 0.0)
                }
                ref domain => column.for_each(|code| *code = domain.decode(*code) + 0.0),
            }
        }
        self.drop_unused(&mut codes);
        codes
    }

    /// Sets the code of each parameter that does not apply to NaN.
    fn drop_unused(&self, codes: &mut [f64]) {
        for (at, dimension) in self.0.iter().enumerate() {
            let Some(condition) = &dimension.only_when else { continue };
            for row in codes.chunks_mut(self.0.len()).filter(|row| !self.holds(condition, row)) {
                row[at] = f64::NAN;
            }
        }
    }

    fn holds(&self, condition: &Condition, codes: &[f64]) -> bool {
        self.position(&condition.choice).is_some_and(|parent| match &self.0[parent].domain {
            Domain::Choice(names) => {
                !codes[parent].is_nan() && condition.is.contains(&names[codes[parent] as usize])
            }
            _ => false,
        })
    }

    #[inline]
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|dimension| dimension.name == name)
    }
}

impl TryFrom<Vec<Dimension>> for Space {
    type Error = Error;

    fn try_from(dimensions: Vec<Dimension>) -> Result<Self> {
        let space = Self(Arc::new(dimensions));
        space.validate().map(|()| space)
    }
}

impl From<Space> for Vec<Dimension> {
    fn from(space: Space) -> Self {
        Arc::unwrap_or_clone(space.0)
    }
}
