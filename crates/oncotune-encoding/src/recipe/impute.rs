/// What fills a missing number.
///
/// A missing category gets the most frequent one, except under `Constant`, where it gets none.
/// A column that is empty in training is filled with 0, or the constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Impute {
    /// The mean of the training values.
    Mean,
    /// Their median: the mean of the middle two, if there are two.
    Median,
    /// Their most frequent value: the smallest, if several are.
    MostFrequent,
    /// This value.
    Constant(f64),
}

impl Impute {
    pub(super) fn learn(self, values: &[f64], weights: Option<&[f64]>) -> f64 {
        let weighted = || {
            let pairs = values.iter().enumerate().map(|(row, &x)| (x, weights.map_or(1.0, |w| w[row])));
            pairs.filter(|&(x, weight)| !x.is_nan() && weight > 0.0)
        };
        let sorted = || {
            let mut pairs: Vec<_> = weighted().collect();
            pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            pairs
        };
        match self {
            Self::Constant(value) => value,
            _ if weighted().next().is_none() => 0.0,
            Self::Mean => {
                let (sum, total) =
                    weighted().fold((0.0, 0.0), |(sum, total), (x, w)| (sum + x * w, total + w));
                sum / total
            }
            Self::Median if weights.is_none() => median(weighted().map(|(x, _)| x).collect()),
            Self::Median => weighted_median(&sorted()),
            Self::MostFrequent => most_frequent(&sorted()),
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    let count = values.len();
    let (below, &mut middle, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 { middle } else { middle.midpoint(below.iter().copied().fold(f64::MIN, f64::max)) }
}

fn weighted_median(sorted: &[(f64, f64)]) -> f64 {
    let half = sorted.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let mut below = 0.0;
    for pair in sorted.windows(2) {
        below += pair[0].1;
        if below >= half {
            return if below == half { pair[0].0.midpoint(pair[1].0) } else { pair[0].0 };
        }
    }
    sorted[sorted.len() - 1].0
}

fn most_frequent(sorted: &[(f64, f64)]) -> f64 {
    let runs =
        sorted.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|(_, w)| w).sum::<f64>()));
    runs.fold((0.0, 0.0), |best, run| if run.1 > best.1 { run } else { best }).0
}
