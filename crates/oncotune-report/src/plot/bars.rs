//! Plots with one named row for each thing.

use oncotune_metrics::association::FeatureScores;
use oncotune_metrics::{Estimate, Metric};

use super::canvas::{Canvas, Key, MARGIN, text_width};
use super::chart::{Axis, Chart};
use super::style::{BLUE, Style, class_fill};
use super::{Classes, Svg, is_drawable};
use crate::error::{Result, at_most, needs};
use crate::words;

const MOST_ROWS: usize = 100;
/// Features beyond these are counted in the title, and not drawn.
pub(super) const MOST_FEATURES: usize = 15;

/// A chart of named rows, each with a remark at its right.
fn remarked(canvas: Canvas, x: Axis, rows: &[(&str, String)], row_height: f64) -> Result<Chart> {
    at_most("rows", rows.len(), MOST_ROWS)?;
    let widest = rows.iter().map(|row| text_width(&row.1, 11)).reduce(f64::max);
    let beside = widest.ok_or(needs("a chart of rows", "at least one value"))? + 2.0 * MARGIN;
    let names: Vec<&str> = rows.iter().map(|row| row.0).collect();
    let mut chart = Chart::with_rows(canvas, x, &names, row_height, beside);
    rows.iter().enumerate().for_each(|(row, (_, remark))| chart.annotate(row as f64, remark));
    Ok(chart)
}

/// The rows of each class in each named set, such as the training and test rows: `(name, negatives, positives)`.
pub fn class_balance(sets: &[(&str, usize, usize)], classes: Classes<'_>) -> Result<Svg> {
    let mut canvas = Canvas::new("Class balance");
    canvas.legend([true, false].map(|class| (classes.name(class), Key::Patch(class_fill(class)))));
    let sizes = |&(_, negatives, positives): &(&str, usize, usize)| {
        (positives as f64, positives as f64 + negatives as f64)
    };
    let remark = |(positives, all): (f64, f64)| {
        format!("{} of {}", words::percent(positives / all.max(1.0)), words::count(all))
    };
    let rows: Vec<_> = sets.iter().map(|set| (set.0, remark(sizes(set)))).collect();
    let x = Axis::holding("Rows", sets.iter().map(|set| sizes(set).1).chain([0.0]));
    let mut chart = remarked(canvas, x, &rows, 34.0)?;
    for (row, (positives, all)) in sets.iter().map(sizes).enumerate() {
        let (top, bottom) = (row as f64 - 0.32, row as f64 + 0.32);
        chart.bar((0.0, top), (positives, bottom), class_fill(true));
        chart.bar((positives, top), (all, bottom), class_fill(false));
    }
    Ok(chart.finish())
}

/// One metric of several models, each with its interval, in the order given.
///
/// A dashed line marks the `baseline`, if there is one.
pub fn comparison(metric: Metric, models: &[(&str, Estimate)], baseline: Option<f64>) -> Result<Svg> {
    let limits = |estimate: &Estimate| estimate.interval.map_or([estimate.value; 2], |it| [it.low, it.high]);
    let label = words::capitalised(metric.label());
    let x = Axis::holding(
        &label,
        models.iter().flat_map(|model| limits(&model.1)).chain(baseline.map(|at| at - 0.01)),
    );
    let rows: Vec<_> = models.iter().map(|model| (model.0, words::metric(Some(model.1.value)))).collect();
    let row_height = if models.len() > 8 { 17.0 } else { 26.0 };
    let mut chart = remarked(Canvas::new(&format!("{label}, with 95% intervals")), x, &rows, row_height)?;
    baseline.into_iter().for_each(|baseline| chart.rule(baseline));
    for (row, (_, estimate)) in models.iter().enumerate() {
        chart.line(limits(estimate).map(|limit| (limit, row as f64)), Style::solid(BLUE, 2.0));
        chart.dots([(estimate.value, row as f64)], 3.5, BLUE, 1.0);
    }
    Ok(chart.finish())
}

/// The 15 most important features, by the `measure` that labels the axis, such as "Share of total gain".
pub fn importance(title: &str, measure: &str, features: &[(&str, f64)]) -> Result<Svg> {
    let largest =
        features.iter().map(|feature| feature.1.abs()).filter(|&size| is_drawable(size)).fold(0.0, f64::max);
    ranked(
        title,
        measure,
        features.iter().map(|&(name, value)| (name, value, words::on_scale(value, largest))),
    )
}

/// The 15 features that share the most information with the label, each with the AUC that it gives alone.
pub fn feature_scores(features: &[(&str, FeatureScores)]) -> Result<Svg> {
    let scored = features.iter().filter_map(|&(name, scores)| {
        Some((name, scores.mutual_information?, format!("AUC {:.2}", scores.auc?)))
    });
    ranked("Each feature alone", "Mutual information (nats)", scored)
}

/// A title that owns up to the features left out.
pub(super) fn title_of_top(title: &str, features: usize) -> String {
    if features > MOST_FEATURES {
        format!("{title}: top {MOST_FEATURES} of {features}")
    } else {
        title.into()
    }
}

fn ranked<'a>(
    title: &str,
    measure: &str,
    items: impl Iterator<Item = (&'a str, f64, String)>,
) -> Result<Svg> {
    let mut items: Vec<_> = items.filter(|item| is_drawable(item.1)).collect();
    items.sort_by(|a, b| b.1.total_cmp(&a.1));
    let canvas = Canvas::new(&title_of_top(title, items.len()));
    let top = items.into_iter().take(MOST_FEATURES);
    let (values, rows): (Vec<f64>, Vec<_>) = top.map(|(name, value, remark)| (value, (name, remark))).unzip();
    let mut chart =
        remarked(canvas, Axis::holding(measure, values.iter().copied().chain([0.0])), &rows, 19.0)?;
    for (row, &value) in values.iter().enumerate() {
        chart.bar((0.0, row as f64 - 0.35), (value, row as f64 + 0.35), BLUE);
    }
    Ok(chart.finish())
}
