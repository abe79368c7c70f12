//! The inverse of a Cholesky factor, which turns every later solve into a product.

use fearless_simd::{f64x8, prelude::*};

use crate::panels::{GROUP, LANES, Line, Panels, combine};

/// `L⁻¹` for a matrix `L Lᵀ`. Vectors are padded to whole lines, and their padding is ignored.
pub(super) struct Whitener {
    size: usize,
    lower: Panels,
    /// The same, transposed.
    upper: Panels,
    /// In exact arithmetic every pivot is at least this, and rounding may not take one lower.
    floor: f64,
}

impl Whitener {
    /// Factorises the first `size` rows and columns of `matrix`, of which the upper triangle is read.
    /// The rest, up to a `room` of whole lines, is zero, and is there to grow into.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, mut matrix: Panels, size: usize, room: usize, floor: f64) -> Self {
        let mut lower = Panels::zeros(room, room);
        // A group of rows at a time, `matrix` becomes `Lᵀ`, and the same steps turn the identity into `L⁻¹`.
        for top in (0..size).step_by(GROUP) {
            let (diagonal, rows) = (top / LANES, top..top + GROUP);
            let mut steps = Steps::default();
            for panel in diagonal..size.div_ceil(LANES) {
                let left = remainder(simd, &matrix, top, matrix.panel(panel), 0);
                if panel == diagonal {
                    steps = Steps::find(&left, top % LANES, size - top, floor);
                }
                steps.take(left, &mut matrix.panel_mut(panel)[rows.clone()]);
            }
            rows.clone().for_each(|row| lower[[row, row]] = 1.0);
            for panel in 0..=diagonal {
                let left = remainder(simd, &matrix, top, lower.panel(panel), panel * LANES);
                steps.take(left, &mut lower.panel_mut(panel)[rows.clone()]);
            }
        }
        let mut upper = matrix;
        for panel in 0..size.div_ceil(LANES) {
            for (other, block) in
                upper.panel_mut(panel).as_chunks_mut::<LANES>().0[..=panel].iter_mut().enumerate()
            {
                for (lane, line) in lower.panel(other)[panel * LANES..][..LANES].iter().enumerate() {
                    (0..LANES).for_each(|row| block[row][lane] = line[row]);
                }
            }
        }
        Self { size, lower, upper, floor }
    }

    /// Adds a row and column, given the inverse of the matrix times that column, and the pivot.
    pub(super) fn push(&mut self, solved: &[f64], pivot: f64) {
        let scale = 1.0 / pivot.max(self.floor).sqrt();
        for (at, solved) in solved[..self.size].iter().chain(&[-1.0]).enumerate() {
            self.lower[[self.size, at]] = -solved * scale;
            self.upper[[at, self.size]] = -solved * scale;
        }
        self.size += 1;
    }

    /// Writes `L⁻¹ values`.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, values: &[f64], out: &mut [f64]) {
        for (panel, out) in out.chunks_exact_mut(LANES).enumerate() {
            combine(simd, self.upper.panel(panel), &values[..(panel + 1) * LANES]).store_slice(out);
        }
    }

    /// Writes `L⁻ᵀ values`.
    #[inline(always)]
    pub(super) fn backward<S: Simd>(&self, simd: S, values: &[f64], out: &mut [f64]) {
        for (panel, out) in out.chunks_exact_mut(LANES).enumerate() {
            let first = panel * LANES;
            combine(simd, &self.lower.panel(panel)[first..], &values[first..]).store_slice(out);
        }
    }

    /// The squared length of `L⁻¹` times each column of `panel`.
    #[inline(always)]
    pub(super) fn squared_lengths<S: Simd>(&self, simd: S, panel: &[Line]) -> f64x8<S> {
        let mut sum = f64x8::splat(simd, 0.0);
        for top in (0..self.size).step_by(GROUP) {
            for line in self.upper.cross(simd, top, panel, 0..top + GROUP) {
                sum = line.mul_add_precise(line, sum);
            }
        }
        sum
    }

    /// The group of rows from `top` on in one panel of `(L Lᵀ)⁻¹`, on or above the diagonal.
    #[inline(always)]
    pub(super) fn inverse<S: Simd>(&self, simd: S, top: usize, panel: usize) -> [f64x8<S>; GROUP] {
        self.lower.cross(simd, top, self.lower.panel(panel), panel * LANES..self.size)
    }

    /// Half the log determinant of `L Lᵀ`.
    pub(super) fn half_log_determinant(&self) -> f64 {
        -(0..self.size).map(|at| self.lower[[at, at]].ln()).sum::<f64>()
    }
}

