//! A sum of trees: what every tree model is once it is fitted.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::codes::{Codes, TILE};
use super::cuts::{Cuts, MAX_CUTS};
use super::router::{Router, Test};
use super::shap::{self, ShapValues};
use super::tree::{Node, Split, Subtree, Tree};
use super::walk::Walker;
use crate::classifier::{for_each_chunk, require_width};
use crate::{Error, Result};

/// Rows that are binned together and stay in cache while every tree scores them.
const CHUNK: usize = 8 * TILE;

/// Fewer rows than this are scored one by one.
const FEW_ROWS: usize = 12;

/// The most columns that a saved model may claim.
const MAX_FEATURES: usize = 1 << 26;

/// How to measure what a feature does in a model's trees. The names are XGBoost's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Importance {
    /// The number of splits on the feature.
    Weight,
    /// The mean gain of those splits.
    Gain,
    /// The mean cover of those splits: the hessians of their rows or, in a forest, their weights.
    Cover,
    /// The gain of all those splits together. In a forest it is proportional to the decrease in impurity.
    TotalGain,
}

/// A base score, plus one leaf from each tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub(crate) struct Ensemble {
    features: usize,
    base_score: f64,
    trees: Vec<Tree>,
    /// The features that the trees use, ascending, each cut at just the trees' thresholds.
    #[serde(skip)]
    columns: Vec<(usize, Cuts)>,
    /// The trees in the forms that score rows. Each is compiled when it is first needed.
    #[serde(skip)]
    router: OnceLock<Router>,
    #[serde(skip)]
    walker: OnceLock<Walker>,
    /// Whether the trees take fewer steps on a row than binning it would take values.
    #[serde(skip)]
    reads_little: bool,
}

impl PartialEq for Ensemble {
    fn eq(&self, other: &Self) -> bool {
        (self.features, self.base_score, &self.trees) == (other.features, other.base_score, &other.trees)
    }
}

#[derive(Deserialize)]
struct Saved {
    features: usize,
    base_score: f64,
    trees: Vec<Tree>,
}

impl TryFrom<Saved> for Ensemble {
    type Error = Error;

    fn try_from(Saved { features, base_score, trees }: Saved) -> Result<Self> {
        if trees.is_empty() || !(1..=MAX_FEATURES).contains(&features) {
            return Err(Error::Corrupt(format!("it has {} trees and {features} features", trees.len())));
        }
        if let Some(split) = trees.iter().flat_map(Tree::splits).find(|split| split.feature >= features) {
            return Err(Error::Corrupt(format!("a tree splits on feature {} of {features}", split.feature)));
        }
        if !trees
            .iter()
            .flat_map(Tree::leaf_values)
            .fold(base_score.abs(), |sum, leaf| sum + leaf.abs())
            .is_finite()
        {
            return Err(Error::Corrupt("its scores could overflow".into()));
        }
        Self::new(features, base_score, trees)
    }
}

impl Ensemble {
    pub(crate) fn new(features: usize, base_score: f64, trees: Vec<Tree>) -> Result<Self> {
        let mut thresholds = BTreeMap::<usize, foldhash::HashSet<u64>>::new();
        for split in trees.iter().flat_map(Tree::splits) {
            thresholds.entry(split.feature).or_default().insert((split.threshold + 0.0).to_bits());
        }
        let mut columns = Vec::with_capacity(thresholds.len());
        for (feature, bits) in thresholds {
            let mut cuts: Vec<f64> =
                bits.into_iter().map(f64::from_bits).filter(|cut| cut.is_finite()).collect();
            if cuts.len() > MAX_CUTS {
                return Err(Error::Corrupt(format!("feature {feature} has more than {MAX_CUTS} thresholds")));
            }
            cuts.sort_unstable_by(f64::total_cmp);
            columns.push((feature, Cuts::new(&cuts)));
        }
        let mut steps = trees.iter().scan(0, |steps, tree| {
            *steps += tree.subtrees()[0].depth;
            Some(*steps)
        });
        let reads_little = steps.all(|steps| steps < columns.len());
        let (router, walker) = (OnceLock::new(), OnceLock::new());
        Ok(Self { features, base_score, trees, columns, router, walker, reads_little })
    }

