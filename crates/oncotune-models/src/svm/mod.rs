//! Support vector machines: the boundary with the widest margin between the classes.
//!
//! The C and nu forms are libsvm's, with row and class weights, and give its margins. Columns must
//! be finite, and should be scaled alike. A fit gives margins only, unless
//! [probabilities](SvmParams::probabilities) are asked for.
//!
//! ```
//! use linfa::prelude::{Dataset, Fit};
//! use ndarray::array;
//! use oncotune_models::{Classifier, Kernel, Svm};
//!
//! let x = array![[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]];
//! let data = Dataset::new(x.clone(), array![false, false, true, true]);
//! let svm = Svm::params().kernel(Kernel::Rbf { gamma: 1.0 }).c(10.0).fit(&data)?;
//! let margins = svm.scores(x.view())?;
//! assert!((margins[0] + 1.0).abs() < 0.01 && (margins[3] - 1.0).abs() < 0.01);
//! # Ok::<(), oncotune_models::Error>(())
//! ```
//!
//! # Method and cost
//!
//! The solver is sequential minimal optimisation with second-order working-set selection (Fan, Chen
//! and Lin 2005) and shrinking. Time grows with `rows · support vectors · columns`, and beyond that
//! with `c`; so does prediction, without `c`. Identical rows count once. Memory is a copy of the rows
//! and a [bounded cache](SvmParams::cache_megabytes): a large problem is solved some hundred rows at
//! a time. A linear kernel on more rows than columns is solved in the primal by an interior-point
//! method, in time that grows with `rows · columns²` alone. With `c`, only rows near the margin need that.
//!
//! Kernel values are made in `f32`, and in `f64` when the rows' range or the size of the
//! coefficients would let that rounding show in a margin.

mod dual;
mod fit;
mod gram;
mod interior;
mod kernel;
mod linear;
mod matrix;
mod model;
mod params;
mod rows;
mod smo;
mod solver;

pub use kernel::Kernel;
pub use model::Svm;
pub use params::{SvmParams, SvmValidParams};
pub use rows::SvmRows;

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::{Classifier, Logistic, Train, TrainingSet};
    use oncotune_simd::assert_same_everywhere;

    #[test]
    fn every_simd_level_and_thread_count_gives_the_same_bits() {
        // Logistic regression takes Newton's steps on the narrow table, and L-BFGS's on the wide one.
        [9, 30].into_iter().for_each(assert_same_bits);
    }

    fn assert_same_bits(columns: usize) {
        let x = Array2::from_shape_fn((600, columns), |(row, column)| ((row * (column + 3)) as f64).sin());
        let labels = Vec::from_iter(x.outer_iter().map(|row| row[0] + row[1] * row[2] + row[8] / 2.0 > 0.2));
        let rows = TrainingSet::new(x.view(), &labels).unwrap();
        assert_same_everywhere(|| {
            let sigmoid = Svm::params().kernel(Kernel::Sigmoid { gamma: 0.1, coef0: 0.0 });
            let params =
                [Svm::params().nu(0.4).cache_megabytes(1), sigmoid, Svm::params().kernel(Kernel::Linear)];
            let logistic = Logistic::params().train(&rows).unwrap().scores(x.view()).unwrap();
            (params.map(|params| params.train(&rows).unwrap().scores(x.view()).unwrap()), logistic)
        });
    }
}
