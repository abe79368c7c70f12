//! Boosting beside hessboost, XGBoost and LightGBM: fitting with its binning, predicting, and SHAP.
//!
//! The peers get `f32` arrays, made beforehand, which is their fastest input.

use std::cell::LazyCell;

use anyhow::{Context, anyhow};
use hessboost::config::QuantizedGrad;
use hessboost::prelude::{BoostedModel, DMatrix, Iterations, Objective, TrainingParams, TreeMethod};
use ndarray::{Array2, ArrayView2, Axis, s};
use oncotune_encoding::variant::VariantReader;
use oncotune_encoding::{Cohort, Outcome, Recipe, Table};
use oncotune_models::{Booster, Classifier, Train, TrainingSet};
use serde::Serialize;

use crate::workloads::{Simulation, Workload};
use crate::{Bench, Case, Result, Size, real_data, with_commas};

const HESSBOOST: &str = "hessboost";
const LEARNING_RATE: f64 = 0.1;

/// What is timed besides the fit.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Predict,
    PredictSingly,
    Shap,
}

#[derive(Clone, Copy, Serialize)]
struct Settings {
    rounds: usize,
    depth: usize,
    /// The share of rows, and of columns, that a tree sees.
    sample: f64,
}

/// Training rows, and rows to hold out.
type Split = (Workload, Workload);

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    use Work::{Predict, PredictSingly, Shap};
    let all = &[Predict, PredictSingly, Shap];
    let trees = |rounds, depth| Settings { rounds, depth, sample: 1.0 };
    let sampled = |rounds, depth| Settings { rounds, depth, sample: 0.7 };

    // Oversampled after the split, so that no held-out row is a copy of a training row.
    let panel =
        || Ok(oversampled(Simulation::panel(20_000).positives(0.064).generate().split(10_000), 18_700));
    for (settings, work) in [(trees(300, 6), &all[..]), (sampled(300, 4), &[])] {
        compare(bench, "simulated panel 18,700 x 14", Size::Small, settings, work, &panel)?;
    }

    type Variation = (&'static str, fn(Simulation) -> Simulation);
    let plain: Variation = ("", |shape| shape);
    let missing: Variation = (", 20% missing", |shape| shape.missing(0.2));
    let rare: Variation = (", 1% positive", |shape| shape.positives(0.01));
    for (rows, columns, (note, vary), settings, work) in [
        (100, 10, plain, trees(100, 4), &[][..]),
        (1_000, 20, plain, trees(100, 6), &[Predict]),
        (5_000, 20, plain, sampled(100, 8), &[]),
        (30_000, 28, plain, trees(100, 6), &[Predict]),
        (30_000, 5, plain, trees(100, 2), &[Predict]),
        (10_000, 20, plain, trees(30, 12), &[Predict, Shap]),
        (2_000, 500, plain, trees(20, 6), &[Predict]),
        (20_000, 20, missing, trees(100, 6), &[]),
        (30_000, 20, rare, trees(100, 6), &[]),
        (100_000, 28, plain, trees(30, 6), &[]),
        (1_000_000, 28, plain, trees(30, 6), &[Predict]),
        (5_000_000, 10, rare, sampled(10, 6), &[]),
    ] {
        let name = format!("simulated dense {} x {columns}{note}", with_commas(rows));
        let size = if rows > 30_000 { Size::Large } else { Size::Small };
        let split = || Ok(vary(Simulation::dense(rows + 20_000, columns).seed(7)).generate().split(rows));
        compare(bench, &name, size, settings, work, &split)?;
    }

    let by_column = || {
        let (train, test) = Simulation::clinical(40_000, 40).seed(7).generate().split(20_000);
        Ok((train.column_major(), test))
    };
    compare(
        bench,
        "simulated clinical 20,000 x 40, column-major",
        Size::Small,
        trees(100, 6),
        &[Predict],
        &by_column,
    )?;

    if let Some(path) = real_data("myeloid/bolton2020_M_long.txt.gz") {
        let split = || {
            let table = VariantReader::new().keep(["ch_pancan_pd"]).read(&path)?;
            encode(&Cohort::new(table, &Outcome::new("ch_pancan_pd", ["1"]))?, &Recipe::paper_features())
        };
        compare(bench, "Bolton's calls, the 14 features", Size::Small, trees(300, 6), &[Predict], &split)?;
    }
    if let Some(path) = real_data("clinvar/mvp/metaSVM_addtest1.anno.rare.csv.gz") {
        let split = || {
            let cohort = Cohort::new(Table::read(&path)?, &Outcome::new("category", ["TP"]))?;
            let scores = cohort.table().columns().iter().map(|column| column.name());
            let columns =
                scores.filter(|name| name.ends_with("rankscore") || ["aaref", "aaalt"].contains(name));
            encode(&cohort, &Recipe::columns(columns))
        };
        compare(
            bench,
            "MVP's rank scores and one-hot amino acids",
            Size::Small,
            trees(100, 6),
            &[Predict],
            &split,
        )?;
    }
    Ok(())
}

