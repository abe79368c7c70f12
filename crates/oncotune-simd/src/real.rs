//! The two precisions, and the exponential in each.

use fearless_simd::{SimdFloatElement, f32x16, f64x8, prelude::*};

/// `f32` or `f64`, for a kernel that is written once for both.
pub trait Real: SimdFloatElement + Send + Sync + 'static {
    /// A vector of 64 bytes, whatever the SIMD level.
    type Line<S: Simd>: SimdFloat<S, Element = Self>;
    /// Elements in a [`Real::Line`].
    const LANES: usize = 64 / size_of::<Self>();
    /// The bits below the exponent.
    const FRACTION_BITS: u32;
    /// The stored exponent of 1.
    const EXPONENT_BIAS: u32;
    /// Terms of the series that bring [`exp`] to about the type's precision.
    const EXP_TERMS: usize;

    /// The nearest value of this type.
    fn of(value: f64) -> Self;
    /// The same value as an `f64`.
    fn to_f64(self) -> f64;
}

impl Real for f32 {
    type Line<S: Simd> = f32x16<S>;
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_BIAS: u32 = 127;
    const EXP_TERMS: usize = 7;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.into()
    }
}

impl Real for f64 {
    type Line<S: Simd> = f64x8<S>;
    const FRACTION_BITS: u32 = 52;
    const EXPONENT_BIAS: u32 = 1023;
    const EXP_TERMS: usize = 13;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }
}

const INVERSE_FACTORIALS: [f64; 13] = {
    let mut terms = [1.0; 13];
    let mut n = 1;
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// `e^x` in each lane. The caller keeps `x` within ±87 for `f32`, and ±708 for `f64`.
#[inline(always)]
pub fn exp<S: Simd, T: Real, V: SimdFloat<S, Element = T>>(x: V) -> V {
    exp_each([x])[0]
}

/// [`exp`] of several vectors, a step at a time, so that their long chains of operations overlap.
#[inline(always)]
pub fn exp_each<S: Simd, T: Real, V: SimdFloat<S, Element = T>, const N: usize>(x: [V; N]) -> [V; N] {
    // e^x = 2^k · e^r. Adding `shift` rounds k to a whole number and leaves it, biased, in the low bits.
    let shift = T::of(1.5 * (1_u64 << T::FRACTION_BITS) as f64 + f64::from(T::EXPONENT_BIAS));
    let (mut shifted, mut r) = (x, x);
    for at in 0..N {
        shifted[at] = x[at].mul_add_precise(T::of(std::f64::consts::LOG2_E), shift);
        r[at] = (shifted[at] - shift).mul_add_precise(T::of(-std::f64::consts::LN_2), x[at]);
    }
    let mut series = [V::splat(x[0].token(), T::of(INVERSE_FACTORIALS[T::EXP_TERMS - 1])); N];
    for term in (0..T::EXP_TERMS - 1).rev() {
        for at in 0..N {
            series[at] = series[at].mul_add_precise(r[at], T::of(INVERSE_FACTORIALS[term]));
        }
    }
    for at in 0..N {
        series[at] *= V::from_bits(shifted[at].to_bits() << T::FRACTION_BITS);
    }
    series
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::{assert_same_everywhere, level};

    fn exp_of<T: Real>(x: T) -> f64 {
        #[inline(always)]
        fn lane<S: Simd, T: Real>(simd: S, x: T) -> T {
            exp(T::Line::<S>::splat(simd, x))[0]
        }
        dispatch!(level(), simd => lane(simd, x)).to_f64()
    }

    #[test]
    fn exp_is_accurate_and_repeatable() {
        assert_same_everywhere(|| {
            let results = (-870..=870).map(|step| {
                let x = step as f32 / 10.0;
                let (single, double) = (exp_of(x), exp_of(f64::from(x) * 8.0));
                assert!((single / f64::from(x).exp() - 1.0).abs() < 5e-7, "{x}");
                assert!((double / (f64::from(x) * 8.0).exp() - 1.0).abs() < 5e-14, "{x}");
                (single, double)
            });
            results.collect::<Vec<_>>()
        });
    }
}
