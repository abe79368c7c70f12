use oncotune_optimizers::*;
use proptest::prelude::{ProptestConfig, prop_assert, prop_assert_eq, proptest};

use crate::{assert_refused, svm_grid};

#[test]
fn p26_every_integer_is_as_likely_as_the_others() {
    let space = Space::new().integer("depth", 3, 6).real("free", 0.0, 1.0);
    let first_generation =
        [Plan::from(RandomSearch::new()), DifferentialEvolution::new().population(4000).into()];
    for plan in first_generation {
        let history = Search::new(space.clone(), plan).budget(4000).maximize(|c| c["depth"]).unwrap();
        for depth in [3.0, 4.0, 5.0, 6.0] {
            let count = history.trials().iter().filter(|trial| trial.candidate()["depth"] == depth).count();
            assert!((850..=1150).contains(&count), "depth {depth} came {count} times");
        }
    }
}

#[test]
fn p26_a_wrong_declaration_is_named_before_any_evaluation() {
    let kernel = || Space::new().choice("kernel", ["linear", "rbf"]);
    for (space, words) in [
        (Space::new().real("p", 1.0, 0.1), "`p` has the bounds [1, 0.1]"),
        (Space::new().real("p", 0.0, f64::INFINITY), "finite"),
        (Space::new().real("p", f64::NAN, 1.0), "finite"),
        (Space::new().real("p", f64::MIN, f64::MAX), "finite"),
        (Space::new().log("p", 0.0, 1.0), "above 0"),
        (Space::new().log_integer("p", 0, 9), "above 0"),
        (Space::new().integer("p", i64::MIN, i64::MAX), "2^51"),
        (Space::new().listed("p", []), "no values"),
        (Space::new().listed("p", [1.0, f64::NAN]), "lists NaN"),
        (Space::new().choice("p", ["a", "a"]), "`a` twice"),
        (Space::new().real("p", 0.0, 1.0).integer("p", 0, 1), "declared twice"),
        (kernel().real("p", 0.0, 1.0).only_when("kernel", ["RBF"]), "its values are linear, rbf"),
        (kernel().only_when("kernel", ["rbf"]), "declared before it"),
        (Space::new(), "empty"),
    ] {
        assert_refused(Search::new(space, Bayes::new()).minimize(|_| -> f64 { unreachable!() }), words);
    }
}

#[test]
fn unused_parameters_do_not_count() {
    assert_eq!(svm_grid().size(), Some(1275));
    // b alone; a with 3 values of n, and under its own choice either nothing or 2 values of m.
    let space = Space::new().choice("top", ["a", "b"]).integer("n", 1, 3).only_when("top", ["a"]);
    let space = space
        .choice("inner", ["p", "q"])
        .only_when("top", ["a"])
        .integer("m", 0, 1)
        .only_when("inner", ["q"]);
    assert_eq!(space.size(), Some(1 + 3 * (1 + 2)));
    assert_eq!(space.decode(&[1.0; 4]).unwrap().to_string(), "top=b");
    assert_eq!(Search::new(space, Grid::new()).minimize(|_| 0.0).unwrap().trials().len(), 10);
}

#[test]
fn a_candidate_is_exact_or_refused() {
    let space = Space::new().integer("depth", 2, 6).log("rate", 0.01, 1.0);
    assert_refused(space.candidate([("depth", 9.into()), ("rate", 0.1.into())]), "`depth` cannot be 9");
    assert_refused(space.candidate([("depth", 3.into())]), "`rate` needs a value");
    assert_refused(space.candidate([("dept", 3.into())]), "`dept` is not in");
    let nearest = space.nearest([("depth", 9.into()), ("other", 1.into())]).unwrap();
    assert_eq!(nearest.to_string(), "depth=6, rate=0.1");
    assert_refused(nearest.integer("rate"), "whole number");
    assert_refused(nearest.choice("depth"), "must be a choice");
    assert_refused(space.decode(&[0.5, f64::NAN]), "from 0 to 1");
}

#[test]
fn saved_forms_are_plain_and_checked() {
    let space =
        Space::new().choice("k", ["a", "b"]).log("g", 0.5, 2.0).only_when("k", ["b"]).integer("n", 1, 3);
    let json = r#"[{"name":"k","choice":["a","b"]},{"name":"g","log":[0.5,2.0],"only_when":{"choice":"k","is":["b"]}},{"name":"n","integer":[1,3]}]"#;
    assert_eq!(serde_json::to_string(&space).unwrap(), json);
    assert_eq!(serde_json::from_str::<Space>(json).unwrap(), space);
    assert!(serde_json::from_str::<Space>(&json.replace("0.5", "0.0")).is_err());
    assert_eq!(
        serde_json::to_string(&space.decode(&[1.0; 3]).unwrap()).unwrap(),
        r#"{"k":"b","g":2.0,"n":3}"#
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn values_keep_their_bounds_and_survive_json(low in 1e-9..1e3, width in 0.0..1e6, unit in -0.2..1.2_f64) {
        let high: f64 = low + width;
        let (first, last) = (low as i64 + 1, high as i64 + 1);
        let space = Space::new().real("a", low, high).log("b", low, high).integer("c", first, last).log_integer("d", first, last);
        let candidate = space.decode(&[unit.clamp(0.0, 1.0); 4]).unwrap();
        prop_assert!(["a", "b"].iter().all(|name| (low..=high).contains(&candidate[name])));
        prop_assert!(["c", "d"].iter().all(|name| (first..=last).contains(&candidate.integer(name).unwrap())));
        let loaded: Candidate = serde_json::from_str(&serde_json::to_string(&candidate).unwrap()).unwrap();
        prop_assert_eq!(space.candidate(loaded.iter()).unwrap(), candidate);
    }
}
