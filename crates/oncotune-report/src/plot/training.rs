//! How a search, or a model, improves with more work.

use oncotune_metrics::{FoldMean, Metric};
use oncotune_tuning::{CurvePoint, LearningCurve};

use super::Svg;
use super::canvas::Canvas;
use super::chart::{Axis, Chart, HEIGHT, extent};
use super::curves::with_legend;
use super::style::Style;
use crate::error::{Result, needs};
use crate::words;

/// Each named search's best validation score so far, after each evaluation; `None` before its first success.
///
/// A poor start would flatten the rest, so scores from the first twentieth of a search may lie off the axis.
pub fn convergence(metric: Metric, searches: &[(&str, &[Option<f64>])]) -> Result<Svg> {
    let names: Vec<String> = searches.iter().map(|search| search.0.into()).collect();
    let canvas = with_legend("Convergence", &names, &[])?;
    let settled = searches.iter().flat_map(|(_, best)| best[best.len() / 20..].iter().flatten().copied());
    let (low, high) = extent(settled).ok_or(needs("convergence", "a search with a score"))?;
    let longest = searches.iter().map(|search| search.1.len()).max().unwrap_or(0);
    let padding = 0.05 * (high - low).max(0.002);
    let y = Axis::holding(&format!("Best validation {}", metric.label()), [low - padding, high + padding]);
    let mut chart = Chart::new(canvas, Axis::holding("Evaluations", [0.0, longest.max(5) as f64]), y, HEIGHT);
    for (index, (_, best)) in searches.iter().enumerate().rev() {
        let scores = best.iter().enumerate().filter_map(|(done, &score)| Some((done as f64, score?)));
        let last = scores.clone().next_back().map(|(done, score)| (done + 1.0, score));
        chart.line(
            scores.flat_map(|(done, score)| [(done, score), (done + 1.0, score)]),
            Style::series(index),
        );
        chart.dots(last, 3.0, Style::series(index).colour, 1.0);
    }
    Ok(chart.finish())
}

/// Training and validation scores against the number of training rows, each within one deviation over folds.
pub fn learning_curve(curve: &LearningCurve) -> Result<Svg> {
    let canvas = with_legend("Learning curve", &["validation".into(), "training".into()], &[])?;
    let lines = [|step: &CurvePoint| step.validation, |step: &CurvePoint| step.training]
        .map(|score| curve.points.iter().map(|step| (step.rows as f64, score(step))).collect());
    banded(canvas, "Training rows", &words::capitalised(curve.metric.label()), &lines)
}

/// The time of a fit against the number of training rows, within one deviation over folds.
pub fn scalability(curve: &LearningCurve) -> Result<Svg> {
    let line = curve.points.iter().map(|step| (step.rows as f64, milliseconds(step))).collect();
    banded(Canvas::new("Scalability"), "Training rows", "Fit time (ms)", &[line])
}

/// The validation score against the time of a fit, within one deviation over folds.
pub fn score_by_fit_time(curve: &LearningCurve) -> Result<Svg> {
    let line =
        curve.points.iter().filter_map(|step| Some((milliseconds(step).mean?, step.validation))).collect();
    banded(
        Canvas::new("What more time buys"),
        "Fit time (ms)",
        &format!("Validation {}", curve.metric.label()),
        &[line],
    )
}

fn milliseconds(step: &CurvePoint) -> FoldMean {
    let scaled = |seconds: Option<f64>| seconds.map(|seconds| 1e3 * seconds);
    let (mean, deviation) = (scaled(step.seconds.mean), scaled(step.seconds.deviation));
    // No band of times reaches below zero.
    FoldMean {
        mean,
        deviation: deviation.zip(mean).map(|(deviation, mean)| deviation.min(mean)),
        ..step.seconds
    }
}

fn banded(canvas: Canvas, x_label: &str, y_label: &str, lines: &[Vec<(f64, FoldMean)>]) -> Result<Svg> {
    let band = |line: &Vec<(f64, FoldMean)>| {
        let limits = |&(x, y): &(f64, FoldMean)| {
            let (mean, deviation) = (y.mean?, y.deviation.unwrap_or(0.0));
            Some((x, mean - deviation, mean + deviation))
        };
        let mut band: Vec<_> = line.iter().filter_map(limits).collect();
        band.sort_by(|a, b| a.0.total_cmp(&b.0));
        band
    };
    let bands: Vec<_> = lines.iter().map(band).collect();
    let points = || bands.iter().flatten();
    points().next().ok_or(needs("a learning curve", "a step with a score"))?;
    let x = Axis::holding(x_label, points().map(|point| point.0).chain([0.0]));
    let y = Axis::holding(y_label, points().flat_map(|point| [point.1, point.2]));
    let mut chart = Chart::new(canvas, x, y, 200.0);
    for (index, band) in bands.iter().enumerate() {
        let (style, means) =
            (Style::series(index), band.iter().map(|&(x, low, high)| (x, low.midpoint(high))));
        chart.band(band, style.colour);
        chart.line(means.clone(), style);
        chart.dots(means, 3.0, style.colour, 1.0);
    }
    Ok(chart.finish())
}