    pub(crate) fn base_score(&self) -> f64 {
        self.base_score
    }

    pub(crate) fn trees(&self) -> &[Tree] {
        &self.trees
    }

    pub(crate) fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        require_width(x, self.features)?;
        if x.nrows() < FEW_ROWS || self.reads_little {
            let features = || self.columns.iter().map(|&(feature, _)| feature).collect();
            let walker = self.walker.get_or_init(|| Walker::new(&self.trees, features()));
            let mut scores = vec![self.base_score; x.nrows()];
            for_each_chunk(&mut scores, TILE, |first, scores| walker.add_scores(x, first, scores));
            return Ok(scores.into());
        }
        let router =
            self.router.get_or_init(|| Router::new(&self.trees, &|split| locate(&self.columns, split)));
        let mut scores = vec![0.0; x.nrows().next_multiple_of(TILE)];
        for_each_chunk(&mut scores, CHUNK, |first, scores| {
            scores.fill(self.base_score);
            router.add_scores(&self.bin(x, first, CHUNK), 0, scores);
        });
        scores.truncate(x.nrows());
        Ok(scores.into())
    }

    pub(crate) fn shap_values(&self, x: ArrayView2<'_, f64>) -> Result<ShapValues> {
        require_width(x, self.features)?;
        let mut values = Array2::zeros(x.dim());
        // Every chunk prepares the trees anew, so chunks are as large as the threads allow.
        let size = x.nrows().div_ceil(rayon::current_num_threads()).clamp(TILE / 2, CHUNK);
        let chunks: Vec<_> = values.axis_chunks_iter_mut(Axis(0), size).collect();
        chunks.into_par_iter().enumerate().for_each(|(chunk, mut values)| {
            let codes = self.bin(x, chunk * size, size);
            let found = shap::explain(&self.trees, &|split| locate(&self.columns, split), &codes);
            for (&(feature, _), found) in self.columns.iter().zip(found.rows()) {
                values.column_mut(feature).assign(&found.slice(s![..codes.rows()]));
            }
        });
        Ok(ShapValues { base: self.base_score + self.trees.iter().map(shap::mean_leaf).sum::<f64>(), values })
    }

    /// The columns that the trees use, for up to `count` rows from `first` on.
    fn bin(&self, x: ArrayView2<'_, f64>, first: usize, count: usize) -> Codes {
        let columns: Vec<_> = self.columns.iter().map(|(feature, cuts)| (*feature, cuts)).collect();
        Codes::new(x, &Vec::from_iter(first..x.nrows().min(first + count)), &columns)
    }

    pub(crate) fn importance(&self, kind: Importance) -> Array1<f64> {
        let (mut totals, mut counts) = (Array1::zeros(self.features), Array1::<f64>::zeros(self.features));
        for tree in &self.trees {
            for (node, Subtree { cover, .. }) in tree.nodes().iter().zip(tree.subtrees()) {
                if let Node::Split(split) = node {
                    counts[split.feature] += 1.0;
                    totals[split.feature] += if kind == Importance::Cover { cover } else { split.gain };
                }
            }
        }
        match kind {
            Importance::Weight => counts,
            Importance::TotalGain => totals,
            Importance::Gain | Importance::Cover => totals / counts.mapv(|count| count.max(1.0)),
        }
    }
}

/// The column that a split reads, and its test on that column.
fn locate(columns: &[(usize, Cuts)], split: &Split) -> (usize, Test) {
    let column = columns.partition_point(|&(feature, _)| feature < split.feature);
    (column, Test::of(split, &columns[column].1))
}
