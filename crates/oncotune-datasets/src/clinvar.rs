//! The variants and the printed figures of do Nascimento et al. (2020), "A decision tree to improve
//! identification of pathogenic mutations in clinical practice".
//!
//! ```
//! let cohort = oncotune_datasets::clinvar::cohort();
//! assert_eq!((cohort.rows(), cohort.positives()), (53_695, 32_216));
//! ```

use oncotune_encoding::{Cohort, Column, Table};

/// From the highest bit of a cell's index to the lowest.
const COLUMNS: [&str; 6] = ["sift", "polyphen", "provean", "exac_rare", "ndamage_high", "common"];

/// The neutral and the pathogenic variants in each cell.
#[rustfmt::skip]
const COUNTS: [[usize; 2]; 64] = [
    [1514, 90], [5879, 64], [0, 0], [0, 0], [1830, 862], [142, 13], [0, 0], [0, 0],
    [120, 11], [351, 7], [0, 0], [0, 0], [117, 175], [4, 2], [1, 2], [0, 0],
    [468, 63], [1470, 38], [53, 11], [65, 3], [485, 786], [44, 8], [41, 294], [9, 6],
    [136, 16], [367, 11], [29, 10], [46, 7], [99, 465], [11, 7], [30, 410], [3, 3],
    [266, 27], [846, 16], [13, 0], [11, 0], [348, 312], [28, 1], [11, 81], [1, 0],
    [99, 18], [285, 9], [10, 5], [24, 5], [105, 364], [6, 2], [8, 262], [0, 0],
    [401, 38], [1179, 33], [126, 36], [194, 16], [404, 815], [26, 10], [173, 1141], [18, 3],
    [433, 126], [1363, 63], [332, 450], [615, 163], [382, 3302], [31, 37], [397, 21347], [30, 170],
];

/// Real data: the 53,695 missense variants on which the paper's authors trained the models that they
/// published in January 2022, one row each.
///
/// The six columns hold 0 or 1: `sift`, `polyphen` and `provean` (damaging), `exac_rare`, `ndamage_high` and
/// `common`. The rows are neither of the paper's two ClinVar releases, though they are near their sum.
///
/// The counts follow from the leaves of the fitted trees in the authors' repository,
/// <https://github.com/Danhfg/api_predictions> (Apache-2.0, commit 58487e4). It does not say who made the
/// labels; presumably they are those of ClinVar's submitters.
pub fn cohort() -> Cohort {
    let copies = |(slot, &count): (usize, &usize)| std::iter::repeat_n((slot / 2, slot % 2 == 1), count);
    let (cells, labels): (Vec<usize>, Vec<bool>) =
        COUNTS.as_flattened().iter().enumerate().flat_map(copies).unzip();
    let column =
        |(index, name)| Column::numbers(name, cells.iter().map(|cell| (cell >> (5 - index) & 1) as f64));
    Table::new(COLUMNS.into_iter().enumerate().map(column))
        .and_then(|table| Cohort::from_labels(table, labels))
        .expect("the columns are equally long, and both classes occur")
        .with_class_names("pathogenic", "neutral")
}

/// A row of the paper's Table 1, in percent: trained on ClinVar of May 2017, tested on that of September 2019.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rival {
    /// Our name for the classifier.
    pub name: &'static str,
    /// The share of variants classified correctly.
    pub accuracy: u8,
    /// The share of neutral variants called neutral.
    pub specificity: u8,
    /// The share of pathogenic variants called pathogenic.
    pub sensitivity: u8,
}

