//! Hold-out and k-fold splits: stratified, grouped, both, and repeated.
//!
//! A splitter knows labels and groups, and nothing of models. Whenever rows have groups, each group
//! stays on one side of every split; there is no way to pass groups and have them ignored.
//!
//! K folds take groups from the largest down, and give each to the fold where its classes are scarcest, after
//! scikit-learn's `StratifiedGroupKFold`. That costs a sort of the groups, and a pass over the rows for each split.
//!
//! ```
//! use oncotune_tuning::Folds;
//!
//! let labels = [true, true, true, false, false, false, false, false];
//! let patients = [0, 0, 1, 2, 2, 3, 4, 4];
//! for split in Folds::k_fold(2).seed(7).split(&labels, Some(&patients))? {
//!     assert!(split.test.iter().any(|&row| labels[row]));
//!     assert!(split.test.iter().all(|&a| split.train.iter().all(|&b| patients[a] != patients[b])));
//! }
//! # Ok::<(), oncotune_tuning::Error>(())
//! ```

mod deal;

use std::fmt;

use foldhash::HashSet;
use oncotune_encoding::Cohort;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::require;
use crate::{Error, Result};
use deal::Groups;

/// Most splits that one [`Folds`] makes, repeats included.
const MAX_SPLITS: usize = 100_000;

/// The row numbers on the two sides of one split, each in rising order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Rows to learn from.
    pub train: Vec<usize>,
    /// Rows to be judged on.
    pub test: Vec<usize>,
}

impl Split {
    /// The cohort's training side, which must hold both classes.
    pub(crate) fn training_rows(&self, cohort: &Cohort) -> Result<Cohort> {
        let training = cohort.select(&self.train);
        if (1..training.rows()).contains(&training.positives()) {
            return Ok(training);
        }
        Err(rare_class(cohort, training.positives() == 0))
    }
}

/// How many groups, or else rows, hold the rarer class. Fails below two, which no split can share out.
pub(crate) fn independent_cases(cohort: &Cohort) -> Result<usize> {
    let [negative, positive] = [false, true].map(|class| cases(cohort, class));
    match negative.min(positive) {
        0 | 1 => Err(rare_class(cohort, positive <= negative)),
        fewest => Ok(fewest),
    }
}

fn cases(cohort: &Cohort, class: bool) -> usize {
    let rows = (0..cohort.rows()).filter(|&row| cohort.labels()[row] == class);
    match cohort.groups() {
        Some(groups) => rows.map(|row| groups[row]).collect::<HashSet<_>>().len(),
        None => rows.count(),
    }
}

fn rare_class(cohort: &Cohort, class: bool) -> Error {
    Error::RareClass { class: cohort.class_name(class).into(), found: cases(cohort, class) }
}

/// How to split rows. Splits are shuffled and stratified by label unless told otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Folds {
    scheme: Scheme,
    repeats: usize,
    stratified: bool,
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scheme {
    KFold(usize),
    HoldOut(f64),
}

impl Folds {
    /// `k` splits that test every row exactly once.
    pub fn k_fold(k: usize) -> Self {
        Self { scheme: Scheme::KFold(k), repeats: 1, stratified: true, seed: 0 }
    }

    /// One split that tests about `share` of the rows. Every group, large or small, has that chance to be tested.
    pub fn hold_out(share: f64) -> Self {
        Self { scheme: Scheme::HoldOut(share), ..Self::k_fold(0) }
    }

    /// Splits this many times over, with another shuffle each time.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Whether each side gets about the same share of positive rows. On by default.
    pub fn stratified(self, stratified: bool) -> Self {
        Self { stratified, ..self }
    }

    /// Seeds the shuffle. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Splits rows with these labels. Rows with the same number in `groups` stay together.
    ///
    /// Fails if there are too few rows or groups to leave no side empty.
    pub fn split(&self, labels: &[bool], groups: Option<&[u32]>) -> Result<Vec<Split>> {
        let (sides, per_repeat) = match self.scheme {
            Scheme::KFold(k) => require(k >= 2, "folds", k, "at least 2").map(|()| (k, k))?,
            Scheme::HoldOut(share) => {
                require(share > 0.0 && share < 1.0, "hold-out share", share, "above 0 and below 1")?;
                (2, 1)
            }
        };
        let count = per_repeat.saturating_mul(self.repeats);
        require((1..=MAX_SPLITS).contains(&count), "folds times repeats", count, "from 1 to 100,000")?;
        let found = groups.map_or(labels.len(), <[u32]>::len);
        require(found == labels.len(), "the number of group ids", found, "the number of labels")?;

        let dealer = Groups::new(labels, groups, self.stratified);
        if dealer.len() < sides {
            let unit = if groups.is_some() { "groups" } else { "rows" };
            return Err(Error::TooFew { needed: sides, found: dealer.len(), unit });
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut splits = Vec::with_capacity(count);
        for _ in 0..self.repeats {
            match self.scheme {
                Scheme::KFold(k) => {
                    let folds = dealer.deal(k, &mut rng);
                    splits.extend((0..k).map(|fold| dealer.split(|group| folds[group] == fold)));
                }
                Scheme::HoldOut(share) => {
                    let held = dealer.hold_out(share, &mut rng);
                    splits.push(dealer.split(|group| held[group]));
                }
            }
        }
        Ok(splits)
    }

    /// A warning if the test side of some splits holds one class only, which leaves AUC and MCC undefined.
    pub(crate) fn warning(splits: &[Split], labels: &[bool]) -> Option<String> {
        let one_class = |split: &&Split| split.test.windows(2).all(|pair| labels[pair[0]] == labels[pair[1]]);
        let count = splits.iter().filter(one_class).count();
        (count > 0).then(|| {
            format!(
                "{count} of {} test folds lack a class; metrics that need both leave them out",
                splits.len()
            )
        })
    }
}

impl fmt::Display for Folds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.stratified {
            f.write_str("stratified ")?;
        }
        match self.scheme {
            Scheme::KFold(k) => write!(f, "{k}-fold cross-validation")?,
            Scheme::HoldOut(share) => write!(f, "hold-out of {:.0}%", 100.0 * share)?,
        }
        if self.repeats > 1 {
            write!(f, ", repeated {} times", self.repeats)?;
        }
        Ok(())
    }
}
