//! Any linfa classifier as a [`Train`], so that it can be tuned and evaluated like the built-in models.
//!
//! ```
//! use ndarray::array;
//! use oncotune_models::{Classifier, Linfa, Train, TrainingSet};
//!
//! let x = array![[0.00001], [0.000011], [0.000012], [0.000013]];
//! let rows = TrainingSet::new(x.view(), &[false, false, true, true])?;
//! let tree = Linfa::tree(linfa_trees::DecisionTree::params()).train(&rows)?;
//! assert_eq!(tree.classes(x.view())?, array![false, false, true, true]);
//! # Ok::<(), oncotune_models::Error>(())
//! ```
//!
//! # Guards
//!
//! | In linfa 0.8 | Here |
//! |---|---|
//! | A missing value or a single class gives a broken model, a panic or a stack overflow | An error, before linfa sees the rows |
//! | A matrix of the wrong width, or another fault, panics | An error |
//! | Many models ignore row weights | Whole weights become copies, and others are an error |
//! | Trees merge values closer than 1e-5, and settle tied leaves at random | [`Linfa::tree`] gives them ranks, and weights that cannot tie |
//! | linfa-svm's shrinking and nu form are wrong, it takes a NaN `C`, and it keeps every pair of rows | An error that says what to use |
//! | linfa-svm calibrates on its training rows | Scores only; a `Pipeline` calibrates on held-out rows |

use std::any::{Any, type_name};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

use linfa::Dataset;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::classifier::{require_finite, require_width};
use crate::distinct::select_rows;
use crate::{Classifier, Error, Result, Train, TrainingSet};

/// The most cells that copies of weighted rows may fill.
const MOST_COPIED_CELLS: f64 = 1e8;

/// How scores are read from a linfa model `M`. They must rise with the positive class.
pub trait Scoring<M> {
    /// One score per row, above 0 for the positive class.
    fn scores(model: &M, x: &Array2<f64>) -> Array1<f64>;
}

/// Scores of 1 and -1, from the predicted class. Every linfa classifier has these.
#[derive(Clone, Copy, Debug)]
pub struct Votes;

impl<M: PredictInplace<Array2<f64>, Array1<bool>>> Scoring<M> for Votes {
    fn scores(model: &M, x: &Array2<f64>) -> Array1<f64> {
        let mut classes = model.default_target(x);
        model.predict_inplace(x, &mut classes);
        classes.mapv(|positive| if positive { 1.0 } else { -1.0 })
    }
}

/// The parameters `P` of a linfa classifier whose error is `E`, with scores read by `S`.
#[derive(Debug)]
#[must_use]
pub struct Linfa<P, E, S = Votes> {
    params: P,
    is_tree: bool,
    types: PhantomData<fn() -> (E, S)>,
}

impl<P: Clone, E, S> Clone for Linfa<P, E, S> {
    fn clone(&self) -> Self {
        Self { params: self.params.clone(), ..*self }
    }
}

impl<P: Fit<Array2<f64>, Array1<bool>, E>, E: std::error::Error + From<linfa::Error>> Linfa<P, E> {
    /// Wraps a linfa classifier's parameters, checked or not.
    pub fn new(params: P) -> Self {
        Self { params, is_tree: false, types: PhantomData }
    }

    /// Reads scores another way than by [`Votes`], whose two values make a coarse ROC curve.
    pub fn scored_by<S: Scoring<P::Object>>(self) -> Linfa<P, E, S> {
        Linfa { params: self.params, is_tree: self.is_tree, types: PhantomData }
    }
}

impl<P: Fit<Array2<f64>, Array1<bool>, linfa::Error>> Linfa<P, linfa::Error> {
    /// Wraps a model that uses row weights and only the order of a column's values, as linfa-trees does.
    pub fn tree(params: P) -> Self {
        Self { is_tree: true, ..Self::new(params) }
    }
}

impl<P, E, S> Train for Linfa<P, E, S>
where
    P: Fit<Array2<f64>, Array1<bool>, E, Object: Send + Sync> + Any + Send + Sync,
    E: std::error::Error + From<linfa::Error>,
    S: Scoring<P::Object>,
{
    type Model = LinfaModel<P::Object, S>;

    fn train(&self, rows: &TrainingSet<'_>) -> Result<Self::Model> {
        require_finite(rows.x())?;
        let (dataset, ranks) = if self.is_tree { ranked(rows) } else { (copied(rows)?, Ranks::default()) };
        #[cfg(feature = "linfa-svm")]
        svm::refuse_faulty(&self.params, dataset.records.nrows())?;
        let inner = guarded::<P, _>(|| self.params.fit(&dataset))?.map_err(|error| failure::<P>(&error))?;
        let model = LinfaModel { inner, columns: rows.x().ncols(), ranks, scoring: PhantomData };
        // A broken fit shows in its scores.
        model.scores(rows.x().slice(ndarray::s![..1, ..]))?;
        Ok(model)
    }
}

type Rows = Dataset<f64, bool, ndarray::Ix1>;

fn select(rows: &TrainingSet<'_>, chosen: &[usize]) -> Rows {
    Dataset::new(select_rows(rows.x(), chosen), chosen.iter().map(|&row| rows.labels()[row]).collect())
}

/// Each row as many times as its weight.
fn copied(rows: &TrainingSet<'_>) -> Result<Rows> {
    let (count, columns) = rows.x().dim();
    let total: f64 = rows.class_weights().iter().sum();
    let fraction = (0..count).map(|row| rows.weight(row)).find(|weight| weight.fract() != 0.0);
    if fraction.is_some() || (total > count as f64 && total * columns as f64 > MOST_COPIED_CELLS) {
        let value = fraction.map_or(format!("{total} in all"), |weight| weight.to_string());
        let expected = "small whole numbers, since a linfa model is given copies of rows instead";
        return Err(Error::Parameter { name: "weights", value, expected });
    }
    let copies = (0..count).flat_map(|row| std::iter::repeat_n(row, rows.weight(row) as usize));
    Ok(select(rows, &Vec::from_iter(copies)))
}

