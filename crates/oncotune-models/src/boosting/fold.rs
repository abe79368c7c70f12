//! Rows binned once, for many fits.

use linfa::ParamGuard;
use ndarray::{Array1, ArrayView2};

use super::BoosterParams;
use super::trainer::Trainer;
use crate::classifier::require_width;
use crate::params::require;
use crate::trees::{BinnedRows, Codes, require_tree_count};
use crate::{Result, TrainingSet};

/// The training rows and held-out rows of a fold, binned once for every candidate of a search.
///
/// The bins come from the training rows alone. Threads can share a fold.
///
/// ```
/// use ndarray::{Array2, array};
/// use oncotune_models::boosting::BinnedFold;
/// use oncotune_models::{Booster, Classifier, Train, TrainingSet};
///
/// let x = Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
/// let labels: Vec<bool> = (0..100).map(|row| row >= 60).collect();
/// let (rows, held_out) = (TrainingSet::new(x.view(), &labels)?, array![[12.5], [80.5]]);
///
/// let fold = BinnedFold::new(&rows, held_out.view(), 256)?;
/// let scores: Vec<_> = fold.staged_scores(&Booster::params(), &[5, 20])?.collect();
/// assert_eq!(scores[0], Booster::params().rounds(5).train(&rows)?.scores(held_out.view())?);
/// # Ok::<(), oncotune_models::Error>(())
/// ```
#[derive(Debug)]
pub struct BinnedFold {
    training: BinnedRows,
    held_out: Codes,
    max_bins: usize,
}

impl BinnedFold {
    /// Bins a fold for parameters with this [`max_bins`](BoosterParams::max_bins), by default 256.
    pub fn new(training: &TrainingSet<'_>, held_out: ArrayView2<'_, f64>, max_bins: usize) -> Result<Self> {
        require_width(held_out, training.x().ncols())?;
        let training = BinnedRows::new(training, max_bins)?.bundled();
        Ok(Self { held_out: Codes::of_matrix(held_out, &training.cuts), training, max_bins })
    }

    /// The scores of the held-out rows under a booster with these parameters.
    pub fn scores(&self, params: &BoosterParams) -> Result<Array1<f64>> {
        Ok(self.trainer(params)?.score_after(params.check_ref()?.rounds))
    }

    /// The scores of the held-out rows after each of these rising numbers of `rounds`, from one fit.
    ///
    /// Each is, bit for bit, what training that many rounds and then predicting gives. Trees grow only as
    /// the iterator advances, so dropping it ends the fit. The numbers replace the one in `params`.
    pub fn staged_scores<'a>(
        &'a self,
        params: &'a BoosterParams,
        rounds: &'a [usize],
    ) -> Result<impl Iterator<Item = Array1<f64>> + 'a> {
        rounds.iter().try_for_each(|&count| require_tree_count("rounds", count))?;
        require(rounds.is_sorted(), "rounds", format_args!("{rounds:?}"), "in rising order")?;
        let (mut trainer, mut grown) = (self.trainer(params)?, 0);
        Ok(rounds.iter().map(move |&count| trainer.score_after(count - std::mem::replace(&mut grown, count))))
    }

    pub(super) fn trainer<'a>(&'a self, params: &'a BoosterParams) -> Result<Trainer<'a>> {
        let params = params.check_ref()?;
        require(params.max_bins == self.max_bins, "max_bins", params.max_bins, "that of the binned fold")?;
        Ok(Trainer::new(params, &self.training, Some(&self.held_out)))
    }
}
