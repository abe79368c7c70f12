//! The myeloid paper's features as a recipe's source.

use super::{Recipe, input::Input, source::Source};
use crate::{
    Column, Error, Result, Table,
    variant::{Consequence, PAPER_FEATURES, absent_source},
};

impl Recipe {
    /// Starts from the [14 features](crate::variant::paper_features) of Pellegrino et al. (2023).
    ///
    /// The table holds variants, or already has columns with the features' names.
    pub fn paper_features() -> Self {
        Self::new(Source::Paper)
    }
}

pub(super) fn is_code(feature: &str) -> bool {
    PAPER_FEATURES.contains(&feature)
        && !["POS", "Exon", "Freq", "MAFbin", "Coverage", "Grantham"].contains(&feature)
}

/// The canonical columns from which the training rows' features came, or could have come.
pub(super) fn inputs(table: &Table) -> Result<Vec<Input>> {
    let input = |name| {
        let input = Input::of(name, table.column(stand_in(table, name)).ok()?)?;
        Some(match name {
            // No entry means that the population lacks the variant, which may hold for a whole file.
            "population_af" => Input { missing: 1.0, ..input },
            // An intronic variant has none of these.
            "exon" | "protein_change" | "consequence" => input.sometimes_missing(),
            _ => input,
        })
    };
    let names = ["chrom", "pos", "ref", "alt", "exon", "vaf", "population_af", "depth", "protein_change"];
    let mut inputs: Vec<_> = names.into_iter().filter_map(input).collect();
    if inputs.iter().all(|input| input.name != "protein_change") {
        inputs.extend(input("consequence"));
    }
    if inputs.is_empty() {
        let problem = "the table has neither variants nor the paper's features; read it as variants";
        return Err(Error::Cohort(problem.into()));
    }
    Ok(inputs)
}

/// Whether the column is about coding sequence, and the consequences show that no variant lies in any.
pub(super) fn may_be_empty(table: &Table, column: &Column) -> bool {
    let is_all_outside = |consequences: &Column| {
        let mut classes =
            (0..table.rows()).filter_map(|row| Consequence::parse(&consequences.get(row)?)).peekable();
        classes.peek().is_some() && !classes.any(Consequence::is_coding)
    };
    matches!(column.name(), "exon" | "protein_change")
        && column.is_blank()
        && table.column("consequence").is_ok_and(is_all_outside)
}

/// Insists on each of the paper's features that had values in training, where it stands in for its source.
pub(super) fn check<'a>(
    table: &Table,
    trained: impl Iterator<Item = &'a str>,
    inputs: &[Input],
) -> Result<()> {
    let needs = |source: &str| inputs.iter().any(|input| input.name == source);
    let mut trained = trained.filter(|name| PAPER_FEATURES.contains(name));
    // A source that training had only as an empty column gave constants, and is not needed.
    let lacking = trained.find_map(|name| absent_source(table, name).filter(|source| needs(source)));
    lacking.map_or(Ok(()), |source| table.column(source).map(drop))
}

/// The column that gives what a canonical column would: a feature that is already there, or else itself.
pub(super) fn stand_in<'a>(table: &Table, canonical: &'a str) -> &'a str {
    let source = if canonical == "alt" { "ref" } else { canonical };
    let feature =
        PAPER_FEATURES.into_iter().find(|name| absent_source(&Table::default(), name) == Some(source));
    feature.filter(|feature| table.has(feature)).unwrap_or(canonical)
}
