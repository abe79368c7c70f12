//! Pellegrino et al. (2023): boosting, tuned by metaheuristics, tells pathogenic myeloid variants from benign.
//!
//! `docs/myeloid.md` sets the paper's figures beside ours, and gives each departure with its reason.

#[path = "myeloid/print.rs"]
mod print;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use oncotune::optimizers::{Domain, Paper};
use oncotune::prelude::*;
use oncotune::tuning::leaky;
use oncotune_examples::console::{self, Result, note, say};
use oncotune_examples::results::{self, estimates, with_majority};
use oncotune_examples::{StudyArgs, VariantArgs};
use serde_json::json;

/// Tunes boosting on labelled variant calls, and tests it on variants that it has not seen.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    variants: VariantArgs,
}

const EVALUATIONS: usize = 40;
const FOREST: &str = "random_forest";

/// What `--protocol` chooses.
struct Method {
    held_out: Folds,
    workflow: Workflow,
    learner: Boosting,
    /// The learner's range of log10 eta, in words.
    eta: &'static str,
    optimizers: Vec<String>,
}

impl Method {
    fn of(study: &StudyArgs) -> Self {
        if study.is_paper() {
            Self {
                held_out: Folds::hold_out(0.3),
                workflow: Workflow::new(Recipe::paper_features())
                    .balance(Balance::Oversample)
                    .metric(Metric::Accuracy),
                learner: Boosting::paper(),
                eta: "-5 to 0",
                optimizers: study.optimizers(&["de", "pso", "ga", "sa"]),
            }
        } else {
            Self {
                held_out: Folds::hold_out(0.2),
                workflow: Workflow::new(Recipe::variant_context()),
                learner: Boosting::new().searching("learning_rate", Domain::Log(1e-3, 0.5)),
                eta: "-3 to -0.3",
                optimizers: study.optimizers(&["de", "pso", "ga", "sa", "bayes"]),
            }
        }
    }

    /// Adds each optimizer's search to the experiment, and the forest as a baseline. `tag` tells logs apart.
    fn fit(&self, study: &StudyArgs, experiment: &mut Experiment, workflow: Workflow, tag: &str) -> Result {
        let workflow = workflow.seed(study.seed);
        for name in &self.optimizers {
            let plan = study.plan(name, Paper::Myeloid, EVALUATIONS)?;
            let tuner = study.tuner(&format!("{name}{tag}"), self.learner.clone(), plan)?;
            results::progress(experiment.tune(name, &workflow, tuner)?);
        }
        results::progress(experiment.fit(FOREST, &workflow, Forest::params().seed(study.seed))?);
        Ok(())
    }

    /// The paper oversamples first and splits afterwards, so it tests on copies of its training rows.
    fn as_published(&self, study: &StudyArgs, cohort: &Cohort) -> Result<Experiment> {
        let copied = leaky::oversample_before_splitting(cohort, study.seed);
        let mut experiment = Experiment::new(copied, self.held_out.seed(study.seed))?;
        let folds = Folds::k_fold(10).repeats(3).seed(study.seed);
        let workflow = Workflow::new(Recipe::paper_features()).folds(folds).metric(Metric::Accuracy).bare();
        self.fit(study, &mut experiment, workflow, "-leaky")?;
        Ok(experiment)
    }
}

fn main() -> ExitCode {
    console::exit(run(&Args::parse()))
}

fn run(Args { study, variants }: &Args) -> Result {
    study.start()?;
    let method = Method::of(study);
    study.check_model(method.optimizers.iter().map(String::as_str).chain([FOREST]))?;

    // The calls. Each variant is a group, so its recurrences stay on one side of every split.
    let read = |file: &Path| -> Result<Cohort> {
        let outcome = study.outcome()?;
        Ok(Cohort::new(variants.reader().keep(&study.label).read(file)?, &outcome)?)
    };
    let (cohort, source) = match study.one_file()? {
        Some(file) => (read(file)?, results::source(file)),
        None => (oncotune::datasets::myeloid::simulated(study.seed), "simulated calls".into()),
    };
    let mut experiment = study.experiment(cohort.clone(), method.held_out, read)?;
    say(format_args!("Data: {source}; {} rows, {} of them pathogenic.", cohort.rows(), cohort.positives()))?;
    say(format_args!("Test rows: {}; no variant among them was trained on.", experiment.design()))?;

    // The searches, free of leaks and, in the paper's protocol, also as published.
    method.fit(study, &mut experiment, method.workflow.clone(), "")?;
    let chosen = study.chosen(&experiment)?;
    chosen.pipeline().encoder().notes(cohort.table()).iter().for_each(note);
    let published = study.is_paper().then(|| method.as_published(study, &cohort)).transpose()?;

    // The paper's tables.
    let (shown, beside, caption) = match &published {
        Some(leaky) => (leaky, Some(&experiment), format!("the paper's protocol, which leaks; {source}")),
        None => (&experiment, None, format!("unseen variants; {source}")),
    };
    print::searches(shown, &caption)?;
    print::scores(shown, beside, &caption)?;
    let eta = method.eta;
    say(format_args!(
        "\nThe paper states log10 eta from -5 to -3 but reports optima up to -0.36, so we search {eta}."
    ))?;

    // How well the chosen model does on new variants and in new genes, and what it relies on.
    let metrics = [Metric::Accuracy, Metric::Mcc, Metric::Auc, Metric::LogLoss];
    estimates(&format!("Unseen variants ({source})"), &metrics, with_majority(&experiment))?;
    results::verdict(&experiment, chosen)?;
    let genes = experiment.unseen(chosen, "gene");
    match &genes {
        Ok(genes) => estimates(&format!("Unseen genes ({source})"), &metrics, [(chosen.name(), genes)])?,
        Err(reason) => note(format_args!("There is no score on unseen genes: {reason}")),
    }
    print::importance(chosen, &source)?;
    let tiers = print::tiers(chosen, &source)?;

    // The files of `--out`.
    let simulated = study.data.is_empty();
    let mut summary = experiment.summary().with("simulated", simulated).with("tiers", tiers);
    let mut report =
        Report::new("Pathogenicity of myeloid variants", &experiment).source(source).simulated(simulated);
    if let Ok(genes) = &genes {
        summary = summary.with("unseen_genes", json!(genes.evaluation()));
        report = report.also_tested("unseen genes", genes);
    }
    if let Some(published) = &published {
        summary = summary.with("paper_protocol", json!(published.summary()));
        report = report.note(
            "These are the leak-free figures; those of the paper's leaky protocol are in summary.json.",
        );
    }
    study.save(&experiment, summary, report)
}
