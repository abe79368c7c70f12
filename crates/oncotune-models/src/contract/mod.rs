//! What every classifier promises, as checks to run on your own.
//!
//! Each [`Check`] fits the model to a small simulated table of four columns, in which the first tells the
//! classes apart and the second helps. A panic counts as a failure. Empty tables, one class and bad weights
//! need no check, since no [`TrainingSet`] holds them. The idea is that of scikit-learn's estimator checks.
//!
//! ```
//! use oncotune_models::Discriminant;
//! use oncotune_models::contract::Contract;
//!
//! Contract::new(Discriminant::linear())
//!     .saved_by(|model| Ok(serde_json::from_str(&serde_json::to_string(model)?)?))
//!     .verify()?;
//! # Ok::<(), oncotune_models::contract::Breaches>(())
//! ```

mod checks;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Classifier, Train, TrainingSet};

/// One promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// It classifies at least 80% of new rows of an easy problem correctly.
    Learns,
    /// Probabilities lie in 0 to 1 and never fall as scores rise, and classes agree with them.
    Consistent,
    /// Refitting gives the same bits, on one thread or several.
    Repeatable,
    /// A row's score does not depend on the rows scored with it, or on their order; no rows give no scores.
    RowsAlone,
    /// A column-major matrix gives the scores of a row-major one, up to rounding.
    Layout,
    /// A matrix of the wrong width is an error.
    Width,
    /// NaN, infinite and huge values give an error or finite scores, in training and in prediction.
    OddValues,
    /// Constant and repeated columns do not stop it from learning.
    DullColumns,
    /// Two rows, or identical rows of both classes, give an error or finite scores.
    TinyTables,
    /// Weight 3 means three copies of a row.
    WeightsAreCopies,
    /// Weight 0 means that a row is absent.
    ZeroWeight,
    /// Saving and loading keeps every score's bits. Runs only with [`Contract::saved_by`].
    Saves,
}

type Fault = Box<dyn std::error::Error + Send + Sync>;
type Reload<M> = fn(&M) -> Result<M, Fault>;

/// The checks, applied to one set of parameters.
#[must_use]
pub struct Contract<T: Train> {
    params: T,
    reload: Option<Reload<T::Model>>,
    exceptions: Vec<(Check, &'static str)>,
}

impl<T: Train<Model: 'static>> Contract<T> {
    /// Every check, with no exceptions.
    pub fn new(params: T) -> Self {
        Self { params, reload: None, exceptions: Vec::new() }
    }

    /// How to save a model and load it again.
    pub fn saved_by(self, reload: fn(&T::Model) -> Result<T::Model, Fault>) -> Self {
        Self { reload: Some(reload), ..self }
    }

    /// Declares that the model fails a check, and why. If it passes after all, that is reported.
    pub fn except(mut self, check: Check, reason: &'static str) -> Self {
        self.exceptions.push((check, reason));
        self
    }

    /// Runs every check, and reports all that fail.
    pub fn verify(&self) -> Result<(), Breaches> {
        let fit = |rows: &TrainingSet<'_>, reloaded: bool| -> Result<Box<dyn Classifier>, Fault> {
            let model = self.params.train(rows)?;
            Ok(Box::new(match self.reload {
                Some(reload) if reloaded => reload(&model)?,
                _ => model,
            }))
        };
        verify(&checks::Subject(&fit), &self.exceptions)
    }
}

fn verify(subject: &checks::Subject<'_>, exceptions: &[(Check, &str)]) -> Result<(), Breaches> {
    let mut breaches = Vec::new();
    for (check, run) in checks::ALL {
        let outcome =
            catch_unwind(AssertUnwindSafe(|| run(subject))).unwrap_or_else(|_| Err("it panicked".into()));
        match (outcome, exceptions.iter().find(|exception| exception.0 == check)) {
            (Err(fault), None) => breaches.push((check, fault.to_string())),
            (Ok(()), Some((_, reason))) => {
                breaches.push((check, format!("it passes, but is excepted: {reason}")))
            }
            _ => {}
        }
    }
    if breaches.is_empty() { Ok(()) } else { Err(Breaches(breaches)) }
}

/// The checks that failed, each with what happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breaches(pub Vec<(Check, String)>);

impl fmt::Display for Breaches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(check, what)| writeln!(f, "{check:?}: {what}"))
    }
}

impl std::error::Error for Breaches {}
