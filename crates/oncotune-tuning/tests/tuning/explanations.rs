use approx::assert_abs_diff_eq;
use oncotune_encoding::{Column, Impute, Recipe, Scale};
use oncotune_metrics::Metric;
use oncotune_models::{AdaBoost, Booster, Classifier, Importance, Logistic};
use oncotune_tuning::Workflow;

use crate::{cohort, column_of, workflow};

#[test]
fn a_boosters_contributions_add_up_to_its_score() {
    let rows = cohort(400, 1);
    let pipeline = workflow().fit(&rows, &Booster::params().rounds(20).max_depth(2)).unwrap().into_any();
    let contributions = pipeline.contributions(rows.table()).unwrap();
    let scores = pipeline.model().scores(contributions.features.view()).unwrap();
    for (effects, score) in contributions.effects.rows().into_iter().zip(scores) {
        assert_abs_diff_eq!(contributions.base.unwrap() + effects.sum(), score, epsilon = 1e-4);
    }
    assert_eq!(pipeline.split_importance(Importance::TotalGain).unwrap()[0].0, "signal");
}

#[test]
fn reasons_name_the_feature_in_its_own_units() {
    let workflow = Workflow::new(Recipe::all_columns().scale(Scale::Standard));
    let pipeline = workflow.fit(&cohort(20_000, 2), &Logistic::params()).unwrap();
    let patient = column_of("signal", [1.5]).with_column(Column::numbers("noise", [2.0])).unwrap();
    // The true effect is 2 * 1.5, on the scale of log-odds.
    assert_abs_diff_eq!(pipeline.contributions(&patient).unwrap().effects[[0, 0]], 3.0, epsilon = 0.2);
    let reasons = pipeline.reasons(&patient, 2).unwrap().remove(0);
    assert!(reasons.starts_with("signal 1.5 (+") && reasons.contains("; noise 2 ("), "{reasons}");
}

#[test]
fn reasons_do_not_pass_a_filled_gap_off_as_a_value() {
    let workflow = Workflow::new(Recipe::all_columns().impute(Impute::Constant(3.0)));
    let pipeline = workflow.fit(&cohort(400, 2), &Logistic::params()).unwrap();
    let patient = column_of("signal", [f64::NAN]).with_column(Column::numbers("noise", [2.0])).unwrap();
    let reasons = pipeline.reasons(&patient, 1).unwrap().remove(0);
    assert!(reasons.starts_with("signal missing (+"), "{reasons}");
}

#[test]
fn adaboost_has_split_importance_too() {
    let pipeline = workflow().bare().fit(&cohort(400, 1), &AdaBoost::params().rounds(5)).unwrap();
    assert_eq!(pipeline.split_importance(Importance::TotalGain).unwrap()[0].0, "signal");
}

#[test]
fn shuffling_the_only_signal_costs_all_of_the_auc_above_chance() {
    let pipeline = workflow().fit(&cohort(2000, 3), &Logistic::params()).unwrap();
    let importance = pipeline.permutation_importance(&cohort(4000, 4), Metric::Auc, 5).unwrap();
    assert_eq!([&importance[0].0, &importance[1].0], ["signal", "noise"]);
    assert!(importance[0].1 > 0.33 && importance[1].1.abs() < 0.01, "{importance:?}");
}
