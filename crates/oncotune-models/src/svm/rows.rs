//! From training rows and parameters to a model.

use linfa::ParamGuard;
use rayon::prelude::*;

use super::fit::Fit;
use super::gram::Frame;
use super::matrix::Matrix;
use super::params::{Softness, SvmValidParams};
use super::solver::CacheSizes;
use super::{Kernel, Svm, SvmParams};
use crate::calibration::Method;
use crate::classifier::require_finite;
use crate::distinct::{Merged, select_rows};
use crate::{Calibration, Classifier, Error, Result, TrainingSet};

/// The most rows whose products are kept for all fits: two matrices of 16 MB.
const MOST_SHARED_ROWS: usize = 2000;
const CALIBRATION_FOLDS: usize = 5;

/// Training rows prepared once for many fits, such as one fold for all candidates of a search.
///
/// Identical rows are merged, and the dot products and distances of all pairs are kept if that is
/// faster than making them again: up to 1,200 to 2,000 distinct rows, by their width, in 32 MB at most.
/// Any number of threads may fit at once. Each model has the same bits as one trained directly.
///
/// ```
/// use ndarray::array;
/// use oncotune_models::svm::{Kernel, Svm, SvmRows};
/// use oncotune_models::{Classifier, TrainingSet};
///
/// let x = array![[-2.0], [-1.0], [1.0], [2.0]];
/// let rows = SvmRows::new(&TrainingSet::new(x.view(), &[false, false, true, true])?)?;
/// for gamma in [0.1, 1.0] {
///     let svm = rows.train(&Svm::params().kernel(Kernel::Rbf { gamma }))?;
///     assert!(svm.scores(array![[1.5]].view())?[0] > 0.0);
/// }
/// # Ok::<(), oncotune_models::Error>(())
/// ```
pub struct SvmRows {
    rows: Merged,
    /// For the kernels of the dot product, then for that of the distance.
    shared: Option<[(Frame, Matrix); 2]>,
}

impl SvmRows {
    /// Prepares the rows. Fails if a value is missing or infinite.
    pub fn new(rows: &TrainingSet<'_>) -> Result<Self> {
        let mut prepared = Self::unshared(rows)?;
        let x = prepared.rows.x.view();
        if x.nrows() <= CacheSizes::new(x.ncols(), usize::MAX).whole.min(MOST_SHARED_ROWS) {
            prepared.shared = Some([false, true].map(|radial| {
                let frame = Frame::new(x, radial);
                let products = frame.all_products(x);
                (frame, products)
            }));
        }
        Ok(prepared)
    }

    /// Checks the parameters, then fits a model.
    pub fn train(&self, params: &SvmParams) -> Result<Svm> {
        self.fit(params.check_ref()?)
    }

    pub(super) fn unshared(rows: &TrainingSet<'_>) -> Result<Self> {
        require_finite(rows.x())?;
        Ok(Self { rows: Merged::new(rows), shared: None })
    }

    pub(super) fn fit(&self, params: &SvmValidParams) -> Result<Svm> {
        let kernel = params.kernel.unwrap_or_else(|| self.default_kernel());
        let limits = self.limits(params)?;
        let shared = self.shared.as_ref().map(|shared| &shared[usize::from(kernel.is_radial())]);
        let fit = Fit { x: self.rows.x.view(), limits: &limits, kernel, params };
        let mut svm = fit.run(shared)?;
        if params.probabilities {
            let scores = self.held_out_scores(&fit).unwrap_or_else(|| Ok(svm.scores(fit.x)?.to_vec()))?;
            let calibration =
                Calibration::fit(Method::Platt, &scores, &self.rows.labels, Some(&self.rows.weights));
            svm.calibration = Some(calibration?);
        }
        Ok(svm)
    }

    fn default_kernel(&self) -> Kernel {
        let Merged { x, weights, .. } = &self.rows;
        let count = weights.iter().sum::<f64>() * x.ncols() as f64;
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            x.outer_iter()
                .zip(weights)
                .map(|(row, weight)| weight * row.fold(0.0, |sum, &v| sum + term(v)))
                .sum::<f64>()
                / count
        };
        let mean = mean_of(&|value| value);
        let gamma = 1.0 / (x.ncols() as f64 * mean_of(&|value| (value - mean).powi(2)));
        Kernel::Rbf { gamma: if gamma.is_normal() { gamma } else { 1.0 } }
    }

    /// The far end of each row's coefficient.
    fn limits(&self, params: &SvmValidParams) -> Result<Vec<f64>> {
        let rows = || self.rows.labels.iter().map(|&label| usize::from(label)).zip(&self.rows.weights);
        let mut totals = [0.0; 2];
        rows().for_each(|(class, weight)| totals[class] += weight);
        let factors = params.class_weight.factors(totals);
        let [negative, positive] = [0, 1].map(|class| factors[class] * totals[class]);
        let scale = match params.softness {
            Softness::C(c) => c,
            Softness::Nu(nu) => {
                let most = 2.0 * negative.min(positive) / (negative + positive);
                if nu > most * (1.0 + 1e-9) {
                    let value = format!("{nu} where the classes allow {most:.4}");
                    let expected =
                        "at most twice the share of the rarer class; lower it, or balance the class weights";
                    return Err(Error::Parameter { name: "nu", value, expected });
                }
                self.rows.labels.len() as f64 / (negative + positive)
            }
        };
        if !(1e-25..1e25).contains(&(scale * (negative + positive))) {
            let value = format!("{scale:e} with a total weight of {:e}", negative + positive);
            return Err(Error::Parameter {
                name: "c",
                value,
                expected: "such that their product is from 1e-25 to 1e25",
            });
        }
        Ok(rows().map(|(class, weight)| [-scale, scale][class] * factors[class] * weight).collect())
    }

    /// Each row's score from a model that never saw it, unless a class has just one row.
    fn held_out_scores(&self, whole: &Fit<'_>) -> Option<Result<Vec<f64>>> {
        let mut seen = [0; 2];
        let count_in = |&label: &bool| {
            seen[usize::from(label)] += 1;
            seen[usize::from(label)]
        };
        let ranks: Vec<usize> = self.rows.labels.iter().map(count_in).collect();
        let folds = CALIBRATION_FOLDS.min(seen[0]).min(seen[1]);
        let score_fold = |fold| {
            let (held_out, kept): (Vec<_>, Vec<_>) =
                (0..ranks.len()).partition(|&row| ranks[row] % folds == fold);
            let (x, limits) =
                (select_rows(whole.x, &kept), Vec::from_iter(kept.iter().map(|&row| whole.limits[row])));
            let svm =
                Fit { x: x.view(), limits: &limits, kernel: whole.kernel, params: whole.params }.run(None)?;
            Ok((svm.scores(select_rows(whole.x, &held_out).view())?, held_out))
        };
        (folds > 1).then(|| {
            let mut scores = vec![0.0; ranks.len()];
            for (values, rows) in (0..folds).into_par_iter().map(score_fold).collect::<Result<Vec<_>>>()? {
                rows.into_iter().zip(values).for_each(|(row, value)| scores[row] = value);
            }
            Ok(scores)
        })
    }
}
