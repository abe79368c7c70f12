//! Sarkar and Mali (2023): an SVM, tuned by fireflies, tells triple-negative breast cancer from routine findings.
//!
//! `docs/tnbc.md` sets the paper's figures beside ours, and gives each departure with its reason.

#[path = "tnbc/print.rs"]
mod print;

use std::process::ExitCode;

use clap::Parser;
use oncotune::datasets::tnbc::{self, PAPER_ACCURACY};
use oncotune::optimizers::Paper;
use oncotune::prelude::*;
use oncotune::tuning::Screening;
use oncotune_examples::clinical::{ClinicalArgs, print_statistics};
use oncotune_examples::console::{self, Result, note, say};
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

/// What `--protocol` chooses.
struct Method {
    learner: SupportVectors,
    fitness: Metric,
    threshold: Threshold,
    /// The metric of the learning curve.
    curve: Metric,
    optimizers: Vec<String>,
}

impl Method {
    /// The paper tunes an unweighted SVM by macro F1, which on real cohorts does worse than guessing.
    fn of(study: &StudyArgs) -> Self {
        if study.is_paper() {
            Self {
                learner: SupportVectors::paper(),
                fitness: Metric::MacroF1,
                threshold: Threshold::Model,
                curve: Metric::Accuracy,
                optimizers: study.optimizers(&["firefly", "ga", "pso", "grid"]),
            }
        } else {
            Self {
                learner: SupportVectors::new(),
                fitness: Metric::Auc,
                threshold: Threshold::Best(Metric::BalancedAccuracy),
                curve: Metric::Auc,
                optimizers: study.optimizers(&["firefly", "ga", "pso", "grid", "bayes"]),
            }
        }
    }
}

fn main() -> ExitCode {
    console::exit(run(&Args::parse()))
}

fn run(Args { study, clinical, tables }: &Args) -> Result {
    study.start()?;
    let method = Method::of(study);
    study.check_model(method.optimizers.iter().map(String::as_str).chain([LOGISTIC]))?;

    // The patients and their predictors; 30% are held out.
    let (cohort, source) = match study.data.first() {
        Some(file) => (clinical.cohort(study, tables.read(&study.data)?)?, results::source(file)),
        None => (tnbc::simulated(SIMULATED_PATIENTS, study.seed), "simulated patients".into()),
    };
    let predictors = clinical.predictors(study, &cohort)?;
    let read_test = |file: &_| clinical.cohort(study, tables.options(0).read(file)?);
    let mut experiment = study.experiment(cohort.clone(), Folds::hold_out(0.3), read_test)?;
    let (rows, positives, class) = (cohort.rows(), cohort.positives(), cohort.class_name(true));
    say(format_args!("Data: {source}; {rows} rows, {positives} of them {class}."))?;
    say(format_args!("Predictors: {}.\nTest rows: {}.", predictors.join(", "), experiment.design()))?;

    // Imputing, encoding and scaling inside each fold; each optimizer's search; and a logistic baseline.
    let recipe = clinical.recipe(&cohort, &predictors);
    let workflow = Workflow::new(recipe).metric(method.fitness).threshold(method.threshold).seed(study.seed);
    for name in &method.optimizers {
        let plan = match PAPER_ACCURACY.iter().any(|(published, _)| published == name) {
            true => Plan::paper(name, Paper::Tnbc)?,
            false => study.plan(name, Paper::Tnbc, EVALUATIONS)?,
        };
        let tuner = study.tuner(name, method.learner.clone(), plan)?;
        results::progress(experiment.tune(name, &workflow, tuner)?);
    }
    results::progress(experiment.fit(LOGISTIC, &workflow, Logistic::params())?);
    let chosen = study.chosen(&experiment)?;
    chosen.pipeline().encoder().notes(experiment.tested().table()).iter().for_each(note);

    // The paper's statistics, tables and learning curve.
    let others = cohort.table().names().filter(|&name| !predictors.iter().any(|kept| kept == name));
    let screening = Screening::of(&cohort.clone().without(others)?)?;
    print_statistics(&screening, &source)?;
    print::accuracy(&experiment, &source)?;
    print::searches(&experiment, &source)?;
    print::classes(chosen, &cohort, &source)?;
    let curve = experiment.learning_curve(chosen, method.curve)?;
    print::curve(chosen, &curve, &source)?;

    // How well each model does on new patients, and which differences are noise.
    let metrics =
        [Metric::Auc, Metric::BalancedAccuracy, Metric::Sensitivity, Metric::Specificity, Metric::Mcc];
    estimates(&format!("Unseen patients ({source})"), &metrics, with_majority(&experiment))?;
    results::verdict(&experiment, chosen)?;

    // The files of `--out`.
    let simulated = study.data.is_empty();
    let summary = experiment.summary().with("simulated", simulated).with("predictors", predictors);
    let report =
        Report::new("Triple-negative breast cancer", &experiment).source(source).simulated(simulated);
    let report = report.learning_curve(&curve).screening(&screening);
    study.save(&experiment, summary.with("learning_curve", json!(curve)), report)
}
