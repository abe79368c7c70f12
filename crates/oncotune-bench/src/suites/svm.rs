//! SVMs and logistic regression against libsvm, liblinear and oneDAL, and the firefly-SVM paper's searches.

use ndarray::{Array2, s};
use oncotune_encoding::{Cohort, Column, Recipe, Scale, Table};
use oncotune_metrics::Metric;
use oncotune_models::{Classifier, Kernel, Logistic, Svm, SvmParams, Train, TrainingSet};
use oncotune_optimizers::{Paper, Plan};
use oncotune_tuning::learners::SupportVectors;
use oncotune_tuning::{Folds, Threshold, Tuner, Workflow};
use serde_json::{Value, json};

use crate::workloads::Simulation;
use crate::{Bench, Case, Result, Size, real_data, with_commas};

/// On larger or wider tables libsvm is far behind, and oneDAL is the reference.
const MOST_LIBSVM_ROWS: usize = 10_000;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for rows in [100, 350, 2_000, 10_000] {
        let shape = Shape::clinical(rows, 20);
        machine(bench, shape, "rbf", ("C", 1.0), Work::Fit)?;
        machine(bench, shape, "rbf", ("C", 1.0), Work::Predict(rows))?;
    }
    for (rows, columns) in [(5_000, 5), (5_000, 100), (3_000, 500), (27_000, 11)] {
        let shape = Shape::dense(rows, columns);
        machine(bench, shape, "rbf", ("C", 1.0), Work::Fit)?;
        machine(bench, shape, "rbf", ("C", 1.0), Work::Predict(rows))?;
    }
    let usual = Shape::clinical(2_000, 20);
    machine(bench, usual, "rbf", ("C", 1.0), Work::Predict(1))?;
    for (kernel, softness) in
        [("rbf", ("C", 100.0)), ("rbf", ("nu", 0.5)), ("poly", ("C", 1.0)), ("sigmoid", ("C", 1.0))]
    {
        machine(bench, usual, kernel, softness, Work::Fit)?;
    }
    machine(bench, Shape::dense(27_000, 11), "rbf", ("nu", 0.5), Work::Fit)?;
    machine(bench, Shape::dense(50_000, 20), "rbf", ("C", 1.0), Work::Fit)?;
    for shape in [
        Shape::clinical(350, 20),
        Shape::clinical(8_000, 40),
        Shape::dense(27_000, 11),
        Shape::dense(5_000, 100),
    ] {
        machine(bench, shape, "linear", ("C", 1.0), Work::Fit)?;
        logistic(bench, shape)?;
    }
    logistic(bench, Shape::dense(3_000, 500))?;
    logistic(bench, Shape::dense(1_000_000, 28))?;
    ["grid", "firefly"].into_iter().try_for_each(|optimizer| searches(bench, optimizer))
}

#[derive(Clone, Copy)]
struct Shape {
    kind: &'static str,
    simulate: fn(usize, usize) -> Simulation,
    rows: usize,
    columns: usize,
}

#[derive(Clone, Copy)]
enum Work {
    Fit,
    /// Of this many rows.
    Predict(usize),
}

impl Shape {
    fn clinical(rows: usize, columns: usize) -> Self {
        Self { kind: "clinical", simulate: Simulation::clinical, rows, columns }
    }

    fn dense(rows: usize, columns: usize) -> Self {
        Self { kind: "dense", simulate: Simulation::dense, rows, columns }
    }