/// Repeats positive training rows until there are `rows`.
fn oversampled((train, test): Split, rows: usize) -> Split {
    let positives = (0..train.y.len()).filter(|&row| train.y[row]);
    let rows: Vec<usize> = (0..train.y.len()).chain(positives.cycle()).take(rows).collect();
    (Workload { x: train.x.select(Axis(0), &rows), y: train.y.select(Axis(0), &rows), ..train }, test)
}

/// Encodes a cohort, and holds out every fifth row.
fn encode(cohort: &Cohort, recipe: &Recipe) -> Result<Split> {
    let (test, train): (Vec<_>, Vec<_>) = (0..cohort.rows()).partition(|row| row % 5 == 0);
    let (train, test) = (cohort.select(&train), cohort.select(&test));
    let (encoder, x) = recipe.fit(&train)?;
    let workload = |x: Array2<f64>, cohort: &Cohort| Workload {
        x: x.as_standard_layout().into_owned(),
        y: cohort.labels().to_vec().into(),
        names: Vec::new(),
    };
    Ok((workload(x, &train), workload(encoder.transform(test.table())?, &test)))
}

fn compare(
    bench: &mut Bench,
    table: &str,
    size: Size,
    settings: Settings,
    work: &[Work],
    split: &dyn Fn() -> Result<Split>,
) -> Result<()> {
    let Settings { rounds, depth, sample } = settings;
    let sampling = if sample < 1.0 { format!(", sampling {sample}") } else { String::new() };
    let title = |what: &str| format!("{what}, {table}, {rounds} rounds, depth {depth}{sampling}");
    let inputs = LazyCell::new(|| split().map(|(train, test)| Inputs::new(train, test, settings)));
    let inputs = || inputs.as_ref().map_err(|error| anyhow!("{error:#}"));

    if let Some(case) = bench.case(title("fit"), size) {
        let inputs = inputs()?;
        let (test, narrow_test) = (&inputs.test, narrow(inputs.test.x.view()));
        let held_out =
            |model: BoostedModel| Ok(widen(model.predict_rows(&narrow_test, Iterations::Best)?.as_slice()));
        let quantised = QuantizedGrad::builder().bins(16).renew_leaf(true).build()?;
        inputs
            .share(case)
            .array("held_out", &test.x)
            .ours(|_| inputs.ours(), |model| Ok(model.probabilities(test.x.view())?.to_vec()))
            .rust(HESSBOOST, |_| inputs.hessboost(None), held_out)
            .rust("hessboost, quantised", |_| inputs.hessboost(Some(quantised)), held_out)
            .python("XGBoost", "boosting.xgboost_fit")
            .python("LightGBM", "boosting.lightgbm_fit")
            .judge(|p, _| format!("held-out log loss {:.4}", log_loss(p, test)))
            .run()?;
    }
    for &work in work {
        let (what, rows, task) = match work {
            Work::Predict => ("predict", usize::MAX, "predict"),
            Work::PredictSingly => ("predict 200 rows singly", 200, "singly"),
            Work::Shap => ("SHAP of 200 rows", 200, "shap"),
        };
        let Some(case) = bench.case(title(what), size) else { continue };
        let inputs = inputs()?;
        let rows = rows.min(inputs.train.y.len());
        let case = apply(inputs.share(case), inputs, work, rows)?
            .value("task", task)
            .value("rows", rows)
            .python("XGBoost", "boosting.xgboost_apply")
            .python("LightGBM", "boosting.lightgbm_apply")
            .judge(|p, _| format!("training log loss {:.4}", log_loss(p, &inputs.train)));
        if work == Work::PredictSingly { case.single_threaded() } else { case }.run()?;
    }
    Ok(())
}

