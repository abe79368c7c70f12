//! The built-in optimizers, and what those with a population share.

/// Writes `new`, `Default` and one builder method for each setting.
macro_rules! settings {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty = $default:expr,)* } $($state:ident),*) => {
        impl $name {
            /// The default settings.
            pub fn new() -> Self {
                Self { $($field: $default,)* $($state: Default::default(),)* }
            }

            $($(#[$doc])*
            #[must_use]
            pub fn $field(mut self, $field: $kind) -> Self {
                self.$field = $field.into();
                self
            })*
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

mod annealing;
mod bayes;
mod differential;
mod firefly;
mod genetic;
mod grid;
mod random;
mod swarm;

pub use annealing::Annealing;
pub use bayes::Bayes;
pub use differential::{DifferentialEvolution, Strategy};
pub use firefly::Firefly;
pub use genetic::Genetic;
pub use grid::Grid;
pub use random::RandomSearch;
pub use swarm::ParticleSwarm;

use crate::error::check;
use crate::{Points, Result, Rng, Setup};

/// The number of trials to size a run for. Budgets up to 100 share one size, so that the shorter of two
/// such searches is the beginning of the longer.
fn horizon(setup: &Setup) -> f64 {
    setup.budget.clamp(100, 100_000) as f64
}

/// Points with their losses; empty until the first generation has been told.
#[derive(Clone, Debug, Default)]
struct Population {
    setup: Setup,
    size: usize,
    points: Points,
    losses: Vec<f64>,
}

impl Population {
    /// By default the size grows with the root of the budget, which leaves as many generations as members.
    fn new(size: Option<usize>, setup: &Setup) -> Result<Self> {
        let most = 10 * setup.dimensions() + 10;
        let size = size.unwrap_or(((0.8 * horizon(setup).sqrt()) as usize).min(most));
        check((4..=10_000).contains(&size), "population", size, "from 4 to 10,000")?;
        Ok(Self { setup: setup.clone(), size, ..Self::default() })
    }

    /// Pushes the first generation, if that is what is due.
    fn scatter(&self, points: &mut Points, rng: &mut Rng) -> bool {
        if self.losses.is_empty() {
            self.setup.scatter(self.size, points, rng);
        }
        self.losses.is_empty()
    }

    fn replace(&mut self, points: &Points, losses: &[f64]) {
        self.points.assign(points);
        losses.clone_into(&mut self.losses);
    }

    /// Replaces each member that its successor equals or beats. Ties move, so that plateaus are crossed.
    fn improve(&mut self, points: &Points, losses: &[f64]) {
        if self.losses.is_empty() {
            return self.replace(points, losses);
        }
        for (at, &loss) in losses.iter().enumerate() {
            if loss <= self.losses[at] {
                self.points[at].copy_from_slice(&points[at]);
                self.losses[at] = loss;
            }
        }
    }

    fn best(&self) -> usize {
        (1..self.losses.len()).fold(0, |best, at| if self.losses[at] < self.losses[best] { at } else { best })
    }

    /// The members from best to worst.
    fn ranking(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.losses.len()).collect();
        order.sort_by(|&a, &b| self.losses[a].total_cmp(&self.losses[b]));
        order
    }
}
