//! Finished trials on disk or in a checkpoint, and the check that they belong to this search.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::engine::Engine;
use crate::trial::Evaluation;
use crate::{Candidate, Direction, Error, Racing, Result, Search, Space, Trial};

const FORMAT: u32 = 1;
/// How every log begins. A file that does not is never written to.
const OPENING: &[u8] = br#"{"oncotune_trials":"#;
const LONGEST_LINE: u64 = 64 << 20;
/// A written line survives a killed process at once, and a power cut once it has been synced.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);
const ADVICE: &str = "repeat the settings that it was made with, or delete it to start afresh";

/// What makes two searches the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(rename = "oncotune_trials")]
    format: u32,
    optimizer: String,
    seed: u64,
    direction: Direction,
    data: String,
    folds: Option<usize>,
    racing: Racing,
    starts: Vec<Candidate>,
    space: Space,
    /// The first budget, for which the optimizer sized itself. A later one may differ.
    pub(crate) planned: Option<usize>,
}

impl Header {
    pub(crate) fn new(search: &Search, direction: Direction, folds: Option<usize>) -> Self {
        Self {
            format: FORMAT,
            optimizer: search.plan.name().to_owned(),
            seed: search.seed,
            direction,
            data: search.fingerprint.clone(),
            folds,
            racing: if folds.is_some() { search.racing } else { Racing::Off },
            starts: search.starts.clone(),
            space: search.space.clone(),
            planned: Some(search.plan.trials()).filter(|&budget| budget < usize::MAX),
        }
    }

    /// How a saved header differs from this search's.
    fn difference(&self, saved: &Self) -> Option<String> {
        let [Ok(Json::Object(now)), Ok(then)] = [self, saved].map(serde_json::to_value) else { return None };
        let (key, now) = now.iter().find(|(key, now)| *key != "planned" && then[key] != **now)?;
        Some(format!("its `{key}` is {}, but this search's is {now}; {ADVICE}", then[key]))
    }
}

/// Everything that a [`Session`](crate::Session) has been told, in a form that serialises.
///
/// [`Search::resume`] rebuilds the session from it, in any process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    #[serde(flatten)]
    pub(crate) header: Header,
    pub(crate) trials: Vec<Trial>,
}

/// The results that the engine has yet to reach, and the file that new ones go to.
pub(crate) struct Journal {
    pub(crate) header: Header,
    pub(crate) ahead: BTreeMap<usize, Trial>,
    origin: String,
    log: Option<Log>,
}

impl Journal {
    pub(crate) fn new(header: Header) -> Self {
        Self { header, ahead: BTreeMap::new(), origin: "the checkpoint".to_owned(), log: None }
    }

    /// Reads the log at `path`, or begins it.
    pub(crate) fn open(header: Header, path: &Path) -> Result<Self> {
        let mut journal = Self { origin: path.display().to_string(), ..Self::new(header) };
        let log = Log::open(path)?;
        let (saved, length) = log.read()?;
        let fresh = saved.is_none();
        saved.map_or(Ok(()), |saved| journal.load(saved))?;
        log.truncate(length)?;
        if fresh {
            log.append(&journal.header)?;
        }
        Ok(Self { log: Some(log), ..journal })
    }

    pub(crate) fn load(&mut self, saved: Checkpoint) -> Result<()> {
        if let Some(problem) = self.header.difference(&saved.header) {
            return Err(self.refuse(problem));
        }
        self.header.planned = saved.header.planned;
        for trial in saved.trials {
            if let Some(twice) = self.ahead.insert(trial.index, trial) {
                return Err(self.refuse(format!("it holds trial {} twice", twice.index)));
            }
        }
        Ok(())
    }

    /// Checks that any saved result for a waiting trial is for the candidate that is waiting.
    pub(crate) fn verify(&self, engine: &Engine) -> Result<()> {
        for (&index, saved) in self.ahead.range(..engine.trials.len() + engine.waiting()) {
            if let Some(candidate) =
                engine.candidate(index).filter(|&candidate| *candidate != saved.candidate)
            {
                let saved = &saved.candidate;
                let problem =
                    format!("its trial {index} is {saved}, but this search proposes {candidate}; {ADVICE}");
                return Err(self.refuse(problem));
            }
        }
        Ok(())
    }

