//! SHAP values, feature by feature.

use std::collections::BTreeMap;

use ndarray::{ArrayView2, Axis as Along};

use super::bars::{MOST_FEATURES, title_of_top};
use super::canvas::{Canvas, Key};
use super::chart::{Axis, Chart};
use super::style::{BLUE, VERMILION};
use super::{Svg, is_drawable, sample};
use crate::error::{Result, needs, same_length};

const MOST_ROWS: usize = 300;
/// A feature's values by rank, in thirds, and then the missing ones.
const KINDS: [(&str, &str); 4] =
    [("low value", BLUE), ("middle", "#e0c060"), ("high", VERMILION), ("missing", "#b0b7bf")];

/// A swarm of SHAP values for each of the 15 features that move predictions most, coloured by the feature's value.
///
/// `x` and `shap` both have a row for each case and a column for each name. Up to 300 rows are drawn.
pub fn shap_summary(names: &[&str], x: ArrayView2<'_, f64>, shap: ArrayView2<'_, f64>) -> Result<Svg> {
    same_length("feature columns", x.ncols(), names.len())?;
    same_length("columns of SHAP values", shap.ncols(), names.len())?;
    same_length("rows of SHAP values", shap.nrows(), x.nrows())?;
    if shap.is_empty() {
        return Err(needs("SHAP values", "a row and a feature"));
    }
    let effect = shap.map_axis(Along(0), |values| {
        values.iter().filter(|&&v| is_drawable(v)).map(|v| v.abs()).sum::<f64>()
    });
    let mut features: Vec<usize> = (0..names.len()).collect();
    features.sort_by(|&a, &b| effect[b].total_cmp(&effect[a]));
    features.truncate(MOST_FEATURES);
    let rows = sample(&Vec::from_iter(0..x.nrows()), MOST_ROWS);

    let mut canvas = Canvas::new(&title_of_top("SHAP values", names.len()));
    canvas.legend(KINDS.map(|(label, colour)| (label, Key::Patch(colour))));
    let drawn = features.iter().flat_map(|&feature| rows.iter().map(move |&row| shap[(row, feature)]));
    let axis = Axis::holding("Push towards the positive class", drawn.chain([0.0]));
    let shown: Vec<&str> = features.iter().map(|&feature| names[feature]).collect();
    let mut chart = Chart::with_rows(canvas, axis, &shown, 22.0, 0.0);
    chart.rule(0.0);
    for (line, &feature) in features.iter().enumerate() {
        let kinds = kinds(&rows.iter().map(|&row| x[(row, feature)]).collect::<Vec<_>>());
        let mut piles: BTreeMap<i64, Vec<(f64, usize)>> = BTreeMap::new();
        for (value, kind) in rows.iter().map(|&row| shap[(row, feature)]).zip(kinds) {
            piles.entry(chart.at((value, 0.0)).0 as i64 / 3).or_default().push((value, kind));
        }
        for pile in piles.values() {
            let spacing = (0.75 / pile.len() as f64).min(0.09);
            for (place, &(value, kind)) in pile.iter().enumerate() {
                let offset = spacing * (place as f64 - (pile.len() - 1) as f64 / 2.0);
                chart.dots([(value, line as f64 + offset)], 1.8, KINDS[kind].1, 1.0);
            }
        }
    }
    Ok(chart.finish())
}

/// Each value's place in [`KINDS`]. The least is always low and the greatest high, however many rows share them.
fn kinds(values: &[f64]) -> Vec<usize> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    let kind = |&value: &f64| {
        let (below, up_to) =
            (sorted.partition_point(|&v| v < value), sorted.partition_point(|&v| v <= value));
        match (below == 0, up_to == sorted.len()) {
            _ if value.is_nan() => 3,
            (true, false) => 0,
            (false, true) => 2,
            _ => 3 * (below + up_to) / (2 * sorted.len()),
        }
    };
    values.iter().map(kind).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_values_of_a_flag_are_extreme() {
        assert_eq!(super::kinds(&[0.0, 0.0, 0.0, 0.0, 1.0, f64::NAN]), [0, 0, 0, 0, 2, 3]);
        assert_eq!(super::kinds(&[5.0, 1.0, 3.0, 2.0, 6.0, 4.0]), [2, 0, 1, 0, 2, 1]);
    }
}
