//! Pellegrino et al. (2023): boosting, tuned by metaheuristics, tells pathogenic myeloid variants from benign.
//!
//! `docs/myeloid.md` sets the paper's figures beside ours, and gives each departure with its reason.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use oncotune::metrics::Agreement;
use oncotune::models::Importance;
use oncotune::optimizers::{Domain, Paper};
use oncotune::prelude::*;
use oncotune::tuning::{Entry, Tier, leaky};
use oncotune_examples::console::{self, Result, note, number, percent, say, table, text};
use oncotune_examples::results::{self, estimates, with_majority};
use oncotune_examples::{StudyArgs, VariantArgs};
use serde_json::{Map, json};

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

fn main() -> ExitCode {
    console::exit(run(&Args::parse()))
}

fn run(Args { study, variants }: &Args) -> Result {
    study.start()?;
    let optimizers =
        study.optimizers(&["de", "pso", "ga", "sa", "bayes"][..if study.is_paper() { 4 } else { 5 }]);
    study.check_model(optimizers.iter().map(String::as_str).chain([FOREST]))?;

    // The calls. Each variant is a group, so its recurrences stay on one side of every split.
    let read = |file: &Path| -> Result<Cohort> {
        let outcome = study.outcome()?;
        Ok(Cohort::new(variants.reader().keep(&study.label).read(file)?, &outcome)?)
    };
    let (cohort, source) = match study.one_file()? {
        Some(file) => (read(file)?, file.file_name().unwrap_or_default().display().to_string()),
        None => (oncotune::datasets::myeloid::simulated(study.seed), "simulated calls".into()),
    };
    let held_out = Folds::hold_out(if study.is_paper() { 0.3 } else { 0.2 });
    let mut experiment = study.experiment(cohort.clone(), held_out, read)?;
    say(format_args!("Data: {source}; {} rows, {} of them pathogenic.", cohort.rows(), cohort.positives()))?;
    say(format_args!("Test rows: {}; no variant among them was trained on.", experiment.design()))?;

    // Features, balancing and fitness; then each optimizer's search, and the forest as a baseline.
    let workflow = if study.is_paper() {
        Workflow::new(Recipe::paper_features()).balance(Balance::Oversample).metric(Metric::Accuracy)
    } else {
        Workflow::new(Recipe::variant_context())
    };
    let learner = if study.is_paper() {
        Boosting::paper()
    } else {
        Boosting::new().searching("learning_rate", Domain::Log(1e-3, 0.5))
    };
    let compare = |experiment: &mut Experiment, workflow: Workflow, label: &str| -> Result {
        let workflow = workflow.seed(study.seed);
        for name in &optimizers {
            let plan = study.plan(name, Paper::Myeloid, EVALUATIONS)?;
            let tuner = study.tuner(&format!("{name}{label}"), learner.clone(), plan)?;
            results::progress(experiment.tune(name, &workflow, tuner)?);
        }
        results::progress(experiment.fit(FOREST, &workflow, Forest::params().seed(study.seed))?);
        Ok(())
    };
    compare(&mut experiment, workflow, "")?;
    let chosen = study.chosen(&experiment)?;
    chosen.pipeline().encoder().notes(cohort.table()).iter().for_each(note);
    let mut summary = experiment.summary().with("simulated", study.data.is_empty());
    let mut report = Report::new("Pathogenicity of myeloid variants", &experiment)
        .source(&source)
        .simulated(study.data.is_empty());

    if study.is_paper() {
        // The paper oversamples first and splits afterwards, so it tests on copies of its training rows.
        let copied = leaky::oversample_before_splitting(&cohort, study.seed);
        let mut published = Experiment::new(copied, held_out.seed(study.seed))?;
        let folds = Folds::k_fold(10).repeats(3).seed(study.seed);
        compare(
            &mut published,
            Workflow::new(Recipe::paper_features()).folds(folds).metric(Metric::Accuracy).bare(),
            "-leaky",
        )?;
        print_tables(&published, Some(&experiment), &format!("the paper's protocol, which leaks; {source}"))?;
        summary = summary.with("paper_protocol", json!(published.summary()));
        report = report.note(
            "These are the leak-free figures; those of the paper's leaky protocol are in summary.json.",
        );
    } else {
        print_tables(&experiment, None, &format!("unseen variants; {source}"))?;
    }
    let searched = if study.is_paper() { "-5 to 0" } else { "-3 to -0.3" };
    say(format_args!(
        "\nThe paper states log10 eta from -5 to -3 but reports optima up to -0.36, so we search {searched}."
    ))?;

    let honest = [Metric::Accuracy, Metric::Mcc, Metric::Auc, Metric::LogLoss];
    estimates(&format!("Unseen variants ({source})"), &honest, with_majority(&experiment))?;
    results::verdict(&experiment, chosen)?;
    let genes = experiment.unseen(chosen, "gene");
    match &genes {
        Ok(genes) => {
            estimates(&format!("Unseen genes ({source})"), &honest, [(chosen.name(), genes)])?;
            summary = summary.with("unseen_genes", json!(genes.evaluation()));
            report = report.also_tested("unseen genes", genes);
        }
        Err(reason) => note(format_args!("There is no score on unseen genes: {reason}")),
    }
    print_importance(chosen, &source)?;
    summary = summary.with("tiers", print_tiers(chosen, &source)?);
    study.save(&experiment, summary, report)
}

