//! Deals whole groups of rows to the sides of a split.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt};
use rand::Rng;
use rand::seq::SliceRandom;

use super::Split;

/// Rows gathered into groups; without group ids, each row is its own.
pub(super) struct Groups {
    group_of_row: Vec<u32>,
    /// Rows per group in each stratum. Unstratified, every row counts in the first.
    sizes: Vec<[u32; 2]>,
}

impl Groups {
    pub(super) fn new(labels: &[bool], ids: Option<&[u32]>, stratified: bool) -> Self {
        let mut dense = HashMap::new();
        let group_of_row: Vec<u32> = match ids {
            None => (0..labels.len() as u32).collect(),
            Some(ids) => ids
                .iter()
                .map(|&id| {
                    let next = dense.len() as u32;
                    *dense.entry(id).or_insert(next)
                })
                .collect(),
        };
        let mut sizes = vec![[0; 2]; ids.map_or(labels.len(), |_| dense.len())];
        for (&group, &label) in group_of_row.iter().zip(labels) {
            sizes[group as usize][usize::from(label && stratified)] += 1;
        }
        Self { group_of_row, sizes }
    }

    pub(super) fn len(&self) -> usize {
        self.sizes.len()
    }

    fn rows(&self, group: usize) -> u32 {
        self.sizes[group][0] + self.sizes[group][1]
    }

    pub(super) fn split(&self, is_tested: impl Fn(usize) -> bool) -> Split {
        let (test, train) =
            (0..self.group_of_row.len()).partition(|&row| is_tested(self.group_of_row[row] as usize));
        Split { train, test }
    }

    /// The fold of each group: largest first, each goes where its own classes are scarcest.
    pub(super) fn deal(&self, k: usize, rng: &mut impl Rng) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.shuffle(rng);
        order.sort_by_key(|&group| Reverse(self.rows(group)));
        // Shares of each class rather than counts, so that a rare class weighs as much as a common one.
        let scale = [0, 1]
            .map(|class| self.sizes.iter().map(|size| f64::from(size[class])).sum::<f64>().max(1.0).powi(-2));
        let mut held = vec![[0.0; 2]; k];
        let mut folds = vec![0; self.len()];
        for group in order {
            let size = self.sizes[group].map(f64::from);
            let pull = [size[0] * scale[0], size[1] * scale[1]];
            let crowding = |[negative, positive]: [f64; 2]| {
                (pull[0] * negative + pull[1] * positive, negative + positive)
            };
            let fold = (1..k)
                .fold(0, |best, fold| if crowding(held[fold]) < crowding(held[best]) { fold } else { best });
            held[fold] = [held[fold][0] + size[0], held[fold][1] + size[1]];
            folds[group] = fold;
        }
        folds
    }

    /// Whether each group is tested.
    ///
    /// Dealing by size would always train on the most recurrent variants, and so never judge them.
    /// Instead each stratum's groups lie shuffled round a circle, and a random arc is tested.
    pub(super) fn hold_out(&self, share: f64, rng: &mut impl Rng) -> Vec<bool> {
        let mut held = vec![false; self.len()];
        let (negative, positive): (Vec<usize>, Vec<usize>) =
            (0..self.len()).partition(|&group| self.sizes[group][0] > self.sizes[group][1]);
        // Two lone groups, one per class, can only be split across the classes.
        let strata = if self.len() == 2 { vec![vec![0, 1]] } else { vec![negative, positive] };
        for mut groups in strata.into_iter().filter(|groups| groups.len() > 1) {
            groups.shuffle(rng);
            let circle: f64 = groups.iter().map(|&group| f64::from(self.rows(group))).sum();
            let mut position = rng.gen_range(0.0..circle).floor();
            for &group in &groups {
                let rows = f64::from(self.rows(group));
                held[group] = (position + rows / 2.0) % circle < (share * circle).round();
                position += rows;
            }
            if groups.iter().all(|&group| held[group] == held[groups[0]]) {
                held[groups[0]] ^= true;
            }
        }
        held
    }
}
