//! Vector arithmetic that oncotune's models and optimizers share. It gives the same bits at every SIMD level.
//!
//! This crate is a part of those two, and may change in any release.
//!
//! ```
//! use fearless_simd::{dispatch, f64x8, prelude::*};
//! use oncotune_simd::{exp, level};
//!
//! let e = dispatch!(level(), simd => exp(f64x8::splat(simd, 1.0))[0]);
//! assert!((e - std::f64::consts::E).abs() < 1e-14);
//! ```

mod level;
mod memory;
mod real;

pub use level::{assert_same_everywhere, hold_to_avx2, level};
pub use memory::{Aligned, prefetch};
pub use real::{Real, exp, exp_each};
