//! The two population frequencies, and what stands in for one that a table lacks.

use super::calls::{decode, flags, items};
use super::catalogue::Role::{self, *};
use super::{Predictors, Sources, Variables};
use crate::{Column, Error, Result, error::list, read::cell};

/// Sources in order of preference.
const FOR_EXAC: [Role; 7] = [Exac, ExacAdjusted, GnomadJoint, Gnomad, ThousandGenomes, BareAf, Population];
const FOR_COMMON: [Role; 8] =
    [ThousandGenomes, BareAf, CommonFlag, GnomadJoint, Gnomad, Exac, ExacAdjusted, Population];

/// If this many variants with calls are all absent from a population, its column was lost on the way.
const TOO_MANY_ABSENT: usize = 200;

pub(super) fn add(thresholds: &Predictors, sources: &Sources<'_>, variables: &mut Variables) -> Result<()> {
    let Predictors { rare_below, common_from, .. } = *thresholds;
    let rare =
        Frequency { flag: "ExAC", value: "ExAC_AF", meaning: "rare", rule: format!("below {rare_below}") };
    let order = if sources.has(RareFlag) { &[RareFlag][..] } else { &FOR_EXAC };
    rare.add(order, |frequency| frequency < rare_below, sources, variables)?;
    let rule = format!("at least {common_from}");
    let common = Frequency { flag: "COMMON", value: "1000G_AF", meaning: "common", rule };
    common.add(&FOR_COMMON, |frequency| frequency >= common_from, sources, variables)
}

struct Frequency {
    flag: &'static str,
    value: &'static str,
    meaning: &'static str,
    rule: String,
}

impl Frequency {
    fn add(
        &self,
        order: &[Role],
        holds: impl Fn(f64) -> bool,
        sources: &Sources<'_>,
        variables: &mut Variables,
    ) -> Result<()> {
        let Self { flag, value, meaning, rule } = self;
        let usable = |&&role: &&Role| match role {
            BareAf => sources.has(BareAf) && sources.has(VepMark),
            // A reader may make this column for a file that has no source for it.
            Population => sources.of(role).any(|column| !column.is_blank()),
            _ => sources.has(role),
        };
        let Some(&role) = order.iter().find(usable) else { return Ok(()) };
        let columns: Vec<&Column> = sources.of(role).collect();
        let names = list(columns.iter().map(|column| column.name()));
        let mut values = vec![f64::NAN; sources.table.rows()];
        let is_flag = matches!(role, RareFlag | CommonFlag);
        for column in &columns {
            let cells = if is_flag { flags(column)? } else { fractions(column)? };
            values.iter_mut().zip(cells).for_each(|(value, cell)| *value = value.max(cell));
        }
        if columns.iter().all(|column| column.is_blank()) && role != CommonFlag {
            let called = variables.called_by(1).len();
            if called >= TOO_MANY_ABSENT && *flag == "ExAC" {
                let problem =
                    format!("is empty, which would make all {called} variants rare; fill it or remove it");
                return Err(Error::column(columns[0].name(), problem));
            }
            variables.notes.push(format!("No variant has a frequency in {names}."));
        }
        if is_flag {
            variables.notes.push(format!("{flag}: a variant is {meaning} where {names} says so."));
            variables.scores.push(flag.to_string());
            variables.add(value, values.iter().map(|_| f64::NAN))?;
            return variables.add_call(
                flag,
                values.iter().map(|&value| if value.is_nan() { f64::from(holds(0.0)) } else { value }),
            );
        }
        let largest = if columns.len() > 1 { "the largest of " } else { "" };
        variables.notes.push(format!(
            "{flag}: a variant is {meaning} when {largest}{names} is {rule}; absent counts as 0."
        ));
        variables.scores.push(value.to_string());
        variables.add(value, values.iter().map(|value| value.max(0.0)))?;
        variables.add_call(flag, values.iter().map(|value| f64::from(holds(value.max(0.0)))))
    }
}

/// Of a list, the lowest: another allele's frequency must not make a variant neutral.
fn fractions(column: &Column) -> Result<Vec<f64>> {
    let fraction = |value: f64| (value.is_nan() || (0.0..=1.0).contains(&value)).then_some(value);
    // Old releases of VEP put the allele first: `T:0.01`.
    let item = |item: &str| fraction(cell::number_or_missing(item.rsplit(':').next()?)?);
    let lowest = |text: &str| items(text).try_fold(f64::NAN, |lowest, text| Some(lowest.min(item(text)?)));
    decode(column, fraction, lowest, || "is not a frequency from 0 to 1".into())
}
