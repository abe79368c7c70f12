use std::any::Any;
use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, ArrayView2};
use oncotune_models::{self as models, Classifier};
use serde::{Serialize, Serializer};

use super::{Pipeline, file};

/// The kind of a model that is not built in.
const CUSTOM: &str = "custom";

trait Model: Classifier + Any {}
impl<M: Classifier + Any> Model for M {}

/// A classifier of any type. It can be saved and loaded if that type is built in.
#[derive(Clone)]
pub struct AnyModel(Arc<dyn Model>);

/// Lists each built-in model with the name that it has in files. Those names never change.
macro_rules! built_in {
    ($($kind:literal => $model:ty,)*) => {
        pub(super) fn kind_of(model: &dyn Any) -> &'static str {
            $(if model.is::<$model>() { return $kind; })*
            model.downcast_ref::<AnyModel>().map_or(CUSTOM, AnyModel::kind)
        }

        pub(super) fn parse(kind: &str, body: &str) -> Option<serde_json::Result<Pipeline>> {
            match kind {
                $($kind => Some(file::parse::<$model>(body).map(Pipeline::into_any)),)*
                _ => None,
            }
        }

        impl Serialize for AnyModel {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $(if let Some(model) = self.downcast_ref::<$model>() { return model.serialize(serializer); })*
                Err(serde::ser::Error::custom("the model is not built in; give the pipeline its type with `downcast`, and save that"))
            }
        }
    };
}

built_in! {
    "adaboost" => models::AdaBoost,
    "bernoulli_bayes" => models::BernoulliBayes,
    "booster" => models::Booster,
    "cart" => models::Cart,
    "discriminant" => models::Discriminant,
    "forest" => models::Forest,
    "logistic" => models::Logistic,
    "neighbours" => models::Neighbours,
    "perceptron" => models::Perceptron,
    "rule_tree" => models::RuleTree,
    "svm" => models::Svm,
}

/// The model as a `T`, whether or not it is wrapped.
pub(super) fn downcast<T: Classifier + 'static>(model: &dyn Any) -> Option<&T> {
    model.downcast_ref().or_else(|| model.downcast_ref::<AnyModel>()?.downcast_ref())
}

impl AnyModel {
    /// Wraps a fitted model.
    pub fn new(model: impl Classifier + 'static) -> Self {
        match (&model as &dyn Any).downcast_ref::<Self>() {
            Some(wrapped) => wrapped.clone(),
            None => Self(Arc::new(model)),
        }
    }

    /// The model's name in saved files, such as `booster` or `svm`; `custom` if it is not built in.
    pub fn kind(&self) -> &'static str {
        kind_of(&*self.0 as &dyn Any)
    }

    /// The model, if it is an `M`.
    pub fn downcast_ref<M: Classifier + 'static>(&self) -> Option<&M> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl Classifier for AnyModel {
    fn scores(&self, x: ArrayView2<'_, f64>) -> models::Result<Array1<f64>> {
        self.0.scores(x)
    }

    fn probability_of(&self, score: f64) -> Option<f64> {
        self.0.probability_of(score)
    }

    fn classes(&self, x: ArrayView2<'_, f64>) -> models::Result<Array1<bool>> {
        self.0.classes(x)
    }

    fn warning(&self) -> Option<String> {
        self.0.warning()
    }
}

impl fmt::Debug for AnyModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyModel({})", self.kind())
    }
}
