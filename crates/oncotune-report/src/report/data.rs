//! The rows, what was left out of them, and the features before any model.

use oncotune_encoding::Cohort;
use oncotune_metrics::Significance;
use oncotune_metrics::association::{FeatureScores, correlation_matrix};

use super::page::{Block, Cell, Section};
use super::{Subject, as_part};
use crate::Result;
use crate::plot::{self, is_drawable, sample};
use crate::words::{self, count, percent};

const MOST_NOTES: usize = 50;
/// Features are described on a sample of at most so many rows, and so many cells.
const MOST_ROWS: usize = 60_000;
const MOST_CELLS: usize = 2_000_000;
const MOST_DENSITIES: usize = 6;
const MOST_CORRELATED: usize = 16;
const MOST_LISTED: usize = 30;

pub(super) fn section(subject: &Subject<'_>) -> Result<Section> {
    let (experiment, classes) = (subject.experiment, subject.classes());
    let (cohort, pipeline) = (experiment.cohort(), subject.entry.pipeline());
    let groups = cohort.groups().map(|groups| {
        let distinct = groups.iter().collect::<std::collections::HashSet<_>>().len();
        format!("{}; the rows of a group are never split between training and test", count(distinct as f64))
    });
    let class = |name: &str, rows: usize| {
        format!("“{name}”, in {} rows ({})", count(rows as f64), percent(rows as f64 / cohort.rows() as f64))
    };
    let facts = [
        ("Source", subject.report.source.clone()),
        ("Labelled rows", Some(count(cohort.rows() as f64))),
        ("Positive class", Some(class(cohort.class_name(true), cohort.positives()))),
        ("Negative class", Some(class(cohort.class_name(false), cohort.rows() - cohort.positives()))),
        ("Groups", groups),
        (
            "Weights",
            cohort
                .weights()
                .map(|_| "rows are weighted in fits and scores, but not in plots of the data".into()),
        ),
        ("Genome build", pipeline.provenance().genome_build.map(|build| build.to_string())),
        ("Features", Some(features_in_brief(&pipeline.encoder().feature_names()))),
    ];
    let mut section = Section::new("Data");
    section.add(Block::Facts(facts.into_iter().filter_map(|(term, value)| Some((term, value?))).collect()));

    let mut notes = experiment.notes().to_vec();
    notes.extend(
        pipeline
            .encoder()
            .notes(cohort.table())
            .into_iter()
            .filter(|note| !experiment.notes().contains(note)),
    );
    if notes.is_empty() {
        section.paragraph("No row was left out.");
    } else {
        section.paragraph("What was left out, or noticed in reading:");
        let more = (notes.len() > MOST_NOTES).then(|| format!("And {} more.", notes.len() - MOST_NOTES));
        section.add(Block::List(
            notes.iter().take(MOST_NOTES).map(|note| words::shortened(note, 2000)).chain(more).collect(),
        ));
    }

    let tally = |name, cohort: &Cohort, rows: &[usize]| {
        let positives = rows.iter().filter(|&&row| cohort.labels()[row]).count();
        (name, rows.len() - positives, positives)
    };
    let split = &experiment.splits()[0];
    let sets = [tally("training", cohort, &split.train), tally("test", experiment.tested(), &split.test)];
    let which = if experiment.splits().len() > 1 { "the first split" } else { "the split" };
    section.figure(
        plot::class_balance(&sets, classes),
        format!("Each side of {which}, with its share of positives."),
    )?;
    Ok(section)
}

fn features_in_brief(names: &[String]) -> String {
    let describe =
        |indicators: &[String]| match (words::shortened(column_of(&indicators[0]), 100), indicators.len()) {
            (name, 1) => name,
            (name, levels) => format!("{name} ({levels} values)"),
        };
    let mut columns = names.chunk_by(|a, b| column_of(a) == column_of(b)).map(describe);
    let shown: Vec<String> = columns.by_ref().take(60).collect();
    format!("{} in all: {}{}", names.len(), shown.join(", "), columns.next().map_or("", |_| ", …"))
}

/// The column behind a feature, which for a category's indicator is named `column=value`.
fn column_of(feature: &str) -> &str {
    feature.split_once('=').map_or(feature, |(column, _)| column)
}

struct Feature<'a> {
    name: &'a str,
    values: Vec<f64>,
    missing: f64,
    scores: FeatureScores,
}

/// Counts a missing value as telling nothing, so that a feature known in a few rows cannot rank first.
fn over_all_rows(scores: FeatureScores, missing: f64) -> FeatureScores {
    FeatureScores {
        mutual_information: scores.mutual_information.map(|nats| nats * (1.0 - missing)),
        ..scores
    }
}

