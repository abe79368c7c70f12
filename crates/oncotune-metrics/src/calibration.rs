//! Whether probabilities mean what they say.

use serde::{Deserialize, Serialize};

use crate::cases::Cases;
use crate::error::{Result, parameter};
use crate::interval::t_quantile;
use crate::loss::clipped;
use crate::ranking::{Ranking, Step, merge_into_bins};
use crate::{Estimate, Interval, IntervalMethod, Predictions, ratio};

/// How well probabilities agree with outcomes, from [`Predictions::calibration`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationSummary {
    /// The slope of the outcome on the logit of the probability. Ideally 1; below that they are too extreme.
    ///
    /// `None` if the probabilities are all equal or separate the classes, when no finite slope fits.
    pub slope: Option<Estimate>,
    /// The shift of the logits that fits best with the slope held at 1. Ideally 0; below that they are too high.
    pub intercept: Option<Estimate>,
    /// Observed positives over expected ones. Ideally 1.
    pub observed_over_expected: Option<f64>,
}

/// How [`Predictions::calibration_curve`] groups the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bins {
    /// This many equal parts of the range from 0 to 1. A probability on a boundary goes to the lower part.
    EqualWidth(usize),
    /// Up to this many parts with about as many rows each. Equal probabilities stay together.
    EqualCount(usize),
}

/// One point of a calibration curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    /// The mean probability in the bin.
    pub predicted: f64,
    /// The share of its rows that are positive, with Wilson's interval on its effective number of cases.
    pub observed: Estimate,
    /// Its rows, or their total weight.
    pub weight: f64,
}

