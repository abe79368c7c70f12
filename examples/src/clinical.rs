//! The flags that turn a clinical table into a cohort and its predictors, and the tables that describe those.

use clap::Args;
use oncotune::encoding::Receptors;
use oncotune::encoding::table::Kind;
use oncotune::metrics::Significance;
use oncotune::prelude::*;
use oncotune::tuning::Screening;

use crate::StudyArgs;
use crate::console::{Result, note, number, percent, table, text};

/// No routine finding tells the classes apart this well by itself.
const SUSPICIOUS_AUC: f64 = 0.85;

/// Flags for the label and the predictors of a clinical table.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Label and predictors")]
pub struct ClinicalArgs {
    /// Instead of --label: the columns from which triple-negative follows; `FISH|IHC` takes the first definite value
    #[arg(long, value_name = "ER,PR,HER2", requires = "data", conflicts_with_all = ["label", "positive", "negative"])]
    receptors: Option<Receptors>,
    /// The predictors, which must have been known at diagnosis; or `all`
    #[arg(long, value_name = "A,B")]
    columns: Vec<String>,
    /// Columns that are not predictors; without --columns, all others are
    #[arg(long, value_name = "A,B")]
    drop: Vec<String>,
    /// Predictors whose numbers are codes for categories
    #[arg(long, value_name = "A,B")]
    categorical: Vec<String>,
    /// Keep rows that agree in this column, such as a hospital, on one side of every split
    #[arg(long, value_name = "COLUMN", requires = "data")]
    group: Option<String>,
}

impl ClinicalArgs {
    /// Labels the rows by `--receptors` or `--label`. Those columns leave the table.
    pub fn cohort(&self, study: &StudyArgs, table: Table) -> Result<Cohort> {
        let cohort = match (&self.receptors, &study.label) {
            (Some(receptors), _) => Cohort::triple_negative(table, receptors)?,
            (None, Some(_)) => Cohort::new(table, &study.outcome()?)?,
            (None, None) => {
                let names = Vec::from_iter(table.names()).join(", ");
                let flags = "--receptors ER,PR,HER2 or --label COLUMN --positive VALUE";
                return Err(format!("say where the label is, with {flags}; the columns are: {names}").into());
            }
        };
        Ok(self.group.iter().try_fold(cohort, |cohort, column| cohort.grouped_by([column]))?)
    }

    /// The columns that `--columns` and `--drop` leave.
    ///
    /// Only the user knows which were known at diagnosis. So for their own file and neither flag, this lists
    /// the columns and fails with a command to edit.
    pub fn predictors(&self, study: &StudyArgs, cohort: &Cohort) -> Result<Vec<String>> {
        if self.columns.is_empty() && self.drop.is_empty() && !study.data.is_empty() {
            return Err(list_columns(cohort)?.into());
        }
        let (mut chosen, dropped) = (names(&self.columns, cohort), names(&self.drop, cohort));
        if chosen.is_empty() || (chosen == ["all"] && !cohort.table().has("all")) {
            let usable = cohort.predictors().into_iter().filter(|&name| Some(name) != self.group.as_deref());
            chosen = usable.map(Into::into).collect();
        }
        // A misspelt name would leave in the very column that was meant to go.
        _ = cohort.clone().without(&dropped)?;
        chosen.retain(|name| !dropped.contains(name));
        if chosen.is_empty() {
            return Err("no predictor is left; name some with --columns".into());
        }
        Ok(chosen)
    }

    /// Fills gaps with the median or the commonest category, encodes one-hot, and standardises.
    pub fn recipe(&self, cohort: &Cohort, predictors: &[String]) -> Recipe {
        let recipe = Recipe::columns(predictors).categorical(names(&self.categorical, cohort));
        recipe.impute(Impute::Median).one_hot().scale(Scale::Standard)
    }
}

