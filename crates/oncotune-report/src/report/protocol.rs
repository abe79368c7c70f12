//! How the model was trained and tested, and how to do it again.

use oncotune_tuning::Entry;

use super::Subject;
use super::page::{Block, Cell, Section};
use crate::words::{self, capitalised, count};
use crate::{Result, plot};

const MOST_SEARCHES: usize = 8;

pub(super) fn section(subject: &Subject<'_>) -> Section {
    let (experiment, pipeline) = (subject.experiment, subject.entry.pipeline());
    let training = pipeline.provenance();
    let tuning = subject.entry.history().map(|history| {
        let candidates = count(history.trials().len() as f64);
        format!("{}, {candidates} candidates, by {}", history.optimizer(), training.metric.label())
    });
    let choice = match experiment.best() {
        _ if experiment.entries().len() == 1 => "the only one in the run",
        Ok(best) if best.name() != subject.entry.name() => "named by the user",
        _ if subject.entry.validation().is_some() => {
            "it did best on validation rows; the test rows had no say"
        }
        _ if experiment.splits().len() > 1 => {
            "it did best in this cross-validation, which flatters it a little"
        }
        _ => "the first in the run",
    };
    let threshold = pipeline.threshold().map_or(training.threshold.clone(), |cut| {
        format!("a probability of {}: {}", words::number(cut), training.threshold)
    });
    let calibration = if pipeline.calibration().is_some() { "fitted to validation rows" } else { "none" };
    let cases = if experiment.tested().groups().is_some() { "each group of rows" } else { "each row" };
    let facts = [
        ("Test rows", Some(experiment.design().into())),
        (
            "Model",
            Some(format!("“{}”, of the kind {}: {choice}", subject.entry.name(), pipeline.model().kind())),
        ),
        ("Validation", training.folds.as_ref().map(|folds| format!("{folds}, within the training rows"))),
        ("Tuning", tuning),
        ("Tuned values", Some(tuned_values(subject.entry)).filter(|values| !values.is_empty())),
        ("Class balancing", Some(training.balance.clone())),
        ("Calibration", Some(calibration.into())),
        ("Threshold", Some(threshold)),
        (
            "Intervals",
            Some(format!("95%, counting {cases} as one case; they leave out the luck of the training rows")),
        ),
    ];
    let mut section = Section::new("Protocol");
    section.paragraph("Encoding, balancing, tuning, calibration and the threshold were all learned from training rows alone.");
    section.add(Block::Facts(facts.into_iter().filter_map(|(term, value)| Some((term, value?))).collect()));
    if experiment.splits().len() > 1 {
        let splits = experiment.splits().len();
        section.paragraph(format!(
            "Scores pool the test rows of all {splits} splits. Settings and reasons are the first split's."
        ));
    }
    subject.report.notes.iter().for_each(|note| section.paragraph(note));
    section
}

fn tuned_values(entry: &Entry) -> String {
    let values =
        entry.pipeline().provenance().tuned.iter().map(|(name, value)| format!("{name} = {value:.3}"));
    values.collect::<Vec<_>>().join(", ")
}

pub(super) fn repeating(subject: &Subject<'_>) -> Section {
    let training = subject.entry.pipeline().provenance();
    let mut section = Section::new("How to repeat it");
    section.paragraph(format!(
        "With oncotune {}, the same data and seed {}, any number of threads gives the same results.",
        training.library, training.seed
    ));
    subject.report.command.iter().for_each(|command| section.add(Block::Code(command.clone())));
    section
}

/// The searches and the learning curves.
pub(super) fn training(subject: &Subject<'_>) -> Result<Section> {
    let mut section = Section::new("Training");
    let searches: Vec<_> =
        subject.experiment.entries().iter().filter_map(|entry| Some((entry, entry.history()?))).collect();
    if let Some(first) = searches.first() {
        let metric = first.0.pipeline().provenance().metric;
        let rows = searches.iter().map(|&(entry, history)| {
            let score = Cell(
                format!("{:.4}", history.best_score()),
                entry.pipeline().provenance().metric.label().into(),
            );
            let candidates = Cell(
                count(history.trials().len() as f64),
                format!("{} stopped early, {} failed", history.stopped(), history.failed()),
            );
            let time = format!("{:.1} s", entry.time().as_secs_f64());
            (
                entry.name().into(),
                vec![score, candidates, time.into(), capitalised(&history.stop().to_string()).into()],
            )
        });
        section.table(&["Search", "Best validation score", "Candidates", "Time", "Why it ended"], rows);

        let alike = searches.iter().filter(|search| search.0.pipeline().provenance().metric == metric);
        let curves: Vec<_> =
            alike.take(MOST_SEARCHES).map(|(entry, history)| (entry.name(), history.best_so_far())).collect();
        let curves: Vec<_> = curves.iter().map(|(name, best)| (*name, best.as_slice())).collect();
        let caption = "The best score that each search had found. A line that has gone flat gains little from more time.";
        section.figure(plot::convergence(metric, &curves), caption)?;
    }
    if let Some(curve) = subject.report.learning_curve {
        let caption = "Scores within one deviation over folds. If validation still rises, more cases would help; \
                       a wide gap means overfitting.";
        section.figure(plot::learning_curve(curve), caption)?;
        section.figure(plot::scalability(curve), "The time of one fit, within one deviation over folds.")?;
        section.figure(
            plot::score_by_fit_time(curve),
            "The same fits: their validation score against their time.",
        )?;
    }
    Ok(section)
}
