use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use ndarray::{ArrayView, Dimension};
use serde::Serialize;

use crate::contender::closure::Closure;
use crate::contender::process::Process;
use crate::contender::python::{Element, Python, Shared};
use crate::contender::{Arena, Contender};
use crate::results::{self, Measured, Outcome};
use crate::{Bench, Options};

/// The name under which our own work appears. Any contender whose name starts with it is ours.
pub(crate) const OURS: &str = "oncotune";
/// Quick work is repeated until a sample takes this long.
const LEAST_SAMPLE_SECONDS: f64 = 0.02;
/// A first run this long needed no warming up, so it counts.
const WARM_SECONDS: f64 = 1.0;

type Judge<'a> = Box<dyn Fn(&[f64], &[f64]) -> String + 'a>;

/// One piece of work, and the contenders that do it.
///
/// Each contender has a part that is timed and a part that is not, which turns its result into numbers
/// (held-out probabilities, say). One [judge](Self::judge) then puts every contender's quality in words.
#[must_use = "a case does nothing until it is run"]
pub struct Case<'a> {
    bench: &'a mut Bench,
    name: String,
    shared: Result<Shared>,
    contenders: Vec<(String, Box<dyn Contender + 'a>)>,
    judge: Judge<'a>,
    single_threaded: bool,
}

impl<'a> Case<'a> {
    pub(crate) fn new(bench: &'a mut Bench, name: String) -> Self {
        let judge = Box::new(|output: &[f64], reference: &[f64]| match output.len() {
            ..=3 => output.iter().map(|&value| results::rounded(value, 5)).collect::<Vec<_>>().join(", "),
            _ if std::ptr::eq(output, reference) => "the reference".to_owned(),
            _ => format!("differs by {:.0e}", largest_difference(output, reference)),
        });
        Self {
            bench,
            name,
            shared: Ok(Shared::default()),
            contenders: Vec::new(),
            judge,
            single_threaded: false,
        }
    }