    /// Whether there is nothing to read back and nowhere to write.
    pub(crate) fn is_idle(&self) -> bool {
        self.ahead.is_empty() && self.log.is_none()
    }

    /// The saved result of trial `index`.
    pub(crate) fn take(&mut self, index: usize) -> Option<Evaluation> {
        self.ahead.remove(&index).map(|trial| trial.evaluation)
    }

    /// Logs the result of a waiting trial.
    #[inline]
    pub(crate) fn write(&self, engine: &Engine, index: usize, evaluation: &Evaluation) -> Result<()> {
        self.log.as_ref().map_or(Ok(()), |log| log.append(&engine.trial(index, evaluation.clone())?))
    }

    fn refuse(&self, problem: String) -> Error {
        Error::Resume { origin: self.origin.clone(), problem }
    }
}

/// JSON lines, locked against other searches for as long as the file is open.
struct Log {
    path: PathBuf,
    file: File,
    /// Held while a line is written; `None` after a failed write, whose fragment must stay the last line.
    synced: Mutex<Option<Instant>>,
}

impl Log {
    fn open(path: &Path) -> Result<Self> {
        let open = || {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            let file = File::options().read(true).append(true).create(true).open(path)?;
            // Some cluster file systems have no locks; a log there is still worth keeping.
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => Err(io::Error::other("another search is using it")),
                _ => Ok(file),
            }
        };
        let file = open().map_err(|source| Error::Io { path: path.to_owned(), source })?;
        Ok(Self { path: path.to_owned(), file, synced: Mutex::new(Some(Instant::now())) })
    }

    /// What the whole lines hold, and their length in bytes.
    fn read(&self) -> Result<(Option<Checkpoint>, u64)> {
        let refuse = |problem| Error::Resume { origin: self.path.display().to_string(), problem };
        let mut reader = BufReader::new(&self.file);
        let (mut saved, mut length, mut line) = (None::<Checkpoint>, 0, Vec::new());
        for number in 1.. {
            line.clear();
            let read =
                reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(|e| self.error(e))?;
            if number == 1 && !line.iter().zip(OPENING).all(|(a, b)| a == b) {
                return Err(refuse("it is not a trial log; give the log another path".to_owned()));
            } else if read as u64 == LONGEST_LINE {
                return Err(refuse(format!("line {number} is longer than 64 MiB")));
            } else if !line.ends_with(b"\n") {
                break;
            }
            let parsed = match &mut saved {
                Some(_) if line.trim_ascii().is_empty() => Ok(()),
                Some(saved) => serde_json::from_slice(&line).map(|trial| saved.trials.push(trial)),
                None => serde_json::from_slice(&line)
                    .map(|header| saved = Some(Checkpoint { header, trials: vec![] })),
            };
            parsed.map_err(|error| {
                refuse(format!("line {number} is damaged ({error}); delete it and the lines after it"))
            })?;
            length += read as u64;
        }
        Ok((saved, length))
    }

    /// Drops the half-written line that a kill may have left.
    fn truncate(&self, length: u64) -> Result<()> {
        // Windows cannot shorten a file through a handle that appends.
        File::options()
            .write(true)
            .open(&self.path)
            .and_then(|file| file.set_len(length))
            .map_err(|e| self.error(e))
    }

    fn append(&self, value: &impl Serialize) -> Result<()> {
        let write = || {
            let mut line = serde_json::to_vec(value)?;
            line.push(b'\n');
            let mut guard = self.synced.lock().unwrap_or_else(PoisonError::into_inner);
            let mut synced = guard.take().ok_or_else(|| io::Error::other("an earlier write failed"))?;
            (&self.file).write_all(&line)?;
            if synced.elapsed() > SYNC_INTERVAL {
                self.file.sync_data()?;
                synced = Instant::now();
            }
            *guard = Some(synced);
            Ok(())
        };
        write().map_err(|source| self.error(source))
    }

    fn error(&self, source: io::Error) -> Error {
        Error::Io { path: self.path.clone(), source }
    }
}

impl Drop for Log {
    /// Closing alone would leave the lock with a child process that another thread is just starting.
    fn drop(&mut self) {
        self.file.unlock().ok();
    }
}
