//! Declaring a rule tree, and counting the rows at its leaves.

use super::{Parts, RuleTree, Test, greedy, leaf_of, test};
use crate::params::{model_params, require};
use crate::{Error, Result, TrainingSet};

/// Checked [`RuleTreeParams`].
#[derive(Clone, Debug, PartialEq)]
pub struct RuleTreeValidParams {
    tests: Vec<Test>,
    class_names: [String; 2],
    greedy_levels: Option<usize>,
}

impl Default for RuleTreeValidParams {
    fn default() -> Self {
        Self { tests: Vec::new(), class_names: ["negative".into(), "positive".into()], greedy_levels: None }
    }
}

model_params! {
    /// The tests of a [`RuleTree`]. It needs at least one.
    RuleTreeParams(RuleTreeValidParams) => RuleTree
}

impl RuleTreeParams {
    /// Adds a test below those already given.
    pub fn test(mut self, test: Test) -> Self {
        self.0.tests.push(test);
        self
    }

    /// What paths and the printed tree call the classes; `negative` and `positive` by default.
    pub fn class_names(mut self, negative: impl Into<String>, positive: impl Into<String>) -> Self {
        self.0.class_names = [negative.into(), positive.into()];
        self
    }

    /// Keeps the named tests, in this order. Each keeps its exit.
    pub fn in_order(mut self, names: &[impl AsRef<str>]) -> Result<Self> {
        let find = |name: &str| {
            self.0.tests.iter().find(|test| test.name() == name).cloned().ok_or_else(|| Error::Parameter {
                name: "in_order",
                value: name.into(),
                expected: "the name of one of the tree's tests",
            })
        };
        self.0.tests = names.iter().map(|name| find(name.as_ref())).collect::<Result<_>>()?;
        Ok(self)
    }

    /// Treats the tests as candidates, from which training builds a tree of up to `levels` tests.
    ///
    /// Each level takes the candidate that makes the tree so far most accurate on the training rows, even
    /// if that is less accurate than the level above. A name is used once, so tests that share a name are
    /// alternatives. A tree is grown from every root that is not [`Test::never_root`], and the most
    /// accurate is kept; ties go to the earlier candidate.
    ///
    /// Costs rows × levels × candidates² comparisons.
    pub fn greedy(mut self, levels: usize) -> Self {
        self.0.greedy_levels = Some(levels);
        self
    }
}

impl RuleTreeValidParams {
    fn check(&self) -> Result<()> {
        test::check(&self.tests, usize::MAX)?;
        let Some(levels) = self.greedy_levels else { return Ok(()) };
        require(levels > 0, "greedy", levels, "at least 1")?;
        let has_root = self.tests.iter().any(|test| !test.never_root);
        require(has_root, "never_root", "set on every test", "left off at least one")
    }

    fn train(&self, rows: &TrainingSet<'_>) -> Result<RuleTree> {
        let x = rows.x();
        test::check(&self.tests, x.ncols())?;
        let mut tests = match self.greedy_levels {
            Some(levels) => greedy::build(&self.tests, levels, rows),
            None => self.tests.clone(),
        };
        tests.iter_mut().for_each(|test| test.never_root = false);
        let mut counts = vec![[0.0; 2]; tests.len() + 1];
        for (index, (row, &label)) in x.outer_iter().zip(rows.labels()).enumerate() {
            counts[leaf_of(&tests, row)][usize::from(label)] += rows.weight(index);
        }
        Ok(RuleTree(Parts { columns: x.ncols(), class_names: self.class_names.clone(), tests, counts }))
    }
}