    /// A path for a temporary file, which lasts until the benchmark ends.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.bench.scratch(name)
    }

    /// Builds one of the workspace's examples, and gives its path.
    pub fn example(&self, name: &str) -> Result<PathBuf> {
        self.bench.example(name)
    }

    /// Gives every Python peer an array or slice as its argument `name`, in the same memory order.
    pub fn array<'v, T, D>(mut self, name: &str, array: impl Into<ArrayView<'v, T, D>>) -> Self
    where
        T: Element + 'v,
        D: Dimension,
    {
        let folder = self.scratch("");
        self.shared = self.shared.and_then(|mut shared| {
            shared.add_array(name, array.into().into_dyn(), &folder)?;
            Ok(shared)
        });
        self
    }

    /// Gives every Python peer a setting or a path as its argument `name`.
    pub fn value(mut self, name: &str, value: impl Serialize) -> Self {
        self.shared = self.shared.and_then(|mut shared| {
            shared.values.insert(name.to_owned(), serde_json::to_value(value)?);
            Ok(shared)
        });
        self
    }

    /// Adds our own code, as [`rust`](Self::rust) would under the name "oncotune".
    pub fn ours<T>(
        self,
        run: impl FnMut(usize) -> Result<T> + Send + 'a,
        output: impl FnMut(T) -> Result<Vec<f64>> + Send + 'a,
    ) -> Self {
        self.rust(OURS, run, output)
    }

    /// Adds Rust code. `run` is timed, inside a rayon pool whose size it is told; `output` is not.
    ///
    /// A name that starts with "oncotune" is ours, not a peer's.
    /// Contenders that follow one another under one name, as for several seeds, are shown by their medians.
    pub fn rust<T>(
        self,
        name: &str,
        run: impl FnMut(usize) -> Result<T> + Send + 'a,
        output: impl FnMut(T) -> Result<Vec<f64>> + Send + 'a,
    ) -> Self {
        self.add(name, Closure { run, output })
    }

    /// Adds a Python peer: `"module.function"` in `peers/`, which takes `threads` and the shared arguments.
    pub fn python(self, name: &str, function: &str) -> Self {
        let job = self.contenders.len();
        self.add(name, Python { job, function: function.to_owned() })
    }

    /// Adds a whole program. `command` is told the thread count, and `output` reads what the program printed.
    ///
    /// The memory shown is that of the one process, so run no shell around it.
    pub fn process(
        self,
        name: &str,
        command: impl FnMut(usize) -> Command + 'a,
        output: impl FnMut(&str) -> Result<Vec<f64>> + 'a,
    ) -> Self {
        self.add(name, Process { command, output })
    }

    fn add(mut self, name: &str, contender: impl Contender + 'a) -> Self {
        if name.starts_with(OURS) || self.bench.options.wants_peer(name) {
            self.contenders.push((name.to_owned(), Box::new(contender)));
        }
        self
    }

    /// Words the quality of an output. The second argument is the first peer's output.
    ///
    /// Without a judge, up to three numbers are shown as they are, and more by their [`largest_difference`].
    pub fn judge(self, judge: impl Fn(&[f64], &[f64]) -> String + 'a) -> Self {
        Self { judge: Box::new(judge), ..self }
    }

    /// Runs the case on one thread only, for work that no contender spreads over several.
    pub fn single_threaded(self) -> Self {
        Self { single_threaded: true, ..self }
    }

    /// Runs the contenders in turns on each thread count, and prints a row of the table.
    pub fn run(mut self) -> Result<()> {
        let (folder, shared) = (self.scratch(""), self.shared?);
        let Bench { options, workers, failures, .. } = self.bench;
        let counts = if self.single_threaded { vec![1] } else { options.thread_counts() };
        for (at, threads) in counts.into_iter().enumerate() {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            if options.avx2 {
                pool.broadcast(|_| oncotune_simd::hold_to_avx2());
            }
            let mut arena = Arena { threads, pool, workers, shared: &shared, folder: &folder };
            let outcomes = take_turns(&mut self.contenders, &mut arena, options);
            workers.forget();
            *failures += outcomes.iter().filter(|outcome| outcome.measured.is_err()).count();
            let work = if at == 0 { &self.name } else { "" };
            println!("{}", results::row(work, threads, &outcomes, &self.judge));
        }
        Ok(())
    }
}

fn take_turns(
    contenders: &mut [(String, Box<dyn Contender + '_>)],
    arena: &mut Arena<'_>,
    options: &Options,
) -> Vec<Outcome> {
    let warm_up = |(name, contender): &mut (String, Box<dyn Contender + '_>)| {
        let measured = contender.first_run(arena).map(|first| {
            let seconds = if first.seconds >= WARM_SECONDS { vec![first.seconds] } else { Vec::new() };
            Measured { seconds, first }
        });
        Outcome { name: name.clone(), measured }
    };
    let mut outcomes: Vec<Outcome> = contenders.iter_mut().map(warm_up).collect();
    for _ in 0..options.runs.get() {
        for ((_, contender), outcome) in contenders.iter_mut().zip(&mut outcomes) {
            let Ok(Measured { seconds, first }) = &mut outcome.measured else { continue };
            let out_of_time = !seconds.is_empty() && seconds.iter().sum::<f64>() >= options.seconds;
            if out_of_time || seconds.len() == options.runs.get() {
                continue;
            }
            let repeats = (LEAST_SAMPLE_SECONDS / seconds.last().unwrap_or(&first.seconds)).clamp(1.0, 1e6);
            match contender.time(arena, repeats as usize) {
                Ok(time) => seconds.push(time),
                Err(error) => outcome.measured = Err(error),
            }
        }
    }
    outcomes
}

/// The largest absolute difference between two outputs. NaN matches only NaN; unequal lengths give infinity.
pub fn largest_difference(output: &[f64], reference: &[f64]) -> f64 {
    let gap = |(a, b): (&f64, &f64)| if a.is_nan() == b.is_nan() { (a - b).abs() } else { f64::INFINITY };
    let start = if output.len() == reference.len() { 0.0 } else { f64::INFINITY };
    output.iter().zip(reference).map(gap).fold(start, f64::max)
}
