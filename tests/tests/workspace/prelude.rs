//! The prelude alone is enough to fit models on arrays.

use approx::assert_abs_diff_eq;
use oncotune::ndarray::{Array1, array};
use oncotune::prelude::*;

#[test]
fn a_booster_and_an_svm_fit_a_linfa_dataset() -> oncotune::Result<()> {
    let x = array![[-1.0], [1.0]];
    let data = Dataset::new(x.clone(), array![false, true]);

    // One leaf each, with gradient ±1/2, hessian 1/4 and the default L2 penalty of 1.
    let booster =
        Booster::params().rounds(1).max_depth(6).learning_rate(1.0).min_child_weight(0.0).fit(&data)?;
    let probabilities: Array1<f64> = booster.probabilities(x.view())?;
    assert_abs_diff_eq!(probabilities[1], 1.0 / (1.0 + (-0.5_f64 / 1.25).exp()), epsilon = 1e-6);

    // Both multipliers stop at C, so the margin is K(x, x) - K(x, -x).
    let svm = Svm::params().kernel(Kernel::Rbf { gamma: 0.05 }).c(1.0).fit(&data)?;
    let margins: Array1<f64> = svm.scores(x.view())?;
    assert_abs_diff_eq!(margins[1], 1.0 - (-0.2_f64).exp(), epsilon = 1e-3);
    Ok(())
}
