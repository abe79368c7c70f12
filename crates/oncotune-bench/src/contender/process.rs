use std::fs::{self, File};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{Arena, Contender, FirstRun, mean_seconds};
use crate::machine;
use crate::worker::thread_variables;

/// A whole program, timed from start to exit, with its standard output going to a file.
pub(crate) struct Process<C, O> {
    pub command: C,
    pub output: O,
}

impl<C: FnMut(usize) -> Command, O> Process<C, O> {
    fn run(&mut self, arena: &Arena<'_>, wait: impl FnOnce(&mut Child) -> Result<ExitStatus>) -> Result<()> {
        let mut command = (self.command)(arena.threads);
        let errors = arena.folder.join("stderr");
        command.envs(thread_variables(arena.threads)).stdin(Stdio::null());
        command.stdout(File::create(arena.folder.join("stdout"))?).stderr(File::create(&errors)?);
        let program = command.get_program().display().to_string();
        let status = wait(&mut command.spawn().with_context(|| format!("cannot start {program}"))?)?;
        ensure!(status.success(), "{program} ended with {status}: {}", fs::read_to_string(errors)?);
        Ok(())
    }
}

impl<C, O> Contender for Process<C, O>
where
    C: FnMut(usize) -> Command,
    O: FnMut(&str) -> Result<Vec<f64>>,
{
    fn first_run(&mut self, arena: &mut Arena<'_>) -> Result<FirstRun> {
        let (start, mut memory) = (Instant::now(), None);
        self.run(arena, |child| {
            // The peak can be read only while the process lives.
            loop {
                std::thread::sleep(Duration::from_millis(1));
                memory = machine::peak_memory(child.id()).or(memory);
                if let Some(status) = child.try_wait()? {
                    return Ok(status);
                }
            }
        })?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(FirstRun {
            seconds,
            memory,
            output: (self.output)(&fs::read_to_string(arena.folder.join("stdout"))?)?,
        })
    }

    fn time(&mut self, arena: &mut Arena<'_>, repeats: usize) -> Result<f64> {
        mean_seconds(repeats, || self.run(arena, |child| Ok(child.wait()?)))
    }
}