/// Adds the Rust contenders that apply a model to its first training rows. SHAP values are judged by their sums.
fn apply<'a>(case: Case<'a>, inputs: &'a Inputs, work: Work, rows: usize) -> Result<Case<'a>> {
    let (ours, theirs) = (inputs.ours()?, inputs.hessboost(None)?);
    let (x, columns) = (inputs.train.x.slice(s![..rows, ..]), inputs.train.x.ncols());
    let narrow = &inputs.narrow[..rows * columns];
    Ok(match work {
        Work::Predict => case.ours(move |_| Ok(ours.probabilities(x)?), |p| Ok(p.to_vec())).rust(
            HESSBOOST,
            move |_| Ok(theirs.predict_rows(narrow, Iterations::Best)?),
            |p| Ok(widen(p.as_slice())),
        ),
        Work::PredictSingly => case
            .ours(
                move |_| x.axis_chunks_iter(Axis(0), 1).map(|row| Ok(ours.probabilities(row)?[0])).collect(),
                Ok,
            )
            .rust(
                HESSBOOST,
                move |_| {
                    narrow
                        .chunks(columns)
                        .map(|row| Ok(theirs.predict_row(row, Iterations::Best)?.into()))
                        .collect()
                },
                Ok,
            ),
        Work::Shap => {
            let matrix = DMatrix::from_dense(narrow, rows, columns)?;
            let probability = oncotune_models::sigmoid;
            case.ours(
                move |_| Ok(ours.shap_values(x)?),
                move |shap| Ok((shap.values.sum_axis(Axis(1)) + shap.base).mapv(probability).to_vec()),
            )
            .rust(
                HESSBOOST,
                move |_| Ok(theirs.predict_contribs(&matrix, Iterations::Best)?),
                move |shap| {
                    Ok(widen(shap.as_slice())
                        .chunks(columns + 1)
                        .map(|row| probability(row.iter().sum()))
                        .collect())
                },
            )
        }
    })
}

struct Inputs {
    train: Workload,
    test: Workload,
    /// The training matrix by row, and its labels, as hessboost takes them.
    narrow: Vec<f32>,
    narrow_labels: Vec<f32>,
    settings: Settings,
}

impl Inputs {
    fn new(train: Workload, test: Workload, settings: Settings) -> Self {
        let narrow_labels = train.y.iter().map(|&label| label.into()).collect();
        Self { narrow: narrow(train.x.view()), narrow_labels, train, test, settings }
    }

    fn share<'a>(&self, case: Case<'a>) -> Case<'a> {
        case.array("x", &self.train.x).array("y", &self.train.y).value("settings", self.settings)
    }

    fn ours(&self) -> Result<Booster> {
        let Settings { rounds, depth, sample } = self.settings;
        let params = Booster::params().rounds(rounds).max_depth(depth).learning_rate(LEARNING_RATE);
        let labels = self.train.y.as_slice().context("the labels are not contiguous")?;
        Ok(params
            .row_sample(sample)
            .column_sample(sample)
            .train(&TrainingSet::new(self.train.x.view(), labels)?)?)
    }

    fn hessboost(&self, quantised: Option<QuantizedGrad>) -> Result<BoostedModel> {
        let Settings { rounds, depth, sample } = self.settings;
        let params = TrainingParams::builder()
            .objective(Objective::BinaryLogistic(Default::default()))
            .tree_method(TreeMethod::Hist)
            .max_depth(depth)
            .eta(LEARNING_RATE)
            .subsample(sample)
            .colsample_bytree(sample);
        let params = quantised.into_iter().fold(params, |params, levels| params.quantized(levels)).build()?;
        let (rows, columns) = self.train.x.dim();
        let matrix = DMatrix::from_dense(&self.narrow, rows, columns)?.with_labels(&self.narrow_labels)?;
        Ok(hessboost::prelude::train(&params, &matrix, rounds)?)
    }
}

fn narrow(x: ArrayView2<'_, f64>) -> Vec<f32> {
    x.iter().map(|&value| value as f32).collect()
}

fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// Of the first rows of a table.
fn log_loss(probabilities: &[f64], table: &Workload) -> f64 {
    let losses = probabilities
        .iter()
        .zip(&table.y)
        .map(|(&p, &label)| -if label { p } else { 1.0 - p }.max(1e-15).ln());
    losses.sum::<f64>() / probabilities.len() as f64
}
