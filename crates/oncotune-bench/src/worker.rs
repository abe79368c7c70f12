//! The long-lived Python processes in which peers run, so that no import is ever timed.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::bench::{succeed, workspace};

const REQUIREMENTS: &str = include_str!("../peers/requirements.txt");

/// The variables by which OpenMP, the BLAS libraries and rayon size their pools.
pub(crate) fn thread_variables(threads: usize) -> [(&'static str, String); 4] {
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"]
        .map(|name| (name, threads.to_string()))
}

fn peers(file: &str) -> PathBuf {
    workspace().join("crates/oncotune-bench/peers").join(file)
}

/// The interpreter that has the peers, which are installed first if need be.
fn interpreter(long: bool) -> Result<PathBuf> {
    if let Some(python) = std::env::var_os("ONCOTUNE_PYTHON") {
        return Ok(python.into());
    }
    let environment = workspace().join("target/bench-peers");
    let python = environment.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    let wanted = Vec::from_iter(REQUIREMENTS.lines().filter(|line| long || !line.contains("# --long")));
    let installed = environment.join("requirements.txt");
    if !fs::read_to_string(&installed).is_ok_and(|text| wanted.iter().all(|line| text.contains(line))) {
        eprintln!("installing the Python peers in target/bench-peers");
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
        let packages = wanted.iter().flat_map(|line| line.split(" #").next());
        succeed(Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(packages))?;
        fs::write(installed, wanted.join("\n"))?;
    }
    Ok(python)
}

/// One worker for each thread count, since libraries size their pools as they load.
pub(crate) struct Workers {
    by_threads: BTreeMap<usize, Worker>,
    /// Whether the peers of the `--long` cases are needed.
    long: bool,
}

impl Workers {
    pub(crate) fn new(long: bool) -> Self {
        Self { by_threads: BTreeMap::new(), long }
    }

    pub(crate) fn with_threads(&mut self, threads: usize) -> Result<&mut Worker> {
        if self.by_threads.get_mut(&threads).is_some_and(Worker::has_ended) {
            self.by_threads.remove(&threads);
        }
        Ok(match self.by_threads.entry(threads) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Worker::start(threads, self.long)?),
        })
    }

    /// Frees the data of the case that has just run.
    pub(crate) fn forget(&mut self) {
        self.by_threads.retain(|_, worker| worker.call::<()>("forget", json!({})).is_ok());
    }

    /// The versions that are really installed; nothing if no Python peer ran.
    pub(crate) fn describe(&mut self) -> Result<String> {
        let Some(worker) = self.by_threads.values_mut().next() else { return Ok(String::new()) };
        let versions: BTreeMap<String, String> = worker.call("versions", json!({}))?;
        let names = ["python"]
            .into_iter()
            .chain(REQUIREMENTS.lines().filter_map(|line| Some(line.split_once("==")?.0)));
        let known = names.filter_map(|name| Some(format!("{name} {}", versions.get(&name.to_lowercase())?)));
        Ok(format!("Peers: {}.", known.collect::<Vec<_>>().join(", ")))
    }
}

pub(crate) struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    fn start(threads: usize, long: bool) -> Result<Self> {
        let python = interpreter(long)?;
        let mut command = Command::new(&python);
        command
            .arg(peers("worker.py"))
            .envs(thread_variables(threads))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = command.spawn().with_context(|| format!("cannot start {}", python.display()))?;
        let replies = BufReader::new(process.stdout.take().context("the worker has no output")?);
        Ok(Self { process, replies })
    }

    pub(crate) fn id(&self) -> u32 {
        self.process.id()
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    /// Calls a method of the `Worker` class in `worker.py`.
    pub(crate) fn call<T: DeserializeOwned>(&mut self, method: &str, arguments: Value) -> Result<T> {
        let requests = self.process.stdin.as_mut().context("the worker has no input")?;
        requests.write_all(format!("{}\n", json!([method, arguments])).as_bytes())?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let reply: Result<T, String> = serde_json::from_str(&line).context("the Python worker ended")?;
        reply.map_err(|message| anyhow!(message))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends by itself.
        self.process.wait().ok();
    }
}
