//! Pathogenicity predictors and population frequencies, as the variables of do Nascimento et al. (2020).
//!
//! Columns are recognised under their dbNSFP, SnpSift, VEP and ANNOVAR names, and a table needs no
//! coordinates. A cell may list one item per transcript, joined by `;`, `,`, `&` or `|`; the most damaging
//! item counts. A call comes from a letter or word if there is one, else from the score, else from the rank
//! score.
//!
//! | Variable | Value |
//! |---|---|
//! | `SIFT`, `PolyPhen`, `PolyPhen_HVAR`, `PROVEAN`, `LRT`, `MutationTaster`, `MutationAssessor`, `FATHMM`, `MetaSVM` | 1 if the predictor says damaging |
//! | The same with `_score` or `_rankscore` | Its most damaging score |
//! | `SPP` | 1 if SIFT, PolyPhen or PROVEAN says damaging |
//! | `NDamage_count`, `NDamage` | How many of the nine say damaging; 1 if that is [high](Predictors::high_from) |
//! | `ExAC_AF`, `ExAC` | The frequency, 0 where absent; 1 if that is [rare](Predictors::rare_below) |
//! | `1000G_AF`, `COMMON` | The frequency, 0 where absent; 1 if that is [common](Predictors::common_from) |
//! | `InterPro`, `PPI` | 1 inside a known domain; 1 if the protein has a known interaction |
//! | `Transition`, `First_exon` | 1 for A to G, C to T or the reverse; 1 in exon 1 |
//! | `Charge`, `Hydrophobicity`, `Essential` | 1 if only one of the two residues is charged, hydrophobic, essential |
//!
//! Where a table has no ExAC, `ExAC_AF` comes from gnomAD, else from `population_af` or 1000 Genomes. Where it
//! has neither 1000 Genomes nor ClinVar's `COMMON` flag, `1000G_AF` comes from gnomAD, else from ExAC.
//! [`Variables::notes`] says what was used. A table that is already discretised has a column `exac_rare`, and
//! may have `ndamage_high`; its bare predictor columns, such as `sift`, then hold 1 for damaging.
//!
//! ```
//! use oncotune_encoding::{Column, Table, predictors::Predictors};
//!
//! let table = Table::new([
//!     Column::text("SIFT_pred", [".;T;D", "T", "."]),
//!     Column::text("PolyPhen", ["benign(0.1)", "benign(0.02)", ""]),
//!     Column::numbers("gnomAD_exomes_AF", [0.00002, 0.01, f64::NAN]),
//! ])?;
//! let variables = Predictors::default().encode(&table)?;
//! assert_eq!(variables.table().column("SPP")?.to_numbers()?[..2], [1.0, 0.0]);
//! assert_eq!(variables.table().column("ExAC")?.to_numbers()?[..2], [1.0, 0.0]);
//! assert_eq!(variables.called_by(1), [0, 1]); // The last variant cannot be classified.
//! # Ok::<(), oncotune_encoding::Error>(())
//! ```

mod calls;
mod catalogue;
mod frequency;
mod others;
#[cfg(test)]
mod tests;

use calls::Evidence;
use catalogue::{PREDICTORS, Role};
use serde::{Deserialize, Serialize};

use crate::{
    Column, Error, Result, Table,
    error::{count, list},
};

/// The paper's six variables, then the three numbers that its tree quotes when it explains a class.
pub const TREE_VARIABLES: [&str; 9] =
    ["SIFT", "PolyPhen", "PROVEAN", "ExAC", "NDamage", "COMMON", "ExAC_AF", "NDamage_count", "1000G_AF"];

/// Whether [`Predictors::encode`] has a use for a column of this name, so that a reader should keep it.
pub fn reads(name: &str) -> bool {
    Role::of(name).is_some()
}

/// A variable's name for a reader: for one of 0 and 1, what 1 means, such as `rare in ExAC`.
pub fn describe(variable: &str) -> String {
    match variable {
        "ExAC" => "rare in ExAC".into(),
        "NDamage" => "high NDamage".into(),
        "COMMON" => "common in 1000 Genomes".into(),
        _ if is_predictor(variable) => format!("damaging by {variable}"),
        _ => variable.into(),
    }
}

fn is_predictor(name: &str) -> bool {
    PREDICTORS.iter().any(|predictor| predictor.name == name)
}

