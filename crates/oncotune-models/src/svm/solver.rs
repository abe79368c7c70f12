//! Solves the dual problem of any size by solving parts of it.
//!
//! A part is either the rows that are not yet settled at a bound (shrinking), or, while those are too
//! many to cache, the worst violators among them (a working set). Parts nest. When one is done, the
//! rows around it catch up with its changes in one pass, which is where the threads work.

use ndarray::ArrayView2;

use super::dual::{Dual, gap};
use super::gram::Gram;
use super::matrix::Matrix;
use super::smo;

/// Rows in a working set: enough to keep the threads busy, and few enough for a core's cache.
const WORKING_SET: usize = 512;

/// Where the kernel values of a part come from.
pub(super) enum Source {
    /// These rows of the training matrix.
    Rows(Vec<usize>),
    Cached(Matrix),
}

/// How many rows' kernel values are worth keeping.
#[derive(Clone, Copy)]
pub(super) struct CacheSizes {
    /// A part up to this size is cached whole.
    pub(super) whole: usize,
    working_set: usize,
    /// A part up to this size is cached whole once working sets have cost as much.
    most: usize,
}

impl CacheSizes {
    /// With few columns, a value is made about as fast as it is fetched from main memory.
    pub(super) fn new(columns: usize, bytes: usize) -> Self {
        // A matrix and the halves that nest within it take 4/3 of its own size.
        let most = (bytes / 4 * 3 / size_of::<f32>()).isqrt().min(smo::MAX_ROWS);
        let whole = (1200 + 16 * columns).min(most);
        Self { whole, working_set: WORKING_SET.min(whole), most }
    }
}

pub(super) struct Solver<'a> {
    pub(super) x: ArrayView2<'a, f64>,
    pub(super) gram: Gram<'a>,
    pub(super) cache: CacheSizes,
    pub(super) steps_left: usize,
}

impl Solver<'_> {
    pub(super) fn source(&self, rows: Vec<usize>) -> Source {
        if rows.len() <= self.cache.whole {
            Source::Cached(self.gram.matrix(self.x, &rows))
        } else {
            Source::Rows(rows)
        }
    }

    /// Improves `dual` until its gap is under `tolerance`, or the steps run out.
    pub(super) fn solve(&mut self, source: &mut Source, dual: &mut Dual, tolerance: f64) {
        let (mut working_set, mut values_made) = (Vec::new(), 0);
        let mut unsettled = Vec::from_iter(0..dual.len());
        for round in 0.. {
            let extremes = dual.extremes();
            let gap = gap(extremes);
            if gap < tolerance || self.steps_left == 0 {
                return;
            }
            if round > 0 {
                unsettled = dual.unsettled(extremes);
            }
            // Parts aim a little lower, so that their rounding does not leave this gap just too wide.
            let aim = |share: f64| (0.95 * tolerance).max(share * gap);
            let shrinks = unsettled.len() <= dual.len() / 2;
            match source {
                Source::Cached(matrix) if !shrinks || dual.len() <= 48 => {
                    let steps = self.steps_left.min(200 + dual.len());
                    self.steps_left -= smo::run(matrix, dual, extremes, aim(0.0), steps);
                }
                _ if shrinks => _ = self.solve_part(source, dual, &unsettled, aim(0.005)),
                Source::Rows(rows)
                    if rows.len() <= self.cache.most && values_made > 2 * rows.len().pow(2) =>
                {
                    *source = Source::Cached(self.gram.matrix(self.x, rows));
                }
                _ => {
                    working_set = dual.most_violating(&unsettled, &working_set, self.cache.working_set);
                    // Polishing one working set is wasted on rows that the next will move again.
                    let held_back = self.steps_left.saturating_sub(2 * working_set.len());
                    self.steps_left -= held_back;
                    let moved = self.solve_part(source, dual, &working_set, aim(0.05));
                    self.steps_left += held_back;
                    values_made += moved * dual.len() + working_set.len().pow(2);
                }
            }
            // A round costs steps even if it takes none, so that rounding cannot make it repeat for ever.
            self.steps_left = self.steps_left.saturating_sub(1 + dual.len() / 64);
        }
    }

    /// Solves for some rows alone, then updates the gradient of all. Returns how many moved.
    fn solve_part(&mut self, source: &Source, dual: &mut Dual, part: &[usize], tolerance: f64) -> usize {
        let mut inner = dual.select(part);
        let mut inner_source = match source {
            Source::Rows(rows) => self.source(part.iter().map(|&at| rows[at]).collect()),
            Source::Cached(matrix) => Source::Cached(matrix.select(part)),
        };
        self.solve(&mut inner_source, &mut inner, tolerance);
        drop(inner_source);
        let (moved, falls): (Vec<_>, Vec<_>) = (part.iter().zip(&inner.coefficients))
            .map(|(&at, &new)| (at, std::mem::replace(&mut dual.coefficients[at], new) - new))
            .filter(|&(_, fall)| fall != 0.0)
            .unzip();
        self.add_kernels(source, &moved, &falls, &mut dual.gradient);
        moved.len()
    }

    /// Sets the gradient from the coefficients, given the derivative of the objective's linear term.
    pub(super) fn reset_gradient(&self, source: &Source, dual: &mut Dual, linear: impl Fn(f64) -> f64) {
        let terms = dual.coefficients.iter().enumerate().filter(|&(_, &value)| value != 0.0);
        let (rows, factors): (Vec<_>, Vec<_>) = terms.map(|(row, value)| (row, -value)).unzip();
        dual.gradient = dual.limits.iter().map(|&limit| linear(limit)).collect();
        self.add_kernels(source, &rows, &factors, &mut dual.gradient);
    }

    fn add_kernels(&self, source: &Source, around: &[usize], factors: &[f64], sums: &mut [f64]) {
        match source {
            Source::Cached(matrix) => matrix.add_rows(around, factors, sums),
            Source::Rows(rows) if !around.is_empty() => {
                let around: Vec<_> = around.iter().map(|&at| rows[at]).collect();
                self.gram.expansion(self.x, &around, factors).add_to(self.x, rows, sums);
            }
            Source::Rows(_) => {}
        }
    }
}
