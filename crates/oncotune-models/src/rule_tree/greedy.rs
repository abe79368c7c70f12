//! The paper's builder: one level at a time, by accuracy.

use super::Test;
use crate::TrainingSet;
use crate::distinct::Merged;

/// A tree as far as it has grown.
#[derive(Clone)]
struct Growth<'a> {
    tests: Vec<&'a Test>,
    /// Rows that no test has sent out.
    open: Vec<usize>,
    /// The weight of the rows that left with their own class.
    settled: f64,
    /// That, and the weight of the open rows that the last test gets right.
    correct: f64,
}

impl<'a> Growth<'a> {
    fn with(&self, test: &'a Test, rows: &Merged) -> Self {
        let (left, open): (Vec<_>, Vec<_>) = self.open.iter().partition(|&&row| test.exits(rows.x.row(row)));
        let weight_of = |some: &[usize], class: bool| -> f64 {
            some.iter().filter(|&&row| rows.labels[row] == class).map(|&row| rows.weights[row]).sum()
        };
        let settled = self.settled + weight_of(&left, test.exit().class());
        let correct = settled + weight_of(&open, !test.exit().class());
        Self { tests: [&self.tests[..], &[test]].concat(), open, settled, correct }
    }
}

fn best<'a>(trees: impl Iterator<Item = Growth<'a>>) -> Option<Growth<'a>> {
    trees.reduce(|best, next| if next.correct > best.correct { next } else { best })
}

pub(super) fn build(candidates: &[Test], levels: usize, rows: &TrainingSet<'_>) -> Vec<Test> {
    let rows = Merged::new(rows);
    let empty =
        Growth { tests: Vec::new(), open: (0..rows.labels.len()).collect(), settled: 0.0, correct: 0.0 };
    let grow = |root| {
        let mut tree = empty.with(root, &rows);
        while tree.tests.len() < levels {
            let unused =
                candidates.iter().filter(|test| tree.tests.iter().all(|used| used.name() != test.name()));
            match best(unused.map(|test| tree.with(test, &rows))) {
                Some(taller) => tree = taller,
                None => break,
            }
        }
        tree
    };
    let trees = candidates.iter().filter(|test| !test.never_root).map(grow);
    best(trees).into_iter().flat_map(|tree| tree.tests).cloned().collect()
}
