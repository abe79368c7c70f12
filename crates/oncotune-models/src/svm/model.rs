//! A fitted SVM, and its saved form.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::Kernel;
use super::gram::{Expansion, Frame, Gram};
use crate::classifier::{require_finite, require_width};
use crate::distinct::select_rows;
use crate::logistic::{linear_scores, require_finite_scores};
use crate::{Calibration, Classifier, Error, Result};

/// A fitted support vector machine.
///
/// Its scores are margins: 0 on the boundary, and about ±1 at the nearest well-classified rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Svm {
    boundary: Boundary,
    intercept: f64,
    converged: bool,
    pub(super) calibration: Option<Calibration>,
}

#[derive(Clone, Debug)]
pub(super) enum Boundary {
    /// A coefficient per column.
    Linear(Vec<f64>),
    Curved(Arc<Support>),
}

#[derive(Debug)]
pub(super) struct Support {
    kernel: Kernel,
    vectors: Array2<f64>,
    coefficients: Vec<f64>,
    /// The same function, laid out for speed.
    expansion: Expansion,
}

impl Boundary {
    /// The boundary that a coefficient per row of `x` gives.
    pub(super) fn around(kernel: Kernel, x: ArrayView2<'_, f64>, coefficients: &[f64]) -> Self {
        let (rows, coefficients): (Vec<_>, Vec<f64>) =
            coefficients.iter().enumerate().filter(|&(_, &value)| value != 0.0).unzip();
        let vectors = select_rows(x, &rows);
        if kernel == Kernel::Linear {
            let terms = vectors * ndarray::aview1(&coefficients).insert_axis(Axis(1));
            return Self::Linear(terms.sum_axis(Axis(0)).to_vec());
        }
        let frame = Frame::new(vectors.view(), kernel.is_radial());
        let gram = Gram { kernel, frame: &frame, in_f64: kernel.needs_f64(frame.reach, &coefficients) };
        let expansion = gram.expansion(vectors.view(), &Vec::from_iter(0..rows.len()), &coefficients);
        Self::Curved(Arc::new(Support { kernel, vectors, coefficients, expansion }))
    }
}

impl Svm {
    pub(super) fn new(boundary: Boundary, intercept: f64, converged: bool) -> Result<Self> {
        let svm = Self { boundary, intercept, converged, calibration: None };
        if svm.coefficients().iter().chain([&intercept]).all(|value| value.is_finite()) {
            return Ok(svm);
        }
        Err(Error::Numerical("the SVM's coefficients are not finite; scale the columns, or lower `c`".into()))
    }

    /// The kernel, with the `gamma` that was chosen if none was given.
    pub fn kernel(&self) -> Kernel {
        match &self.boundary {
            Boundary::Linear(_) => Kernel::Linear,
            Boundary::Curved(support) => support.kernel,
        }
    }

    /// The training rows that shape the boundary. A linear model keeps none.
    pub fn support_vectors(&self) -> Option<ArrayView2<'_, f64>> {
        match &self.boundary {
            Boundary::Linear(_) => None,
            Boundary::Curved(support) => Some(support.vectors.view()),
        }
    }

    /// The factor on each support vector's kernel or, in a linear model, on each column.
    pub fn coefficients(&self) -> &[f64] {
        match &self.boundary {
            Boundary::Linear(coefficients) => coefficients,
            Boundary::Curved(support) => &support.coefficients,
        }
    }

    /// The constant in every score.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// Whether the solver reached its tolerance, rather than its limit on iterations.
    pub fn converged(&self) -> bool {
        self.converged
    }
}

impl Classifier for Svm {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        let support = match &self.boundary {
            Boundary::Linear(coefficients) => return linear_scores(x, coefficients, self.intercept),
            Boundary::Curved(support) => support,
        };
        require_width(x, support.vectors.ncols())?;
        require_finite(x)?;
        let mut scores = vec![self.intercept; x.nrows()];
        support.expansion.add_to(x, &Vec::from_iter(0..x.nrows()), &mut scores);
        require_finite_scores(x, scores.into())
    }

    fn probability_of(&self, score: f64) -> Option<f64> {
        self.calibration.as_ref().map(|calibration| calibration.apply(score))
    }

    fn warning(&self) -> Option<String> {
        if !self.converged {
            let advice = "scale the columns, lower `c`, or raise `max_iterations`";
            return Some(format!("the SVM stopped at its iteration limit before it converged; {advice}"));
        }
        let variances = self.support_vectors()?.var_axis(Axis(0), 0.0);
        let total = variances.sum();
        let widest = variances.iter().position(|&variance| 0.999 * total < variance && variance < total)?;
        Some(format!(
            "column {widest} is on so large a scale that the SVM ignores the others; scale the columns"
        ))
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    kernel: Kernel,
    columns: usize,
    /// Absent from a linear model, whose coefficients are those of the columns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    support_vectors: Vec<Vec<f64>>,
    coefficients: Vec<f64>,
    intercept: f64,
    converged: bool,
    calibration: Option<Calibration>,
}

impl From<Svm> for Saved {
    fn from(svm: Svm) -> Self {
        let vectors = svm.support_vectors();
        Self {
            kernel: svm.kernel(),
            columns: vectors.map_or(svm.coefficients().len(), |vectors| vectors.ncols()),
            support_vectors: vectors
                .iter()
                .flat_map(|vectors| vectors.outer_iter())
                .map(|row| row.to_vec())
                .collect(),
            coefficients: svm.coefficients().to_vec(),
            intercept: svm.intercept,
            converged: svm.converged,
            calibration: svm.calibration.clone(),
        }
    }
}

impl TryFrom<Saved> for Svm {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let Saved { kernel, columns, support_vectors: vectors, coefficients, .. } = saved;
        kernel.check()?;
        let linear = kernel == Kernel::Linear;
        let well_formed = columns > 0
            && vectors.is_empty() == linear
            && coefficients.len() == if linear { columns } else { vectors.len() }
            && vectors
                .iter()
                .all(|vector| vector.len() == columns && vector.iter().all(|value| value.is_finite()));
        if !well_formed {
            return Err(Error::Corrupt(format!(
                "an SVM of {columns} columns needs finite support vectors of that width, and a coefficient for each"
            )));
        }
        let boundary = if linear {
            Boundary::Linear(coefficients)
        } else {
            let x = Array2::from_shape_fn((vectors.len(), columns), |(row, column)| vectors[row][column]);
            Boundary::around(kernel, x.view(), &coefficients)
        };
        Ok(Self { calibration: saved.calibration, ..Self::new(boundary, saved.intercept, saved.converged)? })
    }
}
