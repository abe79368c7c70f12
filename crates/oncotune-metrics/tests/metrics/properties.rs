//! What holds for every metric on any rows.

use oncotune_metrics::{Metric, Predictions};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::seeded;

#[test]
fn a_weight_is_so_many_copies_in_any_order() {
    let mut rng = seeded(1);
    for _ in 0..500 {
        // Few rows and few levels make ties, certainties and lone classes common.
        let row = |_| (rng.gen_bool(0.3), f64::from(rng.gen_range(0..=8)) / 8.0, rng.gen_range(1..4_u8));
        let rows: Vec<_> = (0..12).map(row).collect();
        let rows = &rows[..rng.gen_range(1..=12)];
        let (truth, probabilities, weights): (Vec<_>, Vec<_>, Vec<_>) = rows
            .iter()
            .map(|&(truth, probability, copies)| (truth, probability, f64::from(copies)))
            .collect();
        let weighted = Predictions::from_probabilities(&truth, &probabilities).unwrap();
        let weighted = weighted.weighted(&weights[..]).unwrap();

        let mut copies: Vec<_> = rows.iter().flat_map(|row| vec![(row.0, row.1); row.2.into()]).collect();
        copies.shuffle(&mut rng);
        let (truth, probabilities): (Vec<_>, Vec<_>) = copies.into_iter().unzip();
        let copied = Predictions::from_probabilities(&truth, &probabilities).unwrap();
        for metric in Metric::ALL {
            match (metric.score(&weighted), metric.score(&copied)) {
                (Some(a), Some(b)) => assert!((a - b).abs() < 1e-9, "{metric:?} of {rows:?}: {a}, {b}"),
                pair => assert_eq!(pair, (None, None), "{metric:?} of {rows:?}"),
            }
        }
    }
}
