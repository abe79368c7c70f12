//! The trees of do Nascimento et al. (2020), bound to a matrix by its columns' names.

use super::{Condition, Exit, RuleTree, RuleTreeParams, Test};
use crate::{Error, Result};

impl RuleTree {
    /// The tree that the paper's authors run: `SPP and (ExAC or (NDamage and not COMMON))`.
    ///
    /// `columns` names the matrix's columns, as `oncotune-encoding`'s predictors give them. The tree needs
    /// six of 0 and 1: `SIFT`, `PolyPhen` and `PROVEAN` (damaging), `ExAC` (rare), `NDamage` (high) and
    /// `COMMON`. Paths quote `ExAC_AF`, `NDamage_count` and `1000G_AF` if they are there.
    ///
    /// Its tests are `SPP`, `ExAC`, `NDamage` and `COMMON`. Neither frequency can be the root of a
    /// [`greedy`](RuleTreeParams::greedy) tree, since a variant that is common only in an unsequenced
    /// population looks rare.
    ///
    /// ```
    /// use ndarray::array;
    /// use oncotune_models::{RuleTree, Train, TrainingSet};
    ///
    /// let columns = ["SIFT", "PolyPhen", "PROVEAN", "ExAC", "NDamage", "COMMON", "ExAC_AF"];
    /// let x = array![[1., 0., 0., 1., 0., 0., 0.00002], [0., 0., 0., 0., 0., 1., 0.3]];
    /// let tree = RuleTree::published(&columns)?.train(&TrainingSet::new(x.view(), &[true, false])?)?;
    /// assert_eq!(tree.paths(x.view())?[0], "pathogenic: SIFT damaging; ExAC 0.00002 is rare");
    /// # Ok::<(), oncotune_models::Error>(())
    /// ```
    pub fn published(columns: &[impl AsRef<str>]) -> Result<RuleTreeParams> {
        four_levels(columns, Exit::PositiveIfMet)
    }

    /// The plain chain that the caption of the paper's Figure 1 describes:
    /// `SPP and ExAC and NDamage and not COMMON`. It takes the columns of [`published`](Self::published).
    pub fn caption_chain(columns: &[impl AsRef<str>]) -> Result<RuleTreeParams> {
        four_levels(columns, Exit::NegativeUnlessMet)
    }

    /// The paper's [`greedy`](RuleTreeParams::greedy) builder of four levels. Its candidates are the tests of
    /// [`published`](Self::published), and each of the columns `others`, of 0 and 1, with every exit.
    pub fn paper_builder(columns: &[impl AsRef<str>], others: &[&str]) -> Result<RuleTreeParams> {
        use Exit::*;
        let mut builder = Self::published(columns)?.greedy(4);
        for &name in others {
            let flag = Condition::flag(find(columns, name)?, name, "is 1", "is 0");
            for exit in [PositiveIfMet, NegativeIfMet, PositiveUnlessMet, NegativeUnlessMet] {
                builder = builder.test(Test::new(name, [flag.clone()], exit));
            }
        }
        Ok(builder)
    }

    /// One predictor's call as a classifier: pathogenic where the column `name` holds 1.
    pub fn single_predictor(columns: &[impl AsRef<str>], name: &str) -> Result<RuleTreeParams> {
        Ok(clinical().test(Test::new(name, [call(columns, name)?], Exit::PositiveIfMet)))
    }
}

fn four_levels(columns: &[impl AsRef<str>], exac_exit: Exit) -> Result<RuleTreeParams> {
    let spp = [call(columns, "SIFT")?, call(columns, "PolyPhen")?, call(columns, "PROVEAN")?];
    let test = |name: &str, subject: &str, quality: &str, evidence: &str, exit| {
        let (met, unmet) = (format!("is {quality}"), format!("is not {quality}"));
        let flag = Condition::flag(find(columns, name)?, subject, &met, &unmet);
        let flag = find(columns, evidence).into_iter().fold(flag, Condition::showing);
        Ok::<_, Error>(Test::new(name, [flag], exit))
    };
    Ok(clinical()
        .test(Test::new("SPP", spp, Exit::NegativeUnlessMet))
        .test(test("ExAC", "ExAC", "rare", "ExAC_AF", exac_exit)?.never_root())
        .test(test("NDamage", "NDamage", "high", "NDamage_count", Exit::NegativeUnlessMet)?)
        .test(test("COMMON", "1000 Genomes", "common", "1000G_AF", Exit::NegativeIfMet)?.never_root()))
}

fn clinical() -> RuleTreeParams {
    RuleTree::params().class_names("neutral", "pathogenic")
}

fn call(columns: &[impl AsRef<str>], name: &str) -> Result<Condition> {
    Ok(Condition::flag(find(columns, name)?, name, "damaging", "not damaging"))
}

fn find(columns: &[impl AsRef<str>], name: &str) -> Result<usize> {
    columns.iter().position(|column| column.as_ref() == name).ok_or_else(|| Error::Parameter {
        name: "columns",
        value: format!("without `{name}`"),
        expected: "the names of the matrix's columns, with every variable of the tree among them",
    })
}
