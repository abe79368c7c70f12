//! The three kinds of thing that can be timed.

pub(crate) mod closure;
pub(crate) mod process;
pub(crate) mod python;

use std::path::Path;

use anyhow::Result;
use rayon::ThreadPool;

use crate::worker::Workers;

/// What every contender of a case gets on one thread count.
pub(crate) struct Arena<'a> {
    pub threads: usize,
    pub pool: ThreadPool,
    pub workers: &'a mut Workers,
    pub shared: &'a python::Shared,
    pub folder: &'a Path,
}

#[derive(Clone)]
pub(crate) struct FirstRun {
    pub seconds: f64,
    pub memory: Option<u64>,
    pub output: Vec<f64>,
}

pub(crate) trait Contender {
    /// Sets up, and runs once while memory is watched.
    fn first_run(&mut self, arena: &mut Arena<'_>) -> Result<FirstRun>;

    /// The mean seconds of several runs in a row.
    fn time(&mut self, arena: &mut Arena<'_>, repeats: usize) -> Result<f64>;
}

/// The mean seconds of several calls in a row.
fn mean_seconds<T>(repeats: usize, mut run: impl FnMut() -> Result<T>) -> Result<f64> {
    let start = std::time::Instant::now();
    for _ in 0..repeats {
        std::hint::black_box(run()?);
    }
    Ok(start.elapsed().as_secs_f64() / repeats as f64)
}
