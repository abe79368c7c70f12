//! How much a metric varies over random parts of the test rows.

use oncotune_metrics::{Confusion, FoldMean, Metric};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::HeldOut;
use crate::Result;
use crate::error::require;

const MOST_DRAWS: usize = 1_000_000;
const MOST_ROWS: f64 = 1e8;

/// The confusion counts of each draw of [`HeldOut::monte_carlo`].
#[derive(Clone, Debug, PartialEq)]
pub struct Draws(Vec<Confusion>);

impl Draws {
    /// The mean and deviation of a metric of classes. One that needs scores, such as AUC, is undefined.
    pub fn mean(&self, metric: Metric) -> FoldMean {
        FoldMean::of(self.0.iter().map(|confusion| metric.of_confusion(confusion)))
    }
}

impl HeldOut {
    /// Draws a `share` of the test rows without replacement, `draws` times, after do Nascimento et al. (2020).
    ///
    /// The deviation describes these rows alone, and ignores groups; [`estimate`](Self::estimate) gives an
    /// interval for new data. Weights count as copies, so they must be whole. A draw costs a random number
    /// for each row outside the largest cell of the confusion matrix.
    pub fn monte_carlo(&self, draws: usize, share: f64, seed: u64) -> Result<Draws> {
        require((1..=MOST_DRAWS).contains(&draws), "draws", draws, "from 1 to 1,000,000")?;
        require(share > 0.0 && share <= 1.0, "the share to draw", share, "above 0 and at most 1")?;
        let all = self.evaluation().confusion;
        let cells = [all.true_positives, all.false_positives, all.false_negatives, all.true_negatives];
        let countable = all.total() <= MOST_ROWS && cells.iter().all(|cell| cell.fract() == 0.0);
        require(
            countable,
            "the test rows' weight",
            all.total(),
            "made of whole counts, 100 million at most",
        )?;
        let wanted = (all.total() * share).round().max(1.0) as u64;
        let draw = |index: usize| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ (index as u64).rotate_left(32));
            let [true_positives, false_positives, false_negatives, true_negatives] =
                sample(cells.map(|cell| cell as u64), wanted, &mut rng).map(|cell| cell as f64);
            Confusion { true_positives, false_positives, false_negatives, true_negatives }
        };
        Ok(Draws((0..draws).into_par_iter().map(draw).collect()))
    }
}

/// How many of `wanted` rows come from each cell, by selection sampling (Knuth's Algorithm S).
fn sample(cells: [u64; 4], mut wanted: u64, rng: &mut impl Rng) -> [u64; 4] {
    let mut order = [0, 1, 2, 3];
    order.sort_by_key(|&cell| cells[cell]);
    let (mut drawn, mut left) = ([0; 4], cells.iter().sum::<u64>());
    for &cell in &order[..3] {
        let before = wanted;
        for _ in 0..cells[cell] {
            let below_left = (u128::from(rng.next_u64()) * u128::from(left)) >> 64;
            wanted -= u64::from((below_left as u64) < wanted);
            left -= 1;
        }
        drawn[cell] = before - wanted;
    }
    drawn[order[3]] = wanted;
    drawn
}
