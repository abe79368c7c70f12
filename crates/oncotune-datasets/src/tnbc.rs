//! A simulated breast cancer cohort, and the printed figures of Sarkar and Mali (2023), "Firefly-SVM
//! predictive model for breast cancer subgroup classification with clinicopathological parameters".
//!
//! ```
//! let cohort = oncotune_datasets::tnbc::simulated(500, 1);
//! assert_eq!(cohort.class_name(true), "TNBC");
//! assert!((60..110).contains(&cohort.positives()));
//! ```

use oncotune_encoding::{Cohort, Column, Table};
use rand::distributions::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// The paper's three cohorts. Their tables are not built in.
pub const PAPER_COHORTS: [&str; 3] = ["Lagos", "Rabat", "Nagpur"];

/// The paper's Table 2: each optimizer's test accuracy on each of [`PAPER_COHORTS`].
pub const PAPER_ACCURACY: [(&str, [f64; 3]); 4] = [
    ("firefly", [0.934, 0.866, 0.696]),
    ("ga", [0.914, 0.820, 0.538]),
    ("pso", [0.914, 0.820, 0.538]),
    ("grid", [0.903, 0.823, 0.500]),
];

/// The share of triple-negative patients in the paper's largest cohort, 85 of 500.
const PREVALENCE: f64 = 0.17;

/// Simulated patients, at least two: findings at diagnosis, with some missing, and a `patient_id`.
///
/// Triple-negative tumours are drawn younger, larger, of higher grade and less often lobular. The sizes of
/// those effects are invented, so no figure from this cohort says anything about real patients.
pub fn simulated(rows: usize, seed: u64) -> Cohort {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    // One patient of each class comes first, so that any size is a cohort.
    let labels =
        Vec::from_iter((0..rows.max(2)).map(|row| if row < 2 { row == 1 } else { rng.gen_bool(PREVALENCE) }));
    let mut draws = Draws { labels: &labels, rng };

    let ages = draws.normal([57.0, 52.0], 12.0, 0.0).into_iter().map(|age| age.clamp(22.0, 94.0).round());
    let ages = Vec::from_iter(ages);
    let menopause =
        draws.normal([50.0; 2], 3.5, 0.05).into_iter().zip(&ages).map(|(onset, age)| match onset {
            onset if onset.is_nan() => "",
            onset if onset < *age => "post",
            _ => "pre",
        });
    let menopause = Column::text("menopause", menopause);
    let sizes = draws.normal([3.1, 3.25], 0.5, 0.02).into_iter().map(|log| log.exp().round());
    let nodes = draws.normal([0.2, 0.3], 1.1, 0.06).into_iter().map(|log| log.exp().floor());
    let columns = [
        Column::text("patient_id", (1..=labels.len()).map(|row| format!("SIM-{row:04}"))),
        Column::numbers("age", ages.iter().copied()),
        menopause,
        Column::numbers("tumour_size_mm", sizes),
        Column::numbers("positive_nodes", nodes),
        Column::numbers(
            "grade",
            draws.pick([(1.0, [13, 2]), (2.0, [45, 20]), (3.0, [38, 74]), (f64::NAN, [4, 4])]),
        ),
        Column::text(
            "histology",
            draws.pick([("ductal", [78, 88]), ("lobular", [14, 3]), ("other", [8, 9])]),
        ),
        Column::text("family_history", draws.pick([("no", [78, 71]), ("yes", [14, 21]), ("", [8, 8])])),
        Column::text("laterality", draws.pick([("left", [52, 52]), ("right", [48, 48])])),
    ];
    let note = format!(
        "These {} patients are simulated (seed {seed}); no figure describes real ones.",
        labels.len()
    );
    let table =
        Table::new(columns).expect("the columns have one length and different names").with_notes([note]);
    Cohort::from_labels(table, labels).expect("both classes are there").with_class_names("TNBC", "non-TNBC")
}

/// Draws one value per patient. Pairs of settings are for the other patients, then the triple-negative.
struct Draws<'a> {
    labels: &'a [bool],
    rng: Xoshiro256PlusPlus,
}

impl Draws<'_> {
    fn normal(&mut self, means: [f64; 2], deviation: f64, missing: f64) -> Vec<f64> {
        let draw = |&label: &bool| {
            let value = means[usize::from(label)] + deviation * self.rng.sample::<f64, _>(StandardNormal);
            if self.rng.gen_bool(missing) { f64::NAN } else { value }
        };
        self.labels.iter().map(draw).collect()
    }

    fn pick<T: Copy, const N: usize>(&mut self, percents: [(T, [u32; 2]); N]) -> Vec<T> {
        let odds = [0, 1]
            .map(|class| WeightedIndex::new(percents.map(|level| level.1[class])).expect("they sum to 100"));
        self.labels.iter().map(|&label| percents[self.rng.sample(&odds[usize::from(label)])].0).collect()
    }
}
