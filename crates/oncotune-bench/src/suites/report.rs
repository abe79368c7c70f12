//! A plot against matplotlib, and the whole report, which has no peer.

use oncotune_encoding::{Cohort, Column, Recipe, Table};
use oncotune_metrics::Predictions;
use oncotune_models::Booster;
use oncotune_report::{Report, plot};
use oncotune_tuning::{Experiment, Folds, Workflow};

use crate::workloads::Simulation;
use crate::{Bench, Result, Size, with_commas};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for (rows, size) in [(2_000, Size::Small), (1_000_000, Size::Large)] {
        roc_plot(bench, rows, size)?;
        whole_report(bench, rows, size)?;
    }
    Ok(())
}

fn kilobytes(bytes: &[f64], _: &[f64]) -> String {
    format!("{:.0} kB", bytes[0] / 1e3)
}

fn roc_plot(bench: &mut Bench, rows: usize, size: Size) -> Result<()> {
    let Some(case) = bench.case(format!("ROC curve as SVG, {} simulated rows", with_commas(rows)), size)
    else {
        return Ok(());
    };
    let table = Simulation::dense(rows, 3).generate();
    let (truth, scores) = (table.y.to_vec(), (&table.x.column(0) * &table.x.column(1)).to_vec());
    case.array("y", &truth)
        .array("scores", &scores)
        .ours(
            |_| Ok(plot::roc(&[("model", Predictions::from_scores(&truth, &scores)?)])?),
            |svg| Ok(vec![svg.as_str().len() as f64]),
        )
        .python("scikit-learn and matplotlib", "report.roc_plot")
        .judge(kilobytes)
        .single_threaded()
        .run()
}

fn whole_report(bench: &mut Bench, rows: usize, size: Size) -> Result<()> {
    let Some(case) = bench.case(format!("report.html, simulated dense {} x 20", with_commas(rows)), size)
    else {
        return Ok(());
    };
    let table = Simulation::dense(rows, 20).generate();
    let columns =
        table.names.iter().zip(table.x.columns()).map(|(name, x)| Column::numbers(name, x.to_vec()));
    let cohort = Cohort::from_labels(Table::new(columns)?, table.y.to_vec())?;
    let mut experiment = Experiment::new(cohort, Folds::hold_out(0.2))?;
    experiment.fit("booster", &Workflow::new(Recipe::all_columns()).bare(), Booster::params().rounds(30))?;
    // An experiment keeps its intervals once it has them, so each run starts from a copy without any.
    case.ours(|_| Ok(Report::new("Title", &experiment.clone()).render()?), |html| Ok(vec![html.len() as f64]))
        .judge(kilobytes)
        .run()
}
