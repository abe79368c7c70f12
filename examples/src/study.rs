//! The command line that the three papers' examples share, and what they do with it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use oncotune::optimizers::Paper;
use oncotune::prelude::*;
use oncotune::tuning::{Entry, Summary};

use crate::console::{Result, note};

/// Flags for the data, the search and the output.
#[derive(Args, Clone, Debug)]
pub struct StudyArgs {
    /// Your labelled file, in place of the built-in data
    #[arg(long, value_name = "FILE")]
    pub data: Vec<PathBuf>,
    /// The column that holds the outcome
    #[arg(long, value_name = "COLUMN", requires = "data")]
    pub label: Option<String>,
    /// Its positive values
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_negative_numbers = true, requires = "data")]
    pub positive: Vec<String>,
    /// Its negative values; other rows are left out and counted [default: every other value]
    #[arg(long, value_name = "C,D", value_delimiter = ',', allow_negative_numbers = true, requires = "data")]
    pub negative: Vec<String>,
    /// Evaluate on this file instead of a split
    #[arg(long, value_name = "FILE", requires = "data")]
    pub test: Option<PathBuf>,
    /// The optimizers to run [default: the paper's, and bayes]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Plan::NAMES, ignore_case = true)]
    pub optimizer: Vec<String>,
    /// Candidates for each optimizer
    #[arg(long, value_name = "N")]
    pub evaluations: Option<NonZeroUsize>,
    /// `paper` runs the published protocol
    #[arg(long, value_enum, default_value_t)]
    pub protocol: Protocol,
    /// Stop scoring candidates that paired folds show to be worse [default: on, but off in the paper's protocol]
    #[arg(long, value_enum)]
    pub racing: Option<Switch>,
    /// Seeds the splits, the searches and the models
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Write summary.json, model.json and report.html here, and a log from which a killed search resumes
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The model to save [default: the one that validated best]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
}

/// Whose way of evaluating to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Protocol {
    /// Leak-free, with settings that work on real data
    #[default]
    Default,
    /// As published
    Paper,
}

/// A flag that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    /// On
    On,
    /// Off
    Off,
}

impl StudyArgs {
    /// Sets up the threads, and fails now rather than after the search if `--out` cannot be written.
    pub fn start(&self) -> Result {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        if let Some(out) = &self.out {
            let writable = fs::create_dir_all(out).and_then(|()| tempfile::tempfile_in(out));
            writable.map_err(|error| unwritable(out, &error))?;
        }
        Ok(())
    }

    /// Whether `--protocol paper` was given.
    pub fn is_paper(&self) -> bool {
        self.protocol == Protocol::Paper
    }

    /// The one `--data` file, if there is any.
    pub fn one_file(&self) -> Result<Option<&Path>> {
        match &self.data[..] {
            [] => Ok(None),
            [file] => Ok(Some(file)),
            _ => Err("this example reads one --data file".into()),
        }
    }

    /// The outcome that `--label`, `--positive` and `--negative` describe.
    pub fn outcome(&self) -> Result<Outcome> {
        match &self.label {
            Some(label) if !self.positive.is_empty() => {
                Ok(Outcome::new(label, &self.positive).negative(&self.negative))
            }
            Some(label) => {
                Err(format!("say which values of `{label}` are positive, as in --positive 1").into())
            }
            None => Err("say which column holds the outcome, as in --label COLUMN --positive VALUE".into()),
        }
    }

    /// Holds out the `--test` file, as `read` reads it, or else splits by `folds`. Prints what was left out.
    pub fn experiment(
        &self,
        cohort: Cohort,
        folds: Folds,
        read: impl FnOnce(&Path) -> Result<Cohort>,
    ) -> Result<Experiment> {
        let experiment = match &self.test {
            Some(file) => Experiment::with_test(cohort, read(file)?)?,
            None => Experiment::new(cohort, folds.seed(self.seed))?,
        };
        experiment.notes().iter().for_each(note);
        Ok(experiment)
    }

