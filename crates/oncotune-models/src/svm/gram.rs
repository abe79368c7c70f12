//! Kernel values between rows, a tile at a time: kept as a matrix, or summed as they are made.
//!
//! One side of a tile is a *panel*, with one row per SIMD lane. The other is a *group* of four rows,
//! whose values are broadcast. No lane depends on another, so every SIMD level gives the same bits.

use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array1, ArrayView2, Axis};
use oncotune_simd::{Aligned, Real, level};
use rayon::prelude::*;

use super::Kernel;
use super::matrix::Matrix;

const GROUP: usize = 4;
/// Rows that meet each pass of panels before the next pass.
const ROWS_PER_TASK: usize = 64;
/// Multiplications that are worth a thread of their own.
const WORK_PER_THREAD: usize = 1 << 21;

/// Panels that are visited together: they stay in a second-level cache, and their `f32` sums stay short.
fn panels_per_pass(width: usize) -> usize {
    (2048 / width).clamp(1, 16)
}

/// The point from which rows are measured, and the largest squared distance of a row from it.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    origin: Vec<f64>,
    pub(super) reach: f64,
    radial: bool,
}

impl Frame {
    /// Distances are measured among centred rows, which lose less to rounding.
    pub(super) fn new(x: ArrayView2<'_, f64>, radial: bool) -> Self {
        let origin =
            radial.then(|| x.mean_axis(Axis(0))).flatten().unwrap_or_else(|| Array1::zeros(x.ncols()));
        let origin = origin.to_vec();
        let mut offset = origin.clone();
        let lengths = x.outer_iter().map(|row| {
            ndarray::azip!((offset in &mut offset, value in row, origin in &origin) *offset = value - origin);
            crate::design::dot(&offset, &offset)
        });
        Self { reach: lengths.fold(0.0, f64::max), origin, radial }
    }

    /// The squared distances or dot products of all rows, from which any kernel of this frame follows.
    pub(super) fn all_products(&self, x: ArrayView2<'_, f64>) -> Matrix {
        Gram { kernel: Kernel::Linear, frame: self, in_f64: false }.matrix(x, &Vec::from_iter(0..x.nrows()))
    }

    /// The given rows as measured from the origin, one after another, then zeros up to a whole group.
    fn groups<T: Real>(&self, x: ArrayView2<'_, f64>, rows: &[usize]) -> Vec<T> {
        let mut values = Vec::with_capacity(rows.len().next_multiple_of(GROUP) * x.ncols());
        let measure = |(value, origin): (&f64, &f64)| T::of(value - origin);
        for row in rows.iter().map(|&row| x.row(row)) {
            match row.as_slice() {
                Some(slice) => values.extend(slice.iter().zip(&self.origin).map(measure)),
                None => values.extend(row.iter().zip(&self.origin).map(measure)),
            }
        }
        values.resize(rows.len().next_multiple_of(GROUP) * x.ncols(), T::default());
        values
    }

    /// The same values with each panel's rows side by side, column by column.
    fn panels<T: Real>(&self, x: ArrayView2<'_, f64>, rows: &[usize]) -> Aligned<T> {
        let mut panels = Aligned::zeros(rows.len().next_multiple_of(T::LANES) * x.ncols());
        for (panel, rows) in panels.chunks_exact_mut(T::LANES * x.ncols()).zip(rows.chunks(T::LANES)) {
            for (lane, row) in (0..T::LANES).zip(self.groups(x, rows).chunks_exact(x.ncols())) {
                panel.chunks_exact_mut(T::LANES).zip(row).for_each(|(line, &value)| line[lane] = value);
            }
        }
        panels
    }

    /// Tasks that a thread should take at least, when each meets `others` rows.
    fn tasks_per_thread(&self, others: usize) -> usize {
        WORK_PER_THREAD.div_ceil(ROWS_PER_TASK * others.max(1) * (self.origin.len() + 10))
    }
}

