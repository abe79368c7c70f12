use ndarray::{Array2, array};

use super::*;
use crate::{Train, TrainingSet};

const COLUMNS: [&str; 6] = ["SIFT", "PolyPhen", "PROVEAN", "ExAC", "NDamage", "COMMON"];

/// Every combination of the six bits, labelled by `rule`.
fn cells(rule: impl Fn([bool; 6]) -> bool) -> (Array2<f64>, Vec<bool>) {
    let x = Array2::from_shape_fn((64, 6), |(cell, bit)| (cell >> bit & 1) as f64);
    let labels = x.outer_iter().map(|row| rule(std::array::from_fn(|bit| row[bit] == 1.0))).collect();
    (x, labels)
}

fn published_rule([s, p, v, rare, high, common]: [bool; 6]) -> bool {
    (s || p || v) && (rare || (high && !common))
}

fn fitted(params: RuleTreeParams) -> (Array2<f64>, RuleTree) {
    let (x, labels) = cells(published_rule);
    let tree = params.train(&TrainingSet::new(x.view(), &labels).unwrap()).unwrap();
    (x, tree)
}

#[test]
fn each_level_of_the_published_tree_is_its_formula() {
    let (x, tree) = fitted(RuleTree::published(&COLUMNS).unwrap());
    let levels: [fn([bool; 6]) -> bool; 4] = [
        |[s, p, v, ..]| s || p || v,
        |[s, p, v, rare, ..]| (s || p || v) && rare,
        |[s, p, v, rare, high, _]| (s || p || v) && (rare || high),
        published_rule,
    ];
    for (index, rule) in levels.into_iter().enumerate() {
        let short = tree.truncated(index + 1).unwrap();
        assert_eq!(short.classes(x.view()).unwrap().to_vec(), cells(rule).1);
        assert_eq!(short.leaves().iter().flat_map(|leaf| leaf.counts).sum::<f64>(), 64.0);
    }
    assert!(tree.truncated(0).is_err() && tree.truncated(5).is_err());
}

#[test]
fn the_rule_keeps_its_classes_where_the_counts_disagree() {
    let (x, chain) = fitted(RuleTree::caption_chain(&COLUMNS).unwrap());
    let expected = cells(|[s, p, v, rare, high, common]| (s || p || v) && rare && high && !common).1;
    assert_eq!(chain.leaves()[2], Leaf { class: false, counts: [0.0, 14.0] });
    assert_eq!(chain.probabilities(x.view()).unwrap().mapv(|p| p > 0.5).to_vec(), expected);
    // Laplace's rule for the last leaf's 7 positives in 7.
    let last = chain.probabilities(array![[1., 0., 0., 1., 1., 0.]].view()).unwrap();
    approx::assert_abs_diff_eq!(last[0], 8.0 / 9.0, epsilon = 1e-12);
}

#[test]
fn prints_itself_and_its_paths() {
    let (_, tree) = fitted(RuleTree::published(&COLUMNS).unwrap());
    let text = "\
1. unless SIFT damaging or PolyPhen damaging or PROVEAN damaging: neutral (0 pathogenic, 8 neutral)
2. if ExAC is rare: pathogenic (28 pathogenic, 0 neutral)
3. unless NDamage is high: neutral (0 pathogenic, 14 neutral)
4. if 1000 Genomes is common: neutral (0 pathogenic, 7 neutral)
   otherwise: pathogenic (7 pathogenic, 0 neutral)
";
    assert_eq!(tree.to_string(), text);
    let x = array![[0., f64::NAN, 0., 1., 0., 0.], [1., 0., 1., 0., 1., 0.]];
    let paths = [
        "neutral: SIFT not damaging, PolyPhen missing, PROVEAN not damaging",
        "pathogenic: SIFT damaging, PROVEAN damaging; ExAC is not rare; NDamage is high; 1000 Genomes is not common",
    ];
    assert_eq!(tree.paths(x.view()).unwrap(), paths);
}

#[test]
fn the_builder_never_starts_from_a_frequency() {
    let (x, labels) = cells(|[_, _, _, rare, ..]| rare);
    let builder = RuleTree::published(&COLUMNS).unwrap().greedy(2);
    let tree = builder.train(&TrainingSet::new(x.view(), &labels).unwrap()).unwrap();
    assert_eq!(tree.tests().iter().map(Test::name).collect::<Vec<_>>(), ["SPP", "ExAC"]);

    let frequencies = builder.in_order(&["ExAC", "COMMON"]).unwrap();
    assert!(frequencies.train(&TrainingSet::new(x.view(), &labels).unwrap()).is_err());
}

#[test]
fn names_what_is_missing() {
    assert!(RuleTree::published(&COLUMNS[..5]).unwrap_err().to_string().contains("`COMMON`"));
    let unknown = RuleTree::published(&COLUMNS).unwrap().in_order(&["SPP", "CADD"]);
    assert!(unknown.unwrap_err().to_string().contains("CADD"));
}

#[test]
fn an_edited_file_is_refused() {
    let json = serde_json::to_string(&fitted(RuleTree::published(&COLUMNS).unwrap()).1).unwrap();
    for (from, to) in [("\"column\":5", "\"column\":6"), ("[8.0,0.0],", ""), ("[8.0,", "[-8.0,")] {
        assert!(json.contains(from));
        assert!(serde_json::from_str::<RuleTree>(&json.replace(from, to)).is_err());
    }
}