impl Predictions<'_> {
    /// The calibration slope and intercept, from two unpenalised logistic fits on the logits.
    ///
    /// This is Cox's recalibration, at a pass over the rows for each Newton step. The intervals allow for groups
    /// and weights. `None` without probabilities, or with one class.
    pub fn calibration(&self) -> Option<CalibrationSummary> {
        let probabilities = self.probabilities?;
        let confusion = self.confusion();
        confusion.balanced_accuracy()?;
        let logits: Vec<f64> =
            probabilities.iter().map(|&p| (clipped(p) / (1.0 - clipped(p))).ln()).collect();
        let fit = LogitFit { predictions: self, logits: &logits, cases: Cases::new(self) };
        let expected = probabilities.iter().enumerate().map(|(row, p)| self.weight(row) * p).sum();
        Some(CalibrationSummary {
            slope: fit.classes_overlap().then(|| fit.estimate(Fitted::Slope)).flatten(),
            intercept: fit.estimate(Fitted::Intercept),
            observed_over_expected: ratio(confusion.positives(), expected),
        })
    }

    /// Observed against predicted shares, in order of rising probability. Empty bins are left out.
    ///
    /// `None` without probabilities.
    ///
    /// # Errors
    /// The number of bins is not from 1 to 1,000.
    pub fn calibration_curve(&self, bins: Bins) -> Result<Option<Vec<CalibrationBin>>> {
        let (Bins::EqualWidth(count) | Bins::EqualCount(count)) = bins;
        parameter("bins", count as f64, "from 1 to 1,000", (1..=1000).contains(&count))?;
        let Some(scores) = self.probabilities else { return Ok(None) };
        let tops: Vec<f64> = match bins {
            Bins::EqualWidth(_) => (1..=count).map(|bin| bin as f64 / count as f64).collect(),
            Bins::EqualCount(_) => {
                let steps = Ranking::new(&Predictions { scores, ..*self }).steps();
                merge_into_bins(&steps, count).iter().rev().map(|bin: &Step| bin.score).collect()
            }
        };
        let mut rows_of_bin = vec![Vec::new(); tops.len()];
        for row in (0..self.rows()).filter(|&row| self.weight(row) > 0.0) {
            rows_of_bin[tops.partition_point(|&top| top < scores[row])].push(row);
        }
        let cases = Cases::new(self);
        let bin = |mut rows: Vec<usize>| {
            let total = |rows: &[usize], value: &dyn Fn(usize) -> f64| -> f64 {
                rows.iter().map(|&row| self.weight(row) * value(row)).sum()
            };
            let weight = total(&rows, &|_| 1.0);
            let predicted = ratio(total(&rows, &|row| scores[row]), weight)?;
            let value = total(&rows, &|row| f64::from(u8::from(self.truth[row]))) / weight;
            // Kish's effective number of cases.
            rows.sort_by_key(|&row| cases.of(row));
            let of_case = rows.chunk_by(|&a, &b| cases.of(a) == cases.of(b));
            let effective = weight * weight / of_case.map(|case| total(case, &|_| 1.0).powi(2)).sum::<f64>();
            let observed = Estimate { value, interval: Interval::wilson(value * effective, effective) };
            Some(CalibrationBin { predicted, observed, weight })
        };
        Ok(Some(rows_of_bin.into_iter().filter_map(bin).collect()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fitted {
    /// The slope, with a free intercept.
    Slope,
    /// The intercept, with the slope held at 1.
    Intercept,
}

/// The logistic regression of the truth on `intercept + slope * logit`.
struct LogitFit<'a> {
    predictions: &'a Predictions<'a>,
    logits: &'a [f64],
    cases: Cases,
}

/// The log likelihood at one intercept and slope, with its first and negated second derivatives.
#[derive(Default)]
struct Likelihood {
    value: f64,
    gradient: [f64; 2],
    /// Sums of the variance times 1, the logit and its square.
    curvature: [f64; 3],
    residuals: Vec<f64>,
}

impl Likelihood {
    /// The change of intercept and slope that a `gradient` asks for.
    fn solve(&self, [g0, g1]: [f64; 2], fitted: Fitted) -> [f64; 2] {
        let [h0, h1, h2] = self.curvature;
        match fitted {
            Fitted::Intercept => [g0 / h0, 0.0],
            Fitted::Slope => [h2 * g0 - h1 * g1, h0 * g1 - h1 * g0].map(|part| part / (h0 * h2 - h1 * h1)),
        }
    }
}

impl LogitFit<'_> {
    fn classes_overlap(&self) -> bool {
        let (mut least, mut most) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for row in (0..self.logits.len()).filter(|&row| self.predictions.weight(row) > 0.0) {
            let class = usize::from(self.predictions.truth[row]);
            least[class] = least[class].min(self.logits[row]);
            most[class] = most[class].max(self.logits[row]);
        }
        most[0] > least[1] && most[1] > least[0]
    }

    fn likelihood(&self, [intercept, slope]: [f64; 2]) -> Likelihood {
        let mut sums =
            Likelihood { residuals: Vec::with_capacity(self.logits.len()), ..Likelihood::default() };
        for (row, &logit) in self.logits.iter().enumerate() {
            let sign = 2.0 * f64::from(u8::from(self.predictions.truth[row])) - 1.0;
            let (weight, margin) = (self.predictions.weight(row), sign * (intercept + slope * logit));
            let odds = (-margin.abs()).exp();
            let likelier = 1.0 / (1.0 + odds);
            let residual = weight * sign * likelier * if margin > 0.0 { odds } else { 1.0 };
            let variance = weight * odds * likelier * likelier;
            sums.value += weight * (margin.min(0.0) + likelier.ln());
            sums.gradient = [sums.gradient[0] + residual, sums.gradient[1] + residual * logit];
            let [h0, h1, h2] = sums.curvature;
            sums.curvature = [h0 + variance, h1 + variance * logit, h2 + variance * logit * logit];
            sums.residuals.push(residual);
        }
        sums
    }

    /// Newton's method with step halving; `None` if it does not settle.
    fn estimate(&self, fitted: Fitted) -> Option<Estimate> {
        // From a slope of 0 every row has curvature, even where the probabilities are 0 and 1.
        let mut line = [0.0, if fitted == Fitted::Slope { 0.0 } else { 1.0 }];
        let mut here = self.likelihood(line);
        let mut damping = 1.0;
        for _ in 0..200 {
            let step = here.solve(here.gradient, fitted);
            let size = step[0].abs() + step[1].abs();
            if size < 1e-7 * (1.0 + line[0].abs() + line[1].abs()) {
                let index = usize::from(fitted == Fitted::Slope);
                let value = line[index] + step[index];
                return Some(Estimate { value, interval: self.sandwich(value, &here, fitted) });
            }
            // Far from the best line the curvature vanishes, and a full step would be astronomical.
            let reach = 5.0 + line[0].abs() + line[1].abs();
            let share = damping * (reach / size).min(1.0);
            let next = [line[0] + share * step[0], line[1] + share * step[1]];
            let there = self.likelihood(next);
            if there.value >= here.value - 1e-10 * here.value.abs() {
                (line, here, damping) = (next, there, 1.0);
            } else {
                damping /= 2.0;
            }
        }
        None
    }

    fn sandwich(&self, value: f64, best: &Likelihood, fitted: Fitted) -> Option<Interval> {
        let index = usize::from(fitted == Fitted::Slope);
        let rows = best.residuals.iter().zip(self.logits);
        let moves = rows.map(|(&residual, logit)| best.solve([residual, residual * logit], fitted)[index]);
        let squares: f64 = self.cases.totals(moves).iter().map(|shift| shift * shift).sum();
        let count = self.cases.count() as f64;
        let half_width = t_quantile(count - 1.0)? * (squares * count / (count - 1.0)).sqrt();
        half_width.is_finite().then(|| Interval::around(value, half_width, IntervalMethod::Sandwich))
    }
}
