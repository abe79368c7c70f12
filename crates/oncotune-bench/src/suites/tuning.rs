//! Whole searches beside Optuna and scipy on XGBoost, and the splits that they rest on.

use std::path::Path;

use anyhow::Context;
use ndarray::Array2;
use oncotune_encoding::variant::VariantReader;
use oncotune_encoding::{Cohort, Column, Outcome, Recipe, Table};
use oncotune_metrics::{Metric, Predictions};
use oncotune_optimizers::{Paper, Plan};
use oncotune_tuning::learners::Boosting;
use oncotune_tuning::{Folds, Pipeline, Split, Tuner, Workflow};

use super::mvp;
use crate::workloads::Simulation;
use crate::{Bench, Result, Size, real_data};

const SEEDS: u64 = 9;

type Reader = fn(&Path) -> Result<(Cohort, Recipe)>;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let tables: [(&str, &str, Reader); 2] =
        [("Bolton", "myeloid/bolton2020_M_long.txt.gz", bolton), ("MVP", mvp::FILE, mvp::read)];
    for (name, file, read) in tables {
        real_data(file).map_or(Ok(()), |path| catch_optuna(bench, name, || read(&path)))?;
    }
    paper_search(bench)?;
    [1_000, 100_000].into_iter().try_for_each(|rows| grouped_folds(bench, rows))
}

fn bolton(path: &Path) -> Result<(Cohort, Recipe)> {
    let table = VariantReader::new().keep(["ch_pancan_pd"]).read(path)?;
    Ok((Cohort::new(table, &Outcome::new("ch_pancan_pd", ["1"]))?, Recipe::paper_features()))
}

/// Optuna goes first and leaves its validation loss in a file; each of our seeds then searches until it is as low.
fn catch_optuna(
    bench: &mut Bench,
    name: &str,
    read: impl FnOnce() -> Result<(Cohort, Recipe)>,
) -> Result<()> {
    let Some(case) = bench.case(format!("to the validation loss of 100 Optuna trials, {name}"), Size::Large)
    else {
        return Ok(());
    };
    let (cohort, recipe) = read()?;
    let split = Folds::hold_out(0.2).seed(1).split(cohort.labels(), cohort.groups())?.remove(0);
    let (training, test, folds) =
        (cohort.select(&split.train), cohort.select(&split.test), Folds::k_fold(5).seed(1));
    let (encoder, x) = recipe.fit(&training)?;
    let target = case.scratch("target.txt");
    let mut case =
        (case.array("x", &x).array("y", training.labels()).array("tested", &masks(folds, &training)?))
            .array("test_x", &encoder.transform(test.table())?)
            .array("test_y", test.labels())
            .value("target", &target)
            .python("Optuna + XGBoost", "tuning.optuna_search");
    let (target, training, test) = (&target, &training, &test);
    for seed in 1..=SEEDS {
        let workflow = Workflow::new(recipe.clone()).folds(folds).bare().seed(seed);
        let search = move |_| {
            let loss = std::fs::read_to_string(target).context("Optuna must run first")?.parse()?;
            Ok(workflow.tune(training, &Tuner::new(Boosting::new()).target(loss).budget(200))?)
        };
        case = case.rust(&format!("oncotune, the median of {SEEDS} seeds"), search, |tuned| {
            let held_out = score(&tuned.pipeline.into_any(), test, Metric::LogLoss)?;
            Ok(vec![tuned.history.best_score(), held_out, tuned.history.trials().len() as f64])
        });
    }
    case.judge(|output, _| format!("log loss {:.4}, test {:.4}; {} trials", output[0], output[1], output[2]))
        .run()
}

/// The myeloid paper's search: 110 candidates on 30 folds.
fn paper_search(bench: &mut Bench) -> Result<()> {
    let name = "the myeloid paper's whole DE search, simulated panel 18,700 x 14";
    let Some(case) = bench.case(name, Size::Long) else { return Ok(()) };
    let table = Simulation::panel(26_700).generate();
    let columns = table
        .x
        .columns()
        .into_iter()
        .enumerate()
        .map(|(at, values)| Column::numbers(format!("x{at}"), values.to_vec()));
    let cohort = Cohort::from_labels(Table::new(columns)?, table.y.to_vec())?;
    let [training, test] = [0..18_700, 18_700..26_700].map(|rows| cohort.select(&rows.collect::<Vec<_>>()));
    let (folds, recipe) = (Folds::k_fold(10).repeats(3), Recipe::all_columns());
    let (encoder, x) = recipe.fit(&training)?;
    let workflow = Workflow::new(recipe).folds(folds).metric(Metric::Accuracy).bare();
    let mut case = (case.array("x", &x).array("y", training.labels()))
        .array("tested", &masks(folds, &training)?)
        .array("test_x", &encoder.transform(test.table())?)
        .array("test_y", test.labels());
    let (workflow, training, test) = (&workflow, &training, &test);
    for (name, racing) in [("oncotune", true), ("oncotune, no racing", false)] {
        let tuner =
            Tuner::new(Boosting::paper()).optimizer(Plan::paper("de", Paper::Myeloid)?).racing(racing);
        case = case.rust(
            name,
            move |_| Ok(workflow.tune(training, &tuner)?),
            |tuned| Ok(vec![score(&tuned.pipeline.into_any(), test, Metric::Accuracy)?]),
        );
    }
    case.python("scipy + XGBoost", "tuning.paper_search")
        .judge(|output, _| format!("test accuracy {:.4}", output[0]))
        .run()
}

fn grouped_folds(bench: &mut Bench, rows: u32) -> Result<()> {
    let Some(case) = bench.case(format!("5 stratified, grouped folds, {rows} simulated rows"), Size::Small)
    else {
        return Ok(());
    };
    let groups: Vec<u32> = (0..rows).map(|row| (row * 7919 % rows).isqrt() * 10 + row % 10).collect();
    let labels: Vec<bool> = groups.iter().map(|group| group % 7 == 0).collect();
    let positives = |split: &Split| split.test.iter().filter(|&&row| labels[row]).count() as f64;
    let spread = |counts: &[f64], _: &[f64]| {
        let (least, most) = counts
            .iter()
            .fold((f64::MAX, 0.0_f64), |(least, most), &count| (least.min(count), most.max(count)));
        format!("{least} to {most} positives a fold")
    };
    case.array("y", &labels[..])
        .array("groups", &groups.iter().copied().map(f64::from).collect::<Vec<_>>()[..])
        .ours(
            |_| Ok(Folds::k_fold(5).split(&labels, Some(&groups))?),
            |splits| Ok(splits.iter().map(positives).collect()),
        )
        .python("scikit-learn", "tuning.grouped_folds")
        .judge(spread)
        .single_threaded()
        .run()
}

/// For each fold, whether each row is tested.
fn masks(folds: Folds, cohort: &Cohort) -> Result<Array2<bool>> {
    let splits = folds.split(cohort.labels(), cohort.groups())?;
    Ok(Array2::from_shape_fn((splits.len(), cohort.rows()), |(fold, row)| {
        splits[fold].test.binary_search(&row).is_ok()
    }))
}

fn score(pipeline: &Pipeline, test: &Cohort, metric: Metric) -> Result<f64> {
    let probabilities: Vec<f64> = pipeline.predict(test.table())?.iter().map(|row| row.probability).collect();
    metric
        .score(&Predictions::from_probabilities(test.labels(), &probabilities)?)
        .context("the metric is undefined")
}
