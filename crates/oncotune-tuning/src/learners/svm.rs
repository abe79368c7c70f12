use oncotune_models::svm::SvmRows;
use oncotune_models::{ClassWeight, Classifier, Kernel, Svm, SvmParams};
use oncotune_optimizers::{Candidate, Space};

use crate::error::require;
use crate::{Fold, Learner, Result, Scorer, Scores};

const PARAMETERS: [&str; 6] = ["kernel", "c", "nu", "gamma", "coef0", "degree"];

/// Support vector machines. All candidates share each fold's dot products, and those that differ only in a
/// parameter that their kernel lacks are one candidate. One that does not converge is a failed trial.
///
/// The ranges are for standardised columns, so give the recipe [`Scale::Standard`](oncotune_encoding::Scale).
#[derive(Clone, Debug)]
pub struct SupportVectors {
    space: Space,
    fixed: SvmParams,
}

impl SupportVectors {
    /// Searches linear and RBF kernels with balanced class weights, from nearly flat boundaries to local ones.
    ///
    /// Without class weights, the best boundary for a rare class and a weak signal is none at all. Tune by
    /// AUC or log loss, which do not depend on where a margin of 0 happens to fall.
    pub fn new() -> Self {
        // Five steps a decade are finer than validation can tell apart, and let repeated visits be free.
        let steps = |low: i32, high: i32| (5 * low..=5 * high).map(|step| 10_f64.powf(f64::from(step) / 5.0));
        let space = Space::new()
            .choice("kernel", ["rbf", "linear"])
            .listed("c", steps(-3, 3))
            .listed("gamma", steps(-4, 0))
            .only_when("kernel", ["rbf"]);
        Self::over(space)
    }

    /// Searches the grid of Sarkar and Mali (2023), without class weights: three kernels, and 25 values
    /// each of `c` and `gamma` from 0.1 to 10. Its 1,875 cells are 1,275 different models.
    pub fn paper() -> Self {
        let steps = || (0..25).map(|step| 10_f64.powf(f64::from(step) / 12.0 - 1.0));
        let space = Space::new()
            .choice("kernel", ["rbf", "sigmoid", "linear"])
            .listed("c", steps())
            .listed("gamma", steps())
            .only_when("kernel", ["rbf", "sigmoid"]);
        Self::over(space).with(Svm::params())
    }

    /// Searches a space of your own, with balanced class weights.
    ///
    /// Its dimensions may be `c` or `nu`; `kernel`, a choice of `linear`, `rbf` (the default), `polynomial`
    /// and `sigmoid`; `gamma`, which all but `linear` need; `coef0` (default 0); and `degree` (default 3).
    /// Without `kernel` and `gamma`, the kernel is that of [`with`](Self::with).
    pub fn over(space: Space) -> Self {
        Self { space, fixed: Svm::params().class_weight(ClassWeight::Balanced) }
    }

    /// Sets the parameters that the space does not name, class weights among them.
    #[must_use]
    pub fn with(self, fixed: SvmParams) -> Self {
        Self { fixed, ..self }
    }
}

impl Default for SupportVectors {
    fn default() -> Self {
        Self::new()
    }
}

fn kernel(candidate: &Candidate) -> Result<Kernel> {
    let has = |name| candidate.get(name).is_some();
    let name = if has("kernel") { candidate.choice("kernel")? } else { "rbf" };
    if name == "linear" {
        return Ok(Kernel::Linear);
    }
    let gamma = candidate.real("gamma")?;
    let coef0 = if has("coef0") { candidate.real("coef0")? } else { 0.0 };
    let degree = if has("degree") { u32::try_from(candidate.integer("degree")?).unwrap_or(0) } else { 3 };
    match name {
        "polynomial" => Ok(Kernel::Polynomial { gamma, coef0, degree }),
        "sigmoid" => Ok(Kernel::Sigmoid { gamma, coef0 }),
        _ => require(name == "rbf", "the kernel", name, "linear, rbf, polynomial or sigmoid")
            .map(|()| Kernel::Rbf { gamma }),
    }
}

impl Learner for SupportVectors {
    type Params = SvmParams;

    fn space(&self) -> Space {
        self.space.clone()
    }

    fn params(&self, candidate: &Candidate, _seed: u64) -> Result<SvmParams> {
        candidate.iter().try_fold(self.fixed.clone(), |params, (name, _)| {
            require(PARAMETERS.contains(&name), "a dimension's name", name, "a parameter of the SVM")?;
            Ok(match name {
                "c" => params.c(candidate.real(name)?),
                "nu" => params.nu(candidate.real(name)?),
                _ => params.kernel(kernel(candidate)?),
            })
        })
    }

    /// A linear boundary is the simplest; a curved one bends more as `c` and `gamma` grow.
    fn complexity(&self, candidate: &Candidate) -> f64 {
        let c = candidate.real("c").unwrap_or(1.0);
        match kernel(candidate) {
            Ok(Kernel::Linear) => -1.0 / c,
            _ => c * candidate.real("gamma").unwrap_or(1.0),
        }
    }

    fn prepare<'a>(&'a self, fold: &'a Fold, seed: u64, _staged: bool) -> Result<Scorer<'a>> {
        let rows = SvmRows::new(&fold.training()?)?;
        Ok(Box::new(move |candidate| {
            let svm = rows.train(&self.params(candidate, seed)?)?;
            match svm.warning() {
                Some(unconverged) => Err(oncotune_models::Error::Numerical(unconverged).into()),
                None => Ok(vec![Scores::of(&svm, fold.held_out())?]),
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use oncotune_encoding::{Cohort, Column, Recipe, Table};
    use oncotune_metrics::Metric;
    use oncotune_optimizers::Grid;

    use super::*;
    use crate::{Folds, Tuner, Workflow};

    #[test]
    fn linear_cells_of_the_papers_grid_count_once() {
        assert_eq!(SupportVectors::paper().space().size(), Some(2 * 25 * 25 + 25));
    }

    #[test]
    fn a_search_outlives_candidates_that_overflow_or_do_not_converge() {
        let positions = [5073770.0, 7675088.0, 25245350.0, 55191822.0, 114713908.0, 140753336.0];
        let positions = Column::numbers("x", (0..24).map(|row| positions[row % 6] + 1e5 * (row / 6) as f64));
        let cohort =
            Cohort::from_labels(Table::new([positions]).unwrap(), (0..24).map(|row| row % 2 == 1)).unwrap();
        let space = Space::new()
            .choice("kernel", ["polynomial", "linear"])
            .listed("gamma", [1.0])
            .only_when("kernel", ["polynomial"])
            .integer("degree", 1, 2)
            .only_when("kernel", ["polynomial"]);
        let learner = SupportVectors::over(space).with(Svm::params().c(1000.0).max_iterations(10_000));
        let workflow = Workflow::new(Recipe::all_columns()).folds(Folds::k_fold(2)).metric(Metric::Auc);
        let tuned = workflow.tune(&cohort, &Tuner::new(learner).optimizer(Grid::new())).unwrap();
        assert_eq!((tuned.history.trials().len(), tuned.history.failed()), (3, 2));
        assert_eq!(tuned.pipeline.model().kernel(), Kernel::Linear);
    }
}
