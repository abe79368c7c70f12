//! What the model relies on.

use oncotune_metrics::Metric;
use oncotune_models::{Importance, RuleTree};

use super::page::Section;
use super::{Subject, as_part};
use crate::{Result, plot};

const MOST_TREES: usize = 4;
const EXPLAINED_ROWS: usize = 300;
/// Shuffling costs a prediction of every row for each feature, so wide tables get fewer rows.
const SHUFFLED_CELLS: usize = 100_000;
const SHUFFLES: usize = 3;

pub(super) fn section(subject: &Subject<'_>) -> Result<Section> {
    let mut section = Section::new("What the model relies on");
    let pipeline = subject.entry.pipeline();

    let others = subject.experiment.entries().iter().filter(|entry| entry.name() != subject.entry.name());
    let entries = [subject.entry].into_iter().chain(others);
    let trees = entries
        .filter_map(|entry| Some((entry.name(), entry.pipeline().model().downcast_ref::<RuleTree>()?)));
    for (name, tree) in trees.filter(|(_, tree)| tree.tests().len() > 1).take(MOST_TREES) {
        let caption = "Read from the top. Each leaf gives its call, and the training rows of each class that ended there.";
        section.figure(plot::rule_tree(name, tree, subject.classes()), caption)?;
    }

    let rows = subject.unseen_rows((SHUFFLED_CELLS / pipeline.encoder().width().max(1)).max(200));
    if (1..rows.rows()).contains(&rows.positives()) {
        let harm = pipeline.permutation_importance(&rows, Metric::Auc, SHUFFLES)?;
        let caption = format!(
            "How far the AUC of “{}” falls on test rows when one feature is shuffled. Features that stand in for one \
             another each look less important than they are.",
            subject.entry.name()
        );
        section.figure(
            plot::importance("Permutation importance", "Fall in AUC", &borrowed(&harm, 1.0)),
            caption,
        )?;
    }

    if let Some(gains) = pipeline.split_importance(Importance::TotalGain) {
        let shares = borrowed(&gains, gains.iter().map(|gain| gain.1).sum());
        let caption = "Each feature's share of what the trees' splits gained on the training rows.";
        section.figure(plot::importance("Split importance", "Share of total gain", &shares), caption)?;

        let explained = pipeline.contributions(&as_part(&subject.unseen_rows(EXPLAINED_ROWS)))?;
        let names = pipeline.encoder().feature_names();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let caption = format!(
            "Each dot is a test row: how far the feature moved its score towards {} or away. This describes \
             the model, and is no proof of cause.",
            subject.classes().positive
        );
        section.figure(
            plot::shap_summary(&names, explained.features.view(), explained.effects.view()),
            caption,
        )?;
    }
    Ok(section)
}

fn borrowed(values: &[(String, f64)], total: f64) -> Vec<(&str, f64)> {
    values.iter().map(|(name, value)| (name.as_str(), value / total)).collect()
}
