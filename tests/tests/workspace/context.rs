//! Gene-context features learn from labels: they must help on real calls, and find nothing in noise.

use oncotune::prelude::*;

use crate::myeloid::{bolton, watson};

/// An untuned booster's score on the groups that it did not see, as a mean over seeds.
fn held_out(cohort: &Cohort, recipe: Recipe, metric: Metric, seeds: u64) -> f64 {
    let workflow = Workflow::new(recipe).bare();
    let score = |seed| {
        let mut experiment = Experiment::new(cohort.clone(), Folds::k_fold(5).seed(seed)).unwrap();
        let params = Booster::params().rounds(100).max_depth(5).learning_rate(0.1);
        experiment.fit("booster", &workflow, params).unwrap().held_out().evaluation().get(metric).unwrap()
    };
    (1..=seeds).map(score).sum::<f64>() / seeds as f64
}

#[test]
fn labels_that_are_random_per_variant_give_chance() {
    let variants = (0..3000).map(|row| row % 1000);
    let call = |variant: u32| {
        let change = format!("p.R{}{}", 1 + variant / 20, ["H", "C"][variant as usize / 10 % 2]);
        Variant::new("2", 100 + variant, "C", "T").gene(&format!("G{}", variant % 10)).protein_change(&change)
    };
    // A power modulo a prime: a coin that has nothing to do with gene or residue.
    let coin = |variant: u32| (u64::from(variant) + 7919).pow(4) % 1_000_003 % 2 == 0;
    let table = Table::from_variants(&variants.clone().map(call).collect::<Vec<_>>()).unwrap();
    let cohort = Cohort::from_labels(table, variants.map(coin)).unwrap();

    // Chance has a standard error of 0.018 on 1,000 variants.
    let auc = held_out(&cohort, Recipe::variant_context(), Metric::Auc, 1);
    assert!((auc - 0.5).abs() < 0.06, "{auc}");
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn context_helps_on_unseen_variants_and_does_little_harm_elsewhere() {
    let by_gene = bolton().grouped_by(["gene"]).unwrap();
    for (name, cohort, seeds, gain, floor) in [
        ("Bolton", bolton(), 5, 0.04, 0.87),
        ("Bolton by gene", by_gene, 2, -0.03, 0.44),
        ("Watson", watson(), 5, -0.015, 0.92),
    ] {
        let [paper, context] = [Recipe::paper_features(), Recipe::variant_context()]
            .map(|recipe| held_out(&cohort, recipe, Metric::Mcc, seeds));
        println!("{name}: MCC {paper:.3} with the paper's features, {context:.3} with context");
        assert!(context >= floor && context >= paper + gain);
    }
}

#[test]
#[ignore = "needs ONCOTUNE_DATA"]
fn known_hotspots_score_high() {
    let pipeline =
        Workflow::new(Recipe::variant_context()).bare().fit(&bolton(), &Booster::params()).unwrap();
    let calls = [
        Variant::new("2", 25_457_242, "C", "T").gene("DNMT3A").protein_change("p.Arg882His").vaf(0.1),
        Variant::new("9", 5_073_770, "G", "T").gene("JAK2").protein_change("p.V617F").vaf(0.1),
        Variant::new("12", 500_000, "C", "T").gene("UNSEEN1").protein_change("p.Leu57=").vaf(0.1),
    ];
    let x = pipeline.encoder().transform(&Table::from_variants(&calls).unwrap()).unwrap();
    let p = pipeline.model().probabilities(x.view()).unwrap();
    println!("DNMT3A R882H, JAK2 V617F, a silent change in an unseen gene: {p:.3}");
    assert!(p[0] > 0.95 && p[1] > 0.9 && p[2] < 0.1);
}