/// The thresholds that turn predictors and frequencies into the paper's variables.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Predictors {
    rare_below: f64,
    common_from: f64,
    high_from: usize,
}

impl Default for Predictors {
    fn default() -> Self {
        Self { rare_below: 1e-4, common_from: 1e-4, high_from: 7 }
    }
}

impl Predictors {
    /// The ExAC frequency below which a variant is rare; 0.0001 by default.
    pub fn rare_below(self, frequency: f64) -> Self {
        Self { rare_below: frequency, ..self }
    }

    /// The 1000 Genomes frequency from which a variant is common; 0.0001 by default.
    pub fn common_from(self, frequency: f64) -> Self {
        Self { common_from: frequency, ..self }
    }

    /// How many damaging calls make NDamage high: 7 by default, as in the authors' applications, and 5 in the
    /// caption of their Figure 1. In a table with fewer predictors than that, all of them must agree.
    pub fn high_from(self, calls: usize) -> Self {
        Self { high_from: calls, ..self }
    }

    /// Every variable for which the table has a source. Nothing is learned, so rows do not affect one another.
    ///
    /// It is an error if the table has none of SIFT, PolyPhen and PROVEAN, or a cell that is no call or score.
    pub fn encode(&self, table: &Table) -> Result<Variables> {
        self.check()?;
        let sources = Sources::new(table);
        let evidence = calls::read(&sources)?;
        let spp = calls::first_level(&evidence, table)?;
        let spp_calls = (0..table.rows()).map(|row| spp.iter().filter(|calls| !calls[row].is_nan()).count());
        let mut variables = Variables { spp_calls: spp_calls.collect(), ..Variables::default() };

        let any = (0..table.rows()).map(|row| spp.iter().fold(f64::NAN, |any, calls| any.max(calls[row])));
        variables.add("SPP", any)?;
        for (name, calls) in TREE_VARIABLES.into_iter().zip(spp) {
            variables.add(name, calls)?;
        }
        variables.add_predictors(&evidence)?;
        self.add_votes(&evidence, &sources, &mut variables)?;
        frequency::add(self, &sources, &mut variables)?;
        others::add(&sources, &mut variables)?;
        Ok(variables)
    }

    fn check(&self) -> Result<()> {
        for (name, value) in [("rare_below", self.rare_below), ("common_from", self.common_from)] {
            if !(value > 0.0 && value <= 1.0) {
                return Err(Error::Parameter {
                    name,
                    problem: format!("is {value}, but must be above 0 and at most 1"),
                });
            }
        }
        if !(1..=PREDICTORS.len()).contains(&self.high_from) {
            let problem = format!("is {}, but must be from 1 to 9", self.high_from);
            return Err(Error::Parameter { name: "high_from", problem });
        }
        Ok(())
    }

    fn add_votes(
        &self,
        evidence: &[Evidence],
        sources: &Sources<'_>,
        variables: &mut Variables,
    ) -> Result<()> {
        let rows = 0..sources.table.rows();
        if let Some(column) = sources.of(Role::HighFlag).next() {
            variables.add("NDamage_count", rows.map(|_| f64::NAN))?;
            return variables.add_call("NDamage", calls::flags(column)?);
        }
        let voters: Vec<_> =
            evidence.iter().filter_map(|one| Some((one.name, one.calls.as_ref()?))).collect();
        let votes: Vec<usize> =
            rows.map(|row| voters.iter().filter(|(_, calls)| calls[row] == 1.0).count()).collect();
        let high = self.high_from.min(voters.len());
        let absent = evidence.iter().filter(|one| one.calls.is_none()).map(|one| one.name);
        let absent = Some(list(absent)).filter(|names| !names.is_empty());
        variables.notes.push(format!(
            "NDamage is high from {high} of {}{}.",
            count(voters.len(), "vote"),
            absent.map(|names| format!("; the table has no calls for {names}")).unwrap_or_default(),
        ));
        variables.add("NDamage_count", votes.iter().map(|&votes| votes as f64))?;
        variables.add_call("NDamage", votes.iter().map(|&votes| f64::from(votes >= high)))
    }
}

/// What [`Predictors::encode`] found in a table.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    table: Table,
    calls: Vec<String>,
    scores: Vec<String>,
    spp_calls: Vec<usize>,
    notes: Vec<String>,
}

