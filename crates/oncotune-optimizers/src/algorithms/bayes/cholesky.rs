//! A Cholesky factor that grows a row at a time.

/// Four running sums, so that the loop vectorises and still adds in one fixed order.
#[inline]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}

#[inline]
pub(super) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
}

/// The lower triangle `L` of a matrix `L Lᵀ`.
#[derive(Default)]
pub(super) struct Cholesky {
    /// Each row's entries left of the diagonal.
    rows: Vec<Vec<f64>>,
    inverse_diagonal: Vec<f64>,
}

impl Cholesky {
    /// Adds a row and column: `row` against the earlier ones, and `diagonal`. In exact arithmetic the pivot
    /// is at least `floor`, and rounding may not take it lower.
    pub(super) fn push(&mut self, mut row: Vec<f64>, diagonal: f64, floor: f64) {
        self.forward(&mut row);
        self.inverse_diagonal.push(1.0 / (diagonal - dot(&row, &row)).max(floor).sqrt());
        self.rows.push(row);
    }

    /// Multiplies by `L⁻¹`.
    pub(super) fn forward(&self, values: &mut [f64]) {
        for (at, row) in self.rows.iter().enumerate() {
            values[at] = (values[at] - dot(row, values)) * self.inverse_diagonal[at];
        }
    }

    /// Multiplies by `L⁻ᵀ`, or by its leading block if there are fewer values than rows.
    pub(super) fn backward(&self, values: &mut [f64]) {
        for at in (0..values.len()).rev() {
            values[at] *= self.inverse_diagonal[at];
            let solved = values[at];
            add_scaled(values, -solved, &self.rows[at]);
        }
    }

    /// Half the log determinant of `L Lᵀ`.
    pub(super) fn half_log_determinant(&self) -> f64 {
        -self.inverse_diagonal.iter().map(|entry| entry.ln()).sum::<f64>()
    }

    /// The lower triangle of `(L Lᵀ)⁻¹`, by rows.
    pub(super) fn inverse(&self) -> Vec<Vec<f64>> {
        let mut inverse: Vec<Vec<f64>> = Vec::new();
        for length in 1..=self.rows.len() {
            // A row of L⁻¹, whose outer products add up to the inverse.
            let mut row = vec![0.0; length];
            row[length - 1] = 1.0;
            self.backward(&mut row);
            inverse.push(vec![0.0; length]);
            inverse.iter_mut().zip(&row).for_each(|(sums, &factor)| add_scaled(sums, factor, &row));
        }
        inverse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverts_a_matrix_worked_by_hand() {
        // [[2, -1, 0], [-1, 2, -1], [0, -1, 2]] has determinant 4 and inverse [[3, 2, 1], [2, 4, 2], [1, 2, 3]] / 4.
        let mut factor = Cholesky::default();
        [vec![], vec![-1.0], vec![0.0, -1.0]].into_iter().for_each(|row| factor.push(row, 2.0, 0.0));
        let expected = [0.75, 0.5, 1.0, 0.25, 0.5, 0.75];
        approx::assert_abs_diff_eq!(factor.inverse().concat()[..], expected[..], epsilon = 1e-12);
        approx::assert_abs_diff_eq!(factor.half_log_determinant(), 2_f64.ln(), epsilon = 1e-12);
    }
}
