//! Early stopping.

use linfa::ParamGuard;

use super::{BinnedFold, Booster, BoosterParams};
use crate::params::require;
use crate::{Result, TrainingSet};

/// The result of [`BoosterParams::train_with_early_stopping`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EarlyStopped {
    /// The model at its best round; later trees are gone.
    pub booster: Booster,
    /// The log loss of the validation rows after each round that was trained.
    pub losses: Vec<f64>,
}

impl BoosterParams {
    /// Trains until the log loss of `validation` has not fallen for `patience` rounds, or for
    /// [`rounds`](Self::rounds) at most.
    ///
    /// The validation rows choose the model, so judge it on other rows.
    pub fn train_with_early_stopping(
        &self,
        training: &TrainingSet<'_>,
        validation: &TrainingSet<'_>,
        patience: usize,
    ) -> Result<EarlyStopped> {
        let params = self.check_ref()?;
        require(patience > 0, "patience", patience, "at least 1")?;
        let fold = BinnedFold::new(training, validation.x(), params.max_bins)?;
        let mut trainer = fold.trainer(self)?;
        let (mut trees, mut losses, mut best) = (Vec::new(), Vec::new(), 0);
        rayon::scope(|_| {
            for round in 0..params.rounds {
                trees.push(trainer.next_tree());
                losses.push(log_loss(trainer.held_out_scores(), validation));
                if losses[round] < losses[best] {
                    best = round;
                } else if round - best >= patience {
                    break;
                }
            }
        });
        trees.truncate(best + 1);
        Ok(EarlyStopped { booster: trainer.finish(trees)?, losses })
    }
}

fn log_loss(scores: &[f64], rows: &TrainingSet<'_>) -> f64 {
    let (mut loss, mut weight) = (0.0, 0.0);
    for (row, (&score, &label)) in scores.iter().zip(rows.labels()).enumerate() {
        let against = if label { -score } else { score };
        loss += rows.weight(row) * (against.max(0.0) + (-against.abs()).exp().ln_1p());
        weight += rows.weight(row);
    }
    loss / weight
}
