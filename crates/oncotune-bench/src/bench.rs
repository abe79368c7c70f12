use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::worker::Workers;
use crate::{Case, machine, results, suites};

/// Times oncotune side by side with its peers, and prints a Markdown table for each suite.
#[derive(Debug, clap::Parser)]
pub struct Options {
    /// The suites to run [default: all in this build]
    suites: Vec<String>,
    /// Run only the cases whose name contains this text; repeatable
    #[arg(long = "case", value_name = "TEXT")]
    cases: Vec<String>,
    /// Run only the peers whose name contains this text; repeatable
    #[arg(long = "peer", value_name = "TEXT")]
    peers: Vec<String>,
    /// Run only the small cases
    #[arg(long, conflicts_with = "long")]
    quick: bool,
    /// Run only the cases that are too long for the usual run: hours in all
    #[arg(long)]
    long: bool,
    /// The thread counts to run each case on [default: 1 and all cores]
    #[arg(long, value_delimiter = ',', value_name = "N")]
    threads: Vec<NonZeroUsize>,
    /// Hold our models and optimizers to AVX2; the peers, the readers and whole programs use what there is
    #[arg(long)]
    pub(crate) avx2: bool,
    /// Timed runs of each contender
    #[arg(long, value_name = "N", default_value = "5")]
    pub(crate) runs: NonZeroUsize,
    /// Stop running a contender again once it has taken this long on a case
    #[arg(long, default_value_t = 1.5)]
    pub(crate) seconds: f64,
    /// Use the examples as they were last built
    #[arg(long)]
    no_build: bool,
    /// List the cases, and run nothing
    #[arg(long)]
    list: bool,
}

impl Options {
    fn includes(&self, size: Size) -> bool {
        self.long == (size == Size::Long) && !(self.quick && size == Size::Large)
    }

    pub(crate) fn thread_counts(&self) -> Vec<usize> {
        let mut counts: Vec<usize> = self.threads.iter().map(|count| count.get()).collect();
        if counts.is_empty() {
            counts = vec![1, machine::cores()];
        }
        counts.dedup();
        counts
    }

    pub(crate) fn wants_peer(&self, name: &str) -> bool {
        is_chosen(name, &self.peers)
    }
}

fn is_chosen(name: &str, parts: &[String]) -> bool {
    parts.is_empty() || parts.iter().any(|part| name.to_lowercase().contains(&part.to_lowercase()))
}

/// Which runs include a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Every contender takes well under a second.
    Small,
    /// Left out by `--quick`.
    Large,
    /// The peers take many minutes. Only `--long` runs it.
    Long,
}

/// One run of the benchmark: what suites declare their cases on.
pub struct Bench {
    pub(crate) options: Options,
    pub(crate) workers: Workers,
    pub(crate) failures: usize,
    cases: usize,
    /// The suite whose table has yet to begin.
    heading: Option<&'static str>,
    scratch: TempDir,
}

impl Bench {
    /// Runs the chosen suites. The table goes to standard output, a case at a time.
    ///
    /// # Errors
    /// A suite is unknown, no case is chosen, or a contender failed. The others still run.
    pub fn run(options: Options) -> Result<()> {
        let names: Vec<&str> = suites::ALL.iter().map(|suite| suite.0).collect();
        for name in &options.suites {
            ensure!(names.contains(&name.as_str()), "no suite `{name}`: this build has {}", names.join(", "));
        }
        ensure!(
            options.list || !cfg!(debug_assertions),
            "times mean nothing in a debug build: add --release"
        );
        let (scratch, workers) = (tempfile::tempdir()?, Workers::new(options.long));
        let mut bench = Self { options, workers, failures: 0, cases: 0, heading: None, scratch };
        for &(name, suite) in suites::ALL {
            bench.heading = Some(name);
            let chosen = &bench.options.suites;
            if (chosen.is_empty() || chosen.iter().any(|wanted| wanted == name))
                && let Err(error) = suite(&mut bench)
            {
                eprintln!("the suite `{name}` stopped: {error:#}");
                bench.failures += 1;
            }
        }
        ensure!(bench.cases > 0, "no case was chosen: --list shows them");
        if !bench.options.list {
            println!("\n{} {}", machine::describe(), bench.workers.describe()?);
        }
        ensure!(bench.failures == 0, "{} contenders or suites failed", bench.failures);
        Ok(())
    }

    /// Begins a case; `None` if the command line leaves it out, so make its data afterwards.
    ///
    /// The name says what is timed and on what, and says "simulated" of simulated data.
    pub fn case(&mut self, name: impl Into<String>, size: Size) -> Option<Case<'_>> {
        let name = name.into();
        if !is_chosen(&name, &self.options.cases) || !self.options.includes(size) {
            return None;
        }
        self.cases += 1;
        if self.options.list {
            println!("{name}");
            return None;
        }
        if let Some(suite) = self.heading.take() {
            println!("\n### `{suite}`\n\n{}", results::HEADER);
        }
        Some(Case::new(self, name))
    }

    /// A path for a temporary file, which lasts until the benchmark ends.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn example(&self, name: &str) -> Result<PathBuf> {
        if !self.options.no_build {
            let mut build = Command::new(env!("CARGO"));
            succeed(
                build.args(["build", "--release", "--quiet", "--example", name]).current_dir(workspace()),
            )?;
        }
        Ok(std::env::current_exe()?.with_file_name("examples").join(name))
    }
}

/// A file under the folder that `ONCOTUNE_DATA` names; `None` if that is not set.
pub fn real_data(file: &str) -> Option<PathBuf> {
    std::env::var_os("ONCOTUNE_DATA").map(|folder| Path::new(&folder).join(file))
}

pub(crate) fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn succeed(command: &mut Command) -> Result<()> {
    let status =
        command.stdout(std::io::stderr()).status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