/// Splits each value at its commas, unless it is one column's name as it stands.
fn names(values: &[String], cohort: &Cohort) -> Vec<String> {
    let split = |value: &String| match cohort.table().has(value) {
        true => vec![value.clone()],
        false => value.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect(),
    };
    values.iter().flat_map(split).collect()
}

/// Prints every column, and returns the message that stops the run.
fn list_columns(cohort: &Cohort) -> Result<String> {
    cohort.notes().iter().for_each(note);
    let screening = Screening::of(cohort)?;
    let rows = screening.columns().iter().map(|(profile, scores)| {
        let remark = match profile.kind {
            Kind::Identifier => "never a predictor",
            _ if is_suspicious(scores.auc) => "may give the label away",
            _ => "",
        };
        vec![
            text(&profile.name),
            profile.kind.to_string(),
            percent(profile.missing),
            number(scores.auc),
            remark.into(),
        ]
    });
    let (patients, positives) = (cohort.rows(), cohort.positives());
    let title =
        format!("The columns of {patients} labelled rows, {positives} of them {}", cohort.class_name(true));
    table(title, &["Column", "Type", "Missing (%)", "AUC alone", ""], rows)?;

    let usable = screening.columns().iter().filter(|(profile, scores)| {
        matches!(profile.kind, Kind::Number | Kind::Category)
            && profile.distinct > 1
            && !is_suspicious(scores.auc)
    });
    let (apart, plain): (Vec<&str>, Vec<&str>) =
        usable.map(|(profile, _)| profile.name.as_str()).partition(|name| name.contains(','));
    let lists = [plain.join(",")].into_iter().chain(apart.into_iter().map(Into::into));
    let columns = lists.flat_map(|list| match list.starts_with('-') {
        true => vec![format!("--columns={list}")],
        false => vec!["--columns".into(), list],
    });
    let given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words = Vec::from_iter(given.chain(columns));
    Ok(format!(
        "say which columns were known at diagnosis. Treatments, outcomes and subtypes follow from the label, \
         and make a model look better than it is.\nDelete those from this command, and run it:\n\n\
         cargo run --release --example tnbc -- {}",
        shell_words::join(words)
    ))
}

fn is_suspicious(auc: Option<f64>) -> bool {
    auc.is_some_and(|auc| auc.max(1.0 - auc) >= SUSPICIOUS_AUC)
}

/// Prints each predictor's tests against the label and the correlations, and warns of one that is too good.
pub fn print_statistics(screening: &Screening, source: &str) -> Result {
    let test = |test: Option<Significance>| match test {
        Some(test) if test.p_value < 0.001 => [number(test.statistic), "<0.001".into()],
        _ => [number(test.and_then(|test| test.statistic)), number(test.map(|test| test.p_value))],
    };
    let rows = screening.columns().iter().map(|(profile, scores)| {
        let before = [text(&profile.name), percent(profile.missing)];
        let after = [number(scores.mutual_information), number(scores.auc)];
        [before, test(scores.chi_square), test(scores.anova_f), after].concat()
    });
    let header =
        ["Predictor", "Missing (%)", "Chi-square", "p", "ANOVA F", "p", "Mutual information", "AUC alone"];
    table(format_args!("Each predictor against the label ({source})"), &header, rows)?;

    let (names, matrix) = screening.correlations();
    let numbers = Vec::from_iter((1..=names.len()).map(|at| at.to_string()));
    let header = Vec::from_iter(["", "Column"].into_iter().chain(numbers.iter().map(String::as_str)));
    let rows = names.iter().zip(matrix).zip(&numbers).map(|((name, row), at)| {
        [at.clone(), text(name)].into_iter().chain(row.iter().map(|&value| number(value))).collect()
    });
    table(format_args!("Correlations of the numeric predictors and the label ({source})"), &header, rows)?;

    for (profile, scores) in screening.columns().iter().filter(|(_, scores)| is_suspicious(scores.auc)) {
        let (name, auc) = (&profile.name, number(scores.auc));
        note(format_args!("warning: `{name}` alone has AUC {auc}; was it known before the label was?"));
    }
    Ok(())
}
