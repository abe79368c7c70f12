//! A decision list short enough to check by eye.
//!
//! A row meets the [`Test`]s in turn. Each test has a fixed [`Exit`]: one of its two answers ends the
//! walk with a class, and the other passes the row on. A row that passes the last test gets the class
//! opposite to that test's exit, so the last test decides both ways.
//!
//! Training counts the rows that end at each leaf, which gives the probabilities; it changes no test.
//! [`RuleTreeParams::greedy`] chooses the tests and their order as well. A prediction costs at most one
//! comparison per condition.
//!
//! The form, the presets and the greedy builder are those of do Nascimento et al. (2020), "A decision tree
//! to improve identification of pathogenic mutations in clinical practice".
//!
//! ```
//! use ndarray::array;
//! use oncotune_models::rule_tree::{Condition, Exit, RuleTree, Test};
//! use oncotune_models::{Classifier, Train, TrainingSet};
//!
//! let x = array![[0.9, 0.0], [0.8, 0.02], [0.1, 0.0]];
//! let tree = RuleTree::params()
//!     .test(Test::new("score", [Condition::at_least(0, "REVEL", 0.5)], Exit::NegativeUnlessMet))
//!     .test(Test::new("rare", [Condition::below(1, "gnomAD", 0.001)], Exit::PositiveIfMet))
//!     .class_names("neutral", "pathogenic")
//!     .train(&TrainingSet::new(x.view(), &[true, false, false])?)?;
//!
//! assert_eq!(tree.classes(x.view())?, array![true, false, false]);
//! assert_eq!(tree.paths(x.view())?[1], "neutral: REVEL 0.8 >= 0.5; gnomAD 0.02 >= 0.001");
//! # Ok::<(), oncotune_models::Error>(())
//! ```

mod greedy;
mod params;
mod presets;
mod test;
#[cfg(test)]
mod tests;

use std::fmt;

use ndarray::{Array1, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

pub use params::{RuleTreeParams, RuleTreeValidParams};
pub use test::{Condition, Exit, Test};

use crate::classifier::require_width;
use crate::{Classifier, Error, Result};

/// The least size of a score, which keeps a leaf on its own class's side of one half.
const LEAST_MARGIN: f64 = 1e-6;

/// A fitted decision list; `Display` prints it as text. See the [module](self).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct RuleTree(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    columns: usize,
    class_names: [String; 2],
    tests: Vec<Test>,
    /// Negative and positive weight at each test's exit, then past the last test.
    counts: Vec<[f64; 2]>,
}

/// Where a walk through a [`RuleTree`] can end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leaf {
    /// The class that the rule gives here.
    pub class: bool,
    /// The weight of the negative and of the positive training rows that ended here.
    pub counts: [f64; 2],
}

impl Leaf {
    /// Laplace's estimate, as log-odds. The rule has the last word where the counts contradict it.
    fn score(self) -> f64 {
        let log_odds = self.counts[1].ln_1p() - self.counts[0].ln_1p();
        if self.class { log_odds.max(LEAST_MARGIN) } else { log_odds.min(-LEAST_MARGIN) }
    }
}

impl RuleTree {
    /// The tests, root first.
    pub fn tests(&self) -> &[Test] {
        &self.0.tests
    }

    /// The exit of each test, then the leaf past the last test. The rows that reach test `i` are those
    /// of leaves `i..`.
    pub fn leaves(&self) -> Vec<Leaf> {
        let exits = self.tests().iter().map(|test| test.exit().class());
        let rest = self.tests().last().map(|test| !test.exit().class());
        exits.chain(rest).zip(&self.0.counts).map(|(class, &counts)| Leaf { class, counts }).collect()
    }

    /// What the tree calls a class.
    pub fn class_name(&self, class: bool) -> &str {
        &self.0.class_names[usize::from(class)]
    }

    /// The tree stopped after its first `levels` tests, the last of which then decides both ways.
    pub fn truncated(&self, levels: usize) -> Result<Self> {
        let fits = (1..=self.tests().len()).contains(&levels);
        crate::params::require(fits, "levels", levels, "from 1 to the number of tests")?;
        let mut parts = self.0.clone();
        parts.tests.truncate(levels);
        let rest =
            parts.counts.drain(levels..).fold([0.0; 2], |sum, leaf| [sum[0] + leaf[0], sum[1] + leaf[1]]);
        parts.counts.push(rest);
        Ok(Self(parts))
    }

    /// Each row's class and the answers that led to it, in words, such as
    /// `pathogenic: SIFT damaging; ExAC 0.00002 is rare`.
    pub fn paths(&self, x: ArrayView2<'_, f64>) -> Result<Vec<String>> {
        require_width(x, self.0.columns)?;
        let leaves = self.leaves();
        let path = |row: ArrayView1<'_, f64>| {
            let leaf = leaf_of(self.tests(), row);
            let answers: Vec<_> = self.tests().iter().take(leaf + 1).map(|test| test.answer(row)).collect();
            format!("{}: {}", self.class_name(leaves[leaf].class), answers.join("; "))
        };
        Ok(x.outer_iter().map(path).collect())
    }
}

fn leaf_of(tests: &[Test], row: ArrayView1<'_, f64>) -> usize {
    tests.iter().position(|test| test.exits(row)).unwrap_or(tests.len())
}

impl Classifier for RuleTree {
    fn scores(&self, x: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        require_width(x, self.0.columns)?;
        let scores: Vec<f64> = self.leaves().into_iter().map(Leaf::score).collect();
        Ok(x.outer_iter().map(|row| scores[leaf_of(self.tests(), row)]).collect())
    }
}

impl fmt::Display for RuleTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [negative, positive] = &self.0.class_names;
        for (level, Leaf { class, counts }) in self.leaves().into_iter().enumerate() {
            match self.tests().get(level) {
                Some(test) => {
                    let word = if test.exit().when_met() { "if" } else { "unless" };
                    write!(f, "{}. {word} {}", level + 1, test.question())?;
                }
                None => write!(f, "   otherwise")?,
            }
            let class = self.class_name(class);
            writeln!(f, ": {class} ({:.0} {positive}, {:.0} {negative})", counts[1], counts[0])?;
        }
        Ok(())
    }
}

impl TryFrom<Parts> for RuleTree {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        test::check(&parts.tests, parts.columns).map_err(|error| Error::Corrupt(error.to_string()))?;
        let are_counts = parts.counts.as_flattened().iter().all(|count| count.is_finite() && *count >= 0.0);
        if !are_counts || parts.counts.len() != parts.tests.len() + 1 {
            return Err(Error::Corrupt("a rule tree needs one pair of counts per test, and one more".into()));
        }
        Ok(Self(parts))
    }
}

impl From<RuleTree> for Parts {
    fn from(tree: RuleTree) -> Self {
        tree.0
    }
}
