//! Interprets runs of records on several threads, with the rows, notes and errors that one would give.

use super::{Layout, Vcf, is_blank};
use crate::{
    Result,
    variant::read::{interpreter::Interpreter, role::Role},
};

/// A run ends at so many records or bytes, whichever comes first.
const RUN_RECORDS: usize = 256;
const RUN_BYTES: usize = 1 << 19;

/// The most runs that are held at once.
const RUNS: usize = 16;

/// Consecutive records, with all that it takes to interpret them.
pub(super) struct Run {
    layout: Layout,
    interpreter: Interpreter,
    text: String,
    /// Each record's line, its end in `text`, and whether it had a line end.
    records: Vec<(usize, usize, bool)>,
    outcome: Result<()>,
}

impl Run {
    fn new(layout: &Layout, interpreter: &Interpreter) -> Self {
        let (text, records) = Default::default();
        Self { layout: layout.clone(), interpreter: interpreter.fork(), text, records, outcome: Ok(()) }
    }

    fn interpret(&mut self) -> Result<()> {
        let mut start = 0;
        for &(line, end, is_ended) in &self.records {
            self.interpreter.line = line;
            let outcome = self.layout.record(&self.text[start..end], is_ended, &mut self.interpreter);
            outcome.inspect_err(|_| self.interpreter.rows.retain(|row| row.line != line))?;
            start = end;
        }
        Ok(())
    }
}

impl Vcf {
    /// Interprets up to `records` records, if threads can share them.
    ///
    /// An error waits for [`Vcf::advance`], since the rows before it may be all that the caller wants.
    pub(crate) fn read_ahead(&mut self, records: usize, interpreter: &mut Interpreter) {
        let count = (records / RUN_RECORDS).min(RUNS);
        // A build that the records state depends on the records before.
        let is_serial = self.error.is_some() || interpreter.binding.has(Role::Build);
        if count < 2 || is_serial || rayon::current_num_threads() == 1 {
            return;
        }
        let (mut runs, mut filled) = (std::mem::take(&mut self.runs), 0);
        runs.resize_with(runs.len().max(count), || Run::new(&self.layout, interpreter));
        rayon::in_place_scope(|scope| {
            for run in &mut runs[..count] {
                let has_more = self.gather(run).unwrap_or_else(|error| {
                    self.error = Some(error);
                    false
                });
                let spare = interpreter.spent.len().saturating_sub(run.records.len());
                run.interpreter.spent.clear();
                run.interpreter.spent.extend(interpreter.spent.drain(spare..));
                scope.spawn(move |_| run.outcome = run.interpret());
                filled += 1;
                if !has_more {
                    break;
                }
            }
        });
        for run in &mut runs[..filled] {
            interpreter.absorb(&mut run.interpreter);
            if let Err(error) = std::mem::replace(&mut run.outcome, Ok(())) {
                self.error = Some(error);
                break;
            }
        }
        self.runs = runs;
    }

    /// Copies the next records into the run, and says whether more may follow.
    fn gather(&mut self, run: &mut Run) -> Result<bool> {
        run.text.clear();
        run.records.clear();
        while run.records.len() < RUN_RECORDS && run.text.len() < RUN_BYTES {
            let Some((line, is_ended)) = self.source.next_line_and_end()? else { return Ok(false) };
            if !is_blank(line) {
                run.text.push_str(line);
                run.records.push((self.source.line(), run.text.len(), is_ended));
            }
        }
        Ok(true)
    }
}
