//! Parameter checks, and the linfa traits that every built-in model shares.

use std::fmt::Display;

use crate::{Error, Result};

/// Fails unless `holds`. State what must be true, so that NaN fails too.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: impl Display,
    expected: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Parameter { name, value: value.to_string(), expected }) }
}

/// Declares a model's builder around its checked parameters, and gives both linfa's traits and ours.
///
/// `$valid` supplies `Default`, `fn check(&self) -> Result<()>` and
/// `fn train(&self, &TrainingSet) -> Result<$model>`. Setters go on `$params`, and write to `self.0`.
macro_rules! model_params {
    ($(#[$doc:meta])* $params:ident($valid:ty) => $model:ty) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[must_use]
        pub struct $params($valid);

        impl $model {
            /// The default parameters, to adjust and then `fit` or `train`.
            pub fn params() -> $params {
                $params::default()
            }
        }

        impl linfa::ParamGuard for $params {
            type Checked = $valid;
            type Error = $crate::Error;

            fn check_ref(&self) -> $crate::Result<&$valid> {
                self.0.check().map(|()| &self.0)
            }

            fn check(self) -> $crate::Result<$valid> {
                self.0.check().map(|()| self.0)
            }
        }

        impl $crate::Train for $params {
            type Model = $model;

            fn train(&self, rows: &$crate::TrainingSet<'_>) -> $crate::Result<$model> {
                linfa::ParamGuard::check_ref(self)?.train(rows)
            }
        }

        impl<X, Y> linfa::traits::Fit<ndarray::ArrayBase<X, ndarray::Ix2>, ndarray::ArrayBase<Y, ndarray::Ix1>, $crate::Error>
            for $valid
        where
            X: ndarray::Data<Elem = f64>,
            Y: ndarray::Data<Elem = bool>,
        {
            type Object = $model;

            fn fit(
                &self,
                dataset: &linfa::DatasetBase<ndarray::ArrayBase<X, ndarray::Ix2>, ndarray::ArrayBase<Y, ndarray::Ix1>>,
            ) -> $crate::Result<$model> {
                self.train(&$crate::TrainingSet::from_dataset(dataset)?)
            }
        }

        /// linfa's `predict` cannot return an error, so it panics where
        /// [`Classifier::classes`](crate::Classifier::classes) returns one. Prefer that method.
        impl<X> linfa::traits::PredictInplace<ndarray::ArrayBase<X, ndarray::Ix2>, ndarray::Array1<bool>> for $model
        where
            X: ndarray::Data<Elem = f64>,
        {
            fn predict_inplace(&self, x: &ndarray::ArrayBase<X, ndarray::Ix2>, y: &mut ndarray::Array1<bool>) {
                *y = $crate::Classifier::classes(self, x.view()).unwrap_or_else(|error| panic!("{error}"));
            }

            fn default_target(&self, x: &ndarray::ArrayBase<X, ndarray::Ix2>) -> ndarray::Array1<bool> {
                ndarray::Array1::default(x.nrows())
            }
        }
    };
}
pub(crate) use model_params;