/// The rows that have weight, as ranks, with weights that `f32` adds exactly and that rarely tie.
fn ranked(rows: &TrainingSet<'_>) -> (Rows, Ranks) {
    let kept = Vec::from_iter((0..rows.labels().len()).filter(|&row| rows.weight(row) > 0.0));
    let mut dataset = select(rows, &kept);
    let ranks = Ranks::of(&dataset.records);
    ranks.apply(&mut dataset.records);
    // Whole multiples of `unit` stay exact up to 2^24 of it. One more on each negative row settles ties.
    let unit = (rows.class_weights().iter().sum::<f64>().log2().ceil() - 23.0).exp2();
    let weight = |&row: &usize| ((rows.weight(row) / unit).ceil() + f64::from(!rows.labels()[row])) * unit;
    dataset.weights = kept.iter().map(|row| weight(row) as f32).collect();
    (dataset, ranks)
}

/// Per column, the values at which the rank rises by one: halfway between neighbouring training values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Ranks(Vec<Vec<f64>>);

impl Ranks {
    fn of(x: &Array2<f64>) -> Self {
        let steps = x.columns().into_iter().map(|column| {
            let mut values = column.to_vec();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            values.windows(2).map(|pair| between(pair[0], pair[1])).collect()
        });
        Self(steps.collect())
    }

    fn apply(&self, x: &mut Array2<f64>) {
        for (mut column, steps) in x.columns_mut().into_iter().zip(&self.0) {
            column.mapv_inplace(|value| steps.partition_point(|&step| step < value) as f64);
        }
    }
}

/// A threshold that has `low` on its left and `high` on its right.
pub(crate) fn between(low: f64, high: f64) -> f64 {
    low.midpoint(high).min(high.next_down())
}

fn guarded<M, T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        failure::<M>(&text.unwrap_or("it panicked"))
    })
}

fn failure<M>(cause: &dyn std::fmt::Display) -> Error {
    Error::Numerical(format!("`{}` failed: {cause}", type_name::<M>()))
}

/// A fitted linfa model. It gives scores but no probabilities, and saves whenever `M` does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinfaModel<M, S = Votes> {
    inner: M,
    columns: usize,
    ranks: Ranks,
    #[serde(skip)]
    scoring: PhantomData<fn() -> S>,
}

impl<M, S> LinfaModel<M, S> {
    /// linfa's own model. After [`Linfa::tree`], its thresholds are ranks.
    pub fn inner(&self) -> &M {
        &self.inner
    }
}

impl<M: Send + Sync, S: Scoring<M>> Classifier for LinfaModel<M, S> {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        require_width(x, self.columns)?;
        require_finite(x)?;
        let mut x = x.as_standard_layout().into_owned();
        self.ranks.apply(&mut x);
        let scores = guarded::<M, _>(|| S::scores(&self.inner, &x))?;
        if scores.len() != x.nrows() || !scores.iter().all(|score| score.is_finite()) {
            return Err(failure::<M>(&"it did not give one finite score per row"));
        }
        Ok(scores)
    }

    fn probability_of(&self, _: f64) -> Option<f64> {
        None
    }
}

#[cfg(feature = "linfa-svm")]
pub use svm::Margins;

#[cfg(feature = "linfa-svm")]
mod svm {
    use linfa::ParamGuard;
    use linfa_svm::{Svm, SvmError, SvmParams, SvmValidParams};

    use super::{Any, Array1, Array2, Linfa, Result, Scoring};
    use crate::params::require;

    /// 800 MB of kernel values.
    const MOST_ROWS: usize = 10_000;

    /// linfa-svm's decision values.
    #[derive(Clone, Copy, Debug)]
    pub struct Margins;

    impl Scoring<Svm<f64, bool>> for Margins {
        fn scores(model: &Svm<f64, bool>, x: &Array2<f64>) -> Array1<f64> {
            x.outer_iter().map(|row| model.weighted_sum(&row) - model.rho).collect()
        }
    }

    impl Linfa<SvmParams<f64, bool>, SvmError, Margins> {
        /// Wraps linfa-svm, scored by its margins. Its `gaussian_kernel` takes `1 / gamma`.
        pub fn svm(params: SvmParams<f64, bool>) -> Self {
            Linfa::new(params).scored_by()
        }
    }

    pub(super) fn refuse_faulty(params: &dyn Any, rows: usize) -> Result<()> {
        let unchecked =
            params.downcast_ref::<SvmParams<f64, bool>>().and_then(|params| params.check_ref().ok());
        let Some(params) = unchecked.or(params.downcast_ref::<SvmValidParams<f64, bool>>()) else {
            return Ok(());
        };
        require(!params.solver_params().shrinking, "shrinking", true, "off: linfa-svm's gives wrong models")?;
        if let Some((nu, _)) = params.nu() {
            require(
                false,
                "nu_weight",
                nu,
                "unset: linfa-svm's nu form is wrong; use `Svm::params().nu(..)`",
            )?;
        }
        for c in params.c().into_iter().flat_map(<[f64; 2]>::from) {
            require(c.is_finite(), "pos_neg_weights", c, "finite and above 0")?;
        }
        require(rows <= MOST_ROWS, "rows", rows, "at most 10,000: linfa-svm keeps every pair; use `Svm`")
    }
}