/// The squared distances or dot products between each of `N` panels and each row of a group.
#[inline(always)]
fn products<S: Simd, T: Real, const N: usize>(
    simd: S,
    radial: bool,
    panels: &[T],
    group: &[T],
) -> [[T::Line<S>; GROUP]; N] {
    let mut sums = [[T::Line::<S>::splat(simd, T::default()); GROUP]; N];
    let (front, back) = group.split_at(group.len() / 2);
    let ((a, b), (c, d)) = (front.split_at(front.len() / 2), back.split_at(back.len() / 2));
    let last = &panels[(N - 1) * panels.len() / N..];
    let lines = panels.chunks_exact(T::LANES).zip(last.chunks_exact(T::LANES));
    for ((first, last), ((&a, &b), (&c, &d))) in lines.zip(a.iter().zip(b).zip(c.iter().zip(d))) {
        for (sums, line) in sums.iter_mut().zip([first, last]) {
            let line = T::Line::<S>::from_slice(simd, line);
            for (sum, value) in sums.iter_mut().zip([a, b, c, d]) {
                *sum = if radial {
                    (line - value).mul_add_precise(line - value, *sum)
                } else {
                    line.mul_add_precise(value, *sum)
                };
            }
        }
    }
    sums
}

/// Gives `visit` each panel's index, and its kernel values with each row of a group.
#[inline(always)]
fn each_panel<S: Simd, T: Real>(
    simd: S,
    (kernel, radial): (Kernel, bool),
    panels: &[T],
    group: &[T],
    mut visit: impl FnMut(usize, [T::Line<S>; GROUP]),
) {
    let size = group.len() / GROUP * T::LANES;
    // Under AVX-512 one panel is only four running sums, and it takes eight to keep the multipliers busy.
    let pairs = if S::u8s::LEN == 64 { panels.len() / (2 * size) } else { 0 };
    let (paired, rest) = panels.split_at(2 * pairs * size);
    for (pair, panels) in paired.chunks_exact(2 * size).enumerate() {
        let [first, second] =
            if radial { products(simd, true, panels, group) } else { products(simd, false, panels, group) };
        visit(2 * pair, kernel.apply(first));
        visit(2 * pair + 1, kernel.apply(second));
    }
    for (index, panel) in (2 * pairs..).zip(rest.chunks_exact(size)) {
        let [only] =
            if radial { products(simd, true, panel, group) } else { products(simd, false, panel, group) };
        visit(index, kernel.apply(only));
    }
}

/// A kernel over rows of one frame, in one precision.
#[derive(Clone, Copy)]
pub(super) struct Gram<'a> {
    pub(super) kernel: Kernel,
    pub(super) frame: &'a Frame,
    pub(super) in_f64: bool,
}

impl Gram<'_> {
    /// The kernel between all pairs of the given rows.
    pub(super) fn matrix(self, x: ArrayView2<'_, f64>, rows: &[usize]) -> Matrix {
        if self.in_f64 { self.matrix_in::<f64>(x, rows) } else { self.matrix_in::<f32>(x, rows) }
    }

    fn matrix_in<T: Real>(self, x: ArrayView2<'_, f64>, rows: &[usize]) -> Matrix {
        let panels = self.frame.panels::<T>(x, rows);
        let mut matrix = Matrix::zeros(rows.len());
        let stride = matrix.stride;
        let tasks = matrix.values.par_chunks_mut(ROWS_PER_TASK * stride).zip(rows.par_chunks(ROWS_PER_TASK));
        tasks.enumerate().with_min_len(self.frame.tasks_per_thread(rows.len() / 2)).for_each(
            |(task, (out, rows))| {
                let groups = self.frame.groups::<T>(x, rows);
                let to_diagonal = &panels[..panels.len().min((task + 1) * ROWS_PER_TASK * x.ncols())];
                dispatch!(level(), simd => self.fill(simd, to_diagonal, &groups, out, stride));
            },
        );
        dispatch!(level(), simd => matrix.mirror(simd, ROWS_PER_TASK));
        matrix
    }

    #[inline(always)]
    fn fill<S: Simd, T: Real>(self, simd: S, panels: &[T], groups: &[T], out: &mut [f32], stride: usize) {
        let (width, radial, kernel) = (self.frame.origin.len(), self.frame.radial, self.kernel);
        for (pass, panels) in panels.chunks(panels_per_pass(width) * T::LANES * width).enumerate() {
            for (group, out) in groups.chunks_exact(GROUP * width).zip(out.chunks_exact_mut(GROUP * stride)) {
                each_panel(
                    simd,
                    (kernel, radial),
                    panels,
                    group,
                    #[inline(always)]
                    |index, lines| {
                        let column = (pass * panels_per_pass(width) + index) * T::LANES;
                        for (row, line) in lines.iter().enumerate() {
                            let slots = &mut out[row * stride + column..][..T::LANES];
                            for (slot, value) in slots.iter_mut().zip(line.as_slice()) {
                                *slot = value.to_f64() as f32;
                            }
                        }
                    },
                );
            }
        }
    }

    /// The function `z -> Σ coefficient · kernel(row, z)`.
    pub(super) fn expansion(self, x: ArrayView2<'_, f64>, rows: &[usize], coefficients: &[f64]) -> Expansion {
        let terms = if self.in_f64 {
            Terms::Double(Packed::new(self.frame, x, rows, coefficients))
        } else {
            Terms::Single(Packed::new(self.frame, x, rows, coefficients))
        };
        Expansion { kernel: self.kernel, frame: self.frame.clone(), terms }
    }
}

