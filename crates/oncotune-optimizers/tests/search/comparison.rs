use approx::assert_abs_diff_eq;
use oncotune_optimizers::*;

use crate::{assert_refused, plane, sphere};

#[test]
fn ranks_and_intervals_match_arithmetic() {
    let curves = |finals: [f64; 4]| finals.map(|last| vec![None, Some(0.0), Some(last)]).to_vec();
    let entrants =
        [("a".to_owned(), curves([5.0, 5.0, 3.0, 1.0])), ("b".to_owned(), curves([4.0, 4.0, 3.0, 2.0]))];
    let standings = Standings::from_curves(Direction::Maximize, entrants).unwrap();
    let [a, b] = standings.entries() else { unreachable!() };
    // a ranks 1, 1, 1.5 and 2. b's scores have a standard error of 0.4787, and t is 3.182.
    assert_eq!((a.rank.value, a.rank.low, b.rank.value, b.score.value), (1.375, 1.0, 1.625, 3.25));
    assert_abs_diff_eq!(b.score.high, 3.25 + 3.182 * 0.4787, epsilon = 1e-3);
    assert_eq!(
        a.mean_curve().iter().map(|mean| mean.map(|mean| mean.value)).collect::<Vec<_>>(),
        [None, Some(0.0), Some(3.5)]
    );
    assert_eq!(standings.after(2).unwrap().entries()[0].rank.value, 1.5);
    assert_refused(standings.after(1), "ending in a finite score");
    assert_eq!(
        serde_json::from_str::<Standings>(&serde_json::to_string(&standings).unwrap()).unwrap(),
        standings
    );
}

#[test]
fn every_entrant_gets_the_same_budget_and_seeds() {
    let comparison =
        Comparison::new(plane()).with(Plan::paper("de", Paper::Myeloid).unwrap()).budget(25).seeds(3);
    let standings = comparison
        .clone()
        .with_named("ours", DifferentialEvolution::new())
        .optimize(Direction::Minimize, sphere);
    let alone =
        Search::new(plane(), DifferentialEvolution::new()).budget(25).seed(2).minimize(sphere).unwrap();
    let [paper, ours] = &standings.unwrap().entries().to_vec()[..] else { unreachable!() };
    assert_eq!((paper.curves[0].len(), &ours.curves[2]), (25, &alone.best_so_far()));
    assert_refused(
        comparison.with(DifferentialEvolution::new()).optimize(Direction::Minimize, sphere),
        "`de` twice",
    );
}
