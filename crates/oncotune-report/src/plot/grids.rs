//! Plots made of shaded cells.

use oncotune_metrics::Confusion;

use super::canvas::{Canvas, Font, MARGIN, Point, TEXT_SIZE, WIDTH, fitted, text_width};
use super::style::{GREY, shade};
use super::{Classes, Svg};
use crate::error::{Result, at_most, needs, same_length};
use crate::words;

/// Shades a cell by a value from -1 to 1, and writes some lines in it. An undefined value is grey.
fn cell(
    canvas: &mut Canvas,
    (x, y): Point,
    (width, height): Point,
    value: Option<f64>,
    lines: &[(&str, u32)],
) {
    let (fill, colour) = value.filter(|value| value.is_finite()).map_or(("#c9ced4".into(), "#000000"), shade);
    canvas.rectangle((x, y), (width - 1.0, height - 1.0), &fill);
    for (line, &(text, size)) in lines.iter().enumerate() {
        let below_centre = 22.0 * (line as f64 - (lines.len() - 1) as f64 / 2.0);
        canvas.text(
            (x + width / 2.0, y + height / 2.0 + below_centre),
            text,
            Font { size, colour, ..Font::CENTRED },
        );
    }
}

/// The four counts, each shaded by its share of its true class.
pub fn confusion_matrix(confusion: &Confusion, classes: Classes<'_>) -> Svg {
    const LEFT: f64 = 52.0;
    let size = ((WIDTH - LEFT - MARGIN) / 2.0, 110.0);
    let mut canvas = Canvas::new("Confusion matrix");
    let top = canvas.grow(40.0 + 2.0 * size.1 + MARGIN) + 40.0;
    let upright = Font { angle: Some(-90.0), ..Font::CENTRED };
    canvas.text((LEFT + size.0, top - 30.0), "Predicted", Font { colour: GREY, ..Font::CENTRED });
    canvas.text((LEFT - 34.0, top + size.1), "True", Font { colour: GREY, ..upright });
    let rows = [
        (classes.positive, [confusion.true_positives, confusion.false_negatives]),
        (classes.negative, [confusion.false_positives, confusion.true_negatives]),
    ];
    for (row, (name, counts)) in rows.into_iter().enumerate() {
        let (x, y) = (LEFT + size.0 * row as f64, top + size.1 * row as f64);
        canvas.text((x + size.0 / 2.0, top - 12.0), &fitted(name, TEXT_SIZE, size.0 - 6.0), Font::CENTRED);
        canvas.text((LEFT - 14.0, y + size.1 / 2.0), &fitted(name, TEXT_SIZE, size.1 - 4.0), upright);
        for (column, count) in counts.into_iter().enumerate() {
            let share = Some(count / (counts[0] + counts[1])).filter(|share| share.is_finite());
            let of_class =
                share.map_or(String::new(), |share| format!("{} of the class", words::percent(share)));
            let lines = [(&*words::count(count), 20), (&*of_class, TEXT_SIZE)];
            cell(&mut canvas, (LEFT + size.0 * column as f64, y), size, share, &lines);
        }
    }
    canvas.finish()
}

/// Precision, recall and F1 for each class, with their averages and each class's number of rows.
pub fn class_report(confusion: &Confusion, classes: Classes<'_>) -> Svg {
    const LEFT: f64 = 124.0;
    let size = ((WIDTH - LEFT - MARGIN) / 4.0, 44.0);
    let report = confusion.class_report();
    let mut canvas = Canvas::new("Classification report");
    let top = canvas.grow(22.0);
    for (column, heading) in ["Precision", "Recall", "F1", "Rows"].into_iter().enumerate() {
        canvas.text((LEFT + size.0 * (column as f64 + 0.5), top + 10.0), heading, Font::CENTRED);
    }
    for (name, scores) in [
        (classes.positive, report.positive),
        (classes.negative, report.negative),
        ("macro average", report.macro_average),
        ("weighted average", report.weighted_average),
    ] {
        let y = canvas.grow(size.1);
        canvas.text((LEFT - 6.0, y + size.1 / 2.0), &fitted(name, TEXT_SIZE, LEFT - 8.0), Font::RIGHT);
        for (column, value) in [scores.precision, scores.recall, scores.f1].into_iter().enumerate() {
            cell(
                &mut canvas,
                (LEFT + size.0 * column as f64, y),
                size,
                value,
                &[(&words::metric(value), 13)],
            );
        }
        cell(&mut canvas, (LEFT + size.0 * 3.0, y), size, Some(0.0), &[(&words::count(scores.support), 11)]);
    }
    canvas.grow(MARGIN);
    canvas.finish()
}

/// A square matrix of correlations or phi coefficients, as
/// [`correlation_matrix`](oncotune_metrics::association::correlation_matrix) gives it, of up to 60 columns.
///
/// Values are written in the cells where there is room. An undefined one is grey.
pub fn correlation_heatmap(names: &[&str], matrix: &[Vec<Option<f64>>]) -> Result<Svg> {
    const LABEL_SIZE: u32 = 11;
    at_most("columns", names.len(), 60)?;
    same_length("rows of correlations", matrix.len(), names.len())?;
    matrix.iter().try_for_each(|row| same_length("correlations in a row", row.len(), names.len()))?;
    let names: Vec<String> = names.iter().map(|name| fitted(name, LABEL_SIZE, 150.0)).collect();
    let widest = names.iter().map(|name| text_width(name, LABEL_SIZE)).reduce(f64::max);
    let labels = widest.ok_or(needs("a heatmap", "a column"))?.ceil() + MARGIN + 4.0;
    let side = ((WIDTH - labels - MARGIN) / names.len() as f64).floor().clamp(14.0, 56.0);
    let grid = side * names.len() as f64;

    let mut canvas = Canvas::with_width("Correlations", (labels + grid + MARGIN).max(WIDTH));
    let key = canvas.grow(24.0);
    canvas.text((MARGIN + 18.0, key + 8.0), "−1", Font::RIGHT);
    for step in 0..=20 {
        canvas.rectangle(
            (MARGIN + 24.0 + 7.0 * f64::from(step), key + 2.0),
            (7.5, 12.0),
            &shade(f64::from(step - 10) / 10.0).0,
        );
    }
    canvas.text((MARGIN + 177.0, key + 8.0), "+1", Font::LEFT);

    let top = canvas.grow(grid + labels);
    let font = Font { size: LABEL_SIZE, ..Font::RIGHT };
    for (row, (name, values)) in names.iter().zip(matrix).enumerate() {
        let middle = side * (row as f64 + 0.5);
        canvas.text((labels - 4.0, top + middle), name, font);
        canvas.text((labels + middle, top + grid + 4.0), name, Font { angle: Some(-90.0), ..font });
        for (column, &value) in values.iter().enumerate() {
            let text = value.filter(|_| side >= 32.0).map(|value| words::fixed(value, 2));
            let lines: Vec<_> =
                text.iter().map(|text| (text.as_str(), if side < 40.0 { 10 } else { 12 })).collect();
            cell(
                &mut canvas,
                (labels + side * column as f64, top + side * row as f64),
                (side, side),
                value,
                &lines,
            );
        }
    }
    Ok(canvas.finish())
}
