//! The held-out scores of the model, and of its rivals.

use std::cmp::Ordering;

use oncotune_metrics::{Agreement, Metric, Predictions};
use oncotune_tuning::{Entry, HeldOut};

use super::Subject;
use super::page::{Cell, Section};
use crate::words::{self, capitalised};
use crate::{Result, plot};

/// Models drawn in one plot of curves.
const MOST_CURVES: usize = 4;
/// Models drawn in a plot of intervals.
const MOST_INTERVALS: usize = 40;

pub(super) fn section(subject: &Subject<'_>) -> Result<Section> {
    let (held_out, classes) = (subject.entry.held_out(), subject.classes());
    let (predictions, confusion) = (held_out.predictions(), held_out.evaluation().confusion);
    let entries = subject.experiment.entries().iter();
    let mut rivals = Vec::from_iter(entries.filter(|entry| entry.name() != subject.entry.name()));
    rivals.sort_by(|a, b| higher_auc_first(a, b));
    let drawn = [subject.entry].into_iter().chain(rivals).take(MOST_CURVES);
    let models: Vec<(&str, Predictions<'_>)> =
        drawn.map(|entry| (entry.name(), entry.held_out().predictions())).collect();

    let mut section = Section::new("Performance on test rows");
    let caption =
        "What each threshold finds, against its false alarms. Nearer the top left corner is better.";
    section.figure(plot::roc(&models), caption)?;
    let caption = "How many positive calls are right, against how many positives are found.";
    section.figure(plot::precision_recall(&models), caption)?;
    let caption = "On the diagonal, probabilities mean what they say. Bars are 95% intervals.";
    section.figure(plot::calibration(&predictions), caption)?;
    let caption = "The model is worth acting on at the risks where it lies above both grey lines.";
    section.figure(plot::decision_curve(&models[..1]), caption)?;
    let kappa = held_out.evaluation().get(Metric::Kappa);
    let agreement =
        kappa.map(|kappa| format!(" Agreement with the truth: {} (kappa {kappa:.2}).", Agreement::of(kappa)));
    let caption = format!("The calls at the model's threshold.{}", agreement.unwrap_or_default());
    section.figure(Ok(plot::confusion_matrix(&confusion, classes)), caption)?;
    section.figure(
        Ok(plot::class_report(&confusion, classes)),
        "The same calls, with each class in turn as the one to find.",
    )?;

    let other_tests = subject.report.other_tests.iter().map(|(name, other)| (capitalised(name), *other));
    let columns: Vec<(String, &HeldOut)> =
        [(subject.entry.name().into(), held_out)].into_iter().chain(other_tests).collect();
    let header: Vec<&str> = ["Metric, with 95% interval"]
        .into_iter()
        .chain(columns.iter().map(|column| column.0.as_str()))
        .chain(["Baseline"])
        .collect();
    let of_metric = |metric: Metric| {
        let baseline = words::metric(subject.experiment.majority().evaluation().get(metric));
        let estimates = columns.iter().map(|column| Cell::from(column.1.estimate(metric)));
        (capitalised(metric.label()), estimates.chain([baseline.into()]).collect())
    };
    let calibrations: Vec<_> = columns.iter().map(|column| column.1.predictions().calibration()).collect();
    let of_calibration = ["Calibration slope (ideal 1)", "Calibration intercept (ideal 0)"]
        .into_iter()
        .enumerate()
        .map(|(part, name)| {
            let estimates = calibrations
                .iter()
                .map(|fit| Cell::from(fit.and_then(|fit| [fit.slope, fit.intercept][part])));
            (name.into(), estimates.chain([Cell::from(None)]).collect())
        });
    section.table(&header, Metric::ALL.into_iter().map(of_metric).chain(of_calibration));
    Ok(section)
}

fn higher_auc_first(a: &Entry, b: &Entry) -> Ordering {
    let auc = |entry: &Entry| entry.held_out().evaluation().get(Metric::Auc).unwrap_or(0.0);
    auc(b).total_cmp(&auc(a))
}

pub(super) fn comparison(subject: &Subject<'_>) -> Result<Section> {
    const COLUMNS: [Metric; 4] = [Metric::Auc, Metric::Mcc, Metric::Accuracy, Metric::LogLoss];
    let mut section = Section::new("Other models");
    let chosen = subject.entry;
    let mut rivals = subject.experiment.compare(chosen)?;
    rivals.sort_by(|a, b| higher_auc_first(a.0, b.0));
    if rivals.is_empty() {
        return Ok(section);
    }
    let row = |name: &str, held_out: &HeldOut, last: Cell| {
        let estimates = COLUMNS.map(|metric| Cell::from(held_out.estimate(metric)));
        (name.to_owned(), estimates.into_iter().chain([last]).collect())
    };
    let mut rows = vec![row(chosen.name(), chosen.held_out(), Cell::from(None))];
    let [mut noise, mut better, mut worse] = [(); 3].map(|()| Vec::new());
    for (rival, test) in &rivals {
        let difference = test.map_or(Cell::from(None), |test| {
            let gain = test.difference.value;
            let finding = match (test.significance.is_significant(), gain > 0.0) {
                (false, _) => &mut noise,
                (true, true) => &mut better,
                (true, false) => &mut worse,
            };
            finding.push(rival.name());
            Cell(format!("{gain:+.3}"), test.significance.to_string())
        });
        rows.push(row(rival.name(), rival.held_out(), difference));
    }
    rows.push(row("baseline", subject.experiment.majority(), Cell::from(None)));

    let findings = [("Better", better), ("Within noise", noise), ("Worse", worse)];
    let findings = findings.iter().filter(|finding| !finding.1.is_empty());
    let findings: String =
        findings.map(|(finding, names)| format!(" {finding}: {}.", words::list(names))).collect();
    section.paragraph(format!(
        "Each model's AUC is set against that of “{}” on the same rows, by DeLong's test with Bonferroni's correction.{findings}",
        chosen.name()
    ));
    for metric in [Metric::Auc, Metric::Mcc] {
        let entries = [chosen].into_iter().chain(rivals.iter().map(|rival| rival.0)).take(MOST_INTERVALS);
        let models: Vec<_> =
            entries.filter_map(|entry| Some((entry.name(), entry.held_out().estimate(metric)?))).collect();
        // The baseline is drawn where it is in doubt. Elsewhere it would only squeeze the intervals together.
        let baseline = subject.experiment.majority().evaluation().get(metric);
        let lowest =
            models.iter().map(|(_, it)| it.interval.map_or(it.value, |it| it.low)).fold(1.0, f64::min);
        let baseline = baseline.filter(|baseline| lowest < baseline + 0.2);
        let caption = if baseline.is_some() {
            "The dashed line is the baseline."
        } else {
            "The baseline lies far to the left."
        };
        section.figure(plot::comparison(metric, &models, baseline), caption)?;
    }
    let header = ["Model".into()].into_iter().chain(COLUMNS.map(|metric| capitalised(metric.label())));
    section.table(&header.chain(["Difference in AUC".into()]).collect::<Vec<String>>(), rows);
    Ok(section)
}
