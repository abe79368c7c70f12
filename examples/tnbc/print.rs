//! The paper's tables, filled with our figures.

use oncotune::datasets::tnbc::{PAPER_ACCURACY, PAPER_COHORTS};
use oncotune::prelude::*;
use oncotune::tuning::{Entry, LearningCurve};
use oncotune_examples::console::{Result, number, percent, table, text};
use oncotune_examples::results::{self, with_majority};

/// Table 2. The paper's MSE is that of the classes; that of the probabilities is the Brier score.
pub(crate) fn accuracy(experiment: &Experiment, source: &str) -> Result {
    let rows = with_majority(experiment).map(|(name, held_out)| {
        let get = |metric| held_out.evaluation().get(metric);
        let scores = [Metric::MacroF1, Metric::ErrorRate, Metric::Brier, Metric::LogLoss]
            .map(|metric| number(get(metric)));
        let published = PAPER_ACCURACY.iter().find(|(optimizer, _)| *optimizer == name);
        let published = [0, 1, 2].map(|cohort| percent(published.map(|(_, accuracy)| accuracy[cohort])));
        [name.into(), percent(get(Metric::Accuracy))].into_iter().chain(scores).chain(published).collect()
    });
    let header =
        [&["Model", "Accuracy (%)", "Macro F1", "MSE", "Brier", "Log loss"][..], &PAPER_COHORTS].concat();
    table(
        format_args!("Table 2. Test rows ({source}), and the paper's accuracy on its own cohorts"),
        &header,
        rows,
    )
}

/// Tables 3 to 5, of which the paper has one per cohort.
pub(crate) fn searches(experiment: &Experiment, source: &str) -> Result {
    let rows = results::searches(experiment).map(|(entry, history)| {
        let value =
            |name| history.best().candidate().get(name).map_or("-".into(), |value| format!("{value:.3}"));
        let found = [value("kernel"), value("c"), value("gamma"), number(history.best_score())];
        let cost = [history.trials().len().to_string(), format!("{:.2} s", entry.time().as_secs_f64())];
        [entry.name().into()].into_iter().chain(found).chain(cost).collect()
    });
    let fitness = results::fitness(experiment)?;
    let header = ["Optimizer", "Kernel", "C", "Gamma", &fitness, "Candidates", "Runtime"];
    table(format_args!("Tables 3 to 5. What each search found ({source})"), &header, rows)
}

/// Figure 1.
pub(crate) fn classes(entry: &Entry, cohort: &Cohort, source: &str) -> Result {
    let report = entry.held_out().evaluation().confusion.class_report();
    let rows = [
        (cohort.class_name(false), report.negative),
        (cohort.class_name(true), report.positive),
        ("macro average", report.macro_average),
        ("weighted average", report.weighted_average),
    ];
    let rows = rows.map(|(name, of)| {
        vec![text(name), number(of.precision), number(of.recall), number(of.f1), of.support.to_string()]
    });
    let title = format!("Classification report of `{}` on the test rows ({source})", entry.name());
    table(title, &["Class", "Precision", "Recall", "F1", "Support"], rows)
}

/// Figures 4 to 6.
pub(crate) fn curve(entry: &Entry, curve: &LearningCurve, source: &str) -> Result {
    let rows = curve.points.iter().map(|point| {
        let scores =
            [point.training.mean, point.validation.mean, point.validation.deviation, point.seconds.mean];
        [point.rows.to_string()].into_iter().chain(scores.map(number)).collect()
    });
    let title = format!("Learning curve of `{}`, in {} ({source})", entry.name(), curve.metric.label());
    table(title, &["Training rows", "Training", "Validation", "Its deviation", "Fit time (s)"], rows)
}
