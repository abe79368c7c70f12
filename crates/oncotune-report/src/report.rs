//! The report: what a caller can add, and the order of its sections.

mod data;
mod opening;
mod page;
mod performance;
mod protocol;
mod reasons;

use std::path::Path;

use oncotune_encoding::{Cohort, Table};
use oncotune_tuning::{Entry, Experiment, HeldOut, LearningCurve, Screening};

use crate::Result;
use crate::plot::{Classes, Svg, sample};
use page::{Page, Section};

/// One page about an [`Experiment`]: the result in plain words, then the data, the protocol, the figures and
/// how to repeat the run.
///
/// It tells of one model, by default the one that validated best, and compares it with the others. Its size
/// does not grow with the number of rows. It lists no rows, but each dot of a scatter plot is one case, and
/// the notes on reading can quote a file's name or a skipped line: read it before you share it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report<'a> {
    title: String,
    experiment: &'a Experiment,
    model: Option<String>,
    source: Option<String>,
    simulated: bool,
    command: Option<String>,
    notes: Vec<String>,
    other_tests: Vec<(String, &'a HeldOut)>,
    learning_curve: Option<&'a LearningCurve>,
    screening: Option<&'a Screening>,
    figures: Vec<(Svg, String)>,
}

impl<'a> Report<'a> {
    /// A report with all that follows from the experiment alone.
    pub fn new(title: impl Into<String>, experiment: &'a Experiment) -> Self {
        Self {
            title: title.into(),
            experiment,
            model: None,
            source: None,
            simulated: false,
            command: None,
            notes: Vec::new(),
            other_tests: Vec::new(),
            learning_curve: None,
            screening: None,
            figures: Vec::new(),
        }
    }

    /// Tells of the entry of this name.
    pub fn model(self, name: impl Into<String>) -> Self {
        Self { model: Some(name.into()), ..self }
    }

    /// Says where the data came from, with any credit that is due.
    pub fn source(self, source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    /// Marks the page, at its top and under every figure, as being about simulated data.
    pub fn simulated(self, simulated: bool) -> Self {
        Self { simulated, ..self }
    }

    /// Shows the command that repeats the run.
    pub fn command(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    /// Adds a paragraph to the protocol.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds the model's result on other held-out rows, under a name such as "unseen genes".
    pub fn also_tested(mut self, name: impl Into<String>, held_out: &'a HeldOut) -> Self {
        self.other_tests.push((name.into(), held_out));
        self
    }

    /// Adds the model's learning and scalability curves.
    pub fn learning_curve(self, curve: &'a LearningCurve) -> Self {
        Self { learning_curve: Some(curve), ..self }
    }

    /// Lists the scores of the table's own columns, in place of those of the encoded features.
    pub fn screening(self, screening: &'a Screening) -> Self {
        Self { screening: Some(screening), ..self }
    }

    /// Adds a [plot](crate::plot) of your own.
    pub fn figure(mut self, plot: Svg, caption: impl Into<String>) -> Self {
        self.figures.push((plot, caption.into()));
        self
    }

    /// The page as HTML.
    ///
    /// # Errors
    /// The experiment has no entry, or none of the [name](Self::model) asked for.
    pub fn render(&self) -> Result<String> {
        let experiment = self.experiment;
        let entry = self.model.as_ref().map_or_else(|| experiment.best(), |name| experiment.entry(name))?;
        let class_names = [false, true].map(|class| class_name(experiment.cohort(), class));
        let subject = Subject { report: self, experiment, entry, class_names };

        let mut further = Section::new("Further figures");
        for (plot, caption) in &self.figures {
            further.figure(Ok(plot.clone()), caption)?;
        }
        let sections = [
            opening::section(&subject)?,
            data::section(&subject)?,
            protocol::section(&subject),
            protocol::repeating(&subject),
            performance::section(&subject)?,
            performance::comparison(&subject)?,
            protocol::training(&subject)?,
            reasons::section(&subject)?,
            data::features(&subject)?,
            further,
        ];
        Ok(Page::new(&self.title, self.simulated, sections).to_string())
    }

    /// Writes the page to a file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(oncotune_tuning::write_atomically(path, self.render()?)?)
    }
}

/// A label such as `1` or `yes` says nothing by itself.
fn class_name(cohort: &Cohort, positive: bool) -> String {
    let name = cohort.class_name(positive);
    let is_a_code = !name.chars().any(char::is_alphabetic)
        || ["true", "false", "yes", "no", "y", "n"].contains(&name.to_lowercase().as_str());
    if is_a_code { format!("{} ({name})", Classes::default().name(positive)) } else { name.into() }
}

/// What every section is about.
struct Subject<'a> {
    report: &'a Report<'a>,
    experiment: &'a Experiment,
    entry: &'a Entry,
    class_names: [String; 2],
}

impl Subject<'_> {
    fn classes(&self) -> Classes<'_> {
        Classes { negative: &self.class_names[0], positive: &self.class_names[1] }
    }

    /// Up to `most` of the rows that the entry's pipeline never saw.
    fn unseen_rows(&self, most: usize) -> Cohort {
        self.experiment.tested().select(&sample(&self.experiment.splits()[0].test, most))
    }
}

/// Some of a cohort's rows, in which a column may well be empty.
fn as_part(rows: &Cohort) -> Table {
    rows.table().clone().into_part()
}
