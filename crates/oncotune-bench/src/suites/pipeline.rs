//! A `Pipeline` beside scikit-learn's around XGBoost; the context features and whole examples, which have no peer.

use std::process::Command;

use oncotune_datasets::myeloid;
use oncotune_encoding::{Cohort, Column, Recipe, Table};
use oncotune_models::Booster;
use oncotune_tuning::{Pipeline, Prediction, Workflow};

use crate::workloads::Simulation;
use crate::{Bench, Result, Size, with_commas};

/// Rows that are scored one call each.
const SINGLE_ROWS: usize = 50;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for task in ["fit and calibrate", "predict", "predict 50 rows singly", "save and load"] {
        pipeline(bench, task, 2_000)?;
    }
    for task in ["fit and calibrate", "predict"] {
        pipeline(bench, task, 100_000)?;
    }
    [1, 10].into_iter().try_for_each(|cohorts| context(bench, cohorts))?;
    ["myeloid", "clinvar", "tnbc"].into_iter().try_for_each(|name| example(bench, name))
}

/// Both sides one-hot encode a column, fit 100 trees, and calibrate on five more fits.
fn pipeline(bench: &mut Bench, task: &str, rows: usize) -> Result<()> {
    let name = format!("pipeline: {task}, simulated clinical {} x 21", with_commas(rows));
    let Some(case) = bench.case(name, if rows <= 2_000 { Size::Small } else { Size::Large }) else {
        return Ok(());
    };
    let data = Simulation::clinical(rows, 20).missing(0.05).seed(11).generate();
    let numbers = data.names.iter().zip(data.x.columns()).map(|(name, x)| Column::numbers(name, x.to_vec()));
    let sites = Column::text("site", (0..rows).map(|row| format!("site {}", row % 7)));
    let cohort = Cohort::from_labels(Table::new(numbers.chain([sites]))?, data.y.to_vec())?;
    let fit = || {
        Ok(Workflow::new(Recipe::all_columns())
            .fit(&cohort, &Booster::params().learning_rate(0.1))?
            .into_any())
    };
    let mean = |rows: Vec<Prediction>| {
        Ok(vec![rows.iter().map(|row| row.probability).sum::<f64>() / rows.len() as f64])
    };
    let applied = |pipeline: Pipeline| mean(pipeline.predict(cohort.table())?);
    let (fitted, path): (Pipeline, _) = (fit()?, case.scratch("model.json"));
    let singles = Vec::from_iter((0..SINGLE_ROWS).map(|row| cohort.table().select(&[row])));
    let case = case.array("x", &data.x).array("y", &data.y).value("task", task).value("path", &path);
    let case = match task {
        "fit and calibrate" => case.ours(|_| fit(), applied),
        "predict" => case.ours(|_| Ok(fitted.predict(cohort.table())?), mean),
        "save and load" => {
            let save_and_load = |_| Ok(fitted.save(&path).and_then(|()| Pipeline::load(&path))?);
            case.ours(save_and_load, applied).single_threaded()
        }
        _ => case
            .ours(|_| singles.iter().map(|row| Ok(fitted.predict(row)?[0])).collect(), mean)
            .single_threaded(),
    };
    case.python("scikit-learn + XGBoost", "pipeline.apply")
        .judge(|mean, _| format!("mean probability {:.3}", mean[0]))
        .run()
}

fn context(bench: &mut Bench, cohorts: u64) -> Result<()> {
    let name = format!("context features, out of fold, {cohorts} x 15,977 simulated calls");
    let Some(case) = bench.case(name, Size::Small) else { return Ok(()) };
    let parts = Vec::from_iter((1..=cohorts).map(myeloid::simulated));
    let labels = parts.iter().flat_map(|part| part.labels().iter().copied());
    let cohort = Cohort::from_labels(Table::concat(parts.iter().map(Cohort::table))?, labels)?;
    case.ours(|_| Ok(Recipe::variant_context().fit(&cohort)?.1), |x| Ok(vec![x.ncols() as f64]))
        .judge(|columns, _| format!("{} features", columns[0]))
        .run()
}

fn example(bench: &mut Bench, name: &str) -> Result<()> {
    let Some(case) = bench.case(format!("the `{name}` example, whole, with no arguments"), Size::Large)
    else {
        return Ok(());
    };
    let program = case.example(name)?;
    case.process("oncotune", |_| Command::new(&program), |printed| Ok(vec![printed.lines().count() as f64]))
        .judge(|lines, _| format!("{} lines printed", lines[0]))
        .run()
}
