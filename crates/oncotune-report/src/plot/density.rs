//! One column's distribution in each class.

use super::canvas::{Canvas, Key};
use super::chart::{Axis, Chart};
use super::style::{Style, class_fill};
use super::{Classes, Svg, is_drawable, sample};
use crate::error::{Result, needs, same_length};
use crate::words;

/// A column with no more distinct values than this is drawn as bars.
const MOST_LEVELS: usize = 8;
const GRID: usize = 160;
const MOST_ROWS: usize = 20_000;

/// The distribution of a column within each class: a Gaussian kernel density, or bars if it has few values.
///
/// NaN is missing. The axis leaves out the outer 0.5% at each end, so that an outlier cannot flatten the rest.
/// Each class is represented by up to 20,000 of its rows.
pub fn densities(name: &str, values: &[f64], labels: &[bool], classes: Classes<'_>) -> Result<Svg> {
    same_length("labels", labels.len(), values.len())?;
    let by_class = [false, true].map(|class| {
        let rows = values.iter().zip(labels).filter(|&(&value, &label)| label == class && is_drawable(value));
        // Adding zero turns -0 into 0.
        let mut values = sample(&rows.map(|row| row.0 + 0.0).collect::<Vec<_>>(), MOST_ROWS);
        values.sort_by(f64::total_cmp);
        values
    });
    let mut levels = by_class.concat();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let mut canvas = Canvas::new(name);
    let key = |class| {
        if levels.len() > MOST_LEVELS {
            Key::Line(Style::class(class))
        } else {
            Key::Patch(class_fill(class))
        }
    };
    canvas.legend([true, false].map(|class| (classes.name(class), key(class))));
    match levels.len() {
        0 => Err(needs("a density", "a value that is not missing")),
        1..=MOST_LEVELS => Ok(shares(canvas, &levels, &by_class)),
        _ => Ok(curves(canvas, name, &levels, &by_class)),
    }
}

fn shares(canvas: Canvas, levels: &[f64], by_class: &[Vec<f64>; 2]) -> Svg {
    let names: Vec<String> =
        levels
            .iter()
            .map(|&level| {
                if level.fract() == 0.0 && level.abs() < 1e9 {
                    level.to_string()
                } else {
                    words::number(level)
                }
            })
            .collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let x = Axis::unit("Share of the class with each value");
    let mut chart = Chart::with_rows(canvas, x, &names, 130.0 / levels.len() as f64, 0.0);
    for (row, level) in levels.iter().enumerate() {
        for (class, edge) in [(true, -0.38), (false, 0.38)] {
            let values = &by_class[usize::from(class)];
            let share =
                values.iter().filter(|&value| value == level).count() as f64 / values.len().max(1) as f64;
            chart.bar((0.0, row as f64), (share, row as f64 + edge), class_fill(class));
        }
    }
    chart.finish()
}

fn curves(canvas: Canvas, name: &str, levels: &[f64], by_class: &[Vec<f64>; 2]) -> Svg {
    let present = by_class.iter().filter(|values| !values.is_empty());
    let ends = present.flat_map(|values| [quantile(values, 0.005), quantile(values, 0.995)]);
    let trimmed = super::chart::extent(ends).filter(|(low, high)| low < high);
    let (low, high) = trimmed.unwrap_or((levels[0], levels[levels.len() - 1]));
    let densities = by_class.each_ref().map(|values| density(values, low, high));
    let y = Axis::holding("Density", densities.iter().flatten().copied().chain([0.0]));
    let mut chart = Chart::new(canvas, Axis::new(name, low, high), y, 130.0);
    for (class, density) in [false, true].into_iter().zip(densities) {
        let place =
            |(step, &height): (usize, &f64)| (low + (high - low) * step as f64 / GRID as f64, 0.0, height);
        let band: Vec<_> = density.iter().enumerate().map(place).collect();
        chart.band(&band, Style::class(class).colour);
        chart.line(band.iter().map(|point| (point.0, point.2)), Style::class(class));
    }
    chart.finish()
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[(share * (sorted.len() - 1) as f64).round() as usize]
}

/// The density at each of `GRID + 1` places from `low` to `high`, with Silverman's bandwidth.
///
/// The values are binned first, so the cost hardly depends on their number. Kernels are reflected at the
/// ends, which are often true bounds, such as a frequency of 0.
fn density(sorted: &[f64], low: f64, high: f64) -> Vec<f64> {
    if sorted.is_empty() {
        return Vec::new();
    }
    let step = (high - low) / GRID as f64;
    let mut counts = [0.0; GRID + 1];
    for value in sorted.iter().filter(|value| (low..=high).contains(value)) {
        counts[(((value - low) / step).round() as usize).min(GRID)] += 1.0;
    }
    let steps = (kuva::silverman_bandwidth(sorted) / step).max(1.5).min(GRID as f64 / 8.0);
    let scale = sorted.len() as f64 * steps * step * std::f64::consts::TAU.sqrt();
    let kernel: Vec<f64> =
        (0..=2 * GRID).map(|away| (-0.5 * (away as f64 / steps).powi(2)).exp() / scale).collect();
    let at = |place: usize| -> f64 {
        let reach = |from: usize| {
            kernel[place.abs_diff(from)] + kernel[place + from] + kernel[2 * GRID - place - from]
        };
        counts.iter().enumerate().map(|(from, count)| count * reach(from)).sum()
    };
    (0..=GRID).map(at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evenly_spread_values_have_a_flat_density_up_to_the_ends() {
        let values: Vec<f64> = (0..=8000).map(|step| f64::from(step) / 2000.0).collect();
        assert!(density(&values, 0.0, 4.0).iter().all(|height| (height - 0.25).abs() < 0.005));
    }
}
