use oncotune_encoding::predictors::Predictors;
use oncotune_encoding::{Cohort, Column, Impute, Recipe, Scale, Table};
use oncotune_metrics::Metric;
use oncotune_models::{Booster, Logistic};
use oncotune_report::Report;
use oncotune_tuning::{Experiment, Folds, Workflow};

use crate::{noise, texts};

/// The label follows the first column as strongly as `signal` says.
fn cohort(rows: usize, first: &str, signal: f64) -> Cohort {
    let names = [first, "b", "c"].into_iter().enumerate();
    let columns = names.map(|(stream, name)| Column::numbers(name, (0..rows).map(|row| noise(row, stream))));
    let labels = (0..rows).map(|row| noise(row, 9) < 0.4 + signal * (noise(row, 0) - 0.5));
    Cohort::from_labels(Table::new(columns).unwrap(), labels).unwrap()
}

fn with_booster(mut experiment: Experiment, name: &str) -> Experiment {
    let workflow = Workflow::new(Recipe::all_columns()).bare();
    experiment.fit(name, &workflow, Booster::params().rounds(10).max_depth(3)).unwrap();
    experiment
}

fn held_out(cohort: Cohort, name: &str) -> Experiment {
    with_booster(Experiment::new(cohort, Folds::hold_out(0.5)).unwrap(), name)
}

/// The title of each plot, once the plot has been parsed.
fn plots(html: &str) -> Vec<String> {
    let documents = html.split("<figure>").skip(1).map(|figure| figure.split_once("<figcaption>").unwrap().0);
    documents.map(|svg| texts(svg).swap_remove(0)).collect()
}

#[test]
fn it_opens_with_the_result_and_has_every_figure_that_fits() {
    let mut experiment = held_out(cohort(600, "a", 1.5), "booster");
    let workflow = Workflow::new(Recipe::columns(["b"])).bare();
    experiment.fit("blind", &workflow, Logistic::params()).unwrap();
    let booster = experiment.entry("booster").unwrap();
    let curve = experiment.learning_curve(booster, Metric::Auc).unwrap();
    let html = Report::new("Title", &experiment).model("booster").learning_curve(&curve).render().unwrap();

    let auc = booster.held_out().estimate(Metric::Auc).unwrap();
    let opening = html.split("<nav>").next().unwrap();
    assert!(opening.contains("from negative better than chance") && opening.contains("baseline: 0.500"));
    assert!(opening.contains(&format!(
        "its AUC is {:.3} (95% interval {})",
        auc.value,
        auc.interval.unwrap()
    )));
    assert!(html.contains("Worse: blind.") && !html.contains("imulated"));
    let expected = "Class balance|ROC curve|Precision and recall|Calibration|Decision curve|Confusion matrix|\
        Classification report|AUC, with 95% intervals|MCC, with 95% intervals|Learning curve|Scalability|\
        What more time buys|Permutation importance|Split importance|SHAP values|Each feature alone|Correlations|\
        Principal components|a|";
    assert!(plots(&html).join("|").starts_with(expected), "{:?}", plots(&html));
}

#[test]
fn random_labels_are_reported_as_chance() {
    let html =
        Report::new("Title", &held_out(cohort(600, "a", 0.0), "booster")).simulated(true).render().unwrap();
    assert!(html.contains("no better than chance"));
    assert_eq!(html.matches("Simulated data.").count(), plots(&html).len());
}

#[test]
fn users_text_stays_text() {
    let markup = "<b>x</b>";
    let experiment = held_out(cohort(200, markup, 1.5).with_class_names(markup, "</style>"), markup);
    let report = Report::new(markup, &experiment).source(markup).note(markup).command(markup);
    let html = report.also_tested(markup, experiment.majority()).render().unwrap();
    assert!(!html.contains("<b>") && html.matches("</style>").count() == 1);
    assert!(plots(&html).contains(&markup.to_owned()));
}

#[test]
fn test_rows_of_one_class_still_get_a_report() {
    let all = cohort(300, "a", 1.5);
    let negatives: Vec<usize> = (200..300).filter(|&row| !all.labels()[row]).collect();
    let experiment =
        Experiment::with_test(all.select(&Vec::from_iter(0..200)), all.select(&negatives)).unwrap();
    let html = Report::new("Title", &with_booster(experiment, "booster")).render().unwrap();
    assert!(html.contains("too few cases of one class"));
    assert!(plots(&html).contains(&"Confusion matrix".to_owned()) && !html.contains("ROC curve"));
}

#[test]
fn a_million_rows_stay_under_three_megabytes() {
    let experiment = held_out(cohort(1_000_000, "a", 1.0), "booster");
    let html = Report::new("Title", &experiment).render().unwrap();
    assert!(html.contains("1,000,000") && html.len() < 3_000_000, "{} bytes", html.len());
}

#[test]
fn features_are_shown_in_their_own_units_with_their_gaps() {
    let cohort = cohort(200, "a", 1.5);
    let side = Column::text("side", (0..200).map(|row| ["left", "right", "right", ""][row % 4]));
    let cohort =
        Cohort::from_labels(cohort.table().clone().with_column(side).unwrap(), cohort.labels().to_vec());
    let mut experiment = Experiment::new(cohort.unwrap(), Folds::hold_out(0.5)).unwrap();
    let recipe = Recipe::columns(["side"]).impute(Impute::Median).scale(Scale::Standard);
    experiment.fit("logistic", &Workflow::new(recipe).bare(), Logistic::params()).unwrap();
    let html = Report::new("Title", &experiment).render().unwrap();
    let (svg, caption) = html.rsplit("<figure>").next().unwrap().split_once("<figcaption>").unwrap();
    assert!(
        texts(svg).ends_with(&["0".into(), "1".into()]) && caption.starts_with("Missing in 25.0% of rows.")
    );
}

#[test]
fn a_gap_in_a_derived_feature_counts_though_the_recipe_fills_it() {
    let sift = (0..200).map(|row| if row % 4 == 0 { f64::NAN } else { noise(row, 0) });
    let columns = [
        Column::numbers("SIFT_score", sift),
        Column::text("PROVEAN_pred", (0..200).map(|row| ["D", "N"][row % 2])),
        Column::numbers("ExAC_AF", (0..200).map(|row| 0.01 * noise(row, 1))),
    ];
    let cohort = Cohort::from_labels(Table::new(columns).unwrap(), (0..200).map(|row| noise(row, 0) < 0.4));
    let mut experiment = Experiment::new(cohort.unwrap(), Folds::hold_out(0.5)).unwrap();
    let recipe = Recipe::predictors(Predictors::default(), ["SIFT_score"]).impute(Impute::Median);
    experiment.fit("logistic", &Workflow::new(recipe).bare(), Logistic::params()).unwrap();
    assert!(Report::new("Title", &experiment).render().unwrap().contains("Missing in 25.0% of rows."));
}

#[test]
fn an_unknown_model_is_an_error() {
    let experiment = held_out(cohort(100, "a", 1.0), "booster");
    let message = Report::new("Title", &experiment).model("forest").render().unwrap_err().to_string();
    assert!(message.contains("forest") && message.contains("booster"), "{message}");
}
