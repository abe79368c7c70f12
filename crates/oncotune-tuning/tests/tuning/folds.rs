use oncotune_tuning::{Folds, Split};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_fails;

const PATIENTS: [u32; 12] = [0, 0, 0, 1, 1, 2, 3, 4, 4, 5, 5, 5];

fn patients_in(rows: &[usize]) -> Vec<u32> {
    let mut patients: Vec<u32> = rows.iter().map(|&row| PATIENTS[row]).collect();
    patients.dedup();
    patients
}

#[test]
fn p24_folds_are_both_grouped_and_stratified() {
    let labels = PATIENTS.map(|patient| patient < 3);
    for seed in 0..200 {
        let splits = Folds::k_fold(3).seed(seed).split(&labels, Some(&PATIENTS)).unwrap();
        for Split { train, test } in &splits {
            let tested = patients_in(test);
            assert!(matches!(tested[..], [0..3, 3..6]), "seed {seed} tests {tested:?}");
            assert!(patients_in(train).iter().all(|patient| !tested.contains(patient)));
        }
        assert_eq!(splits.iter().map(|split| split.test.len()).sum::<usize>(), 12);

        let six = Folds::k_fold(6).seed(seed).split(&labels, Some(&PATIENTS)).unwrap();
        assert!(six.iter().all(|split| patients_in(&split.test).len() == 1));
    }
    assert_fails(Folds::k_fold(7).split(&labels, Some(&PATIENTS)), "there are 6 groups");
}

#[test]
fn a_hold_out_takes_its_share_of_each_class() {
    let labels: Vec<bool> = (0..500).map(|row| row % 5 == 0).collect();
    let splits = Folds::hold_out(0.3).repeats(20).split(&labels, None).unwrap();
    for split in &splits {
        assert_eq!((split.test.len(), split.test.iter().filter(|&&row| labels[row]).count()), (150, 30));
    }
    assert_ne!(splits[0], splits[1]);
}

#[test]
fn a_hold_out_tests_a_recurrent_group_as_often_as_a_rare_one() {
    let groups: Vec<u32> = (0..300_u32).map(|row| row.saturating_sub(99)).collect();
    let labels: Vec<bool> = groups.iter().map(|group| group % 2 == 0).collect();
    let splits = Folds::hold_out(0.3).repeats(2000).split(&labels, Some(&groups)).unwrap();
    for row in [0, 298, 299] {
        let times = splits.iter().filter(|split| split.test.contains(&row)).count();
        assert!((520..680).contains(&times), "row {row} is tested {times} times of 2000");
    }
}

#[test]
fn impossible_splits_are_refused() {
    let labels = [true, false, true, false];
    assert_fails(Folds::k_fold(1).split(&labels, None), "folds is 1");
    assert_fails(Folds::k_fold(2).split(&[], None), "0 rows");
    assert_fails(Folds::k_fold(usize::MAX).repeats(2).split(&labels, None), "100,000");
    assert_fails(Folds::k_fold(2).repeats(0).split(&labels, None), "repeats is 0");
    assert_fails(Folds::k_fold(2).split(&labels, Some(&[1])), "group ids");
    for share in [0.0, 1.0, f64::NAN] {
        assert_fails(Folds::hold_out(share).split(&labels, None), "hold-out share");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_split_is_a_partition_that_keeps_groups_whole(
        rows in prop::collection::vec((any::<bool>(), 0..12_u32), 0..60),
        k in 2..7_usize,
        share in 0.01..0.99,
        stratified in any::<bool>(),
        seed in any::<u64>(),
    ) {
        let (labels, groups): (Vec<bool>, Vec<u32>) = rows.into_iter().unzip();
        let distinct = groups.iter().collect::<std::collections::HashSet<_>>().len();
        for (folds, needed, tests) in [(Folds::k_fold(k), k, Some(labels.len())), (Folds::hold_out(share), 2, None)] {
            let splits = folds.stratified(stratified).seed(seed).split(&labels, Some(&groups));
            prop_assert_eq!(splits.is_ok(), distinct >= needed);
            let Ok(splits) = splits else { continue };
            for Split { train, test } in &splits {
                prop_assert!(!train.is_empty() && !test.is_empty());
                prop_assert_eq!(train.len() + test.len(), labels.len());
                prop_assert!(test.iter().all(|&a| train.iter().all(|&b| groups[a] != groups[b])));
            }
            prop_assert!(tests.is_none_or(|rows| rows == splits.iter().map(|split| split.test.len()).sum::<usize>()));
        }
    }

    #[test]
    fn stratified_folds_differ_by_at_most_one_row_of_a_class(
        labels in prop::collection::vec(any::<bool>(), 8..80),
        k in 2..8_usize,
    ) {
        let splits = Folds::k_fold(k).split(&labels, None).unwrap();
        for class in [false, true] {
            let counts = || splits.iter().map(|split| split.test.iter().filter(|&&row| labels[row] == class).count());
            prop_assert!(counts().max().unwrap() - counts().min().unwrap() <= 1);
        }
    }
}