pub(super) fn features(subject: &Subject<'_>) -> Result<Section> {
    let (cohort, encoder) = (subject.experiment.cohort(), subject.entry.pipeline().encoder());
    let most = (MOST_CELLS / encoder.width().max(1)).clamp(500, MOST_ROWS);
    // A feature that was learned from labels would flatter itself on the rows that it learned from.
    let (rows, which) = if encoder.learns_from_labels() {
        (subject.unseen_rows(most), "test rows, since some features were learned from the training labels")
    } else {
        (cohort.select(&sample(&Vec::from_iter(0..cohort.rows()), most)), "labelled rows")
    };
    let x = encoder.transform(&as_part(&rows))?;
    let raw = encoder.raw_features(&as_part(&rows))?;
    let (names, labels) = (encoder.feature_names(), rows.labels());

    let mut features = Vec::new();
    for (name, raw) in names.iter().zip(raw.columns()) {
        let values =
            Vec::from_iter(raw.iter().map(|&value| if is_drawable(value) { value } else { f64::NAN }));
        let scores = FeatureScores::of_numbers(&values, labels)?;
        let missing = scores.missing as f64 / values.len() as f64;
        features.push(Feature { name, values, missing, scores: over_all_rows(scores, missing) });
    }
    features.sort_by(|a, b| information(&b.scores).total_cmp(&information(&a.scores)));
    let varying = &features[..features.partition_point(|feature| information(&feature.scores) >= 0.0)];

    let mut section = Section::new("The features");
    section.paragraph(format!("These figures describe {} {which}.", count(rows.rows() as f64)));
    let scores: Vec<_> = varying.iter().map(|feature| (feature.name, feature.scores)).collect();
    let caption = "What each feature says about the class by itself. An AUC below 0.5 means that low values are positive.";
    section.figure(plot::feature_scores(&scores), caption)?;
    if varying.len() > 1 {
        let (names, columns): (Vec<&str>, Vec<&[f64]>) = varying
            .iter()
            .take(MOST_CORRELATED)
            .map(|feature| (feature.name, feature.values.as_slice()))
            .unzip();
        let caption = format!(
            "Pearson's correlation, which for flags is phi, of the {} most telling features.",
            names.len()
        );
        section.figure(plot::correlation_heatmap(&names, &correlation_matrix(&columns, None)?), caption)?;
    }
    let caption = "A sample of each class, on the two directions in which the standardised features vary most. \
        Rows that coincide are fanned out.";
    section.figure(plot::pca(x.view(), labels, subject.classes()), caption)?;

    if !varying.is_empty() {
        section.paragraph("The most telling features, within each class:");
    }
    for feature in varying.iter().take(MOST_DENSITIES) {
        let missing = feature.missing;
        let caption =
            if missing > 0.0 { format!("Missing in {} of rows.", percent(missing)) } else { String::new() };
        section.figure(plot::densities(feature.name, &feature.values, labels, subject.classes()), caption)?;
    }
    let scores = match subject.report.screening {
        Some(screening) => {
            let scored = screening.columns().iter().filter(|(_, scores)| scores.auc.is_some());
            scored
                .map(|(column, scores)| {
                    (column.name.as_str(), column.missing, over_all_rows(*scores, column.missing))
                })
                .collect()
        }
        None => features.iter().map(|feature| (feature.name, feature.missing, feature.scores)).collect(),
    };
    list(&mut section, scores);
    let grouped = if rows.groups().is_some() { ", and take the rows of a group as independent" } else { "" };
    section.paragraph(format!(
        "Mutual information counts a missing value as telling nothing; the other scores leave it out. \
         The p-values are not corrected for the number of tests{grouped}."
    ));
    Ok(section)
}

/// A table of names, each with its missing share and its scores, from the most telling down.
fn list(section: &mut Section, mut scores: Vec<(&str, f64, FeatureScores)>) {
    scores.sort_by(|a, b| information(&b.2).total_cmp(&information(&a.2)));
    let test = |test: Option<Significance>| match test {
        Some(test) => Cell(test.statistic.map_or("∞".into(), count), test.to_string()),
        None => Cell::from(None),
    };
    let row = |&(name, missing, scores): &(&str, f64, FeatureScores)| {
        let (auc, information) = (words::metric(scores.auc), words::metric(scores.mutual_information));
        let tests = [scores.chi_square, scores.anova_f].map(test);
        let cells = [percent(missing), auc, information].into_iter().map(Cell::from).chain(tests);
        (words::shortened(name, 100), cells.collect())
    };
    let first = if scores.len() > MOST_LISTED {
        format!("The top {MOST_LISTED} of {}", scores.len())
    } else {
        "Name".into()
    };
    let header = [&first, "Missing", "AUC", "Mutual information", "Chi-square", "ANOVA F"];
    section.table(&header, scores.iter().take(MOST_LISTED).map(row));
}

/// What features are ranked by; negative for one that does not vary.
fn information(scores: &FeatureScores) -> f64 {
    scores.chi_square.and(scores.mutual_information).unwrap_or(-1.0)
}
