//! Simulated cohorts and published counts for trying oncotune.
//!
//! ```
//! let cohort = oncotune_datasets::tnbc::simulated(200, 1);
//! assert_eq!((cohort.rows(), cohort.class_name(true)), (200, "TNBC"));
//! ```
//!
//! | Module | Cohort | Its figures describe |
//! |---|---|---|
//! | [`myeloid`] | 15,977 simulated calls of a gene panel | Nothing real |
//! | [`tnbc`] | Any number of simulated breast cancer patients | Nothing real |
//! | [`clinvar`] | 53,695 missense variants, as six bits each | The data of do Nascimento et al. (2020) |

pub mod clinvar;
pub mod myeloid;
pub mod tnbc;
