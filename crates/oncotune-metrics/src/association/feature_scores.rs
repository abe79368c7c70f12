use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::check_column;
use crate::areas::Areas;
use crate::ranking::{Ranking, Step, merge_into_bins};
use crate::{Predictions, Result, Significance, ratio};

/// Numbers with more distinct values than this are cut into bins for the scores that need categories.
const MOST_BINS: usize = 10;

/// How strongly one column, by itself, goes with the label. It costs one sort.
///
/// A score is `None` where it is undefined, as when the rows that have a value hold only one class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FeatureScores {
    /// Pearson's chi-square test of the table of categories by class, with no continuity correction.
    pub chi_square: Option<Significance>,
    /// The one-way ANOVA F test of the two classes' means; `None` for categories.
    pub anova_f: Option<Significance>,
    /// The mutual information of the table of categories by class, in nats.
    pub mutual_information: Option<f64>,
    /// The AUC of the column taken as a score: below 0.5 where low values go with the positive class.
    ///
    /// A category is scored by its share of positives among the *other* rows, so that a column of rare
    /// categories, such as an identifier, gets about 0.5 and not 1.
    pub auc: Option<f64>,
    /// The rows that were left out because their value is missing.
    pub missing: usize,
}

impl FeatureScores {
    /// Scores a column of numbers. For chi-square and mutual information, one with more than ten distinct
    /// values is first cut into up to ten bins of equal count.
    ///
    /// # Errors
    /// Unequal lengths, or an infinite value.
    pub fn of_numbers(column: &[f64], labels: &[bool]) -> Result<Self> {
        let (steps, missing) = distinct_values(column, labels)?;
        let scores = Self::of_table(&merge_into_bins(&steps, MOST_BINS), missing);
        Ok(Self { anova_f: anova_f(&steps), auc: auc(&steps), ..scores })
    }

    /// Scores a column of category codes, whose order means nothing.
    ///
    /// # Errors
    /// Unequal lengths, or an infinite value.
    pub fn of_categories(codes: &[f64], labels: &[bool]) -> Result<Self> {
        let (steps, missing) = distinct_values(codes, labels)?;
        Ok(Self { auc: pairwise_auc(&steps), ..Self::of_table(&steps, missing) })
    }

    fn of_table(table: &[Step], missing: usize) -> Self {
        let classes = class_sizes(table);
        if classes.contains(&0.0) {
            return Self { missing, ..Self::default() };
        }
        let total = classes[0] + classes[1];
        let (mut statistic, mut information) = (0.0, 0.0);
        for category in table {
            for (observed, class) in counts(category).into_iter().zip(classes) {
                let expected = category.weight() * class / total;
                statistic += (observed - expected).powi(2) / expected;
                information += if observed > 0.0 { observed * (observed / expected).ln() } else { 0.0 };
            }
        }
        let chi_square = ChiSquared::new(table.len() as f64 - 1.0).map(|distribution| Significance {
            statistic: Some(statistic),
            p_value: distribution.sf(statistic),
        });
        let mutual_information = Some((information / total).max(0.0));
        Self { chi_square: chi_square.ok(), mutual_information, missing, ..Self::default() }
    }
}

/// Each value's rows by class, from the highest value down; and the number of missing values.
fn distinct_values(column: &[f64], labels: &[bool]) -> Result<(Vec<Step>, usize)> {
    check_column(column, labels.len())?;
    let present = column.iter().copied().zip(labels.iter().copied()).filter(|(value, _)| !value.is_nan());
    let (values, truth): (Vec<f64>, Vec<bool>) = present.unzip();
    let steps = if values.is_empty() {
        Vec::new()
    } else {
        Ranking::new(&Predictions::from_scores(&truth, &values)?).steps()
    };
    Ok((steps, column.len() - values.len()))
}

fn counts(step: &Step) -> [f64; 2] {
    [step.negatives, step.positives]
}

fn class_sizes(steps: &[Step]) -> [f64; 2] {
    [0, 1].map(|class| steps.iter().map(|step| counts(step)[class]).sum())
}

fn auc(steps: &[Step]) -> Option<f64> {
    let mut areas = Areas::EMPTY;
    steps.iter().for_each(|step| areas.add(&[step.positives], &[step.negatives]));
    areas.auc(0)
}

/// The leave-pair-out AUC of each category's share of positives, drawn towards the prevalence by one row.
fn pairwise_auc(categories: &[Step]) -> Option<f64> {
    let [negatives, positives] = class_sizes(categories);
    let prevalence = ratio(positives, positives + negatives)?;
    let mut steps = Vec::with_capacity(2 * categories.len());
    // Leaving out one row at a time would put a category's positives below its own negatives. A pair from
    // one category leaves together and ties, so half of each such pair is given back.
    let mut within = 0.0;
    for category in categories {
        let share =
            |others: f64| prevalence + (others - prevalence * (category.weight() - 1.0)) / category.weight();
        steps.push(Step { score: share(category.positives - 1.0), negatives: 0.0, ..*category });
        steps.push(Step { score: share(category.positives), positives: 0.0, ..*category });
        within += category.positives * category.negatives;
    }
    steps.sort_by(|a, b| b.score.total_cmp(&a.score));
    steps.dedup_by(|next, tie| {
        let tied = next.score == tie.score;
        if tied {
            tie.absorb(next);
        }
        tied
    });
    Some(auc(&steps)? + 0.5 * within / (positives * negatives))
}

fn anova_f(steps: &[Step]) -> Option<Significance> {
    let sizes = class_sizes(steps);
    let freedom = sizes[0] + sizes[1] - 2.0;
    if steps.len() < 2 || sizes.contains(&0.0) || freedom < 1.0 {
        return None;
    }
    let sum = |class: usize, of: &dyn Fn(f64) -> f64| -> f64 {
        steps.iter().map(|step| counts(step)[class] * of(step.score)).sum()
    };
    let means = [0, 1].map(|class| sum(class, &|value| value) / sizes[class]);
    let within: f64 = (0..2).map(|class| sum(class, &|value| (value - means[class]).powi(2))).sum();
    let error = (within / freedom * (1.0 / sizes[0] + 1.0 / sizes[1])).sqrt();
    // With two classes, F is the square of Student's t.
    let t = Significance::of_effect(means[1] - means[0], error, Some(freedom));
    Some(Significance { statistic: t.statistic.map(|t| t * t).filter(|f| f.is_finite()), ..t })
}
