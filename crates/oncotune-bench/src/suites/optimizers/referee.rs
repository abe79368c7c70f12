//! Evaluates the problems for the Python peers, so that every contender meets the very same functions.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use anyhow::{Context, Result};
use oncotune_optimizers::Candidate;

use super::problems::Problem;

/// Answers each line `[problem, seed, candidate]` on a loopback port with a line that holds the loss.
pub(super) struct Referee<'a>(&'a [Problem]);

impl Referee<'_> {
    /// Serves `problems` for as long as `work` runs, which is told the port.
    pub(super) fn during(problems: &[Problem], work: impl FnOnce(u16) -> Result<()>) -> Result<()> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (address, referee, over) = (listener.local_addr()?, Referee(problems), AtomicBool::new(false));
        // One thread, as our own searches of these problems have.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let mut open = Vec::new();
                for stream in listener.incoming().flatten().take_while(|_| !over.load(SeqCst)) {
                    open.extend(stream.try_clone());
                    let (referee, pool) = (&referee, &pool);
                    scope.spawn(move || {
                        if let Err(error) = referee.serve(&stream, pool) {
                            eprintln!("a peer's request failed: {error:#}");
                        }
                        stream.shutdown(Shutdown::Both).ok();
                    });
                }
                for stream in open {
                    stream.shutdown(Shutdown::Both).ok();
                }
            });
            let result = work(address.port());
            over.store(true, SeqCst);
            // A last connection wakes the listener.
            TcpStream::connect(address)?;
            result
        })
    }

    fn serve(&self, mut stream: &TcpStream, pool: &rayon::ThreadPool) -> Result<()> {
        for line in BufReader::new(stream).lines() {
            let (problem, seed, values): (usize, u64, Candidate) = serde_json::from_str(&line?)?;
            let Problem { space, loss, .. } = self.0.get(problem).context("no such problem")?;
            let candidate = space.nearest(values.iter())?;
            stream.write_all(format!("{}\n", pool.install(|| loss(&candidate, seed))).as_bytes())?;
        }
        Ok(())
    }
}