/// Tables 6, 7 and 11. Beside a leaky result stands the `honest` one of the same search.
fn print_tables(experiment: &Experiment, honest: Option<&Experiment>, caption: &str) -> Result {
    let searches = experiment.entries().iter().filter_map(|entry| Some((entry, entry.history()?))).map(
        |(entry, history)| {
            let tuned =
                |name: &str| entry.pipeline().provenance().tuned.get(name).and_then(|value| value.as_f64());
            let whole = |name| tuned(name).unwrap_or(f64::NAN).to_string();
            let (accuracy, kappa) = (
                entry.held_out().evaluation().get(Metric::Accuracy),
                entry.held_out().evaluation().get(Metric::Kappa),
            );
            let mut row =
                vec![entry.name().into(), number(history.best_score()), percent(accuracy), percent(kappa)];
            row.push(kappa.map_or("-".into(), |kappa| Agreement::of(kappa).to_string()));
            row.extend([whole("rounds"), number(tuned("learning_rate").map(f64::log10)), whole("max_depth")]);
            row.extend(
                ["min_split_gain", "column_sample", "min_child_weight", "row_sample"]
                    .map(|name| number(tuned(name))),
            );
            row.push(format!("{:.1} s", entry.time().as_secs_f64()));
            row
        },
    );
    let fitness = format!("CV {}", experiment.best()?.pipeline().provenance().metric.label());
    let header = [
        "Method",
        &fitness,
        "Test accuracy",
        "Test kappa",
        "Agreement",
        "Nrounds",
        "Eta (10^x)",
        "Md",
        "Gamma",
        "Cols",
        "Mw",
        "Sub",
        "Runtime",
    ];
    table(format_args!("Table 6. What each search found ({caption})"), &header, searches)?;

    use Metric::{Accuracy, Auc, ErrorRate, F1, Mcc, Precision, Sensitivity, Specificity};
    let all = [Accuracy, Precision, Specificity, Sensitivity, Mcc, Auc, F1, ErrorRate];
    for (title, metrics, omitted) in [
        ("Table 7. Test set", &all[..], FOREST),
        ("Table 11. Boosting against a random forest", &all[..4], "majority"),
    ] {
        let mut header: Vec<&str> =
            ["Method"].into_iter().chain(metrics.iter().map(|metric| metric.label())).collect();
        header.extend(honest.iter().flat_map(|_| ["Leak-free accuracy", "Leak-free MCC"]));
        let rows = with_majority(experiment).enumerate().filter(|(_, (name, _))| *name != omitted).map(
            |(at, (name, held_out))| {
                let beside = honest.and_then(|honest| with_majority(honest).nth(at));
                let beside = beside
                    .into_iter()
                    .flat_map(|(_, honest)| [Accuracy, Mcc].map(|metric| honest.evaluation().get(metric)));
                let values = metrics.iter().map(|&metric| held_out.evaluation().get(metric)).chain(beside);
                [name.to_owned()].into_iter().chain(values.map(percent)).collect()
            },
        );
        table(format_args!("{title}, in per cent ({caption})"), &header, rows)?;
    }
    Ok(())
}

/// Figure 15, as shares of the total.
fn print_importance(entry: &Entry, source: &str) -> Result {
    let kinds = [Importance::TotalGain, Importance::Weight, Importance::Cover];
    let kinds = kinds.map(|kind| entry.pipeline().split_importance(kind).unwrap_or_default());
    let share = |values: &Vec<(String, f64)>, feature: &str| {
        let total: f64 = values.iter().map(|(_, value)| value).sum();
        percent(
            values.iter().find(|(name, _)| name == feature && total > 0.0).map(|(_, value)| value / total),
        )
    };
    let rows = kinds[0].iter().map(|(feature, _)| {
        [text(feature)].into_iter().chain(kinds.iter().map(|values| share(values, feature))).collect()
    });
    let title = format!("Feature importance of `{}`, in per cent ({source})", entry.name());
    table(title, &["Feature", "Gain", "Weight", "Cover"], rows)
}

/// Table 8, with the share of each class's test rows that really is pathogenic.
fn print_tiers(entry: &Entry, source: &str) -> Result<Map<String, serde_json::Value>> {
    let predictions = entry.held_out().predictions();
    let counts = Tier::ALL.map(|tier| {
        let rows =
            predictions.scores().iter().zip(predictions.truth()).filter(|&(&p, _)| Tier::of(p) == Some(tier));
        (tier, rows.clone().count(), rows.filter(|&(_, &pathogenic)| pathogenic).count())
    });
    let ranges = ["below 0.001", "0.001 to 0.049", "0.05 to 0.949", "0.95 to 0.99", "above 0.99"];
    let rows = counts.iter().zip(ranges).map(|(&(tier, rows, pathogenic), range)| {
        let share = (rows > 0).then(|| pathogenic as f64 / rows as f64);
        vec![range.into(), tier.to_string(), rows.to_string(), pathogenic.to_string(), percent(share)]
    });
    let title = format!("Table 8. The five classes of `{}` on unseen variants ({source})", entry.name());
    table(title, &["Probability", "Class", "Test rows", "Pathogenic", "Per cent"], rows)?;
    Ok(counts
        .iter()
        .map(|(tier, rows, positives)| (tier.to_string(), json!({ "rows": rows, "positives": positives })))
        .collect())
}
