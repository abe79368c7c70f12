//! Metaheuristic and Bayesian optimizers behind one parallel, resumable search driver.
//!
//! Declare a [`Space`], pick an optimizer, and give a [`Search`] the function to minimise or maximise:
//!
//! ```
//! use oncotune_optimizers::{ParticleSwarm, Search, Space};
//!
//! let space = Space::new().real("x", -5.0, 5.0).real("y", -5.0, 5.0);
//! let search = Search::new(space, ParticleSwarm::new()).budget(1000).seed(7);
//! let history = search.minimize(|c| (c["x"] - 1.0).powi(2) + (c["y"] + 2.0).powi(2))?;
//! assert!(history.best_score() < 1e-4, "{history}");
//! # Ok::<(), oncotune_optimizers::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Spend few evaluations well | [`Bayes`] |
//! | Spend thousands of cheap ones | [`DifferentialEvolution`], [`ParticleSwarm`], [`Genetic`], [`Annealing`], [`Firefly`] |
//! | Have a baseline | [`RandomSearch`], [`Grid`] |
//! | Pick one by name, or with a paper's settings | [`Plan`] |
//! | Score on folds, and drop hopeless candidates early | [`Search::cross_validate`], [`Racing`] |
//! | Survive being killed | [`Search::log`] |
//! | Evaluate on other machines | [`Session`] |
//! | Write an optimizer, test it and compare it | [`Optimizer`], [`contract`], [`Comparison`] |

mod algorithms;
mod candidate;
mod comparison;
pub mod contract;
mod domain;
mod driver;
mod engine;
mod error;
mod folds;
mod history;
mod journal;
mod optimizer;
mod panels;
mod plan;
mod search;
mod session;
mod space;
mod statistics;
mod trial;
mod wave;

pub use algorithms::*;
pub use candidate::{Candidate, Value};
pub use comparison::{Comparison, Mean, Standing, Standings};
pub use domain::Domain;
pub use error::{Error, Result};
pub use folds::Racing;
pub use history::{History, Stop};
pub use journal::Checkpoint;
pub use optimizer::{CloneOptimizer, Optimizer, Points, Rng, Setup};
pub use plan::{Paper, Plan};
pub use search::{Progress, Search};
pub use session::{Job, Session};
pub use space::{Dimension, Space};
pub use trial::{Direction, Score, Status, Trial};
