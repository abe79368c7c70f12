//! The rounds of boosting, one at a time.

use fearless_simd::dispatch;
use ndarray::Array1;
use oncotune_simd as simd;
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::gradients::{RowSample, logistic};
use super::{Booster, BoosterValidParams};
use crate::trees::{
    BinnedRows, Codes, Ensemble, Gradient, Grower, Histograms, Layout, Router, RowBuffer, Rules, Spares,
    TILE, Tree,
};
use crate::{Result, logit};

/// Rows whose scores are updated and then differentiated while they are in cache.
const CHUNK: usize = 16 * TILE;

/// Chunks that pay for a thread.
const CHUNKS_TO_SHARE: usize = 4;

/// A smaller gain is taken for rounding error, as in XGBoost.
const LEAST_GAIN: f64 = 1e-6;

pub(super) struct Trainer<'a> {
    params: &'a BoosterValidParams,
    data: &'a BinnedRows,
    rules: Rules,
    base_score: f64,
    rng: Xoshiro256PlusPlus,
    /// The scores of the training rows, short of `last_tree`.
    scores: Vec<f64>,
    last_tree: Router,
    gradients: Vec<Gradient>,
    /// For [`RowSample`]; empty if rows are not sampled.
    spreads: Vec<f32>,
    /// Every feature, after the number of trees that have drawn it.
    draws: Vec<(usize, usize)>,
    /// The features that `layout` holds.
    features: Vec<usize>,
    layout: Layout<'a>,
    spares: Spares,
    rows: RowBuffer,
    held_out: Option<&'a Codes>,
    held_out_scores: Vec<f64>,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        params: &'a BoosterValidParams,
        data: &'a BinnedRows,
        held_out: Option<&'a Codes>,
    ) -> Self {
        let base_score = logit(params.base_probability.unwrap_or(data.prevalence));
        // Any amount above the limit already outweighs all the rows.
        let in_units = |amount: f64| (amount / data.weight_unit).min(1e40);
        let rules = Rules {
            max_depth: params.max_depth,
            l1: in_units(params.l1),
            l2: in_units(params.l2),
            min_child_hessian: in_units(params.min_child_weight),
            min_gain: in_units(params.min_split_gain.max(LEAST_GAIN)),
            learning_rate: params.learning_rate,
        };
        let copies = if params.row_sample < 1.0 { &data.copies[..] } else { &[] };
        Self {
            params,
            data,
            rules,
            base_score,
            rng: Xoshiro256PlusPlus::seed_from_u64(params.seed),
            scores: vec![base_score; data.codes.padded_rows()],
            last_tree: Router::default(),
            gradients: vec![[0.0; 2]; data.codes.padded_rows()],
            spreads: copies.iter().map(|copies| copies.max(1.0).sqrt().recip()).collect(),
            draws: (0..data.features()).map(|feature| (0, feature)).collect(),
            features: Vec::new(),
            layout: Layout::default(),
            spares: Spares::default(),
            rows: RowBuffer::default(),
            held_out,
            held_out_scores: vec![base_score; held_out.map_or(0, Codes::padded_rows)],
        }
    }

    pub(super) fn next_tree(&mut self) -> Tree {
        let mass = self.update_gradients();
        self.draw_features();
        let Self { data, rules, .. } = *self;
        let histograms = (!data.is_lopsided)
            .then(|| Histograms::new(&self.layout, &self.spares, &self.gradients, mass, &rules));
        let grower = Grower {
            data,
            gradients: &self.gradients,
            features: &self.features,
            rules,
            histograms,
            draw: None,
        };
        let tree = grower.grow(&mut self.rows);
        self.last_tree = Router::of_tree(&tree, &data.cuts);
        if let Some(codes) = self.held_out {
            let chunks = self.held_out_scores.par_chunks_mut(CHUNK).enumerate().with_min_len(CHUNKS_TO_SHARE);
            chunks.for_each(|(chunk, scores)| self.last_tree.add_scores(codes, chunk * CHUNK, scores));
        }
        tree
    }

    /// Grows more trees without keeping them, and returns the scores of the held-out rows.
    pub(super) fn score_after(&mut self, rounds: usize) -> Array1<f64> {
        rayon::scope(|_| (0..rounds).for_each(|_| drop(self.next_tree())));
        self.held_out_scores().to_vec().into()
    }

    /// The scores of the held-out rows under the trees so far.
    pub(super) fn held_out_scores(&self) -> &[f64] {
        &self.held_out_scores[..self.held_out.map_or(0, Codes::rows)]
    }

    pub(super) fn finish(self, trees: Vec<Tree>) -> Result<Booster> {
        Ensemble::new(self.data.features(), self.base_score, trees).map(Booster)
    }

    /// Adds the last tree to the scores, differentiates the loss there, and returns the gradients' mass.
    fn update_gradients(&mut self) -> f64 {
        let share = self.params.row_sample as f32;
        let sample = (!self.spreads.is_empty()).then(|| RowSample {
            share,
            spreads: &self.spreads,
            key: self.rng.r#gen(),
        });
        let chunks = self.scores.par_chunks_mut(CHUNK).zip(self.gradients.par_chunks_mut(CHUNK));
        let masses = chunks.enumerate().with_min_len(CHUNKS_TO_SHARE).map(|(chunk, (scores, gradients))| {
            let first = chunk * CHUNK;
            self.last_tree.add_scores(&self.data.codes, first, scores);
            let (weights, sample) =
                (&self.data.signed_weights[first..], sample.map(|sample| sample.skip(first)));
            dispatch!(simd::level(), simd => logistic(simd, scores, weights, sample, gradients))
        });
        masses.collect::<Vec<f64>>().iter().sum()
    }

    fn draw_features(&mut self) {
        let all = self.data.features();
        let wanted = ((self.params.column_sample * all as f64 + 1e-9) as usize).max(1);
        let mut features = self.data.varying.clone();
        if wanted < all {
            let mut is_drawn = vec![false; all];
            // The features take turns: by chance alone, a useful one could sit out many trees in a row.
            self.draws.shuffle(&mut self.rng);
            self.draws.sort_by_key(|&(count, _)| count);
            for (count, feature) in &mut self.draws[..wanted] {
                (*count, is_drawn[*feature]) = (*count + 1, true);
            }
            features.retain(|&feature| is_drawn[feature]);
        }
        if features != self.features {
            self.layout.arrange(self.data, &features);
            self.features = features;
        }
    }
}