impl Variables {
    /// The variables as columns of numbers, row for row. `SIFT`, `PolyPhen` and `PROVEAN` are always there.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The names of the variables of 0 and 1 that have values, `SPP` aside.
    pub fn calls(&self) -> &[String] {
        &self.calls
    }

    /// Those of the [`calls`](Self::calls) that are among the six variables of the paper's tree.
    pub fn paper_calls(&self) -> Vec<String> {
        self.calls.iter().filter(|name| TREE_VARIABLES.contains(&name.as_str())).cloned().collect()
    }

    /// Those of the [`calls`](Self::calls) that the paper tried and left out, from `InterPro` to `Essential`.
    pub fn other_calls(&self) -> Vec<&str> {
        self.calls
            .iter()
            .map(String::as_str)
            .filter(|name| !TREE_VARIABLES.contains(name) && !is_predictor(name))
            .collect()
    }

    /// The names of the variables that carry the most: each predictor's score, else its rank score, else its
    /// call; and each frequency, else its flag.
    pub fn scores(&self) -> &[String] {
        &self.scores
    }

    /// The rows that have calls from at least this many of SIFT, PolyPhen and PROVEAN.
    ///
    /// One is needed to classify a variant. The paper kept only variants with all three.
    pub fn called_by(&self, predictors: usize) -> Vec<usize> {
        (0..self.spp_calls.len()).filter(|&row| self.spp_calls[row] >= predictors).collect()
    }

    /// How the table was read, a sentence each: the votes that exist, and the source of each frequency.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn classifiable(&self) -> impl Iterator<Item = bool> {
        self.spp_calls.iter().map(|&calls| calls > 0)
    }

    /// The named variables, or an error that says which columns the table lacks for one of them.
    pub(crate) fn only(&self, names: &[String]) -> Result<Table> {
        match names.iter().find(|name| !self.table.has(name)).map(String::as_str) {
            None => self.table.only(names),
            Some("ExAC" | "ExAC_AF" | "COMMON" | "1000G_AF") => Err(Error::Cohort(
                "the table has no population frequency, so rare variants cannot be told from common ones; \
                 add a column such as `ExAC_AF`, `gnomAD_exomes_AF` or `1000Gp3_AF`"
                    .into(),
            )),
            Some(name) => {
                let problem = format!("cannot be made from this table, which gives {}", list(&self.scores));
                Err(Error::column(name, problem))
            }
        }
    }

    fn add_predictors(&mut self, evidence: &[Evidence]) -> Result<()> {
        for Evidence { name, calls, scores, ranks, .. } in evidence {
            let forms = [("_score", scores), ("_rankscore", ranks), ("", calls)];
            let mut richest = None;
            for (suffix, values) in
                forms.into_iter().filter_map(|(suffix, values)| Some((suffix, values.as_ref()?)))
            {
                let name = format!("{name}{suffix}");
                self.add(&name, values.iter().copied())?;
                if values.iter().any(|value| !value.is_nan()) {
                    self.calls.extend(suffix.is_empty().then(|| name.clone()));
                    richest.get_or_insert(name);
                }
            }
            self.scores.extend(richest);
        }
        let ranked = list(evidence.iter().filter(|one| one.by_rank).map(|one| one.name));
        if !ranked.is_empty() {
            self.notes
                .push(format!("Calls come from rank scores, at the cut-offs of dbNSFP 3, for {ranked}."));
        }
        Ok(())
    }

    fn add(&mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Result<()> {
        self.table = std::mem::take(&mut self.table).with_column(Column::numbers(name, values))?;
        Ok(())
    }

    fn add_call(&mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Result<()> {
        self.add(name, values)?;
        if self.table.column(name)?.missing() < self.table.rows() {
            self.calls.push(name.into());
        }
        Ok(())
    }
}

/// A table's columns, by what they hold.
struct Sources<'a> {
    table: &'a Table,
    roles: Vec<(Role, &'a Column)>,
}

impl<'a> Sources<'a> {
    fn new(table: &'a Table) -> Self {
        let roles = table.columns().iter().filter_map(|column| Some((Role::of(column.name())?, column)));
        Self { table, roles: roles.collect() }
    }

    fn of(&self, role: Role) -> impl Iterator<Item = &'a Column> {
        self.roles.iter().filter(move |source| source.0 == role).map(|source| source.1)
    }

    fn has(&self, role: Role) -> bool {
        self.of(role).next().is_some()
    }
}
