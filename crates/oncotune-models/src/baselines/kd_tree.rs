//! A k-d tree (Bentley, 1975), searched with the incremental distances of Arya and Mount (1993).

use ndarray::ArrayView2;

/// Points to a leaf; their distances are one vectorised loop.
const LEAF: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum KdTree {
    /// `values` holds the points column by column, padded with NaN, which is never near.
    Leaf {
        rows: Vec<usize>,
        values: Vec<[f64; LEAF]>,
    },
    Split {
        column: usize,
        value: f64,
        sides: Box<[KdTree; 2]>,
    },
}

impl KdTree {
    pub(super) fn new(x: ArrayView2<'_, f64>) -> Self {
        Self::build(x, &mut (0..x.nrows()).collect::<Vec<_>>())
    }

    fn build(x: ArrayView2<'_, f64>, rows: &mut [usize]) -> Self {
        if rows.len() <= LEAF {
            let column = |j| std::array::from_fn(|i| rows.get(i).map_or(f64::NAN, |&row| x[(row, j)]));
            return Self::Leaf { values: (0..x.ncols()).map(column).collect(), rows: rows.to_vec() };
        }
        // A sample is enough to choose the column, since the choice affects only speed.
        let sample: Vec<_> = rows.iter().step_by(rows.len() / LEAF).collect();
        let spread = |j| {
            let mean = sample.iter().map(|&&row| x[(row, j)]).sum::<f64>() / sample.len() as f64;
            sample.iter().map(|&&row| (x[(row, j)] - mean).abs()).sum::<f64>()
        };
        let column = (0..x.ncols())
            .map(|j| (spread(j), j))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0, |best| best.1);
        let middle = rows.len().div_ceil(LEAF) / 2 * LEAF;
        rows.select_nth_unstable_by(middle, |&a, &b| x[(a, column)].total_cmp(&x[(b, column)]));
        let value = x[(rows[middle], column)];
        let (low, high) = rows.split_at_mut(middle);
        Self::Split { column, value, sides: Box::new([Self::build(x, low), Self::build(x, high)]) }
    }

    /// Calls `visit(row, squared distance)` for every point within `reach`, which each call may shorten
    /// by its result. `gaps` starts as zeros, one per column, and `floor` as 0.
    pub(super) fn search(
        &self,
        query: &[f64],
        (gaps, floor): (&mut [f64], f64),
        reach: &mut f64,
        visit: &mut impl FnMut(usize, f64) -> f64,
    ) {
        match self {
            Self::Leaf { rows, values } => {
                let mut distances = [0.0; LEAF];
                for (column, target) in values.iter().zip(query) {
                    for (distance, value) in distances.iter_mut().zip(column) {
                        *distance += (value - target) * (value - target);
                    }
                }
                for (&row, &distance) in rows.iter().zip(&distances) {
                    if distance <= *reach {
                        *reach = visit(row, distance);
                    }
                }
            }
            Self::Split { column, value, sides } => {
                let gap = query[*column] - value;
                let near = usize::from(gap >= 0.0);
                sides[near].search(query, (gaps, floor), reach, visit);
                let before = std::mem::replace(&mut gaps[*column], gap * gap);
                let floor = floor - before + gap * gap;
                // The slack covers rounding, so that no tied point is missed.
                if floor <= *reach * (1.0 + 1e-9) {
                    sides[1 - near].search(query, (gaps, floor), reach, visit);
                }
                gaps[*column] = before;
            }
        }
    }
}
