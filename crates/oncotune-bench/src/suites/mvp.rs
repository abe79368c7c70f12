//! The MVP test set, for the suites that fit pipelines to it.

use std::path::Path;

use oncotune_encoding::predictors::Predictors;
use oncotune_encoding::{Cohort, Outcome, Recipe, Table};

use crate::Result;

pub(super) const FILE: &str = "clinvar/mvp/metaSVM_addtest1.anno.rare.csv.gz";

/// The variants with all three calls, grouped by gene, and the recipe for their nine scores and two frequencies.
pub(super) fn read(path: &Path) -> Result<(Cohort, Recipe)> {
    let table = Table::read(path)?;
    // The file has its gene column twice.
    let gene = table.columns()[6].renamed("gene");
    let cohort =
        Cohort::new(table.with_column(gene)?, &Outcome::new("category", ["TP"]))?.grouped_by(["gene"])?;
    let variables = Predictors::default().encode(cohort.table())?;
    Ok((
        cohort.select(&variables.called_by(3)),
        Recipe::predictors(Predictors::default(), variables.scores()),
    ))
}