    /// The optimizers to run: those of `--optimizer`, each once, or else `defaults`.
    pub fn optimizers(&self, defaults: &[&str]) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.optimizer.iter().map(|name| name.to_lowercase()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() { defaults.iter().map(|&name| name.into()).collect() } else { names }
    }

    /// Fails now rather than after the search if `--model` is none of the `models` that will be fitted.
    pub fn check_model(&self, models: impl IntoIterator<Item = impl Into<String>>) -> Result {
        let models: Vec<String> = models.into_iter().map(Into::into).collect();
        match self.model.as_ref().filter(|name| !models.contains(name)) {
            Some(name) => {
                Err(format!("--model {name} is not in this run, which has: {}", models.join(", ")).into())
            }
            None => Ok(()),
        }
    }

    /// The optimizer of this name: with `paper`'s settings in its protocol, and otherwise with `budget`.
    pub fn plan(&self, name: &str, paper: Paper, budget: usize) -> Result<Plan> {
        if self.is_paper() {
            return Ok(Plan::paper(name, paper)?);
        }
        let mut plan = Plan::named(name)?;
        plan.budget = Some(budget);
        Ok(plan)
    }

    /// A search by `plan` under `--evaluations` and `--racing`, with a progress bar and a log named `label`.
    pub fn tuner<L: Learner>(&self, label: &str, learner: L, plan: Plan) -> Result<Tuner<L>> {
        let racing = self.racing.map_or(!self.is_paper(), |racing| racing == Switch::On);
        let mut tuner = Tuner::new(learner).optimizer(plan).racing(racing);
        if let Some(budget) = self.evaluations {
            tuner = tuner.budget(budget.get());
        }
        if let Some(out) = &self.out {
            tuner = tuner.log(out.join(format!("trials-{label}.jsonl")));
        }
        let style = ProgressStyle::with_template("{prefix:>12} {bar:30} {pos}/{len} {elapsed} {msg}")?;
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_prefix(label.to_owned())
            .with_finish(ProgressFinish::Abandon);
        Ok(tuner.observe(move |progress| {
            bar.set_length(progress.budget.unwrap_or(progress.finished) as u64);
            bar.set_position(progress.finished as u64);
            if let Some(score) = progress.best.and_then(|best| best.score()) {
                bar.set_message(format!("best {score:.4}"));
            }
        }))
    }

    /// The entry that `--model` names, or else the one that validated best.
    pub fn chosen<'a>(&self, experiment: &'a Experiment) -> Result<&'a Entry> {
        Ok(self.model.as_ref().map_or_else(|| experiment.best(), |name| experiment.entry(name))?)
    }

    /// With `--out`, writes the summary, the report and the chosen model, refitted to all labelled rows.
    pub fn save(&self, experiment: &Experiment, summary: Summary<'_>, report: Report<'_>) -> Result {
        let Some(out) = &self.out else { return Ok(()) };
        let chosen = self.chosen(experiment)?;
        // All are written before any replaces an earlier run's, so a full disk leaves no mixture of two runs.
        let staged = tempfile::tempdir_in(out).map_err(|error| unwritable(out, &error))?;
        let names @ [model, json, html] = ["model.json", "summary.json", "report.html"];
        experiment.refit(chosen)?.save(staged.path().join(model))?;
        summary.with("model", chosen.name()).with("seed", self.seed).save(staged.path().join(json))?;
        report.model(chosen.name()).command(command_line()).save(staged.path().join(html))?;
        for name in names {
            fs::rename(staged.path().join(name), out.join(name)).map_err(|error| unwritable(out, &error))?;
        }
        note(format_args!("Saved `{}` and the results in {}.", chosen.name(), out.display()));
        Ok(())
    }
}

fn unwritable(out: &Path, error: &io::Error) -> String {
    format!("cannot write to --out {}: {error}", out.display())
}

/// This run's command, as it would be typed at the root of the workspace.
fn command_line() -> String {
    let mut arguments = std::env::args_os();
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    let arguments = shell_words::join(arguments.map(|argument| argument.to_string_lossy().into_owned()));
    format!(
        "cargo run --release --example {} -- {arguments}",
        program.file_stem().unwrap_or_default().display()
    )
}
