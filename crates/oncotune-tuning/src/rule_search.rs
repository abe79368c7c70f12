//! Searches for a short decision list: its variables, their order, exits and thresholds.
//!
//! This is the future work of do Nascimento et al. (2020). [`RuleSearch`] is trained like any model, so inside
//! a cross-validation the whole search sees only each fold's training rows.
//!
//! Each column offers up to 64 thresholds, written with as few digits as separate its values, and points to
//! the class that its higher values go with. A missing value passes every test. A candidate's fitness is its
//! accuracy on the training rows at its best level, which costs a few operations per 64 rows.
//!
//! ```
//! use ndarray::Array2;
//! use oncotune_models::{Classifier, Train, TrainingSet};
//! use oncotune_tuning::RuleSearch;
//!
//! let x = Array2::from_shape_fn((100, 2), |(row, column)| [row / 10, row % 10][column] as f64);
//! let labels: Vec<bool> = x.outer_iter().map(|row| row[0] >= 3.0 && row[1] < 6.0).collect();
//! let tree = RuleSearch::new(["score", "frequency"]).train(&TrainingSet::new(x.view(), &labels)?)?;
//!
//! assert_eq!(tree.tests().len(), 2, "{tree}");
//! assert_eq!(tree.classes(x.view())?.to_vec(), labels);
//! # Ok::<(), oncotune_models::Error>(())
//! ```

mod cuts;

use cuts::{Cuts, Rows};
use oncotune_models::rule_tree::{Condition, Exit, Test};
use oncotune_models::{Error, Result, RuleTree, Train, TrainingSet};
use oncotune_optimizers::{Annealing, Candidate, Plan, Search, Space};

const MOST_LEVELS: usize = 16;
/// The share of rows that a test must put right to be worth reading.
const TEST_COST: f64 = 0.001;

/// A search for the most accurate short [`RuleTree`]. See the [module](self).
#[derive(Clone, Debug)]
#[must_use]
pub struct RuleSearch {
    columns: Vec<String>,
    class_names: [String; 2],
    levels: usize,
    plan: Plan,
    budget: usize,
    seed: u64,
}

impl RuleSearch {
    /// A search over a matrix whose columns have these names.
    pub fn new(columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            columns: columns.into_iter().map(|name| name.as_ref().to_owned()).collect(),
            class_names: ["negative".into(), "positive".into()],
            levels: 4,
            plan: Annealing::new().into(),
            budget: 10_000,
            seed: 0,
        }
    }

    /// The most tests in the tree; 4 by default.
    pub fn levels(self, levels: usize) -> Self {
        Self { levels, ..self }
    }

    /// The optimizer; simulated annealing by default.
    pub fn optimizer(self, plan: impl Into<Plan>) -> Self {
        Self { plan: plan.into(), ..self }
    }

    /// The most trees to try; 10,000 by default.
    pub fn budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// Seeds the optimizer; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What the tree calls the classes.
    pub fn class_names(self, negative: impl Into<String>, positive: impl Into<String>) -> Self {
        Self { class_names: [negative.into(), positive.into()], ..self }
    }

    /// Three dimensions per level, in the order that [`Step::all`] reads.
    fn space(&self, columns: &[Cuts]) -> Space {
        let thresholds = columns.iter().map(Cuts::len).max().unwrap_or(1);
        (1..=self.levels).fold(Space::new(), |space, level| {
            space
                .choice(format!("variable_{level}"), columns.iter().map(|cuts| cuts.column.to_string()))
                .integer(format!("threshold_{level}"), 0, thresholds as i64 - 1)
                .choice(format!("exit_{level}"), ["negative", "positive"])
        })
    }

    fn test(&self, Step { cuts, cut, class }: Step<'_>) -> Test {
        let (name, threshold) = (&self.columns[cuts.column], cuts.threshold(cut));
        let (condition, [met, unmet]) = match class == cuts.high_class {
            true => (Condition::at_least(cuts.column, name, threshold), ["is true", "is false"]),
            false => (Condition::below(cuts.column, name, threshold), ["is false", "is true"]),
        };
        let exit = if class { Exit::PositiveIfMet } else { Exit::NegativeIfMet };
        Test::new(name, [if cuts.is_flag { condition.worded(met, unmet) } else { condition }], exit)
    }
}

