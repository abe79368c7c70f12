//! Vector arithmetic that the models share. It gives the same bits at every SIMD level.

use std::ops::{Deref, DerefMut};

use fearless_simd::{Level, SimdFloatElement, f32x16, f64x8, prelude::*};

/// The SIMD level to dispatch on.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = tests::FORCED.get() {
        return level;
    }
    Level::new()
}

/// Asks for the cache line at `address`, which need not be valid, ahead of its use.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch<T>(address: *const T) {
    // Without it, trees on a million rows wait for memory twice as long as they compute.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, which neither faults nor changes any value.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
}

/// `f32` or `f64`, for a kernel that is written once for both.
pub(crate) trait Real: SimdFloatElement + Send + Sync + 'static {
    /// A vector of 64 bytes, whatever the SIMD level.
    type Line<S: Simd>: SimdFloat<S, Element = Self>;
    /// Elements in a [`Real::Line`].
    const LANES: usize = 64 / size_of::<Self>();
    const FRACTION_BITS: u32;
    const EXPONENT_BIAS: u32;
    /// Terms of the series that bring [`exp`] to about the type's precision.
    const EXP_TERMS: usize;

    fn of(value: f64) -> Self;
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
pub(crate) fn exp<S: Simd, T: Real, V: SimdFloat<S, Element = T>>(x: V) -> V {
    exp_each([x])[0]
}

/// [`exp`] of several vectors, a step at a time, so that their long chains of operations overlap.
#[inline(always)]
pub(crate) fn exp_each<S: Simd, T: Real, V: SimdFloat<S, Element = T>, const N: usize>(x: [V; N]) -> [V; N] {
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

/// A slice that starts on a cache line, so that no vector load straddles two.
#[derive(Debug)]
pub(crate) struct Aligned<T> {
    buffer: Vec<T>,
    start: usize,
}

impl<T: Real> Aligned<T> {
    pub(crate) fn filled(value: T, len: usize) -> Self {
        let mut buffer = vec![value; len + T::LANES];
        let start = buffer.as_ptr().align_offset(64).min(T::LANES);
        buffer.truncate(start + len);
        Self { buffer, start }
    }

    pub(crate) fn zeros(len: usize) -> Self {
        Self::filled(T::default(), len)
    }

    /// The values, then zeros up to a whole number of lines.
    pub(crate) fn padded(values: impl ExactSizeIterator<Item = T>) -> Self {
        let mut padded = Self::zeros(values.len().next_multiple_of(T::LANES));
        padded.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        padded
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.buffer[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..]
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::cell::Cell;

    use fearless_simd::dispatch;

    use super::*;

    thread_local! {
        pub(super) static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
    }

    /// Asserts that `work` gives one result at every SIMD level of this machine, and on 1, 2 and 8 threads.
    pub(crate) fn assert_same_everywhere<R: PartialEq + Send>(work: impl Fn() -> R + Sync) {
        let best = Level::new();
        let mut setups = vec![(best, 2), (best, 8), (Level::baseline(), 1)];
        #[cfg(target_arch = "x86_64")]
        setups.extend(
            [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten()
                .map(|level| (level, 1)),
        );
        let results = setups.into_iter().map(|(level, threads)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
            pool.start_handler(move |_| FORCED.set(Some(level))).build().unwrap().install(&work)
        });
        assert!(results.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
    }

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
