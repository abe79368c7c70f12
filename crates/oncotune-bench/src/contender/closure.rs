use std::time::Instant;

use anyhow::Result;

use super::{Arena, Contender, FirstRun, mean_seconds};
use crate::machine;

/// Rust code in this process, run inside a rayon pool of the case's size.
pub(crate) struct Closure<R, O> {
    pub run: R,
    pub output: O,
}

impl<T, R, O> Contender for Closure<R, O>
where
    R: FnMut(usize) -> Result<T> + Send,
    O: FnMut(T) -> Result<Vec<f64>> + Send,
{
    fn first_run(&mut self, arena: &mut Arena<'_>) -> Result<FirstRun> {
        let threads = arena.threads;
        machine::release_memory(&arena.pool);
        arena.pool.install(|| {
            let ((result, seconds), memory) = machine::memory_growth(std::process::id(), || {
                let start = Instant::now();
                ((self.run)(threads), start.elapsed().as_secs_f64())
            });
            Ok(FirstRun { seconds, memory, output: (self.output)(result?)? })
        })
    }

    fn time(&mut self, arena: &mut Arena<'_>, repeats: usize) -> Result<f64> {
        let threads = arena.threads;
        // Passing the closure through `black_box` keeps its work from being hoisted out of the loop.
        arena.pool.install(|| mean_seconds(repeats, || std::hint::black_box(&mut self.run)(threads)))
    }
}