impl Train for RuleSearch {
    type Model = RuleTree;

    fn train(&self, rows: &TrainingSet<'_>) -> Result<RuleTree> {
        let invalid = |name, value: String, expected| Error::Parameter { name, value, expected };
        if !(1..=MOST_LEVELS).contains(&self.levels) {
            return Err(invalid("levels", self.levels.to_string(), "from 1 to 16"));
        }
        if self.columns.len() != rows.x().ncols() {
            let value = format!("{} names for {} columns", self.columns.len(), rows.x().ncols());
            return Err(invalid("columns", value, "one name per column"));
        }
        let by_class = Rows::new(rows);
        let columns: Vec<Cuts> =
            (0..self.columns.len()).filter_map(|j| Cuts::new(rows, &by_class, j)).collect();
        if columns.is_empty() {
            return Err(Error::Numerical(
                "no column has two different values, so no test can be made".into(),
            ));
        }
        let history = Search::new(self.space(&columns), self.plan.clone())
            .budget(self.budget)
            .seed(self.seed)
            .maximize(|candidate| best_level(&Step::all(candidate, &columns), &by_class).1)
            .map_err(|error| Error::Numerical(format!("the search for a rule tree failed: {error}")))?;

        let mut steps = Step::all(history.best().candidate(), &columns);
        prune(&mut steps, &by_class);
        let [negative, positive] = &self.class_names;
        let tree = RuleTree::params().class_names(negative, positive);
        steps.into_iter().fold(tree, |tree, step| tree.test(self.test(step))).train(rows)
    }
}

/// One test: the rows on `class`'s side of a cut leave as that class.
#[derive(Clone, Copy)]
struct Step<'a> {
    cuts: &'a Cuts,
    cut: usize,
    class: bool,
}

impl<'a> Step<'a> {
    fn all(candidate: &Candidate, columns: &'a [Cuts]) -> Vec<Self> {
        let thresholds = columns.iter().map(Cuts::len).max().unwrap_or(1);
        let step = |level: &[f64]| {
            let cuts = &columns[level[0] as usize];
            Self { cuts, cut: level[1] as usize * cuts.len() / thresholds, class: level[2] == 1.0 }
        };
        candidate.numbers().chunks_exact(3).map(step).collect()
    }
}

/// How many of the steps to keep, and their accuracy less the cost of their number.
fn best_level(steps: &[Step<'_>], rows: &Rows) -> (usize, f64) {
    let mut open = rows.everyone();
    let (mut remaining, mut settled) = (rows.totals, 0.0);
    let mut best = (0, f64::MIN);
    for (level, step) in (1..).zip(steps) {
        let left = rows.send_out(&mut open, step.cuts.side(step.cut, step.class));
        remaining = [remaining[0] - left[0], remaining[1] - left[1]];
        settled += left[usize::from(step.class)];
        let accuracy = (settled + remaining[usize::from(!step.class)]) / (rows.totals[0] + rows.totals[1]);
        let fitness = accuracy - TEST_COST * level as f64;
        if fitness > best.1 {
            best = (level, fitness);
        }
    }
    best
}

/// Drops the steps that do not earn their cost.
fn prune(steps: &mut Vec<Step<'_>>, rows: &Rows) {
    let (levels, fitness) = best_level(steps, rows);
    steps.truncate(levels);
    let without = |index| [&steps[..index], &steps[index + 1..]].concat();
    if let Some(shorter) = (0..levels).map(without).find(|shorter| best_level(shorter, rows).1 >= fitness) {
        *steps = shorter;
        prune(steps, rows);
    }
}
