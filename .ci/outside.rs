//! The main job, as a user's crate does it: from a file to a tuned, tested, saved and reloaded model.

use oncotune::encoding::write::TsvWriter;
use oncotune::prelude::*;

fn main() -> oncotune::Result<()> {
    let calls = oncotune::datasets::myeloid::simulated(1).select(&(0..1000).collect::<Vec<_>>());
    let decisions = Column::text("decision", calls.labels().iter().map(|&label| calls.class_name(label)));
    TsvWriter::new(std::fs::File::create("calls.tsv")?)
        .write(&calls.table().clone().with_column(decisions)?)?;

    let table = VariantReader::new().keep(["decision"]).read("calls.tsv")?;
    let cohort = Cohort::new(table.clone(), &Outcome::new("decision", ["pathogenic"]))?;
    let mut experiment = Experiment::new(cohort, Folds::hold_out(0.3))?;
    let tuner = Tuner::new(Boosting::over(Space::new().integer("rounds", 5, 15))).budget(2);
    let entry = experiment.tune("boosting", &Workflow::new(Recipe::variant_context()), tuner)?;
    let auc = entry.held_out().evaluation().get(Metric::Auc);
    assert!(auc > Some(0.8), "{entry}");

    entry.pipeline().save("model.json")?;
    assert_eq!(Pipeline::load("model.json")?.predict(&table)?, entry.pipeline().predict(&table)?);
    println!("AUC {auc:.3?} on simulated calls");
    Ok(())
}
