//! The choice of instruction set, and the proof that it changes no result.

use std::cell::Cell;

use fearless_simd::Level;

thread_local! {
    static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

/// The SIMD level to dispatch on.
#[inline]
pub fn level() -> Level {
    FORCED.get().unwrap_or_else(Level::new)
}

/// Holds this thread to AVX2, so that a machine with AVX-512 can time both. Without AVX2 it does nothing.
pub fn hold_to_avx2() {
    #[cfg(target_arch = "x86_64")]
    FORCED.set(Level::new().as_avx2().map(Level::Avx2));
}

/// Asserts that `work` gives one result at every SIMD level of this machine, and on 1, 2 and 8 threads.
///
/// # Panics
/// If two results differ.
pub fn assert_same_everywhere<R: PartialEq + Send>(work: impl Fn() -> R + Sync) {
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
