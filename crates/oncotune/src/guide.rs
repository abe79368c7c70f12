//! A walk from a file to a saved model, and on to experiments of your own. Every program here runs as a test.
//!
//! 1. [From a file to a model](first_model)
//! 2. [Scoring in a service](serving)
//! 3. [Searching well, and on other machines](searching)
//! 4. [An optimizer and a model of your own](extending)
//! 5. [Taking one crate alone](small_crates)
//!
//! Where a program uses a `cohort` that it has not made, that is a part of these simulated calls, so its
//! figures say nothing about real variants:
//!
//! ```
//! let cohort = oncotune::datasets::myeloid::simulated(1);
//! assert_eq!(cohort.rows(), 15_977);
//! ```

#[doc = include_str!("guide/first_model.md")]
pub mod first_model {}

#[doc = include_str!("guide/serving.md")]
pub mod serving {}

#[doc = include_str!("guide/searching.md")]
pub mod searching {}

#[doc = include_str!("guide/extending.md")]
pub mod extending {}

#[doc = include_str!("guide/small_crates.md")]
pub mod small_crates {}