/// The paper's Table 1, in its order.
pub const TABLE_1: [Rival; 22] = [
    Rival { name: "booster", accuracy: 93, specificity: 92, sensitivity: 93 },
    Rival { name: "published_tree", accuracy: 92, specificity: 91, sensitivity: 92 },
    Rival { name: "random_forest", accuracy: 92, specificity: 91, sensitivity: 92 },
    Rival { name: "bagging", accuracy: 92, specificity: 90, sensitivity: 92 },
    Rival { name: "neighbours", accuracy: 92, specificity: 89, sensitivity: 94 },
    Rival { name: "adaboost", accuracy: 92, specificity: 93, sensitivity: 92 },
    Rival { name: "extra_trees", accuracy: 91, specificity: 90, sensitivity: 92 },
    Rival { name: "extra_tree", accuracy: 91, specificity: 90, sensitivity: 92 },
    Rival { name: "lda", accuracy: 91, specificity: 88, sensitivity: 92 },
    Rival { name: "linear_svm", accuracy: 91, specificity: 86, sensitivity: 94 },
    Rival { name: "cart", accuracy: 91, specificity: 90, sensitivity: 92 },
    Rival { name: "perceptron", accuracy: 91, specificity: 85, sensitivity: 94 },
    Rival { name: "qda", accuracy: 91, specificity: 88, sensitivity: 92 },
    Rival { name: "bernoulli_bayes", accuracy: 91, specificity: 86, sensitivity: 93 },
    Rival { name: "rbf_svm", accuracy: 91, specificity: 86, sensitivity: 93 },
    Rival { name: "logistic", accuracy: 91, specificity: 86, sensitivity: 93 },
    Rival { name: "gaussian_bayes", accuracy: 90, specificity: 84, sensitivity: 94 },
    Rival { name: "nu_svm", accuracy: 87, specificity: 82, sensitivity: 89 },
    Rival { name: "provean", accuracy: 83, specificity: 75, sensitivity: 87 },
    Rival { name: "metasvm", accuracy: 81, specificity: 69, sensitivity: 90 },
    Rival { name: "polyphen", accuracy: 80, specificity: 82, sensitivity: 80 },
    Rival { name: "sift", accuracy: 80, specificity: 77, sensitivity: 82 },
];

/// A row of the paper's Table 2: one order of the four tests, and percentages at each level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    /// The tests, root first.
    pub tests: [&'static str; 4],
    /// The share of variants classified correctly.
    pub accuracy: [u8; 4],
    /// FP / (FP + TP), which the paper calls FPR.
    pub false_discovery_rate: [u8; 4],
    /// FN / (FN + TN), which the paper calls FNR.
    pub false_omission_rate: [u8; 4],
}

const fn order(tests: [&'static str; 4], accuracy: [u8; 4], discovery: [u8; 4], omission: [u8; 4]) -> Order {
    Order { tests, accuracy, false_discovery_rate: discovery, false_omission_rate: omission }
}

/// The paper's Table 2. The published tree comes first.
pub const TABLE_2: [Order; 12] = [
    order(["SPP", "ExAC", "NDamage", "COMMON"], [74, 91, 90, 91], [30, 8, 11, 9], [10, 11, 9, 9]),
    order(["SPP", "ExAC", "COMMON", "NDamage"], [74, 91, 87, 91], [30, 8, 16, 9], [10, 11, 8, 9]),
    order(["SPP", "NDamage", "ExAC", "COMMON"], [74, 78, 79, 79], [30, 7, 2, 4], [10, 32, 33, 32]),
    order(["SPP", "NDamage", "COMMON", "ExAC"], [74, 78, 79, 79], [30, 7, 4, 2], [10, 32, 32, 33]),
    order(["SPP", "COMMON", "ExAC", "NDamage"], [74, 87, 91, 91], [30, 15, 8, 9], [10, 8, 11, 9]),
    order(["SPP", "COMMON", "NDamage", "ExAC"], [74, 87, 79, 79], [30, 15, 4, 2], [10, 8, 32, 33]),
    order(["NDamage", "SPP", "ExAC", "COMMON"], [78, 78, 79, 79], [7, 7, 2, 4], [32, 32, 33, 32]),
    order(["NDamage", "SPP", "COMMON", "ExAC"], [78, 78, 79, 79], [7, 7, 4, 2], [32, 32, 32, 33]),
    order(["NDamage", "ExAC", "SPP", "COMMON"], [78, 79, 78, 79], [7, 2, 7, 4], [32, 33, 32, 32]),
    order(["NDamage", "ExAC", "COMMON", "SPP"], [78, 79, 79, 79], [7, 2, 4, 4], [32, 33, 32, 32]),
    order(["NDamage", "COMMON", "SPP", "ExAC"], [78, 79, 79, 79], [7, 4, 4, 2], [32, 32, 32, 33]),
    order(["NDamage", "COMMON", "ExAC", "SPP"], [78, 79, 79, 79], [7, 4, 2, 4], [32, 32, 33, 32]),
];

/// The phi coefficient of ExAC and COMMON, the only one that the paper's text gives.
pub const PHI_EXAC_COMMON: f64 = -0.77;
