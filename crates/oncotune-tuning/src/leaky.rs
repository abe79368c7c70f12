//! A published protocol that leaks, kept only so that its figures can be recreated.
//!
//! ```
//! use oncotune_encoding::{Cohort, Column, Table};
//! use oncotune_tuning::leaky;
//!
//! let table = Table::new([Column::numbers("vaf", [0.1, 0.2, 0.3, 0.4])])?;
//! let cohort = leaky::oversample_before_splitting(&Cohort::from_labels(table, [true, false, false, false])?, 1);
//! assert_eq!((cohort.rows(), cohort.positives()), (6, 3));
//! # Ok::<(), oncotune_tuning::Error>(())
//! ```

use oncotune_encoding::Cohort;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::balance::oversampled;

/// Copies rows of the rarer class until the classes are even, and forgets the groups, as Pellegrino et al.
/// (2023) do before they split.
///
/// Test rows are then copies of training rows, so **every score is too high**. For real work use
/// [`Balance`](crate::Balance), which oversamples inside each fold.
pub fn oversample_before_splitting(cohort: &Cohort, seed: u64) -> Cohort {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    cohort.select(&oversampled(cohort.labels(), cohort.weights(), &mut rng)).ungrouped()
}
