//! Tables and sentences about an experiment that all three papers' examples print.

use std::path::Path;

use oncotune::optimizers::History;
use oncotune::prelude::*;
use oncotune::tuning::{Entry, HeldOut};

use crate::console::{Result, note, say, table};

/// What tables and the report call a data file: its name, without the folders.
pub fn source(file: &Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}

/// The entries that were tuned, each with its search.
pub fn searches(experiment: &Experiment) -> impl Iterator<Item = (&Entry, &History)> {
    experiment.entries().iter().filter_map(|entry| Some((entry, entry.history()?)))
}

/// The heading of a column of validation scores, such as `CV log loss`.
pub fn fitness(experiment: &Experiment) -> Result<String> {
    Ok(format!("CV {}", experiment.best()?.pipeline().provenance().metric.label()))
}

/// Every entry's held-out predictions under its name, and then the majority baseline's.
pub fn with_majority(experiment: &Experiment) -> impl Iterator<Item = (&str, &HeldOut)> {
    let entries = experiment.entries().iter().map(|entry| (entry.name(), entry.held_out()));
    entries.chain([("majority", experiment.majority())])
}

/// Prints these metrics of each model, each with its 95% interval.
pub fn estimates<'a>(
    title: &str,
    metrics: &[Metric],
    models: impl IntoIterator<Item = (&'a str, &'a HeldOut)>,
) -> Result {
    let header: Vec<&str> =
        ["Model"].into_iter().chain(metrics.iter().map(|metric| metric.label())).collect();
    let row = |(name, held_out): (&str, &HeldOut)| {
        let cell = |&metric| held_out.estimate(metric).map_or("-".into(), |estimate| estimate.to_string());
        [name.to_owned()].into_iter().chain(metrics.iter().map(cell)).collect()
    };
    table(format_args!("{title}, with 95% intervals"), &header, models.into_iter().map(row))
}

/// Says whether `chosen` beats chance, how well it is calibrated, and which differences from it are noise.
pub fn verdict(experiment: &Experiment, chosen: &Entry) -> Result {
    let (name, predictions) = (chosen.name(), chosen.held_out().predictions());
    let Some(auc) = chosen.held_out().estimate(Metric::Auc) else {
        return say("\nThe test rows hold one class only, so they cannot tell the models apart.");
    };
    let beats_chance = auc.interval.is_some_and(|interval| interval.low > 0.5);
    say(format_args!(
        "\n`{name}` has AUC {auc}: {} than chance.",
        if beats_chance { "better" } else { "no better" }
    ))?;
    if let Some(calibration) = predictions.calibration().filter(|_| beats_chance)
        && let (Some(slope), Some(intercept)) = (calibration.slope, calibration.intercept)
    {
        say(format_args!(
            "Its calibration slope is {slope} and intercept {intercept}; the ideal is 1 and 0."
        ))?;
    }
    let (mut noise, mut real) = (Vec::new(), Vec::new());
    for (other, test) in experiment.compare(chosen)? {
        match test {
            Some(test) if test.significance.is_significant() => {
                real.push(format!("{} ({:+.3})", other.name(), test.difference.value));
            }
            _ => noise.push(other.name().to_owned()),
        }
    }
    for (names, finding) in [(noise, "is within noise"), (real, "is more than noise")] {
        if !names.is_empty() {
            say(format_args!("The difference in AUC {finding} (DeLong's test) for: {}.", names.join(", ")))?;
        }
    }
    Ok(())
}

/// Prints to standard error how an entry's search ended, and what went less than well.
pub fn progress(entry: &Entry) {
    let search = entry.history().map_or("fitted".into(), |history| {
        let (trials, stopped, failed) = (history.trials().len(), history.stopped(), history.failed());
        let (metric, score) = (entry.pipeline().provenance().metric.label(), history.best_score());
        format!(
            "validation {metric} {score:.4} after {trials} trials ({stopped} stopped early, {failed} failed)"
        )
    });
    note(format_args!("{}: {search} in {:.1} s", entry.name(), entry.time().as_secs_f64()));
    for warning in &entry.pipeline().provenance().warnings {
        note(format_args!("warning: {}: {warning}", entry.name()));
    }
}
