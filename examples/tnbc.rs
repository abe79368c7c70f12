//! Sarkar and Mali (2023): an SVM, tuned by fireflies, tells triple-negative breast cancer from routine findings.
//!
//! `docs/tnbc.md` sets the paper's figures beside ours, and gives each departure with its reason.

use std::process::ExitCode;

use clap::Parser;
use oncotune::datasets::tnbc::{self, PAPER_ACCURACY, PAPER_COHORTS};
use oncotune::optimizers::Paper;
use oncotune::prelude::*;
use oncotune::tuning::{Entry, LearningCurve, Screening};
use oncotune_examples::clinical::{ClinicalArgs, print_statistics};
use oncotune_examples::console::{self, Result, note, number, percent, say, table, text};
use oncotune_examples::results::{self, estimates, with_majority};
use oncotune_examples::{StudyArgs, TableArgs};
use serde_json::json;

/// Tunes an SVM on a clinical table, and tests it on patients that it has not seen.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    clinical: ClinicalArgs,
    #[command(flatten)]
    tables: TableArgs,
}

const LOGISTIC: &str = "logistic";
const SIMULATED_PATIENTS: usize = 1000;
/// For the optimizers that the paper did not run. Its own four stop by its rules.
const EVALUATIONS: usize = 60;

fn main() -> ExitCode {
    console::exit(run(&Args::parse()))
}

fn run(Args { study, clinical, tables }: &Args) -> Result {
    study.start()?;
    let optimizers =
        study.optimizers(&["firefly", "ga", "pso", "grid", "bayes"][..if study.is_paper() { 4 } else { 5 }]);
    study.check_model(optimizers.iter().map(String::as_str).chain([LOGISTIC]))?;

    // The patients and their predictors; 30% are held out.
    let (cohort, source) = match study.data.first() {
        Some(file) => (
            clinical.cohort(study, tables.read(&study.data)?)?,
            file.file_name().unwrap_or_default().display().to_string(),
        ),
        None => (tnbc::simulated(SIMULATED_PATIENTS, study.seed), "simulated patients".into()),
    };
    let predictors = clinical.predictors(study, &cohort)?;
    let read_test = |file: &_| clinical.cohort(study, tables.options(0).read(file)?);
    let mut experiment = study.experiment(cohort.clone(), Folds::hold_out(0.3), read_test)?;
    let (rows, positives, class) = (cohort.rows(), cohort.positives(), cohort.class_name(true));
    say(format_args!("Data: {source}; {rows} rows, {positives} of them {class}."))?;
    say(format_args!("Predictors: {}.\nTest rows: {}.", predictors.join(", "), experiment.design()))?;

    // The paper tunes an unweighted SVM by macro F1, which on real cohorts does worse than guessing.
    let workflow = Workflow::new(clinical.recipe(&cohort, &predictors)).seed(study.seed);
    let (workflow, learner) = if study.is_paper() {
        (workflow.metric(Metric::MacroF1).threshold(Threshold::Model), SupportVectors::paper())
    } else {
        (
            workflow.metric(Metric::Auc).threshold(Threshold::Best(Metric::BalancedAccuracy)),
            SupportVectors::new(),
        )
    };
    for name in &optimizers {
        let plan = match PAPER_ACCURACY.iter().any(|(published, _)| published == name) {
            true => Plan::paper(name, Paper::Tnbc)?,
            false => study.plan(name, Paper::Tnbc, EVALUATIONS)?,
        };
        results::progress(experiment.tune(name, &workflow, study.tuner(name, learner.clone(), plan)?)?);
    }
    results::progress(experiment.fit(LOGISTIC, &workflow, Logistic::params())?);
    let chosen = study.chosen(&experiment)?;
    chosen.pipeline().encoder().notes(experiment.tested().table()).iter().for_each(note);

    let others = cohort.table().names().filter(|&name| !predictors.iter().any(|kept| kept == name));
    let screening = Screening::of(&cohort.clone().without(others)?)?;
    print_statistics(&screening, &source)?;
    print_accuracy(&experiment, &source)?;
    print_searches(&experiment, &source)?;
    print_classes(chosen, &cohort, &source)?;
    let curve =
        experiment.learning_curve(chosen, if study.is_paper() { Metric::Accuracy } else { Metric::Auc })?;
    print_curve(chosen, &curve, &source)?;
    let metrics =
        [Metric::Auc, Metric::BalancedAccuracy, Metric::Sensitivity, Metric::Specificity, Metric::Mcc];
    estimates(&format!("Unseen patients ({source})"), &metrics, with_majority(&experiment))?;
    results::verdict(&experiment, chosen)?;

    let summary = experiment.summary().with("simulated", study.data.is_empty());
    let summary = summary.with("predictors", predictors).with("learning_curve", json!(curve));
    let report = Report::new("Triple-negative breast cancer", &experiment)
        .source(&source)
        .simulated(study.data.is_empty());
    study.save(&experiment, summary, report.learning_curve(&curve).screening(&screening))
}

/// Table 2. The paper's MSE is that of the classes; that of the probabilities is the Brier score.
fn print_accuracy(experiment: &Experiment, source: &str) -> Result {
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
fn print_searches(experiment: &Experiment, source: &str) -> Result {
    let searches = experiment.entries().iter().filter_map(|entry| Some((entry, entry.history()?)));
    let rows = searches.map(|(entry, history)| {
        let best = history.best().candidate();
        let value = |name| {
            best.real(name).map_or("-".into(), |value| {
                format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
            })
        };
        let found = [
            best.choice("kernel").unwrap_or("-").into(),
            value("c"),
            value("gamma"),
            number(history.best_score()),
        ];
        let cost = [history.trials().len().to_string(), format!("{:.2} s", entry.time().as_secs_f64())];
        [entry.name().into()].into_iter().chain(found).chain(cost).collect()
    });
    let fitness = format!("CV {}", experiment.best()?.pipeline().provenance().metric.label());
    let header = ["Optimizer", "Kernel", "C", "Gamma", &fitness, "Candidates", "Runtime"];
    table(format_args!("Tables 3 to 5. What each search found ({source})"), &header, rows)
}

/// Figure 1.
fn print_classes(entry: &Entry, cohort: &Cohort, source: &str) -> Result {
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
fn print_curve(entry: &Entry, curve: &LearningCurve, source: &str) -> Result {
    let rows = curve.points.iter().map(|point| {
        let scores =
            [point.training.mean, point.validation.mean, point.validation.deviation, point.seconds.mean];
        [point.rows.to_string()].into_iter().chain(scores.map(number)).collect()
    });
    let title = format!("Learning curve of `{}`, in {} ({source})", entry.name(), curve.metric.label());
    table(title, &["Training rows", "Training", "Validation", "Its deviation", "Fit time (s)"], rows)
}