/// A weighted sum of kernels around some rows.
#[derive(Debug)]
pub(super) struct Expansion {
    kernel: Kernel,
    frame: Frame,
    terms: Terms,
}

#[derive(Debug)]
enum Terms {
    Single(Packed<f32>),
    Double(Packed<f64>),
}

#[derive(Debug)]
struct Packed<T> {
    panels: Aligned<T>,
    coefficients: Aligned<T>,
}

impl<T: Real> Packed<T> {
    fn new(frame: &Frame, x: ArrayView2<'_, f64>, rows: &[usize], coefficients: &[f64]) -> Self {
        let coefficients = Aligned::padded(coefficients.iter().map(|&value| T::of(value)));
        Self { panels: frame.panels(x, rows), coefficients }
    }
}

impl Expansion {
    /// Adds its value at each of the given rows to `sums`.
    pub(super) fn add_to(&self, x: ArrayView2<'_, f64>, rows: &[usize], sums: &mut [f64]) {
        match &self.terms {
            Terms::Single(terms) => self.add_in(terms, x, rows, sums),
            Terms::Double(terms) => self.add_in(terms, x, rows, sums),
        }
    }

    fn add_in<T: Real>(&self, terms: &Packed<T>, x: ArrayView2<'_, f64>, rows: &[usize], sums: &mut [f64]) {
        let tasks = sums.par_chunks_mut(ROWS_PER_TASK).zip(rows.par_chunks(ROWS_PER_TASK));
        tasks.with_min_len(self.frame.tasks_per_thread(terms.coefficients.len())).for_each(|(sums, rows)| {
            let groups = self.frame.groups::<T>(x, rows);
            dispatch!(level(), simd => self.add_groups(simd, terms, &groups, sums));
        });
    }

    #[inline(always)]
    fn add_groups<S: Simd, T: Real>(&self, simd: S, terms: &Packed<T>, groups: &[T], sums: &mut [f64]) {
        let (width, radial, kernel) = (self.frame.origin.len(), self.frame.radial, self.kernel);
        let passes = terms.panels.chunks(panels_per_pass(width) * T::LANES * width);
        for (panels, coefficients) in passes.zip(terms.coefficients.chunks(panels_per_pass(width) * T::LANES))
        {
            for (group, sums) in groups.chunks_exact(GROUP * width).zip(sums.chunks_mut(GROUP)) {
                let mut totals = [T::Line::<S>::splat(simd, T::default()); GROUP];
                each_panel(
                    simd,
                    (kernel, radial),
                    panels,
                    group,
                    #[inline(always)]
                    |index, lines| {
                        let factors =
                            T::Line::<S>::from_slice(simd, &coefficients[index * T::LANES..][..T::LANES]);
                        for (total, line) in totals.iter_mut().zip(lines) {
                            *total = line.mul_add_precise(factors, *total);
                        }
                    },
                );
                for (sum, total) in sums.iter_mut().zip(totals) {
                    *sum += total.reduce_sum().to_f64();
                }
            }
        }
    }
}
