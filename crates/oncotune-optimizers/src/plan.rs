use std::str::FromStr;

use crate::algorithms::*;
use crate::{Error, Optimizer, Result};

/// A paper whose search settings are built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Paper {
    /// Pellegrino et al. (2023), boosting for myeloid variants: `de`, `ga`, `pso` and `sa`.
    Myeloid,
    /// Sarkar and Mali (2023), an SVM for triple-negative breast cancer: `firefly`, `ga`, `pso` and `grid`.
    Tnbc,
}

/// An optimizer with the limits to run it under. Any optimizer converts into a plan with none set.
///
/// ```
/// use oncotune_optimizers::{Paper, Plan};
///
/// assert_eq!(Plan::named("pso")?.name(), "pso");
/// assert_eq!(Plan::paper("de", Paper::Myeloid)?.budget, Some(110));
/// # Ok::<(), oncotune_optimizers::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The algorithm and its settings.
    pub optimizer: Box<dyn Optimizer>,
    /// See [`Search::budget`](crate::Search::budget).
    pub budget: Option<usize>,
    /// See [`Search::generations`](crate::Search::generations).
    pub generations: Option<usize>,
    /// See [`Search::stagnation`](crate::Search::stagnation).
    pub stagnation: Option<usize>,
    /// See [`Search::runs`](crate::Search::runs).
    pub runs: Option<usize>,
}

impl Plan {
    /// The names of the built-in optimizers.
    pub const NAMES: [&str; 8] = ["de", "ga", "pso", "sa", "firefly", "grid", "random", "bayes"];

    /// A built-in optimizer with its default settings.
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name.trim().to_ascii_lowercase().as_str() {
            "de" => DifferentialEvolution::new().into(),
            "ga" => Genetic::new().into(),
            "pso" => ParticleSwarm::new().into(),
            "sa" => Annealing::new().into(),
            "firefly" => Firefly::new().into(),
            "grid" => Grid::new().into(),
            "random" => RandomSearch::new().into(),
            "bayes" => Bayes::new().into(),
            _ => return Err(Error::UnknownOptimizer(name.to_owned())),
        })
    }

    /// A built-in optimizer with the settings and limits that `paper` gave it. One that only the other
    /// paper ran has that paper's, and one that neither ran has its defaults.
    pub fn paper(name: &str, paper: Paper) -> Result<Self> {
        let trials = |budget, plan| Self { budget: Some(budget), ..plan };
        let three_runs = |plan| Self { generations: Some(100), stagnation: Some(10), runs: Some(3), ..plan };
        let default = Self::named(name)?;
        Ok(match (default.name(), paper) {
            ("de", _) => trials(110, DifferentialEvolution::myeloid().into()),
            ("ga", Paper::Myeloid) => trials(100, Genetic::myeloid().into()),
            ("pso", Paper::Myeloid) => trials(110, ParticleSwarm::myeloid().into()),
            ("sa", _) => trials(100, Annealing::myeloid().into()),
            ("ga", Paper::Tnbc) => three_runs(Genetic::tnbc().into()),
            ("pso", Paper::Tnbc) => three_runs(ParticleSwarm::tnbc().into()),
            ("firefly", _) => three_runs(Firefly::tnbc().into()),
            ("grid", _) => trials(usize::MAX, Grid::new().into()),
            _ => default,
        })
    }

    /// The optimizer's name.
    pub fn name(&self) -> &str {
        self.optimizer.name()
    }

    /// The most trials that the plan allows.
    pub(crate) fn trials(&self) -> usize {
        self.budget.unwrap_or(if self.generations.is_some() { usize::MAX } else { 100 })
    }
}

impl From<Box<dyn Optimizer>> for Plan {
    fn from(optimizer: Box<dyn Optimizer>) -> Self {
        Self { optimizer, budget: None, generations: None, stagnation: None, runs: None }
    }
}

impl<O: Optimizer + 'static> From<O> for Plan {
    fn from(optimizer: O) -> Self {
        Self::from(Box::new(optimizer) as Box<dyn Optimizer>)
    }
}

impl FromStr for Plan {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::named(name)
    }
}
