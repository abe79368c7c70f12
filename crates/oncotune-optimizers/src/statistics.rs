//! Means, variances and the two quantiles of Student's t that this crate needs.

/// The summary of a few numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) count: usize,
    /// NaN if there are no numbers.
    pub(crate) mean: f64,
    /// The sum of squared distances from the mean.
    pub(crate) squares: f64,
}

impl Sample {
    pub(crate) fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let count = values.clone().count();
        let mean = values.clone().sum::<f64>() / count as f64;
        Self { count, mean, squares: values.map(|value| (value - mean) * (value - mean)).sum() }
    }

    pub(crate) fn variance(&self) -> Option<f64> {
        (self.count > 1).then(|| self.squares / (self.count - 1) as f64)
    }

    pub(crate) fn standard_error(&self) -> Option<f64> {
        self.variance().map(|variance| (variance / self.count as f64).sqrt())
    }
}

/// A probability below which a quantile lies.
#[derive(Clone, Copy)]
pub(crate) enum Level {
    P95,
    P975,
}

/// Student's t quantile for one or more degrees of freedom: tabulated up to three, then by Abramowitz and
/// Stegun's expansion 26.7.5, which is within 0.002.
pub(crate) fn student_t(level: Level, freedom: usize) -> f64 {
    let (z, first) = match level {
        Level::P95 => (1.644_853_626_951_472_f64, [6.313_751_5, 2.919_985_6, 2.353_363_4]),
        Level::P975 => (1.959_963_984_540_054, [12.706_204_7, 4.302_652_7, 3.182_446_3]),
    };
    if let Some(&quantile) = first.get(freedom.saturating_sub(1)) {
        return quantile;
    }
    let (s, n) = (z * z, freedom as f64);
    let terms = [
        (s + 1.0) / 4.0,
        ((5.0 * s + 16.0) * s + 3.0) / 96.0,
        (((3.0 * s + 19.0) * s + 17.0) * s - 15.0) / 384.0,
        ((((79.0 * s + 776.0) * s + 1482.0) * s - 1920.0) * s - 945.0) / 92160.0,
    ];
    z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / n))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_quantiles_match_the_printed_table() {
        for (freedom, p95, p975) in
            [(1, 6.314, 12.706), (4, 2.132, 2.776), (9, 1.833, 2.262), (30, 1.697, 2.042)]
        {
            approx::assert_abs_diff_eq!(student_t(Level::P95, freedom), p95, epsilon = 0.002);
            approx::assert_abs_diff_eq!(student_t(Level::P975, freedom), p975, epsilon = 0.002);
        }
    }
}
