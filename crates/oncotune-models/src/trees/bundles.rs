//! Features that take few values together, and so can share one code.
//!
//! One-hot columns, or an amino acid and its chemistry, have no more combinations than a byte can
//! number. A histogram then takes one addition per row for the whole bundle, and each member's sums
//! follow from it. Those are exact, so bundling changes the time and never the tree.

use super::codes::Codes;
use super::cuts::Cuts;

/// A feature with more bins would rarely find room in a bundle.
pub(super) const MOST_BINS: u8 = 64;

/// Rows that each combination needs to repay the work of spreading it over the members at every node.
const ROWS_PER_CODE: usize = 32;

/// How many of the latest bundles a feature tries. Related columns tend to be neighbours.
const TRIES: usize = 4;

#[derive(Debug)]
pub(super) struct Bundle {
    /// Each row's combination, numbered from 1; padded like a column of bins.
    pub(super) codes: Vec<u8>,
    pub(super) members: Vec<Member>,
}

#[derive(Debug)]
pub(super) struct Member {
    pub(super) feature: usize,
    /// The feature's bin in each combination, the first of which has code 1.
    bins: Vec<u8>,
    /// The bin of most combinations. Its sum is what the others leave of the total.
    usual_bin: u8,
    /// The other combinations, each with its bin.
    unusual: Vec<(u8, u8)>,
}

impl Member {
    /// The feature's sums by bin, from the bundle's by code and their total.
    #[inline]
    pub(super) fn sums(&self, by_code: &[i64; 256], total: i64, by_bin: &mut [i64]) {
        by_bin.fill(0);
        let mut rest = total;
        for &(code, bin) in &self.unusual {
            by_bin[usize::from(bin)] += by_code[usize::from(code)];
            rest -= by_code[usize::from(code)];
        }
        by_bin[usize::from(self.usual_bin)] = rest;
    }
}

/// Bundles of two features or more, by first fit.
pub(super) fn find(codes: &Codes, cuts: &[Cuts], features: &[usize]) -> Vec<Bundle> {
    let most = (codes.rows() / ROWS_PER_CODE).min(u8::MAX.into());
    let mut bundles: Vec<Bundle> = Vec::new();
    for &feature in features.iter().filter(|&&feature| cuts[feature].last_bin() < MOST_BINS) {
        let join = |bundle: &mut Bundle| bundle.join(feature, &codes.column(feature)[..codes.rows()], most);
        if !bundles.iter_mut().rev().take(TRIES).any(join) {
            let mut bundle = Bundle { codes: vec![1; codes.padded_rows()], members: Vec::new() };
            if join(&mut bundle) {
                bundles.push(bundle);
            }
        }
    }
    bundles.retain(|bundle| bundle.members.len() > 1);
    for member in bundles.iter_mut().flat_map(|bundle| &mut bundle.members) {
        let mut counts = [0; MOST_BINS as usize];
        member.bins.iter().for_each(|&bin| counts[usize::from(bin)] += 1);
        member.usual_bin = (0..MOST_BINS).max_by_key(|&bin| counts[usize::from(bin)]).unwrap_or(0);
        let combinations = (1..=u8::MAX).zip(member.bins.iter().copied());
        member.unusual = combinations.filter(|&(_, bin)| bin != member.usual_bin).collect();
    }
    bundles
}

impl Bundle {
    pub(super) fn last_code(&self) -> usize {
        self.members[0].bins.len()
    }

    /// Takes the feature in, unless that makes more than `most` combinations.
    fn join(&mut self, feature: usize, column: &[u8], most: usize) -> bool {
        let mut renumbered = [[0; MOST_BINS as usize]; 256];
        let mut pairs = Vec::new();
        for (&code, &bin) in self.codes.iter().zip(column) {
            let new = &mut renumbered[usize::from(code)][usize::from(bin)];
            if *new == 0 {
                if pairs.len() == most {
                    return false;
                }
                pairs.push((code, bin));
                *new = pairs.len() as u8;
            }
        }
        for (code, &bin) in self.codes.iter_mut().zip(column) {
            *code = renumbered[usize::from(*code)][usize::from(bin)];
        }
        for member in &mut self.members {
            member.bins = pairs.iter().map(|&(code, _)| member.bins[usize::from(code) - 1]).collect();
        }
        self.members.push(Member {
            feature,
            bins: pairs.iter().map(|&(_, bin)| bin).collect(),
            usual_bin: 0,
            unusual: Vec::new(),
        });
        true
    }
}
