//! The rows on their first two principal components.

use std::collections::HashMap;

use ndarray::{Array1, Array2, ArrayView2, Axis as Along};

use super::canvas::{Canvas, Key};
use super::chart::{Axis, Chart, HEIGHT};
use super::style::Style;
use super::{Classes, Svg, is_drawable, sample};
use crate::error::{Result, needs, same_length};
use crate::words;

const MOST_FITTED: usize = 4000;
const MOST_DOTS_PER_CLASS: usize = 700;

/// The rows of `x` on the first two principal components of its standardised columns.
///
/// NaN is missing, and counts as the column's mean. The components are those of up to 4,000 rows, found by
/// power iteration, and up to 700 rows of each class are drawn. Identical rows are fanned out.
pub fn pca(x: ArrayView2<'_, f64>, labels: &[bool], classes: Classes<'_>) -> Result<Svg> {
    same_length("labels", labels.len(), x.nrows())?;
    let rows: Vec<usize> = (0..x.nrows()).collect();
    let components = Components::fit(x.select(Along(0), &sample(&rows, MOST_FITTED)));
    let components = components.ok_or(needs("principal components", "two columns that vary"))?;

    let by_class = [false, true].map(|class| {
        let rows: Vec<usize> = rows.iter().copied().filter(|&row| labels[row] == class).collect();
        (class, components.project(x.select(Along(0), &sample(&rows, MOST_DOTS_PER_CLASS))))
    });
    let axis = |index: usize| {
        let label = format!("PC{}, {} of variance", index + 1, words::percent(components.shares[index]));
        Axis::holding(&label, by_class.iter().flat_map(|class| class.1[index].iter().copied()))
    };
    let mut canvas = Canvas::new("Principal components");
    canvas.legend([true, false].map(|class| (classes.name(class), Key::Patch(Style::class(class).colour))));
    let mut chart = Chart::new(canvas, axis(0), axis(1), HEIGHT);
    // The classes take turns, so that neither hides the other.
    let mut dots = Vec::new();
    for (class, [first, second]) in &by_class {
        let turn = |index: usize| index * MOST_DOTS_PER_CLASS / first.len();
        dots.extend((0..first.len()).map(|index| (turn(index), *class, (first[index], second[index]))));
    }
    dots.sort_by_key(|dot| dot.0);
    let mut copies: HashMap<[u64; 2], f64> = HashMap::new();
    for (_, class, point) in dots {
        // Identical rows spiral outwards by the golden angle, into a disc whose area shows their number.
        let copy =
            copies.entry([point.0.to_bits(), point.1.to_bits()]).and_modify(|copy| *copy += 1.0).or_default();
        let ((x, y), radius, angle) = (chart.at(point), (0.8 * copy.sqrt()).min(18.0), 2.399_963 * *copy);
        let place = (x + radius * angle.cos(), y + radius * angle.sin());
        chart.canvas.dots([place], 2.0, Style::class(class).colour, 0.6);
    }
    Ok(chart.finish())
}

struct Components {
    /// Each column's mean, and the factor that standardises it: 0 if it is constant.
    scalings: Vec<(f64, f64)>,
    directions: [Array1<f64>; 2],
    /// Each direction's share of the variance.
    shares: [f64; 2],
}

impl Components {
    fn fit(x: Array2<f64>) -> Option<Self> {
        let scaling = |column: ndarray::ArrayView1<'_, f64>| {
            let present: Array1<f64> = column.iter().copied().filter(|&value| is_drawable(value)).collect();
            let varies = present.iter().any(|&value| value != present[0]);
            let factor = if varies { present.std(0.0).recip() } else { 0.0 };
            (present.mean().unwrap_or(0.0), if factor.is_finite() { factor } else { 0.0 })
        };
        let scalings: Vec<(f64, f64)> = x.columns().into_iter().map(scaling).collect();
        scalings.iter().filter(|scaling| scaling.1 > 0.0).nth(1)?;
        let mut rest = standardised(x, &scalings);
        let total: f64 = rest.iter().map(|value| value * value).sum();
        let [first, second] = [(); 2].map(|()| {
            let direction = leading_direction(&rest);
            let scores = rest.dot(&direction);
            rest.rows_mut()
                .into_iter()
                .zip(&scores)
                .for_each(|(mut row, score)| row.scaled_add(-score, &direction));
            (direction, scores.dot(&scores) / total)
        });
        Some(Self { scalings, directions: [first.0, second.0], shares: [first.1, second.1] })
    }

    fn project(&self, x: Array2<f64>) -> [Array1<f64>; 2] {
        let x = standardised(x, &self.scalings);
        self.directions.each_ref().map(|direction| x.dot(direction))
    }
}

fn standardised(mut x: Array2<f64>, scalings: &[(f64, f64)]) -> Array2<f64> {
    for (mut column, (mean, factor)) in x.columns_mut().into_iter().zip(scalings) {
        column.mapv_inplace(|value| if is_drawable(value) { (value - mean) * factor } else { 0.0 });
    }
    x
}

/// The unit vector along which the rows vary most; zero if they do not vary.
fn leading_direction(x: &Array2<f64>) -> Array1<f64> {
    // An uneven start is at right angles to no direction that a table is likely to have.
    let mut direction = Array1::from_shape_fn(x.ncols(), |column| 1.0 + (column as f64 + 1.0).sin());
    for _ in 0..200 {
        let mut next = Array1::zeros(x.ncols());
        x.rows().into_iter().for_each(|row| next.scaled_add(row.dot(&direction), &row));
        let length = next.dot(&next).sqrt();
        if length < 1e-9 {
            return Array1::zeros(x.ncols());
        }
        next /= length;
        let settled = (next.dot(&direction) - 1.0).abs() < 1e-10;
        direction = next;
        if settled {
            break;
        }
    }
    direction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_columns_share_their_variance_by_their_correlation() {
        // The correlation is 0.6, so the eigenvalues are 1.6 and 0.4. The constant column adds nothing.
        let x = ndarray::array![[1.0, 20.0, 7.0], [2.0, 10.0, 7.0], [3.0, 40.0, 7.0], [4.0, 30.0, 7.0]];
        let [first, second] = Components::fit(x).unwrap().shares;
        assert!((first - 0.8).abs() < 1e-6 && (second - 0.2).abs() < 1e-6);
    }
}
