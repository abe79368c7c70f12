//! Slices and loads that suit the cache.

use std::ops::{Deref, DerefMut};

use crate::Real;

/// Asks for the cache line at `address`, which need not be valid, ahead of its use.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(address: *const T) {
    // Without it, trees on a million rows wait for memory twice as long as they compute.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, which neither faults nor changes any value.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
}

/// A slice that starts on a cache line, so that no vector load straddles two.
#[derive(Debug)]
pub struct Aligned<T> {
    buffer: Vec<T>,
    start: usize,
}

impl<T: Real> Aligned<T> {
    /// So many copies of a value.
    pub fn filled(value: T, len: usize) -> Self {
        let mut buffer = vec![value; len + T::LANES];
        let start = buffer.as_ptr().align_offset(64).min(T::LANES);
        buffer.truncate(start + len);
        Self { buffer, start }
    }

    /// So many zeros.
    pub fn zeros(len: usize) -> Self {
        Self::filled(T::default(), len)
    }

    /// The values, then zeros up to a whole number of lines.
    pub fn padded(values: impl ExactSizeIterator<Item = T>) -> Self {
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
