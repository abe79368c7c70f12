//! The result in plain words.

use oncotune_metrics::{Estimate, Metric};

use super::Subject;
use super::page::{Block, Section, Tile};
use crate::Result;
use crate::words::{self, capitalised, count, percent};

/// With fewer test rows than this in a class, the page warns that its figures are rough.
const FEW_ROWS: usize = 30;

pub(super) fn section(subject: &Subject<'_>) -> Result<Section> {
    let mut section = Section::new("Result");
    let (held_out, baseline) = (subject.entry.held_out(), subject.experiment.majority());
    section.add(Block::Lead(verdict(subject)));
    section.paragraph(calls(subject));

    let tile = |metric: Metric| {
        let estimate = held_out.estimate(metric)?;
        let interval =
            estimate.interval.map_or("too few cases for an interval".into(), |it| format!("95%: {it}"));
        let remarks = [interval, format!("baseline: {}", words::metric(baseline.evaluation().get(metric)))];
        Some(Tile { label: capitalised(metric.label()), value: words::metric(Some(estimate.value)), remarks })
    };
    let headline = [Metric::Auc, Metric::Mcc, Metric::Accuracy, Metric::LogLoss];
    section.add(Block::Tiles(headline.into_iter().filter_map(tile).collect()));

    for (name, other) in &subject.report.other_tests {
        let scores = [Metric::Auc, Metric::Mcc]
            .map(|metric| Some(format!("{} {}", metric.label(), other.estimate(metric)?)));
        let scores: Vec<&str> = scores.iter().flatten().map(String::as_str).collect();
        if !scores.is_empty() {
            section.paragraph(format!("On {name} it has {}.", words::list(&scores)));
        }
    }

    let truth = held_out.predictions().truth();
    let positives = truth.iter().filter(|&&positive| positive).count();
    let fewest = positives.min(truth.len() - positives);
    if (1..FEW_ROWS).contains(&fewest) {
        let warning =
            format!("The rarer class has only {fewest} of the test rows, so these figures are rough.");
        section.add(Block::Warning(warning));
    }
    for warning in &subject.entry.pipeline().provenance().warnings {
        section.add(Block::Warning(capitalised(warning)));
    }
    Ok(section)
}

fn verdict(subject: &Subject<'_>) -> String {
    let (name, held_out, classes) = (subject.entry.name(), subject.entry.held_out(), subject.classes());
    let Some(Estimate { value, interval: Some(interval) }) = held_out.estimate(Metric::Auc) else {
        return format!(
            "The test rows hold too few cases of one class to say whether “{name}” beats chance."
        );
    };
    let finding = if interval.low > 0.5 { "better than chance" } else { "no better than chance" };
    format!(
        "The model “{name}” tells {} from {} {finding}. On rows that it was not trained on, its AUC is {value:.3} \
         (95% interval {interval}), where guessing gives 0.5 and a perfect model 1.",
        classes.positive, classes.negative
    )
}

/// What the model's calls would mean in practice, beside those of the baseline.
fn calls(subject: &Subject<'_>) -> String {
    let (held_out, baseline, classes) =
        (subject.entry.held_out(), subject.experiment.majority(), subject.classes());
    let share = |metric| {
        let Estimate { value, interval } = held_out.estimate(metric)?;
        let interval = interval.map(|it| format!(" ({} to {})", percent(it.low), percent(it.high)));
        Some(percent(value) + &interval.unwrap_or_default())
    };
    let found = share(Metric::Sensitivity)
        .map(|share| format!("finds {share} of those that are {}", classes.positive));
    let cleared = share(Metric::Specificity)
        .map(|share| format!("clears {share} of those that are {}", classes.negative));
    let clauses: Vec<&str> = [&found, &cleared].into_iter().flatten().map(String::as_str).collect();

    let accuracy =
        |held_out: &oncotune_tuning::HeldOut| held_out.evaluation().get(Metric::Accuracy).unwrap_or(0.0);
    let mut text = format!(
        "Of {} test rows, it {}. It is right on {} of all rows. The baseline, which always answers {}, is right on {}.",
        count(held_out.rows().len() as f64),
        words::list(&clauses),
        percent(accuracy(held_out)),
        classes.name(baseline.classes()[0]),
        percent(accuracy(baseline)),
    );
    if accuracy(held_out) < accuracy(baseline) {
        text += " That is more, but the baseline never finds a case of the other class.";
    }
    text
}