/// What the finished rows from `first` on leave of the group of rows at `top`.
#[inline(always)]
fn remainder<S: Simd>(
    simd: S,
    factor: &Panels,
    top: usize,
    panel: &[Line],
    first: usize,
) -> [f64x8<S>; GROUP] {
    let mut lines = factor.cross(simd, top, panel, first..top);
    for (line, whole) in lines.iter_mut().zip(&panel[top..top + GROUP]) {
        *line = f64x8::from_slice(simd, whole) - *line;
    }
    lines
}

/// The elimination within one group of rows.
#[derive(Default)]
struct Steps {
    /// How much of each earlier row a row loses.
    shares: [[f64; GROUP]; GROUP],
    /// One over the root of its pivot; 0 for a row of padding.
    scales: [f64; GROUP],
}

impl Steps {
    /// From the lines that have the diagonal, which starts at `lane`. Only so many `rows` are real.
    #[inline(always)]
    fn find<S: Simd>(lines: &[f64x8<S>; GROUP], lane: usize, rows: usize, floor: f64) -> Self {
        let mut steps = Self::default();
        for row in 0..GROUP {
            let mut pivot = lines[row][lane + row];
            for (earlier, line) in lines[..row].iter().enumerate() {
                let shared: f64 =
                    (0..earlier).map(|at| steps.shares[earlier][at] * steps.shares[row][at]).sum();
                steps.shares[row][earlier] = (line[lane + row] - shared) * steps.scales[earlier];
                pivot -= steps.shares[row][earlier].powi(2);
            }
            steps.scales[row] = f64::from(row < rows) / pivot.max(floor).sqrt();
        }
        steps
    }

    #[inline(always)]
    fn take<S: Simd>(&self, mut lines: [f64x8<S>; GROUP], out: &mut [Line]) {
        for row in 0..GROUP {
            for earlier in 0..row {
                lines[row] = lines[earlier].mul_add_precise(-self.shares[row][earlier], lines[row]);
            }
            lines[row] *= self.scales[row];
            lines[row].store_slice(&mut out[row]);
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn inverts_a_matrix_whose_inverse_is_known() {
        // With 2 on the diagonal and -1 beside it, the determinant is n + 1, and the inverse has
        // i (n + 1 - j) / (n + 1) in row i and column j >= i, counting from 1.
        for size in 2..=21_usize {
            let room = size.next_multiple_of(LANES);
            let mut matrix = Panels::zeros(room, room);
            (0..size - 1).for_each(|at| matrix[[at, at]] = 2.0);
            (1..size - 1).for_each(|at| matrix[[at - 1, at]] = -1.0);
            dispatch!(oncotune_simd::level(), simd => {
                let mut whitener = Whitener::new(simd, matrix, size - 1, room, 1e-9);
                let [mut column, mut whitened] = [(); 2].map(|()| vec![0.0; room]);
                column[size - 2] = -1.0;
                whitener.forward(simd, &column, &mut whitened);
                whitener.backward(simd, &whitened, &mut column);
                whitener.push(&column, 2.0 - crate::panels::dot(&whitened, &whitened));
                for (i, j) in (0..size).flat_map(|j| (0..=j).map(move |i| (i, j))) {
                    let found = whitener.inverse(simd, i - i % GROUP, j / LANES)[i % GROUP][j % LANES];
                    assert_abs_diff_eq!(found, ((i + 1) * (size - j)) as f64 / (size + 1) as f64, epsilon = 1e-12);
                }
                assert_abs_diff_eq!(whitener.half_log_determinant(), 0.5 * ((size + 1) as f64).ln(), epsilon = 1e-12);
            });
        }
    }
}