    /// Runs a case of our `params` against the peers that `add_peers` adds. The outputs are held-out scores.
    fn compare<P: Train>(
        self,
        bench: &mut Bench,
        model: &str,
        params: P,
        work: Work,
        add_peers: impl FnOnce(Case<'_>) -> Case<'_>,
    ) -> Result<()> {
        let (verb, held_out) = match work {
            Work::Fit => ("fit", 200),
            Work::Predict(1) => ("predict one row", 1),
            Work::Predict(rows) => ("predict", rows),
        };
        let name =
            format!("{model}, {verb}, simulated {} {} x {}", self.kind, with_commas(self.rows), self.columns);
        let size = if self.rows <= 2_000 { Size::Small } else { Size::Large };
        let Some(case) = bench.case(name, size) else { return Ok(()) };
        let (train, test) = (self.simulate)(self.rows + held_out, self.columns).generate().split(self.rows);
        let labels = train.y.to_vec();
        let fit = || Ok(params.train(&TrainingSet::new(train.x.view(), &labels)?)?);
        let score = |model: &P::Model| Ok(model.scores(test.x.view())?.to_vec());
        let case = case.array("x", &train.x).array("y", &labels).array("held_out", &test.x);
        match work {
            Work::Fit => add_peers(case.value("predict", false).ours(|_| fit(), |model| score(&model))).run(),
            Work::Predict(_) => {
                let model = fit()?;
                add_peers(case.value("predict", true).ours(|_| score(&model), Ok)).run()
            }
        }
    }
}

/// `kernel` and `softness` are spelt as in scikit-learn.
fn machine(bench: &mut Bench, shape: Shape, kernel: &str, softness: (&str, f64), work: Work) -> Result<()> {
    let gamma = 1.0 / shape.columns as f64;
    let (name, ours) = match kernel {
        "linear" => ("linear", Kernel::Linear),
        "poly" => ("cubic", Kernel::Polynomial { gamma, coef0: 0.0, degree: 3 }),
        "sigmoid" => ("sigmoid", Kernel::Sigmoid { gamma, coef0: 0.0 }),
        _ => ("RBF", Kernel::Rbf { gamma }),
    };
    let set = if softness.0 == "nu" { SvmParams::nu } else { SvmParams::c };
    let settings: Value = json!({ "kernel": kernel, "gamma": gamma, softness.0: softness.1 });
    let model = format!("{name} SVM, {} = {}", softness.0, softness.1);
    shape.compare(bench, &model, set(Svm::params().kernel(ours), softness.1), work, |case| {
        let mut case = case.value("settings", settings);
        if shape.rows <= MOST_LIBSVM_ROWS && shape.columns <= 20 {
            case = case.python("libsvm (scikit-learn)", "svm.libsvm");
        }
        if cfg!(target_arch = "x86_64") {
            case = case.python("oneDAL", "svm.onedal");
        }
        if kernel == "linear" { case.python("LinearSVC (squared hinge)", "svm.liblinear") } else { case }
    })
}

fn logistic(bench: &mut Bench, shape: Shape) -> Result<()> {
    shape.compare(bench, "logistic regression", Logistic::params(), Work::Fit, |case| {
        case.python("scikit-learn, Newton", "svm.logistic_newton")
            .python("scikit-learn, L-BFGS", "svm.logistic")
    })
}

fn searches(bench: &mut Bench, optimizer: &str) -> Result<()> {
    let name = |rows| format!("the firefly-SVM paper's {optimizer} search, {rows}");
    if let Some(case) = bench.case(name("simulated clinical 350 x 20"), Size::Long) {
        let table = Simulation::clinical(350, 20).generate();
        search(case, optimizer, &table.x, &table.y.to_vec())?;
    }
    let files =
        ["patient", "sample"].map(|file| real_data(&format!("tnbc/metabric_data_clinical_{file}.txt")));
    if let [Some(patients), Some(samples)] = files
        && let Some(case) = bench.case(name("350 METABRIC patients"), Size::Large)
    {
        let table = Table::read(patients)?.join(&Table::read(samples)?, "PATIENT_ID")?;
        let cohort = Cohort::triple_negative(table, &"ER_STATUS,PR_STATUS,HER2_STATUS".parse()?)?;
        let cohort = cohort.select(&Vec::from_iter((0..350).map(|row| row * cohort.rows() / 350)));
        let predictors = "AGE_AT_DIAGNOSIS NPI GRADE TUMOR_SIZE TUMOR_STAGE LATERALITY \
                          INFERRED_MENOPAUSAL_STATE CELLULARITY HISTOLOGICAL_SUBTYPE";
        let recipe = Recipe::columns(predictors.split(' ')).impute(oncotune_encoding::Impute::Median);
        search(case, optimizer, &recipe.scale(Scale::Standard).fit(&cohort)?.1, cohort.labels())?;
    }
    Ok(())
}

/// Both sides search the same matrix on the same folds, score every candidate on all five, and refit.
fn search(case: Case<'_>, optimizer: &str, x: &Array2<f64>, labels: &[bool]) -> Result<()> {
    let columns = (0..x.ncols()).map(|at| Column::numbers(format!("x{at}"), x.slice(s![.., at]).to_vec()));
    let cohort = Cohort::from_labels(Table::new(columns)?, labels.to_vec())?;
    let (folds, mut fold_of_row) = (Folds::k_fold(5), vec![0.0; labels.len()]);
    for (fold, split) in folds.split(labels, None)?.iter().enumerate() {
        split.test.iter().for_each(|&row| fold_of_row[row] = fold as f64);
    }
    let plan = Plan::paper(optimizer, Paper::Tnbc)?;
    let ours = |_| {
        let workflow = Workflow::new(Recipe::all_columns()).folds(folds).metric(Metric::MacroF1);
        let tuner = Tuner::new(SupportVectors::paper()).optimizer(plan.clone()).racing(false);
        Ok(workflow.threshold(Threshold::Model).tune(&cohort, &tuner)?.history)
    };
    case.array("x", x)
        .array("y", labels)
        .array("folds", &fold_of_row)
        .value("optimizer", optimizer)
        .ours(ours, |history| {
            Ok(vec![history.best().score().unwrap_or(f64::NAN), history.trials().len() as f64])
        })
        .python(if optimizer == "grid" { "GridSearchCV" } else { "NatureInspiredSearchCV" }, "svm.search")
        .judge(|found, _| format!("macro F1 {:.4}, {} candidates", found[0], found[1]))
        .run()
}
