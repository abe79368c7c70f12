//! Curves of held-out predictions.

use oncotune_metrics::{Bins, Metric, NetBenefit, Predictions};

use super::Svg;
use super::canvas::{Canvas, Key, Point};
use super::chart::{Axis, Chart, HEIGHT};
use super::style::{BLUE, GREY, Style};
use crate::error::{Result, at_most, needs};
use crate::words;

pub(super) const MOST_LINES: usize = 12;

/// A canvas with a legend of several models' lines, and then of some lines of reference.
pub(super) fn with_legend(title: &str, models: &[String], references: &[(&str, Style)]) -> Result<Canvas> {
    at_most("lines", models.len(), MOST_LINES)?;
    if models.is_empty() {
        return Err(needs("a chart of lines", "at least one model"));
    }
    let mut canvas = Canvas::new(title);
    let models = models.iter().enumerate().map(|(index, name)| (name.as_str(), Style::series(index)));
    canvas.legend(models.chain(references.iter().copied()).map(|(name, style)| (name, Key::Line(style))));
    Ok(canvas)
}

fn scored(models: &[(&str, Predictions<'_>)], metric: Metric, short: &str) -> Vec<String> {
    let label = |(name, model): &(&str, Predictions<'_>)| {
        format!("{name}, {short} {}", words::metric(metric.score(model)))
    };
    models.iter().map(label).collect()
}

/// The ROC curve of each named model, with its AUC.
pub fn roc(models: &[(&str, Predictions<'_>)]) -> Result<Svg> {
    let canvas =
        with_legend("ROC curve", &scored(models, Metric::Auc, "AUC"), &[("chance", Style::REFERENCE)])?;
    let mut chart = Chart::new(
        canvas,
        Axis::unit("False positive rate (1 − specificity)"),
        Axis::unit("Sensitivity"),
        HEIGHT,
    );
    chart.line([(0.0, 0.0), (1.0, 1.0)], Style::REFERENCE);
    for (index, (_, model)) in models.iter().enumerate().rev() {
        let curve = model.roc_curve().ok_or(needs("a ROC curve", "both classes"))?;
        chart.line(
            curve.iter().map(|point| (point.false_positive_rate, point.true_positive_rate)),
            Style::series(index),
        );
    }
    Ok(chart.finish())
}

/// The precision-recall curve of each named model, with its average precision (AP).
///
/// It is drawn in steps, so that its area is the AP. Chance is the first model's prevalence.
pub fn precision_recall(models: &[(&str, Predictions<'_>)]) -> Result<Svg> {
    let labels = scored(models, Metric::AveragePrecision, "AP");
    let canvas = with_legend("Precision and recall", &labels, &[("chance", Style::REFERENCE)])?;
    let mut chart = Chart::new(canvas, Axis::unit("Recall (sensitivity)"), Axis::unit("Precision"), HEIGHT);
    let prevalence = models[0].1.confusion().prevalence().unwrap_or(0.0);
    chart.line([(0.0, prevalence), (1.0, prevalence)], Style::REFERENCE);
    for (index, (_, model)) in models.iter().enumerate().rev() {
        let curve =
            model.precision_recall_curve().ok_or(needs("a precision-recall curve", "a positive row"))?;
        let starts = [0.0].into_iter().chain(curve.iter().map(|point| point.recall));
        let steps = curve
            .iter()
            .zip(starts)
            .flat_map(|(point, start)| [(start, point.precision), (point.recall, point.precision)]);
        chart.line(steps, Style::series(index));
    }
    Ok(chart.finish())
}

/// The share of positives that was observed against the probability that was predicted, with 95% intervals.
///
/// A confident model's rows are grouped in ten equal parts of the scale. Where that would leave most parts
/// empty, they are grouped by count instead.
pub fn calibration(model: &Predictions<'_>) -> Result<Svg> {
    let curve = |bins| model.calibration_curve(bins).map(Option::unwrap_or_default);
    let mut bins = curve(Bins::EqualWidth(10))?;
    let total: f64 = bins.iter().map(|bin| bin.weight).sum();
    if bins.iter().filter(|bin| bin.weight / total * model.rows() as f64 >= 10.0).count() < 8 {
        bins = curve(Bins::EqualCount((model.rows() / 30).clamp(3, 10)))?;
    }
    if bins.is_empty() {
        return Err(needs("a calibration curve", "probabilities"));
    }
    let slope = model.calibration().and_then(|summary| summary.slope);
    let label = slope.map_or("observed".into(), |slope| format!("observed, slope {slope:.2}"));
    let canvas = with_legend("Calibration", &[label], &[("ideal", Style::REFERENCE)])?;

    let highest =
        bins.iter().flat_map(|bin| [bin.predicted, bin.observed.interval.map_or(0.0, |it| it.high)]);
    let top = (highest.fold(0.05, f64::max) * 10.0).ceil() / 10.0;
    let (x, y) =
        (Axis::new("Predicted probability", 0.0, top), Axis::new("Observed share of positives", 0.0, top));
    let mut chart = Chart::new(canvas, x, y, HEIGHT);
    chart.line([(0.0, 0.0), (top, top)], Style::REFERENCE);
    for (predicted, interval) in bins.iter().filter_map(|bin| Some((bin.predicted, bin.observed.interval?))) {
        chart.line([(predicted, interval.low), (predicted, interval.high)], Style::solid(BLUE, 1.0));
    }
    let points: Vec<Point> = bins.iter().map(|bin| (bin.predicted, bin.observed.value)).collect();
    chart.line(points.iter().copied(), Style::series(0));
    chart.dots(points, 3.5, BLUE, 1.0);
    Ok(chart.finish())
}

/// The net benefit of each named model at each risk threshold, beside acting on every row and on none.
pub fn decision_curve(models: &[(&str, Predictions<'_>)]) -> Result<Svg> {
    let act_on_none = Style::solid(GREY, 1.0);
    let names: Vec<String> = models.iter().map(|model| model.0.into()).collect();
    let canvas = with_legend(
        "Decision curve",
        &names,
        &[("act on all", Style::REFERENCE), ("act on none", act_on_none)],
    )?;
    let curve = |model: &Predictions<'_>| -> Result<Vec<NetBenefit>> {
        let at = |percent| {
            model.net_benefit(f64::from(percent) / 100.0)?.ok_or(needs("a decision curve", "probabilities"))
        };
        (0..100).map(at).collect()
    };
    let curves = models.iter().map(|model| curve(&model.1)).collect::<Result<Vec<_>>>()?;

    let prevalence = curves[0][0].treat_all.max(1e-3);
    let floor = -0.15 * prevalence;
    let y = Axis::new("Net benefit", floor, 1.05 * prevalence);
    let mut chart = Chart::new(canvas, Axis::unit("Risk at which one would act"), y, HEIGHT);
    chart.line([(0.0, 0.0), (1.0, 0.0)], act_on_none);
    let above_floor =
        curves[0].iter().map(|point| (point.threshold, point.treat_all)).take_while(|point| point.1 > floor);
    chart.line(above_floor.chain([((prevalence - floor) / (1.0 - floor), floor)]), Style::REFERENCE);
    for (index, curve) in curves.iter().enumerate().rev() {
        // The line breaks where it is below the axis, and does not run along it.
        for part in curve.chunk_by(|a, b| a.model.max(b.model) > floor).filter(|part| part.len() > 1) {
            chart.line(part.iter().map(|point| (point.threshold, point.model)), Style::series(index));
        }
    }
    Ok(chart.finish())
}
